// The functions that generated code calls.

#ifndef POOL_LIB_RUNTIME_THREADS_RUNTIME_H
#define POOL_LIB_RUNTIME_THREADS_RUNTIME_H

#include "pool-c/Runtime.h"

#include <string>
#include <unordered_set>

/// The state of one call of an entry point.
struct PoolCall {
  /// Why the call failed.
  std::string message;
  /// The buffers that the call has not freed yet. A call that fails returns at
  /// once, and leaves them to the destructor.
  std::unordered_set<void *> allocations;

  PoolCall() = default;
  PoolCall(const PoolCall &) = delete;
  PoolCall &operator=(const PoolCall &) = delete;
  POOL_EXPORT ~PoolCall();
};

extern "C" {

/// Runs `task` on ranges that cover `0 .. count`, each in the default
/// floating-point mode, and waits for them.
POOL_EXPORT void poolParallelFor(int64_t count, PoolTask task, void *captures);

/// Sets the call's message to `format`, with `values` in place of each `{}`.
POOL_EXPORT void poolFail(PoolCall *call, const char *format,
                          const int64_t *values, int64_t valueCount);

/// Allocates a temporary buffer. If there is no memory, this returns null and
/// sets the call's message.
POOL_EXPORT void *poolAllocate(PoolCall *call, int64_t bytes);
POOL_EXPORT void poolFree(PoolCall *call, void *memory);
}

#endif // POOL_LIB_RUNTIME_THREADS_RUNTIME_H
