// With strides of 1, the windows that cover an input are neighbours, and form a
// window over the outputs. The gradient of an average is then a sum pooling of
// the shares, so it has every forward strategy, whatever the window's size.

#ifndef POOL_LIB_CONVERSION_POOLTOCORE_FLIPPEDWINDOWS_H
#define POOL_LIB_CONVERSION_POOLTOCORE_FLIPPEDWINDOWS_H

#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// What an average divides the sum of a window by. By default, that is the
/// number of its taps that lie in the input.
struct DivisorRule {
  /// Whether the taps in the padding count too.
  bool countsPadding = false;
  /// A fixed divisor, or null.
  IntegerAttr divisor;
};

/// Whether `emitFlippedWindows` takes the average of `forward` and `rule`.
bool canFlipWindows(const Geometry &forward, DivisorRule rule);

/// Emits the gradient of that average for the tensor `shares`, into `output`,
/// and returns it.
Value emitFlippedWindows(IRBuilder &b, Value shares, Value output,
                         const Geometry &forward, DivisorRule rule,
                         Type sumType);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOCORE_FLIPPEDWINDOWS_H
