// RUN: pool-opt %s --linalg-to-pool | FileCheck %s

// The matcher reads each dimension's stride, dilation and offset from the indexing maps.

// The factor of a loop over the output is the stride, and that of a loop over the window is the
// dilation. The order of the loops and of the terms does not matter.
// CHECK-LABEL: @any_order(
// CHECK: dims [0, 2] window [2, 3] strides [3, 1] dilations [2, 4] pads [0, 0, 0, 0]
func.func @any_order(%x: tensor<12x5x10xf32>, %w: tensor<3x2xf32>, %y: tensor<4x5x2xf32>) -> tensor<4x5x2xf32> {
  %r = linalg.generic {iterator_types = ["reduction", "parallel", "parallel", "reduction", "parallel"], indexing_maps = [
      affine_map<(l, j, c, k, i) -> (k * 2 + i * 3, c, j + l * 4)>,
      affine_map<(l, j, c, k, i) -> (l, k)>,
      affine_map<(l, j, c, k, i) -> (i, c, j)>]}
      ins(%x, %w : tensor<12x5x10xf32>, tensor<3x2xf32>) outs(%y : tensor<4x5x2xf32>) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<4x5x2xf32>
  return %r : tensor<4x5x2xf32>
}

// A constant term becomes a slice of the input.
// CHECK-LABEL: @offset(
// CHECK: %[[REST:.*]] = tensor.extract_slice %arg0[2] [6] [1]
// CHECK: pool.reduce_window <addf> ins(%[[REST]] : tensor<6xf32>)
func.func @offset(%x: tensor<8xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {iterator_types = ["parallel", "reduction"], indexing_maps = [
      affine_map<(i, k) -> (i + k + 2)>,
      affine_map<(i, k) -> (k)>,
      affine_map<(i, k) -> (i)>]}
      ins(%x, %w : tensor<8xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// A stride alone is a pooling whose windows have one tap.
// CHECK-LABEL: @no_window(
// CHECK: dims [0] window [1] strides [3]
func.func @no_window(%x: tensor<10xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {iterator_types = ["parallel"], indexing_maps = [
      affine_map<(i) -> (i * 3)>,
      affine_map<(i) -> (i)>]}
      ins(%x : tensor<10xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// A dimension that is reduced away gets a size of 1 in the core op, and loses it afterwards.
// CHECK-LABEL: @whole_dimension(
// CHECK: %[[OUT:.*]] = tensor.expand_shape %arg1 {{.*}} into tensor<2x1xf32>
// CHECK: %[[R:.*]] = pool.reduce_window {{.*}} outs(%[[OUT]] {{.*}} dims [1] window [7]
// CHECK: tensor.collapse_shape %[[R]]
func.func @whole_dimension(%x: tensor<2x7xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.generic {iterator_types = ["parallel", "reduction"], indexing_maps = [
      affine_map<(i, k) -> (i, k)>,
      affine_map<(i, k) -> (i)>]}
      ins(%x : tensor<2x7xf32>) outs(%y : tensor<2xf32>) {
  ^bb0(%in: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// An output in another order is transposed to the input's order, and back.
// CHECK-LABEL: @permuted_output(
// CHECK: %[[OUT:.*]] = linalg.transpose ins(%arg2 {{.*}} permutation = [1, 2, 0]
// CHECK: %[[R:.*]] = pool.reduce_window {{.*}} outs(%[[OUT]] : tensor<2x4x5xf32>) dims [1]
// CHECK: linalg.transpose ins(%[[R]] {{.*}} permutation = [2, 0, 1]
func.func @permuted_output(%x: tensor<2x6x5xf32>, %w: tensor<3xf32>, %y: tensor<5x2x4xf32>) -> tensor<5x2x4xf32> {
  %r = linalg.generic {iterator_types = ["parallel", "parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(n, i, c, k) -> (n, i + k, c)>,
      affine_map<(n, i, c, k) -> (k)>,
      affine_map<(n, i, c, k) -> (c, n, i)>]}
      ins(%x, %w : tensor<2x6x5xf32>, tensor<3xf32>) outs(%y : tensor<5x2x4xf32>) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<5x2x4xf32>
  return %r : tensor<5x2x4xf32>
}

// A reduction loop of one iteration need not index the input.
// CHECK-LABEL: @idle_unit_loop(
// CHECK: dims [0] window [3]
func.func @idle_unit_loop(%x: tensor<6xf32>, %w: tensor<3x1xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {iterator_types = ["parallel", "reduction", "reduction"], indexing_maps = [
      affine_map<(i, k, l) -> (i + k)>,
      affine_map<(i, k, l) -> (k, l)>,
      affine_map<(i, k, l) -> (i)>]}
      ins(%x, %w : tensor<6xf32>, tensor<3x1xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
