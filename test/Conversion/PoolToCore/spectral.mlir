// RUN: pool-opt %s | pool-opt --pool-infer-shapes | FileCheck %s --check-prefix=INFER
// RUN: pool-opt %s --pool-infer-shapes --pool-to-core | pool-opt | FileCheck %s
// RUN: not pool-opt %s --pool-to-linalg 2>&1 | FileCheck %s --check-prefix=LINALG

// LINALG: 'pool.rfft' op has no form in linalg

// INFER-LABEL: @real{{.*}} -> tensor<?x8x4x2xf32>
// INFER: pool.rfft %{{.*}} axes [1, 2] scaling root
// The second axis is done in place, and scales for both.
// CHECK-LABEL: @real
// CHECK: %[[HALF:.*]] = pool.fourier from_real ins({{.*}} dim 2 scale 1.0
// CHECK: pool.fourier forward outs(%[[HALF]] {{.*}} dim 1 scale 0.144
func.func @real(%x: tensor<?x8x6xf32>) -> tensor<?x?x?x?xf32> {
  %y = pool.rfft %x axes [1, 2] scaling root : (tensor<?x8x6xf32>) -> tensor<?x?x?x?xf32>
  return %y : tensor<?x?x?x?xf32>
}

// INFER-LABEL: @narrow{{.*}} -> tensor<1x4x9x3xf16>
// The axis that shrinks goes first, and nothing is rounded in between.
// CHECK-LABEL: @narrow
// CHECK: pool.fourier resample {{.*}} dim 1 {{.*}} -> tensor<1x4x6x3xf32>
// CHECK: pool.fourier resample {{.*}} dim 2 {{.*}} -> tensor<1x4x9x3xf16>
func.func @narrow(%x: tensor<1x8x6x3xf16>) -> tensor<?x?x?x?xf16> {
  %size = pool.const_shape [4, 9] : !pool.shape<2>
  %y = pool.spectral_pool %x, %size : (tensor<1x8x6x3xf16>, !pool.shape<2>) -> tensor<?x?x?x?xf16>
  return %y : tensor<?x?x?x?xf16>
}
