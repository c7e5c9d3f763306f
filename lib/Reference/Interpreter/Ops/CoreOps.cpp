// Interprets `pool.reduce_window`, `pool.scatter` and `pool.scatter_add`,
// following their descriptions in docs/ops.md. Their operands are valid here,
// because `Program::load` puts `pool.check`s before each of them.
//
// Frame.h defines *step* and *frame*, Scalar.h *doubt*, and Bounds/Contest.h
// *contest*.

#include "Reference/Interpreter/Bounds/Contest.h"
#include "Reference/Interpreter/Bounds/Sum.h"
#include "Reference/Interpreter/Ops/Scatter.h"
#include "Reference/Interpreter/Translator.h"
#include "Reference/Reference.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool::interpreter {

namespace {
/// Combines the taps of one window of a `pool.reduce_window`.
class Reduction {
public:
  Reduction(Frame &frame, ReduceWindowOp op, const ScalarFunction &combine);

  void restart();
  /// Adds `count` taps that all have the value `tap`. Only padding has a count
  /// above 1. `index` is the index that the op reports if this tap wins.
  void add(const Scalar &tap, int64_t index = -1, int64_t count = 1);
  Scalar getValue() const;
  Scalar getIndex() const;

private:
  Scalar getIdentity() const;
  bool beatsBest(const Scalar &tap) const;

  Frame &frame;
  const ScalarFunction &combine;
  Combiner combiner;
  Type type;
  Contest::Rules rules;
  /// Whether it matters which tap is the maximum or the minimum, because the op
  /// returns indices or has a rule for ties. The taps are then compared here,
  /// instead of being folded with `combine`.
  bool picksTap;
  bool isUnsigned;

  /// The result of the taps so far, or nothing before the first. A sum of
  /// floats uses `total` instead.
  std::optional<Scalar> best;
  int64_t bestIndex = -1;
  Contest contest;
  /// The running total of a sum of floats. It is kept in a double, and rounded
  /// to the accumulator type only at the end.
  double total = 0;
  Sum sum;
};
} // namespace

Reduction::Reduction(Frame &frame, ReduceWindowOp op,
                     const ScalarFunction &combine)
    : frame(frame), combine(combine), combiner(op.getCombiner()),
      type(op.getAccumulatorType()),
      rules{stringifyEnum(combiner).starts_with("min"),
            stringifyEnum(combiner).ends_with("numf"),
            op.getTies() == Ties::Last},
      picksTap(op.getIndices() || op.getTies()),
      isUnsigned(stringifyEnum(combiner).ends_with("ui")), contest(rules) {}

void Reduction::restart() {
  best.reset();
  bestIndex = -1;
  contest.restart();
  total = -0.0;
  sum = Sum();
}

bool Reduction::beatsBest(const Scalar &tap) const {
  auto isAhead = [&](const auto &later, const auto &earlier) {
    if (later == earlier)
      return rules.lastOfEqualsWins;
    return rules.isMinimum ? later < earlier : later > earlier;
  };
  if (!isa<FloatType>(type))
    return isAhead(llvm::APSInt(tap.bits, isUnsigned),
                   llvm::APSInt(best->bits, isUnsigned));
  double later = FloatFormat(type).decode(tap.bits);
  double earlier = FloatFormat(type).decode(best->bits);
  return isAhead(later, earlier) ||
         std::isnan(rules.ignoresNaN ? earlier : later);
}

void Reduction::add(const Scalar &tap, int64_t index, int64_t count) {
  if (combiner == Combiner::AddF) {
    double times = static_cast<double>(count);
    total += times * FloatFormat(type).decode(tap.bits);
    if (frame.boundsFor)
      sum.add(getRange(tap, type), count);
  } else if (picksTap) {
    if (!best || beatsBest(tap)) {
      best = tap;
      bestIndex = index;
    }
    if (frame.boundsFor)
      contest.add(tap, type, isUnsigned, index);
  } else {
    Scalar term = tap;
    if (combiner == Combiner::AddI && count > 1) {
      frame.hasLostBounds |= tap.doubt != nullptr;
      term.bits *= count;
    }
    best = best ? combine(frame, {*best, term}) : term;
  }
}

Scalar Reduction::getIdentity() const {
  if (isa<FloatType>(type)) {
    const llvm::fltSemantics &semantics = *FloatFormat(type).semantics;
    bool isNegative = !rules.isMinimum;
    APFloat identity = rules.ignoresNaN ? APFloat::getNaN(semantics)
                       : APFloat::semanticsHasInf(semantics)
                           ? APFloat::getInf(semantics, isNegative)
                           : APFloat::getLargest(semantics, isNegative);
    return {identity.bitcastToAPInt()};
  }
  unsigned width = getBitWidth(type);
  if (combiner == Combiner::AddI)
    return {APInt::getZero(width)};
  return {rules.isMinimum ? llvm::APSInt::getMaxValue(width, isUnsigned)
                          : llvm::APSInt::getMinValue(width, isUnsigned)};
}

Scalar Reduction::getValue() const {
  if (combiner == Combiner::AddF) {
    Scalar value{FloatFormat(type).encode(total)};
    if (frame.boundsFor)
      value.doubt = doubtWithin(sum.getRange(Rounding(type, *frame.boundsFor)),
                                value.bits, type);
    return value;
  }
  if (!best)
    return getIdentity();
  if (!contest.isInDoubt())
    return *best;
  return {best->bits,
          doubtWithin(contest.getValues(), best->bits, type, isUnsigned)};
}

Scalar Reduction::getIndex() const {
  Scalar index = Scalar::index(bestIndex);
  if (contest.isInDoubt())
    index.doubt = doubtAmong(contest.getWinners(), index.bits);
  return index;
}

namespace {
/// One pooled dimension of a `pool.reduce_window`.
struct PooledAxis {
  std::function<reference::Window(int64_t output)> getWindow;
  /// If the op is one tile of a larger op, the offset of its input in the whole
  /// input on this dimension, and the size of the whole input. Indices refer to
  /// the whole input. Without tiling, they are 0 and the input's size.
  int64_t origin, wholeSize;
};
} // namespace

static PooledAxis readAxis(Frame &frame, ReduceWindowOp op, size_t i) {
  int64_t input = frame.getView(op.getInput()).sizes[op.getDims()[i]];
  int64_t output = frame.getView(op.getOutput()).sizes[op.getDims()[i]];
  Indices tile = op.getTile().empty()
                     ? Indices{0, input, 0, output}
                     : frame.getIndices(op.getTile().slice(4 * i, 4));
  if (op.getBins()) {
    auto getBin =
        [=, bins = reference::cutIntoBins(tile[1], tile[3])](int64_t position) {
          reference::Window bin = bins.getWindow(tile[2] + position);
          bin.begin -= tile[0];
          bin.end -= tile[0];
          return bin;
        };
    return {getBin, tile[0], tile[1]};
  }
  auto read = [&](ArrayRef<int64_t> constants, ValueRange values, size_t j) {
    return frame.getIndex(
        getMixedValues(constants, values, op.getContext())[j]);
  };
  reference::Sliding sliding{
      read(op.getStaticWindow(), op.getWindow(), i),
      read(op.getStaticStrides(), op.getStrides(), i),
      read(op.getStaticDilations(), op.getDilations(), i),
      read(op.getStaticPads(), op.getPads(), 2 * i),
      read(op.getStaticPads(), op.getPads(), 2 * i + 1),
      op.getOverhang()};
  return {reference::slide(input, sliding).getWindow, tile[0], tile[1]};
}

/// Loads from `position`, but from 0 on each dimension of size 1.
static Scalar loadBroadcasting(const View &view, Indices position) {
  for (auto [index, size] : llvm::zip_equal(position, view.sizes))
    if (size == 1)
      index = 0;
  return view.load(position);
}

static void reduceWindows(Frame &frame, ReduceWindowOp op,
                          const ScalarFunction &combine) {
  if (op.getIndices() &&
      getElementTypeOrSelf(op.getIndices()).getIntOrFloatBitWidth() < 32)
    return frame.fail("the reference has no positions in windows");
  SmallVector<View> outputs;
  for (OpOperand &operand : op.getOutsMutable()) {
    FailureOr<View> output = frame.defineOutput(operand);
    if (failed(output))
      return;
    outputs.push_back(*output);
  }
  if (frame.skipsElements)
    return;
  ArrayRef<int64_t> dims = op.getDims();
  SmallVector<PooledAxis> axes;
  for (size_t i : llvm::seq(dims.size()))
    axes.push_back(readAxis(frame, op, i));
  const BlockCode &prologue = frame.getCode(op.getPrologue().front());
  const BlockCode &epilogue = frame.getCode(op.getEpilogue().front());
  Reduction reduction(frame, op, combine);

  for (ArrayRef<int64_t> position : Positions(outputs[0].sizes)) {
    SmallVector<reference::Window> windows;
    Indices counts;
    int64_t paddedTaps = 1;
    for (auto [axis, dim] : llvm::zip_equal(axes, dims)) {
      windows.push_back(axis.getWindow(position[dim]));
      counts.push_back(windows.back().countTaps());
      paddedTaps *= windows.back().paddedCount;
    }
    int64_t taps = View::countElements(counts);

    reduction.restart();
    if (op.getAccumulate())
      reduction.add(outputs[0].load(position));
    Indices source(position);
    for (ArrayRef<int64_t> tap : Positions(counts)) {
      uint64_t index = 0;
      for (auto [i, dim] : llvm::enumerate(dims)) {
        source[dim] = windows[i].begin + tap[i] * windows[i].step;
        index = index * axes[i].wholeSize + axes[i].origin + source[dim];
      }
      for (auto [element, input] :
           llvm::zip_equal(prologue.arguments, op.getInputs()))
        frame[element].scalar = loadBroadcasting(frame.getView(input), source);
      if (failed(frame.run(prologue)))
        return;
      reduction.add(frame[prologue.yielded[0]].scalar,
                    static_cast<int64_t>(index));
    }
    if (op.getPadValue() && paddedTaps > taps) {
      reduction.add(frame[op.getPadValue()].scalar, -1, paddedTaps - taps);
      taps = paddedTaps;
    }

    frame[epilogue.arguments[0]].scalar = reduction.getValue();
    frame[epilogue.arguments[1]].scalar = Scalar::index(taps);
    for (PositionOp read : op.getEpilogue().getOps<PositionOp>())
      frame[read.getResult()].scalar = Scalar::index(position[read.getDim()]);
    if (failed(frame.run(epilogue)))
      return;
    outputs[0].store(position, frame[epilogue.yielded[0]].scalar);
    if (op.getIndices()) {
      Scalar index = reduction.getIndex();
      index.bits = index.bits.trunc(
          getElementTypeOrSelf(op.getIndices()).getIntOrFloatBitWidth());
      outputs[1].store(position, index);
    }
  }
}

static void runScatter(Frame &frame, ScatterOpInterface op) {
  FailureOr<View> output = frame.defineOutput(op->getOpOperand(2));
  if (succeeded(output) && !frame.skipsElements)
    (isa<ScatterAddOp>(op) ? scatterAdd : scatter)(
        frame, {frame.getView(op.getIndices()), Indices(op.getDims())},
        frame.getView(op.getInput()), *output);
}

Step translateCoreOp(Translator &translator, Operation *op) {
  if (auto windowed = dyn_cast<ReduceWindowOp>(op))
    return [=, combine = translator.getCombiner(
                   op, stringifyEnum(windowed.getCombiner()),
                   windowed.getAccumulatorType())](Frame &frame) {
      reduceWindows(frame, windowed, combine);
    };
  // `pool.position` has nothing to do, because `reduceWindows` sets its result
  // before each run of the epilogue.
  if (isa<PositionOp>(op))
    return [](Frame &) {};
  return dispatch(op, runScatter);
}

} // namespace mlir::pool::interpreter
