// RUN: pool-opt %s --pool-store-bf16-as-bits | FileCheck %s

// The signature stays, and the values become i16.
// CHECK-LABEL: @moves(%arg0: !llvm.ptr, %arg1: bf16, %arg2: i1)
// CHECK: %[[BITS:.*]] = llvm.bitcast %arg1 : bf16 to i16
// CHECK: %[[LOADED:.*]] = llvm.load %arg0 : !llvm.ptr -> i16
// CHECK: llvm.select %arg2, %[[LOADED]], %[[BITS]] : i1, i16
// CHECK: llvm.store %{{.*}}, %arg0 : i16
llvm.func @moves(%address: !llvm.ptr, %other: bf16, %keeps: i1) {
  %x = llvm.load %address : !llvm.ptr -> bf16
  %y = llvm.select %keeps, %x, %other : i1, bf16
  llvm.store %y, %address : bf16, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @computes
// CHECK-NEXT: llvm.load %arg0 : !llvm.ptr -> bf16
llvm.func @computes(%address: !llvm.ptr) {
  %x = llvm.load %address : !llvm.ptr -> bf16
  %y = llvm.fadd %x, %x : bf16
  llvm.store %y, %address : bf16, !llvm.ptr
  llvm.return
}
