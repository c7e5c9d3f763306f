// All memory on a GPU is 32-bit words, whatever it holds. That needs no device
// feature, and makes a vector access the same for every type.

#ifndef POOL_LIB_CODEGEN_GPU_EMIT_DEVICEARRAY_H
#define POOL_LIB_CODEGEN_GPU_EMIT_DEVICEARRAY_H

#include "Dialect/Utils/Loops.h"

namespace mlir::pool::shader {

/// The most bytes that one access moves.
inline constexpr int64_t kVectorBytes = 16;

/// In a kernel, where an `index` has 32 bits.
int64_t getBytes(Type scalar);
/// A scalar as one or two words, and back. A narrow one is in the low bits.
Values toWords(IRBuilder &b, Value scalar);
Value fromWords(IRBuilder &b, ValueRange words, Type type);

/// A flat view of a row-major memref.
class DeviceArray {
public:
  /// Each access moves `unit` elements, from an offset that is a multiple of
  /// it.
  DeviceArray(IRBuilder &b, Value words, Type element, int64_t unit)
      : b(b), words(words), element(element), unit(unit) {}

  /// With `isWritten`, other threads may be storing to the rest of a word.
  Values load(Int offset, bool isWritten = false) const;
  /// Less than a word is stored atomically, since other threads own the rest.
  void store(ValueRange elements, Int offset) const;
  Value getWords() const { return words; }
  int64_t getUnit() const { return unit; }

private:
  int64_t getUnitBytes() const { return unit * getBytes(element); }

  IRBuilder &b;
  Value words;
  Type element;
  int64_t unit;
};

/// The most elements of `type`, up to `most`, that one access can move if every
/// offset is a multiple of `alignment`.
int64_t chooseUnit(Type type, int64_t most, Int alignment);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_EMIT_DEVICEARRAY_H
