// RUN: pool-opt %s --pool-choose-cpu-schedule=isa=avx2 | FileCheck %s
// RUN: pool-opt %s --pool-choose-cpu-schedule=isa=avx512 | FileCheck %s --check-prefix=AVX512

// The pass gives each `pool.reduce_window` a complete `pool.schedule`, and marks its own choices
// with `pool.schedule_chosen`. The other files here show its remarks, its refusals, and how it
// splits an op into versions.

// Windows that do not overlap have no work to share.
// CHECK-LABEL: func.func @disjoint_windows(
// CHECK:      cpu_schedule<strategy = direct, along = channels, lanes = 16, tile = [0, 0, 0]>, pool.schedule_chosen}
// AVX512-LABEL: func.func @disjoint_windows(
// AVX512:      cpu_schedule<strategy = direct, along = channels, lanes = 16, tile = [0, 0, 0]>, pool.schedule_chosen}
func.func @disjoint_windows(%x: memref<32x32x16xf32>, %y: memref<16x16x16xf32>) {
  pool.reduce_window <maximumf> ins(%x : memref<32x32x16xf32>) outs(%y : memref<16x16x16xf32>)
      dims [0, 1] window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// Small overlapping windows share their loads, in a strip that is as wide as the registers allow.
// CHECK-LABEL: func.func @overlapping_windows(
// CHECK:      cpu_schedule<strategy = rolling, along = columns, lanes = 8, tile = [0, 0, 0]>, pool.schedule_chosen}
// AVX512-LABEL: func.func @overlapping_windows(
// AVX512:      cpu_schedule<strategy = rolling, along = columns, lanes = 16, tile = [0, 0, 0], unroll = 2>, pool.schedule_chosen}
func.func @overlapping_windows(%x: memref<4x40x40xf32>, %y: memref<4x32x32xf32>) {
  pool.reduce_window <addf> ins(%x : memref<4x40x40xf32>) outs(%y : memref<4x32x32xf32>)
      dims [1, 2] window [9, 9] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// With channels last, a strip has one vector for each of its columns. These buffers exceed the L2
// cache, so tiles have few rows.
// CHECK-LABEL: func.func @overlapping_channels_last(
// CHECK:      cpu_schedule<strategy = rolling, along = channels, lanes = 8, tile = [4, 0, 0], unroll = 3>, pool.schedule_chosen}
// AVX512-LABEL: func.func @overlapping_channels_last(
// AVX512:      cpu_schedule<strategy = rolling, along = channels, lanes = 16, tile = [4, 0, 0], unroll = 4>, pool.schedule_chosen}
func.func @overlapping_channels_last(%x: memref<112x112x64xf32>, %y: memref<112x112x64xf32>) {
  pool.reduce_window <maximumf> ins(%x : memref<112x112x64xf32>) outs(%y : memref<112x112x64xf32>)
      dims [0, 1] window [3, 3] strides [1, 1] dilations [1, 1] pads [1, 1, 1, 1]
  return
}

// Three channels are too few for a vector, which holds whole columns instead.
// CHECK-LABEL: func.func @three_channels(
// CHECK:      cpu_schedule<strategy = direct, along = columns, lanes = 96, tile = [38, 0, 0]>, pool.schedule_chosen}
// AVX512-LABEL: func.func @three_channels(
// AVX512:      cpu_schedule<strategy = rolling, along = columns, lanes = 192, tile = [38, 0, 0], unroll = 2>, pool.schedule_chosen}
func.func @three_channels(%x: memref<224x224x3xi8>, %y: memref<112x112x3xi8>) {
  pool.reduce_window <maxui> ins(%x : memref<224x224x3xi8>) outs(%y : memref<112x112x3xi8>)
      dims [0, 1] window [3, 3] strides [2, 2] dilations [1, 1] pads [1, 1, 1, 1]
  return
}

// The time of the blocked strategy does not grow with the window.
// CHECK-LABEL: func.func @large_windows(
// CHECK:      cpu_schedule<strategy = blocked, along = channels, lanes = 32, tile = [69, 0, 32]>, pool.schedule_chosen}
// AVX512-LABEL: func.func @large_windows(
// AVX512:      cpu_schedule<strategy = blocked, along = channels, lanes = 32, tile = [69, 0, 32]>, pool.schedule_chosen}
func.func @large_windows(%x: memref<200x200x32xf32>, %y: memref<138x138x32xf32>) {
  pool.reduce_window <addf> ins(%x : memref<200x200x32xf32>) outs(%y : memref<138x138x32xf32>)
      dims [0, 1] window [63, 63] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// This window is too long to roll, and has no channels to sweep with.
// CHECK-LABEL: func.func @long_window(
// CHECK:      cpu_schedule<strategy = separable, along = columns, lanes = 32, tile = [1, 4096, 0]>, pool.schedule_chosen}
// AVX512-LABEL: func.func @long_window(
// AVX512:      cpu_schedule<strategy = separable, along = columns, lanes = 64, tile = [1, 4096, 0]>, pool.schedule_chosen}
func.func @long_window(%x: memref<8x20000xf32>, %y: memref<8x17001xf32>) {
  pool.reduce_window <addf> ins(%x : memref<8x20000xf32>) outs(%y : memref<8x17001xf32>)
      dims [1] window [3000] strides [1] dilations [1] pads [0, 0]
  return
}

// Each window of a global pooling with channels first is one contiguous run.
// CHECK-LABEL: func.func @global_channels_first(
// CHECK:      cpu_schedule<strategy = reduce, along = columns, lanes = 8, tile = [0, 0, 0], unroll = 8>, pool.schedule_chosen}
// AVX512-LABEL: func.func @global_channels_first(
// AVX512:      cpu_schedule<strategy = reduce, along = columns, lanes = 16, tile = [0, 0, 0], unroll = 8>, pool.schedule_chosen}
func.func @global_channels_first(%x: memref<64x7x7xf32>, %y: memref<64x1x1xf32>) {
  pool.reduce_window <addf> ins(%x : memref<64x7x7xf32>) outs(%y : memref<64x1x1xf32>)
      dims [1, 2] window [7, 7] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// With channels last, a global sum takes a vector of many registers that divides the channels.
// CHECK-LABEL: func.func @global_channels_last(
// CHECK:      cpu_schedule<strategy = direct, along = channels, lanes = 64, tile = [0, 1, 320]>, pool.schedule_chosen}
// AVX512-LABEL: func.func @global_channels_last(
// AVX512:      cpu_schedule<strategy = direct, along = channels, lanes = 128, tile = [0, 1, 256]>, pool.schedule_chosen}
func.func @global_channels_last(%x: memref<7x7x2048xf32>, %y: memref<1x1x2048xf32>) {
  pool.reduce_window <addf> ins(%x : memref<7x7x2048xf32>) outs(%y : memref<1x1x2048xf32>)
      dims [0, 1] window [7, 7] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// Indices rule out the strategies that share work.
// CHECK-LABEL: func.func @indices(
// CHECK:      cpu_schedule<strategy = direct, along = channels, lanes = 16, tile = [4, 0, 0]>, pool.schedule_chosen}
// AVX512-LABEL: func.func @indices(
// AVX512:      cpu_schedule<strategy = direct, along = channels, lanes = 32, tile = [4, 0, 0]>, pool.schedule_chosen}
func.func @indices(%x: memref<56x56x64xf32>, %y: memref<56x56x64xf32>, %i: memref<56x56x64xi64>) {
  pool.reduce_window <maximumf> ins(%x : memref<56x56x64xf32>) outs(%y, %i : memref<56x56x64xf32>, memref<56x56x64xi64>)
      dims [0, 1] window [3, 3] strides [1, 1] dilations [1, 1] pads [1, 1, 1, 1]
  return
}

// An op with a single row is cut across the columns, so that threads can share it.
// CHECK-LABEL: func.func @one_long_row(
// CHECK:      cpu_schedule<strategy = direct, along = columns, lanes = 16, tile = [0, 8192, 0]>, pool.schedule_chosen}
// AVX512-LABEL: func.func @one_long_row(
// AVX512:      cpu_schedule<strategy = direct, along = columns, lanes = 16, tile = [0, 8192, 0]>, pool.schedule_chosen}
func.func @one_long_row(%x: memref<1000000xf32>, %y: memref<500000xf32>) {
  pool.reduce_window <addf> ins(%x : memref<1000000xf32>) outs(%y : memref<500000xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
  return
}

// What the user gives is kept, and the rest is filled in. The schedule is not marked as the pass's
// own.
// CHECK-LABEL: func.func @partly_given(
// CHECK:      cpu_schedule<strategy = separable, along = channels, lanes = 4, tile = [5, 0, 4]>}
// AVX512-LABEL: func.func @partly_given(
// AVX512:      cpu_schedule<strategy = separable, along = channels, lanes = 4, tile = [5, 0, 4]>}
func.func @partly_given(%x: memref<300x300x16xf32>, %y: memref<296x296x16xf32>) {
  pool.reduce_window <maximumf> ins(%x : memref<300x300x16xf32>) outs(%y : memref<296x296x16xf32>)
      dims [0, 1] window [5, 5] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = separable, along = channels, lanes = 4>}
  return
}
