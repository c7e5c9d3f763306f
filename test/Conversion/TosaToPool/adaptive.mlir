// REQUIRES: mlir-23
// RUN: pool-opt %s --tosa-to-pool --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not='= tosa.'

!s1 = !tosa.shape<1>
!s2 = !tosa.shape<2>
!s4 = !tosa.shape<4>

// With constants, an adaptive op gives the same front op as the attribute form.
// CHECK-LABEL: @constant_window(
// CHECK-DAG: %[[KERNEL:.*]] = pool.const_shape [3, 2]
// CHECK-DAG: %[[STRIDE:.*]] = pool.const_shape [2, 1]
// CHECK-DAG: %[[PAD:.*]] = pool.const_shape [2, 1, 0, 1]
// CHECK: pool.max_pool %arg0, %[[KERNEL]], %[[STRIDE]], %[[PAD]] ignore_nan :
// CHECK: pool.max_pool %arg0, %{{[0-9]+}}, %{{[0-9]+}}, %{{[0-9]+}} :
func.func @constant_window(%x: tensor<1x8x5x3xf32>) -> (tensor<1x5x5x3xf32>, tensor<1x5x5x3xf32>) {
  %kernel = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !s2
  %stride = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !s2
  %pad = tosa.const_shape {values = dense<[2, 1, 0, 1]> : tensor<4xindex>} : () -> !s4
  %y = tosa.max_pool2d_adaptive %x, %kernel, %stride, %pad {nan_mode = IGNORE}
      : (tensor<1x8x5x3xf32>, !s2, !s2, !s4) -> tensor<1x5x5x3xf32>
  %z = tosa.max_pool2d_adaptive %x, %kernel, %stride, %pad
      : (tensor<1x8x5x3xf32>, !s2, !s2, !s4) -> tensor<1x5x5x3xf32>
  return %y, %z : tensor<1x5x5x3xf32>, tensor<1x5x5x3xf32>
}

// Where the stride is not known to divide the input, the front op keeps TOSA's rule that it must.
// CHECK-LABEL: @run_time_window(
// CHECK: %[[HEIGHT:.*]] = tensor.dim %arg0, %c1
// CHECK: %[[KERNEL:.*]] = pool.make_shape %[[HEIGHT]], %c2
// CHECK-NOT: arith.constant -5 : index
// CHECK: %[[ZP:.*]] = arith.constant -5 : i32
// CHECK: pool.avg_pool %arg0, %[[KERNEL]], %{{.*}} input_zp %[[ZP]] acc_type i32 {pool.exact_fit}
func.func @run_time_window(%x: tensor<1x?x8x4xi8>) -> tensor<1x?x?x4xi8> {
  %height = tosa.dim %x {axis = 1 : i32} : (tensor<1x?x8x4xi8>) -> !s1
  %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !s1
  %kernel = tosa.concat_shape %height, %two : (!s1, !s1) -> !s2
  %stride = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !s2
  %pad = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !s4
  %input_zp = "tosa.const"() {values = dense<-5> : tensor<1xi8>} : () -> tensor<1xi8>
  %output_zp = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.avg_pool2d_adaptive %x, %input_zp, %output_zp, %kernel, %stride, %pad {acc_type = i32}
      : (tensor<1x?x8x4xi8>, tensor<1xi8>, tensor<1xi8>, !s2, !s2, !s4) -> tensor<1x?x?x4xi8>
  return %y : tensor<1x?x?x4xi8>
}

// CHECK-LABEL: @computed_padding(
// CHECK: %[[N:.*]] = tensor.dim %arg0, %c0
// CHECK: tensor.pad %arg0 low[%[[N]], 0] high[2, 1]
func.func @computed_padding(%x: tensor<?x5xf32>, %value: tensor<1xf32>) -> tensor<?x6xf32> {
  %n = tosa.dim %x {axis = 0 : i32} : (tensor<?x5xf32>) -> !s1
  %others = tosa.const_shape {values = dense<[2, 0, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %pads = tosa.concat_shape %n, %others : (!s1, !tosa.shape<3>) -> !s4
  %y = tosa.pad %x, %pads, %value : (tensor<?x5xf32>, !s4, tensor<1xf32>) -> tensor<?x6xf32>
  return %y : tensor<?x6xf32>
}

// CHECK-LABEL: @assertion(
// CHECK: %[[EQUAL:.*]] = arith.cmpi eq
// CHECK: pool.check %[[EQUAL]], "tosa.assert_equal_shape at line {{.*}} [shape-equal] expected equal
func.func @assertion(%x: tensor<?x?xf32>) {
  %height = tosa.dim %x {axis = 0 : i32} : (tensor<?x?xf32>) -> !s1
  %width = tosa.dim %x {axis = 1 : i32} : (tensor<?x?xf32>) -> !s1
  tosa.assert_equal_shape %height, %width {allow_broadcast = false} : (!s1, !s1) -> ()
  return
}

// -----

!s1 = !tosa.shape<1>
!s2 = !tosa.shape<2>
!s4 = !tosa.shape<4>

// Nothing else lowers these ops, so one that cannot be imported is an error. TOSA's verifier does
// not see that this kernel is 0.
func.func @folds_to_a_bad_window(%x: tensor<1x4x4x1xf32>) -> tensor<1x?x?x1xf32> {
  %one = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !s2
  %kernel = tosa.sub_shape %one, %one : (!s2, !s2) -> !s2
  %pad = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !s4
  // expected-error @below {{cannot be imported: 'pool.max_pool' op [kernel] expected}}
  %y = tosa.max_pool2d_adaptive %x, %kernel, %one, %pad
      : (tensor<1x4x4x1xf32>, !s2, !s2, !s4) -> tensor<1x?x?x1xf32>
  return %y : tensor<1x?x?x1xf32>
}

func.func @division_by_zero(%x: tensor<1x4x4x1xf32>) -> tensor<1x?x?x1xf32> {
  %one = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !s2
  %zero = tosa.sub_shape %one, %one : (!s2, !s2) -> !s2
  %kernel = tosa.mod_shape %one, %zero : (!s2, !s2) -> !s2
  %pad = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !s4
  // expected-error @below {{cannot be imported: 'pool.mod_shape' op [shape-division] expected}}
  %y = tosa.max_pool2d_adaptive %x, %kernel, %one, %pad
      : (tensor<1x4x4x1xf32>, !s2, !s2, !s4) -> tensor<1x?x?x1xf32>
  return %y : tensor<1x?x?x1xf32>
}

func.func @too_few_pads(%x: tensor<?x?xf32>, %value: tensor<1xf32>) -> tensor<*xf32> {
  %n = tosa.dim %x {axis = 0 : i32} : (tensor<?x?xf32>) -> !s1
  %pads = tosa.concat_shape %n, %n : (!s1, !s1) -> !s2
  // expected-error @below {{cannot be imported: [shape-size] expected a shape of 4 extents, found 2}}
  %y = tosa.pad %x, %pads, %value : (tensor<?x?xf32>, !s2, tensor<1xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
