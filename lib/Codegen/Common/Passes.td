// The internal passes that the CPU and the GPU pipelines share.

#ifndef POOL_CODEGEN_COMMON_PASSES
#define POOL_CODEGEN_COMMON_PASSES

include "mlir/Pass/PassBase.td"

def LowerTypesPass : Pass<"pool-lower-types"> {
  let summary = "Internal. Makes shapes vectors, and integers signless";
  let options = [
    Option<"signless", "signless", "bool", "true", "Whether to change integers too">
  ];
  let dependentDialects = ["::mlir::pool::PoolDialect", "::mlir::vector::VectorDialect"];
}

def CheckDivisorsPass : Pass<"pool-check-divisors"> {
  let summary = "Internal. Refuses affine expressions that divide by zero or less";
}

def CheckRanksPass : Pass<"pool-check-ranks"> {
  let summary = "Internal. Refuses ranks that would take too long to compile";
}

def ExpandArithPass : Pass<"pool-expand-arith"> {
  let summary = "Internal. Expands narrow float conversions and rounded divisions";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::vector::VectorDialect"
  ];
}

def InsertChecksPass : Pass<"pool-insert-checks"> {
  let summary = "Internal. Checks at run time what would otherwise be undefined";
  let options = [
    Option<"bufferized", "bufferized", "bool", "false",
           "The second run: check views and copies, and every access to a buffer again">,
    Option<"forGpu", "for-gpu", "bool", "false",
           "Put no loop on the host, and check that each index fits in 32 bits">
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::pool::PoolDialect", "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

def LowerChecksPass : Pass<"pool-lower-checks"> {
  let summary = "Internal. Makes checks abort, but not those in entry points";
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::pool::PoolDialect"
  ];
}

#endif // POOL_CODEGEN_COMMON_PASSES
