// Interprets the ops of `scf`, and assertions. The iterations of a parallel
// loop run one after another, in row-major order. Frame.h defines *step*,
// *slot* and *frame*, and Scalar.h *doubt*.

#include "Reference/Interpreter/Ops/Slices.h"
#include "Reference/Interpreter/Translator.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool::interpreter {

/// Runs `region`, and sets the results of `op` to the values that it yields. An
/// empty region, such as an absent `else`, does nothing.
static void runBranch(Frame &frame, Operation *op, Region &region) {
  if (region.empty())
    return;
  if (FailureOr<Data> yielded = frame.call(region); succeeded(yielded))
    frame.set(op->getResults(), *yielded);
}

/// Handles an `scf.if` whose condition could go either way because of rounding.
/// It runs the branch that was not taken, `other`, on a copy of the frame, and
/// widens the doubt of each result to include what that branch yields.
static void allowOtherBranch(Frame &frame, scf::IfOp op, Region &other) {
  Frame trial = frame;
  FailureOr<Data> yielded = trial.call(other);
  frame.hasLostBounds |= trial.hasLostBounds || failed(yielded);
  if (succeeded(yielded))
    for (auto [result, datum] : llvm::zip_equal(op.getResults(), *yielded))
      frame[result].scalar =
          allowAlso(frame[result].scalar, datum.scalar, result.getType());
}

static void runIf(Frame &frame, scf::IfOp op) {
  Scalar condition = frame[op.getCondition()].scalar;
  bool holds = condition.bits.isOne();
  runBranch(frame, op, op->getRegion(holds ? 0 : 1));
  if (!condition.doubt || frame.getError())
    return;
  if (op.elseBlock() && llvm::all_of(op.getResultTypes(), isNumber) &&
      isMemoryEffectFree(op))
    allowOtherBranch(frame, op, op->getRegion(holds ? 1 : 0));
  else
    frame.hasLostBounds = true;
}

static void runSwitch(Frame &frame, scf::IndexSwitchOp op) {
  const int64_t *found = llvm::find(op.getCases(), frame.getIndex(op.getArg()));
  runBranch(frame, op,
            found == op.getCases().end()
                ? op.getDefaultRegion()
                : op.getCaseRegions()[found - op.getCases().begin()]);
}

template <typename Op>
static void runScope(Frame &frame, Op op) {
  runBranch(frame, op, op->getRegion(0));
}

static void runFor(Frame &frame, scf::ForOp op) {
  auto read = [&](Value value) {
    const Scalar &scalar = frame[value].scalar;
    frame.hasLostBounds |= scalar.doubt != nullptr;
    return llvm::APSInt(scalar.bits, op.getUnsignedCmp());
  };
  llvm::APSInt counter = read(op.getLowerBound());
  llvm::APSInt end = read(op.getUpperBound());
  llvm::APSInt step = read(op.getStep());
  if (!step.isStrictlyPositive())
    return frame.fail(op, "the step is not positive");

  const BlockCode &body = frame.getCode(*op.getBody());
  Data carried = frame.get(op.getInitArgs());
  for (; counter < end; counter += step) {
    frame[body.arguments[0]].scalar = {counter};
    for (auto [i, datum] : llvm::enumerate(carried))
      frame[body.arguments[i + 1]] = std::move(datum);
    if (failed(frame.run(body)))
      return;
    for (auto [datum, slot] : llvm::zip_equal(carried, body.yielded))
      datum = frame[slot];
    if (counter + step < counter)
      break;
  }
  frame.set(op.getResults(), carried);
}

static void runWhile(Frame &frame, scf::WhileOp op) {
  FailureOr<Data> carried = frame.get(op.getInits());
  while (succeeded(carried)) {
    FailureOr<Data> tested = frame.call(op.getBefore(), *carried);
    if (failed(tested))
      return;
    ArrayRef<Datum> passed = ArrayRef(*tested).drop_front();
    if (!frame.getIndex(tested->front().scalar))
      return frame.set(op.getResults(), passed);
    carried = frame.call(op.getAfter(), passed);
  }
}

/// Runs the body of an `scf.parallel` or an `scf.forall` for each value of its
/// induction variables. After each iteration it calls `finish`, which does the
/// work of the body's terminator.
static void forEachIteration(Frame &frame, LoopLikeOpInterface loop,
                             function_ref<void()> finish) {
  Indices begins = frame.getIndices(*loop.getLoopLowerBounds());
  Indices ends = frame.getIndices(*loop.getLoopUpperBounds());
  Indices steps = frame.getIndices(*loop.getLoopSteps());
  Indices counts;
  for (auto [begin, end, step] : llvm::zip_equal(begins, ends, steps)) {
    if (step <= 0)
      return frame.fail(loop, "the step is not positive");
    counts.push_back(
        begin < end ? llvm::divideCeil(uint64_t(end) - uint64_t(begin), step)
                    : 0);
  }
  const BlockCode &body = frame.getCode(loop->getRegion(0).front());
  for (ArrayRef<int64_t> iteration : Positions(counts)) {
    for (auto [i, count] : llvm::enumerate(iteration))
      frame[body.arguments[i]].scalar =
          Scalar::index(begins[i] + count * steps[i]);
    if (succeeded(frame.run(body)))
      finish();
    if (frame.getError())
      return;
  }
}

static void runParallel(Frame &frame, scf::ParallelOp op) {
  Operation *reduce = op.getBody()->getTerminator();
  Data totals = frame.get(op.getInitVals());
  forEachIteration(frame, op, [&] {
    for (auto [total, term, combiner] :
         llvm::zip_equal(totals, reduce->getOperands(), reduce->getRegions()))
      if (FailureOr<Data> next = frame.call(combiner, {total, frame[term]});
          succeeded(next))
        total = next->front();
  });
  frame.set(op.getResults(), totals);
}

// The results of an `scf.forall` start as copies of its shared outputs, and
// each iteration inserts its slices into those copies. So every iteration reads
// the outputs as they were before the loop.
static void runForall(Frame &frame, scf::ForallOp op) {
  frame.set(op.getRegionIterArgs(), frame.get(op.getOutputs()));
  for (auto [result, output] : llvm::zip(op.getResults(), op.getOutputs()))
    frame.define(result, frame.getView(output));
  if (!frame.getError())
    forEachIteration(frame, op, [&] {
      (void)frame.run(frame.getCode(op.getTerminator().getRegion().front()));
    });
}

static void runParallelInsert(Frame &frame, tensor::ParallelInsertSliceOp op) {
  insertSlice(frame, op, frame.getView(op.getSource()),
              frame.getView(op.getTiedOpResult()));
}

static void runAssert(Frame &frame, cf::AssertOp op) {
  if (frame[op.getArg()].scalar.bits.isZero())
    frame.fail(op.getMsg());
}

static void runCheck(Frame &frame, CheckOp op) {
  if (frame[op.getCondition()].scalar.bits.isOne())
    return;
  std::string message = op.getMessage().str();
  for (int64_t value : frame.getIndices(op.getValues()))
    if (size_t place = message.find("{}"); place != std::string::npos)
      message.replace(place, 2, std::to_string(value));
  frame.fail(message);
}

Step translateControlFlow(Translator &translator, Operation *op) {
  return dispatch(op, runIf, runSwitch, runScope<scf::ExecuteRegionOp>,
                  runScope<memref::AllocaScopeOp>, runFor, runWhile,
                  runParallel, runForall, runParallelInsert, runAssert,
                  runCheck);
}

} // namespace mlir::pool::interpreter
