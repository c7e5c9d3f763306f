// RUN: pool-opt %s --linalg-to-pool | FileCheck %s

// The matcher finds the combiner by what a body computes, however it is written.

#windows = {iterator_types = ["parallel", "reduction"], indexing_maps = [
  affine_map<(i, k) -> (i * 2 + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}

// A single op names the combiner, with its operands in either order.
// CHECK-LABEL: @commuted(
// CHECK: pool.reduce_window <minnumf> {{.*}} accumulate ->
func.func @commuted(%x: tensor<9xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic #windows ins(%x, %w : tensor<9xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %weight: f32, %acc: f32):
    %new = arith.minnumf %in, %acc : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// A compare-and-select of integers is a plain maximum or minimum of either signedness.
// CHECK-LABEL: @signed_maximum(
// CHECK: pool.reduce_window <maxsi> {{.*}} accumulate ->
func.func @signed_maximum(%x: tensor<9xi32>, %w: tensor<3xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %r = linalg.generic #windows ins(%x, %w : tensor<9xi32>, tensor<3xi32>) outs(%y : tensor<4xi32>) {
  ^bb0(%in: i32, %weight: i32, %acc: i32):
    %p = arith.cmpi sgt, %in, %acc : i32
    %new = arith.select %p, %in, %acc : i32
    linalg.yield %new : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// The same comparison with the select the other way round is a minimum.
// CHECK-LABEL: @signed_minimum(
// CHECK: pool.reduce_window <minsi> {{.*}} accumulate ->
func.func @signed_minimum(%x: tensor<9xi32>, %w: tensor<3xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %r = linalg.generic #windows ins(%x, %w : tensor<9xi32>, tensor<3xi32>) outs(%y : tensor<4xi32>) {
  ^bb0(%in: i32, %weight: i32, %acc: i32):
    %p = arith.cmpi sgt, %in, %acc : i32
    %new = arith.select %p, %acc, %in : i32
    linalg.yield %new : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// An unsigned predicate gives an unsigned maximum.
// CHECK-LABEL: @unsigned_maximum(
// CHECK: pool.reduce_window <maxui> {{.*}} accumulate ->
func.func @unsigned_maximum(%x: tensor<9xi8>, %w: tensor<3xi8>, %y: tensor<4xi8>) -> tensor<4xi8> {
  %r = linalg.generic #windows ins(%x, %w : tensor<9xi8>, tensor<3xi8>) outs(%y : tensor<4xi8>) {
  ^bb0(%in: i8, %weight: i8, %acc: i8):
    %p = arith.cmpi ule, %acc, %in : i8
    %new = arith.select %p, %in, %acc : i8
    linalg.yield %new : i8
  } -> tensor<4xi8>
  return %r : tensor<4xi8>
}

// An unsigned minimum, with the accumulator on the left.
// CHECK-LABEL: @unsigned_minimum(
// CHECK: pool.reduce_window <minui> {{.*}} accumulate ->
func.func @unsigned_minimum(%x: tensor<9xi8>, %w: tensor<3xi8>, %y: tensor<4xi8>) -> tensor<4xi8> {
  %r = linalg.generic #windows ins(%x, %w : tensor<9xi8>, tensor<3xi8>) outs(%y : tensor<4xi8>) {
  ^bb0(%in: i8, %weight: i8, %acc: i8):
    %p = arith.cmpi ult, %acc, %in : i8
    %new = arith.select %p, %acc, %in : i8
    linalg.yield %new : i8
  } -> tensor<4xi8>
  return %r : tensor<4xi8>
}

// A strict float comparison keeps the first of +0 and -0. It never takes a NaN, so the prologue
// turns a NaN into the identity.
// CHECK-LABEL: @first_of_equals(
// CHECK: pool.reduce_window <maximumf> {{.*}} accumulate ties first prologue
// CHECK: %[[IDENTITY:.*]] = arith.constant 0xFF800000
// CHECK: %[[NAN:.*]] = arith.cmpf uno, %[[TAP:.*]], %[[TAP]]
// CHECK: arith.select %[[NAN]], %[[IDENTITY]], %[[TAP]]
func.func @first_of_equals(%x: tensor<9xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic #windows ins(%x, %w : tensor<9xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %weight: f32, %acc: f32):
    %p = arith.cmpf ogt, %in, %acc : f32
    %new = arith.select %p, %in, %acc : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// A comparison that allows equality keeps the last of +0 and -0.
// CHECK-LABEL: @last_of_equals(
// CHECK: pool.reduce_window <minimumf> {{.*}} accumulate ties last prologue
// CHECK: %[[IDENTITY:.*]] = arith.constant 0x7F800000
// CHECK: %[[NAN:.*]] = arith.cmpf uno, %[[TAP:.*]], %[[TAP]]
// CHECK: arith.select %[[NAN]], %[[IDENTITY]], %[[TAP]]
func.func @last_of_equals(%x: tensor<9xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic #windows ins(%x, %w : tensor<9xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %weight: f32, %acc: f32):
    %p = arith.cmpf ole, %in, %acc : f32
    %new = arith.select %p, %in, %acc : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// PyTorch's maximum takes a greater tap or a NaN, so it propagates NaN and needs no prologue.
// CHECK-LABEL: @greater_or_nan(
// CHECK: pool.reduce_window <maximumf> {{.*}} accumulate ties first ->
func.func @greater_or_nan(%x: tensor<9xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic #windows ins(%x, %w : tensor<9xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %weight: f32, %acc: f32):
    %greater = arith.cmpf ogt, %in, %acc : f32
    %nan = arith.cmpf uno, %in, %in : f32
    %p = arith.ori %greater, %nan : i1
    %new = arith.select %p, %in, %acc : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// A body that also replaces a NaN in the accumulator ignores NaN altogether.
// CHECK-LABEL: @ignores_nan(
// CHECK: pool.reduce_window <maxnumf> {{.*}} accumulate ties first ->
func.func @ignores_nan(%x: tensor<9xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic #windows ins(%x, %w : tensor<9xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %weight: f32, %acc: f32):
    %greater = arith.cmpf ogt, %in, %acc : f32
    %nan = arith.cmpf uno, %acc, %acc : f32
    %p = arith.ori %greater, %nan : i1
    %new = arith.select %p, %in, %acc : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// Upstream lowers TOSA's `nan_mode = IGNORE` to this body. It orders the zeros, so there is no tie
// rule.
// CHECK-LABEL: @skips_nan_taps(
// CHECK: pool.reduce_window <maximumf> {{.*}} accumulate prologue
// CHECK: %[[IDENTITY:.*]] = arith.constant 0xFF800000
// CHECK: %[[NAN:.*]] = arith.cmpf uno, %[[TAP:.*]], %[[TAP]]
// CHECK: arith.select %[[NAN]], %[[IDENTITY]], %[[TAP]]
func.func @skips_nan_taps(%x: tensor<9xf32>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic #windows ins(%x, %w : tensor<9xf32>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f32, %weight: f32, %acc: f32):
    %max = arith.maximumf %acc, %in : f32
    %nan = arith.cmpf uno, %in, %in : f32
    %new = arith.select %nan, %acc, %max : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// Any elementwise function of the input becomes the prologue.
// CHECK-LABEL: @sum_of_squares(
// CHECK: pool.reduce_window <addf> {{.*}} accumulate prologue
// CHECK: %[[WIDE:.*]] = arith.extf
// CHECK: %[[SQUARE:.*]] = arith.mulf %[[WIDE]], %[[WIDE]]
// CHECK: pool.yield %[[SQUARE]]
func.func @sum_of_squares(%x: tensor<9xf16>, %w: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic #windows ins(%x, %w : tensor<9xf16>, tensor<3xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%in: f16, %weight: f32, %acc: f32):
    %wide = arith.extf %in : f16 to f32
    %square = arith.mulf %wide, %wide : f32
    %new = arith.addf %acc, %square : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
