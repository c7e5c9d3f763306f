// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s

// The direct strategy reads every tap for each vector of outputs.

// With `unroll = 2`, bands of two rows advance together, so the loop over rows is innermost. The
// taps are 2 rows by 2 columns, and the columns are 3 apart.
// CHECK-LABEL: func.func @bands_of_rows(
// CHECK-DAG:  %[[IN:.*]] = memref.reinterpret_cast %arg0
// CHECK-DAG:  %[[OUT:.*]] = memref.reinterpret_cast %arg1
// CHECK:      scf.for %[[BAND:.*]] = %c0 to %c4 step %c2 {
// CHECK:        scf.for %[[COLUMN:.*]] = %c0 to %c9 step %c1 {
// CHECK:          scf.for %[[ROW:.*]] = %[[BAND]] to %{{.*}} step %c1 {
// CHECK-DAG:        %[[TOP:.*]] = arith.muli %[[ROW]], %c192 :
// CHECK-DAG:        %[[START:.*]] = arith.muli %[[ROW]], %c2 :
// CHECK-DAG:        %[[NEXT_ROW:.*]] = arith.addi %[[START]], %c1 :
// CHECK-DAG:        %[[BOTTOM:.*]] = arith.muli %[[NEXT_ROW]], %c96 :
// CHECK-DAG:        %[[LEFT:.*]] = arith.muli %[[COLUMN]], %c8 :
// CHECK-DAG:        %[[NEXT_COLUMN:.*]] = arith.addi %[[COLUMN]], %c3 :
// CHECK-DAG:        %[[RIGHT:.*]] = arith.muli %[[NEXT_COLUMN]], %c8 :
// CHECK-DAG:        %[[AT0:.*]] = arith.addi %[[TOP]], %[[LEFT]]
// CHECK-DAG:        %[[AT1:.*]] = arith.addi %[[TOP]], %[[RIGHT]]
// CHECK-DAG:        %[[AT2:.*]] = arith.addi %[[BOTTOM]], %[[LEFT]]
// CHECK-DAG:        %[[AT3:.*]] = arith.addi %[[BOTTOM]], %[[RIGHT]]
// CHECK-DAG:        %[[TAP0:.*]] = vector.load %[[IN]][%[[AT0]]]
// CHECK-DAG:        %[[TAP1:.*]] = vector.load %[[IN]][%[[AT1]]]
// CHECK-DAG:        %[[TAP2:.*]] = vector.load %[[IN]][%[[AT2]]]
// CHECK-DAG:        %[[TAP3:.*]] = vector.load %[[IN]][%[[AT3]]]
// CHECK-DAG:        %[[MAX1:.*]] = arith.maxsi %[[TAP0]], %[[TAP1]]
// CHECK-DAG:        %[[MAX2:.*]] = arith.maxsi %[[MAX1]], %[[TAP2]]
// CHECK-DAG:        %[[MAX3:.*]] = arith.maxsi %[[MAX2]], %[[TAP3]]
// CHECK-DAG:        %[[OUT_ROW:.*]] = arith.muli %[[ROW]], %c72 :
// CHECK-DAG:        %[[PLACE:.*]] = arith.addi %[[OUT_ROW]], %[[LEFT]]
// CHECK:            vector.store %[[MAX3]], %[[OUT]][%[[PLACE]]]
func.func @bands_of_rows(%x: memref<9x12x8xi32>, %y: memref<4x9x8xi32>) {
  pool.reduce_window <maxsi> ins(%x : memref<9x12x8xi32>) outs(%y : memref<4x9x8xi32>)
      dims [0, 1] window [2, 2] strides [2, 1] dilations [1, 3] pads [0, 0, 0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0], unroll = 2>}
  return
}

// Along the columns with a short stride, the taps share one load and are shuffled out of it.
// CHECK-LABEL: func.func @short_stride(
// CHECK:      scf.for %[[I:.*]] = %c0 to %c32 step %c8 {
// CHECK:        %[[START:.*]] = arith.muli %[[I]], %c2 :
// CHECK:        %[[SPAN:.*]] = vector.load %arg0[%[[START]]] : {{.*}} vector<16xi32>
// CHECK-NEXT:   %[[EVEN:.*]] = vector.shuffle %[[SPAN]], %{{.*}} [0, 2, 4, 6, 8, 10, 12, 14]
// CHECK-NEXT:   %[[ODD:.*]] = vector.shuffle %[[SPAN]], %{{.*}} [1, 3, 5, 7, 9, 11, 13, 15]
// CHECK-NEXT:   %[[SUM:.*]] = arith.addi %[[EVEN]], %[[ODD]]
// CHECK-NEXT:   vector.store %[[SUM]], %arg1[%[[I]]]
func.func @short_stride(%x: memref<64xi32>, %y: memref<32xi32>) {
  pool.reduce_window <addi> ins(%x : memref<64xi32>) outs(%y : memref<32xi32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = columns, lanes = 8, tile = [0, 0, 0]>}
  return
}

// With a stride over 4, each tap is gathered.
// CHECK-LABEL: func.func @long_stride(
// CHECK:      %[[LANES:.*]] = arith.constant dense<[0, 5, 10, 15, 20, 25, 30, 35]>
// CHECK:      scf.for %[[I:.*]] = %c0 to %c32 step %c8 {
// CHECK-DAG:    %[[START:.*]] = arith.muli %[[I]], %c5 :
// CHECK-DAG:    %[[NEXT:.*]] = arith.addi %[[START]], %c1 :
// CHECK-DAG:    %[[TAP0:.*]] = vector.gather %arg0[%[[START]]] [%[[LANES]]]
// CHECK-DAG:    %[[TAP1:.*]] = vector.gather %arg0[%[[NEXT]]] [%[[LANES]]]
// CHECK:        arith.addf %[[TAP0]], %[[TAP1]]
func.func @long_stride(%x: memref<160xf32>, %y: memref<32xf32>) {
  pool.reduce_window <addf> ins(%x : memref<160xf32>) outs(%y : memref<32xf32>)
      dims [0] window [2] strides [5] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = columns, lanes = 8, tile = [0, 0, 0]>}
  return
}

// A stride that is known only at run time gets a loop nest for 2, one for 1, and one that gathers.
// CHECK-LABEL: func.func @run_time_stride(
// CHECK:      %[[IS_TWO:.*]] = arith.cmpi eq, %arg2, %c2 :
// CHECK:      scf.if %[[IS_TWO]] {
// CHECK:        vector.shuffle {{.*}} [0, 2, 4, 6, 8, 10, 12, 14]
// CHECK:        } {pool.tasks}
// CHECK-NEXT: } else {
// CHECK:        %[[IS_ONE:.*]] = arith.cmpi eq, %arg2, %c1 :
// CHECK:        scf.if %[[IS_ONE]] {
// CHECK-NOT:      {{vector.shuffle|vector.gather}}
// CHECK:          } {pool.tasks}
// CHECK-NEXT:   } else {
// CHECK:          vector.gather
func.func @run_time_stride(%x: memref<?xi32>, %y: memref<32xi32>, %stride: index) {
  pool.reduce_window <addi> ins(%x : memref<?xi32>) outs(%y : memref<32xi32>)
      dims [0] window [1] strides [%stride] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = columns, lanes = 8, tile = [0, 0, 0]>}
  return
}

// A window that is known only at run time is a loop over whole vectors.
// CHECK-LABEL: func.func @run_time_window(
// CHECK:      scf.for %{{.*}} = %c0 to %arg2 step %c1 iter_args(%[[BEST:.*]] = %{{.*}}) -> (vector<16xi16>)
// CHECK:        %[[TAP:.*]] = vector.load {{.*}} vector<16xi16>
// CHECK-NEXT:   %[[NEW:.*]] = arith.maxsi %[[BEST]], %[[TAP]]
// CHECK-NEXT:   scf.yield %[[NEW]]
func.func @run_time_window(%x: memref<?x16xi16>, %y: memref<?x16xi16>, %k: index, %s: index) {
  pool.reduce_window <maxsi> ins(%x : memref<?x16xi16>) outs(%y : memref<?x16xi16>)
      dims [0] window [%k] strides [%s] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 16, tile = [0, 0, 0]>}
  return
}

// Bin `i` of 3 over 5 inputs runs from floor(5 * i / 3) up to ceil(5 * (i + 1) / 3).
// CHECK-LABEL: func.func @bins(
// CHECK:      scf.for %[[I:.*]] = %c0 to %c3 step %c1 {
// CHECK-DAG:    %[[SCALED:.*]] = arith.muli %[[I]], %c5 :
// CHECK-DAG:    %[[BEGIN:.*]] = arith.divui %[[SCALED]], %c3 :
// CHECK-DAG:    %[[NEXT:.*]] = arith.addi %[[I]], %c1 :
// CHECK-DAG:    %[[NEXT_SCALED:.*]] = arith.muli %[[NEXT]], %c5 :
// CHECK-DAG:    %[[ROUNDED_UP:.*]] = arith.addi %[[NEXT_SCALED]], %c2 :
// CHECK-DAG:    %[[END:.*]] = arith.divui %[[ROUNDED_UP]], %c3 :
// CHECK-DAG:    %[[SIZE:.*]] = arith.subi %[[END]], %[[BEGIN]]
// CHECK:        scf.for %[[TAP:.*]] = %c0 to %[[SIZE]] step %c1
// CHECK:          arith.addi %[[BEGIN]], %[[TAP]]
func.func @bins(%x: memref<5x8xi32>, %y: memref<3x8xi32>) {
  pool.reduce_window <addi> ins(%x : memref<5x8xi32>) outs(%y : memref<3x8xi32>)
      dims [0] bins
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}
