// RUN: pool-opt %s --pool-make-tosa-signless --split-input-file --verify-diagnostics | FileCheck %s

// An op that only moves bits gets signless types, and still sees a constant as one.
// CHECK-LABEL: @moves(
// CHECK: %[[CONSTANT:.*]] = "tosa.const"() <{values = dense<[3, -6]> : tensor<2xi8>}>
// CHECK: %[[X:.*]] = tensor.bitcast %arg0 : tensor<2xui8> to tensor<2xi8>
// CHECK: %[[Y:.*]] = tosa.concat %[[X]], %[[CONSTANT]]
// CHECK: tensor.bitcast %[[Y]] : tensor<4xi8> to tensor<4xui8>
func.func @moves(%x: tensor<2xui8>) -> tensor<4xui8> {
  %constant = "tosa.const"() {values = dense<[3, 250]> : tensor<2xui8>} : () -> tensor<2xui8>
  %y = tosa.concat %x, %constant {axis = 0 : i32} : (tensor<2xui8>, tensor<2xui8>) -> tensor<4xui8>
  return %y : tensor<4xui8>
}

// One that compares works on values, and bounds, whose top bit is flipped.
// CHECK-LABEL: @compares(
// CHECK: arith.xori
// CHECK: tosa.clamp %{{.*}} {max_val = 127 : i8, min_val = -28 : i8}
// CHECK: arith.xori
func.func @compares(%x: tensor<2xui8>) -> tensor<2xui8> {
  %y = tosa.clamp %x {min_val = 100 : ui8, max_val = 255 : ui8} : (tensor<2xui8>) -> tensor<2xui8>
  return %y : tensor<2xui8>
}

// CHECK-LABEL: @widens(
// CHECK: arith.extui %{{.*}} : i8 to i32
func.func @widens(%x: tensor<2xui8>) -> tensor<2xi32> {
  %y = tosa.cast %x : (tensor<2xui8>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// -----

func.func @refused(%x: tensor<2xui8>, %real: tensor<2xf32>) {
  // expected-error @below {{is not defined on unsigned integers}}
  %y = tosa.abs %x : (tensor<2xui8>) -> tensor<2xui8>
  // expected-error @below {{is not defined on unsigned integers}}
  %z = tosa.cast %real : (tensor<2xf32>) -> tensor<2xui8>
  return
}
