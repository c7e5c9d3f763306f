// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s

// The blocked strategy reduces blocks of windows with two sweeps, first down and then across.

// A window of 32 rows makes blocks of 8 output rows and a history of 3 rows. With the row for the
// sweeps across, that is 12 scratch rows of 104 elements.
// CHECK-LABEL: func.func @sweeps(
// CHECK-DAG:  %[[ZERO:.*]] = arith.constant dense<0> : vector<8xi32>
// CHECK-DAG:  %[[IN:.*]] = memref.reinterpret_cast %arg0
// CHECK-DAG:  %[[OUT:.*]] = memref.reinterpret_cast %arg1
// CHECK:      %[[SCRATCH:.*]] = memref.alloc() {{.*}} memref<1248xi32>
// Each row of the history starts as the sum of 8 input rows, and the last ends at row 32:
// CHECK:      scf.for %[[SLOT:.*]] = %c0 to %c3 step %c1 {
// CHECK:        scf.for %{{.*}} = %c0 to %c12 step %c1 {
// CHECK-DAG:      %[[SLOTS_BACK:.*]] = arith.subi %c3, %[[SLOT]]
// CHECK-DAG:      %[[ROWS_BACK:.*]] = arith.muli %[[SLOTS_BACK]], %c8 :
// CHECK-DAG:      %[[BEGIN:.*]] = arith.subi %c32, %[[ROWS_BACK]]
// CHECK-DAG:      %[[END:.*]] = arith.subi %c40, %[[ROWS_BACK]]
// CHECK:          %[[SUM:.*]] = scf.for %{{.*}} = %[[BEGIN]] to %[[END]] step %c1 iter_args(%{{.*}} = %[[ZERO]])
// CHECK:          vector.store %[[SUM]], %[[SCRATCH]]
// For each block of rows and each input column, sum the rows that all windows share:
// CHECK:      scf.for %[[FIRST:.*]] = %c0 to %c24 step %c8 {
// CHECK-DAG:    %[[LIMIT:.*]] = arith.addi %[[FIRST]], %c8 :
// CHECK-DAG:    %[[END:.*]] = arith.minsi %[[LIMIT]], %c24 :
// CHECK-DAG:    %[[BLOCK:.*]] = arith.divui %[[FIRST]], %c8 :
// CHECK-DAG:    %[[OLDEST:.*]] = arith.remui %[[BLOCK]], %c3 :
// CHECK:        scf.for %{{.*}} = %c0 to %c12 step %c1 {
// CHECK:          %[[LAST:.*]] = arith.subi %[[END]], %c1 :
// CHECK:          %[[FRESH:.*]] = scf.for %{{.*}} = %[[LAST]] to %[[LIMIT]] step %c1 iter_args(%{{.*}} = %[[ZERO]])
// CHECK:            vector.load %[[IN]]
// CHECK:          %[[SHARED:.*]] = scf.for %{{.*}} = %c0 to %c3 step %c1 iter_args(%{{.*}} = %[[FRESH]])
// CHECK:            vector.load %[[SCRATCH]]
// CHECK:          vector.store %[[SHARED]], %[[SCRATCH]]
// Sweep back, and store the head of each window:
// CHECK:          scf.for %[[BACK:.*]] = %c1 to %{{.*}} step %c1 iter_args(%[[HEAD:.*]] = %[[SHARED]])
// CHECK:            %[[ROW:.*]] = arith.subi %[[LAST]], %[[BACK]]
// CHECK:            arith.muli %[[ROW]], %c96 :
// CHECK:            %[[TAP:.*]] = vector.load %[[IN]]
// CHECK:            %[[LONGER:.*]] = arith.addi %[[HEAD]], %[[TAP]]
// CHECK:            vector.store %[[LONGER]], %[[SCRATCH]]
// Sweep forward, and add the tail of each window:
// CHECK:          %[[TAILS:.*]] = scf.for %[[ROW:.*]] = %[[FIRST]] to %[[END]] step %c1 iter_args(%[[TAIL:.*]] = %[[ZERO]])
// CHECK:            %[[HEAD:.*]] = vector.load %[[SCRATCH]][%[[PLACE:.*]]] :
// CHECK-NEXT:       %[[WINDOW:.*]] = arith.addi %[[TAIL]], %[[HEAD]]
// CHECK-NEXT:       vector.store %[[WINDOW]], %[[SCRATCH]][%[[PLACE]]]
// CHECK:            %[[HAS_NEXT:.*]] = arith.cmpi slt, %[[ROW]], %[[LAST]]
// CHECK:            scf.if %[[HAS_NEXT]]
// CHECK:              arith.addi %[[ROW]], %c32 :
// CHECK:              %[[TAP:.*]] = vector.load %[[IN]]
// CHECK-NEXT:         arith.addi %[[TAIL]], %[[TAP]]
// Unless this is the last block, the tails and one more row replace the oldest row of the history:
// CHECK:          %[[GOES_ON:.*]] = arith.cmpi slt, %[[END]], %c24 :
// CHECK:          scf.if %[[GOES_ON]] {
// CHECK-DAG:        arith.addi %[[END]], %c31 :
// CHECK-DAG:        arith.addi %[[OLDEST]], %c9 :
// CHECK-DAG:        %[[NEWEST:.*]] = arith.addi %[[TAILS]], %{{.*}}
// CHECK:            vector.store %[[NEWEST]], %[[SCRATCH]]
// The same two sweeps go across each row, in blocks of 4 columns:
// CHECK:        scf.for %[[ROW:.*]] = %[[FIRST]] to %[[END]] step %c1 {
// CHECK:          scf.for %[[LEFT:.*]] = %c0 to %c9 step %c4 {
// CHECK:            %[[SHARED:.*]] = scf.for
// CHECK:            scf.for %{{.*}} = %c1 to %{{.*}} step %c1 iter_args(%{{.*}} = %[[SHARED]])
// CHECK:            scf.for %[[COLUMN:.*]] = %[[LEFT]] to %{{.*}} step %c1 iter_args(%[[TAIL:.*]] = %[[ZERO]])
// CHECK-DAG:          arith.muli %[[ROW]], %c72 :
// CHECK-DAG:          %[[HEAD:.*]] = vector.load %[[SCRATCH]]
// CHECK-DAG:          %[[WINDOW:.*]] = arith.addi %[[TAIL]], %[[HEAD]]
// CHECK:              vector.store %[[WINDOW]], %[[OUT]]
// CHECK:              arith.addi %[[COLUMN]], %c4 :
func.func @sweeps(%x: memref<55x12x8xi32>, %y: memref<24x9x8xi32>) {
  pool.reduce_window <addi> ins(%x : memref<55x12x8xi32>) outs(%y : memref<24x9x8xi32>)
      dims [0, 1] window [32, 4] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = blocked, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}

// What cannot be decided at compile time is checked before the loops.
// CHECK-LABEL: func.func @run_time_window(
// CHECK-DAG:  %[[IS_UNDILATED:.*]] = arith.cmpi eq, %arg3, %c1 :
// CHECK-DAG:  %[[FITS:.*]] = arith.cmpi sle, %{{.*}}, %c4194304 :
// CHECK-DAG:  pool.check %[[IS_UNDILATED]], "the blocked strategy takes no dilation of the rows or the columns"
// CHECK-DAG:  pool.check %[[FITS]], "the blocked strategy takes at most 16 MiB of scratch memory"
// CHECK:      scf.forall
func.func @run_time_window(%x: memref<?x8xi32>, %y: memref<?x8xi32>, %k: index, %d: index) {
  pool.reduce_window <addi> ins(%x : memref<?x8xi32>) outs(%y : memref<?x8xi32>)
      dims [0] window [%k] strides [1] dilations [%d] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = blocked, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}
