#include "pool/Conversion/Passes.h"

#include "Support/Divisors.h"

namespace mlir::pool {

#define GEN_PASS_DEF_CHECKDIVISORSPASS
#include "pool/Conversion/Passes.h.inc"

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
