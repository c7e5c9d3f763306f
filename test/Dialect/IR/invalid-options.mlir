// RUN: pool-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[attribute] expected only the op's own attributes or ones with a dialect prefix, found 'ceil'}}
  %y = pool.max_pool %x, %kernel, %stride, %pad {ceil = true}
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xi1>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[element-type] expected elements of type f64, f32, f16, bf16, f8E4M3FN, f8E5M2 or an integer of 8, 16, 32 or 64 bits, found 'i1'}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x8x8x2xi1>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xi1>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xi32>, %size: !pool.shape<2>, %zero: i32) {
  // expected-error @below {{[zero-point] expected zero points on averages of 8 or 16 bits only, found them on 'i32'}}
  %y = pool.avg_pool_to_size %x, %size input_zp %zero
      : (tensor<1x8x8x2xi32>, !pool.shape<2>, i32) -> tensor<1x4x4x2xi32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xi64>, %size: !pool.shape<2>) {
  // expected-error @below {{[accumulator-type] expected an accumulator on averages of 8 or 16 bits only, found one on 'i64'}}
  %y = pool.avg_pool_to_size %x, %size acc_type i32
      : (tensor<1x8x8x2xi64>, !pool.shape<2>) -> tensor<1x4x4x2xi64>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xi8>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{f8E4M3FN or f8E5M2, found 'i8'}}
  %y = pool.lp_pool %x, %kernel, %stride, %pad p(2.0)
      : (tensor<1x8x8x2xi8>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xi8>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[result-type] expected a result with the input's elements of type 'f32', found 'f16'}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xf16>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xbf16>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[accumulator-type] expected an accumulator of type f16, f32 or f64 that holds every 'bf16', found 'f16'}}
  %y = pool.avg_pool %x, %kernel, %stride, %pad acc_type f16
      : (tensor<1x8x8x2xbf16>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xbf16>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xi8>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[accumulator-type] expected an accumulator of type i32, found 'i16'}}
  %y = pool.avg_pool %x, %kernel, %stride, %pad acc_type i16
      : (tensor<1x8x8x2xi8>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xi8>
  return
}

// -----

func.func @f(%x: tensor<1x300x300x1xi16>) {
  %kernel = pool.const_shape [256, 257] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[accumulator-overflow] expected at most 65536 taps in a window, so that its sum fits in i32, found 65792}}
  %y = pool.avg_pool %x, %kernel, %stride, %pad acc_type i32
      : (tensor<1x300x300x1xi16>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<*xi16>
  return
}

// -----

func.func @f(%x: tensor<1x131072x65537x1xi16>) {
  %size = pool.const_shape [1, 1] : !pool.shape<2>
  // expected-error @below {{[accumulator-overflow] expected at most 8589934592 taps in a window of integers}}
  %y = pool.avg_pool_to_size %x, %size
      : (tensor<1x131072x65537x1xi16>, !pool.shape<2>) -> tensor<*xi16>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{[attribute] expected 'pool.schedule', 'pool.gpu_schedule', 'pool.exact_fit' or 'pool.take' as an attribute of the pool dialect, found 'pool.shedule'}}
  %y = linalg.abs {pool.shedule = 1} ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

// expected-error @below {{found 'pool.layout'}}
func.func private @f(%x: tensor<4xf32> {pool.layout})

// -----

// expected-error @below {{found 'pool.layout'}}
func.func private @f() -> (tensor<4xf32> {pool.layout})

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  %zp = arith.constant 0 : i32
  // expected-error @below {{[zero-point] expected zero points on integers only, found them on 'f32'}}
  %y = pool.avg_pool %x, %kernel, %stride, %pad input_zp %zp
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>, i32) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xui8>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  %zp = arith.constant -1 : i32
  // expected-error @below {{[zero-point] expected a zero point from 0 to 255, found -1}}
  %y = pool.avg_pool %x, %kernel, %stride, %pad output_zp %zp
      : (tensor<1x8x8x2xui8>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>, i32) -> tensor<1x4x4x2xui8>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[divisor] expected a nonzero divisor, found 0}}
  %y = pool.avg_pool %x, %kernel, %stride, %pad divisor 0
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xi8>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[divisor] expected a divisor from 1 to 2^31-1 on integers, found -2}}
  %y = pool.avg_pool %x, %kernel, %stride, %pad divisor -2
      : (tensor<1x8x8x2xi8>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xi8>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[exponent] expected a finite p above 0, found -1}}
  %y = pool.lp_pool %x, %kernel, %stride, %pad p(-1.0)
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{expected 'pool.schedule' to be a #pool.cpu_schedule, found "fast"}}
  %y = pool.max_pool %x, %kernel, %stride, %pad {pool.schedule = "fast"}
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xf32>
  return
}
