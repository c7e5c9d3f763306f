// Where a CPU cannot convert f16 or bf16, LLVM calls functions of the C
// compiler's support library. Only recent ones have them, and the C library
// does not.

#ifndef POOL_LIB_TARGET_OBJECTFILE_NARROWFLOATS_H
#define POOL_LIB_TARGET_OBJECTFILE_NARROWFLOATS_H

#include "llvm/IR/Module.h"

namespace mlir::pool {

/// Gives `module`, which is already optimized, private copies of those that it
/// may need. They rely on the default floating-point mode.
void defineNarrowFloatConversions(llvm::Module &module);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_NARROWFLOATS_H
