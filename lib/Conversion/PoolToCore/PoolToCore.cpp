// Converts the front ops to the core ops, and shape arithmetic to `arith`.

#include "pool/Conversion/Passes.h"

#include "Conversion/PoolToCore/Gradients.h"
#include "Conversion/PoolToCore/Indices.h"
#include "Conversion/PoolToCore/ScalarRegions.h"
#include "Conversion/PoolToCore/SpectralToCore.h"
#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/Utils/Arrays.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {

#define GEN_PASS_DEF_POOLTOCOREPASS
#include "pool/Conversion/Passes.h.inc"

static Value withElementType(IRBuilder &b, Value tensor, Type element) {
  auto type = cast<TensorType>(tensor.getType());
  if (type.getElementType() == element)
    return tensor;
  return tensor::BitcastOp::create(b, type.clone(element), tensor);
}

namespace {
/// Emits the core op for one front op.
class Converter {
public:
  Converter(IRBuilder &b, FrontOpInterface front, const Geometry &geometry)
      : b(b), front(front), geometry(geometry),
        element(front.getInput().getType().getElementType()) {
    Type signless = element;
    if (isa<IntegerType>(element))
      signless = b.getIntegerType(element.getIntOrFloatBitWidth());
    input = withElementType(b, front.getInput(), signless);
    outs.push_back(createEmpty(b, geometry.outputShape, signless));
    if (front->getNumResults() > 1)
      outs.push_back(createEmpty(b, geometry.outputShape, b.getI64Type()));
  }

  Operation *convert() {
    return TypeSwitch<Operation *, Operation *>(front)
        .Case<MaxPoolOp, MaxPoolToSizeOp>(
            [&](auto op) { return convertMax(op.getIgnoreNan()); })
        .Case([&](AvgPoolOp op) {
          Average average = readAverage(op);
          average.countsPadding = op.getCountIncludePad();
          average.divisor = op.getDivisor();
          return convertAverage(average);
        })
        .Case(
            [&](AvgPoolToSizeOp op) { return convertAverage(readAverage(op)); })
        .Case([&](LpPoolOp op) {
          ReduceWindowOp core = createCore(Combiner::AddF);
          makeLpNorm(b, core, op.getP().convertToDouble());
          return core;
        })
        .Case([&](MaxUnpoolOp op) { return convertUnpool(op); })
        .Default(
            [&](auto) { return convertGradient(b, front, geometry, outs[0]); });
  }

private:
  /// Leaves the builder in front of the new op.
  ReduceWindowOp createCore(Combiner combiner) {
    auto core = ReduceWindowOp::create(b, combiner, input, outs);
    core.setGeometry(geometry);
    core->setDiscardableAttrs(front->getDiscardableAttrDictionary());
    core.setNsz(isa<FloatType>(element));
    b.setInsertionPoint(core);
    return core;
  }

  Operation *convertMax(bool ignoreNaN) {
    Combiner combiner =
        element.isUnsignedInteger() ? Combiner::MaxUI : Combiner::MaxSI;
    if (isa<FloatType>(element))
      combiner = ignoreNaN ? Combiner::MaxNumF : Combiner::MaximumF;
    ReduceWindowOp core = createCore(combiner);
    makeMaximum(b, core, geometry);
    return core;
  }

  template <typename OpT>
  Average readAverage(OpT op) {
    return {element,         op.getAccType().value_or(Type()),
            op.getInputZp(), op.getOutputZp(),
            false,           std::nullopt};
  }

  Operation *convertAverage(const Average &average) {
    ReduceWindowOp core =
        createCore(isa<FloatType>(element) ? Combiner::AddF : Combiner::AddI);
    makeAverage(b, core, geometry, average);
    return core;
  }

  Operation *convertUnpool(MaxUnpoolOp op) {
    checkIndices(b, op, outs[0], geometry.dims);
    return ScatterOp::create(b, outs[0].getType(), input, op.getIndices(),
                             outs[0], geometry.dims);
  }

  IRBuilder &b;
  FrontOpInterface front;
  const Geometry &geometry;
  Type element;
  Value input;
  SmallVector<Value> outs;
};
} // namespace

static LogicalResult convert(FrontOpInterface op) {
  IRBuilder b(op.getLoc(), op);
  FailureOr<Geometry> geometry = emitGeometry(b, op);
  if (failed(geometry))
    return failure();
  Operation *core = Converter(b, op, *geometry).convert();
  b.setInsertionPoint(op);
  for (auto [old, made] : llvm::zip_equal(op->getResults(), core->getResults()))
    old.replaceAllUsesWith(b.createOrFold<tensor::CastOp>(
        old.getType(), withElementType(b, made, getElementTypeOrSelf(old))));
  op.erase();
  return success();
}

static LogicalResult convert(ShapeArithmeticInterface op) {
  IRBuilder b(op.getLoc(), op);
  Evaluator evaluator(op, &b);
  FailureOr<Extents> extents = computeExtents(op, evaluator);
  if (failed(extents))
    return failure();
  auto values = llvm::map_to_vector(*extents, [&](Int x) { return x.get(b); });
  op->replaceAllUsesWith(MakeShapeOp::create(b, op->getResultTypes(), values));
  op.erase();
  return success();
}

namespace {
struct PoolToCore : impl::PoolToCorePassBase<PoolToCore> {
  void runOnOperation() override {
    getOperation()->walk([&](Operation *op) {
      LogicalResult result =
          TypeSwitch<Operation *, LogicalResult>(op)
              .Case<FrontOpInterface, SpectralOpInterface,
                    ShapeArithmeticInterface>(
                  [](auto matched) { return convert(matched); })
              .Default(success());
      if (failed(result))
        signalPassFailure();
    });
  }
};
} // namespace

} // namespace mlir::pool
