// RUN: pool-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{[shape-size] expected a shape of 1 to 64 extents, found 0}}
func.func private @f(!pool.shape<0>)

// -----

func.func @f() {
  // expected-error @below {{[shape-size] expected a result of 2 extents}}
  %s = pool.const_shape [1, 2] : !pool.shape<3>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{[shape-size] expected a result of 1 extents}}
  %s = pool.make_shape %n : !pool.shape<2>
  return
}

// -----

func.func @f(%s: !pool.shape<1>) {
  // expected-error @below {{[extent-position] expected a position from 0 to 0, found 1}}
  %e = pool.extent %s[1] : !pool.shape<1>
  return
}

// -----

func.func @f(%s: !pool.shape<1>) {
  %zero = pool.const_shape [0] : !pool.shape<1>
  // expected-error @below {{[shape-division] expected a dividend of at least 0 and a divisor of at least 1, found ? and 0}}
  %q = pool.div_floor_shape %s, %zero : !pool.shape<1>
  return
}

// -----

func.func @f() {
  %zero = pool.const_shape [0] : !pool.shape<1>
  // expected-error @below {{[shape-exponent] expected the logarithm of an extent from 1 to 2^48, found 0}}
  %q = pool.log2_ceil_shape %zero : !pool.shape<1>
  return
}

// -----

func.func @f() {
  %big = pool.const_shape [1099511627776] : !pool.shape<1>
  // expected-error @below {{[overflow] expected the product of the extents to be at most 2^62}}
  %q = pool.mul_shape %big, %big : !pool.shape<1>
  return
}

// -----

func.func @f(%s: !pool.shape<1>) {
  %zero = pool.const_shape [0] : !pool.shape<1>
  // expected-error @below {{[stride] expected a stride of at least 1 on spatial axis 0, found 0}}
  %pad = pool.same_pad %s, %s, %zero
      : (!pool.shape<1>, !pool.shape<1>, !pool.shape<1>) -> !pool.shape<2>
  return
}
