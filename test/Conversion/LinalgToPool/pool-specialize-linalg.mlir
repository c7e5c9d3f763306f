// RUN: pool-opt %s --pool-specialize-linalg | FileCheck %s

// The pass replaces a generic with the named op that means the same. named-ops.mlir has all 17 of
// them, and specialize-refusals.mlir has the generics that stay.

// The loops are in another order than the named op's, and the strides and dilations come from the
// maps.
// CHECK-LABEL: @channels_last(
// CHECK-NEXT: %[[R:.*]] = linalg.pooling_nhwc_max
// CHECK-SAME: dilations = dense<[1, 2]> {{.*}} strides = dense<[2, 3]>
// CHECK-SAME: ins(%arg0, %arg1 {{.*}} outs(%arg2
// CHECK-NEXT: return %[[R]]
func.func @channels_last(%x: tensor<1x4x8x5xf32>, %w: tensor<2x3xf32>, %y: tensor<1x2x2x5xf32>) -> tensor<1x2x2x5xf32> {
  %r = linalg.generic {iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"], indexing_maps = [
      affine_map<(n, c, i, j, k, l) -> (n, i * 2 + k, j * 3 + l * 2, c)>,
      affine_map<(n, c, i, j, k, l) -> (k, l)>,
      affine_map<(n, c, i, j, k, l) -> (n, i, j, c)>]}
      ins(%x, %w : tensor<1x4x8x5xf32>, tensor<2x3xf32>) outs(%y : tensor<1x2x2x5xf32>) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %new = arith.maximumf %in, %acc : f32
    linalg.yield %new : f32
  } -> tensor<1x2x2x5xf32>
  return %r : tensor<1x2x2x5xf32>
}

// A missing batch and channel dimension are added with a size of 1, and removed from the result.
// CHECK-LABEL: @bare_axis(
// CHECK: %[[X:.*]] = tensor.expand_shape %arg0 {{.*}} into tensor<1x6x1xf32>
// CHECK: %[[Y:.*]] = tensor.expand_shape %arg2 {{.*}} into tensor<1x4x1xf32>
// CHECK: %[[R:.*]] = linalg.pooling_nwc_sum {{.*}} ins(%[[X]], %arg1 {{.*}} outs(%[[Y]]
// CHECK: tensor.collapse_shape %[[R]] {{.*}} into tensor<4xf32>
func.func @bare_axis(%x: tensor<6xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {iterator_types = ["parallel", "reduction"], indexing_maps = [
      affine_map<(i, k) -> (i + k)>,
      affine_map<(i, k) -> (k)>,
      affine_map<(i, k) -> (i)>]}
      ins(%x, %w : tensor<6xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// No named minimum has its channels first, so the batch and the channels merge into one batch.
// CHECK-LABEL: @merged_batch(
// CHECK: tensor.collapse_shape %arg0 {{.*}} into tensor<10x6xf32>
// CHECK: linalg.pooling_nwc_min {{.*}} : tensor<10x6x1xf32>, tensor<3xf32>) outs({{.*}} : tensor<10x4x1xf32>)
// CHECK: tensor.expand_shape {{.*}} into tensor<2x5x4xf32>
func.func @merged_batch(%x: tensor<2x5x6xf32>, %w: tensor<3xf32>, %y: tensor<2x5x4xf32>) -> tensor<2x5x4xf32> {
  %r = linalg.generic {iterator_types = ["parallel", "parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(n, c, i, k) -> (n, c, i + k)>,
      affine_map<(n, c, i, k) -> (k)>,
      affine_map<(n, c, i, k) -> (n, c, i)>]}
      ins(%x, %w : tensor<2x5x6xf32>, tensor<3xf32>) outs(%y : tensor<2x5x4xf32>) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %new = arith.minimumf %in, %acc : f32
    linalg.yield %new : f32
  } -> tensor<2x5x4xf32>
  return %r : tensor<2x5x4xf32>
}

// The window operand is transposed, so the named op gets a new one.
// CHECK-LABEL: @new_window(
// CHECK: %[[W:.*]] = tensor.empty() : tensor<2x3xf32>
// CHECK: linalg.pooling_nchw_sum {{.*}} ins(%arg0, %[[W]]
func.func @new_window(%x: tensor<1x2x4x4xf32>, %w: tensor<3x2xf32>, %y: tensor<1x2x3x2xf32>) -> tensor<1x2x3x2xf32> {
  %r = linalg.generic {iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"], indexing_maps = [
      affine_map<(n, c, i, j, k, l) -> (n, c, i + k, j + l)>,
      affine_map<(n, c, i, j, k, l) -> (l, k)>,
      affine_map<(n, c, i, j, k, l) -> (n, c, i, j)>]}
      ins(%x, %w : tensor<1x2x4x4xf32>, tensor<3x2xf32>) outs(%y : tensor<1x2x3x2xf32>) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<1x2x3x2xf32>
  return %r : tensor<1x2x3x2xf32>
}

// On memrefs, a new window operand is allocated and freed. The loops keep their order, so an
// overlap does not matter.
// CHECK-LABEL: @on_memrefs(
// CHECK-NOT: scf.if
// CHECK: %[[W:.*]] = memref.alloc() : memref<1xf32>
// CHECK: linalg.pooling_nwc_sum {{.*}} strides = dense<2> {{.*}} ins(%arg0, %[[W]]
// CHECK: memref.dealloc %[[W]]
func.func @on_memrefs(%x: memref<1x7x2xf32>, %y: memref<1x4x2xf32>) {
  linalg.generic {iterator_types = ["parallel", "parallel", "parallel"], indexing_maps = [
      affine_map<(n, i, c) -> (n, i * 2, c)>,
      affine_map<(n, i, c) -> (n, i, c)>]}
      ins(%x : memref<1x7x2xf32>) outs(%y : memref<1x4x2xf32>) {
  ^bb0(%in: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  }
  return
}

// The named op has its window loop innermost, so it runs only if the memrefs do not overlap.
// CHECK-LABEL: @reordered_on_memrefs(
// CHECK: scf.if
// CHECK-NEXT: linalg.pooling_nwc_sum
// CHECK-NEXT: else
// CHECK-NEXT: linalg.generic
func.func @reordered_on_memrefs(%x: memref<1x6x2xf32>, %w: memref<3xf32>, %y: memref<1x4x2xf32>) {
  linalg.generic {iterator_types = ["reduction", "parallel", "parallel", "parallel"], indexing_maps = [
      affine_map<(k, n, i, c) -> (n, i + k, c)>,
      affine_map<(k, n, i, c) -> (k)>,
      affine_map<(k, n, i, c) -> (n, i, c)>]}
      ins(%x, %w : memref<1x6x2xf32>, memref<3xf32>) outs(%y : memref<1x4x2xf32>) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  }
  return
}

#windows = {iterator_types = ["parallel", "reduction"], indexing_maps = [
  affine_map<(i, k) -> (i * 2 + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}

// A named op casts its input as a signed number.
// CHECK-LABEL: @signed_cast(
// CHECK: linalg.pooling_nwc_sum {{.*}} : tensor<1x9x1xi8>, tensor<3xi32>)
func.func @signed_cast(%x: tensor<9xi8>, %w: tensor<3xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %r = linalg.generic #windows ins(%x, %w : tensor<9xi8>, tensor<3xi32>) outs(%y : tensor<4xi32>) {
  ^bb0(%in: i8, %weight: i32, %acc: i32):
    %wide = arith.extsi %in : i8 to i32
    %new = arith.addi %acc, %wide : i32
    linalg.yield %new : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// An unsigned named op casts its input as an unsigned number.
// CHECK-LABEL: @unsigned_cast(
// CHECK: linalg.pooling_nwc_max_unsigned
func.func @unsigned_cast(%x: tensor<9xi8>, %w: tensor<3xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %r = linalg.generic #windows ins(%x, %w : tensor<9xi8>, tensor<3xi32>) outs(%y : tensor<4xi32>) {
  ^bb0(%in: i8, %weight: i32, %acc: i32):
    %wide = arith.extui %in : i8 to i32
    %new = arith.maxui %acc, %wide : i32
    linalg.yield %new : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// The user's attributes move to the named op.
// CHECK-LABEL: @attributes(
// CHECK: linalg.pooling_nwc_sum {{.*}}user.tag
func.func @attributes(%x: tensor<9xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic #windows ins(%x, %w : tensor<9xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>)
      attrs = {user.tag} {
  ^bb0(%in: f32, %weight: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
