// RUN: pool-opt %s --pool-choose-cpu-schedule=isa=avx2 --cse | FileCheck %s

// Bufferization may give an op strided views that its schedule cannot take.

// A schedule from the user still runs, on row-major copies.
// CHECK-LABEL: func.func @copied(
// CHECK:      %[[X:.*]] = memref.alloc() {bufferization.manual_deallocation} : memref<9xf32>
// CHECK-NEXT: memref.copy %arg0, %[[X]]
// CHECK-NEXT: %[[Y:.*]] = memref.alloc() {bufferization.manual_deallocation} : memref<7xf32>
// CHECK-NEXT: pool.reduce_window <addf> ins(%[[X]] : {{.*}} outs(%[[Y]] : {{.*}} along = columns
// CHECK-NEXT: memref.dealloc %[[X]] {bufferization.manual_deallocation}
// CHECK-NEXT: memref.copy %[[Y]], %arg1
// CHECK-NEXT: memref.dealloc %[[Y]] {bufferization.manual_deallocation}
func.func @copied(%x: memref<9xf32, strided<[2]>>, %y: memref<7xf32, strided<[3]>>) {
  pool.reduce_window <addf> ins(%x : memref<9xf32, strided<[2]>>) outs(%y : memref<7xf32, strided<[3]>>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = columns>}
  return
}

// With `accumulate`, the output is copied in as well. A row-major input is not copied.
// CHECK-LABEL: func.func @copied_both_ways(
// CHECK:      %[[Y:.*]] = memref.alloc()
// CHECK-NEXT: memref.copy %arg1, %[[Y]]
// CHECK-NEXT: pool.reduce_window <addf> ins(%arg0 : {{.*}} outs(%[[Y]] :
// CHECK-NEXT: memref.copy %[[Y]], %arg1
func.func @copied_both_ways(%x: memref<9xf32>, %y: memref<7xf32, strided<[3]>>) {
  pool.reduce_window <addf> ins(%x : memref<9xf32>) outs(%y : memref<7xf32, strided<[3]>>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0] accumulate
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = columns>}
  return
}

// No copy is made if the schedule can be completed to suit the view.
// CHECK-LABEL: func.func @in_place(
// CHECK-NEXT: pool.reduce_window <addf> ins(%arg0 : {{.*}} along = channels
func.func @in_place(%x: memref<9xf32, strided<[2]>>, %y: memref<7xf32>) {
  pool.reduce_window <addf> ins(%x : memref<9xf32, strided<[2]>>) outs(%y : memref<7xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct>}
  return
}

// A schedule that the pass chose itself is chosen again instead.
// CHECK-LABEL: func.func @chosen_again(
// CHECK-NEXT: pool.reduce_window <addf> ins(%arg0 : {{.*}} along = channels, {{.*}} pool.schedule_chosen}
func.func @chosen_again(%x: memref<9xf32, strided<[2]>>, %y: memref<7xf32>) {
  pool.reduce_window <addf> ins(%x : memref<9xf32, strided<[2]>>) outs(%y : memref<7xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = columns, lanes = 8, tile = [0, 0, 0]>,
       pool.schedule_chosen}
  return
}
