// The table of upstream's 17 `linalg.pooling_*` ops, and the choice of the one
// that means the same as a given pooling.

#ifndef POOL_LIB_CONVERSION_LINALGTOPOOL_NAMEDOPS_H
#define POOL_LIB_CONVERSION_LINALGTOPOOL_NAMEDOPS_H

#include "Dialect/Utils/Arrays.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "pool/Analysis/PoolingMatcher.h"

namespace mlir::pool {

/// Creates a named op from its input and window, its output, and the two
/// attributes that every named pooling has.
using NamedOpFactory = linalg::LinalgOp (*)(IRBuilder &b, ValueRange inputs,
                                            Value output, Attribute strides,
                                            Attribute dilations);

/// How to write a generic as a named op.
struct NamedForm {
  NamedOpFactory create;
  /// The axes of the generic that become the named op's spatial ones.
  SmallVector<PoolingAxis, 3> spatialAxes;
  /// The reshapes that give the operands exactly one batch and one channel
  /// dimension.
  Regrouping inputReshape, outputReshape;
};

/// Finds the named op for `op`, which `pooling` describes, or says why there is
/// none.
llvm::Expected<NamedForm> findNamedForm(linalg::GenericOp op,
                                        const PoolingDescription &pooling);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_LINALGTOPOOL_NAMEDOPS_H
