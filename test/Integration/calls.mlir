// The pipeline keeps calls, so what a callee returns must be safe for its caller to write to.

// Freed memory is overwritten, so that a pass which reads it fails every time.
// RUN: env GLIBC_TUNABLES=glibc.malloc.perturb=165:glibc.malloc.tcache_count=0 \
// RUN:   pool-opt %s --pool-lower-to-cpu \
// RUN:   | mlir-runner -e main -entry-point-result=void -shared-libs=%runner_utils | FileCheck %s

!v = tensor<2xf32>

func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})

func.func @print(%x: !v) {
  %unranked = tensor.cast %x : !v to tensor<*xf32>
  call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()
  return
}

func.func private @twice(%x: !v) -> (!v, !v) {
  %y = arith.addf %x, %x : !v
  return %y, %y : !v, !v
}

func.func @sum_and_argument(%x: !v, %c: i1) -> (tensor<f32>, !v) {
  %same = arith.select %c, %x, %x : !v
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce {arith.addf} ins(%x : !v) outs(%zero : tensor<f32>) dimensions = [0]
  return %sum, %same : tensor<f32>, !v
}

// Upstream computes this in f32, and marks the conversions with an attribute of `arith`.
func.func @half_magnitude(%x: f16) -> f16 {
  %y = math.absf %x : f16
  return %y : f16
}

func.func @corner(%x: tensor<?x?xf32>, %n: index) -> tensor<?x?xf32> {
  %y = tensor.extract_slice %x[0, 0] [%n, %n] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

func.func @main() {
  %x = arith.constant dense<[1.0, 2.0]> : !v
  %first = arith.constant 0 : index
  %nine = arith.constant 9.0 : f32
  %a, %b = call @twice(%x) : (!v) -> (!v, !v)
  %changed = tensor.insert %nine into %a[%first] : !v
  // CHECK: [9, 4]
  call @print(%changed) : (!v) -> ()
  // CHECK: [2, 4]
  call @print(%b) : (!v) -> ()

  // The rows of the slice have gaps, and those of the result must not.
  %grid = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %any = tensor.cast %grid : tensor<2x3xf32> to tensor<?x?xf32>
  %two = arith.constant 2 : index
  %corner = call @corner(%any, %two) : (tensor<?x?xf32>, index) -> tensor<?x?xf32>
  %unranked = tensor.cast %corner : tensor<?x?xf32> to tensor<*xf32>
  // CHECK: [1, 2]
  // CHECK-NEXT: [4, 5]
  call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()
  return
}
