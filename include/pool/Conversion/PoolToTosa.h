// The patterns behind `--pool-to-tosa`. Link `MLIRPoolToTosa`.
//
// A pattern that fails changes nothing, and gives its reason to
// `notifyMatchFailure`.

#ifndef POOL_CONVERSION_POOLTOTOSA_H
#define POOL_CONVERSION_POOLTOTOSA_H

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace mlir::pool {

/// Adds the pattern that rewrites a maximum or an average among the front ops
/// to TOSA, where TOSA can express it. Any other op stays, without an error.
///
/// The pattern takes the shapes and the types as they are. The
/// pass first folds shapes and refines types, as `--pool-infer-shapes` does.
///
/// Load the TOSA dialect. Use `applyPatternsGreedily`, since the pattern also
/// erases the shapes that it leaves unused. Do not put it in one set with
/// `populateTosaToPoolPatterns`, which undoes it.
void populatePoolToTosaPatterns(RewritePatternSet &patterns);

} // namespace mlir::pool

#endif // POOL_CONVERSION_POOLTOTOSA_H
