// Patterns that rewrite `linalg.pack` and `linalg.unpack` to ops that can be
// bufferized and lowered.

#ifndef POOL_LIB_PROGRAM_IMPORT_PACK_H
#define POOL_LIB_PROGRAM_IMPORT_PACK_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::pool {

/// Replaces `op` with a pad, a reshape and a transpose. Upstream's `lowerPack`
/// does that only where the sizes of the tiles are constants.
LogicalResult decomposePack(linalg::PackOp op, PatternRewriter &rewriter);

/// Replaces `op` with a transpose, a reshape and a slice.
LogicalResult decomposeUnpack(linalg::UnPackOp op, PatternRewriter &rewriter);

} // namespace mlir::pool

#endif // POOL_LIB_PROGRAM_IMPORT_PACK_H
