// The core ops in upstream dialects.

#ifndef POOL_LIB_CONVERSION_POOLTOLINALG_CORETOLINALG_H
#define POOL_LIB_CONVERSION_POOLTOLINALG_CORETOLINALG_H

#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// Each of these emits the op's work in front of it, and returns its results.

/// Whether a pad, a reduction with affine maps and an elementwise op can do it.
bool isAffinePooling(ReduceWindowOp op, const Geometry &geometry);
SmallVector<Value> emitAffinePooling(IRBuilder &b, ReduceWindowOp op,
                                     const Geometry &geometry);

/// Does any op, with a generic over the output that loops over each window.
SmallVector<Value> emitWindowLoops(IRBuilder &b, ReduceWindowOp op,
                                   const Geometry &geometry);

SmallVector<Value> emitScatterLoops(IRBuilder &b, ScatterOpInterface op);
SmallVector<Value> emitSpreadLoops(IRBuilder &b, SpreadOp op);

/// In the body of a generic over the output of `op`, applies its epilogue.
Value emitEpilogue(IRBuilder &b, ReduceWindowOp op, const Geometry &geometry,
                   Value reduced);

/// Whether a sum in f32, one tap after another, could lose its accuracy.
bool isLongSum(ReduceWindowOp op, const Geometry &geometry);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOLINALG_CORETOLINALG_H
