// RUN: pool-opt %s --pool-to-core | FileCheck %s

// An average of integers of 32 or 64 bits is the true mean, with halves rounded away from zero.

!s1 = !pool.shape<1>

// Elements of 32 bits are summed in i64. Half the count is added away from zero.
// CHECK-LABEL: @of_32_bits(
// CHECK: pool.reduce_window <addi>
// CHECK: arith.extsi %{{.*}} : i32 to i64
// CHECK: ^bb0(%[[SUM:.*]]: i64, %{{.*}}: index)
// CHECK-DAG: %[[LOWER:.*]] = arith.subi %[[SUM]], %[[HALF:.*]] : i64
// CHECK-DAG: %[[HIGHER:.*]] = arith.addi %[[SUM]], %[[HALF]]
// CHECK: %[[AWAY:.*]] = arith.select %{{.*}}, %[[LOWER]], %[[HIGHER]]
// CHECK: arith.divsi %[[AWAY]]
// CHECK: arith.trunci %{{.*}} : i64 to i32
// CHECK-NOT: pool.reduce_window
func.func @of_32_bits(%x: tensor<1x10x4xi32>) -> tensor<1x3x4xi32> {
  %size = pool.const_shape [3] : !s1
  %y = pool.avg_pool_to_size %x, %size : (tensor<1x10x4xi32>, !s1) -> tensor<1x3x4xi32>
  return %y : tensor<1x3x4xi32>
}

// One op sums the lower halves of 64-bit elements. Another sums the upper halves, and divides both.
// CHECK-LABEL: @of_64_bits(
// CHECK: %[[LOWER_SUMS:.*]] = pool.reduce_window <addi>
// CHECK: arith.andi %{{.*}}, %c4294967295_i64
// CHECK: %[[MEANS:.*]] = pool.reduce_window <addi>
// CHECK: arith.shrsi %{{.*}}, %c32_i64
// CHECK: tensor.extract %[[LOWER_SUMS]]
// CHECK: arith.floordivsi
// CHECK: arith.divui
// CHECK: return %[[MEANS]]
func.func @of_64_bits(%x: tensor<1x10x4xi64>) -> tensor<1x3x4xi64> {
  %size = pool.const_shape [3] : !s1
  %y = pool.avg_pool_to_size %x, %size : (tensor<1x10x4xi64>, !s1) -> tensor<1x3x4xi64>
  return %y : tensor<1x3x4xi64>
}
