// RUN: pool-opt %s --pool-insert-checks | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: pool-opt %s --pool-insert-checks=for-gpu | FileCheck %s --check-prefixes=CHECK,GPU
// RUN: pool-opt %s --pool-insert-checks=bufferized | FileCheck %s --check-prefix=AFTER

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

// Upstream has no run-time checks for these ops on tensors.
// CHECK-LABEL: @sizes
// CHECK: pool.check {{.*}} the new sizes do not multiply to the old ones
// CHECK-NEXT: tensor.expand_shape
// CHECK: pool.check {{.*}} a pad is negative, or too large
// CHECK: pool.check {{.*}} its sizes do not agree
// CHECK-NEXT: tensor.pad
// CHECK: pool.check {{.*}}tensor.insert_slice{{.*}} its sizes do not agree
func.func @sizes(%x: tensor<?xf32>, %n: index, %zero: f32) -> (tensor<?x2xf32>, tensor<9xf32>) {
  %pairs = tensor.expand_shape %x [[0, 1]] output_shape [%n, 2] : tensor<?xf32> into tensor<?x2xf32>
  %padded = tensor.pad %x low[%n] high[0] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<?xf32> to tensor<9xf32>
  %y = tensor.insert_slice %x into %padded[0] [%n] [1] : tensor<?xf32> into tensor<9xf32>
  return %pairs, %y : tensor<?x2xf32>, tensor<9xf32>
}

// A division by a positive constant cannot trap.
// CHECK-LABEL: @division
// CHECK-NOT: pool.check
// CHECK: arith.divsi
// CHECK-DAG: arith.cmpi ne, %arg1, %c0_i32
// CHECK-DAG: arith.cmpi ne, %arg0, %c-2147483648_i32
// CHECK-DAG: arith.cmpi ne, %arg1, %c-1_i32
// CHECK: pool.check {{.*}} division by zero, or overflow
// CHECK-NEXT: arith.remsi
func.func @division(%a: i32, %b: i32) -> (i32, i32) {
  %two = arith.constant 2 : i32
  %half = arith.divsi %a, %two : i32
  %rest = arith.remsi %a, %b : i32
  return %half, %rest : i32, i32
}

// CHECK-LABEL: @step
// CHECK: %[[ADVANCES:.*]] = arith.cmpi sgt, %arg0, %c0
// CHECK-NEXT: pool.check %[[ADVANCES]], {{.*}} the step is not positive
func.func @step(%n: index) {
  scf.for %i = %n to %n step %n {
  }
  return
}

// A core op gets the checks that its verifier could not make.
// CHECK-LABEL: @core_op
// GPU: pool.check {{.*}} [gpu-limit] expected an index of 32 bits
// CHECK: pool.check {{.*}} [stride]
// CHECK: pool.reduce_window
func.func @core_op(%x: tensor<8xi32>, %y: tensor<4xi32>, %stride: index) -> tensor<4xi32> {
  %z = pool.reduce_window <addi> ins(%x : tensor<8xi32>) outs(%y : tensor<4xi32>) dims [0]
      window [2] strides [%stride] dilations [1] pads [0, 0] epilogue {
  ^bb0(%sum: i32, %taps: index):
    %narrow = arith.index_cast %stride : index to i32
    pool.yield %narrow : i32
  } -> tensor<4xi32>
  return %z : tensor<4xi32>
}

// Views wait for the run after bufferization. That also checks each access again, since folding may
// have sized its buffer by a cast that comes later.
// CHECK-LABEL: @view_and_access
// CHECK-NOT: cf.assert
// CHECK: memref.cast
// CHECK: cf.assert {{.*}}memref.load
// AFTER-LABEL: @view_and_access
// AFTER: cf.assert {{.*}}memref.cast
// AFTER: cf.assert {{.*}}memref.load
func.func @view_and_access(%x: memref<?xf32>, %i: index) -> f32 {
  %view = memref.cast %x : memref<?xf32> to memref<4xf32>
  %y = memref.load %view[%i] : memref<4xf32>
  return %y : f32
}
