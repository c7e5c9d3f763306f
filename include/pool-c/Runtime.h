/* The runtime's settings. The runtime does not depend on LLVM. */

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

/* Does the items from `begin` up to, but without, `end`. */
typedef void (*PoolTask)(int64_t begin, int64_t end, void *captures);

/* A thread pool. It must call `task` on disjoint ranges that cover 0 to
 * `count`, on any threads, and return when all are done. */
typedef void (*PoolParallelFor)(void *pool, int64_t count, PoolTask task,
                                void *captures);

/* The runtime's own thread pool. It ignores `pool`. */
POOL_EXPORT void poolRunOnThreads(void *pool, int64_t count, PoolTask task,
                                  void *captures);

/* Gives the host's thread pool the work of the JIT's kernels that this thread
 * calls from now on. Null goes back to the runtime's own. */
POOL_EXPORT void poolSetThreadPool(PoolParallelFor parallelFor, void *pool);

#ifdef __cplusplus
}
#endif

#endif // POOL_C_RUNTIME_H
