// The internal passes on the way from vector code to the LLVM dialect.

#ifndef POOL_CODEGEN_CPU_PASSES
#define POOL_CODEGEN_CPU_PASSES

include "mlir/Pass/PassBase.td"

def ExpandMemRefPass : Pass<"pool-expand-memref"> {
  let summary = "Internal. Rewrites strided copies and dynamic expansions";
  let dependentDialects = ["::mlir::linalg::LinalgDialect"];
}

def StoreBFloat16AsBitsPass : Pass<"pool-store-bf16-as-bits"> {
  let summary = "Internal. Moves bf16 values as i16, in the LLVM dialect";
}

def CallRuntimePass : Pass<"pool-call-runtime", "::mlir::ModuleOp"> {
  let summary = "Internal. Hands tasks, checks and allocations to the runtime";
  let options = [
    Option<"threads", "threads", "bool", "true", "Run tasks on the thread pool">
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // POOL_CODEGEN_CPU_PASSES
