// The C example of docs/gpu.md.

// REQUIRES: vulkan
// RUN: rm -rf %t && pool-compile %examples/stem.mlir --target spirv -o %t
// RUN: env POOL_VULKAN_VALIDATE=1 POOL_VULKAN_DEVICE=llvmpipe pool-bundle-example %t | FileCheck %s
// CHECK: 0 7 7 0, in {{[0-9]+}} us on llvmpipe
