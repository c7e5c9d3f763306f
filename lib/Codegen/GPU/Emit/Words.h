// Moves the bits of any scalar in 32-bit words.

#ifndef POOL_LIB_CODEGEN_GPU_EMIT_WORDS_H
#define POOL_LIB_CODEGEN_GPU_EMIT_WORDS_H

#include "Dialect/Utils/Loops.h"

namespace mlir::pool::shader {

inline constexpr int64_t kWordBytes = 4;

/// The size of a `scalar` type in a kernel, where an `index` needs 32 bits.
int64_t getBytes(Type scalar);
/// The bits of `scalar` as one or two words, the low word first. A scalar of
/// under 32 bits is in the low bits of its word.
Values toWords(IRBuilder &b, Value scalar);
/// The scalar of `type` whose bits are at the start of `words`.
Value fromWords(IRBuilder &b, ValueRange words, Type type);
/// The i32 or i64 `index` as an `index`, or a negative number if it needs over
/// 31 bits.
Int narrowIndex(IRBuilder &b, Value index);
/// The scalars in `value`, which is one scalar or a vector.
Values splitLanes(IRBuilder &b, Value value);
/// The inverse of `splitLanes`.
Value joinLanes(IRBuilder &b, ValueRange scalars);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_EMIT_WORDS_H
