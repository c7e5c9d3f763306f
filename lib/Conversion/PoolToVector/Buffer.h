// Vector access to a memref, by flat element offsets.

#ifndef POOL_LIB_CONVERSION_POOLTOVECTOR_BUFFER_H
#define POOL_LIB_CONVERSION_POOLTOVECTOR_BUFFER_H

#include "Support/Int.h"
#include "Target/CpuTarget.h"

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
  /// Touches only the memory of the lanes in `active`. The others are zero.
  Value load(Int offset, int64_t lanes, Interval active) const;
  /// Lane `i` comes from `offset + laneOffsets[i]` if it is in `active`.
  Value gather(Int offset, Value laneOffsets, Interval active) const;

  /// Stores the first `count` lanes.
  void store(Value vector, Int offset, Int count) const;
  void store(Value vector, Int offset) const;
  /// Lane `i` goes to `offset + laneOffsets[i]` if it is in `mask`, in order.
  void scatter(Value vector, Int offset, Int laneOffsets, Bool mask) const;

private:
  VectorType getVectorType(int64_t lanes) const;
  int64_t getElementBits() const;

  IRBuilder &b;
  const CpuTarget &target;
  Value flat;
};

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOVECTOR_BUFFER_H
