// Refuses arrays of a very high rank. The time that upstream's lowerings take
// grows with about the cube of the rank, so these would seem to hang.

#include "Codegen/Common/Passes.h"

#include "Dialect/IR/Labels.h"

namespace mlir::pool {

#define GEN_PASS_DEF_CHECKRANKSPASS
#include "Codegen/Common/Passes.h.inc"

/// NumPy has the same limit.
static constexpr int64_t kMaxRank = 64;

static WalkResult checkRanks(Operation *op) {
  SmallVector<Type> types(op->getResultTypes());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(types, block.getArgumentTypes());
  for (Type type : types)
    if (auto shaped = dyn_cast<ShapedType>(type);
        shaped && shaped.hasRank() && shaped.getRank() > kMaxRank)
      return attachLabel(emitError(op->getLoc()), "rank")
             << "[rank] expected a rank of at most " << kMaxRank << ", found "
             << shaped.getRank();
  return WalkResult::advance();
}

namespace {
struct CheckRanks : impl::CheckRanksPassBase<CheckRanks> {
  void runOnOperation() override {
    if (getOperation()->walk(checkRanks).wasInterrupted())
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace

} // namespace mlir::pool
