// The pass `--pool-legalize-shaders`, which runs the steps of Legalize.h. Each
// step may emit ops that only a later one removes.

#include "Codegen/GPU/SPIRV/Passes.h"

#include "Codegen/Common/IntegerPowers.h"
#include "Codegen/Common/Powers.h"
#include "Codegen/GPU/SPIRV/Legalize.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::pool {
#define GEN_PASS_DEF_LEGALIZESHADERSPASS
#include "Codegen/GPU/SPIRV/Passes.h.inc"
} // namespace mlir::pool

namespace mlir::pool::shader {

/// Reports an op on floats that no step can make safe for `target`.
static LogicalResult verifyFloatOp(Operation *op, const GpuTarget &target) {
  // An f64 needs Int64 as well, since it is loaded and compared as an integer.
  if (llvm::any_of(op->getResultTypes(), std::mem_fn(&Type::isF64)) &&
      !(target.hasFloat64 && target.hasInt64))
    return emitError(op->getLoc(), "this needs f64, and the target lacks the "
                                   "Float64 or the Int64 capability");
  // The expansions of these ops are written for scalars.
  if (isa<arith::CmpFOp, arith::ExtFOp, arith::TruncFOp, math::PowFOp>(op) &&
      isa<ShapedType>(op->getResult(0).getType()))
    return op->emitOpError("cannot run on a GPU unless it works on scalars");
  return success();
}

/// Expands the divisions and powers that drivers or upstream's conversion
/// compute wrongly, or too coarsely.
static void expandDivisionsAndPowers(Operation *root) {
  // These come first, since they may emit a division.
  RewritePatternSet powers(root->getContext());
  populateIntegerPowerPatterns(powers);
  walkAndApplyPatterns(root, std::move(powers));

  RewritePatternSet patterns(root->getContext());
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  populateRemainderPatterns(patterns);
  populateFloatDivisionPatterns(patterns);
  populatePowerPatterns(patterns);
  walkAndApplyPatterns(root, std::move(patterns));
}

static void expandFloatsToBits(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  populateFloatsAsBitsPatterns(patterns);
  walkAndApplyPatterns(root, std::move(patterns));
}

namespace {
struct LegalizeShaders : impl::LegalizeShadersPassBase<LegalizeShaders> {
  void runOnOperation() override {
    Operation *root = getOperation();
    GpuTarget target = GpuTarget::lookUp(root);
    WalkResult verified = root->walk(
        [&](Operation *op) -> WalkResult { return verifyFloatOp(op, target); });
    if (verified.wasInterrupted())
      return signalPassFailure();

    expandDivisionsAndPowers(root);
    expandFloatsToBits(root);
    if (failed(widenNarrowTypes(root)) ||
        failed(expandWideIntegers(root, target)))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::pool::shader
