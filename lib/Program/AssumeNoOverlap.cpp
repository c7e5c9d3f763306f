// `--linalg-to-pool` tests at run time whether the memrefs of a pooling
// overlap. Where the runtime refuses such arguments, only the first branch can
// be taken.

#include "Program/Passes.h"

#include "Dialect/IR/AttributeNames.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pool {

#define GEN_PASS_DEF_ASSUMENOOVERLAPPASS
#include "Program/Passes.h.inc"

namespace {
struct AssumeNoOverlap : impl::AssumeNoOverlapPassBase<AssumeNoOverlap> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](scf::IfOp test) {
      if (!test->hasAttr(kOverlapTestAttrName))
        return;
      rewriter.eraseOp(test.thenYield());
      rewriter.inlineBlockBefore(test.thenBlock(), test);
      rewriter.eraseOp(test);
    });
  }
};
} // namespace

} // namespace mlir::pool
