// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s

// `pool.scatter` and `pool.scatter_add` zero a plane, and then apply its inputs in order.

// Indices outside the plane of 24 positions are masked off.
// CHECK-LABEL: func.func @scatter(
// CHECK-DAG:  %[[ZEROS:.*]] = arith.constant dense<0.000000e+00> : vector<8xf32>
// CHECK-DAG:  %[[BEGIN:.*]] = arith.constant dense<0> : vector<4xindex>
// CHECK-DAG:  %[[END:.*]] = arith.constant dense<24> : vector<4xindex>
// CHECK:      scf.for %[[PLANE:.*]] = %c0 to %c2 step %c1 {
// CHECK:        %[[START:.*]] = arith.muli %[[PLANE]], %c24 :
// CHECK:        scf.for %[[I:.*]] = %c0 to %c24 step %c8 {
// CHECK:          %[[PLACE:.*]] = arith.addi %[[START]], %[[I]]
// CHECK:          vector.store %[[ZEROS]], %{{.*}}[%[[PLACE]]]
// CHECK:        scf.for %[[I:.*]] = %c0 to %c8 step %c4 {
// CHECK:          %[[FROM:.*]] = arith.muli %[[PLANE]], %c8 :
// CHECK:          %[[AT:.*]] = arith.addi %[[FROM]], %[[I]]
// CHECK:          %[[INDICES:.*]] = vector.load %{{.*}}[%[[AT]]] : {{.*}} vector<4xi64>
// CHECK-NEXT:     %[[VALUES:.*]] = vector.load %{{.*}}[%[[AT]]] : {{.*}} vector<4xf32>
// CHECK-NEXT:     %[[POSITIONS:.*]] = arith.index_cast %[[INDICES]]
// CHECK-DAG:      %[[AFTER:.*]] = arith.cmpi sge, %[[POSITIONS]], %[[BEGIN]]
// CHECK-DAG:      %[[BEFORE:.*]] = arith.cmpi slt, %[[POSITIONS]], %[[END]]
// CHECK:          %[[MASK:.*]] = arith.andi %[[AFTER]], %[[BEFORE]]
// CHECK-NEXT:     vector.scatter %{{.*}}[%[[START]]] [%[[INDICES]]], %[[MASK]], %[[VALUES]]
func.func @scatter(%x: memref<2x8xf32>, %i: memref<2x8xi64>, %y: memref<2x24xf32>) {
  pool.scatter ins(%x, %i : memref<2x8xf32>, memref<2x8xi64>) outs(%y : memref<2x24xf32>) dims [1]
  return
}

// Sums go one element at a time, since two lanes could have the same index.
// CHECK-LABEL: func.func @scatter_add(
// CHECK-DAG:  %[[IN:.*]] = memref.reinterpret_cast %arg0
// CHECK-DAG:  %[[OUT:.*]] = memref.reinterpret_cast %arg2
// CHECK:      scf.for %{{.*}} = %c0 to %c48 step %c8 {
// CHECK:      scf.for %{{.*}} = %c0 to %c5 step %c1 {
// CHECK:        scf.for %[[CHANNEL:.*]] = %c0 to %c3 step %c1 {
// CHECK:          %[[INDEX:.*]] = vector.extract
// CHECK-DAG:      %[[AFTER:.*]] = arith.cmpi sge, %[[INDEX]], %c0 :
// CHECK-DAG:      %[[BEFORE:.*]] = arith.cmpi slt, %[[INDEX]], %c16 :
// CHECK:          %[[IS_INSIDE:.*]] = arith.andi %[[AFTER]], %[[BEFORE]]
// CHECK:          scf.if %[[IS_INSIDE]] {
// CHECK:            %[[POSITION:.*]] = arith.muli %[[INDEX]], %c3 :
// CHECK:            %[[PLACE:.*]] = arith.addi %[[POSITION]], %[[CHANNEL]]
// CHECK:            %[[OLD:.*]] = vector.load %[[OUT]][%[[PLACE]]]
// CHECK:            %[[VALUE:.*]] = vector.load %[[IN]]
// CHECK-NEXT:       %[[SUM:.*]] = arith.addf %[[OLD]], %[[VALUE]]
// CHECK-NEXT:       vector.store %[[SUM]], %[[OUT]][%[[PLACE]]]
func.func @scatter_add(%x: memref<5x3xf32>, %i: memref<5x3xi64>, %y: memref<16x3xf32>) {
  pool.scatter_add ins(%x, %i : memref<5x3xf32>, memref<5x3xi64>) outs(%y : memref<16x3xf32>) dims [0]
  return
}

// A plane that exceeds half of the L2 cache is zeroed only up to the greatest index of each chunk,
// and its rest at the end.
// CHECK-LABEL: func.func @large_plane(
// CHECK:      %[[ZEROED:.*]] = scf.for %{{.*}} = %c0 to %c4096 step %c1024 iter_args(%[[DONE:.*]] = %c0)
// CHECK:        %[[REDUCED:.*]] = vector.reduction <maxsi>
// CHECK-DAG:    %[[GREATEST:.*]] = arith.index_cast %[[REDUCED]]
// CHECK-DAG:    %[[LAST_DONE:.*]] = arith.subi %[[DONE]], %c1 :
// CHECK-DAG:    %[[AT_LEAST:.*]] = arith.maxsi %[[GREATEST]], %[[LAST_DONE]]
// CHECK-DAG:    %[[LAST:.*]] = arith.minsi %[[AT_LEAST]], %c131071 :
// CHECK-DAG:    %[[END:.*]] = arith.addi %[[LAST]], %c1 :
// CHECK-DAG:    arith.subi %[[END]], %[[DONE]]
// CHECK:        vector.store %{{.*}}, %arg2
// CHECK:        vector.scatter %arg2
// CHECK:        scf.yield %[[END]]
// CHECK:      arith.subi %c131072, %[[ZEROED]]
// CHECK:      vector.store %{{.*}}, %arg2
func.func @large_plane(%x: memref<4096xf32>, %i: memref<4096xi64>, %y: memref<131072xf32>) {
  pool.scatter ins(%x, %i : memref<4096xf32>, memref<4096xi64>) outs(%y : memref<131072xf32>) dims [0]
  return
}
