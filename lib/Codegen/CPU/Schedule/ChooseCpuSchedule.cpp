// `--pool-choose-cpu-schedule` gives each `pool.reduce_window` a complete
// schedule. It completes a schedule that the user gave. Otherwise it takes the
// candidate with the least estimated time, or, where only the run time can
// tell, splits the op into versions with a schedule each.

#include "pool/Conversion/Passes.h"

#include "Codegen/CPU/Schedule/Candidates.h"
#include "Codegen/CPU/Schedule/Legality.h"
#include "Codegen/CPU/Schedule/NarrowSums.h"
#include "Codegen/CPU/Schedule/RepeatedTables.h"
#include "Codegen/CPU/Schedule/RowMajorCopies.h"
#include "Codegen/CPU/Schedule/Versioning.h"
#include "Codegen/Common/AssumedStrides.h"
#include "Dialect/IR/AttributeNames.h"
#include "Dialect/Utils/EmittedOps.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

#define GEN_PASS_DEF_CHOOSECPUSCHEDULEPASS
#include "pool/Conversion/Passes.h.inc"

namespace cpu {
namespace {
class Chooser {
public:
  Chooser(RewriterBase &rewriter, const CpuTarget &target, bool emitsRemarks)
      : rewriter(rewriter), target(target), emitsRemarks(emitsRemarks) {}

  /// Gives `op`, and each version that it is split into, a complete schedule.
  LogicalResult chooseFor(ReduceWindowOp op);
  /// Emits a remark with each schedule that runs `op` whatever its dynamic
  /// sizes and window turn out to be.
  void listFor(ReduceWindowOp op) const;

private:
  Candidate findBest(ReduceWindowOp op, CpuStrategy strategy) const;
  std::optional<Schedule> findSharingSchedule(ReduceWindowOp op) const;
  Schedule complete(ReduceWindowOp op, CpuScheduleAttr request) const;

  void assign(ReduceWindowOp op, const Schedule &schedule, const Twine &reason);
  void removeSchedule(ReduceWindowOp op);

  void addVersionFor(ReduceWindowOp op, const Schedule &schedule,
                     function_ref<Bool(const Nest &)> pays,
                     const Twine &reason);

  void chooseByCost(ReduceWindowOp op);
  void chooseFallback(ReduceWindowOp op, const Twine &reason);
  void chooseByWindow(ReduceWindowOp op);
  void addCommonWindows(ReduceWindowOp op);
  void addFewChannels(ReduceWindowOp op);
  void chooseByChannels(ReduceWindowOp op);
  void chooseByShape(ReduceWindowOp op);
  LogicalResult followRequest(ReduceWindowOp op, CpuScheduleAttr request);

  RewriterBase &rewriter;
  const CpuTarget &target;
  const CostWeights weights = {};
  bool emitsRemarks;
};
} // namespace

static CpuScheduleAttr getScheduleAttr(ReduceWindowOp op) {
  return op->getAttrOfType<CpuScheduleAttr>(kScheduleAttrName);
}

/// The best schedule of `strategy`, with all other fields left to the search.
Candidate Chooser::findBest(ReduceWindowOp op, CpuStrategy strategy) const {
  auto request =
      CpuScheduleAttr::get(op.getContext(), strategy, /*along=*/std::nullopt,
                           /*lanes=*/std::nullopt, /*tile=*/{});
  return findBestCandidate(op, target, weights, request);
}

/// The schedule for the version of `op` that shares work between windows that
/// are known only at run time, if any strategy offers one.
std::optional<Schedule> Chooser::findSharingSchedule(ReduceWindowOp op) const {
  for (CpuStrategy name : getAllStrategies()) {
    std::optional<LaneAxis> axis = getStrategy(name).getRunTimeSharingAxis();
    if (!axis)
      continue;
    Candidate best = findBest(op, name);
    if (best.isPossible() && best.schedule.along == *axis)
      return best.schedule;
  }
  return std::nullopt;
}

/// `request` with the fields that it leaves out filled in.
Schedule Chooser::complete(ReduceWindowOp op, CpuScheduleAttr request) const {
  if (std::optional<Schedule> given = Schedule::fromAttr(request))
    return *given;
  return findBestCandidate(op, target, weights, request).schedule;
}

/// Stores `schedule` on `op`, and marks it as chosen unless the op had one.
void Chooser::assign(ReduceWindowOp op, const Schedule &schedule,
                     const Twine &reason) {
  CpuScheduleAttr attribute = schedule.toAttr(op.getContext());
  rewriter.modifyOpInPlace(op, [&] {
    if (!op->hasAttr(kScheduleAttrName))
      op->setDiscardableAttr(kScheduleChosenAttrName, rewriter.getUnitAttr());
    op->setDiscardableAttr(kScheduleAttrName, attribute);
  });
  if (emitsRemarks)
    emitRemark(op.getLoc()) << attribute << ": " << reason;
}

void Chooser::removeSchedule(ReduceWindowOp op) {
  rewriter.modifyOpInPlace(op, [&] {
    op->removeDiscardableAttr(kScheduleChosenAttrName);
    op->removeDiscardableAttr(kScheduleAttrName);
  });
}

/// Adds a version with `schedule`, which runs if it can, and if it `pays`.
void Chooser::addVersionFor(ReduceWindowOp op, const Schedule &schedule,
                            function_ref<Bool(const Nest &)> pays,
                            const Twine &reason) {
  IRBuilder b = getBuilderBefore(rewriter, op);
  EmittedOps emitted(b);
  Nest nest = schedule.getNest(op, &b);
  Bool isFaster = pays(nest);
  Value condition = (isFaster & meetsRequirements(op, nest, schedule)).get(b);
  emitted.sort(condition);
  assign(addVersion(rewriter, op, condition), schedule, reason);
}

/// Takes the fastest schedule. If only the run time can tell whether that runs,
/// it gets a version, and the fastest that is sure to run gets the other.
void Chooser::chooseByCost(ReduceWindowOp op) {
  SmallVector<Candidate> candidates;
  Candidate conditional{{}, INFINITY};
  for (CpuStrategy name : getAllStrategies()) {
    Candidate best = findBest(op, name);
    if (!best.isPossible())
      continue;
    Bool runs = meetsRequirements(op, best.schedule.getNest(op), best.schedule);
    if (runs.isTrue())
      candidates.push_back(best);
    else if (!runs.isFalse() && best.cycles < conditional.cycles)
      conditional = best;
  }
  llvm::sort(candidates, [](const Candidate &lhs, const Candidate &rhs) {
    return std::tie(lhs.cycles, lhs.schedule.strategy) <
           std::tie(rhs.cycles, rhs.schedule.strategy);
  });

  const Candidate &best = candidates.front();
  // A second version has to be worth its code.
  constexpr double kLeastGain = 1.3;
  if (op.hasPureBufferSemantics() &&
      conditional.cycles * kLeastGain < best.cycles)
    addVersionFor(
        op, conditional.schedule, [](const Nest &) { return true; },
        "this version runs if the dynamic sizes allow it");
  std::string reason(getStrategy(best.schedule.strategy).describeStrength());
  for (const Candidate &other : llvm::drop_begin(candidates))
    reason += llvm::formatv("; {0} is estimated to take {1:F2} times as long",
                            stringifyCpuStrategy(other.schedule.strategy),
                            other.cycles / best.cycles);
  assign(op, best.schedule, reason);
}

/// Takes the first strategy that runs `op` with a window of any size.
void Chooser::chooseFallback(ReduceWindowOp op, const Twine &reason) {
  for (CpuStrategy name : getAllStrategies()) {
    if (!getStrategy(name).isFallbackFor(Nest::get(op, /*builder=*/nullptr)))
      continue;
    if (Candidate best = findBest(op, name); best.isPossible())
      return assign(op, best.schedule, reason);
  }
  llvm_unreachable("some strategy runs every op");
}

/// Whether only the run time knows how far the windows on `axis` overlap.
static bool hasRunTimeOverlap(const Axis &axis) {
  return !axis.bins && !axis.output.is(1) &&
         !(axis.getExtent().getConstant() && axis.stride.getConstant());
}

/// Chooses by cost if the overlap of the windows is known. Otherwise adds a
/// version that shares work between windows, and runs when that pays.
void Chooser::chooseByWindow(ReduceWindowOp op) {
  Nest known = Nest::get(op, /*builder=*/nullptr);
  // Vectors along many channels suit bins of any size.
  constexpr int64_t kFewChannels = 8;
  const Axis &columns = known.columns();
  bool hasRunTimeBins = columns.bins && !columns.window.getConstant() &&
                        (known.channels <= kFewChannels).isTrue();
  if (!hasRunTimeBins && llvm::none_of(known.axes, hasRunTimeOverlap))
    return chooseByCost(op);
  std::optional<Schedule> sharing = findSharingSchedule(op);
  if (!sharing)
    return chooseByCost(op);
  const Strategy &strategy = getStrategy(sharing->strategy);
  addVersionFor(
      op, *sharing,
      [&](const Nest &nest) { return strategy.emitSharingPays(nest); },
      "this version runs if sharing work pays for the run-time window");
  chooseFallback(op, "this version runs for all other run-time windows");
}

/// Adds a version for each window that many networks have. Small windows gain
/// the most from being constant, since the loops over their taps are short.
void Chooser::addCommonWindows(ReduceWindowOp op) {
  static constexpr CommonWindow kWithPads[] = {{1, 1, 0}, {2, 2, 0}, {3, 2, 0},
                                               {3, 2, 1}, {3, 1, 0}, {3, 1, 1}};
  // With dynamic sizes, constant pads would not make the output's sizes static.
  static constexpr CommonWindow kWithAnyPads[] = {
      {1, 1, 0}, {2, 2, 0}, {3, 2, std::nullopt}, {3, 1, std::nullopt}};
  auto input = cast<ShapedType>(op.getInput().getType());
  bool isStatic = llvm::none_of(
      op.getDims(), [&](int64_t dim) { return input.isDynamicDim(dim); });
  if (!op.getBins() && op.getWindow().empty() && op.getStrides().empty())
    return;
  for (CommonWindow common :
       isStatic ? ArrayRef(kWithPads) : ArrayRef(kWithAnyPads))
    if (common.window > 1 || op.getBins())
      if (ReduceWindowOp version = addWindowVersion(rewriter, op, common)) {
        flattenIfElementwise(rewriter, version);
        chooseByCost(version);
      }
}

/// Adds versions for the case that a dynamic number of channels is so small
/// that vectors along them would be mostly idle.
void Chooser::addFewChannels(ReduceWindowOp op) {
  int64_t lastDim = cast<ShapedType>(op.getInput().getType()).getRank() - 1;
  if (op.getDims().back() != lastDim - 1 ||
      Nest::get(op, /*builder=*/nullptr).channels.getConstant())
    return;
  // Up to 3 channels get code of their own. For 2 and 3, that gains too little
  // over the version below if the window is not constant.
  if (ReduceWindowOp grey = addSizeVersion(rewriter, op, lastDim, /*size=*/1))
    chooseByWindow(grey);
  if (llvm::none_of(Nest::get(op, /*builder=*/nullptr).axes, hasRunTimeOverlap))
    for (int64_t channels : {2, 3})
      if (ReduceWindowOp version =
              addSizeVersion(rewriter, op, lastDim, channels))
        chooseByWindow(version);
  for (CpuStrategy name : getAllStrategies()) {
    const Strategy &strategy = getStrategy(name);
    auto request =
        CpuScheduleAttr::get(op.getContext(), name, LaneAxis::Columns,
                             /*lanes=*/std::nullopt, /*tile=*/{});
    if (!strategy.takesDynamicChannels() ||
        Nest::get(op, /*builder=*/nullptr).columns().global)
      continue;
    if (Candidate best = findBestCandidate(op, target, weights, request);
        best.isPossible())
      return addVersionFor(
          op, best.schedule,
          [&](const Nest &nest) { return strategy.emitSharingPays(nest); },
          "this version runs if there are few channels");
  }
}

void Chooser::chooseByChannels(ReduceWindowOp op) {
  addFewChannels(op);
  addCommonWindows(op);
  chooseByWindow(op);
}

/// Adds a version for each dynamic size that changes the best schedule if it
/// turns out to be small, and then chooses for each version.
void Chooser::chooseByShape(ReduceWindowOp op) {
  // With one bin on each axis, the op is a global pooling.
  if (op.getBins())
    if (ReduceWindowOp global =
            addSizeVersion(rewriter, op, op.getDims(), /*size=*/1))
      chooseByChannels(global);
  chooseByChannels(op);
}

/// Completes the schedule that `op` has, or reports why it cannot run.
LogicalResult Chooser::followRequest(ReduceWindowOp op,
                                     CpuScheduleAttr request) {
  Schedule schedule = complete(op, request);
  if (findRefusal(op, schedule)) {
    useRowMajorCopies(rewriter, op);
    schedule = complete(op, request);
  }
  if (failed(verifySchedule(op, schedule)))
    return failure();
  assign(op, schedule, "it was asked for by the op's pool.schedule attribute");
  return success();
}

LogicalResult Chooser::chooseFor(ReduceWindowOp op) {
  IRBuilder b = getBuilderBefore(rewriter, op);
  if (assumeRowMajorWhereUnknown(b, op) && emitsRemarks)
    emitRemark(op.getLoc())
        << "a memref has dynamic strides, so the kernel tests whether it is "
           "row-major, and works on a copy if it is not";
  if (op.hasPureBufferSemantics() && !getScheduleAttr(op))
    repeatTablesOfFewChannels(rewriter, op, target);

  // Tiling, bufferization or new static sizes may have changed the op since an
  // earlier run of this pass chose for it.
  if (getScheduleAttr(op) && op->hasAttr(kScheduleChosenAttrName) &&
      findRefusal(op, complete(op, getScheduleAttr(op))))
    removeSchedule(op);

  // An op that keeps its earlier choice has been through this step already. A
  // schedule from the user goes to the i32 version, which is the common case.
  if (!op->hasAttr(kScheduleChosenAttrName)) {
    if (ReduceWindowOp narrow = addNarrowSumVersion(rewriter, op)) {
      removeSchedule(op);
      chooseFallback(op, "this version runs if the window is so long that "
                         "its sum needs 64 bits");
      op = narrow;
    }
  }

  if (CpuScheduleAttr request = getScheduleAttr(op))
    return followRequest(op, request);
  if (op.hasPureBufferSemantics())
    chooseByShape(op);
  else
    chooseByCost(op);
  return success();
}

void Chooser::listFor(ReduceWindowOp op) const {
  SmallVector<Candidate> all;
  for (CpuStrategy name : getAllStrategies())
    all.append(listCandidates(
        op, target, weights,
        CpuScheduleAttr::get(op.getContext(), name, /*along=*/std::nullopt,
                             /*lanes=*/std::nullopt, /*tile=*/{})));
  llvm::stable_sort(all, [](const Candidate &lhs, const Candidate &rhs) {
    return lhs.cycles < rhs.cycles;
  });
  llvm::erase_if(all, [&](const Candidate &candidate) {
    const Schedule &schedule = candidate.schedule;
    return !candidate.isPossible() ||
           !meetsRequirements(op, schedule.getNest(op), schedule).isTrue();
  });
  // Timing a hopeless schedule of a long window could take minutes.
  constexpr double kMostSlowdown = 50;
  for (const Candidate &candidate : all)
    if (candidate.cycles <= kMostSlowdown * all.front().cycles)
      emitRemark(op.getLoc()) << candidate.schedule.toAttr(op.getContext());
}

} // namespace cpu

namespace {
struct ChooseCpuSchedule : impl::ChooseCpuSchedulePassBase<ChooseCpuSchedule> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuTarget> target = CpuTarget::get(isa, getOperation()->getLoc());
    if (failed(target))
      return signalPassFailure();
    // Choosing moves and copies ops, so it must not happen during the walk.
    SmallVector<ReduceWindowOp> ops;
    getOperation()->walk([&](ReduceWindowOp op) { ops.push_back(op); });

    IRRewriter rewriter(&getContext());
    cpu::Chooser chooser(rewriter, *target, remarks);
    for (ReduceWindowOp op : ops)
      if (candidates)
        chooser.listFor(op);
      else if (failed(chooser.chooseFor(op)))
        signalPassFailure();
  }
};
} // namespace

} // namespace mlir::pool
