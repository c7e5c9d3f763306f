// RUN: pool-opt %s --pool-deallocate | FileCheck %s

// CHECK-LABEL: @had_tensors() {
// CHECK: %[[TEMPORARY:.*]] = memref.alloc() :
// CHECK: %[[BASE:.*]], %{{.*}}, %{{.*}}, %{{.*}} = memref.extract_strided_metadata %[[TEMPORARY]]
// CHECK: bufferization.dealloc (%[[BASE]] : memref<f32>) if (%true
func.func @had_tensors() attributes {pool.had_tensors} {
  %temporary = memref.alloc() : memref<4xf32>
  return
}

// A function that was written on memrefs manages its own.
// CHECK-LABEL: @on_memrefs
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: return
func.func @on_memrefs() {
  %kept = memref.alloc() : memref<4xf32>
  return
}
