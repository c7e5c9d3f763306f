// Moves a group of lines, which are the lines that an engine transforms at
// once, between their buffer and the engine's scratch memory.

#ifndef POOL_LIB_CODEGEN_CPU_STRATEGIES_FOURIER_TRANSFER_H
#define POOL_LIB_CODEGEN_CPU_STRATEGIES_FOURIER_TRANSFER_H

#include "Codegen/CPU/Strategies/Fourier/VectorEngine.h"

namespace mlir::pool::cpu {

/// The number of groups that `lines` fall into with `layout`.
Int countGroups(const Lines &lines, const VectorLayout &layout);

/// Reads the group numbered `group` into a new storage of `engine`.
Signal readGroup(VectorEngine &engine, const Lines &lines, Int group);

/// Writes `signal` to the lines of the group numbered `group`.
void writeGroup(VectorEngine &engine, const Lines &lines, Int group,
                const Signal &signal);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_STRATEGIES_FOURIER_TRANSFER_H
