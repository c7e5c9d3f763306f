// The lines that a `pool.fourier` reads and writes.

#ifndef POOL_LIB_CODEGEN_COMMON_SPECTRAL_LINES_H
#define POOL_LIB_CODEGEN_COMMON_SPECTRAL_LINES_H

#include "Codegen/Common/Spectral/Lengths.h"
#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool {

/// What makes an element of a signal.
enum class Packing {
  /// One real number.
  Real,
  /// Two neighbouring real numbers of a line, as its two parts.
  Pairs,
  /// One complex number.
  Complex
};

/// A row-major array as: outer x length x inner, and x 2 if it is complex.
struct Lines {
  Value memref;
  Packing packing;
  Int outer;
  int64_t length;
  Int inner;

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

  /// The elements in the signal of a line.
  int64_t getSize() const {
    return packing == Packing::Pairs ? length / 2 : length;
  }
  /// The floats in each of them.
  int64_t getParts() const { return packing == Packing::Real ? 1 : 2; }
  /// Where a part of element `index` is, in floats.
  Int getOffset(Int before, Int index, Int after, int64_t part = 0) const {
    if (packing == Packing::Complex)
      return ((before * length + index) * inner + after) * 2 + part;
    return (before * length + index * getParts() + part) * inner + after;
  }
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_SPECTRAL_LINES_H
