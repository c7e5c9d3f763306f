// Picks the schedule of each core op from its shapes and the target.

#include "pool/Conversion/Passes.h"

#include "Conversion/PoolToVector/Reducer.h"
#include "Conversion/PoolToVector/Schedule.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>
#include <numeric>

namespace mlir::pool {

#define GEN_PASS_DEF_CHOOSECPUSCHEDULEPASS
#include "pool/Conversion/Passes.h.inc"

/// What a size is taken for when only the run time knows it.
static constexpr int64_t kTypicalSize = 64;
static constexpr int64_t kTypicalWindow = 3;
/// The input that a tile reads, when an op is cut up for threads.
static constexpr int64_t kTileBytes = 64 << 10;
/// Scratch memory that stays in the first-level cache.
static constexpr int64_t kCachedScratchBytes = 32 << 10;
/// An input that stays in the second-level cache.
static constexpr double kCachedInputBytes = 1 << 20;

/// The size for estimates, cut off so that products of a few cannot overflow.
static int64_t estimate(Int size, int64_t typical = kTypicalSize) {
  return std::clamp<int64_t>(size.constantOr(typical), 1, 1 << 20);
}

static int64_t estimateWindow(const Axis &axis) {
  // A single window that is not constant is most likely global pooling.
  return estimate(axis.window,
                  axis.output.is(1) ? kTypicalSize : kTypicalWindow);
}

static int64_t powerOfTwoAbove(int64_t x) {
  return static_cast<int64_t>(llvm::PowerOf2Ceil(x));
}

namespace {
class Chooser {
public:
  Chooser(ReduceWindowOp op, const CpuTarget &target)
      : op(op), nest(Nest::get(op, /*builder=*/nullptr)),
        native(target.getLanes(Reducer::getStateType(op))) {}

  /// Completes `request`, which may be null.
  FailureOr<Schedule> choose(CpuScheduleAttr request);
  StringRef getReason() const { return reason; }

private:
  bool isPossible(CpuStrategy strategy, LaneAxis along) const {
    return !findObstacle(op, nest, strategy, along);
  }
  int64_t getElementBytes() const {
    return getElementTypeOrSelf(op.getInput()).getIntOrFloatBitWidth() / 8;
  }
  double estimateTaps() const;
  bool prefersReduce() const;
  bool prefersSeparable() const;
  LaneAxis chooseLaneAxis(CpuStrategy strategy) const;
  int64_t chooseLanes(const Schedule &schedule) const;
  void chooseTile(Schedule &schedule) const;
  void chooseScratchTile(Schedule &schedule) const;
  Schedule complete(CpuStrategy strategy, CpuScheduleAttr request) const;

  mutable ReduceWindowOp op;
  Nest nest;
  /// The lanes in a register.
  int64_t native;
  StringRef reason = "it was asked for";
};
} // namespace

double Chooser::estimateTaps() const {
  double taps = 1;
  for (const Axis &axis : nest.axes)
    taps *= static_cast<double>(estimateWindow(axis));
  return taps;
}

bool Chooser::prefersReduce() const {
  if (!isPossible(CpuStrategy::Reduce, LaneAxis::Columns))
    return false;
  const Axis &axis = nest.columns();
  if (axis.bins)
    return true;
  // Otherwise too few columns share a vector, or each tap is a gather.
  int64_t window = estimateWindow(axis);
  int64_t outputs = estimate(axis.output);
  return window >= 2 * outputs * (outputs > 1 ? 2 : 1) ||
         (window >= 8 && estimate(axis.stride, 1) > 4);
}

/// Compares the vectors that the two strategies combine for one of output.
bool Chooser::prefersSeparable() const {
  if (!isPossible(CpuStrategy::Separable,
                  chooseLaneAxis(CpuStrategy::Separable)))
    return false;
  constexpr double kPassCost = 4;
  auto window = static_cast<double>(estimateWindow(nest.columns()));
  // The inputs that each further output brings.
  auto getStep = [](const Axis &axis) {
    int64_t outputs = estimate(axis.output);
    return static_cast<double>(
               (outputs - 1) * estimate(axis.stride) +
               std::min(estimateWindow(axis), estimate(axis.input))) /
           static_cast<double>(outputs);
  };
  double stride = getStep(nest.columns());
  double down = estimateTaps() / window;
  double across =
      std::min(window, (std::sqrt(window) + 2) * stride + std::sqrt(window));
  if (nest.rows().dilation.is(1)) {
    auto rows = static_cast<double>(estimateWindow(nest.rows()));
    down *= std::min(1.0, (2 * getStep(nest.rows()) + kPassCost) / rows);
  }
  double cost = (down + kPassCost) * stride + across;

  // A pass for each vector of channels skips through memory, which only an
  // input that stays in the cache forgives.
  auto elements = static_cast<double>(estimate(nest.channels));
  for (const Axis &axis : nest.axes)
    elements *= static_cast<double>(estimate(axis.input));
  bool isCached =
      elements * static_cast<double>(getElementBytes()) <= kCachedInputBytes;
  if (estimate(nest.channels) > 2 * native && !isCached)
    cost *= 2;
  // Narrow elements take slow shuffles or a conversion for each tap that is
  // read.
  if (getElementBytes() < 4 &&
      chooseLaneAxis(CpuStrategy::Separable) == LaneAxis::Columns)
    cost /= 2;
  return cost < estimateTaps() &&
         estimateTaps() > stride * getStep(nest.rows());
}

LaneAxis Chooser::chooseLaneAxis(CpuStrategy strategy) const {
  if (strategy == CpuStrategy::Reduce)
    return LaneAxis::Columns;
  // A vector along the columns takes whole columns and whole registers.
  int64_t channels = estimate(nest.channels);
  bool hasFewChannels =
      channels < native && std::lcm(channels, native) < 8 * native;
  return hasFewChannels && isPossible(strategy, LaneAxis::Columns) &&
                 !nest.columns().output.is(1)
             ? LaneAxis::Columns
             : LaneAxis::Channels;
}

int64_t Chooser::chooseLanes(const Schedule &schedule) const {
  if (schedule.strategy == CpuStrategy::Reduce) {
    int64_t window = nest.columns().bins && !nest.columns().window.getConstant()
                         ? kTypicalSize
                         : estimateWindow(nest.columns());
    return window >= 16 * native ? 4 * native
                                 : std::min(native, powerOfTwoAbove(window));
  }

  int64_t channels = estimate(nest.channels, native);
  // A loop over taps waits for its accumulator, unless it has several.
  bool hasTapLoop = !llvm::all_of(nest.axes, std::mem_fn(&Axis::unrolled));
  if (schedule.along == LaneAxis::Columns) {
    int64_t columns = estimate(nest.columns().output, native);
    int64_t step = std::lcm(channels, native) / channels;
    if (hasTapLoop && channels == 1)
      step *= std::clamp<int64_t>(columns / (4 * step), 1, 4);
    return std::min(step, powerOfTwoAbove(columns)) * channels;
  }

  if (channels <= native)
    return powerOfTwoAbove(channels);
  int64_t most = schedule.strategy == CpuStrategy::Separable ? 2
                 : hasTapLoop && !op.getTieRule()            ? 8
                                                             : 2;
  // Of the widths that compute the fewest channels twice, take the widest.
  int64_t best = native;
  for (int64_t lanes = native; lanes <= std::min(most * native, channels);
       lanes += native)
    if (llvm::alignTo(channels, lanes) <= llvm::alignTo(channels, best))
      best = lanes;
  return best;
}

/// Cuts the outermost of the rows, the columns and the channels that is enough.
void Chooser::chooseTile(Schedule &schedule) const {
  auto inputsPerOutput = [](const Axis &axis) {
    return std::max<int64_t>(estimate(axis.input) / estimate(axis.output), 1);
  };
  int64_t channelBytes = getElementBytes();
  for (const Axis &axis : nest.axes)
    channelBytes = std::min(channelBytes * inputsPerOutput(axis), kTileBytes);
  int64_t columnBytes = channelBytes * estimate(nest.channels);
  int64_t rowBytes = columnBytes * estimate(nest.columns().output);
  auto fit = [](int64_t bytes, int64_t multiple) {
    return std::max<int64_t>(kTileBytes / bytes / multiple, 1) * multiple;
  };

  schedule.tileRows = fit(rowBytes, 1);
  if (nest.rows().output.getConstant() &&
      schedule.tileRows >= estimate(nest.rows().output))
    schedule.tileRows = 0;
  // Narrower tiles cost speed, so they are only for ops with few rows.
  double rows = 1;
  for (const Axis &axis : nest.allButColumns())
    rows *= static_cast<double>(estimate(axis.output));
  if (rows >= 16 || rowBytes <= kTileBytes)
    return;
  schedule.tileColumns = fit(columnBytes, schedule.getVectorColumns(nest));
  if (schedule.along == LaneAxis::Channels && columnBytes > kTileBytes &&
      estimate(nest.columns().output) < 4)
    schedule.tileChannels = fit(channelBytes, schedule.lanes);
}

void Chooser::chooseScratchTile(Schedule &schedule) const {
  int64_t columns = schedule.getVectorColumns(nest);
  int64_t rows = estimate(nest.rows().output);
  // Fewer rows than this would share too little of a tall window.
  int64_t leastRows =
      std::min({rows, estimateWindow(nest.rows()), int64_t(16)});
  schedule.tileRows = leastRows;
  if (schedule.along == LaneAxis::Channels && nest.channels.getConstant() &&
      (nest.channels % schedule.lanes).is(0))
    schedule.tileChannels = schedule.lanes;

  auto fits = [&](int64_t bytes) {
    return getScratchBytes(op, nest, schedule) <= bytes;
  };
  if (!fits(4 * kCachedScratchBytes)) {
    schedule.tileColumns = 1024 * columns;
    while (schedule.tileColumns > columns && !fits(4 * kCachedScratchBytes))
      schedule.tileColumns /= 2;
  }
  while (schedule.tileRows > 1 && !fits(kMaxScratchBytes))
    schedule.tileRows /= 2;
  while (schedule.tileRows < rows && fits(kCachedScratchBytes))
    ++schedule.tileRows;
  // Even tiles leave no sliver at the end.
  schedule.tileRows = llvm::divideCeilSigned(
      rows, llvm::divideCeilSigned(rows, schedule.tileRows));
}

Schedule Chooser::complete(CpuStrategy strategy,
                           CpuScheduleAttr request) const {
  if (!request)
    request = CpuScheduleAttr::get(op->getContext(), strategy, std::nullopt,
                                   std::nullopt, {});
  Schedule schedule{strategy};
  schedule.along = request.getAlong().value_or(chooseLaneAxis(strategy));
  if (!isPossible(strategy, schedule.along))
    return schedule;
  schedule.lanes = request.getLanes().value_or(
      std::min<int64_t>(chooseLanes(schedule), 512));
  if (DenseI64ArrayAttr tile = request.getTile()) {
    schedule.tileRows = tile[0];
    schedule.tileColumns = tile[1];
    schedule.tileChannels = tile[2];
  } else if (schedule.lanes % schedule.getVectorChannels(nest) == 0) {
    if (strategy == CpuStrategy::Separable)
      chooseScratchTile(schedule);
    else
      chooseTile(schedule);
  }
  return schedule;
}

FailureOr<Schedule> Chooser::choose(CpuScheduleAttr request) {
  Schedule schedule;
  auto take = [&](CpuStrategy strategy, StringRef why) {
    schedule = complete(strategy, request);
    reason = why;
  };
  if (request)
    take(request.getStrategy(), "it was asked for");
  else if (prefersReduce())
    take(CpuStrategy::Reduce, "each window has long contiguous rows");
  else if (prefersSeparable())
    take(CpuStrategy::Separable,
         "neighbouring windows share most of their taps");
  else
    take(CpuStrategy::Direct, "neighbouring windows have little work to share");

  if (!request && schedule.strategy == CpuStrategy::Separable &&
      getScratchBytes(op, nest, schedule) > kMaxScratchBytes)
    take(CpuStrategy::Direct, "the window is too wide for the scratch memory");
  if (failed(verifySchedule(op, nest, schedule)))
    return failure();
  return schedule;
}

namespace {
struct ChooseCpuSchedule : impl::ChooseCpuSchedulePassBase<ChooseCpuSchedule> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuTarget> target = CpuTarget::get(isa, getOperation()->getLoc());
    if (failed(target))
      return signalPassFailure();
    getOperation()->walk([&](ReduceWindowOp op) {
      Chooser chooser(op, *target);
      FailureOr<Schedule> schedule =
          chooser.choose(op->getAttrOfType<CpuScheduleAttr>(kScheduleAttrName));
      if (failed(schedule))
        return signalPassFailure();
      CpuScheduleAttr attribute = schedule->toAttr(&getContext());
      op->setDiscardableAttr(kScheduleAttrName, attribute);
      if (remarks)
        emitRemark(op.getLoc()) << attribute << ": " << chooser.getReason();
    });
  }
};
} // namespace

} // namespace mlir::pool
