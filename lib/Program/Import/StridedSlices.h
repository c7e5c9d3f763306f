// Upstream finds the dimensions that a subview drops by comparing its strides
// with its source's, and crashes where a step other than 1 has changed them.

#ifndef POOL_LIB_PROGRAM_IMPORT_STRIDEDSLICES_H
#define POOL_LIB_PROGRAM_IMPORT_STRIDEDSLICES_H

#include "mlir/IR/Operation.h"

namespace mlir::pool {

/// Splits each slice, insertion or subview that has such a step and drops
/// dimensions into one that keeps them, and a reshape.
void keepRankOfStridedSlices(Operation *root);

} // namespace mlir::pool

#endif // POOL_LIB_PROGRAM_IMPORT_STRIDEDSLICES_H
