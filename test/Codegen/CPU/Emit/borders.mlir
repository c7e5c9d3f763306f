// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc

// The input is never padded in memory. These are the ways in which a window avoids the padding.

// Only the first and the last vector of a row are masked, and only in the tap that leaves the row.
// CHECK-LABEL: func.func @masked_ends(
// CHECK-DAG:  %[[ZERO:.*]] = arith.constant dense<0> : vector<8xi32>
// CHECK-DAG:  %[[BUT_FIRST:.*]] = arith.constant dense<[false, true, true, true, true, true, true, true]>
// CHECK-DAG:  %[[BUT_LAST:.*]] = arith.constant dense<[true, true, true, true, true, true, true, false]>
// CHECK:      %[[LOADED:.*]] = vector.maskedload %arg0[%c-1], %[[BUT_FIRST]]
// CHECK-NEXT: arith.select %[[BUT_FIRST]], %[[LOADED]], %[[ZERO]]
// CHECK-NEXT: vector.load %arg0[%c0]
// CHECK:      vector.load %arg0[%c1]
// CHECK:      vector.store %{{.*}}, %arg1[%c0]
// CHECK:      scf.for %[[I:.*]] = %c8 to %c24 step %c8 {
// CHECK-NOT:    {{masked|scf.if|arith.select}}
// CHECK:        vector.store %{{.*}}, %arg1[%[[I]]]
// CHECK:      vector.load %arg0[%c23]
// CHECK-NEXT: vector.load %arg0[%c24]
// CHECK:      %[[LOADED:.*]] = vector.maskedload %arg0[%c25], %[[BUT_LAST]]
// CHECK-NEXT: arith.select %[[BUT_LAST]], %[[LOADED]], %[[ZERO]]
// CHECK:      vector.store %{{.*}}, %arg1[%c24]
func.func @masked_ends(%x: memref<32xi32>, %y: memref<32xi32>) {
  pool.reduce_window <addi> ins(%x : memref<32xi32>) outs(%y : memref<32xi32>)
      dims [0] window [3] strides [1] dilations [1] pads [1, 1]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = columns, lanes = 8, tile = [0, 0, 0]>}
  return
}

// A maximum may count a tap twice, so a row in the padding is replaced by the nearest input row.
// CHECK-LABEL: func.func @clamped_rows(
// CHECK:      scf.for %[[ROW:.*]] = %c0 to %c8 step %c1 {
// CHECK-NOT:    scf.if
// CHECK-DAG:    %[[ABOVE:.*]] = arith.subi %[[ROW]], %c1 :
// CHECK-DAG:    %[[AT_LEAST:.*]] = arith.maxsi %[[ABOVE]], %c0 :
// CHECK-DAG:    %[[CLAMPED:.*]] = arith.minsi %[[AT_LEAST]], %c7 :
// CHECK-DAG:    %[[AT:.*]] = arith.muli %[[CLAMPED]], %c9 :
// CHECK-DAG:    vector.load %{{.*}}[%[[AT]]]
func.func @clamped_rows(%x: memref<8x9xi32>, %y: memref<8x8xi32>) {
  pool.reduce_window <maxsi> ins(%x : memref<8x9xi32>) outs(%y : memref<8x8xi32>)
      dims [0, 1] window [2, 2] strides [1, 1] dilations [1, 1] pads [1, 0, 0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = columns, lanes = 8, tile = [0, 0, 0]>}
  return
}

// A sum shortens its loop at the border, and tells the epilogue how many taps it had. The interior
// has no loop over taps, and a constant count.
// CHECK-LABEL: func.func @shortened_loop(
// CHECK:      %[[FOUR:.*]] = arith.constant dense<4.000000e+00>
// CHECK:      scf.for %[[I:.*]] = %c0 to %c2 step %c1 {
// CHECK-DAG:    %[[TO_START:.*]] = arith.subi %c2, %[[I]]
// CHECK-DAG:    %[[SKIPPED:.*]] = arith.maxsi %[[TO_START]], %c0 :
// CHECK-DAG:    %[[BEGIN:.*]] = arith.minsi %[[SKIPPED]], %c4 :
// CHECK-DAG:    %[[TO_END:.*]] = arith.subi %c10, %[[I]]
// CHECK-DAG:    %[[AVAILABLE:.*]] = arith.maxsi %[[TO_END]], %c0 :
// CHECK-DAG:    %[[END:.*]] = arith.minsi %[[AVAILABLE]], %c4 :
// CHECK-DAG:    %[[TAPS:.*]] = arith.subi %[[END]], %[[BEGIN]]
// CHECK-DAG:    %[[SUM:.*]] = scf.for %{{.*}} = %[[BEGIN]] to %[[END]] step %c1
// CHECK:        arith.index_cast %[[TAPS]]
// CHECK:        arith.divf %[[SUM]]
// CHECK:      scf.for %{{.*}} = %c2 to %c7 step %c1 {
// CHECK-NOT:    scf.for
// CHECK-COUNT-4:   vector.load
// CHECK:        arith.divf %{{.*}}, %[[FOUR]]
func.func @shortened_loop(%x: memref<8x8xf32>, %y: memref<7x8xf32>) {
  pool.reduce_window <addf> ins(%x : memref<8x8xf32>) outs(%y : memref<7x8xf32>)
      dims [0] window [4] strides [1] dilations [1] pads [2, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0]>}
      epilogue {
  ^bb0(%sum: f32, %taps: index):
    %count = arith.index_cast %taps : index to i32
    %divisor = arith.sitofp %count : i32 to f32
    %mean = arith.divf %sum, %divisor : f32
    pool.yield %mean : f32
  }
  return
}

// A pad value is added afterwards, once for each of the two taps in the padding.
// CHECK-LABEL: func.func @pad_value(
// CHECK:      %[[TWO:.*]] = arith.constant dense<2>
// CHECK:      %[[TAP:.*]] = vector.load
// CHECK:      %[[PAD:.*]] = vector.broadcast %arg2
// CHECK-NEXT: %[[PADS:.*]] = arith.muli %[[PAD]], %[[TWO]]
// CHECK-NEXT: arith.addi %[[TAP]], %[[PADS]]
func.func @pad_value(%x: memref<1x8xi32>, %y: memref<1x8xi32>, %pad: i32) {
  pool.reduce_window <addi> ins(%x : memref<1x8xi32>) outs(%y : memref<1x8xi32>)
      dims [0] window [3] strides [1] dilations [1] pads [2, 0] pad_value(%pad : i32)
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}
