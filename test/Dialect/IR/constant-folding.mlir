// RUN: pool-opt %s --canonicalize | FileCheck %s

// A pooling of a small constant becomes a constant. The inputs here have no batch axis.

!s1 = !pool.shape<1>
!s2 = !pool.shape<2>
!s4 = !pool.shape<4>

// The first of equal maxima wins, and an index counts in the unpadded plane.
// CHECK-LABEL: @maximum
// CHECK-DAG: dense<{{\[\[}}[1, 5, 5], [4, 5, 5]]]> : tensor<1x2x3xi32>
// CHECK-DAG: dense<{{\[\[}}[0, 1, 1], [3, 1, 1]]]> : tensor<1x2x3xi64>
func.func @maximum() -> (tensor<1x2x3xi32>, tensor<1x2x3xi64>) {
  %x = arith.constant dense<[[[1, 5, 5], [4, -2, 3]]]> : tensor<1x2x3xi32>
  %kernel = pool.const_shape [2, 2] : !s2
  %stride = pool.const_shape [1, 1] : !s2
  %pad = pool.const_shape [1, 0, 1, 0] : !s4
  %y, %indices = pool.max_pool %x, %kernel, %stride, %pad channels_first
      : (tensor<1x2x3xi32>, !s2, !s2, !s4) -> (tensor<1x2x3xi32>, tensor<1x2x3xi64>)
  return %y, %indices : tensor<1x2x3xi32>, tensor<1x2x3xi64>
}

// The last window is empty.
// CHECK-LABEL: @nan
// CHECK-DAG: %[[PROPAGATED:.*]] = arith.constant dense<{{\[\[}}0x7FC00000], [0xFF800000]]>
// CHECK-DAG: %[[IGNORED:.*]] = arith.constant dense<{{\[\[}}2.000000e+00], [0xFF800000]]>
// CHECK: return %[[PROPAGATED]], %[[IGNORED]]
func.func @nan() -> (tensor<2x1xf32>, tensor<2x1xf32>) {
  %x = arith.constant dense<[[1.0], [0x7FC00000], [2.0]]> : tensor<3x1xf32>
  %three = pool.const_shape [3] : !s1
  %pad = pool.const_shape [0, 3] : !s2
  %a = pool.max_pool %x, %three, %three, %pad allow_empty_windows
      : (tensor<3x1xf32>, !s1, !s1, !s2) -> tensor<2x1xf32>
  %b = pool.max_pool %x, %three, %three, %pad allow_empty_windows ignore_nan
      : (tensor<3x1xf32>, !s1, !s1, !s2) -> tensor<2x1xf32>
  return %a, %b : tensor<2x1xf32>, tensor<2x1xf32>
}

// CHECK-LABEL: @divisors
// CHECK-DAG: %[[INSIDE:.*]] = arith.constant dense<{{\[\[}}2.000000e+00], [6.000000e+00]]>
// CHECK-DAG: %[[PADDED:.*]] = arith.constant dense<{{\[\[}}1.000000e+00], [6.000000e+00]]>
// CHECK-DAG: %[[GIVEN:.*]] = arith.constant dense<{{\[\[}}5.000000e-01], [3.000000e+00]]>
// CHECK-DAG: %[[BINS:.*]] = arith.constant dense<{{\[\[}}3.000000e+00], [6.000000e+00]]>
// CHECK: return %[[INSIDE]], %[[PADDED]], %[[GIVEN]], %[[BINS]]
!y = tensor<2x1xf16>
func.func @divisors() -> (!y, !y, !y, !y) {
  %x = arith.constant dense<[[2.0], [4.0], [8.0]]> : tensor<3x1xf16>
  %two = pool.const_shape [2] : !s1
  %pad = pool.const_shape [1, 0] : !s2
  %a = pool.avg_pool %x, %two, %two, %pad : (tensor<3x1xf16>, !s1, !s1, !s2) -> !y
  %b = pool.avg_pool %x, %two, %two, %pad count_include_pad : (tensor<3x1xf16>, !s1, !s1, !s2) -> !y
  %c = pool.avg_pool %x, %two, %two, %pad divisor 4 : (tensor<3x1xf16>, !s1, !s1, !s2) -> !y
  %d = pool.avg_pool_to_size %x, %two : (tensor<3x1xf16>, !s1) -> !y
  return %a, %b, %c, %d : !y, !y, !y, !y
}

// Less the input's zero point, the means are 1.5, -1.5 and 126. Halves round away from zero, and
// the output's zero point takes the last past the greatest i8.
// CHECK-LABEL: @integer_average
// CHECK: dense<{{\[\[}}12, 8, 127]]> : tensor<1x3xi8>
func.func @integer_average() -> tensor<1x3xi8> {
  %x = arith.constant dense<[[2, 0, 127], [3, -1, 127]]> : tensor<2x3xi8>
  %one = pool.const_shape [1] : !s1
  %in = arith.constant 1 : i32
  %out = arith.constant 10 : i32
  %y = pool.avg_pool_to_size %x, %one input_zp %in output_zp %out
      : (tensor<2x3xi8>, !s1, i32, i32) -> tensor<1x3xi8>
  return %y : tensor<1x3xi8>
}

// The result keeps its type, through a cast.
// CHECK-LABEL: @norm
// CHECK: %[[FIVE:.*]] = arith.constant dense<5.000000e+00> : tensor<1x1xf32>
// CHECK: tensor.cast %[[FIVE]] : tensor<1x1xf32> to tensor<?x1xf32>
func.func @norm() -> tensor<?x1xf32> {
  %x = arith.constant dense<[[-3.0], [9.0], [4.0]]> : tensor<3x1xf32>
  %two = pool.const_shape [2] : !s1
  %none = pool.const_shape [0, 0] : !s2
  %y = pool.lp_pool %x, %two, %two, %none dilation %two p(2.0)
      : (tensor<3x1xf32>, !s1, !s1, !s2, !s1) -> tensor<?x1xf32>
  return %y : tensor<?x1xf32>
}

// The last of duplicates wins, and -1 is skipped. An index out of range must fail at run time.
// CHECK-LABEL: @unpool
// CHECK: dense<{{\[\[}}0, 2], [0, 0], [3, 0]]> : tensor<3x2xi32>
// CHECK: pool.max_unpool {{.*}} -> tensor<2x2xi32>
func.func @unpool() -> (tensor<3x2xi32>, tensor<2x2xi32>) {
  %x = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %indices = arith.constant dense<[[2, 0], [2, -1]]> : tensor<2x2xi64>
  %two = pool.const_shape [2] : !s1
  %three = pool.const_shape [3] : !s1
  %a = pool.max_unpool %x, %indices, %three : (tensor<2x2xi32>, tensor<2x2xi64>, !s1) -> tensor<3x2xi32>
  %b = pool.max_unpool %x, %indices, %two : (tensor<2x2xi32>, tensor<2x2xi64>, !s1) -> tensor<2x2xi32>
  return %a, %b : tensor<3x2xi32>, tensor<2x2xi32>
}

// CHECK-LABEL: @limits
// CHECK-NOT: pool.avg_pool_to_size {{.*}}(tensor<1024x1xf32>
// CHECK: pool.avg_pool_to_size {{.*}}(tensor<1025x1xf32>
// CHECK-NEXT: pool.max_pool_to_size {{.*}} -> tensor<1025x1xf32>
// CHECK-NEXT: pool.max_pool {{.*}} -> tensor<513x1xf32>
func.func @limits() -> (tensor<1x1xf32>, tensor<1x1xf32>, tensor<1025x1xf32>, tensor<513x1xf32>) {
  %most = arith.constant dense<1.0> : tensor<1024x1xf32>
  %more = arith.constant dense<1.0> : tensor<1025x1xf32>
  %one = pool.const_shape [1] : !s1
  %half = pool.const_shape [512] : !s1
  %many = pool.const_shape [1025] : !s1
  %none = pool.const_shape [0, 0] : !s2
  %folds = pool.avg_pool_to_size %most, %one : (tensor<1024x1xf32>, !s1) -> tensor<1x1xf32>
  %large_input = pool.avg_pool_to_size %more, %one : (tensor<1025x1xf32>, !s1) -> tensor<1x1xf32>
  %large_output = pool.max_pool_to_size %most, %many : (tensor<1024x1xf32>, !s1) -> tensor<1025x1xf32>
  %many_taps = pool.max_pool %most, %half, %one, %none : (tensor<1024x1xf32>, !s1, !s1, !s2) -> tensor<513x1xf32>
  return %folds, %large_input, %large_output, %many_taps
      : tensor<1x1xf32>, tensor<1x1xf32>, tensor<1025x1xf32>, tensor<513x1xf32>
}
