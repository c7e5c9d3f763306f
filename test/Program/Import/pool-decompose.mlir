// RUN: pool-opt %s --pool-decompose | FileCheck %s

// CHECK-LABEL: @softmax
// CHECK-NOT: linalg.softmax
// CHECK: math.exp
// CHECK: arith.divf
func.func @softmax(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %y = linalg.softmax dimension(1) ins(%x : tensor<2x4xf32>) outs(%x : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @unpack
// CHECK: pool.check {{.*}} its sizes do not agree
// CHECK: tensor.collapse_shape
// CHECK: tensor.extract_slice
func.func @unpack(%x: tensor<?x2xf32>, %into: tensor<?xf32>) -> tensor<?xf32> {
  %y = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [2] into %into : tensor<?x2xf32> -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// Upstream would insert an empty slice at the end of the result, which does not verify.
// CHECK-LABEL: @pad_of_nothing
// CHECK: tensor.generate
// CHECK: tensor.yield %arg1
// CHECK: } : tensor<3xf32>
func.func @pad_of_nothing(%x: tensor<0xf32>, %value: f32) -> tensor<3xf32> {
  %y = tensor.pad %x low[3] high[0] {
  ^bb0(%i: index):
    tensor.yield %value : f32
  } : tensor<0xf32> to tensor<3xf32>
  return %y : tensor<3xf32>
}

// The caller's array must not be written to.
// CHECK-LABEL: @buffer_of_a_tensor
// CHECK-NEXT: bufferization.to_buffer %arg0 read_only
// CHECK-NEXT: %[[COPY:.*]] = bufferization.alloc_tensor() copy(%arg0)
// CHECK-NEXT: bufferization.to_buffer %[[COPY]] :
func.func @buffer_of_a_tensor(%x: tensor<4xf32>) {
  %read = bufferization.to_buffer %x read_only : tensor<4xf32> to memref<4xf32>
  %written = bufferization.to_buffer %x : tensor<4xf32> to memref<4xf32>
  return
}
