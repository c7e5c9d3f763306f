// RUN: pool-opt %s --split-input-file --verify-diagnostics

!s = !pool.shape<1>
func.func @wrong_gradient_size(%dy: tensor<1x5x8xf32>) {
  %two = pool.const_shape [2] : !s
  %pad = pool.const_shape [0, 0] : !pool.shape<2>
  %size = pool.const_shape [9] : !s
  // expected-error @below {{[gradient-shape] expected size 4 on dimension 1 of the gradient, found 5}}
  %dx = pool.avg_pool_grad %dy, %two, %two, %pad size %size
      : (tensor<1x5x8xf32>, !s, !s, !pool.shape<2>, !s) -> tensor<1x9x8xf32>
  return
}

// -----

!s = !pool.shape<1>
func.func @wrong_result(%dy: tensor<1x4x8xf32>, %x: tensor<1x9x8xf32>, %k: !s, %pad: !pool.shape<2>) {
  // expected-error @below {{[result-shape] expected size 9 on result dimension 1}}
  %dx = pool.lp_pool_grad %dy, %k, %k, %pad at %x p(2.0)
      : (tensor<1x4x8xf32>, !s, !s, !pool.shape<2>, tensor<1x9x8xf32>) -> tensor<1x4x8xf32>
  return
}

// -----

!s = !pool.shape<1>
func.func @mixed_types(%dy: tensor<*xf32>, %x: tensor<*xf16>, %k: !s, %pad: !pool.shape<2>) {
  // expected-error @below {{[element-type] expected the gradient's elements of type 'f32' after 'at'}}
  %dx = pool.lp_pool_grad %dy, %k, %k, %pad at %x p(2.0)
      : (tensor<*xf32>, !s, !s, !pool.shape<2>, tensor<*xf16>) -> tensor<*xf32>
  return
}

// -----

func.func @integers(%dy: tensor<1x4x8xi8>, %size: !pool.shape<1>) {
  // expected-error @below {{[element-type]}}
  %dx = pool.avg_pool_to_size_grad %dy, %size : (tensor<1x4x8xi8>, !pool.shape<1>) -> tensor<1x9x8xi8>
  return
}

// -----

func.func @wrong_indices(%dy: tensor<1x9x8xf32>, %indices: tensor<1x4x7xi64>, %size: !pool.shape<1>) {
  // expected-error @below {{[indices-shape] expected size 8 on dimension 2 of the indices, found 7}}
  %dx = pool.max_unpool_grad %dy, %indices, %size
      : (tensor<1x9x8xf32>, tensor<1x4x7xi64>, !pool.shape<1>) -> tensor<1x4x8xf32>
  return
}
