// UNSUPPORTED: mlir-23
// RUN: pool-opt %s --pool-to-tosa --verify-diagnostics

// What only the adaptive ops can express is refused with the version that has them.
func.func @global(%x: tensor<1x?x?x4xf32>) -> tensor<1x1x1x4xf32> {
  %one = pool.const_shape [1, 1] : !pool.shape<2>
  // expected-error @below {{it needs shapes that are computed at run time, which TOSA's poolings have only from MLIR 23 on}}
  %y = pool.max_pool_to_size %x, %one : (tensor<1x?x?x4xf32>, !pool.shape<2>) -> tensor<1x1x1x4xf32>
  return %y : tensor<1x1x1x4xf32>
}
