// The source that `pool-compile --target metal` writes needs no compile options from its host.

// REQUIRES: metal
// RUN: rm -rf %t && pool-compile %s --target metal -o %t
// RUN: ls %t | FileCheck %s --check-prefix=FILES
// RUN: FileCheck %s --check-prefix=MANIFEST --input-file %t/manifest.json
// RUN: FileCheck %s --check-prefixes=ALL,POOL --input-file %t/kernel0.metal --implicit-check-not='<x>'
// RUN: FileCheck %s --check-prefixes=ALL,MATH --input-file %t/kernel1.metal \
// RUN:   --implicit-check-not=fast:: --implicit-check-not=mulhi --implicit-check-not=isnan

// FILES:      kernel0.metal
// FILES-NEXT: kernel1.metal
// FILES-NEXT: manifest.json

// Fast math is turned off before any code.

// ALL:      using namespace metal;
// ALL-NOT:  {{[{]}}
// ALL:      #pragma float_control(precise, on)
// ALL-NEXT: #pragma clang fp contract(off)
// ALL-NEXT: #pragma METAL fp math_mode(safe)
// ALL-NEXT: #pragma METAL fp contract(off)

// A kernel states the size of its threadgroup. Binding i is buffer(i), and the push constants are
// buffer(30). The name of a function reaches only the manifest.

// POOL:      {{\[\[}}max_total_threads_per_threadgroup(64)]]
// POOL-NEXT: kernel void kernel0({{.*}}buffer(0){{.*}}buffer(1){{.*}}buffer(30)
// MANIFEST:      "name": "../\"; #include <x>"
// MANIFEST:      "file": "kernel0.metal"
// MANIFEST:      "workgroup_size": [
// MANIFEST-NEXT:   64,
// MANIFEST:      "target": "metal"
func.func @"../\"; #include <x>"(%x: tensor<?x8x1xf32>) -> tensor<?x2x1xf32> {
  %size = pool.const_shape [2] : !pool.shape<1>
  %y = pool.max_pool_to_size %x, %size
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = direct, threads = 64>}
      : (tensor<?x8x1xf32>, !pool.shape<1>) -> tensor<?x2x1xf32>
  return %y : tensor<?x2x1xf32>
}

// Math functions are the precise ones. `isnan` and `mulhi` are replaced by functions of our own.

// MATH:     static inline uint upperProduct(uint x, uint y)
// MATH:     #define hasNanBits(x)
// MATH-DAG: hasNanBits(precise::sqrt(
// MATH-DAG: {{[=(] ?}}upperProduct({{[^u]}}
#each = affine_map<(i) -> (i)>
func.func @math(%xs: tensor<8xf32>, %ns: tensor<8xi32>) -> tensor<8xi32> {
  %empty = tensor.empty() : tensor<8xi32>
  %ys = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel"]}
      ins(%xs, %ns : tensor<8xf32>, tensor<8xi32>) outs(%empty : tensor<8xi32>) {
  ^bb0(%x: f32, %n: i32, %unused: i32):
    %root = math.sqrt %x : f32
    %is_nan = math.isnan %root : f32
    %low, %high = arith.mului_extended %n, %n : i32
    %y = arith.select %is_nan, %low, %high : i32
    linalg.yield %y : i32
  } -> tensor<8xi32>
  return %ys : tensor<8xi32>
}
