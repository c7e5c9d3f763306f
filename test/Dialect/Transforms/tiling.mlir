// RUN: pool-opt %s --transform-interpreter --cse | FileCheck %s

// Upstream's tiling on the core op. Each op here is cut into tiles of two outputs.

// A tile reads the inputs under its windows: 2 windows of 3, with a stride of 2, cover 5. The
// schedule was for the whole op, and is dropped.
// CHECK-LABEL: @window
// CHECK: scf.for %[[FIRST:.*]] = %c0 to %c4 step %c2
// CHECK: %[[START:.*]] = arith.muli %[[FIRST]], %c2
// CHECK: %[[INPUT:.*]] = tensor.extract_slice %arg0[%[[START]], 0] [%{{.*}}, 8]
// CHECK: %[[OUTPUT:.*]] = tensor.extract_slice %{{.*}}[%[[FIRST]], 0] [2, 8]
// CHECK: pool.reduce_window <maximumf> ins(%[[INPUT]] : {{.*}} outs(%[[OUTPUT]] :
// CHECK-SAME: window [3] strides [2] dilations [1] pads [0, 0] -> tensor<2x8xf32>
func.func @window(%x: tensor<9x8xf32>, %y: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %z = pool.reduce_window <maximumf> ins(%x : tensor<9x8xf32>) outs(%y : tensor<4x8xf32>) dims [0]
      window [3] strides [2] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct>} -> tensor<4x8xf32>
  return %z : tensor<4x8xf32>
}

// Only the tiles at the ends have padding, so the pads become operands.
// CHECK-LABEL: @padding
// CHECK: pool.reduce_window {{.*}} pads [%{{.*}}, %{{.*}}] ->
func.func @padding(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %z = pool.reduce_window <addf> ins(%x : tensor<4xf32>) outs(%y : tensor<4xf32>) dims [0]
      window [3] strides [1] dilations [1] pads [1, 1] -> tensor<4xf32>
  return %z : tensor<4xf32>
}

// Bins depend on where the tile lies in the whole op.
// CHECK-LABEL: @bins
// CHECK: scf.for %[[FIRST:.*]] = %c0 to
// CHECK: tensor.extract_slice %arg0[%[[START:[0-9]+]]] [
// CHECK: pool.reduce_window {{.*}} bins tile[%[[START]], %c7, %[[FIRST]], %c4]
func.func @bins(%x: tensor<7xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %z = pool.reduce_window <addf> ins(%x : tensor<7xf32>) outs(%y : tensor<4xf32>) dims [0] bins
      -> tensor<4xf32>
  return %z : tensor<4xf32>
}

// An epilogue still sees the positions of the whole op.
// CHECK-LABEL: @position
// CHECK: scf.for %[[FIRST:.*]] = %c0 to
// CHECK: %[[IN_TILE:.*]] = pool.position 0
// CHECK: %[[WHOLE:.*]] = arith.addi %[[IN_TILE]], %[[FIRST]]
// CHECK: tensor.extract %arg2[%[[WHOLE]]]
func.func @position(%x: tensor<8xf32>, %y: tensor<4xf32>, %table: tensor<4xf32>) -> tensor<4xf32> {
  %z = pool.reduce_window <addf> ins(%x : tensor<8xf32>) outs(%y : tensor<4xf32>) dims [0]
      window [2] strides [2] dilations [1] pads [0, 0] epilogue {
  ^bb0(%sum: f32, %taps: index):
    %i = pool.position 0
    %scale = tensor.extract %table[%i] : tensor<4xf32>
    %scaled = arith.mulf %sum, %scale : f32
    pool.yield %scaled : f32
  } -> tensor<4xf32>
  return %z : tensor<4xf32>
}

// Upstream's verifier refuses a constant offset into an empty dimension, so it is an operand.
// CHECK-LABEL: @empty
// CHECK: tensor.extract_slice %arg0[%{{.*}}, %c0] [%{{.*}}, 0]
func.func @empty(%x: tensor<8x0xf32>, %y: tensor<4x0xf32>) -> tensor<4x0xf32> {
  %z = pool.reduce_window <addf> ins(%x : tensor<8x0xf32>) outs(%y : tensor<4x0xf32>) dims [0]
      window [2] strides [2] dilations [1] pads [0, 0] -> tensor<4x0xf32>
  return %z : tensor<4x0xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["pool.reduce_window"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %op tile_sizes [2]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
