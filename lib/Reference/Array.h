// A row-major array in someone else's memory, read and written by value.

#ifndef POOL_LIB_REFERENCE_ARRAY_H
#define POOL_LIB_REFERENCE_ARRAY_H

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/APSInt.h"

namespace mlir::pool::reference {

struct Array {
  Type element;
  SmallVector<int64_t> shape;
  char *data = nullptr;

  bool isFloat() const { return isa<FloatType>(element); }
  size_t getElementBytes() const;
  int64_t getSize() const { return ShapedType::getNumElements(shape); }

  double getFloat(int64_t i) const;
  /// Signless integers are signed.
  llvm::APSInt getInteger(int64_t i) const;

  /// Rounds to the nearest. A type without infinities has NaN for what is too
  /// large.
  void setFloat(int64_t i, double value) const;
  /// Clamps to the type's range.
  void setInteger(int64_t i, int64_t value) const;
  /// Sets -inf, or the least value of a type that lacks it.
  void setLeast(int64_t i) const;
  void copy(int64_t i, const Array &source, int64_t sourceIndex) const;

private:
  APInt getBits(int64_t i) const;
  void setBits(int64_t i, const APInt &bits) const;
};

} // namespace mlir::pool::reference

#endif // POOL_LIB_REFERENCE_ARRAY_H
