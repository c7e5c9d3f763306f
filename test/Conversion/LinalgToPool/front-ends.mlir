// RUN: pool-opt %s --split-input-file --linalg-to-pool \
// RUN:   | FileCheck %s --implicit-check-not=linalg. --implicit-check-not=tensor.pad \
// RUN:       --implicit-check-not=pool.reduce_window

// A pooling as a front end lowers it becomes one core op, with everything around it absorbed.

// StableHLO broadcasts a 0-D start value, and may pad any dimension with any value.
// CHECK-LABEL: @stablehlo(
// CHECK: pool.reduce_window <addf> ins(%arg0 {{.*}} dims [1, 2, 3] window [3, 3, 1] strides [2, 1, 1] {{.*}} pads [1, 1, 4, 0, 1, 0] pad_value(%arg1 : f32)
!y = tensor<2x3x9x4xf32>
func.func @stablehlo(%x: tensor<2x6x7x3xf32>, %scalar: f32) -> !y {
  %least = arith.constant 0xFF800000 : f32
  %zero = arith.constant 0.0 : f32
  %start = arith.constant dense<1.5> : tensor<f32>
  %empty = tensor.empty() : !y
  %init = linalg.broadcast ins(%start : tensor<f32>) outs(%empty : !y) dimensions = [0, 1, 2, 3]
  %padded = tensor.pad %x low[0, 1, 4, 1] high[0, 1, 0, 0] { ^bb0(%i0: index, %i1: index, %i2: index, %i3: index): tensor.yield %scalar : f32 } : tensor<2x6x7x3xf32> to tensor<2x8x11x4xf32>
  %window = tensor.empty() : tensor<3x3xf32>
  %y = linalg.generic {
      indexing_maps = [affine_map<(n, h, w, c, i, j) -> (n, h * 2 + i, w + j, c)>,
                       affine_map<(n, h, w, c, i, j) -> (i, j)>,
                       affine_map<(n, h, w, c, i, j) -> (n, h, w, c)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"]}
      ins(%padded, %window : tensor<2x8x11x4xf32>, tensor<3x3xf32>) outs(%init : !y) {
  ^bb0(%tap: f32, %unused: f32, %old: f32):
    %new = arith.addf %old, %tap : f32
    linalg.yield %new : f32
  } -> !y
  return %y : !y
}

// -----

// torch-mlir pads, transposes to channels last and back, and divides.
// CHECK-LABEL: @torch_average_in_3d(
// CHECK: pool.reduce_window <addf> ins(%arg0 {{.*}} dims [2, 3, 4] window [3, 3, 3] strides [2, 2, 2] {{.*}} pads [1, 1, 1, 1, 1, 1]
// CHECK: arith.divf
!y = tensor<1x4x3x3x4xf32>
!last = tensor<1x3x3x4x4xf32>
!moved = tensor<1x7x7x9x4xf32>
func.func @torch_average_in_3d(%x: tensor<1x4x5x5x7xf32>) -> !y {
  %zero = arith.constant 0.0 : f32
  %count = arith.constant dense<27.0> : !y
  %padded = tensor.pad %x low[0, 0, 1, 1, 1] high[0, 0, 1, 1, 1] { ^bb0(%i0: index, %i1: index, %i2: index, %i3: index, %i4: index): tensor.yield %zero : f32 } : tensor<1x4x5x5x7xf32> to tensor<1x4x7x7x9xf32>
  %0 = tensor.empty() : !moved
  %moved = linalg.transpose ins(%padded : tensor<1x4x7x7x9xf32>) outs(%0 : !moved)
      permutation = [0, 2, 3, 4, 1]
  %1 = tensor.empty() : !last
  %init = linalg.fill ins(%zero : f32) outs(%1 : !last) -> !last
  %window = tensor.empty() : tensor<3x3x3xf32>
  %sum = linalg.pooling_ndhwc_sum {strides = dense<2> : vector<3xi64>}
      ins(%moved, %window : !moved, tensor<3x3x3xf32>) outs(%init : !last) -> !last
  %2 = tensor.empty() : !y
  %back = linalg.transpose ins(%sum : !last) outs(%2 : !y) permutation = [0, 4, 1, 2, 3]
  %y = linalg.div ins(%back, %count : !y, !y) outs(%2 : !y) -> !y
  return %y : !y
}

// -----

// torch-mlir computes the sums of the bins and a table of their sizes in one generic, and divides
// in another. Only the small table stays in linalg.
// CHECK-LABEL: @torch_adaptive_average(
// CHECK: %[[SIZES:.*]] = linalg.generic {{.*}} : tensor<3x4xf32>)
// CHECK-COUNT-2: linalg.index
// CHECK: linalg.yield
// CHECK: pool.reduce_window <addf> ins(%arg0 {{.*}} dims [2, 3] bins
// CHECK: %[[SIZE:.*]] = tensor.extract %[[SIZES]]
// CHECK: arith.divf %{{.*}}, %[[SIZE]]
!y = tensor<2x3x3x4xf32>
!counts = tensor<3x4xf32>
func.func @torch_adaptive_average(%x: tensor<2x3x10x10xf32>) -> !y {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0, 0, 0] high[0, 0, 1, 1] { ^bb0(%i0: index, %i1: index, %i2: index, %i3: index): tensor.yield %zero : f32 } : tensor<2x3x10x10xf32> to tensor<2x3x11x11xf32>
  %window = tensor.empty() : tensor<4x4xi1>
  %0 = tensor.empty() : !counts
  %1 = tensor.empty() : !y
  %init = linalg.fill ins(%zero : f32) outs(%1 : !y) -> !y
  %sum, %counts = linalg.generic {
      indexing_maps = [affine_map<(n, c, h, w, i, j) -> (i, j)>,
                       affine_map<(n, c, h, w, i, j) -> (n, c, h, w)>,
                       affine_map<(n, c, h, w, i, j) -> (h, w)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"]}
      ins(%window : tensor<4x4xi1>) outs(%init, %0 : !y, !counts) {
  ^bb0(%unused: i1, %old: f32, %no_count: f32):
    %n = linalg.index 0 : index
    %c = linalg.index 1 : index
    %oh = linalg.index 2 : index
    %kh = linalg.index 4 : index
    %firsth = affine.apply affine_map<(o) -> (o * 10 floordiv 3)>(%oh)
    %endh = affine.apply
        affine_map<(o) -> (((o + 1) * 10 - 1) floordiv 3 + 1)>(%oh)
    %ath = arith.addi %firsth, %kh : index
    %inh = arith.cmpi ult, %ath, %endh : index
    %sizeh = arith.subi %endh, %firsth : index
    %ow = linalg.index 3 : index
    %kw = linalg.index 5 : index
    %firstw = affine.apply affine_map<(o) -> (o * 10 floordiv 4)>(%ow)
    %endw = affine.apply
        affine_map<(o) -> (((o + 1) * 10 - 1) floordiv 4 + 1)>(%ow)
    %atw = arith.addi %firstw, %kw : index
    %inw = arith.cmpi ult, %atw, %endw : index
    %sizew = arith.subi %endw, %firstw : index
    %tap = tensor.extract %padded[%n, %c, %ath, %atw] : tensor<2x3x11x11xf32>
    %in_rows = arith.select %inh, %tap, %zero : f32
    %in_bin = arith.select %inw, %in_rows, %zero : f32
    %new = arith.addf %in_bin, %old : f32
    %area = arith.muli %sizeh, %sizew : index
    %wide = arith.index_cast %area : index to i64
    %count = arith.sitofp %wide : i64 to f32
    linalg.yield %new, %count : f32, f32
  } -> (!y, !counts)
  %y = linalg.generic {
      indexing_maps = [affine_map<(n, c, h, w) -> (h, w)>,
                       affine_map<(n, c, h, w) -> (n, c, h, w)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%counts : !counts) outs(%sum : !y) {
  ^bb0(%count: f32, %total: f32):
    %mean = arith.divf %total, %count : f32
    linalg.yield %mean : f32
  } -> !y
  return %y : !y
}

// -----

// A quantized model divides by a table for each channel. The divisors are known to be from 1 to 8.
// CHECK-LABEL: @requantization(
// CHECK: pool.reduce_window <addi> ins(%arg0 {{.*}} : tensor<2x3x21xi8>) dims [2]
// CHECK: tensor.extract %arg1
// CHECK: arith.divsi
!y = tensor<2x3x21xi8>
!sums = tensor<2x3x21xi32>
!table = tensor<3xi32>
#each = affine_map<(a, b, c) -> (a, b, c)>
func.func @requantization(%x: tensor<2x3x23xi8>, %divisors: !table) -> !y {
  %init = arith.constant dense<0> : !sums
  %window = tensor.empty() : tensor<3xi8>
  %sums = linalg.pooling_ncw_sum ins(%x, %window : tensor<2x3x23xi8>, tensor<3xi8>)
      outs(%init : !sums) -> !sums
  %empty = tensor.empty() : !y
  %y = linalg.generic {
      indexing_maps = [#each, affine_map<(a, b, c) -> (b)>, #each],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%sums, %divisors : !sums, !table) outs(%empty : !y) {
  ^bb0(%sum: i32, %bits: i32, %old: i8):
    %seven = arith.constant 7 : i32
    %one = arith.constant 1 : i32
    %low = arith.andi %bits, %seven : i32
    %divisor = arith.addi %low, %one : i32
    %quotient = arith.divsi %sum, %divisor : i32
    %narrow = arith.trunci %quotient : i32 to i8
    linalg.yield %narrow : i8
  } -> !y
  return %y : !y
}
