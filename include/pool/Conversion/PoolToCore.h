// The patterns behind `--pool-to-core`. Link `MLIRPoolToCore`.
//
// A pattern that fails changes nothing, and gives its reason to
// `notifyMatchFailure`.

#ifndef POOL_CONVERSION_POOLTOCORE_H
#define POOL_CONVERSION_POOLTOCORE_H

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace mlir::pool {

/// Adds the patterns that rewrite the front ops, their gradients and the
/// spectral ops to the core ops, and shape arithmetic to `arith`. Each
/// constraint that the verifier could not check becomes a `pool.check`.
///
/// An op stays, without an error, if an operand is unranked, if the length of a
/// transform is dynamic, or if its sizes turn out to break a constraint.
///
/// Load the pool, linalg and math dialects. Both `applyPatternsGreedily` and
/// `walkAndApplyPatterns` suit.
void populatePoolToCorePatterns(RewritePatternSet &patterns);

} // namespace mlir::pool

#endif // POOL_CONVERSION_POOLTOCORE_H
