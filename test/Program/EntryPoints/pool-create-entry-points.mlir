// RUN: pool-opt %s --pool-create-entry-points --split-input-file --verify-diagnostics | FileCheck %s

// Each argument and result travels in a memref, and the function returns a status. Its name gives
// way to its position.
// CHECK-NOT: func.func
// CHECK: func.func @pool.run.0(%arg0: !llvm.ptr, %arg1: memref<4xf32>, %arg2: memref<i32>, %arg3: memref<2xindex>,
// CHECK-SAME: %arg4: memref<4xf32> {pool.result}, %arg5: memref<i32> {pool.result}) -> i32
// CHECK: %[[X:.*]] = bufferization.to_tensor %arg1 restrict :
// CHECK: %[[SCALAR:.*]] = memref.load %arg2[]
// CHECK: pool.make_shape
// CHECK: bufferization.materialize_in_destination %[[X]] in writable %arg4
// CHECK: memref.store %[[SCALAR]], %arg5[]
// CHECK: return %c0_i32
func.func @static(%x: tensor<4xf32>, %scalar: i32, %size: !pool.shape<2>) -> (tensor<4xf32>, i32) {
  return %x, %scalar : tensor<4xf32>, i32
}

// -----

// A dynamic result takes a second entry point, which makes only the checks that sizes depend on.
// CHECK-LABEL: @pool.sizes.0(%arg0: !llvm.ptr, %arg1: memref<?x3xf32>, %arg2: memref<i1>, %arg3: memref<2xindex>)
// CHECK: pool.check %{{.*}}, "on sizes"
// CHECK-NOT: pool.check
// CHECK: %[[ROWS:.*]] = tensor.dim
// CHECK: memref.store %[[ROWS]], %arg3[%c0
// CHECK: memref.store %c3, %arg3[%c1
// CHECK-LABEL: @pool.run.0(
// CHECK-COUNT-2: pool.check
func.func @dynamic(%x: tensor<?x3xf32>, %holds: i1) -> tensor<?x3xf32> {
  pool.check %holds, "on sizes"
  pool.check %holds, "on elements" {on_elements}
  return %x : tensor<?x3xf32>
}

// -----

// All of a function's buffers on the stack share one budget of 4 KiB.
// CHECK-LABEL: @pool.run.0(
// CHECK-NEXT: memref.alloc() : memref<2xvector<8192xf32>>
// CHECK-COUNT-2: memref.alloca() : memref<256xf64>
// CHECK-NEXT: memref.alloc() : memref<1xf64>
func.func @stack() {
  %vectors = memref.alloca() : memref<2xvector<8192xf32>>
  %first = memref.alloca() : memref<256xf64>
  %second = memref.alloca() : memref<256xf64>
  %too_much = memref.alloca() : memref<1xf64>
  return
}

// -----

// expected-error @below {{'runs_twice' takes a memref, so its results must have static shapes}}
func.func @runs_twice(%x: tensor<?xf32>, %written: memref<f32>) -> tensor<?xf32> {
  return %x : tensor<?xf32>
}

// -----

func.func @recursive() {
  // expected-error @below {{the call of 'recursive' cannot be inlined}}
  call @recursive() : () -> ()
  return
}
