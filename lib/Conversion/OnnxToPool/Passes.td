// The pass that lowers the ops of OnnxOps.td.

#ifndef POOL_ONNX_PASSES
#define POOL_ONNX_PASSES

include "mlir/Pass/PassBase.td"

def OnnxToPoolPass : Pass<"onnx-to-pool"> {
  let summary = "Internal. Lowers the `pool_onnx` ops to front ops, reshapes and linalg";
  let description = [{
    Python's ONNX backend writes a front op for each operator that matches one,
    and an op of the `pool_onnx` dialect for each that does not. The JIT and
    `pool-compile` run this pass right after parsing, so no pipeline sees those.
  }];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::pool::PoolDialect"
  ];
}

#endif // POOL_ONNX_PASSES
