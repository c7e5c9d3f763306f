// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s

// Each tile allocates its scratch memory. A task cannot return an error, so failures are counted,
// and checked after the parallel loop.
// CHECK-LABEL: func.func @failed_allocations(
// CHECK:      %[[FAILURES:.*]] = memref.alloca() : memref<i64>
// CHECK:      memref.store %c0_i64, %[[FAILURES]][]
// CHECK:      scf.forall
// CHECK:        %[[SCRATCH:.*]] = memref.alloc() {alignment = 64 : i64}
// CHECK:        %[[ADDRESS:.*]] = memref.extract_aligned_pointer_as_index
// CHECK:        %[[IS_NULL:.*]] = arith.cmpi eq, %[[ADDRESS]], %c0 :
// CHECK:        scf.if %[[IS_NULL]] {
// CHECK-NEXT:     memref.atomic_rmw addi %c1_i64, %[[FAILURES]][]
// CHECK-NEXT:   } else {
// CHECK:          vector.store %{{.*}}, %[[SCRATCH]]
// CHECK:        memref.dealloc %[[SCRATCH]]
// CHECK:      } {pool.tasks}
// CHECK:      %[[COUNT:.*]] = memref.load %[[FAILURES]][]
// CHECK:      %[[INDEX:.*]] = arith.index_cast %[[COUNT]]
// CHECK:      %[[ALL_SUCCEEDED:.*]] = arith.cmpi eq, %[[INDEX]], %c0 :
// CHECK:      pool.check %[[ALL_SUCCEEDED]], "out of memory for scratch rows"
func.func @failed_allocations(%x: memref<16x4096x8xi32>, %y: memref<16x4093x8xi32>) {
  pool.reduce_window <addi> ins(%x : memref<16x4096x8xi32>) outs(%y : memref<16x4093x8xi32>)
      dims [1] window [4] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = blocked, along = channels, lanes = 8, tile = [1, 0, 0]>}
  return
}
