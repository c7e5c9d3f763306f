// Converts TOSA's poolings to the front ops.

#ifndef POOL_LIB_CONVERSION_TOSATOPOOL_POOLINGS_H
#define POOL_LIB_CONVERSION_TOSATOPOOL_POOLINGS_H

#include "Conversion/TosaToPool/StandInOps.h"
#include "mlir/IR/PatternMatch.h"
#include "pool/Dialect/IR/Int.h"
#include "pool/Dialect/IR/Pool.h"
#include "llvm/Support/Error.h"

namespace mlir::pool {

inline bool isAdaptiveTosaPooling(Operation *op) {
  return isa<tosa23::MaxPool2dAdaptiveOp, tosa23::AvgPool2dAdaptiveOp>(op);
}
inline bool isTosaPooling(Operation *op) {
  return isa<tosa::MaxPool2dOp, tosa::AvgPool2dOp>(op) ||
         isAdaptiveTosaPooling(op);
}

/// The integer type that holds a quantized `element`, or else `element` itself.
/// It is unsigned where the quantized type is.
Type getStorageType(Type element);

struct ImportedPooling {
  FrontOpInterface front;
  /// The result of `front`, with the type of the TOSA op's result.
  Value result;
};

/// Emits the front op that means the same as the TOSA pooling `op`, or says why
/// there is none. It leaves `op` as it is. An integer average whose sum could
/// overflow i32 has a front op only with `mayWidenSum`.
llvm::Expected<ImportedPooling> importTosaPooling(IRBuilder &b, Operation *op,
                                                  bool mayWidenSum);

void populateTosaPoolingPatterns(RewritePatternSet &patterns);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_TOSATOPOOL_POOLINGS_H
