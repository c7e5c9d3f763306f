// RUN: pool-opt %s --pool-to-linalg | FileCheck %s
// RUN: pool-opt %s --pool-to-linalg | mlir-opt -o /dev/null

// The ops that indexing maps cannot express become `scf` loops.

!s1 = !pool.shape<1>
!s2 = !pool.shape<2>

// The bounds of a bin are computed from the position.
// CHECK-LABEL: @bins(
// CHECK: linalg.generic
// CHECK: %[[I:.*]] = linalg.index 1
// CHECK: %[[SCALED:.*]] = arith.muli %[[I]], %c9
// CHECK: %[[START:.*]] = arith.divui %[[SCALED]], %c4
// CHECK: scf.for %[[TAP:[a-z0-9]+]] =
// CHECK: %[[AT:.*]] = arith.addi %[[START]], %[[TAP]]
// CHECK: tensor.extract %arg0[%{{.*}}, %[[AT]], %{{.*}}]
func.func @bins(%x: tensor<1x9x4xf32>) -> tensor<1x4x4xf32> {
  %size = pool.const_shape [4] : !s1
  %y = pool.max_pool_to_size %x, %size
      : (tensor<1x9x4xf32>, !s1) -> tensor<1x4x4xf32>
  return %y : tensor<1x4x4xf32>
}

// The loops carry the winner and its index. A tap wins if it is greater, or if it is the first.
// CHECK-LABEL: @indices(
// CHECK: scf.for {{.*}} iter_args(%[[BEST:[a-z0-9]+]] = %c-128_i8, %[[INDEX:[a-z0-9]+]] = %c-1)
// CHECK: %[[TAP:.*]] = tensor.extract %arg0
// CHECK-DAG: %[[GREATER:.*]] = arith.cmpi sgt, %[[TAP]], %[[BEST]]
// CHECK-DAG: %[[FIRST:.*]] = arith.cmpi slt, %[[INDEX]], %c0
// CHECK: %[[WINS:.*]] = arith.ori %[[GREATER]], %[[FIRST]]
// CHECK: arith.select %[[WINS]], %[[TAP]], %[[BEST]]
// CHECK: arith.select %[[WINS]], %{{.*}}, %[[INDEX]]
func.func @indices(%x: tensor<1x9x4xi8>) -> (tensor<1x4x4xi8>, tensor<1x4x4xi64>) {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y, %indices = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x9x4xi8>, !s1, !s1, !s2) -> (tensor<1x4x4xi8>, tensor<1x4x4xi64>)
  return %y, %indices : tensor<1x4x4xi8>, tensor<1x4x4xi64>
}

// An f32 sum of up to 4096 taps is a named op.
// CHECK-LABEL: @short_sum(
// CHECK: linalg.pooling_nwc_sum
func.func @short_sum(%x: tensor<1x4096x4xf32>) -> tensor<1x1x4xf32> {
  %kernel = pool.const_shape [4096] : !s1
  %stride = pool.const_shape [1] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y = pool.avg_pool %x, %kernel, %stride, %pad
      : (tensor<1x4096x4xf32>, !s1, !s1, !s2) -> tensor<1x1x4xf32>
  return %y : tensor<1x1x4xf32>
}

// A longer one is accumulated in f64, since linalg adds one tap after another.
// CHECK-LABEL: @long_sum(
// CHECK: scf.for
// CHECK: arith.addf %{{.*}} : f64
// CHECK: arith.truncf %{{.*}} : f64 to f32
func.func @long_sum(%x: tensor<1x4097x4xf32>) -> tensor<1x1x4xf32> {
  %kernel = pool.const_shape [4097] : !s1
  %stride = pool.const_shape [1] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y = pool.avg_pool %x, %kernel, %stride, %pad
      : (tensor<1x4097x4xf32>, !s1, !s1, !s2) -> tensor<1x1x4xf32>
  return %y : tensor<1x1x4xf32>
}

// A memref cannot be padded, so the loop skips the padding. The pad value and the old output are
// added after it.
// CHECK-LABEL: @padded_memref(
// CHECK: linalg.generic {{.*}} outs(%arg1
// CHECK-NEXT: ^bb0(%[[OLD:.*]]: i32)
// CHECK: scf.for
// CHECK: memref.load %arg0
// CHECK: arith.muli %arg2,
// CHECK: %[[SUM:.*]] = arith.addi %[[OLD]],
// CHECK: linalg.yield %[[SUM]]
func.func @padded_memref(%x: memref<4xi32>, %y: memref<4xi32>, %value: i32) {
  pool.reduce_window <addi> ins(%x : memref<4xi32>) outs(%y : memref<4xi32>) dims [0]
      window [3] strides [1] dilations [1] pads [1, 1] pad_value(%value : i32) accumulate
  return
}

// Explicit padding would change which of +0 and -0 comes first.
// CHECK-LABEL: @ties_with_pad_value(
// CHECK-NOT: tensor.pad
// CHECK: scf.for
func.func @ties_with_pad_value(%x: tensor<4xf32>, %value: f32) -> tensor<4xf32> {
  %r = pool.reduce_window <maximumf> ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) dims [0]
      window [3] strides [1] dilations [1] pads [1, 1] pad_value(%value : f32) ties first -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// A scatter zeroes its output. It then splits each index that lies in the plane into a row and a
// column.
// CHECK-LABEL: @scatter(
// CHECK: linalg.fill
// CHECK-COUNT-2: scf.for
// CHECK: %[[INDEX:.*]] = arith.index_cast
// CHECK: arith.cmpi slt, %[[INDEX]], %c24
// CHECK: scf.if
// CHECK-DAG: %[[COLUMN:.*]] = arith.remui %[[INDEX]], %c6
// CHECK-DAG: %[[REST:.*]] = arith.divui %[[INDEX]], %c6
// CHECK-DAG: %[[ROW:.*]] = arith.remui %[[REST]], %c4
// CHECK-DAG: %[[VALUE:.*]] = tensor.extract %arg0
// CHECK: tensor.insert %[[VALUE]] into %{{.*}}[%[[ROW]], %[[COLUMN]]]
func.func @scatter(%x: tensor<2x3xf32>, %indices: tensor<2x3xi64>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %r = pool.scatter ins(%x, %indices : tensor<2x3xf32>, tensor<2x3xi64>) outs(%y : tensor<4x6xf32>)
      dims [0, 1] -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}

// `scatter_add` adds to what the output already holds.
// CHECK-LABEL: @scatter_add(
// CHECK: scf.if
// CHECK-DAG: %[[VALUE:.*]] = memref.load %arg0
// CHECK-DAG: %[[OLD:.*]] = memref.load %arg2
// CHECK: %[[SUM:.*]] = arith.addf %[[OLD]], %[[VALUE]]
// CHECK: memref.store %[[SUM]], %arg2
func.func @scatter_add(%x: memref<3xf32>, %indices: memref<3xi64>, %y: memref<6xf32>) {
  pool.scatter_add ins(%x, %indices : memref<3xf32>, memref<3xi64>) outs(%y : memref<6xf32>) dims [0]
  return
}

// In the gradient of an average, each element sums its shares of the windows around it.
// CHECK-LABEL: @spread(
// CHECK: linalg.generic {{.*}} : tensor<1x9x4xf32>)
// CHECK: scf.for %[[WINDOW:[a-z0-9]+]] =
// CHECK: tensor.extract %arg0[%{{.*}}, %[[WINDOW]], %{{.*}}]
// CHECK: arith.addf
func.func @spread(%x: tensor<1x4x4xf32>) -> tensor<1x9x4xf32> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %size = pool.const_shape [9] : !s1
  %y = pool.avg_pool_grad %x, %kernel, %stride, %pad size %size
      : (tensor<1x4x4xf32>, !s1, !s1, !s2, !s1) -> tensor<1x9x4xf32>
  return %y : tensor<1x9x4xf32>
}
