// RUN: pool-opt %s --linalg-to-pool --pool-to-core --split-input-file --verify-diagnostics \
// RUN:   --pool-choose-cpu-schedule="isa=avx2 remarks" -o /dev/null

// A named linalg op gets the schedule of the pool op with its shapes.

!s2 = !pool.shape<2>
!s4 = !pool.shape<4>

func.func @small(%x: tensor<1x32x32x16xf32>, %w: tensor<2x2xf32>, %y: tensor<1x16x16x16xf32>) {
  %two = pool.const_shape [2, 2] : !s2
  %pad = pool.const_shape [0, 0, 0, 0] : !s4
  // expected-remark @below {{strategy = direct, along = channels, lanes = 16, tile = [0, 0, 0]>: sharing work between windows would not pay}}
  %a = pool.max_pool %x, %two, %two, %pad : (tensor<1x32x32x16xf32>, !s2, !s2, !s4) -> tensor<1x16x16x16xf32>
  // expected-remark @below {{strategy = direct, along = channels, lanes = 16, tile = [0, 0, 0]>}}
  %b = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>}
      ins(%x, %w : tensor<1x32x32x16xf32>, tensor<2x2xf32>) outs(%y : tensor<1x16x16x16xf32>) -> tensor<1x16x16x16xf32>
  return
}

func.func @overlapping(%x: tensor<1x4x40x40xf32>, %w: tensor<9x9xf32>, %y: tensor<1x4x32x32xf32>) {
  %nine = pool.const_shape [9, 9] : !s2
  %one = pool.const_shape [1, 1] : !s2
  %pad = pool.const_shape [0, 0, 0, 0] : !s4
  // expected-remark @below {{strategy = rolling, along = columns, lanes = 8,}}
  %a = pool.avg_pool %x, %nine, %one, %pad channels_first : (tensor<1x4x40x40xf32>, !s2, !s2, !s4) -> tensor<1x4x32x32xf32>
  // expected-remark @below {{strategy = rolling, along = columns, lanes = 8,}}
  %b = linalg.pooling_nchw_sum ins(%x, %w : tensor<1x4x40x40xf32>, tensor<9x9xf32>)
      outs(%y : tensor<1x4x32x32xf32>) -> tensor<1x4x32x32xf32>
  return
}

func.func @global(%x: tensor<1x64x7x7xf32>, %w: tensor<7x7xf32>, %y: tensor<1x64x1x1xf32>) {
  %one = pool.const_shape [1, 1] : !s2
  // expected-remark @below {{strategy = reduce, along = columns, lanes = 8,}}
  %a = pool.avg_pool_to_size %x, %one channels_first : (tensor<1x64x7x7xf32>, !s2) -> tensor<1x64x1x1xf32>
  // expected-remark @below {{strategy = reduce, along = columns, lanes = 8,}}
  %b = linalg.pooling_nchw_sum ins(%x, %w : tensor<1x64x7x7xf32>, tensor<7x7xf32>)
      outs(%y : tensor<1x64x1x1xf32>) -> tensor<1x64x1x1xf32>
  return
}

// -----

func.func @overridden(%x: memref<1x8x16xf32>, %w: memref<2xf32>, %y: memref<1x7x16xf32>) {
  // expected-remark-re @below {{strategy = separable, along = channels, lanes = 4, {{.*}}: it was asked for}}
  linalg.pooling_nwc_max {pool.schedule = #pool.cpu_schedule<strategy = separable, along = channels, lanes = 4>}
      ins(%x, %w : memref<1x8x16xf32>, memref<2xf32>) outs(%y : memref<1x7x16xf32>)
  return
}

// -----

func.func @impossible(%x: memref<1x8x16xf32>, %w: memref<2xf32>, %y: memref<1x7x16xf32>) {
  // expected-error @below {{the taps in a row of its window are not contiguous}}
  linalg.pooling_nwc_max {pool.schedule = #pool.cpu_schedule<strategy = reduce>}
      ins(%x, %w : memref<1x8x16xf32>, memref<2xf32>) outs(%y : memref<1x7x16xf32>)
  return
}

// -----

func.func @too_much_scratch(%x: memref<1x1x999999xf32>, %w: memref<99999xf32>, %y: memref<1x1x9xf32>) {
  // expected-error @below {{a tile needs more than 256 KiB of scratch memory}}
  linalg.pooling_ncw_max {pool.schedule = #pool.cpu_schedule<strategy = separable>}
      ins(%x, %w : memref<1x1x999999xf32>, memref<99999xf32>) outs(%y : memref<1x1x9xf32>)
  return
}

// -----

func.func @large(%x: memref<200x200x32xf32>, %y: memref<138x138x32xf32>) {
  // expected-remark-re @below {{strategy = blocked, {{.*}}: its time does not grow with the window; {{.*}} direct is estimated at {{[0-9.]+}} times the time}}
  pool.reduce_window <addf> ins(%x : memref<200x200x32xf32>) outs(%y : memref<138x138x32xf32>)
      dims [0, 1] window [63, 63] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

func.func @run_time(%x: memref<?x?x?xf32>, %y: memref<?x?x?xf32>, %k: index) {
  // The first two are for a single channel.
  // expected-remark-re @below {{strategy = separable, along = columns, {{.*}}: for windows that turn out to be close together}}
  // expected-remark-re @below {{strategy = reduce, {{.*}}: for all other windows}}
  // expected-remark-re @below {{strategy = blocked, {{.*}}: for windows that turn out to be close together}}
  // expected-remark-re @below {{strategy = direct, along = channels, {{.*}}: for all other windows}}
  pool.reduce_window <addf> ins(%x : memref<?x?x?xf32>) outs(%y : memref<?x?x?xf32>)
      dims [0, 1] window [%k, %k] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// -----

func.func @rolling_needs_constants(%x: memref<9xf32>, %y: memref<?xf32>, %k: index) {
  // expected-error @below {{its window is not a constant}}
  pool.reduce_window <addf> ins(%x : memref<9xf32>) outs(%y : memref<?xf32>)
      dims [0] window [%k] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = rolling>}
  return
}

// -----

func.func @blocked_takes_no_dilation(%x: memref<9x8xf32>, %y: memref<5x8xf32>) {
  // expected-error @below {{the blocked strategy takes no dilation}}
  pool.reduce_window <addf> ins(%x : memref<9x8xf32>) outs(%y : memref<5x8xf32>)
      dims [0] window [3] strides [1] dilations [2] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = blocked>}
  return
}

// -----

func.func @nothing_to_unroll(%x: memref<9x8xf32>, %y: memref<7x8xf32>) {
  // expected-error @below {{its strategy does not unroll}}
  pool.reduce_window <addf> ins(%x : memref<9x8xf32>) outs(%y : memref<7x8xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = separable, unroll = 2>}
  return
}

// -----

// A copy for one channel would not be valid.
func.func @known_behind_a_cast(%x: memref<8x16xf32>, %z: memref<?x?xf32>, %y: memref<?x?xf32>) {
  %any = memref.cast %x : memref<8x16xf32> to memref<?x?xf32>
  // expected-remark @below {{cpu_schedule}}
  pool.reduce_window <addf> ins(%any : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
  // expected-remark @below {{cpu_schedule}}
  pool.reduce_window <addf> ins(%x : memref<8x16xf32>) outs(%z : memref<?x?xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
  return
}

// -----

// A vector of an odd size would be slow on the channels that are left over.
func.func @head(%x: tensor<1x7x7x2048xf32>) {
  %size = pool.const_shape [1, 1] : !pool.shape<2>
  // expected-remark @below {{strategy = direct, along = channels, lanes = 64,}}
  %y = pool.avg_pool_to_size %x, %size : (tensor<1x7x7x2048xf32>, !pool.shape<2>) -> tensor<1x1x1x2048xf32>
  return
}
