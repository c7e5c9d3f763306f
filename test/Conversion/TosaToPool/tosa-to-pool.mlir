// RUN: pool-opt %s --tosa-to-pool --verify-diagnostics --mlir-print-local-scope | FileCheck %s

// The pass replaces TOSA's poolings and Fourier transforms with the front ops that mean the same.

!plane = tensor<1x8x4xf32>

// The window becomes shape operands in the same order: the pads are top, bottom, left and right.
// CHECK-LABEL: @maximum(
// CHECK-DAG: %[[KERNEL:.*]] = pool.const_shape [3, 2]
// CHECK-DAG: %[[STRIDE:.*]] = pool.const_shape [2, 1]
// CHECK-DAG: %[[PAD:.*]] = pool.const_shape [2, 1, 0, 1]
// CHECK: pool.max_pool %arg0, %[[KERNEL]], %[[STRIDE]], %[[PAD]] : {{.*}} -> tensor<?x5x5x3xf32>
func.func @maximum(%x: tensor<?x8x5x3xf32>) -> tensor<?x5x5x3xf32> {
  %y = tosa.max_pool2d %x {kernel = array<i64: 3, 2>, stride = array<i64: 2, 1>, pad = array<i64: 2, 1, 0, 1>}
      : (tensor<?x8x5x3xf32>) -> tensor<?x5x5x3xf32>
  return %y : tensor<?x5x5x3xf32>
}

// The NaN mode becomes a flag.
// CHECK-LABEL: @ignoring_nan(
// CHECK: pool.max_pool {{.*}} ignore_nan :
func.func @ignoring_nan(%x: tensor<1x8x5x3xf16>) -> tensor<1x5x5x3xf16> {
  %y = tosa.max_pool2d %x {kernel = array<i64: 3, 2>, stride = array<i64: 2, 1>, pad = array<i64: 2, 1, 0, 1>,
      nan_mode = IGNORE}
      : (tensor<1x8x5x3xf16>) -> tensor<1x5x5x3xf16>
  return %y : tensor<1x5x5x3xf16>
}

// The zero points of a float average are 0, and are dropped. TOSA does not count the padding.
// CHECK-LABEL: @float_average(
// CHECK-NOT: tosa.const
// CHECK-DAG: %[[KERNEL:.*]] = pool.const_shape [3, 2]
// CHECK-DAG: %[[STRIDE:.*]] = pool.const_shape [2, 1]
// CHECK-DAG: %[[PAD:.*]] = pool.const_shape [2, 1, 0, 1]
// CHECK: pool.avg_pool %arg0, %[[KERNEL]], %[[STRIDE]], %[[PAD]] acc_type f32 :
func.func @float_average(%x: tensor<1x8x5x3xf16>) -> tensor<1x5x5x3xf16> {
  %input_zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf16>}> : () -> tensor<1xf16>
  %output_zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf16>}> : () -> tensor<1xf16>
  %y = tosa.avg_pool2d %x, %input_zp, %output_zp {kernel = array<i64: 3, 2>, stride = array<i64: 2, 1>, pad = array<i64: 2, 1, 0, 1>,
      acc_type = f32}
      : (tensor<1x8x5x3xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x5x5x3xf16>
  return %y : tensor<1x5x5x3xf16>
}

// Constant zero points become i32 scalars.
// CHECK-LABEL: @zero_points(
// CHECK-NOT: tosa.const
// CHECK-DAG: %[[IN:.*]] = arith.constant -3 : i32
// CHECK-DAG: %[[OUT:.*]] = arith.constant 7 : i32
// CHECK: pool.avg_pool {{.*}} input_zp %[[IN]] output_zp %[[OUT]] acc_type i32 :
func.func @zero_points(%x: tensor<1x8x5x3xi8>) -> tensor<1x5x5x3xi8> {
  %input_zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %output_zp = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.avg_pool2d %x, %input_zp, %output_zp {kernel = array<i64: 3, 2>, stride = array<i64: 2, 1>, pad = array<i64: 2, 1, 0, 1>,
      acc_type = i32}
      : (tensor<1x8x5x3xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x5x3xi8>
  return %y : tensor<1x5x5x3xi8>
}

// A zero point of 0 is left out.
// CHECK-LABEL: @one_zero_point(
// CHECK: %[[OUT:.*]] = arith.constant 7 : i32
// CHECK: pool.avg_pool %arg0, %{{[0-9]+}}, %{{[0-9]+}}, %{{[0-9]+}} output_zp %[[OUT]]
func.func @one_zero_point(%x: tensor<1x8x5x3xi8>) -> tensor<1x5x5x3xi8> {
  %input_zp = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %output_zp = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.avg_pool2d %x, %input_zp, %output_zp {kernel = array<i64: 3, 2>, stride = array<i64: 2, 1>, pad = array<i64: 2, 1, 0, 1>,
      acc_type = i32}
      : (tensor<1x8x5x3xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x5x3xi8>
  return %y : tensor<1x5x5x3xi8>
}

// Zero points that are known only at run time are read from their tensors, and sign-extended.
// CHECK-LABEL: @run_time_zero_points(
// CHECK: %[[A:.*]] = tensor.extract %arg1
// CHECK: %[[IN:.*]] = arith.extsi %[[A]]
// CHECK: %[[B:.*]] = tensor.extract %arg2
// CHECK: %[[OUT:.*]] = arith.extsi %[[B]]
// CHECK: input_zp %[[IN]] output_zp %[[OUT]]
func.func @run_time_zero_points(%x: tensor<1x8x5x3xi8>, %input_zp: tensor<1xi8>, %output_zp: tensor<1xi8>) -> tensor<1x5x5x3xi8> {
  %y = tosa.avg_pool2d %x, %input_zp, %output_zp {kernel = array<i64: 3, 2>, stride = array<i64: 2, 1>, pad = array<i64: 2, 1, 0, 1>,
      acc_type = i32}
      : (tensor<1x8x5x3xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x5x3xi8>
  return %y : tensor<1x5x5x3xi8>
}

// Unsigned zero points are zero-extended.
// CHECK-LABEL: @unsigned_zero_points(
// CHECK: tensor.bitcast %arg1
// CHECK: %[[IN:.*]] = arith.extui
// CHECK: input_zp %[[IN]]
func.func @unsigned_zero_points(%x: tensor<1x8x5x3xui8>, %input_zp: tensor<1xui8>, %output_zp: tensor<1xui8>) -> tensor<1x5x5x3xui8> {
  %y = tosa.avg_pool2d %x, %input_zp, %output_zp {kernel = array<i64: 3, 2>, stride = array<i64: 2, 1>, pad = array<i64: 2, 1, 0, 1>,
      acc_type = i32}
      : (tensor<1x8x5x3xui8>, tensor<1xui8>, tensor<1xui8>) -> tensor<1x5x5x3xui8>
  return %y : tensor<1x5x5x3xui8>
}

// The user's schedule follows the op.
// CHECK-LABEL: @schedule(
// CHECK: pool.max_pool {{.*}} {pool.schedule = #pool.cpu_schedule<strategy = direct>}
func.func @schedule(%x: tensor<1x8x5x3xi8>) -> tensor<1x5x5x3xi8> {
  %y = tosa.max_pool2d %x {kernel = array<i64: 3, 2>, stride = array<i64: 2, 1>, pad = array<i64: 2, 1, 0, 1>,
      pool.schedule = #pool.cpu_schedule<strategy = direct>}
      : (tensor<1x8x5x3xi8>) -> tensor<1x5x5x3xi8>
  return %y : tensor<1x5x5x3xi8>
}

// An op may use its own result in a block that is never reached.
// CHECK-LABEL: @cycle(
// CHECK: %[[Y:.*]] = pool.max_pool %[[Y]],
func.func @cycle() {
  return
^never_reached:
  %y = tosa.max_pool2d %y {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x1x1x1xi8>) -> tensor<1x1x1x1xi8>
  return
}

// An op that the front op's verifier would refuse is left for upstream's lowering, with no error and
// no ops left behind.
// CHECK-LABEL: @average_of_i32(
// CHECK-NEXT: tosa.avg_pool2d
// CHECK-NEXT: return
func.func @average_of_i32(%x: tensor<1x8x5x3xi32>, %input_zp: tensor<1xi32>, %output_zp: tensor<1xi32>) -> tensor<1x5x5x3xi32> {
  %y = tosa.avg_pool2d %x, %input_zp, %output_zp {kernel = array<i64: 3, 2>, stride = array<i64: 2, 1>, pad = array<i64: 2, 1, 0, 1>,
      acc_type = i32}
      : (tensor<1x8x5x3xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<1x5x5x3xi32>
  return %y : tensor<1x5x5x3xi32>
}

// TOSA has the real and the imaginary parts in two tensors. They are interleaved before the
// transform, and separated after it.
// CHECK-LABEL: @complex_transform(
// CHECK: %[[BOTH:.*]] = linalg.generic {{.*}} ins(%arg0, %arg1 {{.*}} : tensor<1x8x4x2xf32>)
// CHECK-NEXT: ^bb0(%[[RE:.*]]: f32, %[[IM:.*]]: f32, %{{.*}}: f32)
// CHECK: %[[IS_REAL:.*]] = arith.cmpi eq, %{{.*}}, %c0
// CHECK: arith.select %[[IS_REAL]], %[[RE]], %[[IM]]
// CHECK: %[[Y:.*]] = pool.fft %[[BOTH]] axes [1, 2] :
// CHECK: %[[REAL:.*]] = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2, 0)>{{.*}} ins(%[[Y]]
// CHECK: %[[IMAGINARY:.*]] = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2, 1)>{{.*}} ins(%[[Y]]
// CHECK: return %[[REAL]], %[[IMAGINARY]]
func.func @complex_transform(%re: !plane, %im: !plane) -> (!plane, !plane) {
  %0, %1 = tosa.fft2d %re, %im {inverse = false} : (!plane, !plane) -> (!plane, !plane)
  return %0, %1 : !plane, !plane
}

// A real transform keeps half of the frequencies along the width.
// CHECK-LABEL: @real_transform(
// CHECK: pool.rfft %arg0 axes [1, 2] : (tensor<1x8x4xf32>) -> tensor<1x8x3x2xf32>
func.func @real_transform(%x: !plane) -> tensor<1x8x3xf32> {
  %0, %1 = tosa.rfft2d %x : (!plane) -> (tensor<1x8x3xf32>, tensor<1x8x3xf32>)
  return %0 : tensor<1x8x3xf32>
}
