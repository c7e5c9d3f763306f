// RUN: pool-opt %s --pool-canonicalize | FileCheck %s

// Upstream's `--canonicalize` crashes on this op, which it can also make itself by merging reshapes.
// CHECK-LABEL: @static_size_on_a_dynamic_dimension
// CHECK: tensor.expand_shape %arg0 {{.*}} into tensor<2x24xf32>
func.func @static_size_on_a_dynamic_dimension(%x: tensor<48xf32>) -> tensor<2x?xf32> {
  %any = tensor.cast %x : tensor<48xf32> to tensor<?xf32>
  %y = tensor.expand_shape %any [[0, 1]] output_shape [2, 24] : tensor<?xf32> into tensor<2x?xf32>
  return %y : tensor<2x?xf32>
}
