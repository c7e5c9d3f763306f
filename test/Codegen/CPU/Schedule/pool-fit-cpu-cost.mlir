// RUN: not pool-opt %s --split-input-file --pool-fit-cpu-cost=isa=avx2 -o /dev/null 2>&1 | FileCheck %s

// The pass changes the weights of the cost model so that it ranks the timed schedules of each op by
// their times. It gives each new weight in a remark.

// The estimates of these two differ by the factor for reading rows side by side, which is over 1.
// CHECK: remark: parallelRowsLoss = 0.
func.func @unrolling_was_faster(%x: memref<64x64x16xf32>, %y: memref<32x32x16xf32>) {
  pool.reduce_window <addf> ins(%x : memref<64x64x16xf32>) outs(%y : memref<32x32x16xf32>)
      dims [0, 1] window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {fit.timings = [
        [#pool.cpu_schedule<strategy = direct, along = channels, lanes = 16, tile = [0, 0, 0]>, 2.0],
        [#pool.cpu_schedule<strategy = direct, along = channels, lanes = 16, tile = [0, 0, 0], unroll = 4>, 1.0]]}
  return
}

// -----

// CHECK: error: {{.*}} expected a complete schedule and a time in each of 'fit.timings'
func.func @incomplete(%x: memref<9xf32>, %y: memref<7xf32>) {
  pool.reduce_window <addf> ins(%x : memref<9xf32>) outs(%y : memref<7xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {fit.timings = [[#pool.cpu_schedule<strategy = direct>, 1.0]]}
  return
}

// -----

// CHECK: error: no core op has 'fit.timings'
func.func private @nothing()
