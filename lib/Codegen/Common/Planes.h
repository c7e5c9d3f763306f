// The form in which the back ends see the arrays of a scatter or a spread.

#ifndef POOL_LIB_CODEGEN_COMMON_PLANES_H
#define POOL_LIB_CODEGEN_COMMON_PLANES_H

#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool {

/// A row-major array as: planes x positions in a plane x channels.
struct Planes {
  Int count, positions, channels;

  /// Reads the sizes of `array`, whose neighbouring dimensions `dims` make a
  /// plane. Those before them count the planes, and those after them are the
  /// channels.
  static Planes get(Evaluator evaluator, Value array, ArrayRef<int64_t> dims) {
    Extents sizes = evaluator.getDims(array);
    ArrayRef<Int> all = sizes;
    return {product(all.take_front(dims.front())),
            product(all.slice(dims.front(), dims.size())),
            product(all.drop_front(dims.back() + 1))};
  }

  Extents getSizes() const { return {count, positions, channels}; }
  Int getOffset(Int plane, Int position, Int channel = 0) const {
    return (plane * positions + position) * channels + channel;
  }
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_PLANES_H
