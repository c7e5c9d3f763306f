// RUN: pool-opt %s --split-input-file --verify-diagnostics --pool-gpu-to-spirv | FileCheck %s

// The kernel stays, and a `spirv.module` joins it. The memrefs are numbered as bindings, and the
// scalars between them become push constants, both in order.
// CHECK-LABEL: gpu.module @interface
// CHECK:       gpu.func @kernel
// CHECK:       spirv.module {{.*}} Logical GLSL450
// CHECK:       spirv.GlobalVariable @{{.*}}!spirv.array<2 x i32, stride=4> [0])>, PushConstant>
// CHECK:       spirv.func @kernel(
// CHECK-SAME:  %arg0: {{.*}}StorageBuffer> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>},
// CHECK-SAME:  %arg1: {{.*}}StorageBuffer> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>})
// CHECK-SAME:  workgroup_size = [64, 1, 1]
// CHECK:       spirv.AccessChain %__push_constant_var{{.*}}, %cst0_i32{{[_0-9]*}}] :
// CHECK-NEXT:  %[[FIRST:.+]] = spirv.Load "PushConstant"
// CHECK:       spirv.AccessChain %__push_constant_var{{.*}}, %cst1_i32{{[_0-9]*}}] :
// CHECK-NEXT:  %[[SECOND:.+]] = spirv.Load "PushConstant"
// CHECK:       %[[TO:.+]] = spirv.AccessChain %arg0
// CHECK-NEXT:  spirv.Store "StorageBuffer" %[[TO]], %[[FIRST]] :
// CHECK:       %[[TO:.+]] = spirv.AccessChain %arg1
// CHECK-NEXT:  spirv.Store "StorageBuffer" %[[TO]], %[[SECOND]] :
gpu.module @interface {
  gpu.func @kernel(%x: memref<?xi32>, %first: i32, %y: memref<?xi32>, %second: i32) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %thread = gpu.thread_id x
    memref.store %first, %x[%thread] : memref<?xi32>
    memref.store %second, %y[%thread] : memref<?xi32>
    gpu.return
  }
}

// -----

// Upstream assigns the result of a loop only in its body. For a loop without iterations, the
// initial value is selected instead. That value is a vector, and SPIR-V 1.3 needs a condition for
// each of its lanes.
// CHECK-LABEL: gpu.module @empty_loop
// CHECK:       %[[BEGIN:.+]] = spirv.Load "PushConstant"
// CHECK:       %[[END:.+]] = spirv.Load "PushConstant"
// CHECK:       %[[INITIAL:.+]] = spirv.Load "StorageBuffer"
// CHECK:       spirv.mlir.loop
// CHECK:       %[[RESULT:.+]] = spirv.Load "Function"
// CHECK-NEXT:  %[[HAS_ITERATIONS:.+]] = spirv.SLessThan %[[BEGIN]], %[[END]] :
// CHECK-NEXT:  %[[LANES:.+]] = spirv.CompositeConstruct %[[HAS_ITERATIONS]], %[[HAS_ITERATIONS]] :
// CHECK-NEXT:  %[[GUARDED:.+]] = spirv.Select %[[LANES]], %[[RESULT]], %[[INITIAL]] : vector<2xi1>, vector<2xi32>
// CHECK:       spirv.Store "StorageBuffer" %{{.+}}, %[[GUARDED]] :
gpu.module @empty_loop {
  gpu.func @kernel(%x: memref<?xvector<2xi32>>, %begin: index, %end: index) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c1 = arith.constant 1 : index
    %initial = memref.load %x[%c1] : memref<?xvector<2xi32>>
    %last = scf.for %i = %begin to %end step %c1 iter_args(%v = %initial) -> vector<2xi32> {
      %twice = arith.addi %v, %v : vector<2xi32>
      scf.yield %twice : vector<2xi32>
    }
    memref.store %last, %x[%c1] : memref<?xvector<2xi32>>
    gpu.return
  }
}

// -----

// Upstream gives atomics an ordering that Vulkan forbids. They are made relaxed.
// CHECK-LABEL: gpu.module @atomics
// CHECK:       spirv.AtomicAnd <Device> <None>
// CHECK:       spirv.AtomicOr <Device> <None>
// CHECK:       spirv.AtomicSMax <Device> <None>
gpu.module @atomics {
  gpu.func @kernel(%x: memref<?xi32>, %value: i32) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %thread = gpu.thread_id x
    %0 = memref.atomic_rmw andi %value, %x[%thread] : (i32, memref<?xi32>) -> i32
    %1 = memref.atomic_rmw ori %value, %x[%thread] : (i32, memref<?xi32>) -> i32
    %2 = memref.atomic_rmw maxs %value, %x[%thread] : (i32, memref<?xi32>) -> i32
    gpu.return
  }
}

// -----

gpu.module @many_scalars {
  // expected-error @below {{needs 33 push constants for the scalars that it uses, but may have only 32}}
  gpu.func @kernel(
      %a0: i32, %a1: i32, %a2: i32, %a3: i32, %a4: i32, %a5: i32, %a6: i32, %a7: i32,
      %b0: i32, %b1: i32, %b2: i32, %b3: i32, %b4: i32, %b5: i32, %b6: i32, %b7: i32,
      %c0: i32, %c1: i32, %c2: i32, %c3: i32, %c4: i32, %c5: i32, %c6: i32, %c7: i32,
      %d0: i32, %d1: i32, %d2: i32, %d3: i32, %d4: i32, %d5: i32, %d6: i32, %d7: i32, %e: i32)
      kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

// expected-error @below {{must hold exactly one kernel}}
gpu.module @no_kernel {
}

// -----

// expected-error @below {{must hold exactly one kernel, which has a known block size}}
gpu.module @no_block_size {
  gpu.func @kernel() kernel {
    gpu.return
  }
}
