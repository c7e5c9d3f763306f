// RUN: pool-opt %s --pool-to-core --verify-diagnostics

// Ops that verify, but cannot be converted. Each is reported once.

!s1 = !pool.shape<1>
!s2 = !pool.shape<2>

// The core ops need a rank.
func.func @unranked(%x: tensor<*xf32>, %size: !s1) -> tensor<*xf32> {
  // expected-error @below {{'pool.avg_pool_to_size' op cannot be compiled until its operands have a rank}}
  %y = pool.avg_pool_to_size %x, %size
      : (tensor<*xf32>, !s1) -> tensor<*xf32>
  return %y : tensor<*xf32>
}

// The algorithm of a transform is chosen at compile time.
func.func @dynamic_length(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  // expected-error @below {{[transform-length] expected lengths that are known at compile time, found a dynamic one on axis 0}}
  %y = pool.fft %x axes [0]
      : (tensor<?x2xf32>) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}

// The tables of a transform grow with its length.
func.func @long_transform(%x: tensor<16777217x2xf32>) -> tensor<16777217x2xf32> {
  // expected-error @below {{[transform-length] expected lengths of at most 2^24, found 16777217 on axis 0}}
  %y = pool.fft %x axes [0]
      : (tensor<16777217x2xf32>) -> tensor<16777217x2xf32>
  return %y : tensor<16777217x2xf32>
}

// The verifier sees no constants here. Converting the subtraction gives a kernel of 0.
func.func @found_by_folding(%x: tensor<9x4xf32>, %n: index) -> tensor<?x4xf32> {
  %any = pool.make_shape %n : !s1
  %kernel = pool.sub_shape %any, %any : !s1
  %pad = pool.const_shape [0, 0] : !s2
  // expected-error @below {{[kernel] expected a kernel of at least 1 on spatial axis 0, found 0}}
  %y = pool.max_pool %x, %kernel, %any, %pad : (tensor<9x4xf32>, !s1, !s1, !s2) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}
