// Picks the schedule of each core op: the candidate with the least estimated
// time, or several and a test where only the run time can tell.

#include "pool/Conversion/Passes.h"

#include "Codegen/CPU/Schedule/Candidates.h"
#include "Codegen/CPU/Schedule/NarrowSums.h"
#include "Codegen/CPU/Schedule/RowMajorCopies.h"
#include "Codegen/CPU/Schedule/Scratch.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace mlir::pool {

#define GEN_PASS_DEF_CHOOSECPUSCHEDULEPASS
#include "pool/Conversion/Passes.h.inc"

/// From this many windows to an input, vectors of channels share their work.
static constexpr int64_t kLeastSharedOverlap = 16;
/// Vectors along the columns reduce at every one, whatever the stride. That is
/// wasteful from this stride on, unless the windows are tall or overlap.
static constexpr int64_t kMostSharedStride = 8;

namespace {
class Chooser {
public:
  Chooser(const CpuTarget &target, bool remarks)
      : target(target), remarks(remarks) {}

  LogicalResult chooseFor(ReduceWindowOp op);

private:
  Candidate findBest(ReduceWindowOp op, CpuStrategy strategy) const {
    return findBestCandidate(op, target,
                             CpuScheduleAttr::get(op.getContext(), strategy,
                                                  std::nullopt, std::nullopt,
                                                  {}));
  }
  void assign(ReduceWindowOp op, const Schedule &schedule,
              const Twine &reason) const;
  Schedule complete(ReduceWindowOp op, CpuScheduleAttr request) const;
  LogicalResult follow(ReduceWindowOp op, CpuScheduleAttr request) const;
  void chooseForAnyWindow(ReduceWindowOp op, const Twine &reason) const;
  ReduceWindowOp splitOffShortSums(ReduceWindowOp op) const;
  void chooseByCost(ReduceWindowOp op) const;
  void chooseByWindow(ReduceWindowOp op) const;
  void chooseByShape(ReduceWindowOp op) const;

  const CpuTarget &target;
  bool remarks;
};
} // namespace

/// Replaces `op` with `if condition: copy else: op`, and returns the copy.
static ReduceWindowOp copyUnder(IRBuilder &b, Bool condition,
                                ReduceWindowOp op) {
  auto branch = scf::IfOp::create(b, op.getResultTypes(), condition.get(b),
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  op->replaceAllUsesWith(branch);
  op->moveBefore(branch.elseBlock(), branch.elseBlock()->end());
  b.setInsertionPointAfter(op);
  scf::YieldOp::create(b, op.getResults());
  b.setInsertionPointToStart(branch.thenBlock());
  Operation *copy = b.clone(*op);
  scf::YieldOp::create(b, copy->getResults());
  return cast<ReduceWindowOp>(copy);
}

/// Whether the type of `array`, or of what it is cast from, says so.
static bool hasOtherSizeThanOne(Value array, int64_t dim) {
  auto type = dyn_cast<MemRefType>(array.getType());
  if (type && !type.isDynamicDim(dim))
    return type.getDimSize(dim) != 1;
  auto cast = array.getDefiningOp<memref::CastOp>();
  return cast && hasOtherSizeThanOne(cast.getSource(), dim);
}

/// Returns a copy of `op` that runs when its output has size 1 on all of
/// `dims`, or null if that is decided already. Where they are not pooled, so
/// has the input.
static ReduceWindowOp copyForUnitSizes(ReduceWindowOp op,
                                       ArrayRef<int64_t> dims) {
  auto areUnits = [&](IRBuilder *builder) {
    Evaluator evaluator(op, builder);
    Bool all = true;
    for (int64_t dim : dims)
      all = all & (evaluator.getDim(op.getOutput(), dim) == 1);
    return all;
  };
  auto mustBeUnit = [&](OpOperand &operand, int64_t dim) {
    return cast<ReduceWindowOp>(operand.getOwner()).isDpsInit(&operand) ||
           !llvm::is_contained(op.getDims(), dim);
  };
  for (OpOperand &operand : op->getOpOperands())
    for (int64_t dim : dims)
      if (mustBeUnit(operand, dim) && hasOtherSizeThanOne(operand.get(), dim))
        return nullptr;
  if (areUnits(nullptr).getConstant())
    return nullptr;
  IRBuilder b(op.getLoc(), op);
  ReduceWindowOp copy = copyUnder(b, areUnits(&b), op);
  b.setInsertionPoint(copy);
  for (OpOperand &operand : copy->getOpOperands()) {
    auto type = dyn_cast<MemRefType>(operand.get().getType());
    if (!type)
      continue;
    SmallVector<int64_t> shape(type.getShape());
    for (int64_t dim : dims)
      if (mustBeUnit(operand, dim))
        shape[dim] = 1;
    operand.set(b.createOrFold<memref::CastOp>(
        MemRefType(MemRefType::Builder(type).setShape(shape)), operand.get()));
  }
  return copy;
}

static bool hasRunTimeWindow(const Axis &axis) {
  return !axis.bins && !axis.output.is(1) &&
         !(axis.getExtent() + axis.stride).getConstant();
}

/// Whether the sizes and the window, perhaps from the run time, suit
/// `schedule`.
static Bool canRun(ReduceWindowOp op, const Nest &nest,
                   const Schedule &schedule) {
  if (schedule.strategy == CpuStrategy::Separable)
    return ScratchRows(op, nest, schedule).fits();
  if (schedule.strategy != CpuStrategy::Blocked)
    return true;
  BlockedScratch layout(op, nest, schedule);
  return layout.isUndilated & layout.fits;
}

static StringRef describeStrength(CpuStrategy strategy) {
  switch (strategy) {
  case CpuStrategy::Direct:
    return "sharing work between windows would not pay";
  case CpuStrategy::Separable:
    return "neighbouring windows share most of their taps";
  case CpuStrategy::Blocked:
    return "its time does not grow with the window";
  case CpuStrategy::Reduce:
    return "each window has long contiguous rows";
  case CpuStrategy::Rolling:
    return "a strip of columns can share its loads and partial results";
  }
  llvm_unreachable("unknown strategy");
}

void Chooser::assign(ReduceWindowOp op, const Schedule &schedule,
                     const Twine &reason) const {
  CpuScheduleAttr attribute = schedule.toAttr(op.getContext());
  if (!op->hasAttr(kScheduleAttrName))
    op->setDiscardableAttr(kScheduleChosenAttrName,
                           UnitAttr::get(op.getContext()));
  op->setDiscardableAttr(kScheduleAttrName, attribute);
  if (remarks)
    emitRemark(op.getLoc()) << attribute << ": " << reason;
}

void Chooser::chooseByCost(ReduceWindowOp op) const {
  SmallVector<Candidate> candidates;
  for (CpuStrategy strategy :
       {CpuStrategy::Direct, CpuStrategy::Reduce, CpuStrategy::Rolling,
        CpuStrategy::Separable, CpuStrategy::Blocked}) {
    Candidate candidate = findBest(op, strategy);
    Nest nest =
        candidate.schedule.adapt(op, Nest::get(op, /*builder=*/nullptr));
    if (std::isfinite(candidate.cycles) &&
        canRun(op, nest, candidate.schedule).isTrue())
      candidates.push_back(candidate);
  }
  llvm::sort(candidates, [](const Candidate &lhs, const Candidate &rhs) {
    return std::tie(lhs.cycles, lhs.schedule.strategy) <
           std::tie(rhs.cycles, rhs.schedule.strategy);
  });
  const Candidate &best = candidates.front();
  std::string reason = describeStrength(best.schedule.strategy).str();
  for (const Candidate &other : llvm::drop_begin(candidates))
    reason += llvm::formatv("; {0} is estimated at {1:F2} times the time",
                            stringifyCpuStrategy(other.schedule.strategy),
                            other.cycles / best.cycles);
  assign(op, best.schedule, reason);
}

/// Takes a strategy that needs no scratch memory, and so runs any window.
void Chooser::chooseForAnyWindow(ReduceWindowOp op, const Twine &reason) const {
  Candidate best = findBest(op, CpuStrategy::Reduce);
  if (!std::isfinite(best.cycles))
    best = findBest(op, CpuStrategy::Direct);
  assign(op, best.schedule, reason);
}

/// Gives a window that only the run time knows a strategy that shares work,
/// whenever that pays and is possible.
void Chooser::chooseByWindow(ReduceWindowOp op) const {
  if (llvm::none_of(Nest::get(op, nullptr).axes, hasRunTimeWindow))
    return chooseByCost(op);
  Candidate sharing = findBest(op, CpuStrategy::Separable);
  if (sharing.schedule.along == LaneAxis::Channels)
    sharing = findBest(op, CpuStrategy::Blocked);
  if (!std::isfinite(sharing.cycles))
    return chooseByCost(op);

  IRBuilder b(op.getLoc(), op);
  Nest nest = sharing.schedule.adapt(op, Nest::get(op, &b));
  Int stride = nest.columns().stride;
  Bool pays = (stride <= kMostSharedStride * nest.rows().window) |
              (4 * stride <= nest.columns().window);
  if (sharing.schedule.along == LaneAxis::Channels) {
    Int overlap = 1;
    for (const Axis &axis : nest.axes)
      overlap =
          min(overlap * ceilDiv(axis.window, axis.stride), kLeastSharedOverlap);
    pays = overlap >= kLeastSharedOverlap;
  }
  pays = pays & canRun(op, nest, sharing.schedule);
  assign(copyUnder(b, pays, op), sharing.schedule,
         "for windows that turn out to be close together");
  chooseForAnyWindow(op, "for all other windows");
}

/// Two sizes of 1 change which way vectors should lie, so they get copies: that
/// of a last dimension of channels, and that of the bins, for global pooling.
void Chooser::chooseByShape(ReduceWindowOp op) const {
  int64_t last = cast<ShapedType>(op.getInput().getType()).getRank() - 1;
  if (op.getBins())
    if (ReduceWindowOp copy = copyForUnitSizes(op, op.getDims()))
      chooseByShape(copy);
  if (op.getDims().back() == last - 1)
    if (ReduceWindowOp copy = copyForUnitSizes(op, last))
      chooseByWindow(copy);
  chooseByWindow(op);
}

/// Where the run time decides whether a sum fits in i32, schedules `op` for the
/// windows where it does not, and returns a copy for the others.
ReduceWindowOp Chooser::splitOffShortSums(ReduceWindowOp op) const {
  std::optional<int64_t> mostTaps = getMostTapsOfNarrowSum(op);
  auto isShort = [&](IRBuilder *builder) {
    Evaluator evaluator(op, builder);
    return op.getGeometry(evaluator).getWindowVolume() <= *mostTaps;
  };
  if (op->hasAttr(kScheduleChosenAttrName) || !mostTaps ||
      isShort(nullptr).getConstant())
    return op;
  IRBuilder b(op.getLoc(), op);
  ReduceWindowOp copy = copyUnder(b, isShort(&b), op);
  narrowSum(copy);
  op->removeDiscardableAttr(kScheduleAttrName);
  chooseForAnyWindow(op, "for windows whose sum needs 64 bits");
  return copy;
}

static bool isPossible(ReduceWindowOp op, const Schedule &schedule) {
  Nest nest = schedule.adapt(op, Nest::get(op, nullptr));
  return !findObstacle(op, nest, schedule) && !findBadSize(op, nest, schedule);
}

Schedule Chooser::complete(ReduceWindowOp op, CpuScheduleAttr request) const {
  std::optional<Schedule> given = Schedule::fromAttr(request);
  return given ? *given : findBestCandidate(op, target, request).schedule;
}

LogicalResult Chooser::follow(ReduceWindowOp op,
                              CpuScheduleAttr request) const {
  Schedule schedule = complete(op, request);
  if (!isPossible(op, schedule)) {
    useRowMajorCopies(op);
    schedule = complete(op, request);
  }
  if (failed(verifySchedule(op, schedule.adapt(op, Nest::get(op, nullptr)),
                            schedule)))
    return failure();
  assign(op, schedule, "it was asked for");
  return success();
}

LogicalResult Chooser::chooseFor(ReduceWindowOp op) {
  auto request = op->getAttrOfType<CpuScheduleAttr>(kScheduleAttrName);
  // Tiling, bufferization or new static sizes may have changed the op since
  // this pass last chose for it.
  if (request && op->hasAttr(kScheduleChosenAttrName) &&
      !isPossible(op, complete(op, request))) {
    op->removeDiscardableAttr(kScheduleChosenAttrName);
    op->removeDiscardableAttr(kScheduleAttrName);
    request = nullptr;
  }
  op = splitOffShortSums(op);
  if (request)
    return follow(op, request);
  if (op.hasPureBufferSemantics())
    chooseByShape(op);
  else
    chooseByCost(op);
  return success();
}

namespace {
struct ChooseCpuSchedule : impl::ChooseCpuSchedulePassBase<ChooseCpuSchedule> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuTarget> target = CpuTarget::get(isa, getOperation()->getLoc());
    if (failed(target))
      return signalPassFailure();
    SmallVector<ReduceWindowOp> ops;
    getOperation()->walk([&](ReduceWindowOp op) { ops.push_back(op); });
    for (ReduceWindowOp op : ops)
      if (failed(Chooser(*target, remarks).chooseFor(op)))
        signalPassFailure();
  }
};
} // namespace

} // namespace mlir::pool
