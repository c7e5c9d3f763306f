// Vector access to a memref, by flat element offsets.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_BUFFER_H
#define POOL_LIB_CODEGEN_CPU_EMIT_BUFFER_H

#include "Codegen/CPU/CpuTarget.h"
#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

class Buffer {
public:
  /// A flat view of the strided `memref`.
  Buffer(IRBuilder &b, const CpuTarget &target, Value memref);
  /// A buffer on the stack.
  static Buffer allocate(IRBuilder &b, const CpuTarget &target, Type element,
                         int64_t size);

  Value load(Int offset, int64_t lanes) const {
    return load(offset, lanes, {0, lanes});
  }
  /// Only the lanes in `active` need be in the buffer. The others are
  /// arbitrary.
  Value load(Int offset, int64_t lanes, Interval active) const;
  /// Like `load`, but the other lanes are those of `rest`.
  Value loadOr(Int offset, Interval active, Value rest) const;
  /// Loads runs of `run` neighbours, which start `step` elements apart.
  Value gather(Int offset, Int step, int64_t run, int64_t lanes,
               Interval active) const;

  /// Stores the first `count` lanes.
  void store(Value vector, Int offset, Int count) const;
  void store(Value vector, Int offset) const;
  /// Stores whole cache lines, past the caches.
  void streamLines(Value vector, Int offset) const;
  /// Lane `i` goes to `offset + laneOffsets[i]` if it is in `mask`, in order.
  void scatter(Value vector, Int offset, Int laneOffsets, Bool mask) const;

  /// Asks the cache for `elements` elements, which need not be in the buffer.
  void prefetch(Int offset, int64_t elements, bool forWriting) const;

  Int getAddress(Int offset) const;
  Type getElementType() const;
  int64_t getElementBits() const;

private:
  VectorType getVectorType(int64_t lanes) const;
  /// LLVM does a masked access that the CPU lacks with a branch for each lane,
  /// which takes long to compile and to run. A loop is better on both counts.
  bool hasMasks() const { return getElementBits() >= target.maskedLoadBits; }
  void storePart(Value vector, Int offset, Int count) const;
  Value loadInLoop(int64_t lanes, Interval active,
                   function_ref<Int(Int)> offsetOfLane) const;

  IRBuilder &b;
  const CpuTarget &target;
  Value flat;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_EMIT_BUFFER_H
