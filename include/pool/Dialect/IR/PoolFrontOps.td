// The ops that speak the frameworks' language. docs/spec.md has their rules.

#ifndef POOL_FRONT_OPS
#define POOL_FRONT_OPS

include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "pool/Dialect/IR/PoolBase.td"
include "pool/Dialect/IR/PoolInterfaces.td"

// These can fail at run time, so they are not speculatable.
class Pool_FrontOp<string mnemonic, list<Trait> traits>
    : Pool_Op<mnemonic, traits # [NoMemoryEffect, InferShapedTypeOpAdaptor,
        Pool_FrontOpInterface]> {
  let results = (outs AnyTensor:$output);
  let hasCanonicalizer = 1;
  let hasVerifier = 1;
}

// `moreArguments`, `moreOperands` and `moreFlags` extend the common form.
class Pool_WindowOp<string mnemonic, dag moreArguments, string moreOperands,
                    string moreFlags, list<Trait> traits = []>
    : Pool_FrontOp<mnemonic, traits # [Pool_WindowOpInterface]> {
  let arguments = !con((ins
    AnyTensor:$input, Pool_Shape:$kernel, Pool_Shape:$stride, Pool_Shape:$pad,
    Optional<Pool_Shape>:$dilation, UnitAttr:$channels_first,
    UnitAttr:$ceil_mode, UnitAttr:$allow_empty_windows), moreArguments);
  let assemblyFormat = [{
    $input `,` $kernel `,` $stride `,` $pad (`dilation` $dilation^)?
  }] # moreOperands # [{
    oilist(`channels_first` $channels_first | `ceil_mode` $ceil_mode
         | `allow_empty_windows` $allow_empty_windows
  }] # moreFlags # ") attr-dict `:` functional-type(operands, results)";
}

class Pool_ToSizeOp<string mnemonic, dag moreArguments, string moreOperands,
                    string moreFlags, list<Trait> traits = []>
    : Pool_FrontOp<mnemonic, traits> {
  let arguments = !con((ins
    AnyTensor:$input, Pool_Shape:$size, UnitAttr:$channels_first), moreArguments);
  let assemblyFormat = "$input `,` $size " # moreOperands #
      "oilist(`channels_first` $channels_first" # moreFlags #
      ") attr-dict `:` functional-type(operands, results)";
}

class Pool_IndexedOp<string mnemonic, dag moreArguments = (ins), string moreOperands = "">
    : Pool_FrontOp<mnemonic, [Pool_IndexedOpInterface]> {
  let arguments = !con((ins AnyTensor:$input, TensorOf<[I32, I64]>:$indices,
                            Pool_Shape:$size, UnitAttr:$channels_first), moreArguments);
  let assemblyFormat = "$input `,` $indices `,` $size " # moreOperands # [{
    (`channels_first` $channels_first^)? attr-dict `:` functional-type(operands, results)
  }];
}

defvar maxArguments = (ins UnitAttr:$ignore_nan);
defvar maxResults = (outs AnyTensor:$output, Optional<TensorOf<[I32, I64]>>:$indices);
defvar maxFlags = "| `ignore_nan` $ignore_nan";

defvar averageArguments = (ins Optional<I32>:$input_zp, Optional<I32>:$output_zp,
                               OptionalAttr<TypeAttr>:$acc_type);
defvar averageOperands = "(`input_zp` $input_zp^)? (`output_zp` $output_zp^)?";
defvar averageFlags = "| `acc_type` $acc_type";

def Pool_MaxPoolOp : Pool_WindowOp<"max_pool", maxArguments, "", maxFlags> {
  let summary = "The greatest element of each window";
  let description = [{
    A NaN in a window gives NaN, unless `ignore_nan` is set. A second result
    receives each winner's row-major index within its plane of the input.

    ```mlir
    %y = pool.max_pool %x, %kernel, %stride, %pad
        : (tensor<?x112x112x64xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>)
        -> tensor<?x56x56x64xf32>
    ```
  }];
  let results = maxResults;
}

def Pool_MinPoolOp : Pool_WindowOp<"min_pool", maxArguments, "", maxFlags> {
  let summary = "The least element of each window";
  let description = [{
    The mirror image of `max_pool`, with the same rules for NaN and for indices.

    ```mlir
    %y = pool.min_pool %x, %kernel, %stride, %pad
        : (tensor<1x64x64x3xui8>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>)
        -> tensor<1x64x64x3xui8>
    ```
  }];
  let results = maxResults;
}

def Pool_AvgPoolOp : Pool_WindowOp<"avg_pool",
    !con(averageArguments, (ins UnitAttr:$count_include_pad,
                                OptionalAttr<I64Attr>:$divisor)),
    averageOperands,
    !strconcat(averageFlags,
               "| `count_include_pad` $count_include_pad | `divisor` $divisor"),
    [AttrSizedOperandSegments]> {
  let summary = "The mean of each window";
  let description = [{
    The sum is divided by the number of taps inside the input; with
    `count_include_pad`, by the number inside the padded input; with `divisor`, by
    that constant. Integers of 8 or 16 bits round as in TOSA and may have zero
    points. Wider ones give the exact mean, rounded to the nearest. `acc_type`
    is the least precision that the sum may have.

    ```mlir
    %y = pool.avg_pool %x, %kernel, %stride, %pad channels_first count_include_pad
        : (tensor<1x8x35x35xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>)
        -> tensor<1x8x35x35xf32>
    ```
  }];
}

def Pool_SumPoolOp : Pool_WindowOp<"sum_pool", averageArguments, averageOperands,
    averageFlags, [AttrSizedOperandSegments]> {
  let summary = "The sum of each window";
  let description = [{
    A sum of floats has the input's type, and `acc_type` is the least precision
    that it is added up in. A sum of integers is wider than its input, is never
    clamped, and may have zero points.

    ```mlir
    %y = pool.sum_pool %x, %kernel, %stride, %pad
        : (tensor<1x64x64x3xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>)
        -> tensor<1x32x32x3xf32>
    ```
  }];
}

def Pool_LpPoolOp : Pool_WindowOp<"lp_pool", (ins F64Attr:$p), "`p` `(` $p `)`", ""> {
  let summary = "The Lp norm of each window";
  let description = [{
    ```mlir
    %y = pool.lp_pool %x, %kernel, %stride, %pad p(2.0)
        : (tensor<1x8x4xf32>, !pool.shape<1>, !pool.shape<1>, !pool.shape<2>)
        -> tensor<1x4x4xf32>
    ```
  }];
}

def Pool_MaxPoolToSizeOp
    : Pool_ToSizeOp<"max_pool_to_size", maxArguments, "", maxFlags> {
  let summary = "The greatest element of each of `size` bins";
  let description = [{
    PyTorch calls this adaptive pooling. A size of ones is global pooling.

    ```mlir
    %y, %indices = pool.max_pool_to_size %x, %size
        : (tensor<1x65x65x8xf32>, !pool.shape<2>)
        -> (tensor<1x6x6x8xf32>, tensor<1x6x6x8xi64>)
    ```
  }];
  let results = maxResults;
}

def Pool_AvgPoolToSizeOp
    : Pool_ToSizeOp<"avg_pool_to_size", averageArguments, averageOperands,
                    averageFlags, [AttrSizedOperandSegments]> {
  let summary = "The mean of each of `size` bins";
  let description = [{
    PyTorch calls this adaptive pooling. A size of ones is global pooling.

    ```mlir
    %y = pool.avg_pool_to_size %x, %size
        : (tensor<1x7x7x2048xf32>, !pool.shape<2>) -> tensor<1x1x1x2048xf32>
    ```
  }];
}

def Pool_MaxUnpoolOp : Pool_IndexedOp<"max_unpool"> {
  let summary = "Puts each element back at its index, among zeros";
  let description = [{
    `indices` are those of `max_pool`, and `size` holds the output's spatial
    sizes. Of duplicate indices the last wins. An index of -1 is skipped, and any
    other outside the plane is a run-time error.

    ```mlir
    %x = pool.max_unpool %y, %indices, %size
        : (tensor<1x4x4x8xf32>, tensor<1x4x4x8xi64>, !pool.shape<2>)
        -> tensor<1x8x8x8xf32>
    ```
  }];
}

#endif // POOL_FRONT_OPS
