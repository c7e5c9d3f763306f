// RUN: pool-opt %s --linalg-to-pool --pool-to-core --split-input-file --verify-diagnostics \
// RUN:   --pool-choose-cpu-schedule="isa=avx2 remarks" -o /dev/null

// With `remarks`, the pass says which schedule each op gets, and why. A named linalg op gets the
// same schedule as the pool op with its shapes.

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

func.func @large(%x: memref<200x200x32xf32>, %y: memref<138x138x32xf32>) {
  // expected-remark-re @below {{strategy = blocked, {{.*}}: the window is large, {{.*}}; direct is estimated to take {{[0-9.]+}} times as long}}
  pool.reduce_window <addf> ins(%x : memref<200x200x32xf32>) outs(%y : memref<138x138x32xf32>)
      dims [0, 1] window [63, 63] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

func.func @run_time(%x: memref<?x?x?xf32>, %y: memref<?x?x?xf32>, %k: index) {
  // There is a remark for each version. The first two are for a single channel, and the fourth is
  // for the common window of 3x3.
  // expected-remark-re @below {{strategy = separable, along = columns, {{.*}}: this version runs if sharing work pays for the run-time window}}
  // expected-remark-re @below {{strategy = reduce, {{.*}}: this version runs for all other run-time windows}}
  // expected-remark-re @below {{strategy = separable, along = columns, {{.*}}: this version runs if there are few channels}}
  // expected-remark-re @below {{along = channels, {{.*}} is estimated to take}}
  // expected-remark-re @below {{strategy = blocked, {{.*}}: this version runs if sharing work pays for the run-time window}}
  // expected-remark-re @below {{strategy = direct, along = channels, {{.*}}: this version runs for all other run-time windows}}
  pool.reduce_window <addf> ins(%x : memref<?x?x?xf32>) outs(%y : memref<?x?x?xf32>)
      dims [0, 1] window [%k, %k] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}
