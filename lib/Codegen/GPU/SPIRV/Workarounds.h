// Avoids faults in upstream's conversion from the gpu dialect to SPIR-V.

#ifndef POOL_LIB_CODEGEN_GPU_SPIRV_WORKAROUNDS_H
#define POOL_LIB_CODEGEN_GPU_SPIRV_WORKAROUNDS_H

#include "mlir/IR/Operation.h"

namespace mlir::pool::shader {

/// Rewrites the loops and selects under `root` that upstream would convert
/// wrongly. Nothing may fold them between this and the conversion.
void prepareForSpirvConversion(Operation *root);

/// Removes the memory ordering from the converted atomics under `root`.
void relaxAtomics(Operation *root);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_SPIRV_WORKAROUNDS_H
