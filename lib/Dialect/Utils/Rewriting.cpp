// Runs patterns on chosen ops, and collects the reasons for their failures.

#include "Dialect/Utils/Rewriting.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Threading.h"

namespace mlir::pool {

llvm::Error tryToEmit(IRBuilder &b, function_ref<LogicalResult()> emit) {
  // A handler sees the whole context, in which other threads may be running
  // passes of their own.
  std::string firstError;
  uint64_t thread = llvm::get_threadid();
  ScopedDiagnosticHandler holdBack(b.getContext(), [&](Diagnostic &diagnostic) {
    if (llvm::get_threadid() != thread)
      return failure();
    if (firstError.empty())
      firstError = diagnostic.str();
    return success();
  });

  Block scratch;
  OpBuilder::InsertPoint destination = b.saveInsertionPoint();
  OpBuilder::Listener *listener = b.getListener();
  b.setListener(nullptr);
  b.setInsertionPointToEnd(&scratch);
  LogicalResult result = emit();
  b.setListener(listener);
  b.restoreInsertionPoint(destination);
  if (failed(result))
    return llvm::createStringError(Twine(firstError));

  for (Operation &op : llvm::make_early_inc_range(scratch)) {
    assert(op.getNumRegions() == 0 && "the listener would miss nested ops");
    op.remove();
    b.insert(&op);
  }
  return llvm::Error::success();
}

namespace {
/// Remembers which of a set of ops still exist, and why the last pattern failed
/// on each. The greedy driver makes these calls with or without assertions.
class FailureRecorder : public RewriterBase::Listener {
public:
  explicit FailureRecorder(ArrayRef<Operation *> ops) {
    for (Operation *op : ops)
      reasons.try_emplace(op);
  }

  /// Returns nothing if `op` has been erased.
  std::optional<std::string> getReason(Operation *op) const {
    auto found = reasons.find(op);
    return found == reasons.end() ? std::nullopt : std::optional(found->second);
  }

private:
  void notifyPatternBegin(const Pattern &, Operation *op) override {
    current = op;
  }

  void notifyMatchFailure(Location location,
                          function_ref<void(Diagnostic &)> explain) override {
    auto found = reasons.find(current);
    if (found == reasons.end())
      return;
    Diagnostic diagnostic(location, DiagnosticSeverity::Remark);
    explain(diagnostic);
    found->second = diagnostic.str();
  }

  void notifyOperationErased(Operation *op) override { reasons.erase(op); }

  DenseMap<Operation *, std::string> reasons;
  Operation *current = nullptr;
};
} // namespace

/// Whether `use` only gives a reduction the size of its window. Rewriting the
/// reduction may then drop the use.
static bool isWindowOperand(OpOperand &use) {
  auto user = dyn_cast<linalg::LinalgOp>(use.getOwner());
  return user && user.getNumReductionLoops() > 0 && user.isDpsInput(&use) &&
         !user.payloadUsesValueFromOperand(&use);
}

/// The greedy driver erases any dead op that it visits, and has no option
/// against that. So each result that is or may become unused gets a cast as a
/// temporary user. Returns those casts.
static SmallVector<Operation *> keepAlive(ArrayRef<Operation *> ops) {
  SmallVector<Operation *> casts;
  for (Operation *op : ops) {
    OpBuilder b(op->getContext());
    b.setInsertionPointAfter(op);
    // The results of a linalg op may go to separate ops. Any other op needs
    // just one user, and a user of its indices could stop a pattern.
    unsigned count = isa<linalg::LinalgOp>(op) ? op->getNumResults() : 1;
    for (Value result : op->getResults().take_front(count))
      if (llvm::all_of(result.getUses(), isWindowOperand))
        casts.push_back(UnrealizedConversionCastOp::create(
            b, op->getLoc(), result.getType(), result));
  }
  return casts;
}

SmallVector<UnmatchedOp>
applyPatternsToOps(ArrayRef<Operation *> ops, RewritePatternSet &&patterns,
                   GreedyRewriteStrictness strictness) {
  if (ops.empty())
    return {};
  FailureRecorder recorder(ops);
  GreedyRewriteConfig config;
  config.setStrictness(strictness)
      .enableFolding(false)
      .enableConstantCSE(false)
      .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled)
      .setListener(&recorder);

  SmallVector<Operation *> temporaryUsers = keepAlive(ops);
  // The driver's worklist is a stack. It fails only at a limit on the number of
  // rewrites, and none is set.
  (void)applyOpPatternsGreedily(llvm::to_vector(llvm::reverse(ops)),
                                std::move(patterns), config);
  for (Operation *user : temporaryUsers)
    user->erase();

  SmallVector<UnmatchedOp> unmatched;
  for (Operation *op : ops)
    if (std::optional<std::string> reason = recorder.getReason(op))
      unmatched.push_back({op, std::move(*reason)});
  return unmatched;
}

} // namespace mlir::pool
