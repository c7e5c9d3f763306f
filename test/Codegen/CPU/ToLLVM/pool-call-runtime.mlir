// RUN: pool-opt %s --pool-call-runtime --split-input-file --verify-diagnostics | FileCheck %s

// Each function with a body probes its stack, and keeps its other attributes.

// CHECK: llvm.func @declared(){{$}}
llvm.func @declared()

// CHECK: llvm.func @defined() attributes {passthrough = {{\[}}["probe-stack", "inline-asm"], "cold"]}
llvm.func @defined() attributes {passthrough = ["cold"]} {
  llvm.return
}

// -----

// Windows has probes of its own.

// CHECK: llvm.func @on_windows() {
module attributes {llvm.target_triple = "x86_64-pc-windows-msvc"} {
  llvm.func @on_windows() {
    llvm.return
  }
}

// -----

// A task's captures live only during its call, so a frame does not grow with the number of tasks.

llvm.func @task(%begin: i64, %end: i64, %captured: f32) attributes {pool.tasks} {
  llvm.return
}

// CHECK-LABEL: llvm.func @caller(
// CHECK: llvm.intr.lifetime.start %[[CAPTURES:.*]] :
// CHECK-NEXT: llvm.store %{{.*}}, %[[CAPTURES]]
// CHECK-NEXT: llvm.call @poolParallelFor(%{{.*}}, %{{.*}}, %[[CAPTURES]])
// CHECK-NEXT: llvm.intr.lifetime.end %[[CAPTURES]]
llvm.func @caller(%zero: i64, %count: i64, %x: f32) {
  llvm.call @task(%zero, %count, %x) : (i64, i64, f32) -> ()
  llvm.return
}

// -----

// In an entry point, a failed check tells the runtime and returns 1. So does a failed allocation.

// CHECK: llvm.mlir.global private constant @[[MESSAGE:.*]]("found {}\00")
// CHECK-LABEL: llvm.func @entry(
// CHECK: llvm.cond_br %arg1, ^[[HOLDS:.*]], ^[[FAILS:.*]]
// CHECK: ^[[HOLDS]]:
// CHECK: %[[MEMORY:.*]] = llvm.call @poolAllocate(%arg0, %arg2)
// CHECK: llvm.icmp "ne" %[[MEMORY]]
// CHECK: llvm.call @poolFree(%arg0, %[[MEMORY]])
// CHECK: ^[[FAILS]]:
// CHECK: llvm.mlir.addressof @[[MESSAGE]]
// CHECK: llvm.call @poolFail(%arg0,
// CHECK: %[[ONE:.*]] = llvm.mlir.constant(1 : i32)
// CHECK-NEXT: llvm.return %[[ONE]]
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @entry(%call: !llvm.ptr, %holds: i1, %size: i64) -> i32 attributes {pool.entry_point} {
  pool.check %holds, "found {}" (%size)
  %memory = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.call @free(%memory) : (!llvm.ptr) -> ()
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.return %zero : i32
}

// -----

llvm.func @left_over(%x: f32) {
  // expected-error @below {{'math.erf' op has no lowering to CPU code}}
  %y = math.erf %x : f32
  llvm.return
}

// -----

// expected-error @below {{redefinition of reserved function 'poolFail' of different type}}
llvm.func @poolFail(i32)
llvm.func @entry(%call: !llvm.ptr, %holds: i1, %status: i32) -> i32 attributes {pool.entry_point} {
  pool.check %holds, "fails"
  llvm.return %status : i32
}
