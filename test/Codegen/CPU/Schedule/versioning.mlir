// RUN: pool-opt %s --pool-choose-cpu-schedule=isa=avx2 --cse | FileCheck %s

// Where only the run time can tell which schedule is best, the op becomes versions under `scf.if`.

// If the channels turn out to be 1, 3 or at most 8, vectors lie along the columns.
// CHECK-LABEL: func.func @one_channel(
// CHECK:      %[[CHANNELS:.*]] = memref.dim %arg1, %c2
// CHECK:      %[[IS_ONE:.*]] = arith.cmpi eq, %[[CHANNELS]], %c1 :
// CHECK:      scf.if %[[IS_ONE]] {
// CHECK-NEXT:   %[[X:.*]] = memref.cast %arg0 : memref<8x8x?xf32> to memref<8x8x1xf32>
// CHECK-NEXT:   %[[Y:.*]] = memref.cast %arg1 : memref<4x4x?xf32> to memref<4x4x1xf32>
// CHECK-NEXT:   pool.reduce_window <addf> ins(%[[X]] : {{.*}} outs(%[[Y]] : {{.*}} along = columns
// CHECK-NEXT: } else {
// CHECK:        arith.cmpi eq, %[[CHANNELS]], %c3 :
// CHECK:          pool.reduce_window <addf> ins(%{{.*}} : memref<8x8x3xf32>) {{.*}} along = columns
// CHECK:          arith.cmpi sle, %{{.*}}, %c8 :
// CHECK:            pool.reduce_window <addf> ins(%arg0 : {{.*}} separable, along = columns
// CHECK-NEXT:     } else {
// CHECK-NEXT:       pool.reduce_window <addf> ins(%arg0 : {{.*}} along = channels
func.func @one_channel(%x: memref<8x8x?xf32>, %y: memref<4x4x?xf32>) {
  pool.reduce_window <addf> ins(%x : memref<8x8x?xf32>) outs(%y : memref<4x4x?xf32>)
      dims [0, 1] window [2, 2] strides [2, 2] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// A cast hides 16 channels here, so a version for one channel would not be valid.
// CHECK-LABEL: func.func @channels_behind_a_cast(
// CHECK-NOT:  x1xf32
// CHECK:      return
func.func @channels_behind_a_cast(%x: memref<8x16xf32>, %y: memref<?x?xf32>) {
  %any = memref.cast %x : memref<8x16xf32> to memref<?x?xf32>
  pool.reduce_window <addf> ins(%any : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
      dims [0] window [2] strides [2] dilations [1] pads [0, 0]
  return
}

// If there turns out to be one bin, the op is a global pooling. The input keeps its size.
// CHECK-LABEL: func.func @one_bin(
// CHECK:      %[[BINS:.*]] = memref.dim %arg1, %c1
// CHECK:      %[[IS_ONE:.*]] = arith.cmpi eq, %[[BINS]], %c1 :
// CHECK:      scf.if %[[IS_ONE]] {
// CHECK-NEXT:   %[[Y:.*]] = memref.cast %arg1 : memref<4x?xf32> to memref<4x1xf32>
// CHECK-NEXT:   pool.reduce_window <addf> ins(%arg0 : {{.*}} outs(%[[Y]] : {{.*}}<strategy = reduce
// CHECK-NEXT: } else {
// With as many bins as inputs, it is elementwise.
// CHECK:        pool.reduce_window <addf> ins(%{{.*}} : memref<196xf32>) {{.*}} window [1] strides [1]
// CHECK:        pool.reduce_window <addf> ins(%arg0 : {{.*}} outs(%arg1 :
func.func @one_bin(%x: memref<4x49xf32>, %y: memref<4x?xf32>) {
  pool.reduce_window <addf> ins(%x : memref<4x49xf32>) outs(%y : memref<4x?xf32>)
      dims [1] bins
  return
}

// A run-time window along the columns shares work if the window is tall or overlaps much, and if a
// scratch row fits. Before that, each common window that the op may have gets a constant version.
// CHECK-LABEL: func.func @run_time_window_along_columns(
// CHECK-DAG:  arith.cmpi eq, %arg2, %c3 :
// CHECK-DAG:  arith.cmpi eq, %arg3, %c3 :
// CHECK-DAG:  arith.cmpi eq, %arg4, %c1 :
// CHECK:      pool.reduce_window {{.*}} window [3, 3] strides [1, 1]
// CHECK-NEXT: } else {
// CHECK-DAG:  %[[EIGHT_HEIGHTS:.*]] = arith.muli %arg2, %c8 :
// CHECK-DAG:  %[[IS_TALL:.*]] = arith.cmpi sle, %[[STRIDE:.*]], %[[EIGHT_HEIGHTS]]
// CHECK-DAG:  %[[FOUR_STRIDES:.*]] = arith.muli %[[STRIDE]], %c4 :
// CHECK-DAG:  %[[OVERLAPS:.*]] = arith.cmpi sle, %[[FOUR_STRIDES]], %arg3
// CHECK-DAG:  %[[PAYS:.*]] = arith.ori %[[IS_TALL]], %[[OVERLAPS]]
// CHECK-DAG:  %[[FITS:.*]] = arith.cmpi sgt, %{{.*}}, %c0 :
// CHECK:      %[[SHARES:.*]] = arith.andi %[[PAYS]], %[[FITS]]
// CHECK:      scf.if %[[SHARES]] {
// CHECK-NEXT:   pool.reduce_window {{.*}}<strategy = separable, along = columns
// CHECK-NEXT: } else {
// CHECK-NEXT:   pool.reduce_window {{.*}}<strategy = reduce
func.func @run_time_window_along_columns(%x: memref<64x64xf32>, %y: memref<?x?xf32>, %h: index, %w: index, %s: index) {
  pool.reduce_window <addf> ins(%x : memref<64x64xf32>) outs(%y : memref<?x?xf32>)
      dims [0, 1] window [%h, %w] strides [1, %s] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// A run-time window along the channels shares work if at least 16 windows contain each input.
// CHECK-LABEL: func.func @run_time_window_along_channels(
// CHECK:      } else {
// CHECK-DAG:  %[[PAYS:.*]] = arith.cmpi sge, %{{.*}}, %c16 :
// CHECK-DAG:  %[[FITS:.*]] = arith.cmpi sle, %{{.*}}, %c4194304 :
// CHECK:      %[[SHARES:.*]] = arith.andi %[[PAYS]], %[[FITS]]
// CHECK:      scf.if %[[SHARES]] {
// CHECK-NEXT:   pool.reduce_window {{.*}}<strategy = blocked
// CHECK-NEXT: } else {
// CHECK-NEXT:   pool.reduce_window {{.*}}<strategy = direct
func.func @run_time_window_along_channels(%x: memref<64x64x32xf32>, %y: memref<?x?x32xf32>, %h: index, %w: index) {
  pool.reduce_window <addf> ins(%x : memref<64x64x32xf32>) outs(%y : memref<?x?x32xf32>)
      dims [0, 1] window [%h, %w] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0]
  return
}

// On tensors, an op gets a single schedule that runs any window.
// CHECK-LABEL: func.func @on_tensors(
// CHECK-NOT:  scf.if
// CHECK:      pool.reduce_window {{.*}}<strategy = {{direct|reduce}}
func.func @on_tensors(%x: tensor<64x64x32xf32>, %y: tensor<?x?x32xf32>, %h: index, %w: index)
    -> tensor<?x?x32xf32> {
  %r = pool.reduce_window <addf> ins(%x : tensor<64x64x32xf32>) outs(%y : tensor<?x?x32xf32>)
      dims [0, 1] window [%h, %w] strides [1, 1] dilations [1, 1] pads [0, 0, 0, 0] -> tensor<?x?x32xf32>
  return %r : tensor<?x?x32xf32>
}

// Up to 2^24 signed bytes sum in i32. The user's schedule goes to that version.
// CHECK-LABEL: func.func @short_sum(
// CHECK:      %[[IS_SHORT:.*]] = arith.cmpi sle, %{{.*}}, %c16777216 :
// CHECK:      scf.if %[[IS_SHORT]] {
// CHECK-NEXT:   pool.reduce_window {{.*}} lanes = 4, tile = [{{[0-9, ]*}}]>} prologue {
// CHECK:          pool.yield %{{.*}} : i32
// CHECK-NEXT:   } epilogue {
// CHECK-NEXT:   ^bb0(%[[SUM:.*]]: i32,
// CHECK-NEXT:     arith.extsi %[[SUM]] : i32 to i64
// CHECK:      } else {
// CHECK-NEXT:   pool.reduce_window {{.*}} pool.schedule_chosen
// CHECK:          pool.yield %{{.*}} : i64
func.func @short_sum(%x: memref<?x8xi8>, %y: memref<1x8xi64>, %k: index) {
  pool.reduce_window <addi> ins(%x : memref<?x8xi8>) outs(%y : memref<1x8xi64>)
      dims [0] window [%k] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 4>}
      prologue {
  ^bb0(%tap: i8):
    %wide = arith.extsi %tap : i8 to i64
    pool.yield %wide : i64
  }
  return
}
