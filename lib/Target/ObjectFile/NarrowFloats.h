// Conversions to and from f16 and bf16, in software.
//
// Where a CPU has no instruction for such a conversion, LLVM calls a function
// such as `__truncsfhf2`. Only recent versions of libgcc and compiler-rt have
// those, so our object code brings its own.

#ifndef POOL_LIB_TARGET_OBJECTFILE_NARROWFLOATS_H
#define POOL_LIB_TARGET_OBJECTFILE_NARROWFLOATS_H

#include "llvm/IR/Module.h"

namespace mlir::pool {

/// Defines, with internal linkage, the conversion functions for the narrow
/// types that `module` uses. Call this after optimizing. The functions rely on
/// the default floating-point mode.
void defineNarrowFloatConversions(llvm::Module &module);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_NARROWFLOATS_H
