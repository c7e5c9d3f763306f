/* Compiles MLIR in this process, and runs its functions on the caller's arrays.
 *
 * A function that can fail returns null on success, and otherwise an error for
 * the caller to destroy. Any number of threads may use a module at once. */

#ifndef POOL_C_POOL_H
#define POOL_C_POOL_H

#include "pool-c/Array.h"
#include "pool-c/Runtime.h"
#include "pool-c/Vulkan.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct PoolError PoolError;
typedef struct PoolModule PoolModule;
typedef struct PoolFunction PoolFunction;

/* What went wrong. A later release may add kinds. */
typedef enum PoolErrorKind {
  /* The source does not compile, or the target or the isa is not known. */
  PoolErrorKindCompile,
  /* The code cannot be loaded: the process lacks a symbol that it uses, or the
   * Vulkan device cannot be opened or cannot take its kernels. */
  PoolErrorKindLoad,
  /* An array that was passed as an argument does not fit the function, or the
   * number of arguments is wrong. */
  PoolErrorKindArgument,
  /* An array that was passed for a result cannot take it, or the number of such
   * arrays is wrong. */
  PoolErrorKindResult,
  /* The function failed while it ran: a run-time check failed, memory ran out,
   * or the device was lost. */
  PoolErrorKindRun
} PoolErrorKind;

/* The strings of an error are never null, and last until it is destroyed. */

/* The whole message, for people. Its wording may change between releases. */
POOL_EXPORT const char *poolErrorGetMessage(const PoolError *error);
POOL_EXPORT PoolErrorKind poolErrorGetKind(const PoolError *error);
/* The label of the constraint that failed, such as "kernel", or an empty
 * string. docs/spec.md lists the labels. A constraint has the same label
 * whether it fails at compile time or at run time. */
POOL_EXPORT const char *poolErrorGetLabel(const PoolError *error);
/* What is wrong, without the parts of the message that say where: for example
 * "expected a kernel of at least 1 on spatial axis 0, found 0". If the message
 * holds several diagnostics, this and the other fields describe the first
 * error. */
POOL_EXPORT const char *poolErrorGetDetail(const PoolError *error);
/* The line of the op at fault in the source, counted from 1, or 0 if unknown.
 */
POOL_EXPORT int64_t poolErrorGetLine(const PoolError *error);
/* The position of the argument or the result at fault, or -1 if there is none.
 */
POOL_EXPORT int64_t poolErrorGetPosition(const PoolError *error);
POOL_EXPORT void poolErrorDestroy(PoolError *error);

/* Compiles MLIR text or bytecode, and loads it. `sourceName` appears in
 * diagnostics, and may be null.
 *
 * `target` is "cpu", "reference", "vulkan", or "vulkan:" followed by a device's
 * number or part of its name. Null means "cpu".
 *
 * `isa` limits CPU code to "sse4.2", "avx2", "avx512" or "neon", which this CPU
 * must have. Null or "host" lets it use all that this CPU has.
 *
 * The code is kept on disk, in the folder POOL_CACHE_DIR or else the user's
 * cache folder, and a later call with the same arguments only loads it. An
 * empty POOL_CACHE_DIR turns that off. */
POOL_EXPORT PoolError *poolModuleCompile(const char *source, size_t sourceSize,
                                         const char *sourceName,
                                         const char *target, const char *isa,
                                         PoolModule **module);
/* After this, the module's functions, and the names and types that they
 * returned, must not be used. */
POOL_EXPORT void poolModuleDestroy(PoolModule *module);

/* Returns the public function at `position`, counted in the order of the
 * source, or null if there are not that many. */
POOL_EXPORT const PoolFunction *poolModuleGetFunction(const PoolModule *module,
                                                      size_t position);
/* Returns the public function called `name`, or null if there is none. */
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
 * other array. A memref argument may overlap other memrefs, but nothing else.
 * After an error, the contents of the results are unspecified. */
POOL_EXPORT PoolError *poolFunctionRun(const PoolFunction *function,
                                       const PoolArray *arguments,
                                       size_t numArguments,
                                       const PoolArray *results,
                                       size_t numResults);

/* Internal, down to `poolFunctionEnqueue`. These keep Python's arrays on the
 * device that the JIT uses for a `target` such as "vulkan". Each is like its
 * namesake in pool-c/Vulkan.h, but also safe in a forked child. */
POOL_EXPORT PoolError *poolDeviceCreateBuffer(const char *target, size_t bytes,
                                              PoolVulkanBuffer **buffer);
POOL_EXPORT void poolDeviceDestroyBuffer(PoolVulkanBuffer *buffer);
POOL_EXPORT PoolError *poolDeviceWriteBuffer(PoolVulkanBuffer *buffer,
                                             const void *data, size_t bytes);
POOL_EXPORT PoolError *poolDeviceReadBuffer(const PoolVulkanBuffer *buffer,
                                            void *data, size_t bytes);
POOL_EXPORT PoolError *poolDeviceGetCounts(const char *target,
                                           PoolVulkanCounts *counts);
/* Two targets name the same device if they get the same number. */
POOL_EXPORT PoolError *poolDeviceGetNumber(const char *target, int *number);
/* Waits for every device. */
POOL_EXPORT PoolError *poolDeviceFinish(void);
POOL_EXPORT PoolError *
poolFunctionGetResultSizesOnDevice(const PoolFunction *function,
                                   const PoolVulkanArray *arguments,
                                   size_t numArguments, int64_t *sizes);
POOL_EXPORT PoolError *poolFunctionEnqueue(const PoolFunction *function,
                                           const PoolVulkanArray *arguments,
                                           size_t numArguments,
                                           const PoolVulkanArray *results,
                                           size_t numResults);

/* Internal. Like `poolModuleCompile` for the "host", but returns null unless
 * the cache on disk has the code. */
POOL_EXPORT PoolModule *poolModuleLoadCached(const char *source,
                                             size_t sourceSize,
                                             const char *sourceName,
                                             const char *target);

/* Internal. Receives `size` bytes of text, which last until it returns. */
typedef void (*PoolTextCallback)(const char *text, size_t size, void *userData);

/* Internal. Lowers the helper ops that Python's ONNX backend writes to public
 * ops, and on success calls `receive` once with the resulting MLIR text. */
POOL_EXPORT PoolError *poolLowerOnnxOps(const char *source, size_t sourceSize,
                                        PoolTextCallback receive,
                                        void *userData);

/* Internal, for `pool-run --tune`. The first gives JSON with the schedules that
 * each op under the function `entry` can take. The second gives the source with
 * one schedule, or an empty string for none, for each op by its number in that
 * list. */
POOL_EXPORT PoolError *poolListSchedules(const char *source, size_t sourceSize,
                                         const char *entry, const char *target,
                                         PoolTextCallback receive,
                                         void *userData);
POOL_EXPORT PoolError *poolApplySchedules(const char *source, size_t sourceSize,
                                          const char *const *schedules,
                                          size_t numSchedules,
                                          PoolTextCallback receive,
                                          void *userData);

/* Internal. How the elements of one array compare with the reference's. Each
 * element has an error bound: the values that a correct compiler may give. */
typedef struct PoolVerdict {
  /* The number of elements that differ from the reference's. */
  int64_t unequal;
  /* The number of elements that lie outside their error bound. */
  int64_t wrong;
  /* The number of elements whose error bound is of no use, because it is
   * unknown or as large as a typical element. */
  int64_t unbounded;
  /* The widest error bound among the floats that have a useful one. */
  double tolerance;
  /* If `wrong` is not 0: the row-major index of the first wrong element, and a
   * description of the values that it may have. */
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
