// The internal `pool_onnx` dialect. OnnxOps.td describes its ops.

#ifndef POOL_LIB_CONVERSION_ONNXTOPOOL_ONNXOPS_H
#define POOL_LIB_CONVERSION_ONNXTOPOOL_ONNXOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool::onnx {

/// The batch and the channel dimension come before the spatial ones.
inline constexpr int64_t kFirstSpatialDim = 2;

} // namespace mlir::pool::onnx

#include "Conversion/OnnxToPool/OnnxDialect.h.inc"

#define GET_OP_CLASSES
#include "Conversion/OnnxToPool/OnnxOps.h.inc"

#endif // POOL_LIB_CONVERSION_ONNXTOPOOL_ONNXOPS_H
