// Steps that leave a kernel with only the types and ops that every driver gets
// right: i1, i32 and f32, and 64-bit values where the target has them.

#ifndef POOL_LIB_CODEGEN_GPU_SPIRV_LEGALIZE_H
#define POOL_LIB_CODEGEN_GPU_SPIRV_LEGALIZE_H

#include "Codegen/GPU/GpuTarget.h"
#include "pool/Dialect/IR/Int.h"

namespace mlir::pool::shader {

/// Makes comparisons of floats, and conversions of narrow ones, integer work.
void expandFloats(Operation *root);
/// Holds each value of under 32 bits in an i32, with its sign extended.
LogicalResult widenNarrowTypes(Operation *root);
/// Replaces the 64-bit integer ops that `target` lacks.
LogicalResult expandWideIntegers(Operation *root, const GpuTarget &target);
/// The quotient of two f32, rounded correctly where all three are normal.
Value createDivision(IRBuilder &b, Value dividend, Value divisor);
/// `base` to the power of `exponent`, as `math.powf`.
Value createPower(IRBuilder &b, Value base, Value exponent);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_SPIRV_LEGALIZE_H
