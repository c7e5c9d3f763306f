// The patterns behind `--tosa-to-pool`. Link `MLIRTosaToPool`.
//
// A pattern that fails changes nothing, and gives its reason to
// `notifyMatchFailure`.

#ifndef POOL_CONVERSION_TOSATOPOOL_H
#define POOL_CONVERSION_TOSATOPOOL_H

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace mlir::pool {

/// Adds the patterns that rewrite TOSA's poolings, Fourier transforms and shape
/// ops to the pool dialect. docs/tosa.md lists them.
///
/// Load the pool and linalg dialects. Use `applyPatternsGreedily`, since the
/// patterns also erase the zero points and shapes that they leave unused. Do
/// not put them in one set with `populatePoolToTosaPatterns`, which undoes
/// them.
void populateTosaToPoolPatterns(RewritePatternSet &patterns);

} // namespace mlir::pool

#endif // POOL_CONVERSION_TOSATOPOOL_H
