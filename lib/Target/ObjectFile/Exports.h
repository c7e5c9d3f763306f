// Defines the C functions that an object file exports.

#ifndef POOL_LIB_TARGET_OBJECTFILE_EXPORTS_H
#define POOL_LIB_TARGET_OBJECTFILE_EXPORTS_H

#include "Target/ObjectFile/CFunction.h"
#include "Target/ObjectFile/Variants.h"
#include "llvm/IR/Module.h"

namespace mlir::pool {

/// Defines `functions` on top of the entry points that `module` has for each of
/// `variants`. Also makes the module self-contained: it gets its own copy of
/// the runtime, and all its other symbols become internal.
void exportFunctions(llvm::Module &module, ArrayRef<CFunction> functions,
                     ArrayRef<Variant> variants);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_EXPORTS_H
