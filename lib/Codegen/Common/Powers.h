// Computes `math.powf` as `exp2(exponent * log2(base))`, with polynomials for
// both functions. A CPU would otherwise call the C library for each lane.
// GLSL's own `pow` has no f64 form, leaves a base of 0 undefined, and promises
// only a few correct digits.

#ifndef POOL_LIB_CODEGEN_COMMON_POWERS_H
#define POOL_LIB_CODEGEN_COMMON_POWERS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::pool {

/// For GPUs: expands any `math.powf` on scalars of f32 and f64. It loses
/// accuracy on a subnormal base, which a GPU may flush to 0 anyway.
void populatePowerPatterns(RewritePatternSet &patterns);

/// Whether `op` needs no more than the precision of f32.
inline bool isApproximate(math::PowFOp op) {
  return bitEnumContainsAll(op.getFastmath(), arith::FastMathFlags::afn);
}

/// For CPUs: expands `op` if its exponent is a small, positive constant and no
/// whole number, as in an Lp norm. It computes in f64, or with the flag
/// `afn` in f32.
void expandFractionalPower(RewriterBase &rewriter, math::PowFOp op);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_POWERS_H
