#include "Conversion/LinalgToPool/OverlapTest.h"

#include "Analysis/Overlap.h"
#include "Support/AttributeNames.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pool/Conversion/Passes.h"

namespace mlir::pool {

#define GEN_PASS_DEF_ASSUMENOOVERLAPPASS
#include "pool/Conversion/Passes.h.inc"

void moveUnderOverlapTest(RewriterBase &rewriter, linalg::LinalgOp op,
                          const PoolingDescription &pooling) {
  if (!pooling.mayOverlap)
    return;
  IRBuilder b(op.getLoc(), op, rewriter.getListener());
  Bool areApart =
      emitNoOverlapTest(b, pooling.input->get(), op.getDpsInits().front());
  auto test = scf::IfOp::create(b, areApart.get(b), /*withElseRegion=*/true);
  test->setDiscardableAttr(kOverlapTestAttrName, b.getUnitAttr());
  b.setInsertionPoint(test.elseYield());
  b.clone(*op);
  rewriter.moveOpBefore(op, test.thenYield());
}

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
