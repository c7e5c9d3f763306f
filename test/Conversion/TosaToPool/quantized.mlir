// RUN: pool-opt %s --tosa-to-pool | FileCheck %s

!signed = !quant.uniform<i8:f32, 0.5:-3>
!unsigned = !quant.uniform<u8:f32, 0.5:128>

// The front op pools the stored integers. As in TOSA, the zero points are those of the operands.
// CHECK-LABEL: @signed(
// CHECK: %[[STORED:.*]] = quant.scast %arg0 : {{.*}} to tensor<1x4x4x3xi8>
// CHECK-DAG: %[[INPUT_ZP:.*]] = arith.constant -3 : i32
// CHECK-DAG: %[[OUTPUT_ZP:.*]] = arith.constant 7 : i32
// CHECK: %[[Y:.*]] = pool.avg_pool %[[STORED]], {{.*}} input_zp %[[INPUT_ZP]] output_zp %[[OUTPUT_ZP]]
// CHECK: quant.scast %[[Y]] : tensor<1x2x2x3xi8> to tensor<1x2x2x3x!quant.uniform<i8:
func.func @signed(%x: tensor<1x4x4x3x!signed>) -> tensor<1x2x2x3x!signed> {
  %input_zp = "tosa.const"() {values = dense<-3> : tensor<1xi8>} : () -> tensor<1xi8>
  %output_zp = "tosa.const"() {values = dense<7> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.avg_pool2d %x, %input_zp, %output_zp {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>,
      pad = array<i64: 0, 0, 0, 0>, acc_type = i32}
      : (tensor<1x4x4x3x!signed>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x3x!signed>
  return %y : tensor<1x2x2x3x!signed>
}

// Unsigned storage must compare as unsigned, though `quant.scast` gives signless integers.
// CHECK-LABEL: @unsigned(
// CHECK: %[[SIGNLESS:.*]] = quant.scast %arg0
// CHECK: %[[STORED:.*]] = tensor.bitcast %[[SIGNLESS]] : tensor<1x4x4x3xi8> to tensor<1x4x4x3xui8>
// CHECK: %[[Y:.*]] = pool.max_pool %[[STORED]]
// CHECK: %[[BACK:.*]] = tensor.bitcast %[[Y]] : tensor<1x2x2x3xui8> to tensor<1x2x2x3xi8>
// CHECK: quant.scast %[[BACK]]
func.func @unsigned(%x: tensor<1x4x4x3x!unsigned>) -> tensor<1x2x2x3x!unsigned> {
  %y = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x4x4x3x!unsigned>) -> tensor<1x2x2x3x!unsigned>
  return %y : tensor<1x2x2x3x!unsigned>
}
