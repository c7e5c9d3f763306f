// Emits the work of each core op in upstream dialects. The `emit...` functions
// insert with a builder that is in front of the op, and leave the op in place.

#ifndef POOL_LIB_CONVERSION_POOLTOLINALG_CORETOLINALG_H
#define POOL_LIB_CONVERSION_POOLTOLINALG_CORETOLINALG_H

#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// Whether `op` can be written as a pad, a linalg reduction with affine
/// indexing maps, and an elementwise op.
bool isAffinePooling(ReduceWindowOp op, const Geometry &geometry);

/// Emits `op`, which must satisfy `isAffinePooling`, and returns its results.
SmallVector<Value> emitAffinePooling(IRBuilder &b, ReduceWindowOp op,
                                     const Geometry &geometry);

/// Emits any `op` as a generic over the output whose body loops over one
/// window, and returns its results.
SmallVector<Value> emitWindowLoops(IRBuilder &b, ReduceWindowOp op,
                                   const Geometry &geometry);

/// Emits `op` as a fill and a loop nest over the input, and returns its
/// results.
SmallVector<Value> emitScatterLoops(IRBuilder &b, ScatterOpInterface op);

/// Emits `op` as a generic over the output whose body loops over the windows
/// that contain one element, and returns its results.
SmallVector<Value> emitSpreadLoops(IRBuilder &b, SpreadOp op);

/// In the body of a generic over the output of `op`, applies the epilogue of
/// `op` to `reduced`, which is the combination of a window's taps.
Value emitEpilogue(IRBuilder &b, ReduceWindowOp op, const Geometry &geometry,
                   Value reduced);

/// Whether `op` is an f32 sum that may have so many taps that adding them one
/// after another, as linalg does, would lose too much accuracy.
bool isLongSum(ReduceWindowOp op, const Geometry &geometry);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOLINALG_CORETOLINALG_H
