// RUN: pool-opt %s --pool-to-vector=isa=avx2 --split-input-file --verify-diagnostics

// The pass follows a schedule as it is. It neither completes one nor makes copies to suit it.

func.func @gaps_between_columns(%x: memref<9xf32, strided<[2]>>, %y: memref<7xf32>) {
  // expected-error @below {{vectors along the columns need rows that are contiguous in memory}}
  pool.reduce_window <addf> ins(%x : memref<9xf32, strided<[2]>>) outs(%y : memref<7xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = columns, lanes = 8, tile = [0, 0, 0]>}
  return
}

// -----

func.func @no_schedule(%x: memref<9x8xf32>, %y: memref<7x8xf32>) {
  // expected-error @below {{needs a complete schedule, which --pool-choose-cpu-schedule gives it}}
  pool.reduce_window <addf> ins(%x : memref<9x8xf32>) outs(%y : memref<7x8xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
  return
}

// -----

func.func @incomplete_schedule(%x: memref<9x8xf32>, %y: memref<7x8xf32>) {
  // expected-error @below {{needs a complete schedule}}
  pool.reduce_window <addf> ins(%x : memref<9x8xf32>) outs(%y : memref<7x8xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, lanes = 8>}
  return
}

// -----

func.func @tensors(%x: tensor<9x8xf32>, %y: tensor<7x8xf32>) {
  // expected-error @below {{must be bufferized before it becomes vector code}}
  %r = pool.reduce_window <addf> ins(%x : tensor<9x8xf32>) outs(%y : tensor<7x8xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0]>} -> tensor<7x8xf32>
  return
}
