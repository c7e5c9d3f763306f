// RUN: pool-opt %s --pool-lower-checks | FileCheck %s

// An ordinary function aborts. `cf.assert` cannot print the values.
// CHECK-LABEL: @ordinary
// CHECK-NEXT: cf.assert %arg0, "expected 3, found ?"
// CHECK-NEXT: memref.alloc
func.func @ordinary(%holds: i1, %found: i64, %n: index) {
  pool.check %holds, "expected 3, found {}" (%found)
  %buffer = memref.alloc(%n) : memref<?x4xf32>
  return
}

// An entry point never aborts, and checks the size of an allocation without wrapping around.
// CHECK-LABEL: @entry_point
// CHECK-NEXT: pool.check %arg0, "out of bounds"
// CHECK: arith.uitofp
// CHECK: %[[FITS:.*]] = arith.cmpf ole
// CHECK-NEXT: pool.check %[[FITS]], {{.*}} more than 2^48 elements
// CHECK-NEXT: memref.alloc
func.func @entry_point(%holds: i1, %n: index) attributes {pool.entry_point} {
  cf.assert %holds, "out of bounds"
  %buffer = memref.alloc(%n) : memref<?x4xf32>
  return
}
