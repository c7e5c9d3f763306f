// A kernel in f64 compiles to SPIR-V only if the module's target has that type, and never to Metal.
// After a refusal, nothing is written.

// RUN: rm -rf %t
// RUN: sed 's/, Float64//' %s | not pool-compile - --target spirv -o %t 2>&1 | FileCheck %s --check-prefix=SPIRV
// SPIRV: error: {{.*}}needs f64
// RUN: not pool-compile %s --target metal -o %t 2>&1 | FileCheck %s --check-prefix=METAL
// METAL: error: this needs f64, which Metal lacks
// RUN: not ls %t

// RUN: pool-compile %s --target spirv -o %t
// RUN: FileCheck %s --input-file %t/manifest.json
// CHECK: "Float64"

module attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, Int64, Float64], []>, #spirv.resource_limits<>>} {
  func.func @double(%x: tensor<4xf64>) -> tensor<4xf64> {
    %y = arith.addf %x, %x : tensor<4xf64>
    return %y : tensor<4xf64>
  }
}
