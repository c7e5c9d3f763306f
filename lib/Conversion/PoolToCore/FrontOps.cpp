// Converts a front op to a core op that writes to an empty tensor. The layout
// becomes the list of pooled dimensions, and signed and unsigned integers
// become signless. ScalarRegions.h has the arithmetic of each kind of pooling.

#include "Conversion/PoolToCore/Patterns.h"

#include "Conversion/PoolToCore/Gradients.h"
#include "Conversion/PoolToCore/Indices.h"
#include "Conversion/PoolToCore/ScalarRegions.h"
#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/EmittedOps.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {

/// Reinterprets the elements of `tensor` as `element`, which differs at most in
/// its signedness.
static Value bitcastElements(IRBuilder &b, Value tensor, Type element) {
  auto type = cast<TensorType>(tensor.getType());
  if (type.getElementType() == element)
    return tensor;
  return tensor::BitcastOp::create(b, type.clone(element), tensor);
}

static Type getSignlessType(Type element) {
  if (!element.isInteger())
    return element;
  return IntegerType::get(element.getContext(),
                          element.getIntOrFloatBitWidth());
}

/// The options that the sum and both kinds of average have.
template <typename OpT>
static Average getAverageOptions(OpT op) {
  Average average;
  average.element = op.getInput().getType().getElementType();
  average.accumulator = op.getAccType().value_or(Type());
  average.inputZeroPoint = op.getInputZp();
  average.outputZeroPoint = op.getOutputZp();
  return average;
}

namespace {
/// Emits the core ops for one front op.
class FrontOpConverter {
public:
  FrontOpConverter(IRBuilder &b, FrontOpInterface front,
                   const Geometry &geometry)
      : b(b), front(front), geometry(geometry),
        element(front.getInput().getType().getElementType()) {
    input = bitcastElements(b, front.getInput(), getSignlessType(element));
    Type result = front->getResult(0).getType();
    outs.push_back(createEmpty(b, geometry.outputShape,
                               getSignlessType(getElementTypeOrSelf(result)),
                               getEncoding(result)));
    if (front->getNumResults() > 1)
      outs.push_back(createEmpty(b, geometry.outputShape,
                                 getElementTypeOrSelf(front->getResult(1)),
                                 getEncoding(front->getResult(1).getType())));
  }

  /// Returns the op whose results are those of the front op, but signless.
  Operation *convert(GatherFor gatherFor) {
    return TypeSwitch<Operation *, Operation *>(front)
        .Case<MaxPoolOp, MaxPoolToSizeOp>(
            [&](auto op) { return convertMaximum(op.getIgnoreNan()); })
        .Case([&](MinPoolOp op) { return convertMinimum(op.getIgnoreNan()); })
        .Case([&](SumPoolOp op) { return convertSum(getAverageOptions(op)); })
        .Case([&](AvgPoolOp op) {
          Average average = getAverageOptions(op);
          average.countsPadding = op.getCountIncludePad();
          average.divisor = op.getDivisor();
          return convertAverage(average);
        })
        .Case([&](AvgPoolToSizeOp op) {
          return convertAverage(getAverageOptions(op));
        })
        .Case([&](LpPoolOp op) {
          ReduceWindowOp core = createCore(Combiner::AddF);
          makeLpNorm(b, core, op.getP().convertToDouble());
          return core;
        })
        .Case([&](MaxUnpoolOp op) { return convertUnpool(op); })
        .Default([&](auto) {
          return convertGradient(b, front, geometry, outs[0], gatherFor);
        });
  }

private:
  /// Creates a core op whose regions yield their first argument. It leaves the
  /// builder in front of that op, where the values that the regions capture
  /// must go.
  ReduceWindowOp createCore(Combiner combiner) {
    auto core = ReduceWindowOp::create(b, combiner, input, outs);
    core.setGeometry(geometry);
    core->setDiscardableAttrs(front->getDiscardableAttrDictionary());
    // The geometry has emitted the check that this attribute asks for.
    core->removeDiscardableAttr(kExactFitAttrName);
    // The spec leaves the sign of a front op's zero result open.
    core.setNsz(isa<FloatType>(element));
    b.setInsertionPoint(core);
    return core;
  }

  Operation *convertMaximum(bool ignoresNaN) {
    Combiner combiner =
        element.isUnsignedInteger() ? Combiner::MaxUI : Combiner::MaxSI;
    if (isa<FloatType>(element))
      combiner = ignoresNaN ? Combiner::MaxNumF : Combiner::MaximumF;
    return convertExtremum(combiner);
  }

  Operation *convertMinimum(bool ignoresNaN) {
    Combiner combiner =
        element.isUnsignedInteger() ? Combiner::MinUI : Combiner::MinSI;
    if (isa<FloatType>(element))
      combiner = ignoresNaN ? Combiner::MinNumF : Combiner::MinimumF;
    return convertExtremum(combiner);
  }

  Operation *convertExtremum(Combiner combiner) {
    ReduceWindowOp core = createCore(combiner);
    makeExtremum(b, core, geometry);
    return core;
  }

  Operation *convertSum(Average options) {
    if (isa<FloatType>(element)) {
      options.divisor = 1;
      return convertAverage(options);
    }
    ReduceWindowOp core = createCore(Combiner::AddI);
    makeIntegerSum(b, core, geometry, options);
    return core;
  }

  Operation *convertAverage(const Average &average) {
    ReduceWindowOp core =
        createCore(isa<FloatType>(element) ? Combiner::AddF : Combiner::AddI);
    makeAverage(b, core, geometry, average);
    return core;
  }

  Operation *convertUnpool(MaxUnpoolOp op) {
    checkIndices(b, op, outs[0], geometry.dims);
    return ScatterOp::create(b, outs[0].getType(), input, widenIndices(b, op),
                             outs[0], geometry.dims);
  }

  IRBuilder &b;
  FrontOpInterface front;
  const Geometry &geometry;
  /// The front op's element type, with its signedness.
  Type element;
  /// The front op's input, with signless elements.
  Value input;
  /// An empty tensor for each of the front op's results.
  SmallVector<Value> outs;
};
} // namespace

LogicalResult ConvertFrontOp::matchAndRewrite(FrontOpInterface op,
                                              PatternRewriter &rewriter) const {
  IRBuilder b = getBuilderBefore(rewriter, op);
  EmittedOps emitted(b);
  FailureOr<Geometry> geometry;
  if (llvm::Error error = tryToEmit(
          b, [&]() -> LogicalResult { return geometry = emitGeometry(b, op); }))
    return notifyMatchFailure(rewriter, op, std::move(error));

  Operation *core = FrontOpConverter(b, op, *geometry).convert(gatherFor);
  b.setInsertionPoint(op);
  SmallVector<Value> results;
  for (auto [type, result] :
       llvm::zip_equal(op->getResultTypes(), core->getResults()))
    results.push_back(b.createOrFold<tensor::CastOp>(
        type, bitcastElements(b, result, getElementTypeOrSelf(type))));
  emitted.sort(results);
  rewriter.replaceOp(op, results);
  return success();
}

} // namespace mlir::pool
