// RUN: pool-opt %s --pool-create-entry-points --pool-bufferize --canonicalize --cse \
// RUN:   --pool-elide-result-copies | FileCheck %s

!v = tensor<4xf32>

// Both results start from one empty tensor, and each is computed in its own destination.
// CHECK-LABEL: @pool.run.0
// CHECK-SAME: %[[X:arg1]]: memref<4xf32>, %[[A:arg2]]: memref<4xf32>, %[[B:arg3]]: memref<4xf32>)
// CHECK-NOT: memref.alloc
// CHECK: linalg.abs ins(%[[X]] : memref<4xf32>) outs(%[[A]] :
// CHECK-NOT: memref.alloc
// CHECK: linalg.exp ins(%[[X]] : memref<4xf32>) outs(%[[B]] :
// CHECK-NOT: memref.copy
// CHECK: return
func.func @shared_destination(%x: !v) -> (!v, !v) {
  %empty = tensor.empty() : !v
  %a = linalg.abs ins(%x : !v) outs(%empty : !v) -> !v
  %b = linalg.exp ins(%x : !v) outs(%empty : !v) -> !v
  return %a, %b : !v, !v
}

// CHECK-LABEL: @pool.run.1
// CHECK-NOT: memref.alloc
// CHECK: %[[FLAT:.*]] = memref.reinterpret_cast %arg2 {{.*}} to memref<4xf32>
// CHECK: linalg.abs {{.*}} outs(%[[FLAT]] :
// CHECK: memref.copy %{{.*}}, %arg3
func.func @reshaped_and_twice(%x: !v) -> (tensor<2x2xf32>, !v) {
  %empty = tensor.empty() : !v
  %a = linalg.abs ins(%x : !v) outs(%empty : !v) -> !v
  %square = tensor.expand_shape %a [[0, 1]] output_shape [2, 2] : !v into tensor<2x2xf32>
  return %square, %a : tensor<2x2xf32>, !v
}

// The buffer may be larger than the result, until the cast has been checked.
// CHECK-LABEL: @pool.run.2
// CHECK: memref.alloc
// CHECK: memref.copy
func.func @claimed_size(%n: index, %value: f32) -> !v {
  %filled = tensor.splat %value[%n] : tensor<?xf32>
  %y = tensor.cast %filled : tensor<?xf32> to !v
  return %y : !v
}
