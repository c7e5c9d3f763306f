// Computes a pooling of a small constant at compile time. This shares nothing
// with the reference, so the tests can check each against the other.

#ifndef POOL_LIB_DIALECT_IR_CONSTANTFOLDING_H
#define POOL_LIB_DIALECT_IR_CONSTANTFOLDING_H

#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// The results of the forward op `op`, whose `geometry` is all constants. Fails
/// if a tensor operand is no dense constant, or if an index is out of range.
FailureOr<SmallVector<DenseElementsAttr>>
evaluateOnConstants(FrontOpInterface op, const Geometry &geometry);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_IR_CONSTANTFOLDING_H
