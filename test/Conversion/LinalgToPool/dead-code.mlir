// RUN: pool-opt %s --linalg-to-pool | FileCheck %s

// An absorption erases what it leaves dead, which may be ops that are still on the worklist.

// Absorbing the dead consumer leaves the pooling dead too.
// CHECK-LABEL: @dead_consumer
// CHECK-NOT: linalg.
// CHECK-NOT: pool.reduce_window
// CHECK: return %arg0
func.func @dead_consumer(%x: tensor<1x6x2xf32>, %start: f32) -> tensor<1x6x2xf32> {
  %w = tensor.empty() : tensor<3xf32>
  %empty = tensor.empty() : tensor<1x4x2xf32>
  %init = linalg.fill ins(%start : f32) outs(%empty : tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  %max = linalg.pooling_nwc_max ins(%x, %w : tensor<1x6x2xf32>, tensor<3xf32>)
      outs(%init : tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  %dead = linalg.exp ins(%max : tensor<1x4x2xf32>) outs(%empty : tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  return %x : tensor<1x6x2xf32>
}

// The sum is only the destination of the maximum's consumer. Absorbing that consumer erases the
// sum before the driver reaches it.
// CHECK-LABEL: @later_pooling_dies
// CHECK-NOT: <addf>
// CHECK: pool.reduce_window <maximumf>
// CHECK: math.exp
// CHECK-NOT: <addf>
// CHECK-NOT: linalg.
func.func @later_pooling_dies(%x: tensor<1x6x2xf32>) -> tensor<1x4x2xf32> {
  %w = tensor.empty() : tensor<3xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x4x2xf32>
  %max = linalg.pooling_nwc_max ins(%x, %w : tensor<1x6x2xf32>, tensor<3xf32>)
      outs(%zeros : tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  %sum = linalg.pooling_nwc_sum ins(%x, %w : tensor<1x6x2xf32>, tensor<3xf32>)
      outs(%zeros : tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  %y = linalg.exp ins(%max : tensor<1x4x2xf32>) outs(%sum : tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  return %y : tensor<1x4x2xf32>
}

// Cancelling the dead transpose back erases the pooling that is being rewritten.
// CHECK-LABEL: @dead_transpose
// CHECK-NOT: pool.reduce_window
// CHECK: return
func.func @dead_transpose(%x: tensor<1x2x6xf32>) {
  %w = tensor.empty() : tensor<3xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x4x2xf32>
  %there = tensor.empty() : tensor<1x6x2xf32>
  %back = tensor.empty() : tensor<1x2x4xf32>
  %last = linalg.transpose ins(%x : tensor<1x2x6xf32>) outs(%there : tensor<1x6x2xf32>) permutation = [0, 2, 1]
  %sum = linalg.pooling_nwc_sum ins(%last, %w : tensor<1x6x2xf32>, tensor<3xf32>)
      outs(%zeros : tensor<1x4x2xf32>) -> tensor<1x4x2xf32>
  %dead = linalg.transpose ins(%sum : tensor<1x4x2xf32>) outs(%back : tensor<1x2x4xf32>) permutation = [0, 2, 1]
  return
}

// The branch only gives the consumer its destination, and goes with the unused op inside it.
// CHECK-LABEL: @unused_op_in_a_dead_branch
// CHECK-NOT: scf.if
// CHECK: pool.reduce_window
// CHECK: arith.negf
!pooled = tensor<1x4x2xf32>
func.func @unused_op_in_a_dead_branch(%x: tensor<1x6x2xf32>, %y: !pooled, %v: tensor<4xf32>,
                                      %total: tensor<f32>, %condition: i1) -> !pooled {
  %w = tensor.empty() : tensor<3xf32>
  %zeros = arith.constant dense<0.0> : !pooled
  %sum = linalg.pooling_nwc_sum ins(%x, %w : tensor<1x6x2xf32>, tensor<3xf32>) outs(%zeros : !pooled) -> !pooled
  %into = scf.if %condition -> !pooled {
    %unused = linalg.dot ins(%v, %v : tensor<4xf32>, tensor<4xf32>) outs(%total : tensor<f32>) -> tensor<f32>
    scf.yield %y : !pooled
  } else {
    scf.yield %zeros : !pooled
  }
  %negated = linalg.negf ins(%sum : !pooled) outs(%into : !pooled) -> !pooled
  return %negated : !pooled
}

// A block that is never reached is left alone. An op there may use its own result.
// CHECK-LABEL: @unreachable
// CHECK: linalg.pooling_nwc_sum
func.func @unreachable(%x: tensor<1x6x2xf32>, %w: tensor<3xf32>, %value: f32) {
  return
^never:
  %filled = linalg.fill ins(%value : f32) outs(%filled : !pooled) -> !pooled
  %sum = linalg.pooling_nwc_sum ins(%x, %w : tensor<1x6x2xf32>, tensor<3xf32>) outs(%filled : !pooled) -> !pooled
  return
}

// Poison is no number that a pad value or an epilogue could hold, so neither op is absorbed.
// CHECK-LABEL: @poison
// CHECK: %[[PADDED:.*]] = tensor.pad
// CHECK: %[[FILLED:.*]] = linalg.fill
// CHECK: pool.reduce_window <addf> ins(%[[PADDED]] : {{.*}} outs(%[[FILLED]] : {{.*}} accumulate
func.func @poison(%x: tensor<1x5x2xf32>, %w: tensor<3xf32>, %y: !pooled) -> !pooled {
  %poison = ub.poison : f32
  %padded = tensor.pad %x low[0, 0, 0] high[0, 1, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %poison : f32
  } : tensor<1x5x2xf32> to tensor<1x6x2xf32>
  %filled = linalg.fill ins(%poison : f32) outs(%y : !pooled) -> !pooled
  %sum = linalg.pooling_nwc_sum ins(%padded, %w : tensor<1x6x2xf32>, tensor<3xf32>) outs(%filled : !pooled) -> !pooled
  return %sum : !pooled
}
