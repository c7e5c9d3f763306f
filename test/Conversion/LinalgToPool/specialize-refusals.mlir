// RUN: pool-opt %s --pool-specialize-linalg=remarks --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=linalg.pooling

// Poolings that no named op means the same as, each with its reason.

// CHECK: module

#windows = {iterator_types = ["parallel", "reduction"], indexing_maps = [
  affine_map<(i, k) -> (i * 2 + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}

// The matcher's own reasons come through.
func.func @product(%x: tensor<9xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark @below {{not a named pooling: its body is not a sum, a maximum or a minimum}}
  %r = linalg.generic #windows ins(%x, %w : tensor<9xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %weight: f32, %acc: f32):
    %new = arith.mulf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// `maxnumf` ignores NaN.
func.func @ignores_nan(%x: tensor<9xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark @below {{not a named pooling: the named ops propagate NaN and order -0 below +0, and its body does not}}
  %r = linalg.generic #windows ins(%x, %w : tensor<9xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %weight: f32, %acc: f32):
    %new = arith.maxnumf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// This body skips a tap that is NaN.
func.func @skips_nan(%x: tensor<9xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark @below {{not a named pooling: the named ops propagate NaN and order -0 below +0, and its body does not}}
  %r = linalg.generic #windows ins(%x, %w : tensor<9xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %weight: f32, %acc: f32):
    %max = arith.maximumf %acc, %in : f32
    %nan = arith.cmpf uno, %in, %in : f32
    %new = arith.select %nan, %acc, %max : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// This body propagates NaN, but keeps the first of +0 and -0.
func.func @ties(%x: tensor<9xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark @below {{not a named pooling: the named ops propagate NaN and order -0 below +0, and its body does not}}
  %r = linalg.generic #windows ins(%x, %w : tensor<9xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %weight: f32, %acc: f32):
    %greater = arith.cmpf ogt, %in, %acc : f32
    %nan = arith.cmpf uno, %in, %in : f32
    %p = arith.ori %greater, %nan : i1
    %new = arith.select %p, %in, %acc : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// A named sum would sign-extend.
func.func @unsigned_sum(%x: tensor<9xi8>, %w: tensor<3xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  // expected-remark @below {{not a named pooling: it does something to the input's elements other than the cast that a named op does}}
  %r = linalg.generic #windows ins(%x, %w : tensor<9xi8>, tensor<3xi32>) outs(%y : tensor<4xi32>) {
  ^bb0(%in: i8, %weight: i32, %acc: i32):
    %wide = arith.extui %in : i8 to i32
    %new = arith.addi %acc, %wide : i32
    linalg.yield %new : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// A named unsigned maximum would zero-extend.
func.func @signed_cast(%x: tensor<9xi8>, %w: tensor<3xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  // expected-remark @below {{not a named pooling: it does something to the input's elements other than the cast that a named op does}}
  %r = linalg.generic #windows ins(%x, %w : tensor<9xi8>, tensor<3xi32>) outs(%y : tensor<4xi32>) {
  ^bb0(%in: i8, %weight: i32, %acc: i32):
    %wide = arith.extsi %in : i8 to i32
    %new = arith.maxui %acc, %wide : i32
    linalg.yield %new : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// A named op rounds to the nearest.
func.func @rounding_mode(%x: tensor<9xf32>, %w: tensor<3xf16>, %y: tensor<4xf16>) -> tensor<4xf16> {
  // expected-remark @below {{not a named pooling: it does something to the input's elements other than the cast that a named op does}}
  %r = linalg.generic #windows ins(%x, %w : tensor<9xf32>, tensor<3xf16>) outs(%y : tensor<4xf16>) {
  ^bb0(%in: f32, %weight: f16, %acc: f16):
    %narrow = arith.truncf %in downward : f32 to f16
    %new = arith.addf %acc, %narrow : f16
    linalg.yield %new : f16
  } -> tensor<4xf16>
  return %r : tensor<4xf16>
}

// A named op has no prologue.
func.func @absolute_values(%x: tensor<9xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark @below {{not a named pooling: it does something to the input's elements other than the cast that a named op does}}
  %r = linalg.generic #windows ins(%x, %w : tensor<9xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %weight: f32, %acc: f32):
    %size = math.absf %in : f32
    %new = arith.addf %acc, %size : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// The input would need a slice.
func.func @offset(%x: tensor<7xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark @below {{not a named pooling: its first window starts at an offset}}
  %r = linalg.generic {iterator_types = ["parallel", "reduction"], indexing_maps = [
      affine_map<(i, k) -> (i + k + 1)>,
      affine_map<(i, k) -> (k)>,
      affine_map<(i, k) -> (i)>]}
      ins(%x, %w : tensor<7xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// The output would need a transpose.
func.func @transposed(%x: tensor<6x2xf32>, %w: tensor<3xf32>, %y: tensor<2x4xf32>) -> tensor<2x4xf32> {
  // expected-remark @below {{not a named pooling: its input and its output have their dimensions in different orders}}
  %r = linalg.generic {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(i, c, k) -> (i + k, c)>,
      affine_map<(i, c, k) -> (k)>,
      affine_map<(i, c, k) -> (c, i)>]}
      ins(%x, %w : tensor<6x2xf32>, tensor<3xf32>) outs(%y : tensor<2x4xf32>) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}

// A sum over a whole dimension is better left as it is.
func.func @row_sums(%x: tensor<4x3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark @below {{not a named pooling: it is a plain reduction, with no sliding window}}
  %r = linalg.generic {iterator_types = ["parallel", "reduction"], indexing_maps = [
      affine_map<(i, k) -> (i, k)>,
      affine_map<(i, k) -> (i)>]}
      ins(%x : tensor<4x3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// The unsigned ops have no 3-D form.
func.func @unsigned_3d(%x: tensor<2x4x3xi8>, %w: tensor<2x3xi8>, %y: tensor<4xi8>) -> tensor<4xi8> {
  // expected-remark @below {{not a named pooling: no named op computes its function over 3 spatial dimensions}}
  %r = linalg.generic {iterator_types = ["parallel", "reduction", "reduction"], indexing_maps = [
      affine_map<(i, k, l) -> (k, i, l)>,
      affine_map<(i, k, l) -> (k, l)>,
      affine_map<(i, k, l) -> (i)>]}
      ins(%x, %w : tensor<2x4x3xi8>, tensor<2x3xi8>) outs(%y : tensor<4xi8>) {
  ^bb0(%in: i8, %unused: i8, %acc: i8):
    %new = arith.maxui %acc, %in : i8
    linalg.yield %new : i8
  } -> tensor<4xi8>
  return %r : tensor<4xi8>
}

// The two channel dimensions have a gap between them.
func.func @gaps(%x: memref<6x2x2xf32, strided<[8, 4, 1]>>, %w: memref<3xf32>, %y: memref<4x2x2xf32>) {
  // expected-remark @below {{not a named pooling: its batch or channel dimensions cannot be merged without a copy}}
  linalg.generic {iterator_types = ["parallel", "parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(i, c, d, k) -> (i + k, c, d)>,
      affine_map<(i, c, d, k) -> (k)>,
      affine_map<(i, c, d, k) -> (i, c, d)>]}
      ins(%x, %w : memref<6x2x2xf32, strided<[8, 4, 1]>>, memref<3xf32>) outs(%y : memref<4x2x2xf32>) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  }
  return
}

// Upstream would bufferize the merge of the sizes 0 and `?` to an invalid type.
func.func @empty_and_dynamic(%x: tensor<6x0x?xf32>, %w: tensor<3xf32>, %y: tensor<4x0x?xf32>) -> tensor<4x0x?xf32> {
  // expected-remark @below {{not a named pooling: its batch or channel dimensions cannot be merged without a copy}}
  %r = linalg.generic {iterator_types = ["parallel", "parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(i, c, d, k) -> (i + k, c, d)>,
      affine_map<(i, c, d, k) -> (k)>,
      affine_map<(i, c, d, k) -> (i, c, d)>]}
      ins(%x, %w : tensor<6x0x?xf32>, tensor<3xf32>) outs(%y : tensor<4x0x?xf32>) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %new = arith.addf %acc, %in : f32
    linalg.yield %new : f32
  } -> tensor<4x0x?xf32>
  return %r : tensor<4x0x?xf32>
}
