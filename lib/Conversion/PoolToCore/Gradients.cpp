#include "Conversion/PoolToCore/Gradients.h"

#include "Conversion/PoolToCore/Indices.h"
#include "Conversion/PoolToCore/ScalarRegions.h"
#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {

namespace {
class GradientConverter {
public:
  GradientConverter(IRBuilder &b, FrontOpInterface front,
                    const Geometry &geometry, Value empty)
      : b(b), evaluator(front, &b), geometry(geometry),
        gradient(front.getInput()), empty(empty),
        element(getElementTypeOrSelf(empty)),
        wide(element.isF64() ? element : b.getF32Type()) {}

  Value convert(MaxPoolGradOp op);
  Value convert(MaxUnpoolGradOp op);
  Value convert(LpPoolGradOp op);
  Value convert(AvgPoolGradOp op) {
    return spread(gradient, empty, op.getCountIncludePad(),
                  op.getDivisorAttr());
  }
  Value convert(AvgPoolToSizeGradOp) {
    return spread(gradient, empty, false, {});
  }

private:
  Value createLike(Value tensor, Type type) {
    return createEmpty(b, evaluator.getDims(tensor), type);
  }
  /// In an epilogue, the position of the output.
  SmallVector<Value> getPosition();
  /// Fills `output` with `build(element of input)`. As a pooling with windows
  /// of one tap, this is vectorized and threaded like any other.
  Value map(Value input, Value output, function_ref<Value(Value)> build);
  /// The transpose of an average, one axis at a time.
  Value spread(Value shares, Value output, bool countsPadding,
               IntegerAttr divisor);
  /// `value`, or 0 where `test` is 0.
  Value unlessZero(Value test, Value value);

  IRBuilder &b;
  Evaluator evaluator;
  const Geometry &geometry;
  Value gradient, empty;
  Type element;
  /// The type of sums.
  Type wide;
};
} // namespace

SmallVector<Value> GradientConverter::getPosition() {
  SmallVector<Value> position;
  for (size_t dim : llvm::seq(geometry.outputShape.size()))
    position.push_back(PositionOp::create(b, dim));
  return position;
}

Value GradientConverter::map(Value input, Value output,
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
    setPrologue(b, core, [&](Value tap) { return castFloat(b, tap, wide); });
  setEpilogue(b, core, [&](Value tap, Value) {
    return castFloat(b, build(tap), getElementTypeOrSelf(output));
  });
  return core.getResult(0);
}

Value GradientConverter::spread(Value shares, Value output, bool countsPadding,
                                IntegerAttr divisor) {
  Extents shape = evaluator.getDims(shares);
  // The innermost axis is the slowest to do, so it goes while the others are
  // short.
  for (size_t i : llvm::reverse(llvm::seq(geometry.axes.size()))) {
    AxisGeometry axis = geometry.axes[i];
    // A single bin is quicker to spread than a window of the same size.
    if (!axis.output.is(1))
      axis = axis.getEvenBinsAsWindow().value_or(axis);
    SmallVector<Value> window;
    if (!axis.bins)
      for (Int x :
           {axis.window, axis.stride, axis.dilation, axis.padLow, axis.padHigh})
        window.push_back(x.get(b));
    shape[geometry.dims[i]] = geometry.outputShape[geometry.dims[i]];
    Value next = i == 0 ? output : createEmpty(b, shape, wide);
    shares = SpreadOp::create(b, next.getType(), shares, next, geometry.dims[i],
                              window, axis.overhang, countsPadding, divisor)
                 .getResult(0);
    if (divisor)
      divisor = b.getI64IntegerAttr(1);
  }
  return shares;
}

Value GradientConverter::unlessZero(Value test, Value value) {
  Value zero = createFloatSplat(b, value.getType(), 0);
  Value isZero =
      arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, test, zero);
  return arith::SelectOp::create(b, isZero, zero, value);
}

Value GradientConverter::convert(MaxPoolGradOp op) {
  checkIndices(b, op, empty, geometry.dims);
  auto add = [&](Value input, Value output) {
    return ScatterAddOp::create(b, output.getType(), input, op.getIndices(),
                                output, geometry.dims)
        .getResult(0);
  };
  if (element == wide)
    return add(gradient, empty);
  auto keep = [](Value x) { return x; };
  Value widened = map(gradient, createLike(gradient, wide), keep);
  return map(add(widened, createLike(empty, wide)), empty, keep);
}

Value GradientConverter::convert(MaxUnpoolGradOp op) {
  Int plane = checkIndices(b, op, gradient, geometry.dims);
  int64_t first = geometry.dims.front();
  auto count = static_cast<int64_t>(geometry.dims.size());
  SmallVector<int64_t> groups(geometry.outputShape.size() - count + 1, 1);
  groups[first] = count;
  Value planes = Regrouping{groups}.apply(b, gradient);
  return map(op.getIndices(), empty, [&](Value tap) {
    Int index = evaluator.getInt(tap);
    SmallVector<Value> position = getPosition();
    position.erase(position.begin() + first + 1,
                   position.begin() + first + count);
    // An idle lane may hold anything.
    position[first] = clamp(index, 0, plane - 1).get(b);
    Value found = tensor::ExtractOp::create(b, planes, position);
    return arith::SelectOp::create(b, (index >= 0).get(b), found,
                                   createFloatSplat(b, element, 0));
  });
}

// dx = sign(x) |x|^(p-1) * spread(dy / y^(p-1))
Value GradientConverter::convert(LpPoolGradOp op) {
  double p = op.getP().convertToDouble();
  wide = getPowerType(element, p);
  auto shares = ReduceWindowOp::create(b, Combiner::AddF, op.getPoint(),
                                       createLike(gradient, wide));
  shares.setGeometry(geometry);
  sumPowers(b, shares, p);
  setEpilogue(b, shares, [&](Value sum, Value) {
    Value own = castFloat(
        b, tensor::ExtractOp::create(b, gradient, getPosition()), wide);
    return unlessZero(
        sum, arith::DivFOp::create(b, own, raise(b, sum, (p - 1) / p)));
  });
  Value sums = spread(shares.getResult(0), createLike(empty, wide), false,
                      b.getI64IntegerAttr(1));
  return map(op.getPoint(), empty, [&](Value x) {
    Value sum = tensor::ExtractOp::create(b, sums, getPosition());
    Value product = arith::MulFOp::create(
        b, sum, raise(b, math::AbsFOp::create(b, x), p - 1));
    Value isNegative = arith::CmpFOp::create(b, arith::CmpFPredicate::OLT, x,
                                             createFloatSplat(b, wide, 0));
    Value result = arith::SelectOp::create(
        b, isNegative, arith::NegFOp::create(b, product), product);
    return unlessZero(x, unlessZero(sum, result));
  });
}

Operation *convertGradient(IRBuilder &b, FrontOpInterface op,
                           const Geometry &geometry, Value empty) {
  GradientConverter converter(b, op, geometry, empty);
  return TypeSwitch<Operation *, Operation *>(op)
      .Case<MaxPoolGradOp, AvgPoolGradOp, AvgPoolToSizeGradOp, LpPoolGradOp,
            MaxUnpoolGradOp>(
          [&](auto typed) { return converter.convert(typed).getDefiningOp(); });
}

} // namespace mlir::pool
