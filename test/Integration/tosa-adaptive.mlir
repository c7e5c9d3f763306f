// REQUIRES: mlir-23
// The window depends on `tosa.dim`. It becomes vector code in our pipeline, and stock passes run
// what `--pool-to-linalg` makes of it.

// RUN: cat %examples/tosa-adaptive.mlir %s > %t.mlir
// RUN: pool-opt %t.mlir --pool-lower-to-cpu="isa=avx2 threads=false" \
// RUN:   | FileCheck %s --check-prefix=VECTOR
// VECTOR: llvm.fcmp {{.*}} vector<8xf32>

// RUN: pool-opt %t.mlir --tosa-to-pool --pool-to-linalg \
// RUN:   | mlir-opt --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops \
// RUN:       --expand-strided-metadata --lower-affine --convert-scf-to-cf --convert-vector-to-llvm \
// RUN:       --convert-to-llvm --reconcile-unrealized-casts \
// RUN:   | not --crash stdbuf -oL mlir-runner -entry-point-result=void -shared-libs=%runner_utils \
// RUN:   | FileCheck %s

func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})

// Pools an image whose elements are 100 * row + column, and prints one channel.
func.func @try(%height: index, %width: index) {
  %c100 = arith.constant 100 : index
  %x = tensor.generate %height, %width {
  ^bb0(%n: index, %row: index, %column: index, %channel: index):
    %hundreds = arith.muli %row, %c100 : index
    %sum = arith.addi %hundreds, %column : index
    %integer = arith.index_cast %sum : index to i32
    %element = arith.sitofp %integer : i32 to f32
    tensor.yield %element : f32
  } : tensor<1x?x?x8xf32>
  %y = call @quarters(%x) : (tensor<1x?x?x8xf32>) -> tensor<1x4x4x8xf32>
  %channel = tensor.extract_slice %y[0, 0, 0, 7] [1, 4, 4, 1] [1, 1, 1, 1]
      : tensor<1x4x4x8xf32> to tensor<4x4xf32>
  %unranked = tensor.cast %channel : tensor<4x4xf32> to tensor<*xf32>
  call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()
  return
}

func.func @main() {
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c9 = arith.constant 9 : index
  %c20 = arith.constant 20 : index
  // CHECK: [100, 101, 102, 103]
  // CHECK: [700, 701, 702, 703]
  call @try(%c8, %c4) : (index, index) -> ()
  // CHECK: [404, 409, 414, 419]
  // CHECK: [1904, 1909, 1914, 1919]
  call @try(%c20, %c20) : (index, index) -> ()
  // A window of 2 leaves a row over, so an assertion ends the program.
  // CHECK-NEXT: [exact-fit]
  call @try(%c9, %c4) : (index, index) -> ()
  return
}
