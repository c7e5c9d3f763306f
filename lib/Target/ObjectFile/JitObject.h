// Compiles a module to object code that the JIT loads into a process on this
// CPU. That code calls the shared runtime library, Runtime/Threads.

#ifndef POOL_LIB_TARGET_OBJECTFILE_JITOBJECT_H
#define POOL_LIB_TARGET_OBJECTFILE_JITOBJECT_H

#include "Target/Artifact/Artifact.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::pool {

/// The type of each entry point in such an object. Its symbol has the name that
/// Program/EntryPoints/EntryPoints.h gives it. The arguments, which are all
/// pointers and 64-bit integers, are passed in one array, so that a single C++
/// type can call functions of any signature. The result is the status.
using PackedEntryPoint = int32_t (*)(const int64_t *arguments);

/// Says for each CPU feature that LLVM can detect whether this CPU has it.
const llvm::StringMap<bool> &getHostFeatures();

/// All that `compileForJit` knows of this CPU, as text.
const std::string &describeHost();

/// Consumes `module`. With "host" as the `isa`, the code may use all that this
/// CPU has. Otherwise it keeps to that instruction set, which this CPU must
/// have.
FailureOr<Artifact> compileForJit(ModuleOp module, StringRef isa);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_JITOBJECT_H
