// Picks the GPU schedule of each core op from its shapes and the target.

#include "pool/Conversion/Passes.h"

#include "Codegen/GPU/Emit/Windows.h"
#include "Dialect/IR/AttributeNames.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {
#define GEN_PASS_DEF_CHOOSEGPUSCHEDULEPASS
#include "pool/Conversion/Passes.h.inc"
} // namespace mlir::pool

namespace mlir::pool::shader {

/// About this many threads keep a large GPU busy.
static constexpr double kEnoughThreads = 1 << 16;
/// More taps than this in a thread's block take too many registers.
static constexpr double kMostBlockTaps = 320;
/// The longest window that is quick enough for one thread, and for one
/// subgroup.
static constexpr double kLongForThread = 32;
static constexpr double kLongForSubgroup = 4096;

static int64_t get(Int typical) { return *typical.getConstant(); }

static int64_t fit(Int size, int64_t most) {
  return std::min(static_cast<int64_t>(llvm::PowerOf2Ceil(get(size))), most);
}

namespace {
class Chooser {
public:
  explicit Chooser(ReduceWindowOp op);

  /// The strategy that suits the op, and why.
  std::pair<GpuStrategy, StringRef> chooseStrategy() const;
  Schedule complete(GpuStrategy strategy, GpuScheduleAttr request = {}) const;
  LogicalResult verify(const Schedule &schedule) const {
    return verifySchedule(op, nest, schedule, target);
  }
  bool isPossible(const Schedule &schedule) const {
    return !findObstacle(op, nest, schedule, target);
  }

private:
  void chooseDirectBlock(Schedule &schedule) const;
  void chooseTile(Schedule &schedule) const;
  void chooseCooperativeBlock(Schedule &schedule) const;

  mutable ReduceWindowOp op;
  const GpuTarget target;
  const Nest nest;
  const Nest typical;
  double taps = 1;
  double outputs;
  /// The windows that an input is in.
  double overlap = 1;
};
} // namespace

Chooser::Chooser(ReduceWindowOp op)
    : op(op), target(GpuTarget::lookUp(op)),
      nest(Nest::get(op, /*builder=*/nullptr)),
      typical(nest.withTypicalSizes()),
      outputs(static_cast<double>(get(typical.channels))) {
  for (const Axis &axis : typical.axes) {
    taps *= static_cast<double>(get(min(axis.window, axis.input)));
    outputs *= static_cast<double>(get(axis.output));
    if (!axis.bins)
      overlap *= static_cast<double>(
          get(min(ceilDiv(axis.window, axis.stride), axis.output)));
  }
}

std::pair<GpuStrategy, StringRef> Chooser::chooseStrategy() const {
  if (taps > kLongForThread && overlap >= 16 &&
      get(typical.rows().window) > 2 &&
      isPossible(complete(GpuStrategy::Tiled)))
    return {GpuStrategy::Tiled, "large windows share most of their taps"};
  bool hasFewOutputs = outputs < kEnoughThreads || taps > kLongForSubgroup;
  // A thread would read a row by itself, apart from its neighbours.
  bool isScattered = nest.channels.is(1) && overlap < 4;
  if (taps <= kLongForThread || !(hasFewOutputs || isScattered))
    return {GpuStrategy::Direct, "there are enough outputs for a thread each"};
  if (nest.channels.is(1) && taps <= kLongForSubgroup &&
      isPossible(complete(GpuStrategy::Subgroup)))
    return {GpuStrategy::Subgroup, "each window has long contiguous rows"};
  return {GpuStrategy::Workgroup, "the windows are long and few"};
}

void Chooser::chooseDirectBlock(Schedule &schedule) const {
  if (hasCostlyTaps(op))
    return;
  Type element = getElementTypeOrSelf(op.getInput());
  schedule.channels = chooseUnit(element, kVectorBytes, nest.channels);
  // Grows the block for as long as it is possible and there are threads to
  // spare.
  auto grow = [&](int64_t Schedule::*size, int64_t factor,
                  double leastThreads) {
    Schedule larger = schedule;
    larger.*size *= factor;
    auto block =
        static_cast<double>(larger.rows * larger.columns * larger.channels);
    if (isPossible(larger) && block * taps <= kMostBlockTaps &&
        outputs / block >= leastThreads)
      schedule = larger;
  };
  auto overlaps = [](const Axis &axis) {
    return (axis.window > axis.stride).isTrue();
  };
  if (nest.channels.is(1)) {
    // Whole vectors, as long as neighbouring threads stay in neighbouring ones.
    int64_t columns = chooseUnit(element, kVectorBytes, nest.columns().output);
    for (; columns > 1; columns /= 2)
      grow(&Schedule::columns, 2, 0);
  } else if (overlaps(nest.columns())) {
    grow(&Schedule::columns, 2, kEnoughThreads);
  }
  for (int doublings = 0; doublings < 2 && overlaps(nest.rows()); ++doublings)
    grow(&Schedule::rows, 2, kEnoughThreads);
}

void Chooser::chooseTile(Schedule &schedule) const {
  schedule.channels = fit(typical.channels, 16);
  schedule.columns = get(min(typical.columns().output, 128));
  schedule.rows = get(
      min(typical.rows().output,
          ceilDiv(4 * schedule.threads, schedule.columns * schedule.channels)));
  // A tile that is narrower than its window mostly works for its neighbours.
  int64_t leastColumns = get(typical.columns().window);
  while (!isPossible(schedule) &&
         schedule.rows * schedule.columns * schedule.channels > 1) {
    int64_t &size = schedule.rows > 1 ? schedule.rows
                    : schedule.columns > leastColumns || schedule.channels == 1
                        ? schedule.columns
                        : schedule.channels;
    size = llvm::divideCeilSigned(size, 2);
  }
}

void Chooser::chooseCooperativeBlock(Schedule &schedule) const {
  if (schedule.strategy == GpuStrategy::Workgroup && !nest.channels.is(1)) {
    // Fewer channels leave more threads for each window.
    schedule.channels = fit(typical.channels, taps > kLongForSubgroup ? 4
                                              : outputs < 1024        ? 8
                                                                      : 32);
    schedule.channels = std::min(schedule.channels, schedule.threads);
    return;
  }
  int64_t &size =
      nest.columns().output.is(1) ? schedule.rows : schedule.columns;
  if (taps <= kLongForSubgroup)
    size = std::max<int64_t>(schedule.threads / 32, 1);
}

Schedule Chooser::complete(GpuStrategy strategy,
                           GpuScheduleAttr request) const {
  Schedule schedule{strategy};
  bool wantsMany =
      strategy == GpuStrategy::Workgroup && taps > kLongForSubgroup;
  schedule.threads =
      static_cast<int64_t>(llvm::bit_floor<uint64_t>(std::clamp<int64_t>(
          target.maxWorkgroupSize, 1, wantsMany ? 1024 : kDefaultThreads)));
  if (request)
    schedule.threads = request.getThreads().value_or(schedule.threads);
  if (DenseI64ArrayAttr block = request ? request.getBlock() : nullptr)
    return {strategy, block[0], block[1], block[2], schedule.threads};
  if (strategy == GpuStrategy::Direct)
    chooseDirectBlock(schedule);
  else if (strategy == GpuStrategy::Tiled)
    chooseTile(schedule);
  else
    chooseCooperativeBlock(schedule);
  return schedule;
}

} // namespace mlir::pool::shader

namespace mlir::pool {
namespace {
struct ChooseGpuSchedule : impl::ChooseGpuSchedulePassBase<ChooseGpuSchedule> {
  using Base::Base;

  void runOnOperation() override {
    getOperation()->walk([&](ReduceWindowOp op) {
      shader::Chooser chooser(op);
      auto request = op->getAttrOfType<GpuScheduleAttr>(kGpuScheduleAttrName);
      // The op or the target may have changed since this pass last chose.
      if (request && op->hasAttr(kGpuScheduleChosenAttrName) &&
          !chooser.isPossible(chooser.complete(request.getStrategy(), request)))
        request = nullptr;
      if (!request)
        op->setDiscardableAttr(kGpuScheduleChosenAttrName,
                               UnitAttr::get(&getContext()));
      auto [strategy, reason] =
          request
              ? std::pair(request.getStrategy(), StringRef("it was asked for"))
              : chooser.chooseStrategy();
      shader::Schedule schedule = chooser.complete(strategy, request);
      if (failed(chooser.verify(schedule)))
        return signalPassFailure();
      GpuScheduleAttr attribute = schedule.toAttr(&getContext());
      op->setDiscardableAttr(kGpuScheduleAttrName, attribute);
      if (remarks)
        emitRemark(op.getLoc()) << attribute << ": " << reason;
    });
  }
};
} // namespace
} // namespace mlir::pool
