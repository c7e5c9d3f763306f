// The patterns behind `--pool-to-linalg`. Link `MLIRPoolToLinalg`.
//
// A pattern that fails changes nothing, and gives its reason to
// `notifyMatchFailure`.

#ifndef POOL_CONVERSION_POOLTOLINALG_H
#define POOL_CONVERSION_POOLTOLINALG_H

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace mlir::pool {

/// Adds the patterns that rewrite the core ops to linalg and scf, and
/// `pool.check` to `cf.assert`. Add `populatePoolToCorePatterns` as well to
/// convert front ops. `pool.fourier` stays, and so does a `!pool.shape` that
/// does not fold away, such as an argument of a function.
///
/// Load the pool, linalg, scf, math and cf dialects. Use
/// `applyPatternsGreedily` if the set has the patterns for the front ops too.
/// Otherwise `walkAndApplyPatterns` suits as well. Do not put these patterns in
/// one set with `populateLinalgToPoolPatterns`, which undoes them.
void populatePoolToLinalgPatterns(RewritePatternSet &patterns);

} // namespace mlir::pool

#endif // POOL_CONVERSION_POOLTOLINALG_H
