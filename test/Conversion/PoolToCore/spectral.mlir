// RUN: pool-opt %s | pool-opt --pool-infer-shapes | FileCheck %s --check-prefix=INFER
// RUN: pool-opt %s --pool-infer-shapes --pool-to-core | pool-opt --mlir-print-local-scope | FileCheck %s
// RUN: not pool-opt %s --pool-to-linalg 2>&1 | FileCheck %s --check-prefix=LINALG

// A spectral op becomes one `pool.fourier` for each axis. It cannot be exported to linalg.

// LINALG: 'pool.fft' op has no form in linalg

!s1 = !pool.shape<1>
!s2 = !pool.shape<2>

// A complex transform takes one step for each axis, from the last. The second works in place, and
// scales for both. An axis of length 1 needs no step.
// CHECK-LABEL: @complex(
// CHECK: %[[FIRST:.*]] = pool.fourier inverse ins(%arg0 {{.*}} dim 2 scale 1.0
// CHECK-NEXT: %[[Y:.*]] = pool.fourier inverse outs(%[[FIRST]] {{.*}} dim 0 scale 3.125000e-02
// CHECK-NEXT: return %[[Y]]
func.func @complex(%x: tensor<8x1x4x2xf32>) -> tensor<8x1x4x2xf32> {
  %y = pool.fft %x axes [0, 1, 2] inverse scaling length
      : (tensor<8x1x4x2xf32>) -> tensor<8x1x4x2xf32>
  return %y : tensor<8x1x4x2xf32>
}

// A real transform starts with its last axis, which it halves.
// INFER-LABEL: @real{{.*}} -> tensor<?x8x4x2xf32>
// INFER: pool.rfft %{{.*}} axes [1, 2] scaling root
// CHECK-LABEL: @real(
// CHECK: %[[HALF:.*]] = pool.fourier from_real ins({{.*}} : tensor<?x8x4x2xf32>) dim 2 scale 1.0
// CHECK: pool.fourier forward outs(%[[HALF]] {{.*}} dim 1 scale 0.144
func.func @real(%x: tensor<?x8x6xf32>) -> tensor<?x?x?x?xf32> {
  %y = pool.rfft %x axes [1, 2] scaling root
      : (tensor<?x8x6xf32>) -> tensor<?x?x?x?xf32>
  return %y : tensor<?x?x?x?xf32>
}

// The inverse ends with its last axis, and scales by the result's lengths.
// CHECK-LABEL: @inverse_real(
// CHECK: %[[FIRST:.*]] = pool.fourier inverse ins(%arg0 {{.*}} dim 0 scale 1.0
// CHECK: pool.fourier to_real ins(%[[FIRST]] {{.*}} dim 1 scale 5.000000e-02
func.func @inverse_real(%x: tensor<4x3x2xf32>) -> tensor<4x5xf32> {
  %size = pool.const_shape [5] : !s1
  %y = pool.irfft %x, %size axes [0, 1] scaling length
      : (tensor<4x3x2xf32>, !s1) -> tensor<4x5xf32>
  return %y : tensor<4x5xf32>
}

// A real transform over no axes adds imaginary parts of 0.
// CHECK-LABEL: @real_without_axes(
// CHECK: linalg.generic
// CHECK-NEXT: ^bb0(%[[X:.*]]: f32, %{{.*}}: f32)
// CHECK-DAG: %[[PART:.*]] = linalg.index 1
// CHECK-DAG: %[[IS_REAL:.*]] = arith.cmpi eq, %[[PART]], %c0
// CHECK-DAG: %[[ZERO:.*]] = arith.constant 0.0
// CHECK: arith.select %[[IS_REAL]], %[[X]], %[[ZERO]]
func.func @real_without_axes(%x: tensor<4xf32>) -> tensor<4x2xf32> {
  %y = pool.rfft %x axes []
      : (tensor<4xf32>) -> tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}

// Its inverse keeps the real parts.
// CHECK-LABEL: @inverse_without_axes(
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0) -> (d0, 0)>
func.func @inverse_without_axes(%x: tensor<4x2xf32>) -> tensor<4xf32> {
  %size = pool.const_shape [4] : !s1
  %y = pool.irfft %x, %size axes []
      : (tensor<4x2xf32>, !s1) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// A spectral pooling resamples the axis that shrinks first, and rounds nothing in between. Each
// step divides by its input length.
// INFER-LABEL: @narrow{{.*}} -> tensor<1x9x3x3xf16>
// CHECK-LABEL: @narrow(
// CHECK: pool.fourier resample {{.*}} dim 2 scale 1.250000e-01 -> tensor<1x4x3x3xf32>
// CHECK: pool.fourier resample {{.*}} dim 1 scale 2.500000e-01 -> tensor<1x9x3x3xf16>
func.func @narrow(%x: tensor<1x4x8x3xf16>) -> tensor<?x?x?x?xf16> {
  %size = pool.const_shape [9, 3] : !s2
  %y = pool.spectral_pool %x, %size
      : (tensor<1x4x8x3xf16>, !s2) -> tensor<?x?x?x?xf16>
  return %y : tensor<?x?x?x?xf16>
}

// Its gradient is the transpose, which divides by the forward op's input length.
// CHECK-LABEL: @gradient(
// CHECK: pool.fourier resample_transposed {{.*}} dim 2 scale 1.250000e-01
func.func @gradient(%x: tensor<1x3x4xf32>) -> tensor<1x3x8xf32> {
  %size = pool.const_shape [8] : !s1
  %y = pool.spectral_pool_grad %x, %size channels_first
      : (tensor<1x3x4xf32>, !s1) -> tensor<1x3x8xf32>
  return %y : tensor<1x3x8xf32>
}
