// RUN: pool-opt %s --pool-validate --split-input-file --verify-diagnostics -o /dev/null

// TOSA's own poolings and transforms are checked too, for what their verifiers let through.

func.func @types_and_levels(%wide: tensor<1x8193x1x1xf64>, %tiny: tensor<1x1x1x1xi4>, %short: tensor<1x1x1x1xi16>) {
  // expected-error @below {{'tosa.max_pool2d' op [tosa-feature] TOSA has no pooling of f64}}
  // expected-error @below {{'tosa.max_pool2d' op [tosa-level] failed level check: kernel <= MAX_KERNEL (8192), got 8193}}
  %a = tosa.max_pool2d %wide {kernel = array<i64: 8193, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x8193x1x1xf64>) -> tensor<1x1x1x1xf64>
  // expected-error @below {{[tosa-feature] TOSA has no pooling of i4}}
  %b = tosa.max_pool2d %tiny {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x1x1x1xi4>) -> tensor<1x1x1x1xi4>
  // expected-error @below {{[tosa-extension] requires the extension int16}}
  %c = tosa.max_pool2d %short {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x1x1x1xi16>) -> tensor<1x1x1x1xi16>
  return
}

func.func @other_channels(%x: tensor<1x1x1x2xf32>) {
  // expected-error @below {{is invalid: 'pool.max_pool' op [result-shape] expected size 2 on result dimension 3}}
  %y = tosa.max_pool2d %x {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x1x1x2xf32>) -> tensor<1x1x1x3xf32>
  return
}

// The import drops the zero points of floats, but they must still be constants.
func.func @run_time_zero_point(%x: tensor<1x1x1x1xf32>, %zp: tensor<1xf32>) {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  // expected-error @below {{[tosa-constant] expected operand 2 to be a compile-time constant}}
  %y = tosa.avg_pool2d %x, %zero, %zp {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>,
      pad = array<i64: 0, 0, 0, 0>, acc_type = f32}
      : (tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  return
}

// A quantized type counts as its storage type.
!signed = !quant.uniform<i8:f32, 0.5>
!unsigned = !quant.uniform<u8:f32, 0.5>
func.func @quantized(%signed: tensor<1x1x1x1x!signed>, %unsigned: tensor<1x1x1x1x!unsigned>) {
  %a = tosa.max_pool2d %signed {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x1x1x1x!signed>) -> tensor<1x1x1x1x!signed>
  // expected-error @below {{[tosa-feature] TOSA has no pooling of ui8}}
  %b = tosa.max_pool2d %unsigned {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x1x1x1x!unsigned>) -> tensor<1x1x1x1x!unsigned>
  return
}

func.func @transform(%x: tensor<1x16384x2xf32>) {
  // expected-error @below {{'tosa.rfft2d' op [tosa-extension] requires the extension fft}}
  // expected-error @below {{length <= MAX_KERNEL (8192), got 16384 on axis 1}}
  %re, %im = tosa.rfft2d %x : (tensor<1x16384x2xf32>) -> (tensor<1x16384x2xf32>, tensor<1x16384x2xf32>)
  return
}

// TOSA leaves it to the values whether a sum fits in i32.
func.func @long_sum(%x: tensor<1x4096x8192x1xi8>) {
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.avg_pool2d %x, %zero, %zero {kernel = array<i64: 4096, 8192>, stride = array<i64: 1, 1>,
      pad = array<i64: 0, 0, 0, 0>, acc_type = i32}
      : (tensor<1x4096x8192x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1x1xi8>
  return
}

// -----

// The result's type counts as it is written, and not as it could be inferred.
module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0", level = "8k",
    profiles = [pro_fp], extensions = [none]>} {
  func.func @stated_results(%x: tensor<1x1x1x1xf32>) {
    // expected-error @below {{[tosa-version] requires specification version 1.1.draft for its dynamic sizes}}
    %a = tosa.max_pool2d %x {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
        : (tensor<1x1x1x1xf32>) -> tensor<1x?x1x1xf32>
    // expected-error @below {{[tosa-level] failed level check: result is an unranked tensor}}
    %b = tosa.max_pool2d %x {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
        : (tensor<1x1x1x1xf32>) -> tensor<*xf32>
    return
  }
}
