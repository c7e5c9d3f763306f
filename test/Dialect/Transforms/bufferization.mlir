// RUN: pool-opt %s --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s

// The core ops under upstream's bufferization, whose arguments have any strides.

!x = tensor<8x4xf32>
!y = tensor<4x4xf32>

// The destination is still needed, so the op gets a new one. Its old values do not matter.
// CHECK-LABEL: @overwrites
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK-NEXT: pool.reduce_window <addf> ins(%arg0 : memref<8x4xf32, strided{{.*}} outs(%[[NEW]] :
func.func @overwrites(%x: !x, %y: !y) -> (!y, !y) {
  %z = pool.reduce_window <addf> ins(%x : !x) outs(%y : !y) dims [0]
      window [2] strides [2] dilations [1] pads [0, 0] -> !y
  return %z, %y : !y, !y
}

// CHECK-LABEL: @accumulates
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK-NEXT: memref.copy %arg1, %[[NEW]]
// CHECK-NEXT: pool.reduce_window <addf> {{.*}} outs(%[[NEW]] :
func.func @accumulates(%x: !x, %y: !y) -> (!y, !y) {
  %z = pool.reduce_window <addf> ins(%x : !x) outs(%y : !y) dims [0]
      window [2] strides [2] dilations [1] pads [0, 0] accumulate -> !y
  return %z, %y : !y, !y
}

// The other core ops take row-major buffers. With a dynamic stride upstream would only cast, though
// the rows may have gaps.
// CHECK-LABEL: @needs_row_major
// CHECK: memref.copy %arg0, %[[INPUT:.*]] : {{.*}} to memref<4x?xf32>
// CHECK: memref.copy %arg1, %[[INDICES:.*]] : {{.*}} to memref<4x?xi64>
// CHECK: pool.scatter ins(%[[INPUT]], %[[INDICES]] : {{.*}} outs(%[[OUTPUT:.*]] : memref<8x?xf32>)
// CHECK-NEXT: memref.copy %[[OUTPUT]], %arg2
func.func @needs_row_major(%x: tensor<4x?xf32>, %indices: tensor<4x?xi64>, %y: tensor<8x?xf32>) -> tensor<8x?xf32> {
  %z = pool.scatter ins(%x, %indices : tensor<4x?xf32>, tensor<4x?xi64>)
      outs(%y : tensor<8x?xf32>) dims [0] -> tensor<8x?xf32>
  return %z : tensor<8x?xf32>
}
