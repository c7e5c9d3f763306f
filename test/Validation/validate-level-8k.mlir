// RUN: pool-opt %s --pool-validate=level=8k --verify-diagnostics -o /dev/null

// Each limit of the level "8k", from both sides. The limits also apply to ops that TOSA lacks.

!s1 = !pool.shape<1>
!s2 = !pool.shape<2>
!s3 = !pool.shape<3>
!s4 = !pool.shape<4>
!s6 = !pool.shape<6>
!x = tensor<?x?x?x?x?xf32>
!x2 = tensor<?x?x?x?xf32>

func.func @at_the_limits(%x: !x2) {
  %most = pool.const_shape [8192, 8192] : !s2
  %pads = pool.const_shape [8191, 8191, 8191, 8191] : !s4
  %y = pool.max_pool %x, %most, %most, %pads : (!x2, !s2, !s2, !s4) -> !x2
  return
}

func.func @windows(%x: !x) {
  %ones = pool.const_shape [1, 1, 1] : !s3
  %none = pool.const_shape [0, 0, 0, 0, 0, 0] : !s6
  %long = pool.const_shape [8193, 8192, 8194] : !s3
  // expected-error @below {{TOSA has no 3-D pooling}}
  // expected-error @below {{[tosa-level] failed level check: kernel <= MAX_KERNEL (8192), got 8193 on spatial axis 0}}
  // expected-error @below {{[tosa-level] failed level check: kernel <= MAX_KERNEL (8192), got 8194 on spatial axis 2}}
  %a = pool.max_pool %x, %long, %ones, %none allow_empty_windows : (!x, !s3, !s3, !s6) -> !x
  // expected-error @below {{TOSA has no 3-D pooling}}
  // expected-error @below {{[tosa-level] failed level check: stride <= MAX_STRIDE (8192), got 8193 on spatial axis 0}}
  // expected-error @below {{[tosa-level] failed level check: stride <= MAX_STRIDE (8192), got 8194 on spatial axis 2}}
  %b = pool.avg_pool %x, %ones, %long, %none allow_empty_windows : (!x, !s3, !s3, !s6) -> !x

  %wide = pool.const_shape [8192, 8192, 8193, 0, 0, 8194] : !s6
  // expected-error @below {{TOSA has no such op}}
  // expected-error @below {{[tosa-pad] expected pads below the kernel of 1 on spatial axis 0}}
  // expected-error @below {{[tosa-pad] expected pads below the kernel of 1 on spatial axis 1}}
  // expected-error @below {{[tosa-pad] expected pads below the kernel of 1 on spatial axis 2}}
  // expected-error @below {{[tosa-level] failed level check: pad <= MAX_KERNEL (8192), got 8193 on spatial axis 1}}
  // expected-error @below {{[tosa-level] failed level check: pad <= MAX_KERNEL (8192), got 8194 on spatial axis 2}}
  %c = pool.lp_pool %x, %ones, %ones, %wide p(2.0) allow_empty_windows : (!x, !s3, !s3, !s6) -> !x
  return
}

// Bins count as a window of their size, and a stride of the same.
func.func @bins(%most: tensor<16384x1xf32>, %more: tensor<16386x1xf32>) {
  %two = pool.const_shape [2] : !s1
  // expected-error @below {{TOSA has no such op}}
  %a = pool.max_pool_to_size %most, %two : (tensor<16384x1xf32>, !s1) -> tensor<2x1xf32>
  // expected-error @below {{TOSA has no such op}}
  // expected-error @below {{[tosa-level] failed level check: kernel <= MAX_KERNEL (8192), got 8193 on spatial axis 0}}
  // expected-error @below {{[tosa-level] failed level check: stride <= MAX_STRIDE (8192), got 8193 on spatial axis 0}}
  %b = pool.avg_pool_to_size %more, %two : (tensor<16386x1xf32>, !s1) -> tensor<2x1xf32>
  return
}

!most = tensor<2147483647x1x1x1xi8>
!more = tensor<1073741824x1x1x2xi8>
!values = tensor<268435456x1x1x1xi8>
!indices = tensor<268435456x1x1x1xi64>
func.func @bytes(%most: !most, %more: !more, %values: !values, %indices: !indices) {
  %ones = pool.const_shape [1, 1] : !s2
  %none = pool.const_shape [0, 0, 0, 0] : !s4
  %a = pool.max_pool %most, %ones, %ones, %none : (!most, !s2, !s2, !s4) -> !most
  // expected-error @below {{failed level check: operand tensor size (in bytes) <= (1 << MAX_LOG2_SIZE) - 1 (2147483647), got 2147483648}}
  // expected-error @below {{failed level check: result tensor size (in bytes) <= (1 << MAX_LOG2_SIZE) - 1 (2147483647), got 2147483648}}
  %b = pool.avg_pool %more, %ones, %ones, %none : (!more, !s2, !s2, !s4) -> !more
  // expected-error @below {{TOSA has no such op}}
  // expected-error @below {{failed level check: operand tensor size (in bytes) <= (1 << MAX_LOG2_SIZE) - 1 (2147483647), got 2147483648}}
  %c = pool.max_unpool %values, %indices, %ones : (!values, !indices, !s2) -> !values
  return
}
