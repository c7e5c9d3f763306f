// A front op in TOSA's terms. TOSA pools exactly two axes, with constant,
// undilated windows that end exactly at the end of the padded input.

#ifndef POOL_LIB_CONVERSION_POOLTOTOSA_TOSAPOOLING_H
#define POOL_LIB_CONVERSION_POOLTOTOSA_TOSAPOOLING_H

#include "pool/Dialect/IR/Geometry.h"
#include "llvm/Support/Error.h"

#include <array>

namespace mlir::pool {

/// One of TOSA's two spatial axes. The defaults describe the axis of size 1
/// that is added to a 1-D pooling.
struct TosaAxis {
  int64_t kernel = 1, stride = 1, padLow = 0, padHigh = 0;
  /// The size of the input up to the end of the last window. It is
  /// `ShapedType::kDynamic` for a dynamic input, all of which is read.
  int64_t usedInput = 1;
  int64_t output = 1;
};

struct TosaPooling {
  /// The height, then the width.
  std::array<TosaAxis, 2> axes;
  /// The type that an average sums in. It is null for a maximum.
  Type accumulator;
  bool ignoresNaN = false;
  /// Whether an average divides by the taps in the padding too. TOSA's does
  /// not, so the input must then be padded explicitly.
  bool countsPadding = false;
  int64_t inputZeroPoint = 0, outputZeroPoint = 0;
};

/// Describes `op`, which has `geometry`, or says why TOSA cannot express it.
llvm::Expected<TosaPooling> describeForTosa(FrontOpInterface op,
                                            const Geometry &geometry);

/// Emits the TOSA ops that compute the first result of `op`, and returns it.
Value emitTosaPooling(IRBuilder &b, FrontOpInterface op,
                      const Geometry &geometry, const TosaPooling &pooling);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOTOSA_TOSAPOOLING_H
