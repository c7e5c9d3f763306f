// Ops for transform dialect scripts.

#ifndef POOL_TRANSFORM_OPS
#define POOL_TRANSFORM_OPS

include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/MatchInterfaces.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def MatchPoolingOp : Op<Transform_Dialect, "pool.match", [
    MatchOpInterface, MemoryEffectsOpInterface, SingleOpMatcher]> {
  let summary = "Matches a linalg op that is a pooling";
  let description = [{
    Gives the input's pooled dimensions, and their strides and dilations. On any
    other op it fails silenceably, with the reason.
  }];
  let arguments = (ins TransformHandleTypeInterface:$operand_handle);
  let results = (outs TransformParamTypeInterface:$dims,
                      TransformParamTypeInterface:$strides,
                      TransformParamTypeInterface:$dilations);
  let assemblyFormat = "$operand_handle attr-dict `:` functional-type(operands, results)";
  let extraClassDeclaration = SingleOpMatcher.extraDeclaration;
}

class Pool_RewriteOp<string name, string target>
    : Op<Transform_Dialect, "pool." # name, [FunctionalStyleTransformOpTrait,
        MemoryEffectsOpInterface, TransformEachOpTrait, TransformOpInterface]> {
  let description = [{
    Consumes the handle, and returns one to the new ops. Where an op cannot be
    rewritten it fails silenceably, with the reason.
  }];
  let arguments = (ins TransformHandleTypeInterface:$target);
  let results = (outs TransformHandleTypeInterface:$transformed);
  let assemblyFormat = "$target attr-dict `:` functional-type(operands, results)";
  let extraClassDeclaration =
      "::mlir::DiagnosedSilenceableFailure applyToOne(TransformRewriter &rewriter, " #
      target # " op, ApplyToEachResultList &results, TransformState &state);";
}

def SpecializePoolingOp : Pool_RewriteOp<"specialize", "::mlir::linalg::GenericOp"> {
  let summary = "Rewrites generics to named linalg pooling ops";
}

def ConvertPoolingOp : Pool_RewriteOp<"convert", "::mlir::linalg::LinalgOp"> {
  let summary = "Rewrites linalg ops to `pool.reduce_window`";
}

#endif // POOL_TRANSFORM_OPS
