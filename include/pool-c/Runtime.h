/* The thread pool that runs CPU kernels. Its library, libpool_runtime, does not
 * depend on LLVM. */

#ifndef POOL_C_RUNTIME_H
#define POOL_C_RUNTIME_H

#include <stdint.h>

#define POOL_EXPORT __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* Sets the most threads that kernels use, the caller's included. A count of 0
 * or less, like the default, means one for each processor, which is also the
 * most that is ever used. Results do not depend on it. */
POOL_EXPORT void poolSetNumThreads(int64_t count);
POOL_EXPORT int64_t poolGetNumThreads(void);

/* A kernel's work on the items from `begin` up to, but not including, `end`.
 * `captures` is the kernel's own data, which a thread pool passes on. */
typedef void (*PoolTask)(int64_t begin, int64_t end, void *captures);

/* A thread pool. It must call `task` on disjoint ranges that cover 0 to
 * `count`, on any threads, and return when all are done. */
typedef void (*PoolParallelFor)(void *pool, int64_t count, PoolTask task,
                                void *captures);

/* The runtime's own thread pool, as a `PoolParallelFor`. It ignores `pool`. */
POOL_EXPORT void poolRunOnThreads(void *pool, int64_t count, PoolTask task,
                                  void *captures);

/* Makes the JIT's kernels run on the host's thread pool, `parallelFor`, which
 * is passed `pool`. This applies only to kernels that the current thread calls.
 * A null `parallelFor` selects the runtime's own pool again. */
POOL_EXPORT void poolSetThreadPool(PoolParallelFor parallelFor, void *pool);

#ifdef __cplusplus
}
#endif

#endif // POOL_C_RUNTIME_H
