// Refuses affine expressions that divide by zero or by a negative number. They
// verify, but upstream's lowerings crash on them.

#include "Codegen/Common/Passes.h"

#include "Dialect/Utils/Divisors.h"

namespace mlir::pool {

#define GEN_PASS_DEF_CHECKDIVISORSPASS
#include "Codegen/Common/Passes.h.inc"

namespace {
struct CheckDivisors : impl::CheckDivisorsPassBase<CheckDivisors> {
  void runOnOperation() override {
    if (failed(verifyDivisors(getOperation())))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace

} // namespace mlir::pool
