// RUN: pool-opt %s --pool-lower-to-cpu \
// RUN:   | mlir-runner -e main -entry-point-result=void -shared-libs=%runner_utils | FileCheck %s
// RUN: %if jit %{ pool-opt %s --pool-lower-to-cpu=threads \
// RUN:   | mlir-runner -e main -entry-point-result=void -shared-libs=%runner_utils,%pool_runtime | FileCheck %s %}

!s2 = !pool.shape<2>
!s4 = !pool.shape<4>

func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})

func.func @print(%x: tensor<1x?x?xf32>) {
  %unranked = tensor.cast %x : tensor<1x?x?xf32> to tensor<*xf32>
  call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()
  return
}

func.func @mean(%x: tensor<1x?x?xf32>, %kernel: !s2) -> tensor<1x?x?xf32> {
  %pad = pool.const_shape [0, 0, 0, 0] : !s4
  %y = pool.avg_pool %x, %kernel, %kernel, %pad channels_first ceil_mode
      : (tensor<1x?x?xf32>, !s2, !s2, !s4) -> tensor<1x?x?xf32>
  return %y : tensor<1x?x?xf32>
}

func.func @main() {
  %static = arith.constant dense<[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]]> : tensor<1x3x3xf32>
  %x = tensor.cast %static : tensor<1x3x3xf32> to tensor<1x?x?xf32>
  %two = pool.const_shape [2, 2] : !s2

  // CHECK: [3, 4.5]
  // CHECK-NEXT: [7.5, 9]
  %mean = call @mean(%x, %two) : (tensor<1x?x?xf32>, !s2) -> tensor<1x?x?xf32>
  call @print(%mean) : (tensor<1x?x?xf32>) -> ()

  // CHECK: [-3, -3]
  // CHECK-NEXT: [-3, -3]
  %negated = arith.negf %mean : tensor<1x?x?xf32>
  %one = pool.const_shape [1, 1] : !s2
  %pad = pool.const_shape [1, 0, 1, 0] : !s4
  %tall = pool.const_shape [2, 2] : !s2
  %max = pool.max_pool %negated, %tall, %one, %pad channels_first
      : (tensor<1x?x?xf32>, !s2, !s2, !s4) -> tensor<1x?x?xf32>
  call @print(%max) : (tensor<1x?x?xf32>) -> ()

  // Large enough for several tasks.
  // CHECK: [512, 512]
  %ones = arith.constant dense<1.0> : tensor<1x1024x1024xf32>
  %window = pool.const_shape [1, 512] : !s2
  %none = pool.const_shape [0, 0, 0, 0] : !s4
  %sums = pool.avg_pool %ones, %window, %window, %none channels_first divisor 1
      : (tensor<1x1024x1024xf32>, !s2, !s2, !s4) -> tensor<1x1024x2xf32>
  %size = pool.const_shape [1, 2] : !s2
  %last = pool.avg_pool_to_size %sums, %size channels_first : (tensor<1x1024x2xf32>, !s2) -> tensor<1x?x?xf32>
  call @print(%last) : (tensor<1x?x?xf32>) -> ()
  return
}
