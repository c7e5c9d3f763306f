// RUN: pool-opt %s --pool-assume-no-overlap | FileCheck %s

func.func private @if_apart()
func.func private @if_overlapping()

// Only a branch that is marked as a test for overlap goes.
// CHECK-LABEL: @branches
// CHECK-NEXT: call @if_apart
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT: call @if_overlapping
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @branches(%apart: i1) {
  scf.if %apart {
    func.call @if_apart() : () -> ()
  } else {
    func.call @if_overlapping() : () -> ()
  } {pool.overlap_test}
  scf.if %apart {
    func.call @if_overlapping() : () -> ()
  }
  return
}
