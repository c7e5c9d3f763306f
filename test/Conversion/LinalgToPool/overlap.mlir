// RUN: pool-opt %s --linalg-to-pool | FileCheck %s
// A second run adds no second test.
// RUN: pool-opt %s --linalg-to-pool --linalg-to-pool | FileCheck %s
// RUN: pool-opt %s --linalg-to-pool --pool-assume-no-overlap | FileCheck %s --check-prefix=ASSUMED

!in = memref<1x6x2xf32>
!out = memref<1x4x2xf32>

// CHECK-LABEL: @may_alias
// CHECK-COUNT-2: memref.extract_aligned_pointer_as_index
// CHECK: scf.if
// CHECK-NEXT: pool.reduce_window
// CHECK-NEXT: else
// CHECK-NEXT: linalg.pooling_nwc_sum
// CHECK-NEXT: } {pool.overlap_test}
// ASSUMED-LABEL: @may_alias
// ASSUMED-NOT: scf.if
// ASSUMED: pool.reduce_window
// ASSUMED-NEXT: return
func.func @may_alias(%x: !in, %w: memref<3xf32>, %y: !out) {
  linalg.pooling_nwc_sum ins(%x, %w : !in, memref<3xf32>) outs(%y : !out)
  return
}

// CHECK-LABEL: @allocated
// CHECK-NOT: scf.if
// CHECK: pool.reduce_window
func.func @allocated(%x: !in, %w: memref<3xf32>) -> !out {
  %y = memref.alloc() : !out
  linalg.pooling_nwc_sum ins(%x, %w : !in, memref<3xf32>) outs(%y : !out)
  return %y : !out
}

// CHECK-LABEL: @promised_apart
// CHECK-NOT: scf.if
// CHECK: pool.reduce_window
func.func @promised_apart(%first: !in, %w: memref<3xf32>, %second: !out) {
  %x, %y = memref.distinct_objects %first, %second : !in, !out
  linalg.pooling_nwc_sum ins(%x, %w : !in, memref<3xf32>) outs(%y : !out)
  return
}

// CHECK-LABEL: @one_buffer
// CHECK-NOT: pool.reduce_window
// CHECK: linalg.pooling_nwc_sum
func.func @one_buffer(%x: !in, %w: memref<3xf32>) {
  %y = memref.subview %x[0, 0, 0] [1, 4, 2] [1, 1, 1] : !in to memref<1x4x2xf32, strided<[12, 2, 1]>>
  linalg.pooling_nwc_sum ins(%x, %w : !in, memref<3xf32>) outs(%y : memref<1x4x2xf32, strided<[12, 2, 1]>>)
  return
}
