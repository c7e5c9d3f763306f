#include "Program/Import/LowerAffine.h"

#include "Dialect/Utils/Divisors.h"
#include "Program/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::pool {

#define GEN_PASS_DEF_LOWERAFFINEINCALLEESPASS
#include "Program/Passes.h.inc"

LogicalResult lowerAffineOps(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  ConversionTarget target(*root->getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *op) {
    return !isa_and_present<affine::AffineDialect>(op->getDialect());
  });
  return success(
      succeeded(verifyDivisors(root)) &&
      succeeded(applyPartialConversion(root, target, std::move(patterns))));
}

namespace {
/// Upstream's inliner moves no affine op into an `scf` loop or branch, so a
/// function that has one, as tiling leaves behind, could not be inlined there.
struct LowerAffineInCallees
    : impl::LowerAffineInCalleesPassBase<LowerAffineInCallees> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    SetVector<Operation *> callees;
    getOperation()->walk([&](func::CallOp call) {
      callees.insert(call.resolveCallableInTable(&symbols));
    });
    for (Operation *callee : callees)
      if (failed(lowerAffineOps(callee)))
        signalPassFailure();
  }
};
} // namespace

} // namespace mlir::pool
