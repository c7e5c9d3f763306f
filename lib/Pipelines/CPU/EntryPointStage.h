// The CPU pipeline of the JIT and of object files.

#ifndef POOL_LIB_PIPELINES_CPU_ENTRYPOINTSTAGE_H
#define POOL_LIB_PIPELINES_CPU_ENTRYPOINTSTAGE_H

#include "pool/Pipelines/Pipelines.h"

namespace mlir::pool {

/// Takes the output of `populateCheckedImportPasses` to the LLVM dialect. Each
/// public function gets the entry points that Program/EntryPoints describes.
void populateEntryPointPasses(OpPassManager &pm,
                              const CpuPipelineOptions &options);

} // namespace mlir::pool

#endif // POOL_LIB_PIPELINES_CPU_ENTRYPOINTSTAGE_H
