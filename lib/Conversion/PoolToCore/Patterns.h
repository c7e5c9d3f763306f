// The patterns of `populatePoolToCorePatterns`, one for each family of ops.
//
// Each starts by emitting the op's sizes and their run-time checks. That can
// fail half-way, when folding shows that a constraint never holds, so it is
// done under `tryToEmit`.

#ifndef POOL_LIB_CONVERSION_POOLTOCORE_PATTERNS_H
#define POOL_LIB_CONVERSION_POOLTOCORE_PATTERNS_H

#include "mlir/IR/PatternMatch.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// The back end, if any, for which a gradient may become `pool.spread_windows`.
enum class GatherFor { None, Cpu, Gpu };

/// Converts a pooling, an unpooling or a gradient of one.
struct ConvertFrontOp : OpInterfaceRewritePattern<FrontOpInterface> {
  ConvertFrontOp(MLIRContext *context, GatherFor gatherFor)
      : OpInterfaceRewritePattern(context), gatherFor(gatherFor) {}
  LogicalResult matchAndRewrite(FrontOpInterface op,
                                PatternRewriter &rewriter) const override;

  GatherFor gatherFor;
};

/// Converts a Fourier transform or a spectral pooling to one `pool.fourier` for
/// each axis. Fails on a length that is dynamic or above 2^24.
struct ConvertSpectralOp : OpInterfaceRewritePattern<SpectralOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;
  LogicalResult matchAndRewrite(SpectralOpInterface op,
                                PatternRewriter &rewriter) const override;
};

/// `populatePoolToCorePatterns`, with the pass's option `gather-gradients`.
void populatePoolToCorePatterns(RewritePatternSet &patterns,
                                GatherFor gatherFor);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOCORE_PATTERNS_H
