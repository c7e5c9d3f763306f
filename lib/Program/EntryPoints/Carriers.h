// An entry point takes each argument and each result as a memref, whatever its
// type in the user's function. That memref is called its carrier.

#ifndef POOL_LIB_PROGRAM_ENTRYPOINTS_CARRIERS_H
#define POOL_LIB_PROGRAM_ENTRYPOINTS_CARRIERS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::pool {

/// The number of extents in a `!pool.shape`, or in the vector that one is
/// lowered to. Nothing for any other type.
std::optional<int64_t> getShapeSize(Type type);

/// The carrier of an argument or a result of `type`, or null if that type
/// cannot be passed. A scalar travels in a memref of rank 0, and a shape in a
/// memref of `index`.
MemRefType getCarrierType(Type type);

/// Loads the scalar or shape of `type` from its carrier, or views it as a
/// tensor or a memref.
Value readCarrier(ImplicitLocOpBuilder &b, Value carrier, Type type);
/// Copies `value` into its carrier.
void writeCarrier(ImplicitLocOpBuilder &b, Value value, Value carrier);

} // namespace mlir::pool

#endif // POOL_LIB_PROGRAM_ENTRYPOINTS_CARRIERS_H
