// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s
// RUN: not pool-opt %s --pool-to-vector=isa=mmx 2>&1 | FileCheck %s --check-prefix=ISA

// The pass replaces each core op on memrefs with the loops that its schedule describes. The files
// in Strategies/ show each loop nest, and those in Emit/ show the pieces that they share.

// ISA: expected the isa to be host, sse4.2, avx2, avx512 or neon, found 'mmx'

// Buffers are viewed as 1-D. A vector holds the 8 channels of one output, and adds its two taps.
// CHECK-LABEL: func.func @sum_of_pairs(
// CHECK-DAG:  %[[IN:.*]] = memref.reinterpret_cast %arg0
// CHECK-DAG:  %[[OUT:.*]] = memref.reinterpret_cast %arg1
// CHECK:      scf.for %[[I:.*]] = %c0 to %c4 step %c1 {
// CHECK-DAG:    %[[START:.*]] = arith.muli %[[I]], %c2 :
// CHECK-DAG:    %[[NEXT:.*]] = arith.addi %[[START]], %c1 :
// CHECK-DAG:    %[[OFFSET0:.*]] = arith.muli %[[I]], %c16 :
// CHECK-DAG:    %[[OFFSET1:.*]] = arith.muli %[[NEXT]], %c8 :
// CHECK-DAG:    %[[TAP0:.*]] = vector.load %[[IN]][%[[OFFSET0]]] : {{.*}} vector<8xf32>
// CHECK-DAG:    %[[TAP1:.*]] = vector.load %[[IN]][%[[OFFSET1]]] : {{.*}} vector<8xf32>
// CHECK-DAG:    %[[SUM:.*]] = arith.addf %[[TAP0]], %[[TAP1]]
// CHECK-DAG:    %[[PLACE:.*]] = arith.muli %[[I]], %c8 :
// CHECK:        vector.store %[[SUM]], %[[OUT]][%[[PLACE]]]
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @sum_of_pairs(%x: memref<8x8xf32>, %y: memref<4x8xf32>) {
  pool.reduce_window <addf> ins(%x : memref<8x8xf32>) outs(%y : memref<4x8xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}

// The 64 rows make 32 tiles of 2 rows. Those are the iterations of an `scf.forall`, which later
// passes give to threads.
// CHECK-LABEL: func.func @threads(
// CHECK:      scf.forall (%{{.*}}) in (32) {
// CHECK:        scf.for %{{.*}} =
// CHECK-DAG:      %[[FIRST:.*]] = arith.muli %{{.*}}, %c2 :
// CHECK-DAG:      %[[END:.*]] = arith.addi %[[FIRST]], %c2 :
// CHECK:          scf.for %{{.*}} = %[[FIRST]] to %[[END]] step %c1 {
// CHECK:            scf.for %{{.*}} = %c0 to %c512 step %c1 {
// CHECK:              vector.store
// CHECK:      } {pool.tasks}
func.func @threads(%x: memref<64x1024x8xf32>, %y: memref<64x512x8xf32>) {
  pool.reduce_window <addf> ins(%x : memref<64x1024x8xf32>) outs(%y : memref<64x512x8xf32>)
      dims [1] window [2] strides [2] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [2, 0, 0]>}
  return
}

// Tiles are numbered in row-major order: 3 batches, 3 tiles of rows (the last one short), 3 of
// columns and 2 of channels.
// CHECK-LABEL: func.func @tiles(
// CHECK:      scf.for %[[N:.*]] = %c0 to %c54 step %c1 {
// CHECK-DAG:    %[[CHANNEL_TILE:.*]] = arith.remui %[[N]], %c2 :
// CHECK-DAG:    %[[CHANNEL:.*]] = arith.muli %[[CHANNEL_TILE]], %c8 :
// CHECK-DAG:    %[[CHANNEL_END:.*]] = arith.addi %[[CHANNEL]], %c8 :
// CHECK-DAG:    %[[N1:.*]] = arith.divui %[[N]], %c2 :
// CHECK-DAG:    %[[COLUMN_TILE:.*]] = arith.remui %[[N1]], %c3 :
// CHECK-DAG:    %[[COLUMN:.*]] = arith.muli %[[COLUMN_TILE]], %c3 :
// CHECK-DAG:    %[[COLUMN_END:.*]] = arith.addi %[[COLUMN]], %c3 :
// CHECK-DAG:    %[[N2:.*]] = arith.divui %[[N1]], %c3 :
// CHECK-DAG:    %[[ROW_TILE:.*]] = arith.remui %[[N2]], %c3 :
// CHECK-DAG:    %[[ROW:.*]] = arith.muli %[[ROW_TILE]], %c2 :
// CHECK-DAG:    %[[ROW_LIMIT:.*]] = arith.addi %[[ROW]], %c2 :
// CHECK-DAG:    %[[ROW_END:.*]] = arith.minsi %[[ROW_LIMIT]], %c5 :
// CHECK-DAG:    %[[BATCH:.*]] = arith.divui %[[N2]], %c3 :
// CHECK:        scf.for %{{.*}} = %[[ROW]] to %[[ROW_END]] step %c1 {
// CHECK:          scf.for %{{.*}} = %[[COLUMN]] to %[[COLUMN_END]] step %c1 {
// CHECK:            scf.for %{{.*}} = %[[CHANNEL]] to %[[CHANNEL_END]] step %c8 {
// CHECK-DAG:          arith.muli %[[BATCH]], %c960 :
// CHECK-DAG:          arith.muli %[[BATCH]], %c720 :
func.func @tiles(%x: memref<3x6x10x16xi32>, %y: memref<3x5x9x16xi32>) {
  pool.reduce_window <addi> ins(%x : memref<3x6x10x16xi32>) outs(%y : memref<3x5x9x16xi32>)
      dims [1, 2] window [2, 2] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [2, 3, 8]>}
  return
}
