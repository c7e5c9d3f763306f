// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s
// RUN: pool-opt %s --pool-to-vector=isa=neon --canonicalize --cse | FileCheck %s --check-prefix=NEON

// How taps are combined where a single instruction would be wrong or missing.

// x86 has no `maximumf`, so the value, the sign and NaN are computed apart. NEON has one.
// CHECK-LABEL: func.func @maximum_of_floats(
// CHECK-DAG:  %[[NAN:.*]] = arith.constant dense<0x7FC00000>
// CHECK-DAG:  %[[MAGNITUDE:.*]] = arith.constant dense<2147483647>
// CHECK:      %[[A:.*]] = vector.load
// CHECK:      %[[B:.*]] = vector.load
// CHECK-DAG:  %[[A_BITS:.*]] = arith.bitcast %[[A]]
// CHECK-DAG:  %[[B_BITS:.*]] = arith.bitcast %[[B]]
// CHECK-DAG:  %[[SIGNS:.*]] = arith.andi %[[A_BITS]], %[[B_BITS]]
// CHECK-DAG:  %[[IS_GREATER:.*]] = arith.cmpf ogt, %[[B]], %[[A]]
// CHECK-DAG:  %[[BEST:.*]] = arith.select %[[IS_GREATER]], %[[B]], %[[A]]
// CHECK-DAG:  %[[IS_NUMBER:.*]] = arith.cmpf ord, %[[B]], %[[B]]
// CHECK-DAG:  %[[BEST_BITS:.*]] = arith.bitcast %[[BEST]]
// CHECK-DAG:  %[[KEPT:.*]] = arith.ori %[[SIGNS]], %[[MAGNITUDE]]
// CHECK-DAG:  %[[SIGNED_BITS:.*]] = arith.andi %[[BEST_BITS]], %[[KEPT]]
// CHECK-DAG:  %[[SIGNED:.*]] = arith.bitcast %[[SIGNED_BITS]]
// CHECK-DAG:  %[[MAX:.*]] = arith.select %[[IS_NUMBER]], %[[SIGNED]], %[[NAN]]
// CHECK:      vector.store %[[MAX]]
// NEON-LABEL: func.func @maximum_of_floats(
// NEON-NOT:  arith.cmpf
// NEON:      arith.maximumf
func.func @maximum_of_floats(%x: memref<2x8xf32>, %y: memref<1x8xf32>) {
  pool.reduce_window <maximumf> ins(%x : memref<2x8xf32>) outs(%y : memref<1x8xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}

// With `nsz`, the signs need no tracking.
// CHECK-LABEL: func.func @minimum_without_signed_zeros(
// CHECK-NOT:  arith.bitcast
// CHECK:      arith.cmpf olt
// CHECK-NOT:  arith.bitcast
// CHECK:      arith.cmpf ord
// CHECK-NOT:  arith.bitcast
// CHECK:      vector.store
func.func @minimum_without_signed_zeros(%x: memref<2x8xf32>, %y: memref<1x8xf32>) {
  pool.reduce_window <minimumf> ins(%x : memref<2x8xf32>) outs(%y : memref<1x8xf32>)
      dims [0] window [2] strides [1] dilations [1] pads [0, 0] nsz
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}

// A narrow float is compared as an integer key that sorts the same way.
// CHECK-LABEL: func.func @narrow_floats(
// CHECK:      arith.bitcast {{.*}} vector<16xf16> to vector<16xi16>
// CHECK-NOT:  arith.extf
// CHECK:      arith.maxsi {{.*}} vector<16xi16>
// CHECK:      %[[MAX:.*]] = arith.bitcast {{.*}} vector<16xi16> to vector<16xf16>
// CHECK-NEXT: vector.store %[[MAX]]
func.func @narrow_floats(%x: memref<2x16xf16>, %y: memref<1x16xf16>) {
  pool.reduce_window <maximumf> ins(%x : memref<2x16xf16>) outs(%y : memref<1x16xf16>)
      dims [0] window [2] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 16, tile = [0, 0, 0]>}
  return
}

// A long float sum adds blocks of 256 terms, each summed from zero, so that late terms do not
// vanish next to the total.
// CHECK-LABEL: func.func @long_sum(
// CHECK:      %[[ZERO:.*]] = arith.constant dense<-0.000000e+00>
// CHECK:      scf.for %[[FIRST:.*]] = %c0 to %c1024 step %c256 iter_args(%[[TOTAL:.*]] = %[[ZERO]])
// CHECK:        %[[LIMIT:.*]] = arith.addi %[[FIRST]], %c256 :
// CHECK:        %[[END:.*]] = arith.minsi %[[LIMIT]], %c1024 :
// CHECK:        %[[BLOCK:.*]] = scf.for %{{.*}} = %[[FIRST]] to %[[END]] step %c1 iter_args(%{{.*}} = %[[ZERO]])
// CHECK:        arith.addf %[[TOTAL]], %[[BLOCK]]
func.func @long_sum(%x: memref<1024x8xf32>, %y: memref<1x8xf32>) {
  pool.reduce_window <addf> ins(%x : memref<1024x8xf32>) outs(%y : memref<1x8xf32>)
      dims [0] window [1024] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}
