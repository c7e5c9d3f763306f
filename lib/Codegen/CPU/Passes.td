// The internal passes on the way from vector code to the LLVM dialect.

#ifndef POOL_CODEGEN_CPU_PASSES
#define POOL_CODEGEN_CPU_PASSES

include "mlir/Pass/PassBase.td"

def ExpandMemRefPass : Pass<"pool-expand-memref"> {
  let summary = "Internal. Rewrites the memref ops that upstream lowers badly";
  let description = [{
    A copy of a strided memref becomes a `linalg.copy`. An expansion to several dynamic
    sizes becomes a `memref.reinterpret_cast`.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect"];
}

def StoreBFloat16AsBitsPass : Pass<"pool-store-bf16-as-bits"> {
  let summary = "Internal. Changes bf16 values to i16, in the LLVM dialect";
  let description = [{
    LLVM would otherwise call a conversion function that few systems have, even to move
    a bf16. A function that still does arithmetic on bf16 is left alone.
  }];
}

def CallRuntimePass : Pass<"pool-call-runtime", "::mlir::ModuleOp"> {
  let summary = "Internal. Hands tasks, checks and allocations to the runtime";
  let description = [{
    A call of a task goes to the thread pool. In an entry point, a failed check or
    allocation returns a status. Each function gets stack probes, and an op that is not
    in the LLVM dialect by now is an error.
  }];
  let options = [
    Option<"threads", "threads", "bool", "true", "Run tasks on the thread pool">
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def FitCpuCostPass : Pass<"pool-fit-cpu-cost"> {
  let summary = "Internal. Fits the weights of the CPU's cost model to measured times";
  let description = [{
    Reads the attribute `fit.timings` of each `pool.reduce_window`: a list of pairs of a
    complete schedule and its time. Emits a remark for each weight that should change.
    `benchmarks/tuning.py --fit` measures those times, and applies the result.
  }];
  let options = [
    Option<"isa", "isa", "std::string", [{"host"}], "The instruction set that was timed">
  ];
}

#endif // POOL_CODEGEN_CPU_PASSES
