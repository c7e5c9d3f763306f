// Upstream lowers `tosa.slice`, `tosa.pad` and `tosa.reshape` only if their
// shapes are constants. A pooling of run-time sizes has such ops around it,
// also where `--pool-to-tosa` wrote it. So these patterns convert the others to
// the tensor dialect.

#include "Conversion/TosaToPool/ShapeUsers.h"

#include "Conversion/TosaToPool/Shapes.h"
#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/EmittedOps.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace mlir::pool {

/// Emits the extents of the shape operands of `op`, and checks their number and
/// their range. `rank` is that of its input.
static FailureOr<SmallVector<Extents>>
emitExtents(IRBuilder &b, Operation *op, ValueRange tosaShapes, int64_t rank) {
  FailureOr<SmallVector<Value>> shapes =
      emitAsDiagnostic(op, importShapes(b, tosaShapes));
  if (failed(shapes))
    return failure();
  Evaluator evaluator(op, &b);
  auto all = llvm::map_to_vector(
      *shapes, [&](Value shape) { return evaluator.getExtents(shape); });
  for (Extents &extents : all) {
    auto length = static_cast<int64_t>(extents.size());
    int64_t expected = isa<tosa::SliceOp>(op) ? rank
                       : isa<tosa::PadOp>(op) ? 2 * rank
                                              : length;
    if (failed(evaluator.require(length == expected, "shape-size",
                                 "a shape of {} extents, found {}",
                                 {expected, length})))
      return failure();
    // A reshape may leave one size open, and a slice any of its sizes.
    int64_t openSizes = isa<tosa::ReshapeOp>(op)   ? 1
                        : &extents == &all.front() ? 0
                                                   : rank;
    for (Int extent : extents) {
      if (extent.is(kTosaRest) && openSizes-- > 0)
        continue;
      if (failed(evaluator.require(
              (extent >= 0) & (extent <= kMaxExtent), "overflow",
              "extents from 0 to 2^48, found {}", {extent})))
        return failure();
    }
  }
  return all;
}

// Each of these three takes the extents of the op's shape operands, and returns
// its result, or null after an error.

static Value emitOnTensors(IRBuilder &b, tosa::SliceOp op,
                           ArrayRef<Extents> shapes) {
  const Extents &starts = shapes[0];
  Extents sizes = shapes[1];
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (size.is(kTosaRest))
      size = Evaluator(op, &b).getDim(op.getInput1(), dim) - starts[dim];
  return createSlice(b, op.getInput1(), starts, sizes);
}

static Value emitOnTensors(IRBuilder &b, tosa::PadOp op,
                           ArrayRef<Extents> shapes) {
  Extents low, high;
  for (auto [position, pad] : llvm::enumerate(shapes[0]))
    (position % 2 ? high : low).push_back(pad);
  Value holder = castArray(
      b, op.getPadConst(),
      RankedTensorType::get(1, getElementTypeOrSelf(op.getPadConst())));
  Value element = b.createOrFold<tensor::ExtractOp>(holder, Int(0).get(b));
  return tensor::PadOp::create(b, /*resultType=*/Type(), op.getInput1(),
                               getFoldResults(b, low), getFoldResults(b, high),
                               element);
}

static Value emitOnTensors(IRBuilder &b, tosa::ReshapeOp op,
                           ArrayRef<Extents> shapes) {
  Value input = op.getInput1();
  Evaluator evaluator(op, &b);
  Extents from = evaluator.getDims(input), to = shapes[0];
  if (failed(checkProduct(
          evaluator,
          llvm::map_to_vector(to, [](Int size) { return max(size, 1); }),
          "the sizes")))
    return {};
  if (Int *rest =
          llvm::find_if(to, [](Int size) { return size.is(kTosaRest); });
      rest != to.end()) {
    *rest = 1;
    *rest = product(from) / max(product(to), 1);
  }
  auto inOneGroup = [](size_t rank) {
    return SmallVector<ReassociationIndices>{
        llvm::to_vector<2>(llvm::seq<int64_t>(rank))};
  };
  Type element = getElementTypeOrSelf(input);
  auto type = RankedTensorType::get(getStaticShape(to), element);
  Value flat = from.empty() ? Regrouping{{0}}.apply(b, input)
                            : b.createOrFold<tensor::CollapseShapeOp>(
                                  input, inOneGroup(from.size()));
  Int total = product(to);
  checkSameSizes(b, op, product(from), total);
  // Upstream's verifier wants a dynamic size on both sides of an expansion, or
  // on neither.
  flat =
      castArray(b, flat, RankedTensorType::get(getStaticShape(total), element));
  return b.createOrFold<tensor::ExpandShapeOp>(
      type, flat, inOneGroup(to.size()), getFoldResults(b, to));
}

namespace {
template <typename TosaOp>
struct ImportShapeUser : OpRewritePattern<TosaOp> {
  using OpRewritePattern<TosaOp>::OpRewritePattern;

  LogicalResult matchAndRewrite(TosaOp op,
                                PatternRewriter &rewriter) const override {
    auto tosaShapes =
        llvm::filter_to_vector(op->getOperands(), [](Value operand) {
          return isa<tosa::shapeType>(operand.getType());
        });
    if (!takesComputedShape(op))
      return rewriter.notifyMatchFailure(op, "upstream can lower it");
    TensorType type = op.getInput1().getType();
    if (!type.hasRank() ||
        type.getElementType() != op.getType().getElementType())
      return rewriter.notifyMatchFailure(
          op, "its input has no rank, or other elements than its result");

    IRBuilder b = getBuilderBefore(rewriter, op);
    EmittedOps emitted(b);
    Value result;
    auto emit = [&] {
      FailureOr<SmallVector<Extents>> extents =
          emitExtents(b, op, tosaShapes, type.getRank());
      if (succeeded(extents))
        result = emitOnTensors(b, op, *extents);
      if (!result)
        return failure();
      result = castArray(b, result, op.getType());
      return verifyEmitted(b);
    };
    if (llvm::Error error = tryToEmit(b, emit))
      return notifyMatchFailure(rewriter, op, std::move(error));
    emitted.sort(result);
    replaceOpAndEraseDead(rewriter, op, result);
    return success();
  }
};
} // namespace

void populateTosaShapeUserPatterns(RewritePatternSet &patterns) {
  patterns.add<ImportShapeUser<tosa::SliceOp>, ImportShapeUser<tosa::PadOp>,
               ImportShapeUser<tosa::ReshapeOp>>(patterns.getContext());
}

} // namespace mlir::pool
