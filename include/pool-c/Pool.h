/* Compiles MLIR in this process, and runs its functions on the caller's arrays.
 *
 * A function that can fail returns null on success, and otherwise an error for
 * the caller to destroy. Any number of threads may use a module at once. */

#ifndef POOL_C_POOL_H
#define POOL_C_POOL_H

#include "pool-c/Array.h"
#include "pool-c/Runtime.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct PoolError PoolError;
typedef struct PoolModule PoolModule;
typedef struct PoolFunction PoolFunction;

POOL_EXPORT const char *poolErrorGetMessage(const PoolError *error);
POOL_EXPORT void poolErrorDestroy(PoolError *error);

/* Compiles MLIR text or bytecode. `sourceName` appears in diagnostics. `target`
 * is "cpu", "reference", "vulkan", or "vulkan:" and the choice of a device.
 * `isa` is "host", or one that this CPU has of "sse4.2", "avx2", "avx512" and
 * "neon". Null means the first in each list. */
POOL_EXPORT PoolError *poolModuleCompile(const char *source, size_t sourceSize,
                                         const char *sourceName,
                                         const char *target, const char *isa,
                                         PoolModule **module);
/* Also ends the life of the module's functions, and of all that they return. */
POOL_EXPORT void poolModuleDestroy(PoolModule *module);

/* The public functions, in the order of the source. Null past the last. */
POOL_EXPORT const PoolFunction *poolModuleGetFunction(const PoolModule *module,
                                                      size_t position);
/* Null if there is none of that name. */
POOL_EXPORT const PoolFunction *poolModuleFindFunction(const PoolModule *module,
                                                       const char *name);

POOL_EXPORT const char *poolFunctionGetName(const PoolFunction *function);
POOL_EXPORT size_t poolFunctionGetNumArguments(const PoolFunction *function);
POOL_EXPORT size_t poolFunctionGetNumResults(const PoolFunction *function);

/* Describes an argument or a result, which must exist, as an array without
 * data. A size is -1 where only the run time knows it. */
POOL_EXPORT PoolKind poolFunctionGetArgumentType(const PoolFunction *function,
                                                 size_t position,
                                                 PoolArray *type);
POOL_EXPORT PoolKind poolFunctionGetResultType(const PoolFunction *function,
                                               size_t position,
                                               PoolArray *type);

/* Checks the arguments and writes the sizes of all results, one after another.
 * `sizes` must have room for the sum of their ranks. */
POOL_EXPORT PoolError *poolFunctionGetResultSizes(const PoolFunction *function,
                                                  const PoolArray *arguments,
                                                  size_t numArguments,
                                                  int64_t *sizes);

/* Checks all the arrays and runs the function. A result must not overlap any
 * other array, and a memref only other memrefs. After an error, the contents of
 * the results are unspecified. */
POOL_EXPORT PoolError *poolFunctionRun(const PoolFunction *function,
                                       const PoolArray *arguments,
                                       size_t numArguments,
                                       const PoolArray *results,
                                       size_t numResults);

/* Internal. How the elements of one array compare with the reference's. */
typedef struct PoolVerdict {
  int64_t unequal;
  /* Those outside their error bound. */
  int64_t wrong;
  /* Those whose bound is unknown, or as large as a typical element. */
  int64_t unbounded;
  /* The most that any of the other floats may differ by. */
  double tolerance;
  /* If one is wrong: the row-major number of the first, and what it may be. */
  int64_t firstWrong;
  char expected[128];
} PoolVerdict;

/* Internal. Runs `reference`, a function of the target "reference", and judges
 * what another target gave for the same `arguments`: its `results`, and its
 * arguments as it left them. `isGpu` allows for the accuracy of Vulkan.
 * `verdicts` must have room for each result and then each memref argument. */
POOL_EXPORT PoolError *
poolFunctionJudge(const PoolFunction *reference, int isGpu,
                  const PoolArray *arguments, const PoolArray *argumentsAfter,
                  size_t numArguments, const PoolArray *results,
                  size_t numResults, PoolVerdict *verdicts);

#ifdef __cplusplus
}
#endif

#endif // POOL_C_POOL_H
