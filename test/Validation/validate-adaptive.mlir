// REQUIRES: mlir-23
// RUN: pool-opt %s --pool-validate=specification_version=1.0 --verify-diagnostics -o /dev/null

!s1 = !tosa.shape<1>
!s2 = !tosa.shape<2>
!s4 = !tosa.shape<4>

// An adaptive op needs version 1.1 even with constants. Its window is checked after folding.
func.func @folded(%x: tensor<1x9001x9000x1xf32>) {
  %height = tosa.dim %x {axis = 2 : i32} : (tensor<1x9001x9000x1xf32>) -> !s1
  %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !s1
  %kernel = tosa.concat_shape %height, %two : (!s1, !s1) -> !s2
  %one = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !s2
  %pad = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !s4
  // expected-error @below {{[tosa-version] requires specification version 1.1.draft for its shape operands}}
  // expected-error @below {{kernel <= MAX_KERNEL (8192), got 9000 on spatial axis 0}}
  %a = tosa.max_pool2d_adaptive %x, %kernel, %one, %pad
      : (tensor<1x9001x9000x1xf32>, !s2, !s2, !s4) -> tensor<1x?x?x1xf32>
  %stride = tosa.add_shape %one, %one : (!s2, !s2) -> !s2
  // expected-error @below {{[exact-fit] expected the stride of 2 to divide input + pads - kernel on spatial axis 0, found 1}}
  %b = tosa.max_pool2d_adaptive %x, %kernel, %stride, %pad
      : (tensor<1x9001x9000x1xf32>, !s2, !s2, !s4) -> tensor<1x?x?x1xf32>
  return
}

func.func @run_time_stride(%x: tensor<1x?x4x1xf32>, %zp: tensor<1xf32>) {
  %height = tosa.dim %x {axis = 1 : i32} : (tensor<1x?x4x1xf32>) -> !s1
  %stride = tosa.concat_shape %height, %height : (!s1, !s1) -> !s2
  %one = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !s2
  %pad = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !s4
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  // expected-error @below {{[tosa-version]}}
  // expected-error @below {{[tosa-constant] expected operand 4 to be a compile-time constant}}
  %y = tosa.avg_pool2d_adaptive %x, %zero, %zero, %one, %stride, %pad {acc_type = f32}
      : (tensor<1x?x4x1xf32>, tensor<1xf32>, tensor<1xf32>, !s2, !s2, !s4) -> tensor<1x?x?x1xf32>
  return
}
