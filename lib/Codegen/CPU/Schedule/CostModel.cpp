// Work is counted in vector instructions, of which a core runs about two in a
// cycle. Each estimate follows the loop nest of its strategy. The weights are
// rough: they were set so that the model ranks forced schedules on random
// layers as an Ice Lake and a Zen 3 do, and only their order of magnitude is
// meant to carry over.

#include "Codegen/CPU/Schedule/CostModel.h"

#include "Codegen/CPU/Emit/Span.h"
#include "Codegen/CPU/Emit/Taps.h"
#include "Codegen/CPU/Schedule/Scratch.h"
#include "Dialect/IR/Combiners.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

namespace mlir::pool {

/// The bytes that a core moves in a cycle.
static constexpr double kCacheBandwidth = 24;
static constexpr double kMemoryBandwidth = 8;
/// A typical last-level cache.
static constexpr double kSharedCacheBytes = 24 << 20;
/// In instructions: a turn of a loop, setting one up, and a store.
static constexpr double kTurn = 2;
static constexpr double kSetUp = 8;
static constexpr double kStore = 2;

/// For the sizes of `Problem::typical`, which are all constants.
static double real(Int x) {
  assert(x.getConstant() && "not a typical size");
  return static_cast<double>(*x.getConstant());
}

Problem::Problem(ReduceWindowOp op, const CpuTarget &target,
                 const Schedule &schedule)
    : op(op), target(target),
      nest(schedule.adapt(op, Nest::get(op, /*builder=*/nullptr))),
      typical(nest.withTypicalSizes()),
      native(target.getLanes(Reducer::getStateType(op))),
      elementBytes(getElementBytes(op.getInput().getType())) {}

double Problem::getBytes() const {
  double inputs = 1, outputs = 1;
  for (const Axis &axis : typical.axes) {
    inputs *= real(axis.input);
    outputs *= real(axis.output);
  }
  return (inputs + outputs) * real(typical.channels * elementBytes);
}

bool Problem::staysInCache() const {
  return nest.count(&Axis::input).getConstant() &&
         getBytes() <= 0.8 * real(target.l2Bytes);
}

namespace {
class Estimator {
public:
  Estimator(const Problem &problem, const Schedule &schedule);

  // The instructions for one row of outputs, and one vector of its channels.
  double direct() const;
  double rolling() const;
  double separable() const;
  double blocked() const;
  double reduce() const;

private:
  double countTaps(ArrayRef<Axis> axes) const;
  double countDoublings(const Axis &axis) const;
  /// Loading a register of every `stride`th column.
  double loadStrided(double stride) const;
  /// Reading the input again from the second-level cache, for one register.
  double reload(double rowsApart) const;

  const Problem &problem;
  const Schedule &schedule;
  const Nest &nest;
  const Axis &rows;
  const Axis &columns;
  const bool alongColumns;
  /// The columns and the registers in a vector, and the vectors in a row.
  double vectorColumns, registers, vectors;
  double tileRows;
  /// For one register.
  double load, prepare, combine, shuffle, finish;
};
} // namespace

Estimator::Estimator(const Problem &problem, const Schedule &schedule)
    : problem(problem), schedule(schedule), nest(problem.typical),
      rows(nest.rows()), columns(nest.columns()),
      alongColumns(schedule.along == LaneAxis::Columns) {
  ReduceWindowOp op = problem.op;
  vectorColumns = real(schedule.getVectorColumns(nest));
  registers = real(ceilDiv(schedule.lanes, problem.native));
  vectors = std::ceil(real(columns.output) / vectorColumns);
  tileRows = real(schedule.tileRows ? min(schedule.tileRows, rows.output)
                                    : rows.output);

  auto countOps = [](Region &region) {
    return real(llvm::count_if(
        region.front().without_terminator(), [](Operation &scalar) {
          return !scalar.hasTrait<OpTrait::ConstantLike>();
        }));
  };
  Type state = Reducer::getStateType(op);
  double recode = state == op.getAccumulatorType() ? 0 : 3;
  // An unaligned register spans two cache lines.
  load = alongColumns || !(nest.channels % problem.native).is(0) ? 1.5 : 0.4;
  prepare = countOps(op.getPrologue()) + recode;
  finish = countOps(op.getEpilogue()) / 2 + recode + kStore;
  combine = 1;
  if (op.getTieRule())
    combine = 5;
  else if (isa<FloatType>(state) && !isSum(op.getCombiner()) &&
           !problem.target.hasIeeeMaximum)
    combine = problem.target.maskedStoreBits <= 32 ? 1.75 : 2.25;
  shuffle = state.getIntOrFloatBitWidth() < 32 ? 3 : 1.5;
  // Columns of several channels straddle the registers.
  if (!llvm::isPowerOf2_64(schedule.lanes))
    shuffle *= 1.5;
}

double Estimator::countTaps(ArrayRef<Axis> axes) const {
  double taps = 1;
  for (const Axis &axis : axes)
    taps *= real(min(axis.window, axis.input));
  return taps;
}

double Estimator::countDoublings(const Axis &axis) const {
  SmallVector<Phase> phases = getPhases(axis);
  double steps = -1;
  for (Phase phase : phases) {
    auto count = static_cast<uint64_t>(phase.count);
    steps += isSum(problem.op.getCombiner())
                 ? llvm::Log2_64(count) + llvm::popcount(count)
                 : llvm::Log2_64_Ceil(count) + 1;
  }
  return steps;
}

double Estimator::loadStrided(double stride) const {
  if (!alongColumns || vectorColumns == 1 || stride == 1)
    return load;
  if (stride > kMaxShuffledStride)
    return 3 * real(problem.native);
  return load + shuffle * (stride - 1);
}

double Estimator::reload(double rowsApart) const {
  double rowBytes = real(columns.input * nest.channels * problem.elementBytes);
  return rowsApart * rowBytes > real(problem.target.l1Bytes) ? 2.5 : 0;
}

double Estimator::direct() const {
  double taps = countTaps(nest.axes);
  double perTap = loadStrided(real(columns.stride)) + prepare + combine;
  if (vectorColumns > 1 && columns.hasBorder())
    perTap += 2 / vectors;
  double rereads = countTaps(nest.allButColumns()) *
                   real(min(columns.stride, columns.window));
  if (rows.bins || (rows.window <= rows.stride).isTrue())
    rereads = 0;
  double cost = registers * (taps * perTap +
                             rereads * reload(real(rows.window)) + finish) +
                kTurn;
  // Each vector works out the addresses of its taps and its indices.
  if (problem.op.getIndices())
    cost += taps + kSetUp;
  // A loop over taps also waits for its accumulator.
  for (auto [i, axis] : llvm::enumerate(problem.nest.axes))
    if (!axis.unrolled)
      cost +=
          countTaps(ArrayRef(nest.axes).take_front(i)) *
          (kSetUp + registers * combine +
           real(nest.axes[i].window) * std::max(kTurn, 8 - registers * perTap));
  // With bounds from the run time, each row works out its masks again.
  bool masksAgain =
      vectorColumns > 1 && !problem.nest.columns().output.getConstant();
  return vectors * cost + (masksAgain ? 6 * real(columns.window) + taps : 0);
}

double Estimator::rolling() const {
  RollingState state(nest, schedule);
  double width = std::min(real(schedule.unroll), vectors);
  double span =
      std::min(real(state.span),
               real(ceilDiv(columns.input + (alongColumns ? columns.padLow : 0),
                            schedule.getVectorColumns(nest))));
  double strips = alongColumns ? vectors / width : std::ceil(vectors / width);
  double newRows = real(min(rows.stride, rows.window));
  double halo = std::max(span / real(columns.stride) - width, 0.0);

  double planes = countTaps(nest.outerAxes());
  double loads =
      newRows * span *
      (planes * (load + prepare + combine + (alongColumns ? 0 : reload(1))) -
       combine);
  double across = countDoublings(columns) * (width + halo * 0.6) *
                  (combine + (alongColumns ? shuffle : 0));
  if (alongColumns && (columns.stride > 1).isTrue())
    across +=
        (width + halo) * shuffle *
        real(min(columns.stride, columns.window) * (columns.stride - 1) - 1);
  double kept = state.reducesAcrossFirst ? width : span;
  double down = countDoublings(rows) * kept * combine;
  double live = std::max(span, width);
  if (state.fitsInRegisters(problem.target,
                            Reducer::getStateType(problem.op))) {
    down += real(state.history) / 3;
    live += real(state.history);
  } else {
    down += countDoublings(rows) * kept * (kStore + 3);
    live += kept;
  }
  double spills =
      3 * std::max(live + 6 - real(problem.target.registers) / registers, 0.0);
  double warmUp = real(getPhases(rows).front().getLag());
  double extraReads =
      std::min(warmUp, real(rows.input) / real(rows.stride) - tileRows);
  double reads = 1 + std::max(extraReads, 0.0) / tileRows;
  double steps = 1 + warmUp / tileRows;
  return strips * registers *
             (loads * reads + across * (state.reducesAcrossFirst ? reads : 1) +
              (down + spills) * steps + width * finish) +
         std::ceil(strips) *
             (2 * kTurn * steps + (2 * kSetUp + span) / tileRows);
}

double Estimator::separable() const {
  double inputs = std::ceil(real(columns.input) / vectorColumns);
  double planes = countTaps(nest.outerAxes());
  double perTap = load + prepare + combine + (alongColumns ? 0 : reload(2) / 2);
  double down = planes * real(rows.window) * perTap + kStore;
  if (double group = std::min(real(getSharingRows(rows)), tileRows);
      (getSharingRows(rows) > 1).isTrue())
    down = planes * (real(rows.stride) + real(rows.window) / group) *
               (perTap + kTurn) +
           2 * combine + 3 * kStore;

  // Each tile reads the rows that it shares with the one above again.
  down += planes * real(max(rows.window - rows.stride, 0)) / tileRows *
          (problem.staysInCache() ? 2 : 12);

  double run = real(getRunLength(columns.window, columns.stride));
  double padded =
      std::ceil(real(columns.getSpan(columns.output)) / vectorColumns);
  double runs = run > 1 ? padded * (run * (load + combine) + kStore) : 0;
  double across = std::ceil(real(columns.window) / run) *
                  (loadStrided(real(columns.stride)) + combine);
  double margins = (padded - inputs + 2) * kStore;
  double turn = problem.nest.columns().window.getConstant()
                    ? kTurn
                    : kSetUp + kTurn * real(columns.window);
  // Neighbouring tiles both read the columns between them.
  if (schedule.tileColumns && (columns.output > schedule.tileColumns).isTrue())
    inputs *= real(columns.getSpan(schedule.tileColumns)) /
              real(schedule.tileColumns * columns.stride);
  return registers *
             (margins + inputs * down + runs + vectors * (across + finish)) +
         (inputs + vectors) * turn + kSetUp;
}

double Estimator::blocked() const {
  BlockedScratch layout(problem.op, nest, schedule);
  // A step of a sweep waits for the one before.
  auto step = [&](double work) {
    return std::max(registers * work + 2 * kTurn, 8.0);
  };
  double read =
      countTaps(nest.outerAxes()) * (load + prepare + combine + reload(1));
  double reads =
      real(rows.stride) *
      (1 +
       std::max(1 - real(rows.padLow + rows.padHigh) / real(rows.input), 0.0));
  if (tileRows < real(rows.output))
    reads += real(rows.window) / tileRows;
  bool isNear = real(layout.getElements() * problem.elementBytes) <=
                real(problem.target.l1Bytes);
  double keep = kStore + combine + (isNear ? 0 : 1.5);
  double down = reads * step(read) +
                registers * (2 * keep + real(layout.historyRows) /
                                            real(layout.blockRows) * keep) +
                3 * kSetUp / real(layout.blockRows);
  double across = 2 * real(columns.stride) * step(combine + 1) +
                  registers * (keep + finish) +
                  3 * kSetUp / real(ceilDiv(columns.window, columns.stride));
  return real(columns.input) * down + real(columns.output) * across;
}

double Estimator::reduce() const {
  double perRow = real(ceilDiv(columns.window, schedule.lanes));
  double windowRows = countTaps(nest.allButColumns());
  double work = vectorColumns * registers * (load + prepare + combine);
  // A loop over taps also waits for its accumulator.
  bool loops = perRow > 8 || !problem.nest.columns().window.getConstant() ||
               !rows.unrolled;
  double taps =
      windowRows * perRow * (loops ? std::max(work + kTurn, 8.0) : work);
  double steps = vectorColumns + registers +
                 std::log2(real(min(schedule.lanes, problem.native)));
  return vectors * (taps + steps * (combine + 2 * shuffle) + finish +
                    (loops ? kSetUp : kTurn));
}

/// How much slower memory is for the order in which `schedule` visits it.
static double getAccessPenalty(const Problem &problem,
                               const Schedule &schedule) {
  const Nest &nest = problem.typical;
  if (schedule.strategy == CpuStrategy::Direct && schedule.unroll > 1) {
    bool isFar = problem.getBytes() > 3 * real(problem.target.l2Bytes);
    return isFar && schedule.along == LaneAxis::Channels &&
                   (nest.rows().output > 1).isTrue()
               ? 0.93
               : 1.1;
  }
  // The less of a line or a page that a vector uses, the worse.
  double skipped =
      1 - std::min(real(schedule.lanes) / real(nest.channels), 1.0);
  double waste =
      skipped * kCacheLineBytes / real(schedule.lanes * problem.elementBytes);
  if (schedule.strategy == CpuStrategy::Direct && nest.columns().global)
    return 1 + 0.25 * waste;
  if (schedule.strategy == CpuStrategy::Direct ||
      schedule.strategy == CpuStrategy::Reduce)
    return 1;
  if (schedule.along == LaneAxis::Channels) {
    if (schedule.strategy == CpuStrategy::Rolling) {
      // Each column and row of a strip is a stream: a few help, and many hurt.
      bool hasFewStreams = nest.rows().stride.is(1) &&
                           (problem.staysInCache() || schedule.unroll <= 4);
      return hasFewStreams ? 0.95 + 0.15 * waste
                           : 1.05 + 0.25 * waste * std::max(waste, 1.0);
    }
    // The others cross a whole tile before they take the next channels.
    return 1.1 + waste;
  }
  bool takesWholeRows = schedule.strategy == CpuStrategy::Separable ||
                        (nest.columns().output * nest.channels <=
                         schedule.lanes * schedule.unroll)
                            .isTrue();
  if (takesWholeRows || problem.staysInCache())
    return 1.02;
  // Short rows follow one another closely enough to be one stream.
  Int rowBytes = nest.columns().input * nest.channels * problem.elementBytes;
  if ((rowBytes <= 2 * kCacheLineBytes).isTrue())
    return 1.1;
  // The hardware follows only so many rows at a time. Past that, each piece of
  // a row waits for its first lines.
  constexpr int64_t kFollowedRows = 32;
  double stripBytes =
      real(schedule.lanes * schedule.unroll * problem.elementBytes);
  bool isTall =
      (schedule.tileRows ? schedule.tileRows
                         : nest.rows().output.constantOr(0)) > kFollowedRows;
  bool isWide = (nest.columns().input * problem.elementBytes >= 2048).isTrue();
  return isTall
             ? 1 + (isWide ? 24 : 6) * std::pow(kCacheLineBytes / stripBytes, 2)
             : 1.1;
}

static double getBandwidth(const Problem &problem) {
  if (problem.staysInCache())
    return kCacheBandwidth;
  bool isShared = problem.nest.count(&Axis::input).getConstant() &&
                  problem.getBytes() <= kSharedCacheBytes;
  return isShared ? real(problem.target.sharedCacheBandwidth)
                  : kMemoryBandwidth;
}

double estimateCycles(const Problem &problem, const Schedule &schedule) {
  Estimator estimator(problem, schedule);
  double instructions = 0;
  switch (schedule.strategy) {
  case CpuStrategy::Direct:
    instructions = estimator.direct();
    break;
  case CpuStrategy::Separable:
    instructions = estimator.separable();
    break;
  case CpuStrategy::Blocked:
    instructions = estimator.blocked();
    break;
  case CpuStrategy::Reduce:
    instructions = estimator.reduce();
    break;
  case CpuStrategy::Rolling:
    instructions = estimator.rolling();
  }
  const Nest &nest = problem.typical;
  for (const Axis &axis : nest.allButColumns())
    instructions *= real(axis.output);
  if (schedule.along == LaneAxis::Channels)
    instructions *= real(ceilDiv(nest.channels, schedule.lanes));

  double moving = problem.getBytes() * getAccessPenalty(problem, schedule) /
                  getBandwidth(problem);
  // Computing and moving overlap, though not perfectly, unless they take turns.
  if (schedule.strategy == CpuStrategy::Separable ||
      schedule.strategy == CpuStrategy::Blocked)
    return instructions * 0.7 + moving * 0.9;
  return std::hypot(instructions / 2, moving);
}

} // namespace mlir::pool
