// RUN: pool-opt %s --pool-to-core | FileCheck %s

// An average of integers rounds as TOSA does. The size of the window decides the type of the sum,
// and which of three divisions with that rounding is used.

!s1 = !pool.shape<1>
!s2 = !pool.shape<2>

// At most 128 bytes are summed in i16, and divided in fixed point with 23 bits of fraction. The
// reciprocal is rounded up. A mean without zero points needs no clamp.
// CHECK-LABEL: @fixed_point(
// CHECK: arith.extsi %{{.*}} : i8 to i16
// CHECK: ^bb0(%[[SUM:.*]]: i16, %[[TAPS:.*]]: index)
// CHECK-DAG: arith.maxsi %[[TAPS]], %c1
// CHECK-DAG: arith.constant 0x4B000000 : f32
// CHECK-DAG: %[[TRUNCATED:.*]] = arith.fptosi
// CHECK-DAG: %[[WIDE:.*]] = arith.extsi %[[SUM]]
// CHECK-DAG: %[[RECIPROCAL:.*]] = arith.addi %[[TRUNCATED]], %c1_i32
// CHECK: %[[QUOTIENT:.*]] = arith.muli %[[WIDE]], %[[RECIPROCAL]]
// CHECK: %[[ROUNDED:.*]] = arith.addi %[[QUOTIENT]], %c4194304_i32
// CHECK: %[[MEAN:.*]] = arith.shrsi %[[ROUNDED]], %c23_i32
// CHECK-NEXT: arith.trunci %[[MEAN]] : i32 to i8
func.func @fixed_point(%x: tensor<1x128x4xi8>) -> tensor<1x1x4xi8> {
  %size = pool.const_shape [1] : !s1
  %y = pool.avg_pool_to_size %x, %size
      : (tensor<1x128x4xi8>, !s1) -> tensor<1x1x4xi8>
  return %y : tensor<1x1x4xi8>
}

// One more tap needs i32. A sum of up to 2^18 is divided in f32, with a reciprocal that is
// slightly too large.
// CHECK-LABEL: @in_f32(
// CHECK: arith.extsi %{{.*}} : i8 to i32
// CHECK: arith.constant 1.00000095 : f32
// CHECK: arith.mulf
// CHECK: arith.addf
// CHECK: arith.fptosi
// CHECK-NOT: arith.divui
func.func @in_f32(%x: tensor<1x129x4xi8>) -> tensor<1x1x4xi8> {
  %size = pool.const_shape [1] : !s1
  %y = pool.avg_pool_to_size %x, %size
      : (tensor<1x129x4xi8>, !s1) -> tensor<1x1x4xi8>
  return %y : tensor<1x1x4xi8>
}

// A larger sum takes TOSA's own formula, in i64.
// CHECK-LABEL: @as_tosa(
// CHECK-NOT: arith.divf
// CHECK: math.ctlz
// CHECK: arith.shli %c1073741825_i64
// CHECK: arith.divui
// CHECK: arith.shli %c536870912_i64
// CHECK: arith.addi %{{.*}}, %c30_i64
// CHECK: arith.shrsi
func.func @as_tosa(%x: tensor<1x1025x4xi8>) -> tensor<1x1x4xi8> {
  %size = pool.const_shape [1] : !s1
  %y = pool.avg_pool_to_size %x, %size
      : (tensor<1x1025x4xi8>, !s1) -> tensor<1x1x4xi8>
  return %y : tensor<1x1x4xi8>
}

// A window of dynamic size is summed in i64, and gets both divisions and a choice between them.
// CHECK-LABEL: @dynamic(
// CHECK: %[[SMALL:.*]] = arith.cmpi sle, %{{.*}}, %c4{{(_[0-9]+)?}} :
// CHECK: pool.yield %{{.*}} : i64
// CHECK: %[[CHEAP:.*]] = arith.fptosi
// CHECK: arith.divui
// CHECK: arith.select %[[SMALL]], %[[CHEAP]],
func.func @dynamic(%x: tensor<1x?x4xi16>) -> tensor<1x1x4xi16> {
  %size = pool.const_shape [1] : !s1
  %y = pool.avg_pool_to_size %x, %size
      : (tensor<1x?x4xi16>, !s1) -> tensor<1x1x4xi16>
  return %y : tensor<1x1x4xi16>
}

// The input's zero point is subtracted from each tap. The output's is added to the mean, which is
// then clamped.
// CHECK-LABEL: @zero_points(
// CHECK: %[[TAP:.*]] = arith.extsi %{{.*}} : i8 to i16
// CHECK: %[[IN:.*]] = arith.trunci %arg1
// CHECK: arith.subi %[[TAP]], %[[IN]]
// CHECK: epilogue {
// CHECK: %[[OUT:.*]] = arith.trunci %arg2
// CHECK: %[[SHIFTED:.*]] = arith.addi %{{.*}}, %[[OUT]]
// CHECK: %[[LOW:.*]] = arith.maxsi %[[SHIFTED]], %c-128_i16
// CHECK: arith.minsi %[[LOW]], %c127_i16
func.func @zero_points(%x: tensor<1x9x4xi8>, %in: i32, %out: i32) -> tensor<1x4x4xi8> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y = pool.avg_pool %x, %kernel, %stride, %pad input_zp %in output_zp %out
      : (tensor<1x9x4xi8>, !s1, !s1, !s2, i32, i32) -> tensor<1x4x4xi8>
  return %y : tensor<1x4x4xi8>
}

// Unsigned taps are zero-extended. With a fixed divisor, the quotient may be out of range, so it
// is clamped.
// CHECK-LABEL: @unsigned_with_divisor(
// CHECK: arith.extui %{{.*}} : i8 to i16
// CHECK: arith.sitofp %c2_i32
// CHECK: %[[LOW:.*]] = arith.maxsi %{{.*}}, %c0_i32
// CHECK: arith.minsi %[[LOW]], %c255_i32
func.func @unsigned_with_divisor(%x: tensor<1x9x4xui8>) -> tensor<1x4x4xui8> {
  %kernel = pool.const_shape [3] : !s1
  %stride = pool.const_shape [2] : !s1
  %pad = pool.const_shape [0, 0] : !s2
  %y = pool.avg_pool %x, %kernel, %stride, %pad divisor 2
      : (tensor<1x9x4xui8>, !s1, !s1, !s2) -> tensor<1x4x4xui8>
  return %y : tensor<1x4x4xui8>
}
