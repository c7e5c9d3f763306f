// RUN: pool-opt %s --split-input-file --pool-to-gpu --pool-bind-words --cse | FileCheck %s --check-prefix=RAW
// RUN: pool-opt %s --split-input-file --pool-to-gpu --pool-bind-words --canonicalize --cse | FileCheck %s

// A launch gets flat arrays of words, and a numbered name.
// CHECK-LABEL: func.func @pooling(
// CHECK-SAME:  %arg0: memref<600xf32>, %arg1: memref<300xf32> {pool.written})
// CHECK-DAG:   %[[IN:.+]] = pool.words %arg0 : memref<600xf32> to memref<?xi32>
// CHECK-DAG:   %[[OUT:.+]] = pool.words %arg1 : memref<300xf32> to memref<?xi32>
// CHECK:       gpu.launch blocks(%[[GROUP:[a-z0-9]+]], {{[^=]*}} = %c3, {{[^=]*}} = %c1, {{[^=]*}} = %c1)
// CHECK-SAME:  threads(%[[THREAD:[a-z0-9]+]], {{[^=]*}} = %c128,
// CHECK-SAME:  module(@kernel0) function(@kernel0)
// CHECK-DAG:   %[[BASE:.+]] = arith.muli %[[GROUP]], %c128 :
// CHECK-DAG:   %[[OUTPUT:.+]] = arith.addi %[[BASE]], %[[THREAD]] :
// CHECK-DAG:   %[[EXISTS:.+]] = arith.cmpi slt, %[[OUTPUT]], %c300 :
// CHECK:       scf.if %[[EXISTS]] {
// CHECK-COUNT-2: memref.load %[[IN]]
// CHECK:       arith.addf
// CHECK:       memref.store %{{.+}}, %[[OUT]][%[[OUTPUT]]]
// CHECK-NOT:   pool.reduce_window
func.func @pooling(%x: memref<600xf32>, %y: memref<300xf32>) {
  pool.reduce_window <addf> ins(%x : memref<600xf32>) outs(%y : memref<300xf32>) dims [0]
      window [2] strides [2] dilations [1] pads [0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = direct, block = [1, 1, 1], threads = 128>}
  return
}

// -----

// A kernel takes only words from the host: an f64 is split before the launch, and put together
// inside. Constants are copied in. Canonicalization would undo both, so the pipeline outlines first.
// RAW-LABEL: func.func @scalars(
// RAW:       %[[BITS:.+]] = arith.bitcast %arg0 : f64 to i64
// RAW:       %[[LOW:.+]] = arith.trunci %[[BITS]] : i64 to i32
// RAW:       %[[SHIFTED:.+]] = arith.shrui %[[BITS]], %c32_i64
// RAW:       %[[HIGH:.+]] = arith.trunci %[[SHIFTED]] : i64 to i32
// RAW:       gpu.launch
// RAW:       %[[WIDE_HIGH:.+]] = arith.extui %[[HIGH]] : i32 to i64
// RAW:       %[[UPPER:.+]] = arith.shli %[[WIDE_HIGH]], %c32_i64
// RAW:       %[[LOWER:.+]] = arith.extui %[[LOW]] : i32 to i64
// RAW:       arith.ori %[[UPPER]], %[[LOWER]] : i64
// RAW-NOT:   %arg0
// RAW:       gpu.terminator
func.func @scalars(%value: f64, %y: memref<8xf64>) {
  linalg.fill ins(%value : f64) outs(%y : memref<8xf64>)
  return
}

// -----

// A byte is stored by two atomics, since the rest of its word belongs to other threads. Workgroup
// memory becomes an allocation of words with a storage class.
// CHECK-LABEL: func.func @bytes_and_workgroup_memory(
// CHECK:       gpu.launch
// CHECK-NOT:   workgroup(
// CHECK:       memref.alloc() : memref<8xi32, #spirv.storage_class<Workgroup>>
// CHECK:       memref.atomic_rmw andi
// CHECK:       memref.atomic_rmw ori
func.func @bytes_and_workgroup_memory(%x: memref<63xi8>, %y: memref<1xi8>) {
  pool.reduce_window <maxsi> ins(%x : memref<63xi8>) outs(%y : memref<1xi8>) dims [0] bins
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = workgroup, block = [1, 1, 1], threads = 8>}
  return
}

// -----

// With narrow types, a single byte is loaded and stored as it is, also in workgroup memory.
// CHECK-LABEL: func.func @narrow_types(
// CHECK-DAG:   %[[IN:.+]] = pool.words %arg0 : memref<63xi8> to memref<?xi8>
// CHECK-DAG:   %[[OUT:.+]] = pool.words %arg1 : memref<1xi8> to memref<?xi8>
// CHECK:       memref.alloc() : memref<8xi16, #spirv.storage_class<Workgroup>>
// CHECK:       memref.load %[[IN]]
// CHECK-NOT:   memref.atomic_rmw
// CHECK:       memref.store %{{.+}}, %[[OUT]]
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3,
    [Shader, Int8, Int16, StorageBuffer8BitAccess, StorageBuffer16BitAccess], []>, #spirv.resource_limits<>>} {
  func.func @narrow_types(%x: memref<63xi8>, %y: memref<1xi8>) {
    pool.reduce_window <maxsi> ins(%x : memref<63xi8>) outs(%y : memref<1xi8>) dims [0] bins
        {pool.gpu_schedule = #pool.gpu_schedule<strategy = workgroup, block = [1, 1, 1], threads = 8>}
    return
  }
}
