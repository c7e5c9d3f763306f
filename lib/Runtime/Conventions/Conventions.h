// What the two implementations of the CPU runtime must agree on: the shared
// library that the JIT calls (Runtime/Threads), and the copy that is compiled
// into an object file (Target/ObjectFile/InlineRuntime.h).

#ifndef POOL_LIB_RUNTIME_CONVENTIONS_CONVENTIONS_H
#define POOL_LIB_RUNTIME_CONVENTIONS_CONVENTIONS_H

#include <cstdint>

namespace mlir::pool {

/// x86's floating-point control register, MXCSR, as a process starts with it:
/// round to the nearest, keep subnormals, and trap on no exception.
inline constexpr uint32_t kDefaultMxcsr = 0x1F80;
/// The bits of MXCSR that only record past exceptions, and change no result.
inline constexpr uint32_t kMxcsrFlags = 0x3F;

/// The message of a failed `poolAllocate`, where `{}` stands for the size.
inline constexpr const char *kOutOfMemoryFormat =
    "out of memory for a temporary buffer of {} bytes";

} // namespace mlir::pool

#endif // POOL_LIB_RUNTIME_CONVENTIONS_CONVENTIONS_H
