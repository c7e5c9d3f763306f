// The internal passes that make a whole program ready to compile and to call.

#ifndef POOL_PROGRAM_PASSES
#define POOL_PROGRAM_PASSES

include "mlir/Pass/PassBase.td"

def LowerAffineInCalleesPass : Pass<"pool-lower-affine-in-callees", "::mlir::ModuleOp"> {
  let summary = "Internal. Lowers the affine ops that keep a function from being inlined";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def AvoidUpstreamFaultsPass : Pass<"pool-avoid-upstream-faults"> {
  let summary = "Internal. Lowers the ops that upstream would fold wrongly or crash on";
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::pool::PoolDialect"];
}

def DecomposePass : Pass<"pool-decompose"> {
  let summary = "Internal. Rewrites ops such as `linalg.softmax` to generics";
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::pool::PoolDialect"];
}

def ExposeFailuresPass : Pass<"pool-expose-failures"> {
  let summary = "Internal. Moves what may fail out of a core op, whose kernel cannot report it";
  let options = [
    Option<"lookups", "lookups", "bool", "true",
           "Also move reads that may be out of range, and not only divisions">
  ];
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::pool::PoolDialect"];
}

def AssumeNoOverlapPass : Pass<"pool-assume-no-overlap"> {
  let summary = "Internal. Removes the tests for overlap, where the caller rules it out";
}

def RecordSignaturesPass : Pass<"pool-record-signatures", "::mlir::ModuleOp"> {
  let summary = "Internal. Keeps the type of each public function for its manifest";
  let dependentDialects = ["::mlir::pool::PoolDialect"];
}

def CreateEntryPointsPass : Pass<"pool-create-entry-points", "::mlir::ModuleOp"> {
  let summary = "Internal. Gives each public function its two entry points";
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::pool::PoolDialect", "::mlir::vector::VectorDialect"
  ];
}

def BufferizePass : Pass<"pool-bufferize", "::mlir::ModuleOp"> {
  let summary = "Internal. Bufferizes without ever writing to a tensor argument";
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"
  ];
}

def ElideResultCopiesPass : Pass<"pool-elide-result-copies"> {
  let summary = "Internal. Computes an entry point's results straight in the caller's buffers";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect"];
}

def OutlineTasksPass : Pass<"pool-outline-tasks", "::mlir::ModuleOp"> {
  let summary = "Internal. Moves each parallel loop into a function of its own";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::pool::PoolDialect"
  ];
}

def DeallocatePass : Pass<"pool-deallocate", "::mlir::ModuleOp"> {
  let summary = "Internal. Frees the buffers that `--pool-bufferize` allocated";
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}

#endif // POOL_PROGRAM_PASSES
