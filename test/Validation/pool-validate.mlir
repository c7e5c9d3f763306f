// RUN: pool-opt %s --pool-validate --split-input-file --verify-diagnostics | FileCheck %s
// RUN: echo | not pool-opt --pool-validate=extensions=bf61 2>&1 | FileCheck %s --check-prefix=OPTION

// OPTION: TOSA has no extension 'bf61'

!s2 = !pool.shape<2>
!s4 = !pool.shape<4>

// Foldable arithmetic counts as constant, and is not folded.
// CHECK-LABEL: @conforms
// CHECK: pool.same_pad
func.func @conforms(%x: tensor<?x112x112x64xf32>) -> tensor<*xf32> {
  %size = pool.const_shape [112, 112] : !s2
  %kernel = pool.const_shape [3, 3] : !s2
  %stride = pool.const_shape [2, 2] : !s2
  %pad = pool.same_pad %size, %kernel, %stride : (!s2, !s2, !s2) -> !s4
  %y = pool.max_pool %x, %kernel, %stride, %pad ignore_nan : (tensor<?x112x112x64xf32>, !s2, !s2, !s4) -> tensor<*xf32>
  return %y : tensor<*xf32>
}

// -----

!s2 = !pool.shape<2>
!s4 = !pool.shape<4>

func.func @every_violation(%x: tensor<1x112x112x64xf32>, %empty: tensor<0x4x4x1xi16>, %any: tensor<*xf32>) {
  %one = pool.const_shape [1, 1] : !s2
  %two = pool.const_shape [2, 2] : !s2
  %three = pool.const_shape [3, 3] : !s2
  %pad = pool.const_shape [1, 1, 0, 0] : !s4
  // expected-error @below {{[tosa-stride] expected the stride of 2 to divide input + pads - kernel on spatial axis 0, found 111; a high pad of 0 gives the same result}}
  // expected-error @below {{axis 1, found 109; a high pad of 0 on an input that is 1 shorter gives the same result}}
  %a = pool.max_pool %x, %three, %two, %pad : (tensor<1x112x112x64xf32>, !s2, !s2, !s4) -> tensor<*xf32>

  %zp = arith.constant 3 : i32
  %low = pool.const_shape [1, 0, 0, 0] : !s4
  // expected-error @below {{[tosa-feature] TOSA has no dilation}}
  // expected-error @below {{[tosa-pad] expected pads below the kernel of 1 on spatial axis 0, found 1}}
  // expected-error @below {{[tosa-empty] expected a size of at least 1 on dimension 0, found 0}}
  // expected-error @below {{[tosa-zero-point] expected a zero point of 0 on i16, found 3}}
  // expected-error @below {{[tosa-extension] requires the extension int16}}
  %b = pool.avg_pool %empty, %one, %one, %low dilation %two output_zp %zp allow_empty_windows
      : (tensor<0x4x4x1xi16>, !s2, !s2, !s4, !s2, i32) -> tensor<*xi16>

  %c4096 = arith.constant 4096 : index
  %c1 = arith.constant 1 : index
  %c4097 = arith.addi %c4096, %c1 : index
  %half = pool.make_shape %c4096, %c4097 : !s2
  %large = pool.mul_shape %half, %two : !s2
  // expected-error @below {{[tosa-level] failed level check: kernel <= MAX_KERNEL (8192), got 8194 on spatial axis 1}}
  // expected-error @below {{failed level check: operand is an unranked tensor}}
  // expected-error @below {{failed level check: result is an unranked tensor}}
  %c = pool.max_pool %any, %large, %one, %pad : (tensor<*xf32>, !s2, !s2, !s4) -> tensor<*xf32>
  return
}

// -----

module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0", level = none, profiles = [pro_int], extensions = [bf16]>} {
  func.func @attached_target(%x: tensor<1x9000x9000x1xf32>, %pad: !pool.shape<4>) {
    %large = pool.const_shape [9000, 9000] : !pool.shape<2>
    // expected-error @below {{[tosa-version] requires specification version 1.1.draft}}
    // expected-error @below {{[tosa-profile] requires the profile pro_fp}}
    // expected-error @below {{[tosa-constant] expected operand 3 to be a compile-time constant}}
    %y = pool.max_pool %x, %large, %large, %pad
        : (tensor<1x9000x9000x1xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<*xf32>
    return
  }
}
