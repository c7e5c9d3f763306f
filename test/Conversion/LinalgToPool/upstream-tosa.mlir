// Upstream lowers a TOSA pooling to a pad, a fill, a named op and, for an average, a generic that
// divides. All of that becomes one core op, also after upstream has generalized and reshaped it.

// DEFINE: %{more} =
// DEFINE: %{check} = pool-opt %s \
// DEFINE:     --pass-pipeline='builtin.module(func.func(tosa-to-linalg-named%{more}),linalg-to-pool)' \
// DEFINE:   | FileCheck %s --implicit-check-not=linalg. --implicit-check-not=tensor.pad \
// DEFINE:       --implicit-check-not=pool.reduce_window
// RUN: %{check}
// REDEFINE: %{more} = ,linalg-generalize-named-ops
// RUN: %{check}
// REDEFINE: %{more} = ,linalg-generalize-named-ops,linalg-fold-unit-extent-dims,canonicalize
// RUN: %{check}

// CHECK-LABEL: @max_f32(
// CHECK: pool.reduce_window <maximumf> {{.*}} window [3, 3] strides [2, 2] dilations [1, 1] pads [1, 1, 0, 2]
func.func @max_f32(%x: tensor<1x9x11x5xf32>) -> tensor<1x5x6x5xf32> {
  %y = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>,
      pad = array<i64: 1, 1, 0, 2>} : (tensor<1x9x11x5xf32>) -> tensor<1x5x6x5xf32>
  return %y : tensor<1x5x6x5xf32>
}

// CHECK-LABEL: @max_f32_dynamic_batch(
// CHECK: pool.reduce_window <maximumf> {{.*}} window [3, 3] strides [2, 2] dilations [1, 1] pads [1, 1, 0, 2]
func.func @max_f32_dynamic_batch(%x: tensor<?x9x11x5xf32>) -> tensor<?x5x6x5xf32> {
  %y = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>,
      pad = array<i64: 1, 1, 0, 2>} : (tensor<?x9x11x5xf32>) -> tensor<?x5x6x5xf32>
  return %y : tensor<?x5x6x5xf32>
}

// CHECK-LABEL: @max_ignoring_nan(
// CHECK: pool.reduce_window <maximumf> {{.*}} window [3, 3] strides [2, 2] dilations [1, 1] pads [1, 1, 0, 2]
func.func @max_ignoring_nan(%x: tensor<1x9x11x5xf32>) -> tensor<1x5x6x5xf32> {
  %y = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>,
      pad = array<i64: 1, 1, 0, 2>, nan_mode = IGNORE} : (tensor<1x9x11x5xf32>) -> tensor<1x5x6x5xf32>
  return %y : tensor<1x5x6x5xf32>
}

// CHECK-LABEL: @max_ignoring_nan_dynamic_batch(
// CHECK: pool.reduce_window <maximumf> {{.*}} window [3, 3] strides [2, 2] dilations [1, 1] pads [1, 1, 0, 2]
func.func @max_ignoring_nan_dynamic_batch(%x: tensor<?x9x11x5xf32>) -> tensor<?x5x6x5xf32> {
  %y = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>,
      pad = array<i64: 1, 1, 0, 2>, nan_mode = IGNORE} : (tensor<?x9x11x5xf32>) -> tensor<?x5x6x5xf32>
  return %y : tensor<?x5x6x5xf32>
}

// CHECK-LABEL: @max_i8(
// CHECK: pool.reduce_window <maxsi> {{.*}} window [3, 3] strides [2, 2] dilations [1, 1] pads [1, 1, 0, 2]
func.func @max_i8(%x: tensor<1x9x11x5xi8>) -> tensor<1x5x6x5xi8> {
  %y = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>,
      pad = array<i64: 1, 1, 0, 2>} : (tensor<1x9x11x5xi8>) -> tensor<1x5x6x5xi8>
  return %y : tensor<1x5x6x5xi8>
}

// CHECK-LABEL: @max_i8_dynamic_batch(
// CHECK: pool.reduce_window <maxsi> {{.*}} window [3, 3] strides [2, 2] dilations [1, 1] pads [1, 1, 0, 2]
func.func @max_i8_dynamic_batch(%x: tensor<?x9x11x5xi8>) -> tensor<?x5x6x5xi8> {
  %y = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>,
      pad = array<i64: 1, 1, 0, 2>} : (tensor<?x9x11x5xi8>) -> tensor<?x5x6x5xi8>
  return %y : tensor<?x5x6x5xi8>
}

// CHECK-LABEL: @average_f32(
// CHECK: pool.reduce_window <addf> {{.*}} window [3, 3] strides [2, 2] dilations [1, 1] pads [1, 1, 0, 2]
func.func @average_f32(%x: tensor<1x9x11x5xf32>) -> tensor<1x5x6x5xf32> {
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %y = tosa.avg_pool2d %x, %zp, %zp {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>,
      pad = array<i64: 1, 1, 0, 2>, acc_type = f32} : (tensor<1x9x11x5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x6x5xf32>
  return %y : tensor<1x5x6x5xf32>
}

// CHECK-LABEL: @average_f32_dynamic_batch(
// CHECK: pool.reduce_window <addf> {{.*}} window [3, 3] strides [2, 2] dilations [1, 1] pads [1, 1, 0, 2]
func.func @average_f32_dynamic_batch(%x: tensor<?x9x11x5xf32>) -> tensor<?x5x6x5xf32> {
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %y = tosa.avg_pool2d %x, %zp, %zp {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>,
      pad = array<i64: 1, 1, 0, 2>, acc_type = f32} : (tensor<?x9x11x5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x5x6x5xf32>
  return %y : tensor<?x5x6x5xf32>
}

// CHECK-LABEL: @average_i8(
// CHECK: pool.reduce_window <addi> {{.*}} window [3, 3] strides [2, 2] dilations [1, 1] pads [1, 1, 0, 2]
func.func @average_i8(%x: tensor<1x9x11x5xi8>) -> tensor<1x5x6x5xi8> {
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.avg_pool2d %x, %zp, %zp {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>,
      pad = array<i64: 1, 1, 0, 2>, acc_type = i32} : (tensor<1x9x11x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x6x5xi8>
  return %y : tensor<1x5x6x5xi8>
}

// CHECK-LABEL: @average_i8_dynamic_batch(
// CHECK: pool.reduce_window <addi> {{.*}} window [3, 3] strides [2, 2] dilations [1, 1] pads [1, 1, 0, 2]
func.func @average_i8_dynamic_batch(%x: tensor<?x9x11x5xi8>) -> tensor<?x5x6x5xi8> {
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.avg_pool2d %x, %zp, %zp {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>,
      pad = array<i64: 1, 1, 0, 2>, acc_type = i32} : (tensor<?x9x11x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<?x5x6x5xi8>
  return %y : tensor<?x5x6x5xi8>
}
