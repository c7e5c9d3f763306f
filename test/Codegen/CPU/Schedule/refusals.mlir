// RUN: pool-opt %s --pool-choose-cpu-schedule=isa=avx2 --split-input-file --verify-diagnostics

// Each reason for which a schedule that the user gives is refused.

func.func @dynamic_channels(%x: memref<9x?xf32>, %y: memref<7x?xf32>) {
  // expected-error @below {{vectors along the columns need a static, nonzero number of channels}}
  pool.reduce_window <addf> ins(%x : memref<9x?xf32>) outs(%y : memref<7x?xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = columns>}
  return
}

// -----

func.func @uneven_bins_in_lanes(%x: memref<5xf32>, %y: memref<3xf32>) {
  // expected-error @below {{vectors along the columns need windows of one width, but the op's bins differ in width}}
  pool.reduce_window <addf> ins(%x : memref<5xf32>) outs(%y : memref<3xf32>)
      dims [0] bins
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = columns>}
  return
}

// -----

func.func @lanes_split_a_column(%x: memref<8x3xf32>, %y: memref<4x3xf32>) {
  // expected-error @below {{`lanes` must be a multiple of the 3 channels}}
  pool.reduce_window <addf> ins(%x : memref<8x3xf32>) outs(%y : memref<4x3xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = columns, lanes = 8>}
  return
}

// -----

func.func @tile_splits_a_column(%x: memref<9x8xf32>, %y: memref<7x8xf32>) {
  // expected-error @below {{the last size in `tile` must be 0}}
  pool.reduce_window <addf> ins(%x : memref<9x8xf32>) outs(%y : memref<7x8xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = columns, tile = [0, 0, 4]>}
  return
}

// -----

func.func @nothing_to_unroll(%x: memref<9x8xf32>, %y: memref<7x8xf32>) {
  // expected-error @below {{this strategy does not unroll, so `unroll` must be 1}}
  pool.reduce_window <addf> ins(%x : memref<9x8xf32>) outs(%y : memref<7x8xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = separable, unroll = 2>}
  return
}

// -----

func.func @wide_vector(%x: memref<9x8xf32>, %y: memref<7x8xf32>) {
  // expected-error @below {{its vectors of partial results take 1028 bytes, which is more than 1024 bytes}}
  pool.reduce_window <addf> ins(%x : memref<9x8xf32>) outs(%y : memref<7x8xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 257>}
  return
}

// -----

// The rolling, separable and blocked strategies share work between windows, which limits them.
func.func @sharing_with_indices(%x: memref<9x8xf64>, %y: memref<7x8xf64>, %i: memref<7x8xi64>) {
  // expected-error @below {{this strategy packs each tap with its index in the input, which takes values of at most 32 bits}}
  pool.reduce_window <maximumf> ins(%x : memref<9x8xf64>) outs(%y, %i : memref<7x8xf64>, memref<7x8xi64>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = rolling>}
  return
}

// -----

func.func @sharing_with_uneven_bins(%x: memref<5x8xf32>, %y: memref<3x8xf32>) {
  // expected-error @below {{this strategy needs windows of one size, but the op's bins differ in size}}
  pool.reduce_window <addf> ins(%x : memref<5x8xf32>) outs(%y : memref<3x8xf32>)
      dims [0] bins
      {pool.schedule = #pool.cpu_schedule<strategy = blocked>}
  return
}

// -----

func.func @sharing_with_no_taps(%x: memref<9x8xf32>, %y: memref<7x8xf32>) {
  // expected-error @below {{this strategy needs a window of at least one tap}}
  pool.reduce_window <addf> ins(%x : memref<9x8xf32>) outs(%y : memref<7x8xf32>)
      dims [0] window [0] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = separable>}
  return
}

// -----

func.func @reduce_along_channels(%x: memref<9x8xf32>, %y: memref<7x8xf32>) {
  // expected-error @below {{the reduce strategy needs vectors along the columns}}
  pool.reduce_window <addf> ins(%x : memref<9x8xf32>) outs(%y : memref<7x8xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = reduce, along = channels>}
  return
}

// -----

func.func @reduce_with_channels(%x: memref<8x8xf32>, %y: memref<4x8xf32>) {
  // expected-error @below {{the reduce strategy does not unroll an op with channels}}
  pool.reduce_window <addf> ins(%x : memref<8x8xf32>) outs(%y : memref<4x8xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = reduce, unroll = 2>}
  return
}

// -----

func.func @reduce_with_dilation(%x: memref<9xf32>, %y: memref<5xf32>) {
  // expected-error @below {{the reduce strategy needs the taps in a row of the window to be contiguous}}
  pool.reduce_window <addf> ins(%x : memref<9xf32>) outs(%y : memref<5xf32>)
      dims [0] window [3] strides [1] dilations [2] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = reduce>}
  return
}

// -----

func.func @reduce_odd_lanes(%x: memref<9xf32>, %y: memref<7xf32>) {
  // expected-error @below {{the reduce strategy needs `lanes` to be a power of two}}
  pool.reduce_window <addf> ins(%x : memref<9xf32>) outs(%y : memref<7xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = reduce, lanes = 6>}
  return
}

// -----

func.func @reduce_wide_accumulators(%x: memref<9xf32>, %y: memref<7xf32>) {
  // expected-error @below {{its vectors of partial results take 1280 bytes, which is more than 1024 bytes}}
  pool.reduce_window <addf> ins(%x : memref<9xf32>) outs(%y : memref<7xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = reduce, lanes = 64, unroll = 5>}
  return
}

// -----

func.func @reduce_unrolled_past_its_lanes(%x: memref<9xf32>, %y: memref<7xf32>) {
  // expected-error @below {{`unroll` must not exceed `lanes`}}
  pool.reduce_window <addf> ins(%x : memref<9xf32>) outs(%y : memref<7xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = reduce, lanes = 2, unroll = 3>}
  return
}

// -----

func.func @reduce_unrolled_with_ties(%x: memref<9xf32>, %y: memref<7xf32>) {
  // expected-error @below {{the reduce strategy does not unroll an op with indices or `ties`}}
  pool.reduce_window <maximumf> ins(%x : memref<9xf32>) outs(%y : memref<7xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0] ties last
      {pool.schedule = #pool.cpu_schedule<strategy = reduce, unroll = 2>}
  return
}

// -----

func.func @rolling_run_time_window(%x: memref<9xf32>, %y: memref<?xf32>, %k: index) {
  // expected-error @below {{the rolling strategy needs a constant window, stride and dilation}}
  pool.reduce_window <addf> ins(%x : memref<9xf32>) outs(%y : memref<?xf32>)
      dims [0] window [%k] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = rolling>}
  return
}

// -----

func.func @rolling_long_window(%x: memref<2049xf32>, %y: memref<1xf32>) {
  // expected-error @below {{the rolling strategy takes no dilated window or stride of over 2048 elements}}
  pool.reduce_window <addf> ins(%x : memref<2049xf32>) outs(%y : memref<1xf32>)
      dims [0] window [2] strides [1] dilations [2048] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = rolling>}
  return
}

// -----

func.func @rolling_many_planes(%x: memref<10x4x4xf32>, %y: memref<2x3x3xf32>) {
  // expected-error @below {{the rolling strategy takes at most 8 taps on the axes outside the rows and the columns}}
  pool.reduce_window <addf> ins(%x : memref<10x4x4xf32>) outs(%y : memref<2x3x3xf32>)
      dims [0, 1, 2] window [9, 2, 2] strides [1, 1, 1] dilations [1, 1, 1] pads [0, 0, 0, 0, 0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = rolling>}
  return
}

// -----

func.func @rolling_long_span(%x: memref<200x8xf32>, %y: memref<72x8xf32>) {
  // expected-error @below {{expected at most 128 vectors in one input row of a strip, found 129}}
  pool.reduce_window <addf> ins(%x : memref<200x8xf32>) outs(%y : memref<72x8xf32>)
      dims [0] window [129] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = rolling, along = channels>}
  return
}

// -----

func.func @rolling_long_history(%x: memref<2000x3x64xf32>, %y: memref<2x2x64xf32>) {
  // expected-error @below {{a tile needs more than 256 KiB of scratch memory}}
  pool.reduce_window <addf> ins(%x : memref<2000x3x64xf32>) outs(%y : memref<2x2x64xf32>)
      dims [0, 1] window [1999, 2] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = rolling, along = channels, lanes = 64>}
  return
}

// -----

func.func @separable_wide_window(%x: memref<9999999xf32>, %y: memref<9xf32>) {
  // expected-error @below {{a tile needs more than 16384 KiB of scratch memory}}
  pool.reduce_window <addf> ins(%x : memref<9999999xf32>) outs(%y : memref<9xf32>)
      dims [0] window [9999991] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = separable, along = columns>}
  return
}

// -----

func.func @blocked_along_columns(%x: memref<9x8xf32>, %y: memref<7x8xf32>) {
  // expected-error @below {{the blocked strategy needs vectors along the channels}}
  pool.reduce_window <addf> ins(%x : memref<9x8xf32>) outs(%y : memref<7x8xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = blocked, along = columns>}
  return
}

// -----

func.func @blocked_with_dilation(%x: memref<9x8xf32>, %y: memref<5x8xf32>) {
  // expected-error @below {{the blocked strategy takes no dilation of the rows or the columns}}
  pool.reduce_window <addf> ins(%x : memref<9x8xf32>) outs(%y : memref<5x8xf32>)
      dims [0] window [3] strides [1] dilations [2] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = blocked>}
  return
}

// -----

func.func @blocked_wide_window(%x: memref<3x999999x8xf32>, %y: memref<2x9x8xf32>) {
  // expected-error @below {{the blocked strategy takes at most 16 MiB of scratch memory}}
  pool.reduce_window <addf> ins(%x : memref<3x999999x8xf32>) outs(%y : memref<2x9x8xf32>)
      dims [0, 1] window [2, 999991] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = blocked>}
  return
}
