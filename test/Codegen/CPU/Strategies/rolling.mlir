// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s

// The rolling strategy walks down a strip, loads each input once, and keeps partial results from
// row to row.

// Each step loads one row of 10 inputs, and reduces it across with two shuffles. The two rows
// before it wait in a history that the loop carries, and so in registers. The first two steps only
// fill that history.
// CHECK-LABEL: func.func @history_in_registers(
// CHECK-DAG:  %[[TWO_LANES:.*]] = arith.constant dense<[true, true, false, false, false, false, false, false]>
// CHECK-DAG:  %[[IN:.*]] = memref.reinterpret_cast %arg0
// CHECK-DAG:  %[[OUT:.*]] = memref.reinterpret_cast %arg1
// CHECK-NOT:  memref.alloca
// CHECK:      scf.for %[[TIME:.*]] = %c0 to %c10 step %c1 iter_args(%[[AGO1:.*]] = %{{.*}}, %[[AGO2:.*]] = %{{.*}})
// CHECK-DAG:    %[[ROW:.*]] = arith.muli %[[TIME]], %c10 :
// CHECK-DAG:    %[[ROW_REST:.*]] = arith.addi %[[ROW]], %c8 :
// CHECK-DAG:    %[[LEFT:.*]] = vector.load %[[IN]][%[[ROW]]]
// CHECK-DAG:    %[[RIGHT:.*]] = vector.maskedload %[[IN]][%[[ROW_REST]]], %[[TWO_LANES]]
// CHECK-DAG:    %[[BY1:.*]] = vector.shuffle %[[LEFT]], %[[RIGHT]] [1, 2, 3, 4, 5, 6, 7, 8]
// CHECK-DAG:    %[[BY2:.*]] = vector.shuffle %[[LEFT]], %[[RIGHT]] [2, 3, 4, 5, 6, 7, 8, 9]
// CHECK-DAG:    %[[PAIR:.*]] = arith.addf %[[BY1]], %[[BY2]]
// CHECK-DAG:    %[[ACROSS:.*]] = arith.addf %[[PAIR]], %[[LEFT]]
// CHECK-DAG:    %[[OLD:.*]] = arith.addf %[[AGO1]], %[[AGO2]]
// CHECK-DAG:    %[[SUM:.*]] = arith.addf %[[OLD]], %[[ACROSS]]
// CHECK-DAG:    %[[IS_WARM:.*]] = arith.cmpi sge, %[[TIME]], %c2 :
// CHECK-DAG:    %[[OUT_ROW:.*]] = arith.subi %[[TIME]], %c2 :
// CHECK:        scf.if %[[IS_WARM]] {
// CHECK:          %[[PLACE:.*]] = arith.muli %[[OUT_ROW]], %c8 :
// CHECK:          vector.store %[[SUM]], %[[OUT]][%[[PLACE]]]
// CHECK:        scf.yield %[[ACROSS]], %[[AGO1]] :
func.func @history_in_registers(%x: memref<10x10xf32>, %y: memref<8x8xf32>) {
  pool.reduce_window <addf> ins(%x : memref<10x10xf32>) outs(%y : memref<8x8xf32>)
      dims [0, 1] window [3, 3] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = rolling, along = columns, lanes = 8, tile = [0, 0, 0]>}
  return
}

// The two taps are 20 rows apart, which is too many for the registers. The history is a ring of 32
// slots, and 20 steps ago is 12 slots on.
// CHECK-LABEL: func.func @history_in_a_ring(
// CHECK-DAG:  %[[IN:.*]] = memref.reinterpret_cast %arg0
// CHECK-DAG:  %[[OUT:.*]] = memref.reinterpret_cast %arg1
// CHECK:      %[[RING:.*]] = memref.alloca() {{.*}} memref<320xi32>
// CHECK-NOT:  vector.store
// CHECK:      scf.for %[[TIME:.*]] = %c0 to %c40 step %c1 {
// CHECK-DAG:    %[[NEW:.*]] = vector.load %[[IN]]
// CHECK-DAG:    %[[THEN:.*]] = arith.addi %[[TIME]], %c12 :
// CHECK-DAG:    %[[OLD_SLOT:.*]] = arith.remui %[[THEN]], %c32 :
// CHECK-DAG:    %[[OLD_PLACE:.*]] = arith.muli %[[OLD_SLOT]], %c8 :
// CHECK-DAG:    %[[NEW_SLOT:.*]] = arith.remui %[[TIME]], %c32 :
// CHECK-DAG:    %[[NEW_PLACE:.*]] = arith.muli %[[NEW_SLOT]], %c8 :
// CHECK-DAG:    %[[OLD:.*]] = vector.load %[[RING]][%[[OLD_PLACE]]]
// CHECK:        vector.store %[[NEW]], %[[RING]][%[[NEW_PLACE]]]
// CHECK-DAG:    %[[SUM:.*]] = arith.addi %[[OLD]], %[[NEW]]
// CHECK-DAG:    %[[IS_WARM:.*]] = arith.cmpi sge, %[[TIME]], %c20 :
// CHECK:        scf.if %[[IS_WARM]] {
// CHECK:          vector.store %[[SUM]], %[[OUT]]
func.func @history_in_a_ring(%x: memref<40x1x8xi32>, %y: memref<20x1x8xi32>) {
  pool.reduce_window <addi> ins(%x : memref<40x1x8xi32>) outs(%y : memref<20x1x8xi32>)
      dims [0, 1] window [2, 2] strides [1, 1] dilations [20, 1] pads [0, 0, 1, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = rolling, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}

// With a row stride of 2, the three rows of a window fall into two phases: the even rows, which
// roll, and one odd row. The rows are reduced down first, and across only for an output.
// CHECK-LABEL: func.func @phases_of_a_stride(
// CHECK-DAG:  %[[IN:.*]] = memref.reinterpret_cast %arg0
// CHECK-DAG:  %[[OUT:.*]] = memref.reinterpret_cast %arg1
// CHECK:      scf.for %{{.*}} = %c0 to %c8 step %c1 {
// CHECK:        scf.for %[[TIME:.*]] = %c0 to %c5 step %c1 iter_args(%[[OLD_LEFT:.*]] = %{{.*}}, %[[OLD_RIGHT:.*]] = %{{.*}})
// CHECK-DAG:      arith.muli %[[TIME]], %c272 :
// CHECK-DAG:      %[[LEFT:.*]] = vector.load %[[IN]]
// CHECK-DAG:      %[[RIGHT:.*]] = vector.load %[[IN]]
// CHECK-DAG:      %[[EVEN_LEFT:.*]] = arith.maxsi %[[OLD_LEFT]], %[[LEFT]]
// CHECK-DAG:      %[[EVEN_RIGHT:.*]] = arith.maxsi %[[OLD_RIGHT]], %[[RIGHT]]
// CHECK-DAG:      %[[OUT_ROW:.*]] = arith.subi %[[TIME]], %c1 :
// CHECK-DAG:      %[[START:.*]] = arith.muli %[[OUT_ROW]], %c2 :
// CHECK-DAG:      %[[ODD_ROW:.*]] = arith.addi %[[START]], %c1 :
// CHECK-DAG:      %[[IS_WARM:.*]] = arith.cmpi sge, %[[TIME]], %c1 :
// CHECK:          %[[ODD:.*]]:2 = scf.if %[[IS_WARM]]
// CHECK:            arith.muli %[[ODD_ROW]], %c136 :
// CHECK:          scf.if %[[IS_WARM]] {
// CHECK-DAG:        %[[DOWN_LEFT:.*]] = arith.maxsi %[[EVEN_LEFT]], %[[ODD]]#0
// CHECK-DAG:        %[[DOWN_RIGHT:.*]] = arith.maxsi %[[EVEN_RIGHT]], %[[ODD]]#1
// CHECK-DAG:        %[[MAX:.*]] = arith.maxsi %[[DOWN_LEFT]], %[[DOWN_RIGHT]]
// CHECK:            vector.store %[[MAX]], %[[OUT]]
func.func @phases_of_a_stride(%x: memref<9x17x8xi32>, %y: memref<4x8x8xi32>) {
  pool.reduce_window <maxsi> ins(%x : memref<9x17x8xi32>) outs(%y : memref<4x8x8xi32>)
      dims [0, 1] window [3, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = rolling, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}

// A row in the padding is not read, and columns in the padding are masked. Both count as the
// identity.
// CHECK-LABEL: func.func @padding(
// CHECK-DAG:  %[[ZERO:.*]] = arith.constant dense<0> : vector<8xi32>
// CHECK-DAG:  %[[BUT_FIRST:.*]] = arith.constant dense<[false, true, true, true, true, true, true, true]>
// CHECK-DAG:  %[[FIRST:.*]] = arith.constant dense<[true, false, false, false, false, false, false, false]>
// CHECK:      scf.for %[[TIME:.*]] = %c0 to %c9 step %c1 iter_args
// CHECK-DAG:    %[[ROW:.*]] = arith.subi %[[TIME]], %c1 :
// CHECK-DAG:    %[[EXISTS:.*]] = arith.cmpi ult, %[[ROW]], %c8 :
// CHECK:        scf.if %[[EXISTS]] -> (vector<8xi32>) {
// CHECK-DAG:      %[[START:.*]] = arith.muli %[[ROW]], %c8 :
// CHECK-DAG:      %[[LEFT:.*]] = arith.addi %[[START]], %c-1 :
// CHECK-DAG:      %[[RIGHT:.*]] = arith.addi %[[START]], %c7 :
// CHECK-DAG:      vector.maskedload %{{.*}}[%[[LEFT]]], %[[BUT_FIRST]], %[[ZERO]]
// CHECK-DAG:      vector.maskedload %{{.*}}[%[[RIGHT]]], %[[FIRST]], %[[ZERO]]
// CHECK:        } else {
// CHECK-NEXT:     scf.yield %[[ZERO]]
func.func @padding(%x: memref<8x8xi32>, %y: memref<8x8xi32>) {
  pool.reduce_window <addi> ins(%x : memref<8x8xi32>) outs(%y : memref<8x8xi32>)
      dims [0, 1] window [2, 3] strides [1, 1] dilations [1, 1] pads [1, 0, 1, 1]
      {pool.schedule = #pool.cpu_schedule<strategy = rolling, along = columns, lanes = 8, tile = [0, 0, 0]>}
  return
}

// The two planes of a 3-D window, 44 elements apart, are combined as they are loaded. Four columns
// then take two doublings.
// CHECK-LABEL: func.func @planes_and_doublings(
// CHECK-DAG:  %[[IN:.*]] = memref.reinterpret_cast %arg0
// CHECK-DAG:  %[[OUT:.*]] = memref.reinterpret_cast %arg1
// CHECK:      scf.for %[[I:.*]] = %c0 to %c4 step %c1 {
// CHECK-DAG:    %[[ROW:.*]] = arith.muli %[[I]], %c11 :
// CHECK-DAG:    %[[NEXT_PLANE:.*]] = arith.addi %[[ROW]], %c44 :
// CHECK-DAG:    %[[PLANE0:.*]] = vector.load %[[IN]][%[[ROW]]]
// CHECK-DAG:    %[[PLANE1:.*]] = vector.load %[[IN]][%[[NEXT_PLANE]]]
// CHECK-DAG:    %[[ONE:.*]] = arith.maxsi %[[PLANE0]], %[[PLANE1]]
// CHECK-DAG:    %[[BY1:.*]] = vector.shuffle %[[ONE]], %{{.*}} [1, 2, 3, 4, 5, 6, 7, 8]
// CHECK-DAG:    %[[TWO:.*]] = arith.maxsi %[[BY1]], %[[ONE]]
// CHECK-DAG:    %[[BY2:.*]] = vector.shuffle %[[TWO]], %{{.*}} [2, 3, 4, 5, 6, 7, 8, 9]
// CHECK-DAG:    %[[FOUR:.*]] = arith.maxsi %[[BY2]], %[[TWO]]
// CHECK:        vector.store %[[FOUR]], %[[OUT]]
func.func @planes_and_doublings(%x: memref<2x4x11xi32>, %y: memref<1x4x8xi32>) {
  pool.reduce_window <maxsi> ins(%x : memref<2x4x11xi32>) outs(%y : memref<1x4x8xi32>)
      dims [0, 1, 2] window [2, 1, 4] strides [1, 1, 1] dilations [1, 1, 1] pads [0, 0, 0, 0, 0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = rolling, along = columns, lanes = 8, tile = [0, 0, 0]>}
  return
}
