// RUN: pool-opt %s | FileCheck %s --implicit-check-not=logue
// RUN: pool-opt %s --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC

// Upstream's rewriters crash when they clone an op with an empty region. So a prologue or an
// epilogue that is left out still exists, and yields its first argument. It is not printed.

// CHECK: pool.reduce_window
// GENERIC: ^bb0(%[[TAP:.*]]: f32):
// GENERIC-NEXT: "pool.yield"(%[[TAP]])
// GENERIC: ^bb0(%[[SUM:.*]]: f32, %{{.*}}: index):
// GENERIC-NEXT: "pool.yield"(%[[SUM]])
func.func @identities(%x: memref<8xf32>, %y: memref<4xf32>) {
  pool.reduce_window <addf> ins(%x : memref<8xf32>) outs(%y : memref<4xf32>) dims [0] bins
  return
}
