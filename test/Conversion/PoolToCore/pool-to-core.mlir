// RUN: pool-opt %s --pool-to-core --cse --split-input-file --verify-diagnostics | FileCheck %s

!s1 = !pool.shape<1>
!s2 = !pool.shape<2>

// The layout becomes `dims`, and constants need no checks.
// CHECK-LABEL: @constant
// CHECK-NOT: pool.check
// CHECK: pool.reduce_window <maximumf> {{.*}} dims [2] window [3] strides [2] dilations [1] pads [1, 0] overhang nsz ->
func.func @constant(%x: tensor<?x4x9xf32>) -> tensor<?x4x5xf32> {
  %k = pool.const_shape [3] : !s1
  %s = pool.const_shape [2] : !s1
  %p = pool.const_shape [1, 0] : !s2
  %y = pool.max_pool %x, %k, %s, %p channels_first ceil_mode : (tensor<?x4x9xf32>, !s1, !s1, !s2) -> tensor<?x4x5xf32>
  return %y : tensor<?x4x5xf32>
}

// The stride is checked before anything is divided by it.
// CHECK-LABEL: @run_time
// CHECK: %[[STRIDE:.*]] = pool.extent %arg1[0]
// CHECK-NOT: arith.divui {{.*}}, %[[STRIDE]]
// CHECK: pool.check %{{.*}} [stride] expected a stride of at least 1 on spatial axis 0, found {}"
// CHECK: arith.divui {{.*}}, %[[STRIDE]]
// CHECK: pool.reduce_window <maxui> {{.*}} strides [%[[STRIDE]]]
func.func @run_time(%x: tensor<9x4xui8>, %s: !s1) -> tensor<?x4xui8> {
  %k = pool.const_shape [3] : !s1
  %p = pool.const_shape [0, 0] : !s2
  %y = pool.max_pool %x, %k, %s, %p : (tensor<9x4xui8>, !s1, !s1, !s2) -> tensor<?x4xui8>
  return %y : tensor<?x4xui8>
}

// -----

func.func @unranked(%x: tensor<*xf32>, %size: !pool.shape<1>) -> tensor<*xf32> {
  // expected-error @below {{cannot be compiled until its operands have a rank}}
  %y = pool.avg_pool_to_size %x, %size : (tensor<*xf32>, !pool.shape<1>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
