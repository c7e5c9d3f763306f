// What the schedules and the emitters need to know about a CPU.

#ifndef POOL_LIB_CODEGEN_CPU_CPUTARGET_H
#define POOL_LIB_CODEGEN_CPU_CPUTARGET_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Types.h"

namespace mlir::pool {

inline constexpr int64_t kCacheLineBytes = 64;

struct CpuTarget {
  /// The name that the `isa` option of the passes gives this target.
  StringLiteral isa;
  /// The LLVM name of a CPU that has this instruction set and no more.
  StringLiteral baselineCpu;
  /// The width of a vector register, and the number of them.
  int64_t vectorBits;
  int64_t registers;
  /// The width of the narrowest element for which the CPU has a fast masked
  /// load, and a fast masked store.
  int64_t maskedLoadBits;
  int64_t maskedStoreBits;
  /// Whether one instruction does `arith.maximumf`.
  bool hasIeeeMaximum;
  /// The sizes of the L1 and L2 data caches of one core.
  int64_t l1Bytes;
  int64_t l2Bytes;
  /// The bytes that a core typically moves in a cycle from the last-level
  /// cache.
  int64_t sharedCacheBandwidth;

  /// Looks up a target by its `isa`, or this CPU by "host". Reports an error at
  /// `location` for any other name.
  static FailureOr<CpuTarget> get(StringRef isa, Location location);
  static const CpuTarget &getHost();

  /// The number of elements of `type` in a register.
  int64_t getLanes(Type type) const {
    return vectorBits / type.getIntOrFloatBitWidth();
  }
  /// Whether this process can run code for this target.
  bool runsOnHost() const;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_CPUTARGET_H
