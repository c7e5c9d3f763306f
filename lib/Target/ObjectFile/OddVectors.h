// LLVM selects instructions for one block at a time. It hands a vector whose
// size is no power of two from one block to another as scalars, which can make
// a kernel many times slower. The emitters avoid such vectors where they can,
// but LLVM's optimizer moves them across blocks again.

#ifndef POOL_LIB_TARGET_OBJECTFILE_ODDVECTORS_H
#define POOL_LIB_TARGET_OBJECTFILE_ODDVECTORS_H

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::pool {

/// Pads each such vector to a power of two where it leaves its block. This must
/// run after the optimizer, which would undo it.
void padOddVectorsBetweenBlocks(llvm::Module &module,
                                const llvm::TargetMachine &machine);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_ODDVECTORS_H
