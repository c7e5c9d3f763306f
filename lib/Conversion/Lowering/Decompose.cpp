// Rewrites ops that upstream lowers only by way of others, such as
// `linalg.softmax`.

#include "pool/Conversion/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::pool {

#define GEN_PASS_DEF_DECOMPOSEPASS
#include "pool/Conversion/Passes.h.inc"

namespace {
struct Decompose : impl::DecomposePassBase<Decompose> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](linalg::AggregatedOpInterface op) {
      if (op->getNumResults() == 0)
        return;
      if (FailureOr<SmallVector<Value>> results =
              op.decomposeOperation(rewriter);
          succeeded(results))
        rewriter.replaceOp(op, *results);
    });
  }
};
} // namespace

} // namespace mlir::pool
