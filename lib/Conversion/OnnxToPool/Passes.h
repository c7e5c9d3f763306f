// The internal pass that lowers the ops of the ONNX backend.

#ifndef POOL_LIB_CONVERSION_ONNXTOPOOL_PASSES_H
#define POOL_LIB_CONVERSION_ONNXTOPOOL_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pool {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/OnnxToPool/Passes.h.inc"

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_ONNXTOPOOL_PASSES_H
