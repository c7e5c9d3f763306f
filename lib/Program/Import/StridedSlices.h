// Avoids a crash on slices that have a step other than 1 and also drop a unit
// dimension. Upstream finds out which dimensions a subview drops by comparing
// its strides with its source's, and a step changes the strides.

#ifndef POOL_LIB_PROGRAM_IMPORT_STRIDEDSLICES_H
#define POOL_LIB_PROGRAM_IMPORT_STRIDEDSLICES_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::pool {

/// Adds patterns that split such a slice, insertion or subview in two: one that
/// keeps all dimensions, and a reshape that drops or adds the unit ones.
void populateKeepRankOfStridedSlicesPatterns(RewritePatternSet &patterns);

} // namespace mlir::pool

#endif // POOL_LIB_PROGRAM_IMPORT_STRIDEDSLICES_H
