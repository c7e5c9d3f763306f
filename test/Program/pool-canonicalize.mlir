// RUN: pool-opt %s --pool-canonicalize | FileCheck %s

// Upstream merges each pair of reshapes into an expansion with a static size on a dynamic
// dimension. That op crashes its pattern for an expansion of a cast, and MLIR 23 refuses it.

// CHECK-LABEL: @of_a_cast
// CHECK: tensor.expand_shape %arg0 {{.*}} into tensor<2x24xf32>
func.func @of_a_cast(%x: tensor<48xf32>) -> tensor<2x?xf32> {
  %size = arith.constant 24 : index
  %any = tensor.cast %x : tensor<48xf32> to tensor<?xf32>
  %wide = tensor.expand_shape %any [[0, 1, 2]] output_shape [2, %size, 1] : tensor<?xf32> into tensor<2x?x1xf32>
  %y = tensor.collapse_shape %wide [[0], [1, 2]] : tensor<2x?x1xf32> into tensor<2x?xf32>
  return %y : tensor<2x?xf32>
}

// CHECK-LABEL: @of_a_tensor
// CHECK: tensor.expand_shape %arg0 {{.*}} output_shape [2, %c24]
func.func @of_a_tensor(%x: tensor<?xf32>) -> tensor<2x?xf32> {
  %size = arith.constant 24 : index
  %wide = tensor.expand_shape %x [[0, 1, 2]] output_shape [2, %size, 1] : tensor<?xf32> into tensor<2x?x1xf32>
  %y = tensor.collapse_shape %wide [[0], [1, 2]] : tensor<2x?x1xf32> into tensor<2x?xf32>
  return %y : tensor<2x?xf32>
}

// CHECK-LABEL: @of_a_memref
// CHECK: memref.expand_shape %arg0 {{.*}} output_shape [2, %c24]
func.func @of_a_memref(%x: memref<?xf32>) -> memref<2x?xf32> {
  %size = arith.constant 12 : index
  %wide = memref.expand_shape %x [[0, 1, 2]] output_shape [2, %size, 2] : memref<?xf32> into memref<2x?x2xf32>
  %y = memref.collapse_shape %wide [[0], [1, 2]] : memref<2x?x2xf32> into memref<2x?xf32>
  return %y : memref<2x?xf32>
}
