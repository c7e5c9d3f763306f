// The form in which the back ends see the arrays of a `pool.fourier`. A line is
// the elements along the transformed dimension, with all other indices fixed.

#ifndef POOL_LIB_CODEGEN_COMMON_SPECTRAL_LINES_H
#define POOL_LIB_CODEGEN_COMMON_SPECTRAL_LINES_H

#include "Codegen/Common/Spectral/Lengths.h"
#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool {

/// Which floats of an array make up one complex element of a signal.
enum class Packing {
  /// One real number, with an imaginary part of zero.
  Real,
  /// Two neighbouring real numbers of a line, as the real and imaginary part.
  Pairs,
  /// One complex number.
  Complex
};

/// A row-major array, viewed with the shape `outer x length x inner`. A complex
/// array has a further, innermost dimension of 2.
struct Lines {
  Value memref;
  Packing packing;
  Int outer;
  int64_t length;
  Int inner;

  /// The lines of the output of `op` if `isOutput`, and else of its input.
  static Lines get(IRBuilder &b, FourierOp op, bool isOutput) {
    Value memref = isOutput ? op.getOutput() : op.getSource();
    bool isComplex = isOutput ? op.hasComplexOutput() : op.hasComplexInput();
    int64_t length = isOutput ? op.getOutputLength() : op.getInputLength();
    Packing real =
        isDense(op) || length % 2 == 1 ? Packing::Real : Packing::Pairs;
    Extents sizes = Evaluator(op, &b).getDims(memref);
    ArrayRef<Int> all = ArrayRef(sizes).drop_back(isComplex);
    return {memref, isComplex ? Packing::Complex : real,
            product(all.take_front(op.getDim())), length,
            product(all.drop_front(op.getDim() + 1))};
  }

  /// The number of elements in the signal of one line.
  int64_t getSize() const {
    return packing == Packing::Pairs ? length / 2 : length;
  }
  /// The number of floats that the array holds for each element of a signal.
  int64_t getParts() const { return packing == Packing::Real ? 1 : 2; }
  /// The offset, in floats, of one `part` of the element `index` of a signal.
  /// Its line is at `before` on the outer dimension and `after` on the inner.
  Int getOffset(Int before, Int index, Int after, int64_t part = 0) const {
    if (packing == Packing::Complex)
      return ((before * length + index) * inner + after) * 2 + part;
    return (before * length + index * getParts() + part) * inner + after;
  }
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_SPECTRAL_LINES_H
