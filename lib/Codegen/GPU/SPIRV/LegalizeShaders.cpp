#include "Codegen/GPU/SPIRV/Passes.h"

#include "Codegen/GPU/SPIRV/Legalize.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::pool {

#define GEN_PASS_DEF_LEGALIZESHADERSPASS
#include "Codegen/GPU/SPIRV/Passes.h.inc"

static LogicalResult checkDoubles(Operation *root, const GpuTarget &target) {
  if (target.hasFloat64 && target.hasInt64)
    return success();
  WalkResult result = root->walk([](Operation *op) -> WalkResult {
    if (llvm::none_of(op->getResultTypes(), std::mem_fn(&Type::isF64)))
      return success();
    return emitError(op->getLoc(), "this needs f64, and the target lacks the "
                                   "Float64 or the Int64 capability");
  });
  return failure(result.wasInterrupted());
}

/// Upstream's lowering gives the remainder of the least integer the wrong sign.
static void expandRemainder(arith::RemSIOp op) {
  IRBuilder b(op.getLoc(), op);
  Value quotient = arith::DivSIOp::create(b, op.getLhs(), op.getRhs());
  op->replaceAllUsesWith(arith::SubIOp::create(
      b, op.getLhs(), arith::MulIOp::create(b, quotient, op.getRhs())));
  op.erase();
}

namespace {
struct LegalizeShaders : impl::LegalizeShadersPassBase<LegalizeShaders> {
  void runOnOperation() override {
    Operation *root = getOperation();
    GpuTarget target = GpuTarget::lookUp(root);
    if (failed(checkDoubles(root, target)))
      return signalPassFailure();
    RewritePatternSet patterns(&getContext());
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    walkAndApplyPatterns(root, std::move(patterns));
    root->walk(expandRemainder);
    shader::expandFloats(root);
    if (failed(shader::widenNarrowTypes(root)) ||
        failed(shader::expandWideIntegers(root, target)))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::pool
