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
static SmallVector<linalg::LinalgOp> findCandidates(Operation *root) {
  SmallVector<linalg::LinalgOp> ops;
  root->walk([&](linalg::LinalgOp op) {
    if (op.getNumReductionLoops() > 0 ||
        llvm::expectedToOptional(matchPooling(op)))
      ops.push_back(op);
  });
  return ops;
}

static void convert(linalg::LinalgOp op, bool remarks) {
  IRRewriter rewriter(op.getContext());
  llvm::Expected<ReduceWindowOp> converted = convertLinalgToPool(rewriter, op);
  ReduceWindowOp core = converted ? *converted : nullptr;
  for (auto *convertGather : {convertBins, convertIndexSearch})
    if (!core && isa<linalg::GenericOp>(op))
      core = convertGather(cast<linalg::GenericOp>(*op));
  if (!core)
    return explain(op, converted.takeError(), remarks, "not a pooling");
  llvm::consumeError(converted.takeError());

  bool changed = core.hasPureTensorSemantics();
  while (changed)
    changed = absorbFill(core) || absorbPad(core) || absorbTranspose(core) ||
              absorbConsumer(core);
}

namespace {
struct LinalgToPool : impl::LinalgToPoolPassBase<LinalgToPool> {
  using Base::Base;

  void runOnOperation() override {
    for (linalg::LinalgOp op : findCandidates(getOperation()))
      convert(op, remarks);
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
