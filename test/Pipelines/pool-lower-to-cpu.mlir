// RUN: pool-opt %s --pool-lower-to-cpu=isa=avx2 | FileCheck %s --implicit-check-not=poolParallelFor
// RUN: pool-opt %s --pool-lower-to-cpu="isa=avx2 threads" | FileCheck %s --check-prefix=THREADS
// RUN: pool-opt %s --pool-lower-to-cpu=isa=avx2 --dump-pass-pipeline -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ORDER

// The whole module becomes the LLVM dialect. A function keeps its name, and allocates its results.
// CHECK-LABEL: llvm.func @pool(
// CHECK: llvm.call @malloc
// CHECK: llvm.call @pool.task(
// CHECK: llvm.func internal @pool.task(
// CHECK: vector<8xf32>

// THREADS: llvm.call @poolParallelFor(

// Three faults of upstream's are avoided by the order of the passes alone. It folds some ops
// wrongly, its deallocation refuses an op with two regions such as `pool.reduce_window`, and the
// simplification of deallocations reads ops that it has folded away.
// ORDER-NOT: canonicalize
// ORDER: pool-avoid-upstream-faults
// ORDER: pool-to-vector
// ORDER: pool-deallocate,
// ORDER-NEXT: pool-canonicalize
// ORDER-NEXT: buffer-deallocation-simplification

func.func @pool(%x: tensor<1x8x8x16xf32>) -> tensor<1x4x4x16xf32> {
  %two = pool.const_shape [2, 2] : !pool.shape<2>
  %none = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  %y = pool.max_pool %x, %two, %two, %none
      : (tensor<1x8x8x16xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x16xf32>
  return %y : tensor<1x4x4x16xf32>
}
