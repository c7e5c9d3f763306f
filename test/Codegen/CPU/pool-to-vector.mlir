// RUN: pool-opt %s --pool-choose-cpu-schedule=isa=avx512 --pool-to-vector=isa=avx512 --cse --canonicalize \
// RUN:   | FileCheck %s --implicit-check-not='memref.alloc(' --implicit-check-not=memref.load
// RUN: not pool-opt %s --pool-to-vector 2>&1 | FileCheck %s --check-prefix=UNSCHEDULED
// RUN: not pool-opt %s --pool-to-vector=isa=mmx 2>&1 | FileCheck %s --check-prefix=ISA

// UNSCHEDULED: needs a complete schedule
// ISA: expected the isa to be host, sse4.2, avx2, avx512 or neon, found 'mmx'

// Only the first and the last vector of a row are masked, and nothing is padded.
// CHECK-LABEL: @along_columns
// CHECK: scf.forall
// CHECK: vector.maskedload
// CHECK: vector.store
// CHECK: scf.for %{{.*}} = %c16 to %c112 step %c16
// CHECK-NOT: {{masked|scf.if|arith.select}}
// CHECK-COUNT-3: vector.load {{.*}} vector<16xf32>
// CHECK-NOT: {{masked|scf.if|arith.select}}
// CHECK: vector.store
// CHECK-NEXT: }
// CHECK: vector.maskedload
func.func @along_columns(%x: memref<199x128xf32>, %y: memref<199x128xf32>) {
  pool.reduce_window <addf> ins(%x : memref<199x128xf32>) outs(%y : memref<199x128xf32>)
      dims [1] window [3] strides [1] dilations [1] pads [1, 1]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, lanes = 16>}
  return
}

// CHECK-LABEL: @strided
// CHECK: %[[SPAN:.*]] = vector.load {{.*}} vector<32xf32>
// CHECK-NOT: vector.load
// CHECK-COUNT-2: vector.shuffle %[[SPAN]]
func.func @strided(%x: memref<9x128xf32>, %y: memref<9x64xf32>) {
  pool.reduce_window <addf> ins(%x : memref<9x128xf32>) outs(%y : memref<9x64xf32>)
      dims [1] window [2] strides [2] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, lanes = 16>}
  return
}

// A window that only the run time knows still takes whole vectors.
// CHECK-LABEL: @run_time_window
// CHECK: scf.for {{.*}} to %arg2 {{.*}} -> (vector<32xi16>)
// CHECK: vector.load {{.*}} vector<32xi16>
func.func @run_time_window(%x: memref<?x32xi16>, %y: memref<?x32xi16>, %k: index, %s: index) {
  pool.reduce_window <maxsi> ins(%x : memref<?x32xi16>) outs(%y : memref<?x32xi16>)
      dims [0] window [%k] strides [%s] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels>}
  return
}

// Each input is loaded once, and three taps each way take two additions each.
// CHECK-LABEL: @rolling
// CHECK: scf.for
// CHECK: vector.maskedload
// CHECK-NOT: vector.maskedload
// CHECK-COUNT-2: vector.shuffle
// CHECK-COUNT-4: arith.addf
// CHECK-NOT: arith.addf
// CHECK: return
func.func @rolling(%x: memref<14x14xf32>, %y: memref<14x14xf32>) {
  pool.reduce_window <addf> ins(%x : memref<14x14xf32>) outs(%y : memref<14x14xf32>)
      dims [0, 1] window [3, 3] strides [1, 1] dilations [1, 1] pads [1, 1, 1, 1]
  return
}

// CHECK-LABEL: @streamed
// CHECK: nontemporal = true
// CHECK: memref.prefetch {{.*}} write
// CHECK: llvm.fence
func.func @streamed(%x: memref<2000000x16xf32>, %y: memref<1000000x16xf32>) {
  pool.reduce_window <addf> ins(%x : memref<2000000x16xf32>) outs(%y : memref<1000000x16xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
  return
}
