// RUN: pool-opt %s --pool-specialize-linalg | FileCheck %s --check-prefixes=CHECK,NAMED
// RUN: pool-opt %s --linalg-to-pool | FileCheck %s --check-prefixes=CHECK,LINALG
// RUN: pool-opt %s --tosa-to-pool | FileCheck %s --check-prefixes=CHECK,TOSA
// RUN: pool-opt %s --pool-to-core | FileCheck %s --check-prefixes=CHECK,FRONT

// These passes run before the run-time checks are inserted. So although they use the greedy
// driver, they fold nothing, merge no constants, and erase no op just for being dead.

!in = tensor<1x4x4x1xf32>
!out = tensor<1x1x1x1xf32>
#sum = {iterator_types = ["parallel", "reduction"], indexing_maps = [
  affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}

// Dead poolings are converted, since their sizes still have to be checked. The dead ops around
// them stay as they are.
// CHECK-LABEL: @dead
// CHECK-COUNT-2: arith.constant 7 : i32
// CHECK: arith.divsi
// CHECK: arith.xori
// CHECK: linalg.matmul
// NAMED: linalg.pooling_nwc_sum
// LINALG: pool.reduce_window <addf>
// TOSA: pool.max_pool %arg3
// FRONT: pool.reduce_window <addf>
func.func @dead(%m: tensor<?x?xf32>, %x: tensor<?xf32>, %bits: tensor<?xi32>, %image: !in) {
  %seven = arith.constant 7 : i32
  %again = arith.constant 7 : i32
  %one = arith.divsi %seven, %again : i32
  %zeros = arith.xori %bits, %bits : tensor<?xi32>
  %product = linalg.matmul ins(%m, %m : tensor<?x?xf32>, tensor<?x?xf32>) outs(%m : tensor<?x?xf32>) -> tensor<?x?xf32>
  %sums = linalg.generic #sum ins(%x, %x : tensor<?xf32>, tensor<?xf32>) outs(%x : tensor<?xf32>) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<?xf32>
  %maximum = tosa.max_pool2d %image {kernel = array<i64: 4, 4>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
      : (!in) -> !out
  %size = pool.const_shape [1, 1] : !pool.shape<2>
  %mean = pool.avg_pool_to_size %image, %size : (!in, !pool.shape<2>) -> !out
  return
}

// The product only gives the size of a window, so converting the pooling leaves it dead.
// CHECK-LABEL: @window_operand
// CHECK: linalg.matvec
// LINALG: pool.reduce_window
func.func @window_operand(%m: tensor<3x?xf32>, %v: tensor<?xf32>, %x: tensor<1x6x2xf32>, %w: tensor<3xf32>,
                          %y: tensor<1x4x2xf32>) -> tensor<1x4x2xf32> {
  %product = linalg.matvec ins(%m, %v : tensor<3x?xf32>, tensor<?xf32>) outs(%w : tensor<3xf32>) -> tensor<3xf32>
  %r = linalg.pooling_nwc_sum ins(%x, %product : tensor<1x6x2xf32>, tensor<3xf32>)
      outs(%y : tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  return %r : tensor<1x4x2xf32>
}

// A block that is never reached is neither erased nor skipped.
// CHECK-LABEL: @unreachable
// CHECK: ^bb1:
// FRONT: pool.reduce_window <maximumf>
func.func @unreachable(%image: !in, %y: !out) -> !out {
  return %y : !out
^never:
  %size = pool.const_shape [1, 1] : !pool.shape<2>
  %maximum = pool.max_pool_to_size %image, %size : (!in, !pool.shape<2>) -> !out
  return %maximum : !out
}
