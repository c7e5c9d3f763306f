// An error has the same fields on every target. Each line of the output is
// "kind | label | line | position | detail".
//
// REQUIRES: jit
// RUN: pool-errors-test cpu | FileCheck %s
// RUN: pool-errors-test reference | FileCheck %s
// RUN: %if vulkan %{ pool-errors-test vulkan:llvmpipe | FileCheck %s %}

#include "pool-c/Pool.h"

#include <stdio.h>
#include <string.h>

// clang-format off
// The op is on line 3. Its kernel is the constant `%c`, or the argument `%k`.
#define SOURCE(type, kernel) \
  "!x = tensor<4x1x" type "> !y = tensor<?x1x" type "> !s = !pool.shape<1>\n" \
  "func.func @f(%x: !x, %k: !s) -> !y { %c = pool.const_shape [0] : !s %p = pool.const_shape [0, 0] : !pool.shape<2>\n" \
  "  %y = pool.max_pool %x, " kernel ", %k, %p : (!x, !s, !s, !pool.shape<2>) -> !y\n" \
  "  return %y : !y }"

static void report(PoolError *error) {
  static const char *const kKinds[] = {"compile", "load", "argument", "result", "run"};
  if (!error) {
    puts("ok");
    return;
  }
  printf("%s | %s | %d | %d | %s\n", kKinds[poolErrorGetKind(error)], poolErrorGetLabel(error),
         (int)poolErrorGetLine(error), (int)poolErrorGetPosition(error), poolErrorGetDetail(error));
  poolErrorDestroy(error);
}

static PoolModule *compile(const char *source, const char *target) {
  PoolModule *module = NULL;
  report(poolModuleCompile(source, strlen(source), NULL, target, NULL, &module));
  return module;
}

int main(int argc, char **argv) {
  const char *target = argv[argc - 1];
  // CHECK: compile | kernel | 3 | -1 | expected a kernel of at least 1 on spatial axis 0, found 0{{$}}
  compile(SOURCE("f32", "%c"), target);
  // CHECK-NEXT: compile | element-type | 3 | -1 | expected
  compile(SOURCE("i3", "%k"), target);
  // CHECK-NEXT: compile | shape-size | 2 | -1 | expected a shape of 1 to 64 extents
  compile("\n!s = !pool.shape<65>", target);
  // Text that only looks like a label is not one.
  // CHECK-NEXT: compile | | 1 | -1 | unregistered operation 'pool.[kernel] expected'
  compile("\"pool.[kernel] expected\"() : () -> ()", target);
  // CHECK-NEXT: compile | | 0 | -1 | expected the target to be
  compile("", "abacus");
  // CHECK-NEXT: load | | 0 | -1 | the function 'nowhere' is called
  compile("func.func private @nowhere() func.func @f() { call @nowhere() : () -> () return }", "cpu");

  // CHECK-NEXT: ok
  PoolModule *module = compile(SOURCE("f32", "%k"), target);
  const PoolFunction *function = poolModuleFindFunction(module, "f");
  float x[4] = {0}, y[2];
  int64_t kernel = 2, one = 1, inputSizes[] = {4, 1}, outputSizes[] = {2, 1};
  PoolArray arguments[] = {{x, "f32", 2, inputSizes}, {&kernel, "i64", 1, &one}};
  PoolArray result = {y, "f32", 2, outputSizes};
  // CHECK-NEXT: ok
  report(poolFunctionRun(function, arguments, 2, &result, 1));
  // CHECK-NEXT: argument | | 0 | -1 | 'f' has 2 arguments, but got 1
  report(poolFunctionRun(function, arguments, 1, &result, 1));
  kernel = 4;
  // CHECK-NEXT: result | | 0 | 0 | must be 1x1xf32, but is 2x1xf32
  report(poolFunctionRun(function, arguments, 2, &result, 1));
  kernel = 0;
  // CHECK-NEXT: run | kernel | 3 | -1 | expected a kernel of at least 1 on spatial axis 0, found 0{{$}}
  report(poolFunctionRun(function, arguments, 2, &result, 1));
  // CHECK-NEXT: run | kernel | 3 | -1 | expected a kernel
  report(poolFunctionGetResultSizes(function, arguments, 2, outputSizes));
  arguments[1].elementType = "i32";
  // CHECK-NEXT: argument | | 0 | 1 | must be 1xi64, but is 1xi32
  report(poolFunctionRun(function, arguments, 2, &result, 1));

  poolModuleDestroy(module);
  return 0;
}
