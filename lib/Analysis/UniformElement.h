// Recognizes tensors that hold the same value in every element.

#ifndef POOL_LIB_ANALYSIS_UNIFORMELEMENT_H
#define POOL_LIB_ANALYSIS_UNIFORMELEMENT_H

#include "mlir/IR/OpDefinition.h"

namespace mlir::pool {

/// The scalar in every element of the tensor `array`, or `array` itself if it
/// is a scalar. A constant comes back as an attribute. Returns null if the
/// elements are not known to be the same.
OpFoldResult getUniformElement(Value array);

} // namespace mlir::pool

#endif // POOL_LIB_ANALYSIS_UNIFORMELEMENT_H
