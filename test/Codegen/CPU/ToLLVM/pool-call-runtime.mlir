// RUN: pool-opt %s --pool-call-runtime --split-input-file | FileCheck %s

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
