// RUN: pool-opt %s --pool-to-gpu --canonicalize --cse | FileCheck %s

// A workgroup computes a tile of 2x5 outputs. With a stride of 3 and 4 taps that are 2 apart, its
// windows span 19 input columns, so workgroup memory holds 2x19 partial results.
// CHECK-LABEL: func.func @tile(
// CHECK-DAG:   %[[IN:.+]] = pool.words %arg0
// CHECK-DAG:   %[[OUT:.+]] = pool.words %arg1
// CHECK:       gpu.launch blocks(%[[GROUP:[a-z0-9]+]], {{[^=]*}} = %c4, {{[^=]*}} = %c1, {{[^=]*}} = %c1)
// CHECK-SAME:  threads(%[[THREAD:[a-z0-9]+]], {{[^=]*}} = %c8,
// CHECK-DAG:   %[[SHARED:.+]] = memref.alloc() : memref<38xi32, #spirv.storage_class<Workgroup>>
// CHECK-DAG:   %[[TILE_COLUMN:.+]] = arith.remui %[[GROUP]], %c2 :
// CHECK-DAG:   %[[TILE_ROW:.+]] = arith.divui %[[GROUP]], %c2 :
// CHECK-DAG:   %[[FIRST_ROW:.+]] = arith.muli %[[TILE_ROW]], %c2 :
// CHECK-DAG:   %[[FIRST_COLUMN:.+]] = arith.muli %[[TILE_COLUMN]], %c5 :
//
// The first step reduces the two rows of a window, for each input column.
// CHECK:       scf.for %[[I:[a-z0-9]+]] = %[[THREAD]] to %c38 step %c8 {
// CHECK-DAG:   %[[COLUMN_IN_TILE:.+]] = arith.remui %[[I]], %c19 :
// CHECK-DAG:   %[[ROW_IN_TILE:.+]] = arith.divui %[[I]], %c19 :
// CHECK-DAG:   %[[ANY_ROW:.+]] = arith.addi %[[FIRST_ROW]], %[[ROW_IN_TILE]] :
// CHECK-DAG:   %[[ROW:.+]] = arith.minsi %[[ANY_ROW]], %c3 :
// CHECK-DAG:   %[[START:.+]] = arith.muli %[[TILE_COLUMN]], %c15 :
// CHECK-DAG:   %[[ANY_COLUMN:.+]] = arith.addi %[[START]], %[[COLUMN_IN_TILE]] :
// CHECK-DAG:   %[[NOT_PAST:.+]] = arith.minsi %[[ANY_COLUMN]], %c24 :
// CHECK-DAG:   %[[COLUMN:.+]] = arith.maxsi %[[NOT_PAST]], %c0 :
// CHECK-DAG:   %[[AFTER_START:.+]] = arith.cmpi sge, %[[ANY_COLUMN]], %c0 :
// CHECK-DAG:   %[[BEFORE_END:.+]] = arith.cmpi slt, %[[ANY_COLUMN]], %c25 :
// CHECK-DAG:   %[[INSIDE:.+]] = arith.andi %[[AFTER_START]], %[[BEFORE_END]] :
// CHECK-DAG:   %[[ROW0:.+]] = arith.muli %[[ROW]], %c50 :
// CHECK-DAG:   %[[AT0:.+]] = arith.addi %[[COLUMN]], %[[ROW0]] :
// CHECK-DAG:   %[[LOADED0:.+]] = memref.load %[[IN]][%[[AT0]]]
// CHECK-DAG:   %[[X0:.+]] = arith.select %[[INSIDE]], %[[LOADED0]], %c-2147483648_i32 :
// CHECK-DAG:   %[[TOP:.+]] = arith.muli %[[ROW]], %c2 :
// CHECK-DAG:   %[[TOP1:.+]] = arith.addi %[[TOP]], %c1 :
// CHECK-DAG:   %[[ROW1:.+]] = arith.muli %[[TOP1]], %c25 :
// CHECK-DAG:   %[[AT1:.+]] = arith.addi %[[COLUMN]], %[[ROW1]] :
// CHECK-DAG:   %[[LOADED1:.+]] = memref.load %[[IN]][%[[AT1]]]
// CHECK-DAG:   %[[X1:.+]] = arith.select %[[INSIDE]], %[[LOADED1]], %c-2147483648_i32 :
// CHECK-DAG:   %[[DOWN:.+]] = arith.maxsi %[[X0]], %[[X1]] :
// CHECK:       memref.store %[[DOWN]], %[[SHARED]][%[[I]]]
// CHECK-NEXT:  }
// CHECK-NEXT:  gpu.barrier
//
// The second step reduces the columns of each window that exists.
// CHECK:       scf.for %[[I:[a-z0-9]+]] = %[[THREAD]] to %c10 step %c8 {
// CHECK-DAG:   %[[COLUMN_IN_TILE:.+]] = arith.remui %[[I]], %c5 :
// CHECK-DAG:   %[[ROW_IN_TILE:.+]] = arith.divui %[[I]], %c5 :
// CHECK-DAG:   %[[ROW:.+]] = arith.addi %[[ROW_IN_TILE]], %[[FIRST_ROW]] :
// CHECK-DAG:   %[[COLUMN:.+]] = arith.addi %[[COLUMN_IN_TILE]], %[[FIRST_COLUMN]] :
// CHECK-DAG:   %[[EXISTS:.+]] = arith.cmpi slt, %[[COLUMN]], %c7 :
// CHECK:       scf.if %[[EXISTS]] {
// CHECK:       %[[MAX:.+]] = scf.for %[[TAP:[a-z0-9]+]] = %c0 to %c4 step %c1 iter_args(%[[SOFAR:[a-z0-9]+]] = %c-2147483648_i32)
// CHECK-DAG:   %[[START:.+]] = arith.muli %[[COLUMN_IN_TILE]], %c3 :
// CHECK-DAG:   %[[DILATED:.+]] = arith.muli %[[TAP]], %c2 :
// CHECK-DAG:   %[[SHARED_COLUMN:.+]] = arith.addi %[[START]], %[[DILATED]] :
// CHECK-DAG:   %[[SHARED_ROW:.+]] = arith.muli %[[ROW_IN_TILE]], %c19 :
// CHECK-DAG:   %[[AT:.+]] = arith.addi %[[SHARED_ROW]], %[[SHARED_COLUMN]] :
// CHECK-DAG:   %[[X:.+]] = memref.load %[[SHARED]][%[[AT]]]
// CHECK-DAG:   %[[NEW:.+]] = arith.maxsi %[[SOFAR]], %[[X]] :
// CHECK:       scf.yield %[[NEW]] :
// CHECK-DAG:   %[[OUT_ROW:.+]] = arith.muli %[[ROW]], %c7 :
// CHECK-DAG:   %[[TO:.+]] = arith.addi %[[OUT_ROW]], %[[COLUMN]] :
// CHECK:       memref.store %[[MAX]], %[[OUT]][%[[TO]]]
func.func @tile(%x: memref<9x25xi32>, %y: memref<4x7xi32>) {
  pool.reduce_window <maxsi> ins(%x : memref<9x25xi32>) outs(%y : memref<4x7xi32>) dims [0, 1]
      window [2, 4] strides [2, 3] dilations [1, 2] pads [0, 0, 0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = tiled, block = [2, 5, 1], threads = 8>}
  return
}

// A tile of 4 channels reaches past the 3 that there are. Its loads repeat the last channel, and
// the outputs of the fourth are not stored.
// CHECK-LABEL: func.func @partial_channels(
// CHECK:       gpu.launch blocks(%[[GROUP:[a-z0-9]+]], {{[^=]*}} = %c1, {{[^=]*}} = %c1, {{[^=]*}} = %c1)
// CHECK-SAME:  threads(%[[THREAD:[a-z0-9]+]], {{[^=]*}} = %c8,
// CHECK:       memref.alloc() : memref<24xi32, #spirv.storage_class<Workgroup>>
// CHECK:       scf.for %[[I:[a-z0-9]+]] = %[[THREAD]] to %c24 step %c8 {
// CHECK-DAG:   %[[CHANNEL:.+]] = arith.remui %[[I]], %c4 :
// CHECK-DAG:   arith.minsi %[[CHANNEL]], %c2 :
// CHECK:       gpu.barrier
// CHECK:       scf.for %[[I:[a-z0-9]+]] = %[[THREAD]] to %c20 step %c8 {
// CHECK-DAG:   %[[CHANNEL:.+]] = arith.remui %[[I]], %c4 :
// CHECK-DAG:   %[[EXISTS:.+]] = arith.cmpi slt, %[[CHANNEL]], %c3 :
// CHECK:       scf.if %[[EXISTS]] {
func.func @partial_channels(%x: memref<6x3xi32>, %y: memref<5x3xi32>) {
  pool.reduce_window <addi> ins(%x : memref<6x3xi32>) outs(%y : memref<5x3xi32>) dims [0]
      window [2] strides [1] dilations [1] pads [0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = tiled, block = [1, 5, 4], threads = 8>}
  return
}
