// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s

// The reduce strategy lays its vectors along the taps of a window.

// 11 taps are two whole vectors and one that is masked with the identity. Halving the sum twice
// gives the output.
// CHECK-LABEL: func.func @one_output_at_a_time(
// CHECK-DAG:  %[[ZERO:.*]] = arith.constant dense<0> : vector<4xi32>
// CHECK-DAG:  %[[THREE_LANES:.*]] = arith.constant dense<[true, true, true, false]>
// CHECK-DAG:  %[[IN:.*]] = memref.reinterpret_cast %arg0
// CHECK-DAG:  %[[OUT:.*]] = memref.reinterpret_cast %arg1
// CHECK:      scf.for %[[I:.*]] = %c0 to %c6 step %c1 {
// CHECK-DAG:    %[[AT0:.*]] = arith.muli %[[I]], %c11 :
// CHECK-DAG:    %[[AT4:.*]] = arith.addi %[[AT0]], %c4 :
// CHECK-DAG:    %[[AT8:.*]] = arith.addi %[[AT0]], %c8 :
// CHECK-DAG:    %[[TAPS0:.*]] = vector.load %[[IN]][%[[AT0]]]
// CHECK-DAG:    %[[TAPS4:.*]] = vector.load %[[IN]][%[[AT4]]]
// CHECK-DAG:    %[[TAPS8:.*]] = vector.maskedload %[[IN]][%[[AT8]]], %[[THREE_LANES]], %[[ZERO]]
// CHECK-DAG:    %[[WHOLE:.*]] = arith.addi %[[TAPS0]], %[[TAPS4]]
// CHECK:        %[[FOUR:.*]] = arith.addi %[[WHOLE]], %[[TAPS8]]
// CHECK-NEXT:   %[[LOW:.*]] = vector.extract_strided_slice %[[FOUR]] {offsets = [0], sizes = [2]
// CHECK-NEXT:   %[[HIGH:.*]] = vector.extract_strided_slice %[[FOUR]] {offsets = [2], sizes = [2]
// CHECK-NEXT:   %[[TWO:.*]] = arith.addi %[[LOW]], %[[HIGH]]
// CHECK-NEXT:   %[[LOW:.*]] = vector.extract_strided_slice %[[TWO]] {offsets = [0], sizes = [1]
// CHECK-NEXT:   %[[HIGH:.*]] = vector.extract_strided_slice %[[TWO]] {offsets = [1], sizes = [1]
// CHECK-NEXT:   %[[ONE:.*]] = arith.addi %[[LOW]], %[[HIGH]]
// CHECK-NEXT:   vector.store %[[ONE]], %[[OUT]][%[[I]]]
func.func @one_output_at_a_time(%x: memref<6x11xi32>, %y: memref<6x1xi32>) {
  pool.reduce_window <addi> ins(%x : memref<6x11xi32>) outs(%y : memref<6x1xi32>)
      dims [1] window [11] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = reduce, along = columns, lanes = 4, tile = [0, 0, 0]>}
  return
}

// With `unroll = 2`, two planes are reduced together, by adding odd lanes to even ones.
// CHECK-LABEL: func.func @two_outputs_at_a_time(
// CHECK-DAG:  %[[IN:.*]] = memref.reinterpret_cast %arg0
// CHECK-DAG:  %[[OUT:.*]] = memref.reinterpret_cast %arg1
// CHECK:      scf.for %[[I:.*]] = %c0 to %c6 step %c2 {
// CHECK-DAG:    %[[AT0:.*]] = arith.muli %[[I]], %c4 :
// CHECK-DAG:    %[[NEXT:.*]] = arith.addi %[[I]], %c1 :
// CHECK-DAG:    %[[AT1:.*]] = arith.muli %[[NEXT]], %c4 :
// CHECK-DAG:    %[[FIRST:.*]] = vector.load %[[IN]][%[[AT0]]]
// CHECK-DAG:    %[[SECOND:.*]] = vector.load %[[IN]][%[[AT1]]]
// CHECK:        %[[EVEN:.*]] = vector.shuffle %[[FIRST]], %[[SECOND]] [0, 2, 4, 6]
// CHECK-NEXT:   %[[ODD:.*]] = vector.shuffle %[[FIRST]], %[[SECOND]] [1, 3, 5, 7]
// CHECK-NEXT:   %[[PAIRS:.*]] = arith.addi %[[EVEN]], %[[ODD]]
// CHECK-NEXT:   %[[EVEN:.*]] = vector.shuffle %[[PAIRS]], %{{.*}} [0, 2, 4, 6]
// CHECK-NEXT:   %[[ODD:.*]] = vector.shuffle %[[PAIRS]], %{{.*}} [1, 3, 5, 7]
// CHECK-NEXT:   %[[SUMS:.*]] = arith.addi %[[EVEN]], %[[ODD]]
// CHECK-NEXT:   %[[BOTH:.*]] = vector.extract_strided_slice %[[SUMS]] {offsets = [0], sizes = [2]
// CHECK-NEXT:   vector.store %[[BOTH]], %[[OUT]][%[[I]]]
func.func @two_outputs_at_a_time(%x: memref<6x4xi32>, %y: memref<6x1xi32>) {
  pool.reduce_window <addi> ins(%x : memref<6x4xi32>) outs(%y : memref<6x1xi32>)
      dims [1] window [4] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = reduce, along = columns, lanes = 4, tile = [0, 0, 0], unroll = 2>}
  return
}

// With indices, the later lane wins only if it is strictly greater.
// CHECK-LABEL: func.func @indices(
// CHECK-DAG:  %[[INDEX0:.*]] = arith.constant dense<0> : vector<1xi32>
// CHECK-DAG:  %[[INDEX1:.*]] = arith.constant dense<1> : vector<1xi32>
// CHECK:      %[[EARLIER:.*]] = vector.extract_strided_slice %{{.*}} {offsets = [0]
// CHECK-NEXT: %[[LATER:.*]] = vector.extract_strided_slice %{{.*}} {offsets = [1]
// CHECK-NEXT: %[[WINS:.*]] = arith.cmpi sgt, %[[LATER]], %[[EARLIER]]
// CHECK-NEXT: arith.{{(select %[0-9]+,|maxsi)}} %[[LATER]], %[[EARLIER]]
// CHECK-NEXT: arith.select %[[WINS]], %[[INDEX1]], %[[INDEX0]]
func.func @indices(%x: memref<2xi32>, %y: memref<1xi32>, %i: memref<1xi64>) {
  pool.reduce_window <maxsi> ins(%x : memref<2xi32>) outs(%y, %i : memref<1xi32>, memref<1xi64>)
      dims [0] window [2] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = reduce, along = columns, lanes = 2, tile = [0, 0, 0]>}
  return
}
