// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s

// The separable strategy reduces down into scratch rows, and then across them.

// A scratch row has 8 columns of 8 channels, of which the first is the padding. The rows start at 32.
// CHECK-LABEL: func.func @down_then_across(
// CHECK-DAG:  %[[ZERO:.*]] = arith.constant dense<0> : vector<8xi32>
// CHECK-DAG:  %[[IN:.*]] = memref.reinterpret_cast %arg0
// CHECK-DAG:  %[[OUT:.*]] = memref.reinterpret_cast %arg1
// CHECK:      %[[TALL:.*]] = memref.alloca() {{.*}} memref<1056xi32>
// The margin:
// CHECK:      scf.for %[[ROW:.*]] = %c0 to %c5 step %c1 {
// CHECK:        %[[OFFSET:.*]] = arith.muli %[[ROW]], %c64 :
// CHECK:        %[[PLACE:.*]] = arith.addi %[[OFFSET]], %c32 :
// CHECK:        vector.store %[[ZERO]], %[[TALL]][%[[PLACE]]]
// Down each input column:
// CHECK:      scf.for %[[COLUMN:.*]] = %c0 to %c7 step %c1 {
// CHECK-DAG:    %[[FROM:.*]] = arith.muli %[[COLUMN]], %c8 :
// CHECK-DAG:    %[[SHIFTED:.*]] = arith.subi %[[COLUMN]], %c-1 :
// CHECK-DAG:    %[[TO:.*]] = arith.muli %[[SHIFTED]], %c8 :
// CHECK:        scf.for %[[ROW:.*]] = %c0 to %c5 step %c1 {
// CHECK-DAG:      %[[TOP:.*]] = arith.muli %[[ROW]], %c56 :
// CHECK-DAG:      %[[NEXT:.*]] = arith.addi %[[ROW]], %c1 :
// CHECK-DAG:      %[[BOTTOM:.*]] = arith.muli %[[NEXT]], %c56 :
// CHECK-DAG:      %[[AT0:.*]] = arith.addi %[[TOP]], %[[FROM]]
// CHECK-DAG:      %[[AT1:.*]] = arith.addi %[[BOTTOM]], %[[FROM]]
// CHECK-DAG:      %[[TAP0:.*]] = vector.load %[[IN]][%[[AT0]]]
// CHECK-DAG:      %[[TAP1:.*]] = vector.load %[[IN]][%[[AT1]]]
// CHECK-DAG:      %[[DOWN:.*]] = arith.addi %[[TAP0]], %[[TAP1]]
// CHECK-DAG:      %[[OFFSET:.*]] = arith.muli %[[ROW]], %c64 :
// CHECK-DAG:      %[[TALL_ROW:.*]] = arith.addi %[[OFFSET]], %c32 :
// CHECK-DAG:      %[[PLACE:.*]] = arith.addi %[[TALL_ROW]], %[[TO]]
// CHECK:          vector.store %[[DOWN]], %[[TALL]][%[[PLACE]]]
// Across, for the columns after the first:
// CHECK:      scf.for %[[COLUMN:.*]] = %c1 to %c7 step %c1 {
// CHECK:        scf.for %[[ROW:.*]] = %c0 to %c5 step %c1 {
// CHECK-DAG:      %[[OFFSET:.*]] = arith.muli %[[ROW]], %c64 :
// CHECK-DAG:      %[[TALL_ROW:.*]] = arith.addi %[[OFFSET]], %c32 :
// CHECK-DAG:      %[[LEFT:.*]] = arith.muli %[[COLUMN]], %c8 :
// CHECK-DAG:      %[[NEXT:.*]] = arith.addi %[[COLUMN]], %c1 :
// CHECK-DAG:      %[[RIGHT:.*]] = arith.muli %[[NEXT]], %c8 :
// CHECK-DAG:      %[[AT0:.*]] = arith.addi %[[TALL_ROW]], %[[LEFT]]
// CHECK-DAG:      %[[AT1:.*]] = arith.addi %[[TALL_ROW]], %[[RIGHT]]
// CHECK-DAG:      %[[TAP0:.*]] = vector.load %[[TALL]][%[[AT0]]]
// CHECK-DAG:      %[[TAP1:.*]] = vector.load %[[TALL]][%[[AT1]]]
// CHECK-DAG:      %[[SUM:.*]] = arith.addi %[[TAP0]], %[[TAP1]]
// CHECK:          vector.store %[[SUM]], %[[OUT]]
func.func @down_then_across(%x: memref<6x7x8xi32>, %y: memref<5x7x8xi32>) {
  pool.reduce_window <addi> ins(%x : memref<6x7x8xi32>) outs(%y : memref<5x7x8xi32>)
      dims [0, 1] window [2, 2] strides [1, 1] dilations [1, 1] pads [0, 0, 1, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = separable, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}

// A window of 11 columns is three runs of 3, which wait at offset 224, and two single taps
// of the row at offset 32.
// CHECK-LABEL: func.func @runs_of_a_wide_window(
// CHECK:      %[[SCRATCH:.*]] = memref.alloca()
// CHECK:      scf.for %[[I:.*]] = %c0 to %c46 step %c32 {
// CHECK-DAG:    %[[AT0:.*]] = arith.addi %[[I]], %c32 :
// CHECK-DAG:    %[[AT1:.*]] = arith.addi %[[I]], %c33 :
// CHECK-DAG:    %[[AT2:.*]] = arith.addi %[[I]], %c34 :
// CHECK-DAG:    %[[WIDE:.*]] = arith.addi %[[I]], %c224 :
// CHECK-DAG:    vector.load %[[SCRATCH]][%[[AT0]]] : {{.*}} vector<32xi32>
// CHECK-DAG:    vector.load %[[SCRATCH]][%[[AT1]]]
// CHECK-DAG:    vector.load %[[SCRATCH]][%[[AT2]]]
// CHECK:        vector.store %{{.*}}, %[[SCRATCH]][%[[WIDE]]]
// CHECK:      scf.for %[[I:.*]] = %c0 to %c32 step %c8 {
// CHECK-DAG:    %[[WIDE0:.*]] = arith.addi %[[I]], %c224 :
// CHECK-DAG:    %[[WIDE1:.*]] = arith.addi %[[I]], %c227 :
// CHECK-DAG:    %[[WIDE2:.*]] = arith.addi %[[I]], %c230 :
// CHECK-DAG:    %[[TAP9:.*]] = arith.addi %[[I]], %c41 :
// CHECK-DAG:    %[[TAP10:.*]] = arith.addi %[[I]], %c42 :
// CHECK-DAG:    vector.load %[[SCRATCH]][%[[WIDE0]]]
// CHECK-DAG:    vector.load %[[SCRATCH]][%[[WIDE1]]]
// CHECK-DAG:    vector.load %[[SCRATCH]][%[[WIDE2]]]
// CHECK-DAG:    vector.load %[[SCRATCH]][%[[TAP9]]]
// CHECK-DAG:    vector.load %[[SCRATCH]][%[[TAP10]]]
// CHECK-NOT:    vector.load
// CHECK:        vector.store %{{.*}}, %arg1[%[[I]]]
func.func @runs_of_a_wide_window(%x: memref<42xi32>, %y: memref<32xi32>) {
  pool.reduce_window <addi> ins(%x : memref<42xi32>) outs(%y : memref<32xi32>)
      dims [0] window [11] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = separable, along = columns, lanes = 8, tile = [0, 0, 0]>}
  return
}

// From 7 overlapping rows on, groups of rows are reduced down with two sweeps, as in blocked.mlir.
// CHECK-LABEL: func.func @sweeps_down_a_tall_window(
// CHECK:      scf.for %[[FIRST:.*]] = %c0 to %c14 step %c7 {
// CHECK:        %[[SHARED:.*]] = scf.for
// CHECK:        scf.for %{{.*}} = %c1 to %{{.*}} step %c1 iter_args(%{{.*}} = %[[SHARED]])
// CHECK:        scf.for %[[ROW:.*]] = %[[FIRST]] to
// CHECK:          arith.addi %[[ROW]], %c7 :
func.func @sweeps_down_a_tall_window(%x: memref<20x9xi32>, %y: memref<14x8xi32>) {
  pool.reduce_window <addi> ins(%x : memref<20x9xi32>) outs(%y : memref<14x8xi32>)
      dims [0, 1] window [7, 2] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = separable, along = columns, lanes = 8, tile = [0, 0, 0]>}
  return
}

// A window that is known only at run time may be too wide for even one scratch row.
// CHECK-LABEL: func.func @run_time_window(
// CHECK:      %[[MOST:.*]] = arith.divui %c32768, %{{.*}}
// CHECK:      %[[ROWS:.*]] = arith.minsi %[[MOST]],
// CHECK:      %[[FITS:.*]] = arith.cmpi sgt, %[[ROWS]], %c0 :
// CHECK:      pool.check %[[FITS]], "the window is too wide for the scratch memory of the separable strategy"
// CHECK:      scf.forall
func.func @run_time_window(%x: memref<?x8xi32>, %y: memref<4x8xi32>, %k: index) {
  pool.reduce_window <addi> ins(%x : memref<?x8xi32>) outs(%y : memref<4x8xi32>)
      dims [0] window [%k] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = separable, along = channels, lanes = 8, tile = [1, 4, 0]>}
  return
}

// A long window is a suffix of one block of 199 inputs and a prefix of the next. A scan of 8 lanes
// takes three steps.
// CHECK-LABEL: func.func @scans_for_a_long_window(
// CHECK:      scf.for %{{.*}} step %c199 {
// CHECK:        scf.for %{{.*}} = %c0 to %c199 step %c8 iter_args(
// CHECK:          vector.shuffle %{{.*}} [1, 2, 3, 4, 5, 6, 7, 8]
// CHECK:          vector.shuffle %{{.*}} [2, 3, 4, 5, 6, 7, 9, 8]
// CHECK:          vector.shuffle %{{.*}} [4, 5, 6, 7, 11, 10, 9, 8]
// CHECK:        scf.for %{{.*}} step %c8 iter_args(
// CHECK:          vector.shuffle %{{.*}} [8, 0, 1, 2, 3, 4, 5, 6]
func.func @scans_for_a_long_window(%x: memref<999xi32>, %y: memref<800xi32>) {
  pool.reduce_window <addi> ins(%x : memref<999xi32>) outs(%y : memref<800xi32>)
      dims [0] window [200] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = separable, along = columns, lanes = 8, tile = [0, 0, 0]>}
  return
}
