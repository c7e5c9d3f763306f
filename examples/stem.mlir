// The pooling in the stem of a ResNet: a 3x3 maximum with stride 2, channels last.
func.func @stem(%x: tensor<?x112x112x64xf32>) -> tensor<?x56x56x64xf32> {
  %kernel = pool.const_shape [3, 3] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [1, 1, 1, 1] : !pool.shape<4>
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<?x112x112x64xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>)
      -> tensor<?x56x56x64xf32>
  return %y : tensor<?x56x56x64xf32>
}
