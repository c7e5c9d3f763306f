// RUN: pool-opt %s --pool-to-core | FileCheck %s
// Each can also be exported, so that stock MLIR reads it.
// RUN: pool-opt %s --pool-to-linalg | mlir-opt -o /dev/null

// Each gradient is built from `pool.scatter_add`, `pool.spread` and `pool.reduce_window`.

!s1 = !pool.shape<1>
!s2 = !pool.shape<2>
!s3 = !pool.shape<3>
!s4 = !pool.shape<4>

// The gradient of a maximum adds each element at its index, after a check of the indices.
// CHECK-LABEL: @maximum(
// CHECK: pool.check {{.*}} [index-range] expected indices from -1 to 8,
// CHECK: pool.scatter_add ins(%arg0, %arg1 {{.*}} : tensor<1x9x4xf32>) dims [1]
func.func @maximum(%x: tensor<1x4x4xf32>, %indices: tensor<1x4x4xi64>) -> tensor<1x9x4xf32> {
  %size = pool.const_shape [9] : !s1
  %y = pool.max_pool_grad %x, %indices, %size
      : (tensor<1x4x4xf32>, tensor<1x4x4xi64>, !s1) -> tensor<1x9x4xf32>
  return %y : tensor<1x9x4xf32>
}

// Narrow floats are added up in f32. The two conversions are poolings with windows of one tap.
// CHECK-LABEL: @narrow_maximum(
// CHECK: %[[WIDE:.*]] = pool.reduce_window <addf> ins(%arg0 {{.*}} window [1]
// CHECK: arith.extf
// CHECK: %[[SUMS:.*]] = pool.scatter_add ins(%[[WIDE]], %arg1 {{.*}} : tensor<1x9x4xf32>)
// CHECK: pool.reduce_window <addf> ins(%[[SUMS]] {{.*}} window [1]
// CHECK: arith.truncf
func.func @narrow_maximum(%x: tensor<1x4x4xf16>, %indices: tensor<1x4x4xi64>) -> tensor<1x9x4xf16> {
  %size = pool.const_shape [9] : !s1
  %y = pool.max_pool_grad %x, %indices, %size
      : (tensor<1x4x4xf16>, tensor<1x4x4xi64>, !s1) -> tensor<1x9x4xf16>
  return %y : tensor<1x9x4xf16>
}

// The gradient of an average spreads one axis at a time, from the innermost, with f32 in between.
// `window` lists the kernel, the stride, the dilation and the two pads.
// CHECK-LABEL: @average(
// CHECK: %[[ROWS:.*]] = pool.spread ins(%arg0 {{.*}} : tensor<1x5x7x4xf32>) dim 2 window[%c2{{(_[0-9]+)?}}, %c1{{(_[0-9]+)?}}, %c3{{(_[0-9]+)?}}, %c2{{(_[0-9]+)?}}, %c3{{(_[0-9]+)?}}] {count_include_pad, overhang}
// CHECK: pool.spread ins(%[[ROWS]] {{.*}} : tensor<1x9x7x4xf16>) dim 1 window[%c3{{(_[0-9]+)?}}, %c2{{(_[0-9]+)?}}, %c1{{(_[0-9]+)?}}, %c1{{(_[0-9]+)?}}, %c0{{(_[0-9]+)?}}] {count_include_pad, overhang}
func.func @average(%x: tensor<1x5x9x4xf16>) -> tensor<1x9x7x4xf16> {
  %kernel = pool.const_shape [3, 2] : !s2
  %stride = pool.const_shape [2, 1] : !s2
  %pad = pool.const_shape [1, 0, 2, 3] : !s4
  %dilation = pool.const_shape [1, 3] : !s2
  %size = pool.const_shape [9, 7] : !s2
  %y = pool.avg_pool_grad %x, %kernel, %stride, %pad dilation %dilation size %size ceil_mode count_include_pad
      : (tensor<1x5x9x4xf16>, !s2, !s2, !s4, !s2, !s2) -> tensor<1x9x7x4xf16>
  return %y : tensor<1x9x7x4xf16>
}

// A fixed divisor is applied on one axis only.
// CHECK-LABEL: @divisor(
// CHECK: pool.spread {{.*}} dim 2 {{.*}} {divisor = 5 : i64}
// CHECK: pool.spread {{.*}} dim 1 {{.*}} {divisor = 1 : i64}
func.func @divisor(%x: tensor<1x2x2x4xf32>) -> tensor<1x4x4x4xf32> {
  %kernel = pool.const_shape [2, 2] : !s2
  %stride = pool.const_shape [2, 2] : !s2
  %pad = pool.const_shape [0, 0, 0, 0] : !s4
  %size = pool.const_shape [4, 4] : !s2
  %y = pool.avg_pool_grad %x, %kernel, %stride, %pad size %size divisor 5
      : (tensor<1x2x2x4xf32>, !s2, !s2, !s4, !s2) -> tensor<1x4x4x4xf32>
  return %y : tensor<1x4x4x4xf32>
}

// Bins of equal size are spread as a window. Uneven bins and a single bin are not.
// CHECK-LABEL: @average_to_size(
// CHECK: pool.spread {{.*}} dim 3 ->
// CHECK: pool.spread {{.*}} dim 2 ->
// CHECK: pool.spread {{.*}} dim 1 window[%c3{{(_[0-9]+)?}}, %c3{{(_[0-9]+)?}}, %c1{{(_[0-9]+)?}}, %c0{{(_[0-9]+)?}}, %c0{{(_[0-9]+)?}}] ->
func.func @average_to_size(%x: tensor<1x2x2x1x4xf32>) -> tensor<1x6x5x7x4xf32> {
  %size = pool.const_shape [6, 5, 7] : !s3
  %y = pool.avg_pool_to_size_grad %x, %size
      : (tensor<1x2x2x1x4xf32>, !s3) -> tensor<1x6x5x7x4xf32>
  return %y : tensor<1x6x5x7x4xf32>
}

// The gradient of an L2 norm is x * spread(dy / y), and 0 where the norm is 0.
// CHECK-LABEL: @l2_norm(
// CHECK: %[[SHARES:.*]] = pool.reduce_window <addf> ins(%arg1 {{.*}} window [3] strides [2]
// CHECK: %[[DY:.*]] = tensor.extract %arg0
// CHECK: %[[Y:.*]] = math.sqrt %[[SUM:[a-z0-9]+]]
// CHECK: %[[SHARE:.*]] = arith.divf %[[DY]], %[[Y]]
// CHECK: %[[IS_ZERO:.*]] = arith.cmpf oeq, %[[SUM]], %[[ZERO:[a-z_0-9]+]]
// CHECK: arith.select %[[IS_ZERO]], %[[ZERO]], %[[SHARE]]
// CHECK: %[[SUMS:.*]] = pool.spread ins(%[[SHARES]] {{.*}} {divisor = 1 : i64}
// CHECK: pool.reduce_window <addf> ins(%arg1 {{.*}} window [1]
// CHECK: tensor.extract %[[SUMS]]
// CHECK: %[[PRODUCT:.*]] = arith.mulf
// CHECK: %[[NEGATED:.*]] = arith.negf %[[PRODUCT]]
// CHECK: %[[NEGATIVE:.*]] = arith.cmpf olt
// CHECK: arith.select %[[NEGATIVE]], %[[NEGATED]], %[[PRODUCT]]
func.func @l2_norm(%x: tensor<1x4x4xf32>, %point: tensor<1x9x4xf32>) -> tensor<1x9x4xf32> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y = pool.lp_pool_grad %x, %kernel, %stride, %pad at %point p(2.0)
      : (tensor<1x4x4xf32>, !s1, !s1, !s2, tensor<1x9x4xf32>) -> tensor<1x9x4xf32>
  return %y : tensor<1x9x4xf32>
}

// The gradient of an unpooling reads the flattened plane at each index. An index of -1 reads in
// bounds, and gives 0.
// CHECK-LABEL: @unpool(
// CHECK: pool.check {{.*}} [index-range] expected indices from -1 to 23,
// CHECK: %[[PLANES:.*]] = tensor.collapse_shape %arg0 {{.*}} into tensor<1x24x4xf32>
// CHECK: pool.reduce_window <addi> ins(%arg1
// CHECK: %[[LOW:.*]] = arith.maxsi %[[INDEX:[0-9]+]], %c0
// CHECK: %[[PLACE:.*]] = arith.minsi %[[LOW]], %c23
// CHECK: %[[FOUND:.*]] = tensor.extract %[[PLANES]][%{{.*}}, %[[PLACE]], %{{.*}}]
// CHECK: %[[VALID:.*]] = arith.cmpi sge, %[[INDEX]], %c0
// CHECK: arith.select %[[VALID]], %[[FOUND]],
func.func @unpool(%x: tensor<1x4x6x4xf32>, %indices: tensor<1x2x3x4xi64>) -> tensor<1x2x3x4xf32> {
  %size = pool.const_shape [2, 3] : !s2
  %y = pool.max_unpool_grad %x, %indices, %size
      : (tensor<1x4x6x4xf32>, tensor<1x2x3x4xi64>, !s2) -> tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}
