// Uses both runtimes from many threads at once. utils/sanitize.sh also runs it
// under ThreadSanitizer.
//
// REQUIRES: vulkan
// RUN: pool-compile %examples/stem.mlir --target spirv -o %t
// RUN: pool-threads-test %t | FileCheck %s
// CHECK: 0 wrong results

#include "pool-c/Runtime.h"
#include "pool-c/Vulkan.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  Callers = 4,
  Items = 100,
  Inputs = 112 * 112 * 64,
  Outputs = Inputs / 4
};

static PoolVulkanBundle *bundle;
static atomic_int wrong;

static void addOne(int64_t begin, int64_t end, void *items) {
  for (int64_t i = begin; i < end; ++i)
    ++((int *)items)[i];
}

static void addOneToRows(int64_t begin, int64_t end, void *items) {
  for (int64_t row = begin; row < end; ++row)
    poolRunOnThreads(NULL, Items / 10, addOne,
                     (int *)items + row * (Items / 10));
}

static void useThreadPool(void) {
  int items[Items] = {0};
  for (int round = 1; round <= 1000; ++round) {
    poolSetNumThreads(round % 7);
    poolRunOnThreads(NULL, Items, addOne, items);
    poolRunOnThreads(NULL, 10, addOneToRows, items);
    for (int i = 0; i < Items; ++i)
      wrong += items[i] != 2 * round;
  }
}

static void useVulkan(float value) {
  float *x = calloc(Inputs, sizeof(float)), *y = calloc(Outputs, sizeof(float));
  int64_t xSizes[] = {1, 112, 112, 64}, ySizes[] = {1, 56, 56, 64};
  PoolVulkanArray input = {{x, "f32", 4, xSizes}, NULL};
  PoolVulkanArray output = {{y, "f32", 4, ySizes}, NULL};
  x[0] = value;
  for (int round = 0; round < 4; ++round) {
    wrong += poolVulkanRun(bundle, "stem", &input, 1, &output, 1, NULL) ||
             y[0] != value;
    wrong += !poolVulkanRun(bundle, "missing", &input, 1, &output, 1, NULL);
  }
  free(x);
  free(y);
}

static void *work(void *value) {
  useThreadPool();
  useVulkan(*(float *)value);
  return NULL;
}

int main(int argc, char **argv) {
  PoolVulkanDevice *device = NULL;
  const char *problem = poolVulkanOpenDevice("llvmpipe", &device);
  if (!problem)
    problem = poolVulkanLoadBundle(device, argv[argc - 1], &bundle);
  if (problem) {
    puts(problem);
    return 1;
  }
  pthread_t callers[Callers];
  float values[Callers] = {1, 2, 3, 4};
  for (int i = 0; i < Callers; ++i)
    pthread_create(&callers[i], NULL, work, &values[i]);
  for (int i = 0; i < Callers; ++i)
    pthread_join(callers[i], NULL);
  poolVulkanDestroyBundle(bundle);
  poolVulkanCloseDevice(device);
  printf("%d wrong results\n", wrong);
  return wrong != 0;
}
