// The parts of ONNX's pooling operators that no front op expresses directly.

#ifndef POOL_ONNX_OPS
#define POOL_ONNX_OPS

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def PoolOnnx_Dialect : Dialect {
  let name = "pool_onnx";
  let cppNamespace = "::mlir::pool::onnx";
  let summary = "Internal. What Python's ONNX backend writes besides front ops";
  let description = [{
    These ops live only between the ONNX backend and `--onnx-to-pool`. They are
    never stored, so they have no version and may change in any release. As in
    ONNX, a tensor that is pooled is (batch, channels, spatial axes...).
  }];
}

// These ops can fail at run time, so they are not speculatable. `operandsFormat`
// is the syntax between the op's name and its type.
class PoolOnnx_Op<string mnemonic, string operandsFormat>
    : Op<PoolOnnx_Dialect, mnemonic, [NoMemoryEffect]> {
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = operandsFormat # " attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

def PoolOnnx_TensorIndicesOp
    : PoolOnnx_Op<"tensor_indices", "$indices `,` $input (`column_major` $column_major^)?"> {
  let summary = "Internal. Converts the indices of `pool.max_pool` to those of ONNX's MaxPool";
  let description = [{
    `pool.max_pool` counts within each plane of `input`, and ONNX counts through
    the whole tensor. With `column_major`, the first spatial axis varies fastest
    within a plane. The index -1 of an empty window stays as it is. Only the
    sizes of `input` are read.
  }];
  let arguments = (ins RankedTensorOf<[I64]>:$indices, AnyRankedTensor:$input,
                       UnitAttr:$column_major);
}

def PoolOnnx_MaxUnpoolOp : PoolOnnx_Op<"max_unpool", [{
    $input `,` $indices (`output_shape` $output_shape^)?
    `kernel` $kernel `strides` $strides `pads` $pads
  }]> {
  let summary = "Internal. ONNX's MaxUnpool, whose indices count through the whole result";
  let description = [{
    `output_shape` holds all sizes of the result. Without it, a spatial axis of
    size `n` becomes `(n - 1) * stride + kernel` less both its pads. `pads` has
    all low pads first, and then all high pads.
  }];
  let arguments = (ins AnyRankedTensor:$input, RankedTensorOf<[I64]>:$indices,
                       Optional<1DTensorOf<[I64]>>:$output_shape, DenseI64ArrayAttr:$kernel,
                       DenseI64ArrayAttr:$strides, DenseI64ArrayAttr:$pads);
  let extraClassDeclaration = [{
    /// The sizes of the result. They are unknown if `output_shape` gives them
    /// and is not a constant.
    Extents computeResultSizes(Evaluator &evaluator);
  }];
}

class PoolOnnx_GlobalOp<string mnemonic, string what, string format = "$input">
    : PoolOnnx_Op<mnemonic, format> {
  let summary = "Internal. The " # what # " of each plane, for any number of spatial axes";
  let description = "The result has the rank of the input, and size 1 on each spatial axis.";
  let arguments = (ins AnyRankedTensor:$input);
}

def PoolOnnx_GlobalMaxPoolOp : PoolOnnx_GlobalOp<"global_max_pool", "maximum">;
def PoolOnnx_GlobalAvgPoolOp : PoolOnnx_GlobalOp<"global_avg_pool", "mean">;
def PoolOnnx_GlobalLpPoolOp
    : PoolOnnx_GlobalOp<"global_lp_pool", "Lp norm", "$input `p` `(` $p `)`"> {
  let arguments = (ins AnyRankedTensor:$input, F64Attr:$p);
}

class PoolOnnx_UnitAxesOp<string mnemonic> : PoolOnnx_Op<mnemonic, "$input `axes` $axes"> {
  let arguments = (ins AnyRankedTensor:$input, DenseI64ArrayAttr:$axes);
}

def PoolOnnx_SqueezeOp : PoolOnnx_UnitAxesOp<"squeeze"> {
  let summary = "Internal. Removes the dimensions `axes` of the input, which must have size 1";
}

def PoolOnnx_UnsqueezeOp : PoolOnnx_UnitAxesOp<"unsqueeze"> {
  let summary = "Internal. Inserts dimensions of size 1, at the positions `axes` of the result";
}

def PoolOnnx_ReshapeOp : PoolOnnx_Op<"reshape", "$input `,` $sizes"> {
  let summary = "Internal. Gives the elements of the input other `sizes`, in row-major order";
  let description = "Unlike in ONNX, no size stands for another. The elements must be as many.";
  let arguments = (ins AnyRankedTensor:$input, 1DTensorOf<[I64]>:$sizes);
}

#endif // POOL_ONNX_OPS
