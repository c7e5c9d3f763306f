// The internal `pool.*` attributes, which one pass leaves for a later one. The
// dialect refuses any such name that is neither here nor in Pool.h.

#ifndef POOL_LIB_DIALECT_IR_ATTRIBUTENAMES_H
#define POOL_LIB_DIALECT_IR_ATTRIBUTENAMES_H

#include "llvm/ADT/StringRef.h"

namespace mlir::pool {

/// On an op whose CPU schedule the compiler chose, and not the user. Such a
/// schedule may be chosen again if the op changes.
inline constexpr llvm::StringLiteral kScheduleChosenAttrName =
    "pool.schedule_chosen";
/// On an op whose GPU schedule the compiler chose, and not the user. Such a
/// schedule may be chosen again if the op changes.
inline constexpr llvm::StringLiteral kGpuScheduleChosenAttrName =
    "pool.gpu_schedule_chosen";

/// On an `scf.if` that takes its first branch if the memrefs of a pooling do
/// not overlap, and has the original linalg op in the other.
inline constexpr llvm::StringLiteral kOverlapTestAttrName = "pool.overlap_test";

/// On the loops that `forEachInParallel` makes, and later on the functions that
/// they are outlined to.
inline constexpr llvm::StringLiteral kTasksAttrName = "pool.tasks";

/// On a function that `--pool-create-entry-points` made. It returns a status,
/// and never aborts.
inline constexpr llvm::StringLiteral kEntryPointAttrName = "pool.entry_point";

/// On an argument of an entry point that receives a result.
inline constexpr llvm::StringLiteral kResultAttrName = "pool.result";

/// On a public function for a GPU: its type before bufferization.
inline constexpr llvm::StringLiteral kSignatureAttrName = "pool.signature";

/// On a memref argument that a GPU kernel writes to.
inline constexpr llvm::StringLiteral kWrittenAttrName = "pool.written";

/// On a function in which bufferization has allocated buffers to be freed.
inline constexpr llvm::StringLiteral kHadTensorsAttrName = "pool.had_tensors";

/// The names above that are on ops, and not on arguments.
inline constexpr llvm::StringLiteral kInternalAttrNames[] = {
    kScheduleChosenAttrName, kGpuScheduleChosenAttrName, kOverlapTestAttrName,
    kTasksAttrName,          kEntryPointAttrName,        kSignatureAttrName,
    kHadTensorsAttrName};

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_IR_ATTRIBUTENAMES_H
