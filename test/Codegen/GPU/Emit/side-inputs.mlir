// RUN: pool-opt %s --split-input-file --pool-to-gpu --pool-bind-words=max-bindings=8 --canonicalize --cse | FileCheck %s

// How a kernel loads the side inputs of a pooling.

// The residual is loaded at the input's offset, in the widest unit for its own type. The scale is
// the same for all taps, so its vector of channels is loaded before the loop.
// CHECK-LABEL: func.func @residual_and_table(
// CHECK-DAG:   %[[X:.+]] = pool.words %arg0 : memref<40x4xi32> to memref<?xvector<2xi32>>
// CHECK-DAG:   %[[RESIDUAL:.+]] = pool.words %arg1 : memref<40x4xi16> to memref<?xi32>
// CHECK-DAG:   %[[SCALE:.+]] = pool.words %arg2 : memref<1x4xi32> to memref<?xvector<2xi32>>
// CHECK:       scf.if
// CHECK-DAG:   %[[CHANNEL:.+]] = arith.muli %{{.+}}, %c2 :
// CHECK-DAG:   %[[PAIR:.+]] = arith.divui %[[CHANNEL]], %c2 :
// CHECK-DAG:   %[[SCALES:.+]] = memref.load %[[SCALE]][%[[PAIR]]]
// CHECK-DAG:   %[[SCALE0:.+]] = vector.extract %[[SCALES]][0]
// CHECK-DAG:   %[[SCALE1:.+]] = vector.extract %[[SCALES]][1]
// CHECK:       scf.for
// CHECK-DAG:   %[[XS:.+]] = memref.load %[[X]][%[[WORD:.+]]] :
// CHECK-DAG:   memref.load %[[RESIDUAL]][%[[WORD]]]
// CHECK-DAG:   %[[X0:.+]] = vector.extract %[[XS]][0]
// CHECK-DAG:   %[[X1:.+]] = vector.extract %[[XS]][1]
// CHECK-DAG:   arith.muli %[[X0]], %[[SCALE0]] :
// CHECK-DAG:   arith.muli %[[X1]], %[[SCALE1]] :
// CHECK-NOT:   memref.load
// CHECK:       return
func.func @residual_and_table(%x: memref<40x4xi32>, %residual: memref<40x4xi16>,
                              %scale: memref<1x4xi32>, %y: memref<1x4xi32>) {
  pool.reduce_window <maxsi> ins(%x, %residual, %scale : memref<40x4xi32>, memref<40x4xi16>, memref<1x4xi32>)
      outs(%y : memref<1x4xi32>) dims [0] window [40] strides [1] dilations [1] pads [0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = direct, block = [1, 1, 2], threads = 16>}
      prologue {
      ^bb0(%tap: i32, %other: i16, %factor: i32):
        %scaled = arith.muli %tap, %factor : i32
        %wide = arith.extsi %other : i16 to i32
        %sum = arith.addi %scaled, %wide : i32
        pool.yield %sum : i32
      }
  return
}

// -----

// A block of two rows that are not pooled needs the table's element for each. One element serves
// the whole vector of columns.
// CHECK-LABEL: func.func @table_differs_in_block(
// CHECK-DAG:   %[[X:.+]] = pool.words %arg0 : memref<6x4xi32> to memref<?xvector<4xi32>>
// CHECK-DAG:   %[[TABLE:.+]] = pool.words %arg1 : memref<6x1xi32> to memref<?xi32>
// CHECK:       scf.if
// CHECK-DAG:   %[[ROW0:.+]] = arith.muli %{{.+}}, %c2 :
// CHECK-DAG:   %[[ROW1:.+]] = arith.addi %[[ROW0]], %c1 :
// CHECK-DAG:   memref.load %[[TABLE]][%[[ROW0]]]
// CHECK-DAG:   memref.load %[[TABLE]][%[[ROW1]]]
// CHECK-NOT:   memref.load %[[TABLE]]
// CHECK:       return
func.func @table_differs_in_block(%x: memref<6x4xi32>, %table: memref<6x1xi32>, %y: memref<6x2xi32>) {
  pool.reduce_window <maxsi> ins(%x, %table : memref<6x4xi32>, memref<6x1xi32>)
      outs(%y : memref<6x2xi32>) dims [1] window [2] strides [2] dilations [1] pads [0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = direct, block = [2, 2, 1], threads = 16>}
      prologue {
      ^bb0(%tap: i32, %factor: i32):
        %scaled = arith.muli %tap, %factor : i32
        pool.yield %scaled : i32
      }
  return
}

// -----

// The block of 4 rows reaches past the 3 that exist. A thread without an output loads the table's
// first row. The weights differ along the window, and are loaded in the loop.
// CHECK-LABEL: func.func @shared_window(
// CHECK-DAG:   %[[TABLE:.+]] = pool.words %arg1 : memref<3x1xi32> to memref<?xi32>
// CHECK-DAG:   %[[WEIGHTS:.+]] = pool.words %arg2 : memref<1x64xi32> to memref<?xvector<4xi32>>
// CHECK:       gpu.launch
// CHECK:       %[[EXISTS:.+]] = arith.cmpi slt, %[[ROW:.+]], %c3 :
// CHECK:       %[[PLACE:.+]] = arith.select %[[EXISTS]], %[[ROW]], %c0 :
// CHECK-NEXT:  memref.load %[[TABLE]][%[[PLACE]]]
// CHECK:       scf.for %[[LOAD:[a-z0-9]+]] =
// CHECK-DAG:   %[[COLUMN:.+]] = arith.muli %[[LOAD]], %c4 :
// CHECK-DAG:   %[[WORD:.+]] = arith.divui %[[COLUMN]], %c4 :
// CHECK-DAG:   memref.load %[[WEIGHTS]][%[[WORD]]]
func.func @shared_window(%x: memref<3x64xi32>, %table: memref<3x1xi32>, %weights: memref<1x64xi32>,
                         %y: memref<3x1xi32>) {
  pool.reduce_window <addi> ins(%x, %table, %weights : memref<3x64xi32>, memref<3x1xi32>, memref<1x64xi32>)
      outs(%y : memref<3x1xi32>) dims [1] window [64] strides [1] dilations [1] pads [0, 0]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = workgroup, block = [4, 1, 1], threads = 16>}
      prologue {
      ^bb0(%tap: i32, %shift: i32, %weight: i32):
        %shifted = arith.subi %tap, %shift : i32
        %weighted = arith.muli %shifted, %weight : i32
        pool.yield %weighted : i32
      }
  return
}

// -----

// With pads as large as the window, the input may be empty. Its buffer still has a word to load.
// CHECK-LABEL: func.func @may_be_empty(
// CHECK:       %[[HAS_ROWS:.+]] = arith.cmpi sgt, %dim, %c0 :
// CHECK:       %[[X:.+]] = pool.words %arg0
// CHECK:       gpu.launch
// CHECK:       %[[PLACE:.+]] = arith.select %[[HAS_ROWS]], %{{.+}}, %c0 :
// CHECK-NEXT:  memref.load %[[X]][%[[PLACE]]]
func.func @may_be_empty(%x: memref<?x64xi32>, %y: memref<2x64xi32>) {
  pool.reduce_window <addi> ins(%x : memref<?x64xi32>) outs(%y : memref<2x64xi32>) dims [0]
      window [1] strides [1] dilations [1] pads [1, 1]
      {pool.gpu_schedule = #pool.gpu_schedule<strategy = direct, block = [1, 1, 1], threads = 128>}
  return
}
