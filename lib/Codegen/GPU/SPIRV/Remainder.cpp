// Upstream lowers `arith.remsi` to SPIR-V by way of absolute values. The least
// integer has none, so its remainder gets the wrong sign. This computes the
// remainder as `lhs - lhs / rhs * rhs` instead.

#include "Codegen/GPU/SPIRV/Legalize.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::pool::shader {

static LogicalResult expandRemainder(arith::RemSIOp op,
                                     PatternRewriter &rewriter) {
  Value lhs = op.getLhs(), rhs = op.getRhs();
  Value quotient = arith::DivSIOp::create(rewriter, op.getLoc(), lhs, rhs);
  Value multiple = arith::MulIOp::create(rewriter, op.getLoc(), quotient, rhs);
  rewriter.replaceOpWithNewOp<arith::SubIOp>(op, lhs, multiple);
  return success();
}

void populateRemainderPatterns(RewritePatternSet &patterns) {
  patterns.add(expandRemainder);
}

} // namespace mlir::pool::shader
