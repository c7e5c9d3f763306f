// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s

// How results are stored depends on their size. The L2 cache of the avx2 target has 512 KiB.

// Buffers that fit in the L2 cache take plain stores.
// CHECK-LABEL: func.func @cached(
// CHECK-NOT:  {{nontemporal|prefetch|fence}}
// CHECK:      return
func.func @cached(%x: memref<2000x16xf32>, %y: memref<1000x16xf32>) {
  pool.reduce_window <addf> ins(%x : memref<2000x16xf32>) outs(%y : memref<1000x16xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 16, tile = [0, 0, 0]>}
  return
}

// Larger outputs are prefetched 2 KiB ahead.
// CHECK-LABEL: func.func @prefetched(
// CHECK-NOT:  nontemporal
// CHECK:      %[[AHEAD:.*]] = arith.addi %[[PLACE:.*]], %c512 :
// CHECK:      memref.prefetch %[[OUT:.*]][%[[AHEAD]]], write
// CHECK-NEXT: vector.store %{{.*}}, %[[OUT]][%[[PLACE]]] :
// CHECK-NOT:  {{nontemporal|fence}}
// CHECK:      return
func.func @prefetched(%x: memref<200000x16xf32>, %y: memref<100000x16xf32>) {
  pool.reduce_window <addf> ins(%x : memref<200000x16xf32>) outs(%y : memref<100000x16xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 16, tile = [0, 0, 0]>}
  return
}

// An output of more than 16 times the L2 cache bypasses the caches, wherever a vector is aligned to
// a cache line. Each tile ends with a fence.
// CHECK-LABEL: func.func @streamed(
// CHECK:      scf.forall
// CHECK:        %[[MISALIGNMENT:.*]] = arith.andi %{{.*}}, %c63 :
// CHECK:        %[[IS_ALIGNED:.*]] = arith.cmpi eq, %[[MISALIGNMENT]], %c0 :
// CHECK:        scf.if %[[IS_ALIGNED]] {
// CHECK-NEXT:     vector.store %[[SUM:.*]], %[[OUT:.*]][%[[PLACE:.*]]] {alignment = 64 : i64, nontemporal = true}
// CHECK-NEXT:   } else {
// CHECK:          vector.store %[[SUM]], %[[OUT]][%[[PLACE]]] :
// CHECK:        memref.atomic_rmw assign
// CHECK:      } {pool.tasks}
func.func @streamed(%x: memref<2000000x16xf32>, %y: memref<1000000x16xf32>) {
  pool.reduce_window <addf> ins(%x : memref<2000000x16xf32>) outs(%y : memref<1000000x16xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 16, tile = [0, 500, 0]>}
  return
}

// 24 channels are no whole number of cache lines, and a line must not get both kinds of store.
// CHECK-LABEL: func.func @partial_lines(
// CHECK-NOT:  {{nontemporal|fence}}
// CHECK:      return
func.func @partial_lines(%x: memref<2000000x24xf32>, %y: memref<1000000x24xf32>) {
  pool.reduce_window <addf> ins(%x : memref<2000000x24xf32>) outs(%y : memref<1000000x24xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 16, tile = [0, 0, 0]>}
  return
}

// Indices are read much later, so they are streamed as soon as they exceed the L2 cache.
// CHECK-LABEL: func.func @streamed_indices(
// CHECK-NOT:  nontemporal
// CHECK:      nontemporal = true} : {{.*}} vector<16xi64>
// CHECK:      memref.atomic_rmw assign
func.func @streamed_indices(%x: memref<20000x16xi32>, %y: memref<10000x16xi32>, %i: memref<10000x16xi64>) {
  pool.reduce_window <maxsi> ins(%x : memref<20000x16xi32>) outs(%y, %i : memref<10000x16xi32>, memref<10000x16xi64>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 16, tile = [0, 0, 0]>}
  return
}
