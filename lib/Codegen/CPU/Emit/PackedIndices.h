// Packs a tap and its index into one i64, such that the greatest of those
// numbers stands for the tap that wins. Taps can then be combined in any order
// and more than once, which the strategies that share work rely on.
//
//   bits 63..32   a key that sorts like the tap; both zeros have the same
//   bits 31..1    its index, counted up if later taps win a tie, or else down
//   bit 0         the sign of a float

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_PACKEDINDICES_H
#define POOL_LIB_CODEGEN_CPU_EMIT_PACKEDINDICES_H

#include "pool/Dialect/IR/Int.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool::cpu {

/// The greatest index that can be packed.
inline constexpr int64_t kMostPackedIndex = INT32_MAX - 1;
/// What stands for no tap. It is less than any packed one.
inline constexpr int64_t kNoPackedTap = INT64_MIN;

/// Packs the vector `values`, of the accumulator type of `op`, which has at
/// most 32 bits, with the i32 `indices`.
Value packTaps(IRBuilder &b, ReduceWindowOp op, Value values, Value indices);

/// The inverse of `packTaps`, which gives the values and the indices.
std::pair<Value, Value> unpackTaps(IRBuilder &b, ReduceWindowOp op,
                                   Value packed);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_EMIT_PACKEDINDICES_H
