// The pooling that docs/walkthrough.md follows: the mean of each two neighbours, on 8 channels.
func.func @average(%x: tensor<1x8x8xf32>) -> tensor<1x4x8xf32> {
  %two = pool.const_shape [2] : !pool.shape<1>
  %none = pool.const_shape [0, 0] : !pool.shape<2>
  %y = pool.avg_pool %x, %two, %two, %none
      : (tensor<1x8x8xf32>, !pool.shape<1>, !pool.shape<1>, !pool.shape<2>) -> tensor<1x4x8xf32>
  return %y : tensor<1x4x8xf32>
}
