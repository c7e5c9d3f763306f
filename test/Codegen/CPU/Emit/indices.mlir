// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s

// An op with indices selects the index of the winning tap along with its value.

// Within a window, indices are i32 and count from the window's start: the second tap is one row of
// 6 further on. The window's start is added at the end, in i64.
// CHECK-LABEL: func.func @first_of_equals_wins(
// CHECK-DAG:  %[[INDEX0:.*]] = arith.constant dense<0> : vector<4xi32>
// CHECK-DAG:  %[[INDEX1:.*]] = arith.constant dense<6> : vector<4xi32>
// CHECK-DAG:  %[[INDICES:.*]] = memref.reinterpret_cast %arg2
// CHECK:      scf.for %[[ROW:.*]] = %c0 to %c2 step %c1 {
// CHECK:        scf.for %[[COLUMN:.*]] = %c0 to %c6 step %c1 {
// CHECK-DAG:      %[[TAP0:.*]] = vector.load
// CHECK-DAG:      %[[TAP1:.*]] = vector.load
// CHECK-DAG:      %[[WINS:.*]] = arith.cmpi sgt, %[[TAP1]], %[[TAP0]]
// CHECK-DAG:      %[[MAX:.*]] = arith.{{(select %[0-9]+,|maxsi)}} %[[TAP1]], %[[TAP0]]
// CHECK-DAG:      %[[IN_WINDOW:.*]] = arith.select %[[WINS]], %[[INDEX1]], %[[INDEX0]]
// CHECK-DAG:      vector.store %[[MAX]], %{{.*}}[%[[PLACE:.*]]] :
// CHECK-DAG:      %[[ROW_START:.*]] = arith.muli %[[ROW]], %c12 :
// CHECK-DAG:      %[[START:.*]] = arith.addi %[[ROW_START]], %[[COLUMN]]
// CHECK-DAG:      %[[WIDE:.*]] = arith.extsi %[[IN_WINDOW]]
// CHECK-DAG:      %[[START_I64:.*]] = arith.index_cast %[[START]]
// CHECK-DAG:      %[[STARTS:.*]] = vector.broadcast %[[START_I64]]
// CHECK-DAG:      %[[INDEX:.*]] = arith.addi %[[WIDE]], %[[STARTS]]
// CHECK:          vector.store %[[INDEX]], %[[INDICES]][%[[PLACE]]]
func.func @first_of_equals_wins(%x: memref<4x6x4xi32>, %y: memref<2x6x4xi32>, %i: memref<2x6x4xi64>) {
  pool.reduce_window <maxsi> ins(%x : memref<4x6x4xi32>) outs(%y, %i : memref<2x6x4xi32>, memref<2x6x4xi64>)
      dims [0, 1] window [2, 1] strides [2, 1] dilations [1, 1] pads [0, 0, 0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 4, tile = [0, 0, 0]>}
  return
}

// With `ties last`, a later tap also wins if it is equal.
// CHECK-LABEL: func.func @last_of_equals_wins(
// CHECK:      %[[TAP0:.*]] = vector.load
// CHECK:      %[[TAP1:.*]] = vector.load
// CHECK:      arith.cmpi uge, %[[TAP0]], %[[TAP1]]
func.func @last_of_equals_wins(%x: memref<2x8xi32>, %y: memref<1x8xi32>, %i: memref<1x8xi64>) {
  pool.reduce_window <minui> ins(%x : memref<2x8xi32>) outs(%y, %i : memref<1x8xi32>, memref<1x8xi64>)
      dims [0] window [2] strides [1] dilations [1] pads [0, 0] ties last
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}

// A window that lies wholly in the padding gives the identity, and an index of -1.
// CHECK-LABEL: func.func @empty_window(
// CHECK-DAG:  %[[LEAST:.*]] = arith.constant dense<-2147483648> : vector<4xi32>
// CHECK-DAG:  %[[NONE:.*]] = arith.constant dense<-1> : vector<4xi64>
// CHECK:      vector.store %[[LEAST]], %{{.*}}[%c0]
// CHECK-NEXT: vector.store %[[NONE]], %{{.*}}[%c0]
func.func @empty_window(%x: memref<1x4xi32>, %y: memref<2x4xi32>, %i: memref<2x4xi64>) {
  pool.reduce_window <maxsi> ins(%x : memref<1x4xi32>) outs(%y, %i : memref<2x4xi32>, memref<2x4xi64>)
      dims [0] window [1] strides [1] dilations [1] pads [1, 0] ties last
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 4, tile = [0, 0, 0]>}
  return
}

// A strategy that shares work packs each tap with its index in an i64, and takes the greatest.
// CHECK-LABEL: func.func @packed(
// CHECK:      vector.bitcast {{.*}} : vector<16xi32> to vector<8xi64>
// CHECK:      arith.maxsi {{.*}}xi64>
// CHECK-NOT:  arith.cmpf
// CHECK:      vector.store {{.*}}xi32>
func.func @packed(%x: memref<20x8xf32>, %y: memref<14x8xf32>, %i: memref<14x8xi32>) {
  pool.reduce_window <maximumf> ins(%x : memref<20x8xf32>) outs(%y, %i : memref<14x8xf32>, memref<14x8xi32>)
      dims [0] window [7] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = separable, along = channels, lanes = 8, tile = [0, 0, 0]>}
  return
}
