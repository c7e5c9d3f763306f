// RUN: pool-opt %s --linalg-to-pool | FileCheck %s

// The pass converts each linalg pooling to `pool.reduce_window`, which then absorbs the ops around
// it. The absorb-*.mlir files have each absorption, and test/Analysis has what is recognized.

// A named op combines its windows with what its output holds, so the core op accumulates. The cast
// that the named op implies becomes the prologue.
// CHECK-LABEL: @bare
// CHECK: pool.reduce_window <maxui> ins(%arg0 : tensor<1x9x2xi8>) outs(%arg2 : tensor<1x3x2xi32>)
// CHECK-SAME: dims [1] window [2] strides [2] dilations [3] pads [0, 0] accumulate prologue
// CHECK: arith.extui
func.func @bare(%x: tensor<1x9x2xi8>, %w: tensor<2xi8>, %y: tensor<1x3x2xi32>) -> tensor<1x3x2xi32> {
  %r = linalg.pooling_nwc_max_unsigned {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %w : tensor<1x9x2xi8>, tensor<2xi8>) outs(%y : tensor<1x3x2xi32>) -> tensor<1x3x2xi32>
  return %r : tensor<1x3x2xi32>
}

// The usual way to write an average is a pad, a fill, a sum and a division. All four become one op.
// CHECK-LABEL: @average
// CHECK-NOT: {{linalg\.|tensor\.pad}}
// CHECK: %[[R:.*]] = pool.reduce_window <addf> ins(%arg0 : tensor<1x8x2xf32>)
// CHECK-SAME: window [3] strides [1] dilations [1] pads [1, 1] pad_value({{.*}}) nsz epilogue {
// CHECK: arith.divf
// CHECK-NOT: linalg.
// CHECK: return %[[R]]
!row = tensor<1x8x2xf32>
func.func @average(%x: !row) -> !row {
  %zero = arith.constant 0.0 : f32
  %threes = arith.constant dense<3.0> : !row
  %padded = tensor.pad %x low[0, 1, 0] high[0, 1, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %zero : f32
  } : !row to tensor<1x10x2xf32>
  %w = tensor.empty() : tensor<3xf32>
  %empty = tensor.empty() : !row
  %init = linalg.fill ins(%zero : f32) outs(%empty : !row) -> !row
  %sum = linalg.pooling_nwc_sum ins(%padded, %w : tensor<1x10x2xf32>, tensor<3xf32>) outs(%init : !row) -> !row
  %mean = linalg.div ins(%sum, %threes : !row, !row) outs(%empty : !row) -> !row
  return %mean : !row
}

// A dynamic size of the window operand becomes an operand of the core op.
// CHECK-LABEL: @dynamic_window
// CHECK: %[[K:.*]] = tensor.dim %arg1
// CHECK: pool.reduce_window <maximumf> {{.*}} dims [2, 3] window [%[[K]], 3]
func.func @dynamic_window(%x: tensor<1x2x8x8xf32>, %w: tensor<?x3xf32>, %y: tensor<1x2x6x6xf32>)
    -> tensor<1x2x6x6xf32> {
  %r = linalg.pooling_nchw_max ins(%x, %w : tensor<1x2x8x8xf32>, tensor<?x3xf32>)
      outs(%y : tensor<1x2x6x6xf32>) -> tensor<1x2x6x6xf32>
  return %r : tensor<1x2x6x6xf32>
}

// Memrefs are converted too, but absorb nothing. The user's schedule follows the op.
// CHECK-LABEL: @on_memrefs
// CHECK: linalg.fill
// CHECK: pool.reduce_window <addf> {{.*}} accumulate {pool.schedule = #pool.cpu_schedule<strategy = direct>}
func.func @on_memrefs(%x: memref<1x8x2xf32>, %w: memref<3xf32>, %zero: f32) -> memref<1x6x2xf32> {
  %y = memref.alloc() : memref<1x6x2xf32>
  linalg.fill ins(%zero : f32) outs(%y : memref<1x6x2xf32>)
  linalg.pooling_nwc_sum {pool.schedule = #pool.cpu_schedule<strategy = direct>}
      ins(%x, %w : memref<1x8x2xf32>, memref<3xf32>) outs(%y : memref<1x6x2xf32>)
  return %y : memref<1x6x2xf32>
}

// A named op that the core op cannot express stays: one on i1, and one with a negative stride.
// CHECK-LABEL: @left_alone
// CHECK-COUNT-2: linalg.pooling_nwc_sum
func.func @left_alone(%bits: memref<1x8x2xi1>, %x: memref<?x?x?xf32>, %y: memref<?x?x?xf32>, %w: memref<1xf32>) {
  linalg.pooling_nwc_sum ins(%bits, %w : memref<1x8x2xi1>, memref<1xf32>) outs(%bits : memref<1x8x2xi1>)
  linalg.pooling_nwc_sum {strides = dense<-1> : tensor<1xi64>}
      ins(%x, %w : memref<?x?x?xf32>, memref<1xf32>) outs(%y : memref<?x?x?xf32>)
  return
}

// A core op that the user wrote absorbs nothing.
// CHECK-LABEL: @written_by_hand
// CHECK: pool.reduce_window {{.*}} accumulate
// CHECK: linalg.exp
func.func @written_by_hand(%x: tensor<6xf32>) -> tensor<4xf32> {
  %zeros = arith.constant dense<0.0> : tensor<4xf32>
  %sum = pool.reduce_window <addf> ins(%x : tensor<6xf32>) outs(%zeros : tensor<4xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0] accumulate -> tensor<4xf32>
  %r = linalg.exp ins(%sum : tensor<4xf32>) outs(%zeros : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
