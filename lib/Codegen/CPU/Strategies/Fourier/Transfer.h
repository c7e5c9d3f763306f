// Moves a group of lines between their array and the vectors of an engine.

#ifndef POOL_LIB_CODEGEN_CPU_STRATEGIES_FOURIER_TRANSFER_H
#define POOL_LIB_CODEGEN_CPU_STRATEGIES_FOURIER_TRANSFER_H

#include "Codegen/CPU/Strategies/Fourier/VectorEngine.h"

namespace mlir::pool {

/// The groups of lines that `layout` works on at once.
Int countGroups(const Lines &lines, const VectorLayout &layout);

Signal readGroup(VectorEngine &engine, const Lines &lines, Int group);
void writeGroup(VectorEngine &engine, const Lines &lines, Int group,
                const Signal &signal);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_STRATEGIES_FOURIER_TRANSFER_H
