// The memrefs that arguments and results travel in.

#ifndef POOL_LIB_PROGRAM_ENTRYPOINTS_CARRIERS_H
#define POOL_LIB_PROGRAM_ENTRYPOINTS_CARRIERS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::pool {

/// The extents in a `!pool.shape`, or in the vector that one is lowered to.
std::optional<int64_t> getShapeSize(Type type);

/// The memref that an argument or a result of `type` travels in, or null if it
/// cannot. A scalar has rank 0, and a shape is a list of `index`.
MemRefType getCarrierType(Type type);

/// Loads the scalar or shape of `type` from its carrier, or views it as a
/// tensor or a memref.
Value readCarrier(ImplicitLocOpBuilder &b, Value carrier, Type type);
/// Copies `value` into its carrier.
void writeCarrier(ImplicitLocOpBuilder &b, Value value, Value carrier);

} // namespace mlir::pool

#endif // POOL_LIB_PROGRAM_ENTRYPOINTS_CARRIERS_H
