// RUN: pool-opt %s --pool-expand-memref | FileCheck %s

// Only a copy between row-major buffers is lowered well upstream.
// CHECK-LABEL: @copies
// CHECK-NEXT: memref.copy %arg0, %arg1
// CHECK-NEXT: linalg.copy ins(%arg2 : {{.*}}) outs(%arg1 :
func.func @copies(%from: memref<4xf32>, %to: memref<4xf32>, %strided: memref<4xf32, strided<[2]>>) {
  memref.copy %from, %to : memref<4xf32> to memref<4xf32>
  memref.copy %strided, %to : memref<4xf32, strided<[2]>> to memref<4xf32>
  return
}

// `--expand-strided-metadata` would crash on the second of these.
// CHECK-LABEL: @expansions
// CHECK-NEXT: memref.expand_shape {{.*}} into memref<?x2xf32>
// CHECK: %[[STRIDE:.*]] = arith.muli %{{.*}}, %arg2
// CHECK: memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg1, %arg2], strides: [%[[STRIDE]], 1]
func.func @expansions(%x: memref<?xf32>, %rows: index, %columns: index) -> (memref<?x2xf32>, memref<?x?xf32>) {
  %a = memref.expand_shape %x [[0, 1]] output_shape [%rows, 2] : memref<?xf32> into memref<?x2xf32>
  %b = memref.expand_shape %x [[0, 1]] output_shape [%rows, %columns] : memref<?xf32> into memref<?x?xf32>
  return %a, %b : memref<?x2xf32>, memref<?x?xf32>
}
