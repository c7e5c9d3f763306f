// Passes that keep the IR in the pool dialect.

#ifndef POOL_TRANSFORMS_PASSES
#define POOL_TRANSFORMS_PASSES

include "mlir/Pass/PassBase.td"

def InferShapesPass : Pass<"pool-infer-shapes"> {
  let summary = "Refines the result types of pooling ops";
  let description = [{
    Gives each front op the most static type that its operands allow, seeing
    through foldable shape arithmetic, and carries that type through elementwise
    ops and casts. The result types of a function that nothing in the module
    refers to are refined too. Other users keep their types through a
    `tensor.cast`.
  }];
  let options = [
    Option<"refineFunctions", "refine-functions", "bool", "true",
           "Whether the result types of functions may change">
  ];
  let dependentDialects = ["::mlir::pool::PoolDialect"];
}

#endif // POOL_TRANSFORMS_PASSES
