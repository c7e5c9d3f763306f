// RUN: pool-opt %s --split-input-file --verify-diagnostics --pool-legalize-shaders --cse | FileCheck %s

// The form of each expansion. folded-values.mlir checks what the longer ones compute. A module
// without a `spirv.target_env` has no 64-bit types. Constants are matched by the names that the
// printer gives them, such as %c24_i32.

//===----------------------------------------------------------------------===//
// Divisions and powers
//===----------------------------------------------------------------------===//

// Upstream's lowering gives the remainder of the least integer the wrong sign, so a remainder is
// computed from the quotient.
// CHECK-LABEL: func.func @remainder(
// CHECK-NEXT:  %[[QUOTIENT:.+]] = arith.divsi %arg0, %arg1 :
// CHECK-NEXT:  %[[MULTIPLE:.+]] = arith.muli %[[QUOTIENT]], %arg1 :
// CHECK-NEXT:  %[[REMAINDER:.+]] = arith.subi %arg0, %[[MULTIPLE]] :
// CHECK-NEXT:  return %[[REMAINDER]] :
func.func @remainder(%a: i32, %b: i32) -> i32 {
  %r = arith.remsi %a, %b : i32
  return %r : i32
}

// SPIR-V has no division that rounds down.
// CHECK-LABEL: func.func @rounded_division(
// CHECK:       %[[QUOTIENT:.+]] = arith.divsi %arg0, %arg1 :
// CHECK:       %[[LOWER:.+]] = arith.addi %[[QUOTIENT]], %c-1_i32 :
// CHECK:       arith.select %{{.+}}, %[[LOWER]], %[[QUOTIENT]] :
func.func @rounded_division(%a: i32, %b: i32) -> i32 {
  %q = arith.floordivsi %a, %b : i32
  return %q : i32
}

// The driver's reciprocal gives an estimate, which its integer remainder corrects twice. The
// driver's own quotient is kept for the case that one of the three exponents is not normal.
// CHECK-LABEL: func.func @float_division(
// CHECK:       %[[RECIPROCAL:.+]] = arith.divf
// CHECK:       %[[ESTIMATE:.+]] = arith.fptosi
// CHECK:       %[[SCALED:.+]] = arith.shli %{{.+}}, %c23_i32 :
// CHECK:       %[[MULTIPLE:.+]] = arith.muli %[[ESTIMATE]], %[[DIVISOR:[a-z0-9]+]] :
// CHECK:       arith.subi %[[SCALED]], %[[MULTIPLE]] :
// CHECK:       %[[CORRECTION:.+]] = arith.fptosi
// CHECK:       arith.addi %[[ESTIMATE]], %[[CORRECTION]] :
// CHECK:       %[[TWICE:.+]] = arith.shli %{{.+}}, %c1_i32 :
// CHECK:       %[[NEGATED:.+]] = arith.subi %c0_i32, %[[DIVISOR]] :
// CHECK:       arith.cmpi sgt, %[[TWICE]], %[[DIVISOR]] :
// CHECK:       arith.cmpi sgt, %[[NEGATED]], %[[TWICE]] :
// CHECK-COUNT-3: arith.cmpi ult, %{{.+}}, %c254_i32
// CHECK:       %[[EXACT:.+]] = arith.bitcast %{{.+}} : i32 to f32
// CHECK:       %[[OF_DRIVER:.+]] = arith.divf %arg0, %arg1 :
// CHECK:       arith.select %{{.+}}, %[[EXACT]], %[[OF_DRIVER]] :
func.func @float_division(%a: f32, %b: f32) -> f32 {
  %q = arith.divf %a, %b : f32
  return %q : f32
}

// A division by a power of two is an exact multiplication.
// CHECK-LABEL: func.func @division_by_four(
// CHECK:       %[[QUARTER:.+]] = arith.constant 2.500000e-01 : f32
// CHECK-NEXT:  %[[QUOTIENT:.+]] = arith.mulf %arg0, %[[QUARTER]] :
// CHECK-NEXT:  return %[[QUOTIENT]] :
func.func @division_by_four(%a: f32) -> f32 {
  %four = arith.constant 4.0 : f32
  %q = arith.divf %a, %four : f32
  return %q : f32
}

// A power is exp2(exponent * log2(|base|)). Its comparisons are expanded in turn.
// CHECK-LABEL: func.func @power(
// CHECK-NOT:   {{math.powf|arith.cmpf}}
// CHECK:       %[[MAGNITUDE:.+]] = math.absf %arg0 :
// CHECK-NOT:   {{math.powf|arith.cmpf}}
// CHECK:       %[[LOGARITHM:.+]] = arith.select %{{.+}}, %{{.+}}, %[[MAGNITUDE]] : f32
// CHECK-NOT:   {{math.powf|arith.cmpf}}
// CHECK:       arith.mulf %[[LOGARITHM]], %arg1 :
// CHECK-NOT:   {{math.powf|arith.cmpf|arith.maximumf|arith.minimumf}}
// CHECK:       return
func.func @power(%base: f32, %exponent: f32) -> f32 {
  %p = math.powf %base, %exponent : f32
  return %p : f32
}

// -----

//===----------------------------------------------------------------------===//
// Floats as integers
//===----------------------------------------------------------------------===//

// A comparison is made on signed magnitudes, in which both zeros are 0. If either magnitude is
// above that of infinity, it is NaN, for which "unordered or less" is true.
// CHECK-LABEL: func.func @comparison(
// CHECK:       %[[BITS:.+]] = arith.bitcast %arg0 : f32 to i32
// CHECK:       %[[MAGNITUDE:.+]] = arith.andi %[[BITS]], %c2147483647_i32 :
// CHECK:       %[[LHS_IS_NUMBER:.+]] = arith.cmpi sle, %[[MAGNITUDE]], %c2139095040_i32 :
// CHECK:       %[[IS_NEGATIVE:.+]] = arith.cmpi slt, %[[BITS]], %c0_i32 :
// CHECK:       %[[NEGATED:.+]] = arith.subi %c0_i32, %[[MAGNITUDE]] :
// CHECK:       %[[LHS:.+]] = arith.select %[[IS_NEGATIVE]], %[[NEGATED]], %[[MAGNITUDE]] :
// CHECK:       %[[IS_ORDERED:.+]] = arith.andi %[[LHS_IS_NUMBER]],
// CHECK:       %[[RHS:.+]] = arith.select
// CHECK:       %[[IS_LESS:.+]] = arith.cmpi slt, %[[LHS]], %[[RHS]] :
// CHECK:       arith.select %[[IS_ORDERED]], %[[IS_LESS]], %true
func.func @comparison(%a: f32, %b: f32) -> i1 {
  %less = arith.cmpf ult, %a, %b : f32
  return %less : i1
}

// Maxima and minima work on integers that sort like the floats. Adding a negative offset puts the
// NaNs at the top, and adding a positive one at the bottom.
// CHECK-LABEL: func.func @extrema(
// CHECK-DAG:   %[[A_NAN_ON_TOP:.+]] = arith.addi %{{.+}}, %c-8388607_i32 :
// CHECK-DAG:   %[[A_NAN_AT_BOTTOM:.+]] = arith.addi %{{.+}}, %c8388607_i32 :
// CHECK-DAG:   arith.maxsi %[[A_NAN_ON_TOP]],
// CHECK-DAG:   arith.maxsi %[[A_NAN_AT_BOTTOM]],
// CHECK-DAG:   arith.minsi %[[A_NAN_AT_BOTTOM]],
// CHECK-DAG:   arith.minsi %[[A_NAN_ON_TOP]],
func.func @extrema(%a: f32, %b: f32) -> (f32, f32, f32, f32) {
  %0 = arith.maximumf %a, %b : f32
  %1 = arith.maxnumf %a, %b : f32
  %2 = arith.minimumf %a, %b : f32
  %3 = arith.minnumf %a, %b : f32
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

// A narrow float is converted with integer ops, and never has its own type in a kernel.
// CHECK-LABEL: func.func @narrow_floats(
// CHECK-NOT:   {{bf16|i16}}
// CHECK:       %[[ROUNDED:.+]] = arith.addi %{{.+}}, %c32767_i32 :
// CHECK:       arith.shrui %[[ROUNDED]], %c16_i32 :
// CHECK-NOT:   {{bf16|i16}}
// CHECK:       %[[RESULT:.+]] = arith.bitcast %{{.+}} : i32 to f32
// CHECK-NEXT:  return %[[RESULT]] :
func.func @narrow_floats(%a: f32) -> f32 {
  %narrow = arith.truncf %a : f32 to bf16
  %wide = arith.extf %narrow : bf16 to f32
  return %wide : f32
}

// -----

//===----------------------------------------------------------------------===//
// Narrow integers
//===----------------------------------------------------------------------===//

// Upstream would leave the upper bits of an i8 undefined. Here they always hold its sign, so they
// are restored after a truncation and after a sum, and a signed op needs nothing more.
// CHECK-LABEL: func.func @signed_bytes(
// CHECK:       %[[UP:.+]] = arith.shli %arg0, %c24_i32 :
// CHECK:       %[[BYTE:.+]] = arith.shrsi %[[UP]], %c24_i32 :
// CHECK:       %[[SUM:.+]] = arith.addi %[[BYTE]], %c-3_i32 :
// CHECK:       %[[UP:.+]] = arith.shli %[[SUM]], %c24_i32 :
// CHECK:       %[[WRAPPED:.+]] = arith.shrsi %[[UP]], %c24_i32 :
// CHECK-NEXT:  %[[MAX:.+]] = arith.maxsi %[[WRAPPED]], %[[BYTE]] : i32
// CHECK-NEXT:  return %[[MAX]] :
func.func @signed_bytes(%word: i32) -> i32 {
  %byte = arith.trunci %word : i32 to i8
  %minus_three = arith.constant -3 : i8
  %sum = arith.addi %byte, %minus_three : i8
  %max = arith.maxsi %sum, %byte : i8
  %wide = arith.extsi %max : i8 to i32
  return %wide : i32
}

// An op that reads unsigned numbers has their upper bits cleared first.
// CHECK-LABEL: func.func @unsigned_halves(
// CHECK:       %[[HALF:.+]] = arith.shrsi %{{.+}}, %c16_i32 :
// CHECK:       %[[DIVIDEND:.+]] = arith.andi %[[HALF]], %c65535_i32 :
// CHECK:       %[[QUOTIENT:.+]] = arith.divui %[[DIVIDEND]], %c65533_i32 :
// CHECK:       %[[UP:.+]] = arith.shli %[[QUOTIENT]], %c16_i32 :
// CHECK:       %[[SIGNED:.+]] = arith.shrsi %[[UP]], %c16_i32 :
// CHECK:       %[[UNSIGNED:.+]] = arith.andi %[[SIGNED]], %c65535_i32 :
// CHECK-NEXT:  arith.uitofp %[[UNSIGNED]] : i32 to f32
func.func @unsigned_halves(%word: i32) -> f32 {
  %half = arith.trunci %word : i32 to i16
  %divisor = arith.constant -3 : i16
  %quotient = arith.divui %half, %divisor : i16
  %real = arith.uitofp %quotient : i16 to f32
  return %real : f32
}

// Loops and branches carry the wide values.
// CHECK-LABEL: func.func @control_flow(
// CHECK:       scf.for {{.*}} iter_args(%[[CARRIED:[a-z0-9]+]] = %c1_i32) -> (i32)
// CHECK:       scf.if %arg1 -> (i32)
// CHECK:       arith.muli %[[CARRIED]], %[[CARRIED]] : i32
// CHECK-NOT:   i8
func.func @control_flow(%count: index, %condition: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %last = scf.for %i = %c0 to %count step %c1 iter_args(%x = %one) -> i8 {
    %next = scf.if %condition -> i8 {
      %square = arith.muli %x, %x : i8
      scf.yield %square : i8
    } else {
      scf.yield %x : i8
    }
    scf.yield %next : i8
  }
  %wide = arith.extsi %last : i8 to i32
  return %wide : i32
}

// -----

//===----------------------------------------------------------------------===//
// 64-bit integers
//===----------------------------------------------------------------------===//

// Without the Int64 capability, an i64 is two words.
// CHECK-LABEL: func.func @wide_sum(
// CHECK-NOT:   i64
// CHECK:       arith.addui_extended
// CHECK-NOT:   i64
func.func @wide_sum(%a: i32, %b: i32) -> i1 {
  %x = arith.extsi %a : i32 to i64
  %y = arith.extui %b : i32 to i64
  %sum = arith.addi %x, %y : i64
  %is_less = arith.cmpi slt, %sum, %x : i64
  return %is_less : i1
}

// Upstream's emulation of a shift by 0 is undefined, so the unshifted value is selected. That takes
// a test of both words of the amount.
// CHECK-LABEL: func.func @shift_left(
// CHECK-COUNT-2: arith.cmpi eq
// CHECK:       arith.select %{{.+}} : i32
func.func @shift_left(%a: i32, %b: i32) -> i32 {
  %x = arith.extsi %a : i32 to i64
  %amount = arith.extui %b : i32 to i64
  %shifted = arith.shli %x, %amount : i64
  %low = arith.trunci %shifted : i64 to i32
  return %low : i32
}

// CHECK-LABEL: func.func @shift_right(
// CHECK-COUNT-2: arith.cmpi eq
// CHECK:       arith.select %{{.+}} : i32
func.func @shift_right(%a: i32, %b: i32) -> i32 {
  %x = arith.extsi %a : i32 to i64
  %amount = arith.extui %b : i32 to i64
  %shifted = arith.shrui %x, %amount : i64
  %low = arith.trunci %shifted : i64 to i32
  return %low : i32
}

// A shift by another constant needs no such test.
// CHECK-LABEL: func.func @constant_shift(
// CHECK-NOT:   arith.cmpi eq
// CHECK:       return
func.func @constant_shift(%a: i32) -> i32 {
  %x = arith.extsi %a : i32 to i64
  %amount = arith.constant 5 : i64
  %shifted = arith.shrui %x, %amount : i64
  %low = arith.trunci %shifted : i64 to i32
  return %low : i32
}

// Upstream emulates no division, so it becomes a loop over the 64 bits.
// CHECK-LABEL: func.func @wide_division(
// CHECK:       scf.for %{{.+}} = %c0 to %c64 step %c1 iter_args({{.*}}) -> (vector<2xi32>, vector<2xi32>)
// CHECK-NOT:   arith.div
func.func @wide_division(%a: i32, %b: i32) -> i32 {
  %x = arith.extsi %a : i32 to i64
  %y = arith.extsi %b : i32 to i64
  %quotient = arith.divsi %x, %y : i64
  %low = arith.trunci %quotient : i64 to i32
  return %low : i32
}

// -----

// With the capabilities, 64-bit ops stay. Only the count of leading zeros is still split, since its
// instruction takes 32 bits.
// CHECK-LABEL: func.func @has_64_bits(
// CHECK-NEXT:  arith.divsi %arg0, %arg1 : i64
// CHECK-NEXT:  arith.shli %arg0, %arg1 : i64
// CHECK-NEXT:  arith.divf %arg2, %arg2 : f64
// CHECK:       %[[LOW:.+]] = arith.trunci %arg0 : i64 to i32
// CHECK:       %[[SHIFTED:.+]] = arith.shrui %arg0, %c32_i64 :
// CHECK:       %[[HIGH:.+]] = arith.trunci %[[SHIFTED]] : i64 to i32
// CHECK:       %[[HIGH_IS_ZERO:.+]] = arith.cmpi eq, %[[HIGH]], %c0_i32 :
// CHECK:       %[[IN_LOW:.+]] = math.ctlz %[[LOW]] :
// CHECK:       %[[THROUGH_LOW:.+]] = arith.addi %[[IN_LOW]], %c32_i32 :
// CHECK:       %[[IN_HIGH:.+]] = math.ctlz %[[HIGH]] :
// CHECK:       arith.select %[[HIGH_IS_ZERO]], %[[THROUGH_LOW]], %[[IN_HIGH]] :
module attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, Int64, Float64], []>, #spirv.resource_limits<>>} {
func.func @has_64_bits(%a: i64, %b: i64, %x: f64) -> (i64, i64, f64, i64) {
  %0 = arith.divsi %a, %b : i64
  %1 = arith.shli %a, %b : i64
  %2 = arith.divf %x, %x : f64
  %3 = math.ctlz %a : i64
  return %0, %1, %2, %3 : i64, i64, f64, i64
}
}

// -----

//===----------------------------------------------------------------------===//
// What cannot be expanded
//===----------------------------------------------------------------------===//

module attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, Float64], []>, #spirv.resource_limits<>>} {
func.func @f64_without_int64(%a: f32) -> f64 {
  // expected-error @below {{this needs f64, and the target lacks the Float64 or the Int64 capability}}
  %wide = arith.extf %a : f32 to f64
  return %wide : f64
}
}

// -----

func.func @narrow_count(%word: i32) -> i32 {
  %byte = arith.trunci %word : i32 to i8
  // expected-error @below {{cannot run on a GPU with integers of under 32 bits}}
  %count = math.ctlz %byte : i8
  %wide = arith.extui %count : i8 to i32
  return %wide : i32
}

// -----

func.func @power_of_vectors(%a: vector<2xf32>) -> vector<2xf32> {
  // expected-error @below {{cannot run on a GPU unless it works on scalars}}
  %power = math.powf %a, %a : vector<2xf32>
  return %power : vector<2xf32>
}
