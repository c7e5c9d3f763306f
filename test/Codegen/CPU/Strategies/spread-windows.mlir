// RUN: pool-opt %s --pool-to-vector=isa=avx2 --canonicalize --cse | FileCheck %s

// The gradient of a pooling in one pass: each block of outputs gathers from the windows over it.

// One window covers each block of 2 outputs, which compare its position with their own.
// CHECK-LABEL: func.func @along_channels(
// CHECK-NOT:  memref.alloc
// CHECK:      scf.for
// CHECK-DAG:    vector.load {{.*}} vector<8xi8>
// CHECK-DAG:    vector.load {{.*}} vector<8xf32>
// CHECK-COUNT-2: arith.cmpi eq, {{.*}} : vector<8x
// CHECK-COUNT-2: vector.store {{.*}} vector<8xf32>
func.func @along_channels(%dy: memref<50x8xf32>, %at: memref<50x8xi8>, %dx: memref<100x8xf32>) {
  pool.spread_windows ins(%dy : memref<50x8xf32>) indices(%at : memref<50x8xi8>) outs(%dx : memref<100x8xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
  return
}

// Without channels, the lanes are neighbouring blocks, whose outputs are then interleaved.
// CHECK-LABEL: func.func @along_blocks(
// CHECK:      scf.for
// CHECK:        vector.load {{.*}} vector<8xf32>
// CHECK:        vector.{{shuffle|interleave}}
// CHECK:        vector.store
func.func @along_blocks(%dy: memref<64xf32>, %dx: memref<128xf32>) {
  pool.spread_windows ins(%dy : memref<64xf32>) outs(%dx : memref<128xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
  return
}
