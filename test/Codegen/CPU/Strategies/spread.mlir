// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s

// In `pool.spread`, each output gathers the shares of the windows that contain it.

// Windows of 4 that are 2 apart contain position `i` if they are numbered from i / 2 - 1 up to i /
// 2. Each gives a quarter of its input.
// CHECK-LABEL: func.func @along_the_channels(
// CHECK-DAG:  %[[QUARTER:.*]] = arith.constant dense<2.500000e-01>
// CHECK-DAG:  %[[IN:.*]] = memref.reinterpret_cast %arg0
// CHECK-DAG:  %[[OUT:.*]] = memref.reinterpret_cast %arg1
// CHECK:      scf.for %[[I:.*]] = %c0 to %c10 step %c1 {
// CHECK-DAG:    %[[AHEAD:.*]] = arith.addi %[[I]], %c2 :
// CHECK-DAG:    %[[HALF_AHEAD:.*]] = arith.divui %[[AHEAD]], %c2 :
// CHECK-DAG:    %[[FIRST:.*]] = arith.subi %[[HALF_AHEAD]], %c2 :
// CHECK-DAG:    %[[BEGIN:.*]] = arith.maxsi %[[FIRST]], %c0 :
// CHECK-DAG:    %[[LAST:.*]] = arith.divui %[[I]], %c2 :
// CHECK-DAG:    %[[LIMIT:.*]] = arith.addi %[[LAST]], %c1 :
// CHECK-DAG:    %[[END:.*]] = arith.minsi %[[LIMIT]], %c4 :
// CHECK:        %[[TOTAL:.*]] = scf.for %[[WINDOW:.*]] = %[[BEGIN]] to %[[END]] step %c1 iter_args(%[[SUM:.*]] = %{{.*}})
// CHECK:          %[[AT:.*]] = arith.muli %[[WINDOW]], %c8 :
// CHECK:          %[[VALUE:.*]] = vector.load %[[IN]][%[[AT]]]
// CHECK-NEXT:     %[[SHARE:.*]] = arith.mulf %[[VALUE]], %[[QUARTER]]
// CHECK-NEXT:     arith.addf %[[SUM]], %[[SHARE]]
// CHECK:        vector.store %[[TOTAL]], %[[OUT]]
func.func @along_the_channels(%x: memref<4x8xf32>, %y: memref<10x8xf32>) {
  %k = arith.constant 4 : index
  %s = arith.constant 2 : index
  %d = arith.constant 1 : index
  %p = arith.constant 0 : index
  pool.spread ins(%x : memref<4x8xf32>) outs(%y : memref<10x8xf32>) dim 0 window [%k, %s, %d, %p, %p]
  return
}

// With one channel, the even and the odd outputs are summed apart and then interleaved. The first
// window has a tap in the padding, so each window gets its own weight from a table.
// CHECK-LABEL: func.func @along_the_positions(
// CHECK:      %[[WEIGHTS:.*]] = memref.alloc() : memref<16xf32>
// CHECK:      scf.for %[[WINDOW:.*]] = %c0 to %c16 step %c1 {
// CHECK:        arith.divf
// CHECK:        vector.store %{{.*}}, %[[WEIGHTS]][%[[WINDOW]]]
// CHECK:      scf.for %[[I:.*]] = %c0 to %c32 step %c16 {
// CHECK:        %[[FIRST:.*]] = arith.divui %[[I]], %c2 :
// CHECK:        %[[VALUES:.*]] = vector.maskedload %arg0[%[[FIRST]]]
// CHECK:        %[[WEIGHT:.*]] = vector.maskedload %[[WEIGHTS]][%[[FIRST]]]
// CHECK-NEXT:   %[[SHARE:.*]] = arith.mulf %[[VALUES]], %[[WEIGHT]]
// CHECK-NEXT:   %[[EVEN:.*]] = arith.addf %[[SHARE]]
// CHECK:        %[[ODD:.*]] = scf.for %{{.*}} = %c0 to %c2 step %c1
// CHECK:        %[[HALF:.*]] = vector.insert_strided_slice %[[EVEN]], %{{.*}} {offsets = [0]
// CHECK-NEXT:   %[[BOTH:.*]] = vector.insert_strided_slice %[[ODD]], %[[HALF]] {offsets = [8]
// CHECK-NEXT:   %[[OUTPUTS:.*]] = vector.shuffle %[[BOTH]], %{{.*}} [0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15]
// CHECK-NEXT:   vector.store %[[OUTPUTS]], %arg1[%[[I]]]
func.func @along_the_positions(%x: memref<16xf32>, %y: memref<32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  pool.spread ins(%x : memref<16xf32>) outs(%y : memref<32xf32>) dim 0 window [%c3, %c2, %c1, %c1, %c0]
  return
}
