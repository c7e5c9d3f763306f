/* Runs the object file that pool-compile makes of stem.mlir. With THREADS
 * defined, it needs libpool_runtime. */

#include "stem.h"

#ifdef THREADS
#include "pool-c/Runtime.h"
#endif

#include <stdio.h>

enum { Batch = 2 };
static float x[Batch][112][112][64], y[Batch][56][56][64];

int main(void) {
  PoolContext context = {0};
#ifdef THREADS
  context.parallelFor = poolRunOnThreads;
#endif
  x[1][111][111][63] = 7;
  if (pool_stem(***x, Batch, ***y, Batch, &context) != 0) {
    fprintf(stderr, "%s\n", context.message);
    return 1;
  }
  printf("The last output is %g\n", y[1][55][55][63]);
  return 0;
}
