// `linalg.pack` and `linalg.unpack` as ops that bufferize.

#ifndef POOL_LIB_PROGRAM_IMPORT_PACK_H
#define POOL_LIB_PROGRAM_IMPORT_PACK_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::pool {

/// Replaces `op` with a pad, a reshape and a transpose. Upstream's `lowerPack`
/// does that only where the sizes of the tiles are constants.
void decomposePack(RewriterBase &rewriter, linalg::PackOp op);

/// Replaces `op` with a transpose, a reshape and a slice.
void decomposeUnpack(RewriterBase &rewriter, linalg::UnPackOp op);

} // namespace mlir::pool

#endif // POOL_LIB_PROGRAM_IMPORT_PACK_H
