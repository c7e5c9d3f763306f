// The examples of docs/linalg.md.

// RUN: pool-matcher-example %examples/average.mlir | FileCheck %s --check-prefix=MATCHER
// MATCHER: no pooling: its body does not combine the output with an input
// MATCHER-NEXT: addf, dimension 1 with stride 1, dimension 2 with stride 1

// RUN: pool-opt %examples/average.mlir --pool-specialize-linalg | FileCheck %s --check-prefix=NAMED
// NAMED: linalg.pooling_nhwc_sum

// RUN: pool-opt %examples/average.mlir --linalg-to-pool \
// RUN:   | FileCheck %s --check-prefix=CORE --implicit-check-not=linalg. --implicit-check-not=tensor.pad
// CORE: pool.reduce_window <addf> ins(%arg0 {{.*}} pads [1, 1, 1, 1]
// CORE: arith.divf
// CORE: arith.maximumf

// Only the result is allocated.
// RUN: pool-opt %examples/average.mlir --pool-lower-to-cpu \
// RUN:   | FileCheck %s --check-prefix=CPU --implicit-check-not="call @malloc"
// CPU: llvm.call @malloc

// RUN: pool-opt %examples/stem.mlir --pool-to-linalg | mlir-opt | FileCheck %s --check-prefix=LINALG
// LINALG: tensor.pad
// LINALG: linalg.pooling_nhwc_max

// RUN: pool-opt %examples/stem.mlir --pool-to-tosa | FileCheck %s --check-prefix=TOSA
// TOSA: tosa.max_pool2d {{.*}} pad = array<i64: 1, 0, 1, 0>
