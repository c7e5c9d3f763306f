// RUN: pool-opt %s --linalg-to-pool | FileCheck %s

// A transpose of a core op's input moves to its result.

!first = tensor<1x2x7x5xf32>
!last = tensor<1x7x5x2xf32>
!window = tensor<3x2xf32>
!out = tensor<1x3x4x2xf32>

// The core op pools the source, and its result is transposed instead.
// CHECK-LABEL: @moved(
// CHECK-NOT: linalg.transpose
// CHECK: %[[R:.*]] = pool.reduce_window <addf> ins(%arg0 {{.*}} : tensor<1x2x3x4xf32>) dims [2, 3] window [3, 2] strides [2, 1]
// CHECK: linalg.transpose ins(%[[R]] {{.*}} permutation = [0, 2, 3, 1]
func.func @moved(%x: !first, %w: !window) -> !out {
  %empty = tensor.empty() : !last
  %last = linalg.transpose ins(%x : !first) outs(%empty : !last) permutation = [0, 2, 3, 1]
  %init = arith.constant dense<-0.0> : !out
  %r = linalg.pooling_nhwc_sum {strides = dense<[2, 1]> : tensor<2xi64>}
      ins(%last, %w : !last, !window) outs(%init : !out) -> !out
  return %r : !out
}

// A transpose back cancels.
// CHECK-LABEL: @cancelled(
// CHECK-NOT: linalg.transpose
// CHECK: %[[R:.*]] = pool.reduce_window
// CHECK-NEXT: return %[[R]]
func.func @cancelled(%x: !first, %w: !window) -> tensor<1x2x3x4xf32> {
  %empty = tensor.empty() : !last
  %last = linalg.transpose ins(%x : !first) outs(%empty : !last) permutation = [0, 2, 3, 1]
  %init = arith.constant dense<-0.0> : !out
  %sum = linalg.pooling_nhwc_sum {strides = dense<[2, 1]> : tensor<2xi64>}
      ins(%last, %w : !last, !window) outs(%init : !out) -> !out
  %back = tensor.empty() : tensor<1x2x3x4xf32>
  %r = linalg.transpose ins(%sum : !out) outs(%back : tensor<1x2x3x4xf32>) permutation = [0, 3, 1, 2]
  return %r : tensor<1x2x3x4xf32>
}

// Any other transpose of the result stays.
// CHECK-LABEL: @not_cancelled(
// CHECK: pool.reduce_window
// CHECK: permutation = [0, 2, 3, 1]
// CHECK: permutation = [0, 3, 2, 1]
func.func @not_cancelled(%x: !first, %w: !window) -> tensor<1x2x4x3xf32> {
  %empty = tensor.empty() : !last
  %last = linalg.transpose ins(%x : !first) outs(%empty : !last) permutation = [0, 2, 3, 1]
  %init = arith.constant dense<-0.0> : !out
  %sum = linalg.pooling_nhwc_sum {strides = dense<[2, 1]> : tensor<2xi64>}
      ins(%last, %w : !last, !window) outs(%init : !out) -> !out
  %back = tensor.empty() : tensor<1x2x4x3xf32>
  %r = linalg.transpose ins(%sum : !out) outs(%back : tensor<1x2x4x3xf32>) permutation = [0, 3, 2, 1]
  return %r : tensor<1x2x4x3xf32>
}

// If the pooled dimensions swap, their windows and strides swap with them.
// CHECK-LABEL: @swapped_axes(
// CHECK: ins(%arg0 {{.*}} dims [1, 2] window [2, 3] strides [1, 2]
func.func @swapped_axes(%x: tensor<1x5x7x2xf32>, %w: !window) -> !out {
  %empty = tensor.empty() : !last
  %last = linalg.transpose ins(%x : tensor<1x5x7x2xf32>) outs(%empty : !last) permutation = [0, 2, 1, 3]
  %init = arith.constant dense<-0.0> : !out
  %r = linalg.pooling_nhwc_sum {strides = dense<[2, 1]> : tensor<2xi64>}
      ins(%last, %w : !last, !window) outs(%init : !out) -> !out
  return %r : !out
}

// Not absorbed: the destination would need a transpose too.
// CHECK-LABEL: @accumulates(
// CHECK: %[[LAST:.*]] = linalg.transpose
// CHECK: pool.reduce_window {{.*}} ins(%[[LAST]]
func.func @accumulates(%x: !first, %w: !window, %y: !out) -> !out {
  %empty = tensor.empty() : !last
  %last = linalg.transpose ins(%x : !first) outs(%empty : !last) permutation = [0, 2, 3, 1]
  %r = linalg.pooling_nhwc_sum {strides = dense<[2, 1]> : tensor<2xi64>}
      ins(%last, %w : !last, !window) outs(%y : !out) -> !out
  return %r : !out
}

// Not absorbed: swapping the pooled dimensions changes which of +0 and -0 comes first.
// CHECK-LABEL: @ties(
// CHECK: %[[LAST:.*]] = linalg.transpose
// CHECK: pool.reduce_window {{.*}} ins(%[[LAST]]
func.func @ties(%x: tensor<1x5x7x2xf32>, %w: !window) -> !out {
  %empty = tensor.empty() : !last
  %last = linalg.transpose ins(%x : tensor<1x5x7x2xf32>) outs(%empty : !last) permutation = [0, 2, 1, 3]
  %init = arith.constant dense<-0.0> : !out
  %r = linalg.generic {
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"],
      indexing_maps = [affine_map<(n, i, j, c, k, l) -> (n, i * 2 + k, j + l, c)>,
                       affine_map<(n, i, j, c, k, l) -> (k, l)>,
                       affine_map<(n, i, j, c, k, l) -> (n, i, j, c)>]}
      ins(%last, %w : !last, !window) outs(%init : !out) {
  ^bb0(%in: f32, %unused: f32, %acc: f32):
    %p = arith.cmpf ogt, %in, %acc : f32
    %new = arith.select %p, %in, %acc : f32
    linalg.yield %new : f32
  } -> !out
  return %r : !out
}
