// The steps of `--pool-legalize-shaders`.
//
// The patterns here are for `walkAndApplyPatterns`, which visits each op once
// and folds nothing. Some of them emit the very op that they match, such as the
// driver's own division, so a greedy driver would never finish.

#ifndef POOL_LIB_CODEGEN_GPU_SPIRV_LEGALIZE_H
#define POOL_LIB_CODEGEN_GPU_SPIRV_LEGALIZE_H

#include "Codegen/GPU/GpuTarget.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::pool::shader {

/// Computes `arith.remsi` from the quotient.
void populateRemainderPatterns(RewritePatternSet &patterns);

/// Makes `arith.divf` on f32 round correctly, wherever both operands and the
/// quotient are normal numbers.
void populateFloatDivisionPatterns(RewritePatternSet &patterns);

/// Turns comparisons, maxima and minima of floats, and conversions from and to
/// floats of under 32 bits, into integer ops.
void populateFloatsAsBitsPatterns(RewritePatternSet &patterns);

/// Holds each value of under 32 bits in an i32, with its sign extended.
LogicalResult widenNarrowTypes(Operation *root);

/// Replaces the 64-bit integer ops that `target` cannot run.
LogicalResult expandWideIntegers(Operation *root, const GpuTarget &target);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_SPIRV_LEGALIZE_H
