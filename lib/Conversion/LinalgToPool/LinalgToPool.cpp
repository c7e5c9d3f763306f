// The passes that take linalg ops to the core op and to named ops.

#include "pool/Conversion/Passes.h"

#include "Conversion/LinalgToPool/Absorb.h"
#include "Conversion/LinalgToPool/Gathers.h"
#include "pool/Analysis/PoolingMatcher.h"
#include "pool/Conversion/LinalgToPool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_LINALGTOPOOLPASS
#define GEN_PASS_DEF_SPECIALIZELINALGPASS
#include "pool/Conversion/Passes.h.inc"

static void explain(Operation *op, llvm::Error error, bool remarks,
                    StringRef outcome) {
  std::string reason = toString(std::move(error));
  // Nobody takes an op without a reduction for a pooling.
  if (remarks && cast<linalg::LinalgOp>(op).getNumReductionLoops() > 0)
    emitRemark(op->getLoc()) << outcome << ": " << reason;
}

/// The ops that may be poolings. None is the kind of op that another absorbs.
static SmallVector<Operation *> findCandidates(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](linalg::LinalgOp op) {
    if (op.getNumReductionLoops() > 0 ||
        llvm::expectedToOptional(matchPooling(op)))
      ops.push_back(op);
  });
  return ops;
}

namespace {
/// Ops that still wait for their turn. An op leaves the set when it is erased.
struct PendingOps : RewriterBase::Listener {
  void notifyOperationErased(Operation *op) override { ops.erase(op); }
  DenseSet<Operation *> ops;
};
} // namespace

static ReduceWindowOp convert(RewriterBase &rewriter, linalg::LinalgOp op,
                              bool remarks) {
  llvm::Expected<ReduceWindowOp> converted = convertLinalgToPool(rewriter, op);
  if (converted)
    return *converted;
  if (auto generic = dyn_cast<linalg::GenericOp>(*op))
    for (auto *convertGather : {convertBins, convertIndexSearch})
      if (ReduceWindowOp core = convertGather(rewriter, generic)) {
        llvm::consumeError(converted.takeError());
        return core;
      }
  explain(op, converted.takeError(), remarks, "not a pooling");
  return {};
}

static bool absorbOneOp(RewriterBase &rewriter, ReduceWindowOp core) {
  return absorbFill(rewriter, core) || absorbPad(rewriter, core) ||
         absorbTranspose(rewriter, core) || absorbConsumer(rewriter, core);
}

namespace {
struct LinalgToPool : impl::LinalgToPoolPassBase<LinalgToPool> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<Operation *> candidates = findCandidates(getOperation());
    PendingOps pending;
    pending.ops.insert_range(candidates);
    IRRewriter rewriter(&getContext(), &pending);
    for (Operation *op : candidates) {
      if (!pending.ops.erase(op))
        continue;
      ReduceWindowOp core =
          convert(rewriter, cast<linalg::LinalgOp>(op), remarks);
      if (!core || !core.hasPureTensorSemantics())
        continue;
      pending.ops.insert(core);
      while (pending.ops.contains(core) && absorbOneOp(rewriter, core))
        continue;
      pending.ops.erase(core);
    }
  }
};

struct SpecializeLinalg : impl::SpecializeLinalgPassBase<SpecializeLinalg> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](linalg::GenericOp op) {
      if (llvm::Error error = specializePooling(rewriter, op).takeError())
        explain(op, std::move(error), remarks, "not named");
    });
  }
};
} // namespace

} // namespace mlir::pool
