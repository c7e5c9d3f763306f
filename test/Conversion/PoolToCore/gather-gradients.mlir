// RUN: pool-opt %s --pool-to-core=gather-gradients=gpu --canonicalize | FileCheck %s
// RUN: pool-opt %s --pool-to-core --canonicalize | FileCheck %s --check-prefix=PLAIN

!x = tensor<1x8x8x4xf32>
!y = tensor<1x4x4x4xf32>
!i = tensor<1x4x4x4xi64>
!s = !pool.shape<2>
!p = !pool.shape<4>

// With its window, the gradient of a maximum is one op, and needs no check of its indices. Without
// the option, a pass drops the indices that are no taps.
// CHECK-LABEL: func.func @given_window(
// CHECK-NOT:   pool.check
// CHECK:       pool.spread_windows ins(%arg0 {{.*}} indices(%arg1 {{.*}} dims [1, 2] window [3, 3] strides [2, 2] dilations [1, 1] pads [1, 0, 1, 0]
// PLAIN-LABEL: func.func @given_window(
// PLAIN:       %[[TAPS:.+]] = pool.reduce_window <addi> ins(%arg1
// PLAIN:       pool.scatter_add ins(%arg0, %[[TAPS]]
func.func @given_window(%dy: !y, %indices: !i) -> !x {
  %size = pool.const_shape [8, 8] : !s
  %kernel = pool.const_shape [3, 3] : !s
  %stride = pool.const_shape [2, 2] : !s
  %pad = pool.const_shape [1, 0, 1, 0] : !p
  %dx = pool.max_pool_grad %dy, %indices, %size window(%kernel, %stride, %pad) : (!y, !i, !s, !s, !s, !p) -> !x
  return %dx : !x
}

// The pooling that makes the indices gives the window too, unless its planes have other sizes.
// CHECK-LABEL: func.func @window_of_producer(
// CHECK:       pool.spread_windows {{.*}} window [2, 2] strides [2, 2]
// CHECK:       pool.scatter_add {{.*}} tensor<1x9x9x4xf32>
func.func @window_of_producer(%x: !x, %dy: !y) -> (!x, tensor<1x9x9x4xf32>) {
  %two = pool.const_shape [2, 2] : !s
  %pad = pool.const_shape [0, 0, 0, 0] : !p
  %y, %indices = pool.max_pool %x, %two, %two, %pad : (!x, !s, !s, !p) -> (!y, !i)
  %size = pool.const_shape [8, 8] : !s
  %dx = pool.max_pool_grad %dy, %indices, %size : (!y, !i, !s) -> !x
  %other = pool.const_shape [9, 9] : !s
  %larger = pool.max_pool_grad %dy, %indices, %other : (!y, !i, !s) -> tensor<1x9x9x4xf32>
  return %dx, %larger : !x, tensor<1x9x9x4xf32>
}

// Even bins are windows.
// CHECK-LABEL: func.func @even_bins(
// CHECK:       pool.spread_windows {{.*}} window [2, 2] strides [2, 2]
func.func @even_bins(%dy: !y) -> !x {
  %size = pool.const_shape [8, 8] : !s
  %dx = pool.avg_pool_to_size_grad %dy, %size : (!y, !s) -> !x
  return %dx : !x
}

// An average with over 64 windows on each element is cheaper one axis at a time.
// CHECK-LABEL: func.func @much_overlap(
// CHECK-COUNT-2: pool.spread ins
func.func @much_overlap(%dy: !y) -> !x {
  %size = pool.const_shape [8, 8] : !s
  %kernel = pool.const_shape [17, 17] : !s
  %stride = pool.const_shape [2, 2] : !s
  %pad = pool.const_shape [8, 8, 8, 8] : !p
  %dx = pool.avg_pool_grad %dy, %kernel, %stride, %pad size %size : (!y, !s, !s, !p, !s) -> !x
  return %dx : !x
}

// With strides of 1 it is a sum pooling, with or without the option. Only the axis with a border
// needs a table of weights.
// CHECK-LABEL: func.func @flipped(
// CHECK-DAG:   %[[WEIGHTS:.+]] = arith.constant dense<{{.*}}0.333333343{{.*}}2.500000e-01{{.*}} : tensor<1x8x1x1xf32>
// CHECK-DAG:   arith.constant 2.000000e-01 : f32
// CHECK:       pool.reduce_window <addf> ins(%arg0, %[[WEIGHTS]] {{.*}} window [4, 5] strides [1, 1] dilations [1, 1] pads [2, 1, 4, 4]
// CHECK-NOT:   pool.spread
// PLAIN-LABEL: func.func @flipped(
// PLAIN-NOT:   pool.spread
// PLAIN:       return
func.func @flipped(%dy: tensor<1x8x4x4xf32>) -> !x {
  %size = pool.const_shape [8, 8] : !s
  %kernel = pool.const_shape [4, 5] : !s
  %stride = pool.const_shape [1, 1] : !s
  %pad = pool.const_shape [1, 2, 0, 0] : !p
  %dx = pool.avg_pool_grad %dy, %kernel, %stride, %pad size %size : (tensor<1x8x4x4xf32>, !s, !s, !p, !s) -> !x
  return %dx : !x
}

// A thread computes small Lp norms again. With a fractional power, that would cost too much.
// CHECK-LABEL: func.func @norms(
// CHECK-NOT:   pool.reduce_window
// CHECK:       pool.spread_windows ins(%arg0 {{.*}} point(%arg1 {{.*}} {p = 2.0
// CHECK:       pool.reduce_window
// CHECK:       pool.spread_windows
// CHECK:       pool.reduce_window
func.func @norms(%dy: !y, %x: !x) -> (!x, !x) {
  %two = pool.const_shape [2, 2] : !s
  %pad = pool.const_shape [0, 0, 0, 0] : !p
  %whole = pool.lp_pool_grad %dy, %two, %two, %pad at %x p(2.0) : (!y, !s, !s, !p, !x) -> !x
  %fractional = pool.lp_pool_grad %dy, %two, %two, %pad at %x p(1.5) : (!y, !s, !s, !p, !x) -> !x
  return %whole, %fractional : !x, !x
}
