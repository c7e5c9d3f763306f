// RUN: pool-opt %s --linalg-to-pool | FileCheck %s

// The values in `outs`, the sign of zero and the cast's signedness all stay.
// CHECK-LABEL: @bare
// CHECK: pool.reduce_window <maxui> ins(%arg0 : memref<1x9x2xi8>) outs(%arg2 : memref<1x3x2xi32>)
// CHECK-SAME: dims [1] window [2] strides [2] dilations [3] pads [0, 0] accumulate prologue
// CHECK: arith.extui
func.func @bare(%x: memref<1x9x2xi8>, %w: memref<2xi8>, %y: memref<1x3x2xi32>) {
  linalg.pooling_nwc_max_unsigned {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %w : memref<1x9x2xi8>, memref<2xi8>) outs(%y : memref<1x3x2xi32>)
  return
}

// CHECK-LABEL: @filled_with_identity
// CHECK-NOT: linalg.fill
// CHECK: %[[K:.*]] = tensor.dim %arg1
// CHECK: pool.reduce_window <maximumf> {{.*}} dims [2, 3] window [%[[K]], 3] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0] ->
func.func @filled_with_identity(%x: tensor<1x2x8x8xf32>, %w: tensor<?x3xf32>) -> tensor<1x2x6x6xf32> {
  %least = arith.constant 0xFF800000 : f32
  %empty = tensor.empty() : tensor<1x2x6x6xf32>
  %init = linalg.fill ins(%least : f32) outs(%empty : tensor<1x2x6x6xf32>) -> tensor<1x2x6x6xf32>
  %y = linalg.pooling_nchw_max ins(%x, %w : tensor<1x2x8x8xf32>, tensor<?x3xf32>)
      outs(%init : tensor<1x2x6x6xf32>) -> tensor<1x2x6x6xf32>
  return %y : tensor<1x2x6x6xf32>
}

// CHECK-LABEL: @filled_with_other
// CHECK-NOT: linalg.fill
// CHECK: pads [0, 0] epilogue {
// CHECK: arith.minimumf %arg2,
func.func @filled_with_other(%x: tensor<1x8x2xf32>, %w: tensor<3xf32>, %start: f32) -> tensor<1x6x2xf32> {
  %empty = tensor.empty() : tensor<1x6x2xf32>
  %init = linalg.fill ins(%start : f32) outs(%empty : tensor<1x6x2xf32>) -> tensor<1x6x2xf32>
  %y = linalg.pooling_nwc_min ins(%x, %w : tensor<1x8x2xf32>, tensor<3xf32>)
      outs(%init : tensor<1x6x2xf32>) -> tensor<1x6x2xf32>
  return %y : tensor<1x6x2xf32>
}

// CHECK-LABEL: @left_alone
// CHECK-COUNT-2: linalg.pooling_nwc_sum
func.func @left_alone(%bits: memref<1x8x2xi1>, %x: memref<?x?x?xf32>, %w: memref<1xf32>) {
  linalg.pooling_nwc_sum ins(%bits, %w : memref<1x8x2xi1>, memref<1xf32>) outs(%bits : memref<1x8x2xi1>)
  linalg.pooling_nwc_sum {strides = dense<-1> : tensor<1xi64>}
      ins(%x, %w : memref<?x?x?xf32>, memref<1xf32>) outs(%x : memref<?x?x?xf32>)
  return
}
