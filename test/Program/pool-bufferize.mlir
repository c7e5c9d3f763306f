// RUN: pool-opt %s --pool-bufferize --split-input-file --verify-diagnostics | FileCheck %s

// A tensor argument is the caller's, and is never written to.
// CHECK-LABEL: @updates_an_argument(%arg0: memref<4xf32>
// CHECK-SAME: attributes {pool.had_tensors}
// CHECK: %[[COPY:.*]] = memref.alloc
// CHECK-NEXT: memref.copy %arg0, %[[COPY]]
// CHECK-NEXT: memref.store %arg1, %[[COPY]]
func.func @updates_an_argument(%x: tensor<4xf32>, %value: f32, %i: index) -> tensor<4xf32> {
  %y = tensor.insert %value into %x[%i] : tensor<4xf32>
  return %y : tensor<4xf32>
}

// The program's own allocations stay its own to free.
// CHECK-LABEL: @on_memrefs() {
// CHECK-NEXT: memref.alloc() {bufferization.manual_deallocation}
func.func @on_memrefs() {
  %buffer = memref.alloc() : memref<4xf32>
  memref.dealloc %buffer : memref<4xf32>
  return
}

// A large constant of one value is not stored in the code.
// CHECK-LABEL: @splats
// CHECK: memref.get_global {{.*}} : memref<1024xf32>
// CHECK: linalg.fill {{.*}} : memref<1025xf32>
func.func @splats() -> (tensor<1024xf32>, tensor<1025xf32>) {
  %small = arith.constant dense<1.0> : tensor<1024xf32>
  %large = arith.constant dense<1.0> : tensor<1025xf32>
  return %small, %large : tensor<1024xf32>, tensor<1025xf32>
}

// Upstream would cast this slice to a row-major type, though its rows have gaps.
// CHECK-LABEL: @passes_a_slice
// CHECK: %[[SLICE:.*]] = memref.subview
// CHECK: memref.copy %[[SLICE]], %{{.*}} to memref<?x?xf32>
// CHECK: call @takes_rows
func.func @passes_a_slice(%x: tensor<?x?xf32>, %n: index) {
  %slice = tensor.extract_slice %x[0, 0] [%n, %n] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  call @takes_rows(%slice) : (tensor<?x?xf32>) -> ()
  return
}
func.func @takes_rows(%x: tensor<?x?xf32>) {
  return
}

// Upstream takes the results of a call for distinct buffers, so they have to be.
// CHECK-LABEL: @returns_twice
// CHECK: %[[FIRST:.*]] = memref.alloc
// CHECK: memref.copy %[[FIRST]], %[[SECOND:.*]] :
// CHECK: return %[[FIRST]], %[[SECOND]]
func.func @returns_twice(%value: f32) -> (tensor<1xf32>, tensor<1xf32>) {
  %x = tensor.from_elements %value : tensor<1xf32>
  return %x, %x : tensor<1xf32>, tensor<1xf32>
}

// -----

module {
  // expected-error @below {{a module inside another cannot be lowered}}
  module {}
}
