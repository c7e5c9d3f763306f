// RUN: pool-opt %s --linalg-to-pool | FileCheck %s

// A core op absorbs a `tensor.pad` of its input.

!in = tensor<1x6x2xf32>
!window = tensor<3xf32>
!out = tensor<1x4x2xf32>
#windows = {iterator_types = ["parallel", "parallel", "parallel", "reduction"], indexing_maps = [
  affine_map<(n, i, c, k) -> (n, i + k, c)>, affine_map<(n, i, c, k) -> (k)>,
  affine_map<(n, i, c, k) -> (n, i, c)>]}

// Padding with the combiner's identity needs no pad value.
// CHECK-LABEL: @identity(
// CHECK-NOT: tensor.pad
// CHECK: ins(%arg0 {{.*}} dims [1] window [3] strides [1] dilations [1] pads [1, 2] accumulate
func.func @identity(%x: tensor<1x3x2xf32>, %w: !window, %y: !out) -> !out {
  %value = arith.constant 0xFF800000 : f32
  %padded = tensor.pad %x low[0, 1, 0] high[0, 2, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %value : f32
  } : tensor<1x3x2xf32> to !in
  %r = linalg.pooling_nwc_max ins(%padded, %w : !in, !window) outs(%y : !out) -> !out
  return %r : !out
}

// Any other value becomes the pad value.
// CHECK-LABEL: @run_time_value(
// CHECK: ins(%arg0 {{.*}} pads [1, 2] pad_value(%arg3 : f32)
func.func @run_time_value(%x: tensor<1x3x2xf32>, %w: !window, %y: !out, %value: f32) -> !out {
  %padded = tensor.pad %x low[0, 1, 0] high[0, 2, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %value : f32
  } : tensor<1x3x2xf32> to !in
  %r = linalg.pooling_nwc_max ins(%padded, %w : !in, !window) outs(%y : !out) -> !out
  return %r : !out
}

// The pad value is a tap, so it goes through the prologue.
// CHECK-LABEL: @prologue(
// CHECK: %[[NINE:.*]] = arith.constant 9.0
// CHECK: pads [1, 2] pad_value(%[[NINE]] : f32)
func.func @prologue(%x: tensor<1x3x2xf32>, %w: !window, %y: !out) -> !out {
  %value = arith.constant 3.0 : f32
  %padded = tensor.pad %x low[0, 1, 0] high[0, 2, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %value : f32
  } : tensor<1x3x2xf32> to !in
  %r = linalg.generic #windows ins(%padded, %w : !in, !window) outs(%y : !out) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %square = arith.mulf %in, %in : f32
    %new = arith.addf %acc, %square : f32
    linalg.yield %new : f32
  } -> !out
  return %r : !out
}

// A padded dimension that was not pooled gets a window of one tap.
// CHECK-LABEL: @padded_channels(
// CHECK: dims [1, 2] window [3, 1] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 1]
func.func @padded_channels(%x: tensor<1x6x1xf32>, %w: !window, %y: !out, %value: f32) -> !out {
  %padded = tensor.pad %x low[0, 0, 0] high[0, 0, 1] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %value : f32
  } : tensor<1x6x1xf32> to !in
  %r = linalg.pooling_nwc_max ins(%padded, %w : !in, !window) outs(%y : !out) -> !out
  return %r : !out
}

// On a dynamic size, pads that cannot fill a window are absorbed.
// CHECK-LABEL: @dynamic(
// CHECK: ins(%arg0 {{.*}} pads [1, 1]
func.func @dynamic(%x: tensor<1x?x2xf32>, %w: !window, %y: tensor<1x?x2xf32>, %value: f32) -> tensor<1x?x2xf32> {
  %padded = tensor.pad %x low[0, 1, 0] high[0, 1, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %value : f32
  } : tensor<1x?x2xf32> to tensor<1x?x2xf32>
  %r = linalg.pooling_nwc_max ins(%padded, %w : tensor<1x?x2xf32>, !window) outs(%y : tensor<1x?x2xf32>) -> tensor<1x?x2xf32>
  return %r : tensor<1x?x2xf32>
}

// Not absorbed: with an empty input, these pads make one whole window. The core op would refuse
// that input.
// CHECK-LABEL: @pads_fill_a_window(
// CHECK: %[[PADDED:.*]] = tensor.pad
// CHECK: pool.reduce_window {{.*}} ins(%[[PADDED]] {{.*}} pads [0, 0]
func.func @pads_fill_a_window(%x: tensor<1x?x2xf32>, %w: !window, %y: tensor<1x?x2xf32>, %value: f32) -> tensor<1x?x2xf32> {
  %padded = tensor.pad %x low[0, 1, 0] high[0, 2, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %value : f32
  } : tensor<1x?x2xf32> to tensor<1x?x2xf32>
  %r = linalg.pooling_nwc_max ins(%padded, %w : tensor<1x?x2xf32>, !window) outs(%y : tensor<1x?x2xf32>) -> tensor<1x?x2xf32>
  return %r : tensor<1x?x2xf32>
}

// Not absorbed: the user asks for the copy.
// CHECK-LABEL: @nofold(
// CHECK: %[[PADDED:.*]] = tensor.pad
// CHECK: pool.reduce_window {{.*}} ins(%[[PADDED]] {{.*}} pads [0, 0]
func.func @nofold(%x: tensor<1x3x2xf32>, %w: !window, %y: !out, %value: f32) -> !out {
  %padded = tensor.pad %x nofold low[0, 1, 0] high[0, 2, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %value : f32
  } : tensor<1x3x2xf32> to !in
  %r = linalg.pooling_nwc_max ins(%padded, %w : !in, !window) outs(%y : !out) -> !out
  return %r : !out
}

// Not absorbed: the padding depends on its position.
// CHECK-LABEL: @not_one_value(
// CHECK: %[[PADDED:.*]] = tensor.pad
// CHECK: pool.reduce_window {{.*}} ins(%[[PADDED]] {{.*}} pads [0, 0]
func.func @not_one_value(%x: tensor<1x3x2xf32>, %w: !window, %y: !out) -> !out {
  %padded = tensor.pad %x low[0, 1, 0] high[0, 2, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    %0 = arith.index_cast %i : index to i32
    %value = arith.sitofp %0 : i32 to f32
    tensor.yield %value : f32
  } : tensor<1x3x2xf32> to !in
  %r = linalg.pooling_nwc_max ins(%padded, %w : !in, !window) outs(%y : !out) -> !out
  return %r : !out
}

// Not absorbed: a negative pad crops.
// CHECK-LABEL: @negative(
// CHECK: %[[PADDED:.*]] = tensor.pad
// CHECK: pool.reduce_window {{.*}} ins(%[[PADDED]] {{.*}} pads [0, 0]
func.func @negative(%x: tensor<1x7x2xf32>, %w: !window, %y: !out, %value: f32) -> !out {
  %padded = tensor.pad %x low[0, -1, 0] high[0, 0, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %value : f32
  } : tensor<1x7x2xf32> to !in
  %r = linalg.pooling_nwc_max ins(%padded, %w : !in, !window) outs(%y : !out) -> !out
  return %r : !out
}

// Only the outer of two pads is absorbed, since the op has one pad value.
// CHECK-LABEL: @two_pads(
// CHECK: %[[INNER:.*]] = tensor.pad %arg0
// CHECK-NOT: tensor.pad
// CHECK: ins(%[[INNER]] {{.*}} pads [0, 2] pad_value(%arg4 : f32)
func.func @two_pads(%x: tensor<1x3x2xf32>, %w: !window, %y: !out, %first: f32, %second: f32) -> !out {
  %inner = tensor.pad %x low[0, 1, 0] high[0, 0, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %first : f32
  } : tensor<1x3x2xf32> to tensor<1x4x2xf32>
  %padded = tensor.pad %inner low[0, 0, 0] high[0, 2, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %second : f32
  } : tensor<1x4x2xf32> to !in
  %r = linalg.pooling_nwc_max ins(%padded, %w : !in, !window) outs(%y : !out) -> !out
  return %r : !out
}

// A body that keeps the first of +0 and -0 can absorb padding that is not a zero.
// CHECK-LABEL: @ties(
// CHECK: ins(%arg0 {{.*}} pads [1, 2] pad_value({{.*}} ties first
func.func @ties(%x: tensor<1x3x2xf32>, %w: !window, %y: !out) -> !out {
  %value = arith.constant 1.0 : f32
  %padded = tensor.pad %x low[0, 1, 0] high[0, 2, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %value : f32
  } : tensor<1x3x2xf32> to !in
  %r = linalg.generic #windows ins(%padded, %w : !in, !window) outs(%y : !out) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %p = arith.cmpf ogt, %in, %acc : f32
    %new = arith.select %p, %in, %acc : f32
    linalg.yield %new : f32
  } -> !out
  return %r : !out
}

// Not absorbed: the core op combines its pad value last, so another zero could win.
// CHECK-LABEL: @ties_with_zero(
// CHECK: %[[PADDED:.*]] = tensor.pad
// CHECK: pool.reduce_window {{.*}} ins(%[[PADDED]] {{.*}} pads [0, 0]
func.func @ties_with_zero(%x: tensor<1x3x2xf32>, %w: !window, %y: !out) -> !out {
  %value = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 1, 0] high[0, 2, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %value : f32
  } : tensor<1x3x2xf32> to !in
  %r = linalg.generic #windows ins(%padded, %w : !in, !window) outs(%y : !out) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %p = arith.cmpf ogt, %in, %acc : f32
    %new = arith.select %p, %in, %acc : f32
    linalg.yield %new : f32
  } -> !out
  return %r : !out
}

// Not absorbed: the prologue would divide by the padding even if no window reads it.
// CHECK-LABEL: @division(
// CHECK: %[[PADDED:.*]] = tensor.pad
// CHECK: pool.reduce_window {{.*}} ins(%[[PADDED]] {{.*}} pads [0, 0]
func.func @division(%x: tensor<1x3x2xi32>, %w: !window, %y: tensor<1x4x2xi32>, %value: i32) -> tensor<1x4x2xi32> {
  %padded = tensor.pad %x low[0, 1, 0] high[0, 2, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %value : i32
  } : tensor<1x3x2xi32> to tensor<1x6x2xi32>
  %r = linalg.generic #windows ins(%padded, %w : tensor<1x6x2xi32>, !window) outs(%y : tensor<1x4x2xi32>) {
  ^bb0(%in: i32, %unused: f32, %acc: i32):
    %ten = arith.constant 10 : i32
    %quotient = arith.divsi %ten, %in : i32
    %new = arith.addi %acc, %quotient : i32
    linalg.yield %new : i32
  } -> tensor<1x4x2xi32>
  return %r : tensor<1x4x2xi32>
}
