// RUN: pool-opt %s --linalg-to-pool | FileCheck %s
// A second run adds no second test.
// RUN: pool-opt %s --linalg-to-pool --linalg-to-pool | FileCheck %s
// RUN: pool-opt %s --linalg-to-pool --pool-assume-no-overlap | FileCheck %s --check-prefix=ASSUMED

// A pooling on memrefs is converted only for the runs in which they do not overlap.

!in = memref<1x6x2xf32>
!out = memref<1x4x2xf32>

// Two arguments may be anything, so their ranges of 48 and 32 bytes are compared at run time.
// CHECK-LABEL: @may_alias
// CHECK-DAG: %[[X:.*]] = memref.extract_aligned_pointer_as_index %arg0
// CHECK-DAG: %[[Y:.*]] = memref.extract_aligned_pointer_as_index %arg2
// CHECK-DAG: %[[X_END:.*]] = arith.addi %[[X]], %c48
// CHECK-DAG: %[[Y_END:.*]] = arith.addi %[[Y]], %c32
// CHECK-DAG: %[[BEFORE:.*]] = arith.cmpi sle, %[[X_END]], %[[Y]]
// CHECK-DAG: %[[AFTER:.*]] = arith.cmpi sle, %[[Y_END]], %[[X]]
// CHECK: %[[APART:.*]] = arith.ori %[[BEFORE]], %[[AFTER]]
// CHECK: scf.if %[[APART]]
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

// A new buffer overlaps nothing.
// CHECK-LABEL: @allocated
// CHECK-NOT: scf.if
// CHECK: pool.reduce_window
func.func @allocated(%x: !in, %w: memref<3xf32>) -> !out {
  %y = memref.alloc() : !out
  linalg.pooling_nwc_sum ins(%x, %w : !in, memref<3xf32>) outs(%y : !out)
  return %y : !out
}

// The user may promise that two arguments are apart.
// CHECK-LABEL: @promised_apart
// CHECK-NOT: scf.if
// CHECK: pool.reduce_window
func.func @promised_apart(%first: !in, %w: memref<3xf32>, %second: !out) {
  %x, %y = memref.distinct_objects %first, %second : !in, !out
  linalg.pooling_nwc_sum ins(%x, %w : !in, memref<3xf32>) outs(%y : !out)
  return
}

// A stride that may be 0 lets the elements of a new buffer overlap one another.
// CHECK-LABEL: @unknown_stride
// CHECK: scf.if
func.func @unknown_stride(%x: !in, %w: memref<3xf32>, %step: index) {
  %buffer = memref.alloca() : memref<64xf32>
  %y = memref.reinterpret_cast %buffer to offset: [0], sizes: [1, 4, 2], strides: [64, %step, 1]
      : memref<64xf32> to memref<1x4x2xf32, strided<[64, ?, 1]>>
  linalg.pooling_nwc_sum ins(%x, %w : !in, memref<3xf32>) outs(%y : memref<1x4x2xf32, strided<[64, ?, 1]>>)
  return
}

// Views of one buffer stay as they are.
// CHECK-LABEL: @one_buffer
// CHECK-NOT: pool.reduce_window
// CHECK: linalg.pooling_nwc_sum
func.func @one_buffer(%x: !in, %w: memref<3xf32>) {
  %y = memref.subview %x[0, 0, 0] [1, 4, 2] [1, 1, 1] : !in to memref<1x4x2xf32, strided<[12, 2, 1]>>
  linalg.pooling_nwc_sum ins(%x, %w : !in, memref<3xf32>) outs(%y : memref<1x4x2xf32, strided<[12, 2, 1]>>)
  return
}

// A transpose is a view too, which upstream's alias analysis does not know.
// CHECK-LABEL: @transposed_view
// CHECK-NOT: pool.reduce_window
// CHECK: linalg.pooling_nwc_sum
func.func @transposed_view(%w: memref<1xf32>) {
  %x = memref.alloca() : memref<1x4x4xf32>
  %y = memref.transpose %x (n, i, c) -> (n, c, i) : memref<1x4x4xf32> to memref<1x4x4xf32, strided<[16, 1, 4]>>
  linalg.pooling_nwc_sum ins(%x, %w : memref<1x4x4xf32>, memref<1xf32>) outs(%y : memref<1x4x4xf32, strided<[16, 1, 4]>>)
  return
}
