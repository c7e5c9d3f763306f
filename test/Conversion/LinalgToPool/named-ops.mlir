// RUN: pool-opt %s --linalg-generalize-named-ops | FileCheck %s --check-prefix=GENERIC
// RUN: pool-opt %s --linalg-generalize-named-ops --pool-specialize-linalg | FileCheck %s
// RUN: pool-opt %s --linalg-to-pool | FileCheck %s --check-prefix=CORE

// Each of the 17 named ops comes back from its generic form with the same name, steps and
// operands, and converts to a core op with its own combiner and dimensions.

// GENERIC-NOT: linalg.pooling

// CHECK-LABEL: @ncw_sum(
// CHECK-NEXT: linalg.pooling_ncw_sum {dilations = dense<3> {{.*}} strides = dense<2> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @ncw_sum(
// CORE-NEXT: pool.reduce_window <addi> {{.*}} dims [2] window [2] strides [2] dilations [3]
func.func @ncw_sum(%x: tensor<2x5x8xi32>, %w: tensor<2xi32>, %y: tensor<2x5x3xi32>) -> tensor<2x5x3xi32> {
  %r = linalg.pooling_ncw_sum {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %w : tensor<2x5x8xi32>, tensor<2xi32>)
      outs(%y : tensor<2x5x3xi32>) -> tensor<2x5x3xi32>
  return %r : tensor<2x5x3xi32>
}

// CHECK-LABEL: @ncw_max(
// CHECK-NEXT: linalg.pooling_ncw_max {dilations = dense<3> {{.*}} strides = dense<2> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @ncw_max(
// CORE-NEXT: pool.reduce_window <maxsi> {{.*}} dims [2] window [2] strides [2] dilations [3]
func.func @ncw_max(%x: tensor<2x5x8xi32>, %w: tensor<2xi32>, %y: tensor<2x5x3xi32>) -> tensor<2x5x3xi32> {
  %r = linalg.pooling_ncw_max {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %w : tensor<2x5x8xi32>, tensor<2xi32>)
      outs(%y : tensor<2x5x3xi32>) -> tensor<2x5x3xi32>
  return %r : tensor<2x5x3xi32>
}

// CHECK-LABEL: @nchw_sum(
// CHECK-NEXT: linalg.pooling_nchw_sum {dilations = dense<[3, 4]> {{.*}} strides = dense<[2, 1]> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @nchw_sum(
// CORE-NEXT: pool.reduce_window <addf> {{.*}} dims [2, 3] window [2, 3] strides [2, 1] dilations [3, 4]
func.func @nchw_sum(%x: tensor<2x5x8x10xf32>, %w: tensor<2x3xf32>, %y: tensor<2x5x3x2xf32>) -> tensor<2x5x3x2xf32> {
  %r = linalg.pooling_nchw_sum {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[3, 4]> : tensor<2xi64>}
      ins(%x, %w : tensor<2x5x8x10xf32>, tensor<2x3xf32>)
      outs(%y : tensor<2x5x3x2xf32>) -> tensor<2x5x3x2xf32>
  return %r : tensor<2x5x3x2xf32>
}

// CHECK-LABEL: @nchw_max(
// CHECK-NEXT: linalg.pooling_nchw_max {dilations = dense<[3, 4]> {{.*}} strides = dense<[2, 1]> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @nchw_max(
// CORE-NEXT: pool.reduce_window <maximumf> {{.*}} dims [2, 3] window [2, 3] strides [2, 1] dilations [3, 4]
func.func @nchw_max(%x: tensor<2x5x8x10xf32>, %w: tensor<2x3xf32>, %y: tensor<2x5x3x2xf32>) -> tensor<2x5x3x2xf32> {
  %r = linalg.pooling_nchw_max {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[3, 4]> : tensor<2xi64>}
      ins(%x, %w : tensor<2x5x8x10xf32>, tensor<2x3xf32>)
      outs(%y : tensor<2x5x3x2xf32>) -> tensor<2x5x3x2xf32>
  return %r : tensor<2x5x3x2xf32>
}

// CHECK-LABEL: @nwc_sum(
// CHECK-NEXT: linalg.pooling_nwc_sum {dilations = dense<3> {{.*}} strides = dense<2> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @nwc_sum(
// CORE-NEXT: pool.reduce_window <addi> {{.*}} dims [1] window [2] strides [2] dilations [3]
func.func @nwc_sum(%x: tensor<2x8x5xi32>, %w: tensor<2xi32>, %y: tensor<2x3x5xi32>) -> tensor<2x3x5xi32> {
  %r = linalg.pooling_nwc_sum {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %w : tensor<2x8x5xi32>, tensor<2xi32>)
      outs(%y : tensor<2x3x5xi32>) -> tensor<2x3x5xi32>
  return %r : tensor<2x3x5xi32>
}

// CHECK-LABEL: @nwc_max(
// CHECK-NEXT: linalg.pooling_nwc_max {dilations = dense<3> {{.*}} strides = dense<2> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @nwc_max(
// CORE-NEXT: pool.reduce_window <maxsi> {{.*}} dims [1] window [2] strides [2] dilations [3]
func.func @nwc_max(%x: tensor<2x8x5xi32>, %w: tensor<2xi32>, %y: tensor<2x3x5xi32>) -> tensor<2x3x5xi32> {
  %r = linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %w : tensor<2x8x5xi32>, tensor<2xi32>)
      outs(%y : tensor<2x3x5xi32>) -> tensor<2x3x5xi32>
  return %r : tensor<2x3x5xi32>
}

// CHECK-LABEL: @nwc_min(
// CHECK-NEXT: linalg.pooling_nwc_min {dilations = dense<3> {{.*}} strides = dense<2> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @nwc_min(
// CORE-NEXT: pool.reduce_window <minsi> {{.*}} dims [1] window [2] strides [2] dilations [3]
func.func @nwc_min(%x: tensor<2x8x5xi32>, %w: tensor<2xi32>, %y: tensor<2x3x5xi32>) -> tensor<2x3x5xi32> {
  %r = linalg.pooling_nwc_min {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %w : tensor<2x8x5xi32>, tensor<2xi32>)
      outs(%y : tensor<2x3x5xi32>) -> tensor<2x3x5xi32>
  return %r : tensor<2x3x5xi32>
}

// CHECK-LABEL: @nhwc_sum(
// CHECK-NEXT: linalg.pooling_nhwc_sum {dilations = dense<[3, 4]> {{.*}} strides = dense<[2, 1]> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @nhwc_sum(
// CORE-NEXT: pool.reduce_window <addf> {{.*}} dims [1, 2] window [2, 3] strides [2, 1] dilations [3, 4]
func.func @nhwc_sum(%x: tensor<2x8x10x5xf32>, %w: tensor<2x3xf32>, %y: tensor<2x3x2x5xf32>) -> tensor<2x3x2x5xf32> {
  %r = linalg.pooling_nhwc_sum {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[3, 4]> : tensor<2xi64>}
      ins(%x, %w : tensor<2x8x10x5xf32>, tensor<2x3xf32>)
      outs(%y : tensor<2x3x2x5xf32>) -> tensor<2x3x2x5xf32>
  return %r : tensor<2x3x2x5xf32>
}

// CHECK-LABEL: @nhwc_max(
// CHECK-NEXT: linalg.pooling_nhwc_max {dilations = dense<[3, 4]> {{.*}} strides = dense<[2, 1]> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @nhwc_max(
// CORE-NEXT: pool.reduce_window <maximumf> {{.*}} dims [1, 2] window [2, 3] strides [2, 1] dilations [3, 4]
func.func @nhwc_max(%x: tensor<2x8x10x5xf32>, %w: tensor<2x3xf32>, %y: tensor<2x3x2x5xf32>) -> tensor<2x3x2x5xf32> {
  %r = linalg.pooling_nhwc_max {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[3, 4]> : tensor<2xi64>}
      ins(%x, %w : tensor<2x8x10x5xf32>, tensor<2x3xf32>)
      outs(%y : tensor<2x3x2x5xf32>) -> tensor<2x3x2x5xf32>
  return %r : tensor<2x3x2x5xf32>
}

// CHECK-LABEL: @nhwc_min(
// CHECK-NEXT: linalg.pooling_nhwc_min {dilations = dense<[3, 4]> {{.*}} strides = dense<[2, 1]> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @nhwc_min(
// CORE-NEXT: pool.reduce_window <minimumf> {{.*}} dims [1, 2] window [2, 3] strides [2, 1] dilations [3, 4]
func.func @nhwc_min(%x: tensor<2x8x10x5xf32>, %w: tensor<2x3xf32>, %y: tensor<2x3x2x5xf32>) -> tensor<2x3x2x5xf32> {
  %r = linalg.pooling_nhwc_min {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[3, 4]> : tensor<2xi64>}
      ins(%x, %w : tensor<2x8x10x5xf32>, tensor<2x3xf32>)
      outs(%y : tensor<2x3x2x5xf32>) -> tensor<2x3x2x5xf32>
  return %r : tensor<2x3x2x5xf32>
}

// CHECK-LABEL: @ndhwc_sum(
// CHECK-NEXT: linalg.pooling_ndhwc_sum {dilations = dense<[3, 4, 1]> {{.*}} strides = dense<[2, 1, 3]> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @ndhwc_sum(
// CORE-NEXT: pool.reduce_window <addf> {{.*}} dims [1, 2, 3] window [2, 3, 4] strides [2, 1, 3] dilations [3, 4, 1]
func.func @ndhwc_sum(%x: tensor<2x8x10x7x5xf32>, %w: tensor<2x3x4xf32>, %y: tensor<2x3x2x2x5xf32>) -> tensor<2x3x2x2x5xf32> {
  %r = linalg.pooling_ndhwc_sum {strides = dense<[2, 1, 3]> : tensor<3xi64>, dilations = dense<[3, 4, 1]> : tensor<3xi64>}
      ins(%x, %w : tensor<2x8x10x7x5xf32>, tensor<2x3x4xf32>)
      outs(%y : tensor<2x3x2x2x5xf32>) -> tensor<2x3x2x2x5xf32>
  return %r : tensor<2x3x2x2x5xf32>
}

// CHECK-LABEL: @ndhwc_max(
// CHECK-NEXT: linalg.pooling_ndhwc_max {dilations = dense<[3, 4, 1]> {{.*}} strides = dense<[2, 1, 3]> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @ndhwc_max(
// CORE-NEXT: pool.reduce_window <maximumf> {{.*}} dims [1, 2, 3] window [2, 3, 4] strides [2, 1, 3] dilations [3, 4, 1]
func.func @ndhwc_max(%x: tensor<2x8x10x7x5xf32>, %w: tensor<2x3x4xf32>, %y: tensor<2x3x2x2x5xf32>) -> tensor<2x3x2x2x5xf32> {
  %r = linalg.pooling_ndhwc_max {strides = dense<[2, 1, 3]> : tensor<3xi64>, dilations = dense<[3, 4, 1]> : tensor<3xi64>}
      ins(%x, %w : tensor<2x8x10x7x5xf32>, tensor<2x3x4xf32>)
      outs(%y : tensor<2x3x2x2x5xf32>) -> tensor<2x3x2x2x5xf32>
  return %r : tensor<2x3x2x2x5xf32>
}

// CHECK-LABEL: @ndhwc_min(
// CHECK-NEXT: linalg.pooling_ndhwc_min {dilations = dense<[3, 4, 1]> {{.*}} strides = dense<[2, 1, 3]> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @ndhwc_min(
// CORE-NEXT: pool.reduce_window <minimumf> {{.*}} dims [1, 2, 3] window [2, 3, 4] strides [2, 1, 3] dilations [3, 4, 1]
func.func @ndhwc_min(%x: tensor<2x8x10x7x5xf32>, %w: tensor<2x3x4xf32>, %y: tensor<2x3x2x2x5xf32>) -> tensor<2x3x2x2x5xf32> {
  %r = linalg.pooling_ndhwc_min {strides = dense<[2, 1, 3]> : tensor<3xi64>, dilations = dense<[3, 4, 1]> : tensor<3xi64>}
      ins(%x, %w : tensor<2x8x10x7x5xf32>, tensor<2x3x4xf32>)
      outs(%y : tensor<2x3x2x2x5xf32>) -> tensor<2x3x2x2x5xf32>
  return %r : tensor<2x3x2x2x5xf32>
}

// CHECK-LABEL: @nwc_max_unsigned(
// CHECK-NEXT: linalg.pooling_nwc_max_unsigned {dilations = dense<3> {{.*}} strides = dense<2> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @nwc_max_unsigned(
// CORE-NEXT: pool.reduce_window <maxui> {{.*}} dims [1] window [2] strides [2] dilations [3]
func.func @nwc_max_unsigned(%x: tensor<2x8x5xi8>, %w: tensor<2xi8>, %y: tensor<2x3x5xi8>) -> tensor<2x3x5xi8> {
  %r = linalg.pooling_nwc_max_unsigned {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %w : tensor<2x8x5xi8>, tensor<2xi8>)
      outs(%y : tensor<2x3x5xi8>) -> tensor<2x3x5xi8>
  return %r : tensor<2x3x5xi8>
}

// CHECK-LABEL: @nwc_min_unsigned(
// CHECK-NEXT: linalg.pooling_nwc_min_unsigned {dilations = dense<3> {{.*}} strides = dense<2> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @nwc_min_unsigned(
// CORE-NEXT: pool.reduce_window <minui> {{.*}} dims [1] window [2] strides [2] dilations [3]
func.func @nwc_min_unsigned(%x: tensor<2x8x5xi8>, %w: tensor<2xi8>, %y: tensor<2x3x5xi8>) -> tensor<2x3x5xi8> {
  %r = linalg.pooling_nwc_min_unsigned {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %w : tensor<2x8x5xi8>, tensor<2xi8>)
      outs(%y : tensor<2x3x5xi8>) -> tensor<2x3x5xi8>
  return %r : tensor<2x3x5xi8>
}

// CHECK-LABEL: @nhwc_max_unsigned(
// CHECK-NEXT: linalg.pooling_nhwc_max_unsigned {dilations = dense<[3, 4]> {{.*}} strides = dense<[2, 1]> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @nhwc_max_unsigned(
// CORE-NEXT: pool.reduce_window <maxui> {{.*}} dims [1, 2] window [2, 3] strides [2, 1] dilations [3, 4]
func.func @nhwc_max_unsigned(%x: tensor<2x8x10x5xi8>, %w: tensor<2x3xi8>, %y: tensor<2x3x2x5xi8>) -> tensor<2x3x2x5xi8> {
  %r = linalg.pooling_nhwc_max_unsigned {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[3, 4]> : tensor<2xi64>}
      ins(%x, %w : tensor<2x8x10x5xi8>, tensor<2x3xi8>)
      outs(%y : tensor<2x3x2x5xi8>) -> tensor<2x3x2x5xi8>
  return %r : tensor<2x3x2x5xi8>
}

// CHECK-LABEL: @nhwc_min_unsigned(
// CHECK-NEXT: linalg.pooling_nhwc_min_unsigned {dilations = dense<[3, 4]> {{.*}} strides = dense<[2, 1]> {{.*}} ins(%arg0, %arg1 {{.*}} outs(%arg2
// CORE-LABEL: @nhwc_min_unsigned(
// CORE-NEXT: pool.reduce_window <minui> {{.*}} dims [1, 2] window [2, 3] strides [2, 1] dilations [3, 4]
func.func @nhwc_min_unsigned(%x: tensor<2x8x10x5xi8>, %w: tensor<2x3xi8>, %y: tensor<2x3x2x5xi8>) -> tensor<2x3x2x5xi8> {
  %r = linalg.pooling_nhwc_min_unsigned {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[3, 4]> : tensor<2xi64>}
      ins(%x, %w : tensor<2x8x10x5xi8>, tensor<2x3xi8>)
      outs(%y : tensor<2x3x2x5xi8>) -> tensor<2x3x2x5xi8>
  return %r : tensor<2x3x2x5xi8>
}
