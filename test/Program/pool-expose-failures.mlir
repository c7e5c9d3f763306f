// RUN: pool-opt %s --pool-expose-failures | FileCheck %s

!x = tensor<8xi32>
!y = tensor<4xi32>

// CHECK-LABEL: @epilogue
// CHECK: %[[SUMS:.*]] = pool.reduce_window <addi>
// CHECK-NOT: epilogue
// CHECK: linalg.generic {{.*}} ins(%[[SUMS]] :
// CHECK: arith.divsi
func.func @epilogue(%x: !x, %y: !y, %n: i32) -> !y {
  %z = pool.reduce_window <addi> ins(%x : !x) outs(%y : !y) dims [0]
      window [2] strides [2] dilations [1] pads [0, 0] epilogue {
  ^bb0(%sum: i32, %taps: index):
    %quotient = arith.divsi %sum, %n : i32
    pool.yield %quotient : i32
  } -> !y
  return %z : !y
}

// CHECK-LABEL: @prologue
// CHECK: %[[FLAGS:.*]] = pool.reduce_window <maxui> {{.*}} window [2] strides [2]
// CHECK: linalg.generic {{.*}} outs(%[[FLAGS]] : tensor<4xi8>)
// CHECK: pool.check {{.*}} division by zero
// CHECK: pool.reduce_window <addi>
func.func @prologue(%x: !x, %y: !y, %n: i32) -> !y {
  %z = pool.reduce_window <addi> ins(%x : !x) outs(%y : !y) dims [0]
      window [2] strides [2] dilations [1] pads [0, 0] prologue {
  ^bb0(%tap: i32):
    %quotient = arith.divsi %n, %tap : i32
    pool.yield %quotient : i32
  } -> !y
  return %z : !y
}

// No window is empty, and the table has an entry for each position.
// CHECK-LABEL: @cannot_fail
// CHECK-NOT: linalg.generic
func.func @cannot_fail(%x: !x, %y: !y, %table: !y) -> !y {
  %z = pool.reduce_window <addi> ins(%x : !x) outs(%y : !y) dims [0]
      window [3] strides [2] dilations [1] pads [1, 0] epilogue {
  ^bb0(%sum: i32, %taps: index):
    %count = arith.index_cast %taps : index to i32
    %mean = arith.divsi %sum, %count : i32
    %i = pool.position 0
    %bias = tensor.extract %table[%i] : !y
    %biased = arith.addi %mean, %bias : i32
    pool.yield %biased : i32
  } -> !y
  return %z : !y
}
