// RUN: pool-opt %s --pool-lower-unsigned-constants | FileCheck %s

// CHECK: %[[BITS:.*]] = arith.constant dense<[3, -6]> : tensor<2xi8>
// CHECK-NEXT: tensor.bitcast %[[BITS]] : tensor<2xi8> to tensor<2xui8>
// CHECK-NEXT: tosa.const
func.func @f() -> (tensor<2xui8>, tensor<2xi8>) {
  %unsigned = "tosa.const"() {values = dense<[3, 250]> : tensor<2xui8>} : () -> tensor<2xui8>
  %signless = "tosa.const"() {values = dense<3> : tensor<2xi8>} : () -> tensor<2xi8>
  return %unsigned, %signless : tensor<2xui8>, tensor<2xi8>
}
