// RUN: pool-opt %s --pool-choose-cpu-schedule='isa=avx2 candidates' 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARKS < %t

// With `candidates`, the pass lists the schedules for the tuner, and changes nothing. Sharing work
// pays for this window, so `direct` comes late.
// CHECK:       pool.reduce_window
// CHECK-NOT:   pool.schedule
// REMARKS:     remark: #pool.cpu_schedule<strategy = {{blocked|rolling|separable}}, along = {{[a-z]+}}, lanes = {{[0-9]+}}, tile =
// REMARKS:     remark: #pool.cpu_schedule<strategy = direct
func.func @large_window(%x: memref<64x64x16xf32>, %y: memref<50x50x16xf32>) {
  pool.reduce_window <addf> ins(%x : memref<64x64x16xf32>) outs(%y : memref<50x50x16xf32>)
      dims [0, 1] window [15, 15] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}
