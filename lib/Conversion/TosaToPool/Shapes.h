// Converts TOSA's shape ops to those of the pool dialect.

#ifndef POOL_LIB_CONVERSION_TOSATOPOOL_SHAPES_H
#define POOL_LIB_CONVERSION_TOSATOPOOL_SHAPES_H

#include "mlir/IR/PatternMatch.h"
#include "pool/Dialect/IR/Int.h"
#include "llvm/Support/Error.h"

namespace mlir::pool {

/// The extent that stands for "all the rest" in a TOSA slice or reshape.
inline constexpr int64_t kTosaRest = -1;

/// Emits ops of the pool dialect that compute `tosaShapes`, and returns their
/// results. What is constant is folded. TOSA's own ops stay, since other TOSA
/// ops may use them, and can take a shape from no other op.
llvm::Expected<SmallVector<Value>> importShapes(IRBuilder &b,
                                                ValueRange tosaShapes);

/// Whether an operand of `op` is a TOSA shape that is no constant.
bool takesComputedShape(Operation *op);

/// Adds the patterns for `tosa.assert_equal_shape`, and for the shape ops whose
/// results are used outside TOSA.
void populateTosaShapePatterns(RewritePatternSet &patterns);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_TOSATOPOOL_SHAPES_H
