// RUN: pool-opt %s --pool-strip-quantization | FileCheck %s --implicit-check-not=quant.

!signed = !quant.uniform<i8:f32, 0.5:-3>
!unsigned = !quant.uniform<u8:f32, 0.5:128>

// Signatures and ops get the storage type, and a storage cast has nothing left to do.
// CHECK-LABEL: @signed(%arg0: tensor<4xi8>) -> tensor<4xi8>
// CHECK-NEXT: %[[Y:.*]] = tosa.reverse %arg0 {{.*}} -> tensor<4xi8>
// CHECK-NEXT: return %[[Y]]
func.func @signed(%x: tensor<4x!signed>) -> tensor<4xi8> {
  %y = tosa.reverse %x {axis = 0 : i32} : (tensor<4x!signed>) -> tensor<4x!signed>
  %stored = quant.scast %y : tensor<4x!signed> to tensor<4xi8>
  return %stored : tensor<4xi8>
}

// Unsigned storage stays unsigned, and the scale and the zero point become arithmetic.
// CHECK-LABEL: @dequantized(%arg0: tensor<4xui8>) -> tensor<4xf32>
// CHECK: %[[SIGNLESS:.*]] = tensor.bitcast %arg0 : tensor<4xui8> to tensor<4xi8>
// CHECK: arith.uitofp %[[SIGNLESS]]
// CHECK: arith.subf
// CHECK: arith.mulf
func.func @dequantized(%x: tensor<4x!unsigned>) -> tensor<4xf32> {
  %y = quant.dcast %x : tensor<4x!unsigned> to tensor<4xf32>
  return %y : tensor<4xf32>
}

// Upstream's conversion to integers gets a rounding and a clamp.
// CHECK-LABEL: @quantized(
// CHECK-DAG: %[[LEAST:.*]] = arith.constant -1.280000e+02 : f32
// CHECK-DAG: %[[MOST:.*]] = arith.constant 1.270000e+02 : f32
// CHECK: %[[ROUNDED:.*]] = math.roundeven
// CHECK: %[[ABOVE:.*]] = arith.maxnumf %[[ROUNDED]], %[[LEAST]]
// CHECK: arith.minnumf %[[ABOVE]], %[[MOST]]
// CHECK: arith.fptosi
func.func @quantized(%x: tensor<4xf32>) -> tensor<4x!signed> {
  %y = quant.qcast %x : tensor<4xf32> to tensor<4x!signed>
  return %y : tensor<4x!signed>
}

// A type that has no storage stays.
// CHECK-LABEL: @calibrated(%arg0: tensor<4x!quant.calibrated<
func.func @calibrated(%x: tensor<4x!quant.calibrated<f32<-1.0:1.0>>>) {
  return
}
