// RUN: pool-opt %s --split-input-file --pool-to-gpu --cse | FileCheck %s --check-prefix=RAW
// RUN: pool-opt %s --split-input-file --pool-to-gpu --canonicalize --cse | FileCheck %s

// What the pass leaves on the host, and around each kernel. The kernels themselves are shown in
// Strategies/, and the errors in unsupported.mlir. Constants are matched by the names that the
// printer gives them, such as %c3.

// A pooling becomes a launch over flat arrays of words, with a numbered name. The argument that it
// writes to is marked.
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

// A copy is an elementwise op. A dynamic size is checked on the host. Workgroups beyond 65535 wrap
// onto the grid's second axis, and those past the end do nothing.
// CHECK-LABEL: func.func @copy(
// CHECK:       %[[FITS:.+]] = arith.cmpi sle, %{{.+}}, %c1073741824 :
// CHECK:       pool.check %[[FITS]], "{{.*}}[gpu-limit] expected at most 2^30 elements in an array on a GPU
// CHECK:       %[[WIDTH:.+]] = arith.minsi %{{[a-z0-9]+}}, %c65535 :
// CHECK:       %[[HEIGHT:.+]] = arith.divui %{{.+}}, %c65535 :
// CHECK:       gpu.launch blocks(%[[X:[a-z0-9]+]], %[[Y:[a-z0-9]+]], %{{[a-z0-9]+}}) in (%{{[a-z0-9]+}} = %[[WIDTH]], %{{[a-z0-9]+}} = %[[HEIGHT]],
// CHECK-DAG:   %[[ROW:.+]] = arith.muli %[[Y]], %c65535 :
// CHECK-DAG:   %[[GROUP:.+]] = arith.addi %[[X]], %[[ROW]] :
// CHECK-DAG:   %[[HAS_WORK:.+]] = arith.cmpi slt, %[[GROUP]], %{{[0-9]+}} :
// CHECK:       scf.if %[[HAS_WORK]] {
// CHECK:       %[[VECTOR:.+]] = memref.load %{{.+}} : memref<?xvector<4xi32>>
// CHECK:       memref.store %[[VECTOR]],
func.func @copy(%x: memref<?xf32>, %y: memref<?xf32>) {
  memref.copy %x, %y : memref<?xf32> to memref<?xf32>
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

// A window that is known only at run time is checked against the limits of 32-bit offsets, and the
// loop over it against the device's limit on iterations.
// CHECK-LABEL: func.func @run_time_window(
// CHECK-DAG:   %[[FITS:.+]] = arith.cmpi sle, %arg2, %c268435456 :
// CHECK-DAG:   pool.check %[[FITS]], "{{.*}}[gpu-limit] expected pads, strides, dilations and dilated windows of at most 2^28
// CHECK-DAG:   %[[TAPS:.+]] = arith.minsi %arg2, %c100000 :
// CHECK-DAG:   %[[CHUNKS:.+]] = arith.divui %[[TAPS]], %c2048 :
// CHECK-DAG:   %[[CHUNK_STEPS:.+]] = arith.muli %[[CHUNKS]], %c2 :
// CHECK-DAG:   %[[ALL:.+]] = arith.addi %[[TAPS]], %[[CHUNK_STEPS]] :
// CHECK-DAG:   %[[STEPS:.+]] = arith.addi %[[ALL]], %c3 :
// CHECK-DAG:   %[[LIMIT:.+]] = pool.max_loop_steps
// CHECK-DAG:   %[[IS_SHORT:.+]] = arith.cmpi sle, %[[STEPS]], %[[LIMIT]] :
// CHECK:       pool.check %[[IS_SHORT]], "a thread may need {} loop iterations, but the device stops after {}"
// CHECK:       gpu.launch
func.func @run_time_window(%x: memref<100000xi32>, %y: memref<4xi32>, %window: index) {
  pool.reduce_window <addi> ins(%x : memref<100000xi32>) outs(%y : memref<4xi32>) dims [0]
      window [%window] strides [1] dilations [1] pads [0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = direct, block = [1, 1, 1], threads = 4>}
  return
}

// -----

// Each result needs an allocation of its own. The first has one. The same buffer again, and an
// argument, are copied.
// CHECK-LABEL: func.func @results(
// CHECK:       %[[OWN:.+]] = memref.alloc()
// CHECK:       %[[AGAIN:.+]] = memref.alloc()
// CHECK:       gpu.launch {{.*}} function(@kernel0)
// CHECK:       %[[ARGUMENT:.+]] = memref.alloc()
// CHECK:       gpu.launch {{.*}} function(@kernel1)
// CHECK:       return %[[OWN]], %[[AGAIN]], %[[ARGUMENT]] :
func.func @results(%x: memref<8xf32>) -> (memref<8xf32>, memref<8xf32>, memref<8xf32>) {
  %y = memref.alloc() : memref<8xf32>
  return %y, %y, %x : memref<8xf32>, memref<8xf32>, memref<8xf32>
}

// -----

// An op without outputs needs no launch.
// CHECK-LABEL: func.func @empty(
// CHECK-NOT:   gpu.launch
// CHECK:       return
func.func @empty(%x: memref<0xf32>, %y: memref<0xf32>) {
  memref.copy %x, %y : memref<0xf32> to memref<0xf32>
  return
}
