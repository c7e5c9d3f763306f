// RUN: pool-opt %s --split-input-file --verify-diagnostics --tosa-to-pool --pool-validate \
// RUN:   | FileCheck %s

// A transform that is valid TOSA still passes `--pool-validate` after the import, and the spectral
// ops that TOSA lacks do not.

module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0", level = "8k",
    profiles = [pro_fp], extensions = [fft]>} {
  // CHECK-LABEL: @conforming
  // CHECK: pool.fft %{{.*}} axes [1, 2] inverse :
  // CHECK: pool.rfft %{{.*}} axes [1, 2] :
  func.func @conforming(%x: tensor<1x8x4xf32>) -> tensor<1x8x3xf32> {
    %0, %1 = tosa.fft2d %x, %x {inverse = true}
        : (tensor<1x8x4xf32>, tensor<1x8x4xf32>) -> (tensor<1x8x4xf32>, tensor<1x8x4xf32>)
    %2, %3 = tosa.rfft2d %0 : (tensor<1x8x4xf32>) -> (tensor<1x8x3xf32>, tensor<1x8x3xf32>)
    return %3 : tensor<1x8x3xf32>
  }
}

// -----

module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.1.draft", level = "8k",
    profiles = [pro_fp], extensions = [fft]>} {
  // CHECK-LABEL: @dynamic_length
  // CHECK: tosa.rfft2d
  func.func @dynamic_length(%x: tensor<1x?x4xf32>) -> tensor<1x?x3xf32> {
    %0, %1 = tosa.rfft2d %x : (tensor<1x?x4xf32>) -> (tensor<1x?x3xf32>, tensor<1x?x3xf32>)
    return %0 : tensor<1x?x3xf32>
  }
}

// -----

func.func @beyond(%x: tensor<65536x12x16384xf16>) {
  // expected-error @+7 {{[tosa-feature] TOSA has no transform of f16}}
  // expected-error @+6 {{[tosa-feature] TOSA has no scaling}}
  // expected-error @+5 {{[tosa-feature] TOSA has no full rfft}}
  // expected-error @+4 {{[tosa-extension] requires the extension fft}}
  // expected-error @+3 {{[tosa-power-of-two] expected a power of two on axis 1, found 12}}
  // expected-error @+2 {{length <= MAX_KERNEL (8192), got 16384 on axis 2}}
  // expected-error @+1 {{operand tensor size (in bytes)}}
  %y = pool.rfft %x axes [1, 2] full scaling length
      : (tensor<65536x12x16384xf16>) -> tensor<65536x12x16384x2xf16>
  return
}

// -----

func.func @other_axes(%x: tensor<8x2xf32>, %size: !pool.shape<1>) {
  // expected-error @+2 {{[tosa-feature] TOSA has no transform other than over axes [1, 2] of three}}
  // expected-error @+1 {{[tosa-extension]}}
  %y = pool.fft %x axes [0] : (tensor<8x2xf32>) -> tensor<8x2xf32>
  // expected-error @+1 {{[tosa-feature] TOSA has no such op}}
  %z = pool.irfft %x, %size axes [0] : (tensor<8x2xf32>, !pool.shape<1>) -> tensor<14xf32>
  return
}

// -----

module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0", level = "8k",
    profiles = [pro_int], extensions = [fft]>} {
  func.func @dynamic_batch(%x: tensor<?x4x4xf32>) {
    // expected-error @+2 {{[tosa-profile] requires the profile pro_fp}}
    // expected-error @+1 {{[tosa-version] requires specification version 1.1.draft for its dynamic}}
    %y = pool.rfft %x axes [1, 2] : (tensor<?x4x4xf32>) -> tensor<?x4x3x2xf32>
    return
  }
}
