// Vector loads and stores on a memref, addressed by flat element offsets. A
// partial access uses masks where the CPU has them, and other means elsewhere.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_BUFFER_H
#define POOL_LIB_CODEGEN_CPU_EMIT_BUFFER_H

#include "Codegen/CPU/CpuTarget.h"
#include "pool/Dialect/IR/Int.h"

namespace mlir::pool::cpu {

class Buffer {
public:
  /// A flat view of the strided `memref`.
  Buffer(IRBuilder &b, const CpuTarget &target, Value memref);
  /// A new buffer of `size` elements on the stack, aligned to a cache line.
  static Buffer allocate(IRBuilder &b, const CpuTarget &target, Type element,
                         int64_t size);

  Value loadScalar(Int offset) const;
  Value load(Int offset, int64_t lanes) const {
    return load(offset, lanes, {0, lanes});
  }
  /// Loads the lanes in `active`, and never reads outside the buffer for the
  /// others, whose values are arbitrary.
  Value load(Int offset, int64_t lanes, Interval active) const;
  /// Loads the lanes in `active`, and takes the other lanes from `rest`.
  Value loadOr(Int offset, Interval active, Value rest) const;
  /// Loads the lanes in `active` from runs of `run` neighbouring elements,
  /// which start `step` elements apart.
  Value gather(Int offset, Int step, int64_t run, int64_t lanes,
               Interval active) const;

  /// Stores the first `count` lanes.
  void store(Value vector, Int offset, Int count) const;
  void store(Value vector, Int offset) const;
  /// Stores with a non-temporal hint, which bypasses the caches. The vector
  /// must cover whole, aligned cache lines.
  void streamLines(Value vector, Int offset) const;
  /// Stores each lane `i` that is in `mask` at `offset + laneOffsets[i]`. Of
  /// lanes with the same offset, the last wins.
  void scatter(Value vector, Int offset, Int laneOffsets, Bool mask) const;

  /// Prefetches `elements` elements from `offset` on. They may lie outside the
  /// buffer, since a prefetch never faults.
  void prefetch(Int offset, int64_t elements, bool forWriting) const;

  /// The address of the element at `offset`, as an integer.
  Int getAddress(Int offset) const;
  Type getElementType() const;
  int64_t getElementBits() const;
  /// Whether the CPU has masked loads for this element type. If it has none,
  /// LLVM would emit a branch for each lane, which is slower to compile and to
  /// run than the loops that this class emits instead.
  bool hasMasks() const { return getElementBits() >= target.maskedLoadBits; }

private:
  VectorType getVectorType(int64_t lanes) const;
  Value loadWithoutMask(Int offset, int64_t lanes, Interval active) const;
  void storePart(Value vector, Int offset, Int count) const;
  /// Loads the lanes in `active` one by one, through a buffer on the stack.
  Value loadInLoop(int64_t lanes, Interval active,
                   function_ref<Int(Int)> offsetOfLane) const;

  IRBuilder &b;
  const CpuTarget &target;
  Value flat;
};

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_EMIT_BUFFER_H
