// RUN: pool-opt %s --pool-to-vector=isa=avx2 | FileCheck %s

// The power of an Lp norm becomes polynomials on whole vectors, and no call for each lane. A power
// outside the pooling is the host's.
// CHECK-LABEL: func.func @fractional_power(
// CHECK-NOT:  math.powf
// CHECK:      arith.extf {{.*}} to vector<8xf64>
// CHECK-NOT:  math.powf {{.*}} vector
// CHECK:      math.powf %arg2, %{{.*}} : f32
func.func @fractional_power(%x: memref<2x8xf32>, %y: memref<1x8xf32>, %other: f32) -> f32 {
  pool.reduce_window <addf> ins(%x : memref<2x8xf32>) outs(%y : memref<1x8xf32>)
      dims [0] window [2] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0]>}
      prologue {
  ^bb0(%tap: f32):
    %p = arith.constant 1.5 : f32
    %power = math.powf %tap, %p : f32
    pool.yield %power : f32
  }
  %p = arith.constant 1.5 : f32
  %power = math.powf %other, %p : f32
  return %power : f32
}

// With `afn`, the polynomials of an f64 power are in f32. Only the last scaling needs f64.
// CHECK-LABEL: func.func @approximate_power(
// CHECK:      arith.divf {{.*}} : vector<8xf32>
// CHECK-NOT:  arith.addf {{.*}} fastmath<contract> : vector<8xf64>
// CHECK:      arith.mulf {{.*}} : vector<8xf64>
func.func @approximate_power(%x: memref<2x8xf64>, %y: memref<1x8xf64>) {
  pool.reduce_window <addf> ins(%x : memref<2x8xf64>) outs(%y : memref<1x8xf64>)
      dims [0] window [2] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0]>}
      prologue {
  ^bb0(%tap: f64):
    %p = arith.constant 2.5 : f64
    %power = math.powf %tap, %p fastmath<afn> : f64
    pool.yield %power : f64
  }
  return
}
