// Builds each gradient from three pieces: `pool.scatter_add`, which adds values
// at indices; `pool.spread`, which is the transpose of an average along one
// axis; and elementwise maps, which are written as `pool.reduce_window`. With
// strides of 1, an average's gradient is a pooling itself.
// `pool.spread_windows` takes the place of the first two where it can.

#include "Conversion/PoolToCore/Gradients.h"

#include "Conversion/PoolToCore/FlippedWindows.h"
#include "Conversion/PoolToCore/Indices.h"
#include "Conversion/PoolToCore/ScalarRegions.h"
#include "Conversion/PoolToCore/SpreadWindows.h"
#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/LpNorms.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {

namespace {
class GradientConverter {
public:
  GradientConverter(IRBuilder &b, FrontOpInterface front,
                    const Geometry &geometry, Value empty, GatherFor gatherFor)
      : b(b), evaluator(front, &b), geometry(geometry), gatherFor(gatherFor),
        gradient(front.getInput()), empty(empty),
        element(getElementTypeOrSelf(empty)),
        sumType(element.isF64() ? element : b.getF32Type()) {}

  Value convert(MaxPoolGradOp op);
  Value convert(MaxUnpoolGradOp op);
  Value convert(LpPoolGradOp op);
  Value convert(AvgPoolGradOp op) {
    return spread(gradient, empty,
                  {op.getCountIncludePad(), op.getDivisorAttr()});
  }
  Value convert(AvgPoolToSizeGradOp) {
    return spread(gradient, empty, DivisorRule());
  }

private:
  /// An empty tensor with the shape of `tensor`, and elements of `type`.
  Value createLike(Value tensor, Type type) {
    return createEmpty(b, evaluator.getDims(tensor), type);
  }
  /// In an epilogue, emits the position of the output on every dimension.
  SmallVector<Value> getPosition();
  /// Fills `output` with `build(element of input)`. This is emitted as a
  /// pooling whose windows have one tap, so that the back ends vectorize it and
  /// run it on threads.
  Value mapElements(Value input, Value output,
                    function_ref<Value(Value)> build);
  /// Divides each element of `shares` by its window's divisor, and adds it to
  /// each tap of that window in `output`.
  Value spread(Value shares, Value output, DivisorRule rule);
  bool gathersOnCpu(ArrayRef<AxisGeometry> axes) const {
    Int channels = product(
        ArrayRef(geometry.outputShape).drop_front(geometry.dims.back() + 1));
    return gatherFor == GatherFor::Cpu && isQuickToGatherOnCpu(axes, channels);
  }
  /// Emits the indices of `op`, with -1 for each that is no tap of its window.
  Value keepTaps(MaxPoolGradOp op);

  IRBuilder &b;
  Evaluator evaluator;
  const Geometry &geometry;
  GatherFor gatherFor;
  /// The gradient of the forward op's result.
  Value gradient;
  /// The destination for the gradient of the forward op's input.
  Value empty;
  Type element;
  /// The float type of sums and of intermediate tensors: f32 or f64.
  Type sumType;
};
} // namespace

SmallVector<Value> GradientConverter::getPosition() {
  SmallVector<Value> position;
  for (size_t dim : llvm::seq(geometry.outputShape.size()))
    position.push_back(PositionOp::create(b, dim));
  return position;
}

Value GradientConverter::mapElements(Value input, Value output,
                                     function_ref<Value(Value)> build) {
  bool isFloat = isa<FloatType>(getElementTypeOrSelf(input));
  Geometry unit;
  unit.dims = geometry.dims;
  for (int64_t dim : unit.dims)
    unit.axes.push_back(
        {evaluator.getDim(input, dim), evaluator.getDim(output, dim)});
  auto core = ReduceWindowOp::create(
      b, isFloat ? Combiner::AddF : Combiner::AddI, input, output);
  core.setGeometry(unit);
  if (isFloat)
    setPrologue(b, core, [&](Value tap) { return castFloat(b, tap, sumType); });
  setEpilogue(b, core, [&](Value tap, Value) {
    return castFloat(b, build(tap), getElementTypeOrSelf(output));
  });
  return core.getResult(0);
}

Value GradientConverter::spread(Value shares, Value output, DivisorRule rule) {
  if (canFlipWindows(geometry, rule))
    return emitFlippedWindows(b, shares, output, geometry, rule, sumType);
  if (std::optional<Axes> axes = getConstantWindows(geometry.axes);
      axes && (gatherFor == GatherFor::Gpu ? hasLittleOverlap(*axes)
                                           : gathersOnCpu(*axes))) {
    SpreadWindowsOp op = createSpreadWindows(b, shares, /*indices=*/{}, output,
                                             geometry.dims, *axes);
    op.setCountIncludePad(rule.countsPadding);
    op.setDivisorAttr(rule.divisor);
    return op.getResult(0);
  }
  Extents shape = evaluator.getDims(shares);
  // The innermost axis is the slowest to spread, so it goes first, while the
  // other axes still have their small, pooled sizes.
  for (size_t i : llvm::reverse(llvm::seq(geometry.axes.size()))) {
    AxisGeometry axis = geometry.axes[i];
    // Bins of equal size are faster as a window, unless there is only one.
    if (!axis.output.is(1))
      axis = axis.getEvenBinsAsWindow().value_or(axis);
    SmallVector<Value> window;
    if (!axis.bins)
      for (Int x :
           {axis.window, axis.stride, axis.dilation, axis.padLow, axis.padHigh})
        window.push_back(x.get(b));
    shape[geometry.dims[i]] = geometry.outputShape[geometry.dims[i]];
    Value next = i == 0 ? output : createEmpty(b, shape, sumType);
    shares = SpreadOp::create(b, next.getType(), shares, next, geometry.dims[i],
                              window, axis.overhang, rule.countsPadding,
                              rule.divisor)
                 .getResult(0);
    // The number of taps is a product over the axes, but a fixed divisor must
    // be applied only once.
    if (rule.divisor)
      rule.divisor = b.getI64IntegerAttr(1);
  }
  return shares;
}

Value GradientConverter::keepTaps(MaxPoolGradOp op) {
  Type i64 = b.getI64Type();
  Value plane = product(llvm::map_to_vector(geometry.axes,
                                            std::mem_fn(&AxisGeometry::input)))
                    .getAs(b, i64);
  return mapElements(
      op.getIndices(), createLike(gradient, i64), [&](Value index) {
        index = widenIndex(b, index);
        Bool isTap(b, arith::CmpIOp::create(b, arith::CmpIPredicate::ult, index,
                                            plane));
        Int rest = evaluator.getInt(index);
        SmallVector<Value> position = getPosition();
        for (auto [dim, axis] :
             llvm::reverse(llvm::zip_equal(geometry.dims, geometry.axes))) {
          Int distance =
              rest % axis.input - axis.getStart(Int(b, position[dim]));
          isTap = isTap & Interval{0, axis.getExtent()}.contains(distance) &
                  (distance % axis.dilation == 0);
          rest = rest / axis.input;
        }
        Value none = createIntSplat(b, i64, -1);
        return arith::SelectOp::create(b, isTap.get(b), index, none);
      });
}

// dx[indices[i]] += dy[i], summed in f32 if the elements are narrower.
Value GradientConverter::convert(MaxPoolGradOp op) {
  bool hasWindow = !op.getWindow().empty();
  std::optional<Axes> axes =
      hasWindow ? getConstantWindows(geometry.axes)
                : findWindowsOfIndices(op.getIndices(), geometry);
  if (axes && (gatherFor == GatherFor::Gpu || gathersOnCpu(*axes)))
    return createSpreadWindows(b, gradient, op.getIndices(), empty,
                               geometry.dims, *axes)
        .getResult(0);

  if (!hasWindow)
    checkIndices(b, op, empty, geometry.dims);
  Value indices = hasWindow ? keepTaps(op) : widenIndices(b, op);
  auto add = [&](Value input, Value output) {
    return ScatterAddOp::create(b, output.getType(), input, indices, output,
                                geometry.dims)
        .getResult(0);
  };
  if (element == sumType)
    return add(gradient, empty);
  auto keep = [](Value x) { return x; };
  Value widened = mapElements(gradient, createLike(gradient, sumType), keep);
  return mapElements(add(widened, createLike(empty, sumType)), empty, keep);
}

// dx[i] = indices[i] == -1 ? 0 : dy[indices[i]]
Value GradientConverter::convert(MaxUnpoolGradOp op) {
  Int plane = checkIndices(b, op, gradient, geometry.dims);
  // An index counts through all spatial dimensions, so they are merged into
  // one.
  int64_t first = geometry.dims.front();
  auto count = static_cast<int64_t>(geometry.dims.size());
  SmallVector<int64_t> groups(geometry.outputShape.size() - count + 1, 1);
  groups[first] = count;
  Value planes = Regrouping{groups}.apply(b, gradient);
  return mapElements(op.getIndices(), empty, [&](Value tap) {
    Int index = evaluator.getInt(tap);
    SmallVector<Value> position = getPosition();
    position.erase(position.begin() + first + 1,
                   position.begin() + first + count);
    // The read must stay in bounds for an index of -1, and for the arbitrary
    // values in the unused lanes of a vector.
    position[first] = clamp(index, 0, plane - 1).get(b);
    Value found = tensor::ExtractOp::create(b, planes, position);
    return arith::SelectOp::create(b, (index >= 0).get(b), found,
                                   createFloatSplat(b, element, 0));
  });
}

// LpNorms.h has the formula.
Value GradientConverter::convert(LpPoolGradOp op) {
  double p = op.getP().convertToDouble();
  if (std::optional<Axes> axes = getConstantWindows(geometry.axes);
      gatherFor == GatherFor::Gpu && axes && isCheapToPoolAgain(*axes, p)) {
    SpreadWindowsOp gather = createSpreadWindows(b, gradient, /*indices=*/{},
                                                 empty, geometry.dims, *axes);
    gather.getPointMutable().assign(op.getPoint());
    gather.setPAttr(b.getF64FloatAttr(p));
    return gather.getResult(0);
  }
  sumType = getPowerType(element, p);
  auto shares = ReduceWindowOp::create(b, Combiner::AddF, op.getPoint(),
                                       createLike(gradient, sumType));
  shares.setGeometry(geometry);
  makeSumOfPowers(b, shares, p);
  setEpilogue(b, shares, [&](Value sum, Value) {
    Value own = castFloat(
        b, tensor::ExtractOp::create(b, gradient, getPosition()), sumType);
    return LpNorm{b, element, p}.emitShare(own, sum);
  });
  Value sums = spread(shares.getResult(0), createLike(empty, sumType),
                      {/*countsPadding=*/false, b.getI64IntegerAttr(1)});
  return mapElements(op.getPoint(), empty, [&](Value x) {
    Value sum = tensor::ExtractOp::create(b, sums, getPosition());
    return LpNorm{b, element, p}.emitGradient(x, sum);
  });
}

Operation *convertGradient(IRBuilder &b, FrontOpInterface op,
                           const Geometry &geometry, Value empty,
                           GatherFor gatherFor) {
  GradientConverter converter(b, op, geometry, empty, gatherFor);
  return TypeSwitch<Operation *, Operation *>(op)
      .Case<MaxPoolGradOp, AvgPoolGradOp, AvgPoolToSizeGradOp, LpPoolGradOp,
            MaxUnpoolGradOp>(
          [&](auto typed) { return converter.convert(typed).getDefiningOp(); });
}

} // namespace mlir::pool
