// RUN: pool-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 0] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[kernel] expected a kernel of at least 1 on spatial axis 1, found 0}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xf32>
  return
}

// -----

// A constant is checked even where nothing else is known.
func.func @f(%x: tensor<*xf32>, %kernel: !pool.shape<2>, %pad: !pool.shape<4>) {
  %stride = pool.const_shape [-1, 2] : !pool.shape<2>
  // expected-error @below {{[stride] expected a stride of at least 1 on spatial axis 0, found -1}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<*xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  %dilation = pool.const_shape [1, 0] : !pool.shape<2>
  // expected-error @below {{[dilation] expected a dilation of at least 1 on spatial axis 1, found 0}}
  %y = pool.max_pool %x, %kernel, %stride, %pad dilation %dilation
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>, !pool.shape<2>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, -1, 0, 0] : !pool.shape<4>
  // expected-error @below {{[pad] expected a high pad of at least 0 on spatial axis 0, found -1}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 2, 0] : !pool.shape<4>
  // expected-error @below {{[empty-window] expected pads below the window's extent of 2 on spatial axis 1, found 2}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x0x8x2xf32>, %kernel: !pool.shape<2>) {
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[input-size] expected an input size of at least 1 on spatial axis 0, found 0}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x0x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 9] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[output-size] expected an output size of at least 1 on spatial axis 1, found a window of extent 9 over a padded input of 8}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %size = pool.const_shape [0, 4] : !pool.shape<2>
  // expected-error @below {{[output-size] expected an output size of at least 1 on spatial axis 0, found 0}}
  %y = pool.avg_pool_to_size %x, %size
      : (tensor<1x8x8x2xf32>, !pool.shape<2>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<?x?x?x?xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[output-size] expected an output size of at least 1 on spatial axis 1, found 0}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<?x?x?x?xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x0x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[result-shape] expected size 4 on result dimension 2 (spatial axis 1), found 5}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x5x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x2x8x5xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[result-shape] expected size 3 on result dimension 3 (spatial axis 1), found 2}}
  %y = pool.max_pool %x, %kernel, %stride, %pad channels_first ceil_mode
      : (tensor<1x2x8x5xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x2x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[result-shape] expected size 2 on result dimension 3 (batch or channel), found 3}}
  %y, %i = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> (tensor<1x4x4x2xf32>, tensor<1x4x4x3xi64>)
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[result-shape] expected a result of rank 4, found rank 3}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<8x8xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[rank] expected an input of rank 4, or 3 without a batch axis, found rank 2}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<8x8xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>, %size: !pool.shape<4>) {
  // expected-error @below {{[spatial-rank] expected 1 to 3 spatial axes, found 4}}
  %y = pool.max_pool_to_size %x, %size
      : (tensor<1x8x8x2xf32>, !pool.shape<4>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>, %pad: !pool.shape<2>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  // expected-error @below {{[shape-size] expected a pad of 4 extents for a kernel of 2, found 2}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<2>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [2, 2] : !pool.shape<2>
  %stride = pool.const_shape [9223372036854775807, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  // expected-error @below {{[overflow] expected a stride of at most 2^48 on spatial axis 0, found 9223372036854775807}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xf32>
  return
}

// -----

// The size is refused whether or not the result's type spells it out.
func.func @f(%x: tensor<1x1x2xf32>) {
  %one = pool.const_shape [1] : !pool.shape<1>
  %pad = pool.const_shape [1, 281474976710656] : !pool.shape<2>
  // expected-error @below {{[overflow] expected an output size of at most 2^48 on spatial axis 0, found 281474976710658}}
  %y = pool.max_pool %x, %one, %one, %pad allow_empty_windows
      : (tensor<1x1x2xf32>, !pool.shape<1>, !pool.shape<1>, !pool.shape<2>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>) {
  %kernel = pool.const_shape [4294967296, 2] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  %dilation = pool.const_shape [4294967296, 1] : !pool.shape<2>
  // expected-error @below {{[overflow] expected a dilated kernel of at most 2^48 on spatial axis 0, found kernel 4294967296 with dilation 4294967296}}
  %y = pool.max_pool %x, %kernel, %stride, %pad dilation %dilation
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>, !pool.shape<2>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x8x2xf32>, %pad: !pool.shape<4>) {
  %kernel = pool.const_shape [4294967296, 4294967296] : !pool.shape<2>
  %stride = pool.const_shape [2, 2] : !pool.shape<2>
  // expected-error @below {{[overflow] expected the product of the kernel's extents to be at most 2^62}}
  %y = pool.max_pool %x, %kernel, %stride, %pad
      : (tensor<1x8x8x2xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @f(%x: tensor<1x2147483649x1xi8>, %size: !pool.shape<1>) {
  // expected-error @below {{[index-type] expected a plane of at most 2147483648 elements for indices of i32}}
  %y, %i = pool.max_pool_to_size %x, %size
      : (tensor<1x2147483649x1xi8>, !pool.shape<1>) -> (tensor<1x1x1xi8>, tensor<1x1x1xi32>)
  return
}

// -----

func.func @f(%x: tensor<1x4x2xf32>, %i: tensor<1x3x2xi64>, %size: !pool.shape<1>) {
  // expected-error @below {{[indices-shape] expected size 4 on dimension 1 of the indices, found 3}}
  %y = pool.max_unpool %x, %i, %size
      : (tensor<1x4x2xf32>, tensor<1x3x2xi64>, !pool.shape<1>) -> tensor<1x8x2xf32>
  return
}
