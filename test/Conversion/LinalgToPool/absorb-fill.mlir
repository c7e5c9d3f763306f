// RUN: pool-opt %s --linalg-to-pool | FileCheck %s

// A core op absorbs a destination that holds one value, and then stops accumulating.

!in = tensor<1x6x2xf32>
!window = tensor<3xf32>
!out = tensor<1x4x2xf32>

// The combiner's identity leaves no trace.
// CHECK-LABEL: @identity(
// CHECK-NOT: linalg.fill
// CHECK: %[[EMPTY:.*]] = tensor.empty()
// CHECK: pool.reduce_window <maximumf> {{.*}} outs(%[[EMPTY]] {{.*}} pads [0, 0] ->
func.func @identity(%x: !in, %w: !window) -> !out {
  %value = arith.constant 0xFF800000 : f32
  %empty = tensor.empty() : !out
  %init = linalg.fill ins(%value : f32) outs(%empty : !out) -> !out
  %r = linalg.pooling_nwc_max ins(%x, %w : !in, !window) outs(%init : !out) -> !out
  return %r : !out
}

// Any other value is combined in the epilogue.
// CHECK-LABEL: @other_constant(
// CHECK: %[[ZERO:.*]] = arith.constant 0.0
// CHECK: pads [0, 0] epilogue {
// CHECK-NEXT: ^bb0(%[[MAXIMUM:.*]]: f32,
// CHECK-NEXT: arith.maximumf %[[ZERO]], %[[MAXIMUM]]
func.func @other_constant(%x: !in, %w: !window) -> !out {
  %value = arith.constant 0.0 : f32
  %empty = tensor.empty() : !out
  %init = linalg.fill ins(%value : f32) outs(%empty : !out) -> !out
  %r = linalg.pooling_nwc_max ins(%x, %w : !in, !window) outs(%init : !out) -> !out
  return %r : !out
}

// A sum that starts from +0 never gives -0, so the sign of a zero among its partial sums is free.
// CHECK-LABEL: @positive_zero(
// CHECK: pads [0, 0] nsz epilogue {
func.func @positive_zero(%x: !in, %w: !window) -> !out {
  %value = arith.constant 0.0 : f32
  %empty = tensor.empty() : !out
  %init = linalg.fill ins(%value : f32) outs(%empty : !out) -> !out
  %r = linalg.pooling_nwc_sum ins(%x, %w : !in, !window) outs(%init : !out) -> !out
  return %r : !out
}

// A sum that starts from -0, which is the identity, must keep that sign.
// CHECK-LABEL: @negative_zero(
// CHECK: pads [0, 0] ->
func.func @negative_zero(%x: !in, %w: !window) -> !out {
  %value = arith.constant -0.0 : f32
  %empty = tensor.empty() : !out
  %init = linalg.fill ins(%value : f32) outs(%empty : !out) -> !out
  %r = linalg.pooling_nwc_sum ins(%x, %w : !in, !window) outs(%init : !out) -> !out
  return %r : !out
}

// A run-time value may be -0 too.
// CHECK-LABEL: @splat(
// CHECK-NOT: tensor.splat
// CHECK: pads [0, 0] epilogue {
// CHECK: arith.addf %arg2,
func.func @splat(%x: !in, %w: !window, %value: f32) -> !out {
  %init = tensor.splat %value : !out
  %r = linalg.pooling_nwc_sum ins(%x, %w : !in, !window) outs(%init : !out) -> !out
  return %r : !out
}

// StableHLO broadcasts a 0-D constant.
// CHECK-LABEL: @broadcast(
// CHECK-NOT: linalg.broadcast
// CHECK: pads [0, 0] ->
func.func @broadcast(%x: !in, %w: !window) -> !out {
  %value = arith.constant dense<0x7F800000> : tensor<f32>
  %empty = tensor.empty() : !out
  %init = linalg.broadcast ins(%value : tensor<f32>) outs(%empty : !out) dimensions = [0, 1, 2]
  %r = linalg.pooling_nwc_min ins(%x, %w : !in, !window) outs(%init : !out) -> !out
  return %r : !out
}

// The sizes of a dynamic destination are read from before the fill, so that the fill can go.
// CHECK-LABEL: @dynamic(
// CHECK-NOT: linalg.fill
// CHECK: %[[EMPTY:.*]] = tensor.empty(%arg2)
// CHECK: outs(%[[EMPTY]]
func.func @dynamic(%x: !in, %w: !window, %size: index) -> tensor<1x?x2xf32> {
  %value = arith.constant -0.0 : f32
  %empty = tensor.empty(%size) : tensor<1x?x2xf32>
  %init = linalg.fill ins(%value : f32) outs(%empty : tensor<1x?x2xf32>) -> tensor<1x?x2xf32>
  %r = linalg.pooling_nwc_sum ins(%x, %w : !in, !window) outs(%init : tensor<1x?x2xf32>) -> tensor<1x?x2xf32>
  return %r : tensor<1x?x2xf32>
}

// Not absorbed: the elements differ.
// CHECK-LABEL: @not_uniform(
// CHECK: outs(%cst {{.*}} accumulate ->
func.func @not_uniform(%x: !in, %w: !window) -> !out {
  %init = arith.constant dense<[[[0.0, 1.0], [0.0, 0.0], [0.0, 0.0], [0.0, 0.0]]]> : !out
  %r = linalg.pooling_nwc_sum ins(%x, %w : !in, !window) outs(%init : !out) -> !out
  return %r : !out
}

// Not absorbed: the generic sets only every other element.
// CHECK-LABEL: @partial_fill(
// CHECK: %[[INIT:.*]] = linalg.generic
// CHECK: outs(%[[INIT]] {{.*}} accumulate ->
func.func @partial_fill(%x: !in, %w: !window, %y: !out, %shape: tensor<1x2x2xf32>) -> !out {
  %zero = arith.constant 0.0 : f32
  %init = linalg.generic {iterator_types = ["parallel", "parallel", "parallel"], indexing_maps = [
      affine_map<(n, i, c) -> (n, i, c)>, affine_map<(n, i, c) -> (n, i * 2, c)>]}
      ins(%shape : tensor<1x2x2xf32>) outs(%y : !out) {
  ^bb0(%unused: f32, %old: f32):
    linalg.yield %zero : f32
  } -> !out
  %r = linalg.pooling_nwc_sum ins(%x, %w : !in, !window) outs(%init : !out) -> !out
  return %r : !out
}
