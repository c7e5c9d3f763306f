// REQUIRES: mlir-23
// RUN: pool-opt %s --pool-to-tosa -o %t
// RUN: FileCheck %s --input-file %t --implicit-check-not='= pool.' --implicit-check-not='= arith.' \
// RUN:   --implicit-check-not=tensor.dim
// RUN: mlir-opt %t --tosa-validate=strict-op-spec-alignment -o /dev/null

!s1 = !pool.shape<1>
!s2 = !pool.shape<2>
!s4 = !pool.shape<4>

module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.1.draft",
    level = "8k", profiles = [pro_int, pro_fp], extensions = [dynamic, shape]>} {

// Global pooling of dynamic sizes has the whole input as its kernel.
// CHECK-LABEL: @global(
// CHECK: %[[HEIGHT:.*]] = tosa.dim %arg0 {axis = 1
// CHECK: %[[WIDTH:.*]] = tosa.dim %arg0 {axis = 2
// CHECK: %[[KERNEL:.*]] = tosa.concat_shape %[[HEIGHT]], %[[WIDTH]] :
// CHECK: tosa.max_pool2d_adaptive %arg0, %[[KERNEL]], {{.*}} {nan_mode = IGNORE}
func.func @global(%x: tensor<1x?x?x4xf32>) -> tensor<1x1x1x4xf32> {
  %one = pool.const_shape [1, 1] : !s2
  %y = pool.max_pool_to_size %x, %one ignore_nan : (tensor<1x?x?x4xf32>, !s2) -> tensor<1x1x1x4xf32>
  return %y : tensor<1x1x1x4xf32>
}

// Shape ops and index arithmetic become TOSA's shape ops. With `pool.exact_fit`, no input is left
// over, so it needs no slice. A zero point that was read from a tensor is that tensor again.
// CHECK-LABEL: @computed_window(
// CHECK: %[[HEIGHT:.*]] = tosa.dim %arg0 {axis = 1
// CHECK: %[[HALF:.*]] = tosa.div_floor_shape %[[HEIGHT]]
// CHECK: %[[SIZES:.*]] = tosa.concat_shape %[[HALF]], %[[HEIGHT]] :
// CHECK: %[[KERNEL:.*]] = tosa.min_shape %[[SIZES]]
// CHECK-NOT: tosa.slice
// CHECK: tosa.avg_pool2d_adaptive %arg0, %arg1, %{{[0-9]+}}, %[[KERNEL]], %[[KERNEL]], %{{.*}} {acc_type = i32}
func.func @computed_window(%x: tensor<1x?x8x4xi8>, %zps: tensor<1xi8>) -> tensor<1x?x?x4xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %height = tensor.dim %x, %c1 : tensor<1x?x8x4xi8>
  %half = arith.divui %height, %c2 : index
  %sizes = pool.make_shape %half, %height : !s2
  %limit = pool.const_shape [4, 4] : !s2
  %kernel = pool.min_shape %sizes, %limit : !s2
  %pad = pool.const_shape [0, 0, 0, 0] : !s4
  %narrow = tensor.extract %zps[%c0] : tensor<1xi8>
  %zp = arith.extsi %narrow : i8 to i32
  %y = pool.avg_pool %x, %kernel, %kernel, %pad input_zp %zp {pool.exact_fit}
      : (tensor<1x?x8x4xi8>, !s2, !s2, !s4, i32) -> tensor<1x?x?x4xi8>
  return %y : tensor<1x?x?x4xi8>
}

// With a stride on a dynamic size, the rows that no window reads are sliced off at run time. The
// window is still constant, so the attribute form will do.
// CHECK-LABEL: @left_over_rows(
// CHECK: %[[USED:.*]] = tosa.min_shape
// CHECK: %[[SIZE:.*]] = tosa.concat_shape %{{[0-9]+}}, %[[USED]],
// CHECK: %[[SLICE:.*]] = tosa.slice %arg0, %{{[0-9]+}}, %[[SIZE]] :
// CHECK: tosa.max_pool2d %[[SLICE]]
func.func @left_over_rows(%x: tensor<1x?x8x4xf32>) -> tensor<1x?x4x4xf32> {
  %two = pool.const_shape [2, 2] : !s2
  %pad = pool.const_shape [0, 0, 0, 0] : !s4
  %y = pool.max_pool %x, %two, %two, %pad : (tensor<1x?x8x4xf32>, !s2, !s2, !s4) -> tensor<1x?x4x4xf32>
  return %y : tensor<1x?x4x4xf32>
}

}
