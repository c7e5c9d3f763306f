// REQUIRES: mlir-23
// RUN: pool-opt %s --emit-bytecode | pool-opt | FileCheck %s

// The readers that also take the bytecode of MLIR 22 keep the attributes that 23 has added.
// CHECK: memref.load %arg0[] {invariant = true} :
// CHECK: arith.addf %0, %0 upward fastmath<nnan> :
func.func @f(%x: memref<f32>) -> f32 {
  %0 = memref.load %x[] {invariant = true} : memref<f32>
  %1 = arith.addf %0, %0 upward fastmath<nnan> : f32
  return %1 : f32
}
