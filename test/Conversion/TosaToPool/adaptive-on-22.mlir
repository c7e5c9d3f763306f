// UNSUPPORTED: mlir-23
// RUN: pool-opt %s --split-input-file --verify-diagnostics -o /dev/null
// RUN: not pool-compile %examples/tosa-adaptive.mlir --target spirv -o %t 2>&1 | FileCheck %s
// RUN: not pool-opt %S/Inputs/adaptive.mlirbc 2>&1 | FileCheck %s

// MLIR 22 lacks these ops. In every form, the message says which version has them.
// CHECK: _pool2d_adaptive' {{(op )?}}needs MLIR 23 or later

func.func @custom_form(%x: tensor<1x4x4x1xf32>) {
  // expected-error @below {{needs MLIR 23 or later, but mlir-pool was built with MLIR 22}}
  %y = tosa.max_pool2d_adaptive %x, %kernel, %stride, %pad
  return
}

// -----

!s2 = !tosa.shape<2>
!s4 = !tosa.shape<4>

func.func @generic_form(%x: tensor<1x4x4x1xf32>, %zp: tensor<1xf32>) {
  %one = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !s2
  %pad = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !s4
  // expected-error @below {{needs MLIR 23 or later}}
  %y = "tosa.avg_pool2d_adaptive"(%x, %zp, %zp, %one, %one, %pad) <{acc_type = f32}>
      : (tensor<1x4x4x1xf32>, tensor<1xf32>, tensor<1xf32>, !s2, !s2, !s4) -> tensor<1x4x4x1xf32>
  return
}
