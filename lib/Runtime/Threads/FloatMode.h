// Switches a thread to the default floating-point mode, so that results do not
// depend on the rounding or the flushing of subnormals that a host has chosen.

#ifndef POOL_LIB_RUNTIME_THREADS_FLOATMODE_H
#define POOL_LIB_RUNTIME_THREADS_FLOATMODE_H

#include "Runtime/Conventions/Conventions.h"

#include <cfenv>
#include <cstdint>

namespace mlir::pool {

/// While this lives, its thread rounds to the nearest, keeps subnormals and
/// traps on no exception. Then the thread gets its own mode back.
class DefaultFloatMode {
public:
  DefaultFloatMode() : switches(!isKnownToBeDefault()) {
    if (!switches)
      return;
    std::fegetenv(&saved);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatMode(const DefaultFloatMode &) = delete;
  DefaultFloatMode &operator=(const DefaultFloatMode &) = delete;
  ~DefaultFloatMode() {
    if (switches)
      std::fesetenv(&saved);
  }

private:
  /// On x86, `fesetenv` takes as long as a small kernel. Reading the two
  /// control registers is much quicker, and usually shows that no switch is
  /// needed.
  static bool isKnownToBeDefault() {
#ifdef __x86_64__
    constexpr uint16_t kDefaultX87Control = 0x37F;
    uint16_t x87Control = 0;
    asm volatile("fnstcw %0" : "=m"(x87Control));
    return x87Control == kDefaultX87Control &&
           (__builtin_ia32_stmxcsr() & ~kMxcsrFlags) == kDefaultMxcsr;
#else
    return false;
#endif
  }

  const bool switches;
  std::fenv_t saved;
};

} // namespace mlir::pool

#endif // POOL_LIB_RUNTIME_THREADS_FLOATMODE_H
