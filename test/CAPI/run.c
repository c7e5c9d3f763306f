// REQUIRES: jit
// RUN: pool-capi-test | FileCheck %s

#include "pool-c/Pool.h"

#include <stdio.h>
#include <string.h>

static const char kSource[] =
    "func.func @halve(%x: tensor<?x1xf32>, %k: !pool.shape<1>) -> "
    "tensor<?x1xf32> {\n"
    "  %pad = pool.const_shape [0, 0] : !pool.shape<2>\n"
    "  %y = pool.max_pool %x, %k, %k, %pad : (tensor<?x1xf32>, "
    "!pool.shape<1>,\n"
    "      !pool.shape<1>, !pool.shape<2>) -> tensor<?x1xf32>\n"
    "  return %y : tensor<?x1xf32>\n"
    "}\n";

static void report(PoolError *error) {
  puts(error ? poolErrorGetMessage(error) : "ok");
  poolErrorDestroy(error);
}

int main(void) {
  PoolModule *module = NULL;
  // CHECK: bad.mlir:1:1: error: custom op 'nonsense' is unknown
  report(poolModuleCompile("nonsense", 8, "bad.mlir", NULL, NULL, &module));
  // CHECK: expected the target to be cpu, vulkan or reference, found 'tpu'
  report(poolModuleCompile("", 0, NULL, "tpu", NULL, &module));
  // CHECK-NEXT: ok
  report(
      poolModuleCompile(kSource, strlen(kSource), NULL, NULL, NULL, &module));

  const PoolFunction *function = poolModuleFindFunction(module, "halve");
  PoolArray type;
  PoolKind kind = poolFunctionGetArgumentType(function, 0, &type);
  // CHECK-NEXT: halve: 2 -> 1, tensor 1 of -1 x 1 f32, others 0
  printf("%s: %d -> %d, tensor %d of %d x %d %s, others %d\n",
         poolFunctionGetName(function),
         (int)poolFunctionGetNumArguments(function),
         (int)poolFunctionGetNumResults(function), kind == PoolKindTensor,
         (int)type.sizes[0], (int)type.sizes[1], type.elementType,
         poolModuleGetFunction(module, 1) ||
             poolModuleFindFunction(module, "double"));

  float x[] = {1, 5, -2, -3, 7, 0};
  float y[3];
  int64_t kernel = 2, one = 1, inputSizes[] = {6, 1}, outputSizes[2];
  PoolArray arguments[] = {{x, "f32", 2, inputSizes},
                           {&kernel, "i64", 1, &one}};
  PoolArray result = {y, "f32", 2, outputSizes};
  // CHECK-NEXT: ok
  report(poolFunctionGetResultSizes(function, arguments, 2, outputSizes));
  // CHECK-NEXT: ok
  report(poolFunctionRun(function, arguments, 2, &result, 1));
  // CHECK-NEXT: 3 x 1: 5 -2 7
  printf("%d x %d: %g %g %g\n", (int)outputSizes[0], (int)outputSizes[1], y[0],
         y[1], y[2]);

  // CHECK-NEXT: 'halve' has 2 arguments, but got 1
  report(poolFunctionRun(function, arguments, 1, &result, 1));
  result.data = x + 2;
  // CHECK-NEXT: result 0 of 'halve' overlaps an argument or another result
  report(poolFunctionRun(function, arguments, 2, &result, 1));
  result.data = (char *)y + 1;
  // CHECK-NEXT: result 0 of 'halve' is not aligned
  report(poolFunctionRun(function, arguments, 2, &result, 1));
  kernel = 3;
  // CHECK-NEXT: result 0 of 'halve' must be 2x1xf32, but is 3x1xf32
  report(poolFunctionRun(function, arguments, 2, &result, 1));
  kernel = 0;
  // CHECK-NEXT: at line 3, column 8: [kernel] expected a kernel of at least 1
  report(poolFunctionRun(function, arguments, 2, &result, 1));
  arguments[0].elementType = "i32";
  // CHECK-NEXT: argument 0 of 'halve' must be ?x1xf32, but is 6x1xi32
  report(poolFunctionRun(function, arguments, 2, &result, 1));

  poolModuleDestroy(module);
  return 0;
}
