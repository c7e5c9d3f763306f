// RUN: pool-opt %s --pool-legalize-shaders --transform-interpreter --canonicalize | FileCheck %s

// Runs the expansions of pool-legalize-shaders.mlir on constants: the pass expands without folding,
// its loops are unrolled, and the canonicalizer then computes the result. Integer and boolean
// results are matched by the names that the printer gives to constants.

module attributes {transform.with_named_sequence} {

transform.named_sequence @__transform_main(%root: !transform.any_op) {
  %loops = transform.structured.match ops{["scf.for"]} in %root
      : (!transform.any_op) -> !transform.any_op
  transform.loop.unroll %loops {factor = 64} : !transform.any_op
  transform.yield
}

// The correctly rounded quotients, as bits: 0x3EAAAAAB, 0xBFD55555, 0x3F36DB6E, 0x3FB33333.
// CHECK-LABEL: func.func @division(
// CHECK:       return %c1051372203_i32, %c-1076538027_i32, %c1060559726_i32, %c1068708659_i32 :
func.func @division() -> (i32, i32, i32, i32) {
  %one = arith.constant 1.0 : f32
  %three = arith.constant 3.0 : f32
  %five = arith.constant 5.0 : f32
  %minus_five = arith.constant -5.0 : f32
  %seven = arith.constant 7.0 : f32
  %q0 = arith.divf %one, %three : f32
  %0 = arith.bitcast %q0 : f32 to i32
  %q1 = arith.divf %minus_five, %three : f32
  %1 = arith.bitcast %q1 : f32 to i32
  %q2 = arith.divf %five, %seven : f32
  %2 = arith.bitcast %q2 : f32 to i32
  %q3 = arith.divf %seven, %five : f32
  %3 = arith.bitcast %q3 : f32 to i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// 5^1.5 is 11.180339..., 0.3^2.5 is 0.04929503..., and (-2)^3 is -8.
// CHECK-LABEL: func.func @power(
// CHECK-DAG:   %[[A:.+]] = arith.constant {{11\.1803[34]|1\.11803[34]}}
// CHECK-DAG:   %[[B:.+]] = arith.constant {{0\.0492950|4\.92950}}
// CHECK-DAG:   %[[C:.+]] = arith.constant -8.000000e+00
// CHECK:       return %[[A]], %[[B]], %[[C]] :
func.func @power() -> (f32, f32, f32) {
  %five = arith.constant 5.0 : f32
  %one_and_a_half = arith.constant 1.5 : f32
  %small = arith.constant 0.3 : f32
  %two_and_a_half = arith.constant 2.5 : f32
  %minus_two = arith.constant -2.0 : f32
  %three = arith.constant 3.0 : f32
  %0 = math.powf %five, %one_and_a_half : f32
  %1 = math.powf %small, %two_and_a_half : f32
  %2 = math.powf %minus_two, %three : f32
  return %0, %1, %2 : f32, f32, f32
}

// 0^2 is 0, 0^-2 is infinity, (-2)^0.5 is NaN, NaN^0 is 1, and (-2)^2 is 4.
// CHECK-LABEL: func.func @special_powers(
// CHECK-DAG:   %[[ZERO:.+]] = arith.constant 0.000000e+00
// CHECK-DAG:   %[[INFINITY:.+]] = arith.constant 0x7F800000
// CHECK-DAG:   %[[NAN:.+]] = arith.constant 0x7FC00000
// CHECK-DAG:   %[[ONE:.+]] = arith.constant 1.000000e+00
// CHECK-DAG:   %[[FOUR:.+]] = arith.constant 4.000000e+00
// CHECK:       return %[[ZERO]], %[[INFINITY]], %[[NAN]], %[[ONE]], %[[FOUR]] :
func.func @special_powers() -> (f32, f32, f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %two = arith.constant 2.0 : f32
  %minus_two = arith.constant -2.0 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %0 = math.powf %zero, %two : f32
  %1 = math.powf %zero, %minus_two : f32
  %2 = math.powf %minus_two, %half : f32
  %3 = math.powf %nan, %zero : f32
  %4 = math.powf %minus_two, %two : f32
  return %0, %1, %2, %3, %4 : f32, f32, f32, f32, f32
}

// The two zeros are equal.
// CHECK-LABEL: func.func @equal_zeros(
// CHECK:       return %true, %false, %false, %true, %false, %true, %true :
func.func @equal_zeros() -> (i1, i1, i1, i1, i1, i1, i1) {
  %a = arith.constant -0.0 : f32
  %b = arith.constant 0.0 : f32
  %0 = arith.cmpf oeq, %a, %b : f32
  %1 = arith.cmpf one, %a, %b : f32
  %2 = arith.cmpf olt, %a, %b : f32
  %3 = arith.cmpf ole, %a, %b : f32
  %4 = arith.cmpf ogt, %a, %b : f32
  %5 = arith.cmpf oge, %a, %b : f32
  %6 = arith.cmpf ord, %a, %b : f32
  return %0, %1, %2, %3, %4, %5, %6 : i1, i1, i1, i1, i1, i1, i1
}

// -2 is less than -1, though its bits are greater.
// CHECK-LABEL: func.func @negative_numbers(
// CHECK:       return %false, %true, %true, %true, %false, %false, %false :
func.func @negative_numbers() -> (i1, i1, i1, i1, i1, i1, i1) {
  %a = arith.constant -2.0 : f32
  %b = arith.constant -1.0 : f32
  %0 = arith.cmpf ueq, %a, %b : f32
  %1 = arith.cmpf une, %a, %b : f32
  %2 = arith.cmpf ult, %a, %b : f32
  %3 = arith.cmpf ule, %a, %b : f32
  %4 = arith.cmpf ugt, %a, %b : f32
  %5 = arith.cmpf uge, %a, %b : f32
  %6 = arith.cmpf uno, %a, %b : f32
  return %0, %1, %2, %3, %4, %5, %6 : i1, i1, i1, i1, i1, i1, i1
}

// With a NaN, the unordered predicates hold and the ordered ones do not.
// CHECK-LABEL: func.func @nan(
// CHECK:       return %false, %true, %false, %true, %false, %true :
func.func @nan() -> (i1, i1, i1, i1, i1, i1) {
  %a = arith.constant 1.0 : f32
  %b = arith.constant 0x7FC00000 : f32
  %0 = arith.cmpf olt, %a, %b : f32
  %1 = arith.cmpf ult, %a, %b : f32
  %2 = arith.cmpf one, %a, %b : f32
  %3 = arith.cmpf ueq, %a, %b : f32
  %4 = arith.cmpf ord, %a, %b : f32
  %5 = arith.cmpf uno, %a, %b : f32
  return %0, %1, %2, %3, %4, %5 : i1, i1, i1, i1, i1, i1
}

// `maximumf` and `minimumf` take a NaN, and the other two avoid it. -0 is less than +0.
// CHECK-LABEL: func.func @extrema(
// CHECK-DAG:   %[[NAN:.+]] = arith.constant 0x7FC00000
// CHECK-DAG:   %[[ONE:.+]] = arith.constant 1.000000e+00
// CHECK-DAG:   %[[MINUS_ZERO:.+]] = arith.constant -0.000000e+00
// CHECK:       return %[[NAN]], %[[NAN]], %[[ONE]], %[[ONE]], %[[MINUS_ZERO]] :
func.func @extrema() -> (f32, f32, f32, f32, f32) {
  %one = arith.constant 1.0 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %zero = arith.constant 0.0 : f32
  %minus_zero = arith.constant -0.0 : f32
  %0 = arith.maximumf %one, %nan : f32
  %1 = arith.minimumf %one, %nan : f32
  %2 = arith.maxnumf %one, %nan : f32
  %3 = arith.minnumf %one, %nan : f32
  %4 = arith.minimumf %zero, %minus_zero : f32
  return %0, %1, %2, %3, %4 : f32, f32, f32, f32, f32
}

// The low and the high word of -99999999.
// CHECK-LABEL: func.func @signed_division(
// CHECK:       return %c-99999999_i32, %c-1_i32 :
func.func @signed_division() -> (i32, i32) {
  %a = arith.constant -100000000000012345 : i64
  %b = arith.constant 1000000007 : i64
  %word = arith.constant 32 : i64
  %result = arith.divsi %a, %b : i64
  %high = arith.shrui %result, %word : i64
  %0 = arith.trunci %result : i64 to i32
  %1 = arith.trunci %high : i64 to i32
  return %0, %1 : i32, i32
}

// The same bits as an unsigned dividend give 18346743945.
// CHECK-LABEL: func.func @unsigned_division(
// CHECK:       return %c1166874761_i32, %c4_i32 :
func.func @unsigned_division() -> (i32, i32) {
  %a = arith.constant -100000000000012345 : i64
  %b = arith.constant 1000000007 : i64
  %word = arith.constant 32 : i64
  %result = arith.divui %a, %b : i64
  %high = arith.shrui %result, %word : i64
  %0 = arith.trunci %result : i64 to i32
  %1 = arith.trunci %high : i64 to i32
  return %0, %1 : i32, i32
}

// Their unsigned remainder is 282331656.
// CHECK-LABEL: func.func @unsigned_remainder(
// CHECK:       return %c282331656_i32, %c0_i32 :
func.func @unsigned_remainder() -> (i32, i32) {
  %a = arith.constant -100000000000012345 : i64
  %b = arith.constant 1000000007 : i64
  %word = arith.constant 32 : i64
  %result = arith.remui %a, %b : i64
  %high = arith.shrui %result, %word : i64
  %0 = arith.trunci %result : i64 to i32
  %1 = arith.trunci %high : i64 to i32
  return %0, %1 : i32, i32
}

// Their signed remainder is -300012352.
// CHECK-LABEL: func.func @signed_remainder(
// CHECK:       return %c-300012352_i32, %c-1_i32 :
func.func @signed_remainder() -> (i32, i32) {
  %a = arith.constant -100000000000012345 : i64
  %b = arith.constant 1000000007 : i64
  %word = arith.constant 32 : i64
  %result = arith.remsi %a, %b : i64
  %high = arith.shrui %result, %word : i64
  %0 = arith.trunci %result : i64 to i32
  %1 = arith.trunci %high : i64 to i32
  return %0, %1 : i32, i32
}

}
