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

#ifdef __cplusplus
}
#endif

#endif // POOL_C_RUNTIME_H
