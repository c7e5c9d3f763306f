// The passes `--linalg-to-pool` and `--pool-specialize-linalg`.

#include "pool/Conversion/Passes.h"

#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "pool/Analysis/PoolingMatcher.h"
#include "pool/Conversion/LinalgToPool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_LINALGTOPOOLPASS
#define GEN_PASS_DEF_SPECIALIZELINALGPASS
#include "pool/Conversion/Passes.h.inc"

static bool isReduction(Operation *op) {
  return cast<linalg::LinalgOp>(op).getNumReductionLoops() > 0;
}

/// The ops of type `OpT` that may be poolings: the reductions, and the ops that
/// have a stride but no window. Fills and elementwise ops are left out, so that
/// the driver does not touch them unless a pooling absorbs them.
template <typename OpT>
static SmallVector<Operation *> findCandidates(Operation *root) {
  SmallVector<Operation *> candidates;
  // This order skips blocks that are never reached. An op there may use its own
  // result, and a matcher would follow that for ever.
  root->walk<WalkOrder::PostOrder, ForwardDominanceIterator<>>([&](OpT op) {
    auto structured = cast<linalg::LinalgOp>(*op);
    if (op != root &&
        (isReduction(op) || llvm::expectedToOptional(matchPooling(structured))))
      candidates.push_back(op);
  });
  return candidates;
}

/// Says why each reduction in `unmatched` is left. Nobody expects an op without
/// a reduction to be a pooling, so those get no remark.
static void emitRemarks(ArrayRef<UnmatchedOp> unmatched, StringRef outcome) {
  for (const auto &[op, reason, label] : unmatched)
    if (isReduction(op))
      emitRemark(op->getLoc()) << outcome << ": " << reason;
}

namespace {
struct LinalgToPool : impl::LinalgToPoolPassBase<LinalgToPool> {
  using Base::Base;

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateLinalgToPoolPatterns(patterns);
    populateAbsorptionPatterns(patterns);
    // The driver visits the core ops that the conversion creates, but not those
    // that the user wrote.
    SmallVector<UnmatchedOp> unmatched = applyPatternsToOps(
        findCandidates<linalg::LinalgOp>(getOperation()), std::move(patterns),
        GreedyRewriteStrictness::ExistingAndNewOps);
    if (remarks)
      emitRemarks(unmatched, "not a pooling");
  }
};

struct SpecializeLinalg : impl::SpecializeLinalgPassBase<SpecializeLinalg> {
  using Base::Base;

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateSpecializeLinalgPatterns(patterns);
    SmallVector<UnmatchedOp> unmatched = applyPatternsToOps(
        findCandidates<linalg::GenericOp>(getOperation()), std::move(patterns));
    if (remarks)
      emitRemarks(unmatched, "not a named pooling");
  }
};
} // namespace

} // namespace mlir::pool
