// Lowers the `pool_onnx` ops to front ops, reshapes and linalg.

#include "Conversion/OnnxToPool/Passes.h"

#include "Conversion/OnnxToPool/OnnxOps.h"
#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/EmittedOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::pool {

#define GEN_PASS_DEF_ONNXTOPOOLPASS
#include "Conversion/OnnxToPool/Passes.h.inc"

namespace onnx {

/// The dimensions that a reshape merges into each dimension of its lower-rank
/// side.
using DimGroups = SmallVector<ReassociationIndices>;

static RankedTensorType getTensorType(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}

/// The dimensions from `begin` up to, but not including, `end`.
static ReassociationIndices getDimRange(int64_t begin, int64_t end) {
  return llvm::to_vector<2>(llvm::seq(begin, end));
}

/// Merges each of `groups` into one dimension.
static Value collapse(IRBuilder &b, Value tensor, const DimGroups &groups) {
  if (static_cast<int64_t>(groups.size()) == getTensorType(tensor).getRank())
    return tensor;
  return tensor::CollapseShapeOp::create(b, tensor, groups);
}

/// Splits each dimension into one of `groups`, to give a tensor of `sizes`.
static Value expand(IRBuilder &b, Value tensor, const DimGroups &groups,
                    ArrayRef<Int> sizes) {
  if (groups.size() == sizes.size())
    return tensor;
  RankedTensorType type = getTensorType(tensor).clone(getStaticShape(sizes));
  // Upstream's verifier wants a dimension to be dynamic exactly if its group
  // is.
  Value source = castArray(
      b, tensor, tensor::CollapseShapeOp::inferCollapsedType(type, groups));
  return tensor::ExpandShapeOp::create(b, type, source, groups,
                                       getFoldResults(b, sizes));
}

/// Gives `tensor` the `sizes`, and keeps its elements in row-major order.
static Value reshape(IRBuilder &b, Value tensor, ArrayRef<Int> sizes) {
  RankedTensorType type = getTensorType(tensor);
  // Upstream bufferizes a merge of the sizes 0 and `?` to an invalid memref
  // type. Such a tensor has no elements, so a new empty one can stand for it.
  if (type.getRank() == 0)
    return expand(b, tensor, /*groups=*/{}, sizes);
  Value flat = llvm::is_contained(type.getShape(), 0)
                   ? createEmpty(b, Int(0), type.getElementType())
                   : collapse(b, tensor, {getDimRange(0, type.getRank())});
  if (sizes.empty())
    return collapse(b, castArray(b, flat, type.clone({1})), /*groups=*/{});
  return expand(b, flat, {getDimRange(0, sizes.size())}, sizes);
}

/// The index in a whole tensor of `sizes` of the element that has the row-major
/// `index` in the plane `plane`, if each plane is stored column-major.
static Int toColumnMajorIndex(Int plane, Int index, ArrayRef<Int> sizes) {
  Int result = plane;
  for (Int size : llvm::reverse(sizes.drop_front(kFirstSpatialDim))) {
    result = result * size + index % size;
    index = index / size;
  }
  return result;
}

static Value lower(IRBuilder &b, TensorIndicesOp op) {
  Evaluator evaluator(op, &b);
  Extents sizes = evaluator.getDims(op.getInput());
  Int planeSize = product(ArrayRef(sizes).drop_front(kFirstSpatialDim));
  // In an empty plane all windows are empty, so every index is -1.
  if (planeSize.is(0))
    return op.getIndices();
  auto convert = [&](ValueRange elements) -> SmallVector<Value> {
    Int index = evaluator.getInt(elements[0]);
    Int batch(b, linalg::IndexOp::create(b, 0));
    Int channel(b, linalg::IndexOp::create(b, 1));
    Int plane = batch * sizes[1] + channel;
    Int converted = op.getColumnMajor()
                        ? toColumnMajorIndex(plane, index, sizes)
                        : plane * planeSize + index;
    return {select(index < 0, index, converted).getAs(b, b.getI64Type())};
  };
  return emitElementwise(b, /*inputs=*/{}, op.getIndices(), convert).front();
}

/// The sizes of the result of `op`, read from its `output_shape` at run time if
/// need be.
static Extents emitResultSizes(IRBuilder &b, MaxUnpoolOp op) {
  Evaluator evaluator(op, &b);
  Extents sizes = op.computeResultSizes(evaluator);
  if (!sizes.front().isUnknown())
    return sizes;
  Value shape =
      castArray(b, op.getOutputShape(),
                RankedTensorType::get(static_cast<int64_t>(sizes.size()),
                                      b.getI64Type()));
  for (auto [dim, size] : llvm::enumerate(sizes))
    size = evaluator.getInt(
        tensor::ExtractOp::create(b, shape, Int(dim).get(b)).getResult());
  return sizes;
}

/// ONNX's indices count through the whole result. So this reshapes both
/// operands to a single plane, and unpools that to a single plane.
static Value lower(IRBuilder &b, MaxUnpoolOp op) {
  Evaluator evaluator(op, &b);
  Extents inputSizes = evaluator.getDims(op.getInput());
  Extents indicesSizes = evaluator.getDims(op.getIndices());
  // After the reshapes, a check could compare only the numbers of elements.
  for (auto [expected, found] : llvm::zip_equal(inputSizes, indicesSizes))
    if (Bool agree = expected == found; !agree.isTrue())
      cf::AssertOp::create(
          b, agree.get(b),
          "[indices-shape] expected indices of the input's shape");
  Extents resultSizes = emitResultSizes(b, op);

  // A front op takes no empty plane, so an empty input becomes zero planes, and
  // their size is raised to at least 1.
  Int count = product(inputSizes);
  Int planes = min(count, 1);
  auto getPlaneSize = [&](Int elements) {
    return elements.getConstant() ? max(elements, 1) : elements + 1 - planes;
  };
  Extents flatSizes = {planes, getPlaneSize(count)};
  Value flatInput = reshape(b, op.getInput(), flatSizes);
  Value flatIndices = reshape(b, op.getIndices(), flatSizes);
  Int planeSize = getPlaneSize(product(resultSizes));
  Value unpooled = pool::MaxUnpoolOp::create(
      b, op.getType().clone(getStaticShape({planes, planeSize})), flatInput,
      flatIndices, createShape(b, planeSize), /*channels_first=*/true);
  return reshape(b, unpooled, resultSizes);
}

/// A front op pools at most three axes, so this merges all spatial axes into
/// one. `createPooling` gets that tensor, and the type in which the axis has
/// size 1.
static Value lowerGlobalPool(IRBuilder &b, Operation *op,
                             function_ref<Value(Value, Type)> createPooling) {
  Value input = op->getOperand(0);
  RankedTensorType type = getTensorType(input);
  DimGroups groups = {{0}, {1}, getDimRange(kFirstSpatialDim, type.getRank())};
  // Upstream cannot merge the sizes 0 and `?`. The pooling refuses an empty
  // axis, so an empty tensor stands in for the input.
  if (llvm::is_contained(type.getShape().drop_front(kFirstSpatialDim), 0)) {
    Extents sizes = Evaluator(op, &b).getDims(input);
    input = createEmpty(b, {sizes[0], sizes[1], 0}, type.getElementType());
  }
  Value pooled =
      createPooling(collapse(b, input, groups),
                    type.clone({type.getDimSize(0), type.getDimSize(1), 1}));
  Extents sizes = Evaluator(op, &b).getDims(pooled);
  sizes.resize(type.getRank(), 1);
  return expand(b, pooled, groups, sizes);
}

static Value lower(IRBuilder &b, GlobalMaxPoolOp op) {
  return lowerGlobalPool(b, op, [&](Value input, Type type) {
    return MaxPoolToSizeOp::create(b, type, /*indices=*/Type(), input,
                                   createShape(b, Int(1)),
                                   /*channels_first=*/true)
        .getOutput();
  });
}

static Value lower(IRBuilder &b, GlobalAvgPoolOp op) {
  return lowerGlobalPool(b, op, [&](Value input, Type type) {
    return AvgPoolToSizeOp::create(b, type, input, createShape(b, Int(1)),
                                   /*channels_first=*/true,
                                   /*input_zp=*/Value(), /*output_zp=*/Value(),
                                   /*acc_type=*/TypeAttr())
        .getOutput();
  });
}

/// No front op takes the Lp norm of bins, so one window covers the whole axis.
static Value lower(IRBuilder &b, GlobalLpPoolOp op) {
  return lowerGlobalPool(b, op, [&](Value input, Type type) {
    Value kernel =
        createShape(b, Evaluator(op, &b).getDim(input, kFirstSpatialDim));
    Value stride = createShape(b, Int(1));
    Value pad = ConstShapeOp::create(b, ArrayRef<int64_t>{0, 0});
    return LpPoolOp::create(b, type, input, kernel, stride, pad,
                            /*dilation=*/Value(),
                            /*channels_first=*/true, /*ceil_mode=*/false,
                            /*allow_empty_windows=*/false, op.getP())
        .getOutput();
  });
}

/// One group for each dimension of `rank` that is not among `unitAxes`. A unit
/// axis joins the group before it, or the first group if there is none before.
static DimGroups groupUnitAxes(ArrayRef<int64_t> unitAxes, int64_t rank) {
  DimGroups groups;
  for (int64_t dim : llvm::seq(rank)) {
    if (!llvm::is_contained(unitAxes, dim))
      groups.push_back(getDimRange(groups.empty() ? 0 : dim, dim + 1));
    else if (!groups.empty())
      groups.back().push_back(dim);
  }
  return groups;
}

static Value lower(IRBuilder &b, SqueezeOp op) {
  RankedTensorType type = op.getInput().getType();
  SmallVector<int64_t> shape(type.getShape());
  for (int64_t axis : op.getAxes())
    shape[axis] = 1;
  // The cast gets a run-time check that each dynamic size among the axes is 1.
  Value checked = castArray(b, op.getInput(), type.clone(shape));
  return collapse(b, checked, groupUnitAxes(op.getAxes(), type.getRank()));
}

static Value lower(IRBuilder &b, UnsqueezeOp op) {
  Extents sizes = Evaluator(op, &b).getDims(op.getInput());
  for (int64_t axis : op.getAxes())
    sizes.insert(sizes.begin() + axis, 1);
  return expand(b, op.getInput(), groupUnitAxes(op.getAxes(), sizes.size()),
                sizes);
}

static Value lower(IRBuilder &b, ReshapeOp op) {
  Evaluator evaluator(op, &b);
  Extents sizes;
  Bool isValid = true;
  for (auto [dim, size] : llvm::enumerate(op.getType().getShape())) {
    sizes.push_back(size);
    if (ShapedType::isDynamic(size))
      sizes.back() = evaluator.getInt(
          tensor::ExtractOp::create(b, op.getSizes(), Int(dim).get(b))
              .getResult());
    isValid = isValid & (sizes.back() >= 0);
  }
  Int count = product(evaluator.getDims(op.getInput()));
  isValid = isValid & (count == product(sizes));
  if (!isValid.isTrue())
    cf::AssertOp::create(b, isValid.get(b),
                         "[result-shape] expected a shape with as many "
                         "elements as the input has");
  // Upstream's reshapes do not verify if the sizes are known to be wrong.
  if (isValid.isFalse())
    return createEmpty(b, sizes, op.getType().getElementType());
  return reshape(b, op.getInput(), sizes);
}

namespace {
/// Replaces an `OpT` with what its overload of `lower` computes. That cannot
/// fail, since the verifiers have checked all that it relies on.
template <typename OpT>
struct Lowering : OpRewritePattern<OpT> {
  using OpRewritePattern<OpT>::OpRewritePattern;

  LogicalResult matchAndRewrite(OpT op,
                                PatternRewriter &rewriter) const override {
    IRBuilder b(op.getLoc(), rewriter);
    EmittedOps emitted(b);
    Value result = castArray(b, lower(b, op), op.getType());
    emitted.sort(result);
    rewriter.replaceOp(op, result);
    return success();
  }
};
} // namespace

static void populateLoweringPatterns(RewritePatternSet &patterns) {
  patterns.add<Lowering<GlobalAvgPoolOp>, Lowering<GlobalLpPoolOp>,
               Lowering<GlobalMaxPoolOp>, Lowering<MaxUnpoolOp>,
               Lowering<ReshapeOp>, Lowering<SqueezeOp>,
               Lowering<TensorIndicesOp>, Lowering<UnsqueezeOp>>(
      patterns.getContext());
}

} // namespace onnx

namespace {
struct OnnxToPool : impl::OnnxToPoolPassBase<OnnxToPool> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    onnx::populateLoweringPatterns(patterns);
    // This driver does not fold. A fold could remove a cast or a reshape before
    // a later pass has given it its run-time check.
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace

} // namespace mlir::pool
