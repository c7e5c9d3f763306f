// RUN: pool-opt %s --pool-insert-checks | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: pool-opt %s --pool-insert-checks=for-gpu | FileCheck %s --check-prefixes=CHECK,GPU

// CHECK-LABEL: @concat
// CHECK: pool.check {{.*}} its sizes do not agree
// CHECK-NEXT: tensor.concat
func.func @concat(%x: tensor<?xf32>) -> tensor<6xf32> {
  %y = tensor.concat dim(0) %x, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

// The CPU tries the index in a loop before the op, and a GPU in the op's body.
// CHECK-LABEL: @irregular_index
// CPU: scf.for
// CPU: pool.check {{.*}} reaches outside its operand
// CHECK: linalg.generic {
// GPU: pool.check {{.*}} reaches outside its operand
// CHECK: linalg.yield
func.func @irregular_index(%x: tensor<?xf32>, %into: tensor<5xf32>) -> tensor<5xf32> {
  %y = linalg.generic {iterator_types = ["parallel"],
      indexing_maps = [affine_map<(i) -> ((2 * i) mod 6)>, affine_map<(i) -> (i)>]}
      ins(%x : tensor<?xf32>) outs(%into : tensor<5xf32>) {
  ^bb0(%element: f32, %old: f32):
    linalg.yield %element : f32
  } -> tensor<5xf32>
  return %y : tensor<5xf32>
}
