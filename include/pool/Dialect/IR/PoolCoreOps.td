// The ops that the back ends compile.

#ifndef POOL_CORE_OPS
#define POOL_CORE_OPS

include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "pool/Dialect/IR/PoolAttrs.td"
include "pool/Dialect/IR/PoolInterfaces.td"

def Pool_Array : AnyTypeOf<[AnyRankedTensor, AnyStridedMemRef]>;

class Pool_DestinationOp<string mnemonic, list<Trait> traits = []>
    : Pool_Op<mnemonic, traits # [DestinationStyleOpInterface,
        DeclareOpInterfaceMethods<Pool_CoreOpInterface>,
        DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
        DeclareOpInterfaceMethods<ReifyRankedShapedTypeOpInterface,
                                  ["reifyResultShapes"]>]> {
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let hasVerifier = 1;
}

def Pool_ReduceWindowOp
    : Pool_DestinationOp<"reduce_window",
                         [AttrSizedOperandSegments, RecursiveMemoryEffects]> {
  let summary = "Combines the elements of each window, in destination style";
  let description = [{
    The dimensions in `dims` are pooled and the others pass through, so the op
    has no notion of a layout. Each output element is made in these steps:

    1. `prologue` maps each tap inside the input to the accumulator's type. It
       gets the element at that position from each operand in `ins`.
    2. The combiner reduces the taps, in any order. A tap in the padding counts as
       `pad_value`, or is skipped if there is none. No taps give the combiner's
       identity. With `nsz`, the sign of a zero result is unspecified. With `ties`,
       zeros are equal, and the first or the last in row-major order wins.
    3. With `accumulate`, the element already in `outs` is combined too.
    4. `epilogue` maps the result and the number of taps to the output's type.

    The first operand in `ins` is the input. Any others are side inputs, such as a
    residual or a scale for each channel. They have the input's rank, and on each
    dimension either its size or a static size of 1, which is broadcast.

    Both regions are optional, hold elementwise ops on scalars, and may use
    scalars from outside. The epilogue may also use `pool.position`, and read
    other arrays with `tensor.extract` or `memref.load`. A second operand in `outs`
    receives the index of each winning tap, row-major over the pooled dimensions,
    or -1 if there is none. It holds i64 or i32. Internally it may hold i8 or i16, and
    then counts over the dilated window and not the input. On memrefs, no output may overlap another operand.

    The output's size decides how many windows there are. They must fit in the
    padded input; with `overhang`, it is enough that they start inside the input
    or its low pad. With `bins` there is no window: an axis of size `n` is cut into
    as many bins as the output has elements.

    Bins and indices depend on absolute positions, so a tile of an op that has them
    carries `tile`. That holds four values for each pooled dimension: the tile's
    origin in the whole input, that input's size, and the same for the output.

    ```mlir
    %y = pool.reduce_window <maximumf> ins(%x : tensor<1x112x112x64xf32>)
        outs(%empty : tensor<1x56x56x64xf32>) dims [1, 2]
        window [3, %k] strides [2, 2] dilations [1, 1] pads [1, 1, 1, 1]
        -> tensor<1x56x56x64xf32>
    ```
  }];
  let arguments = (ins
    Pool_CombinerAttr:$combiner, Variadic<Pool_Array>:$inputs,
    Variadic<Pool_Array>:$outs,
    DenseI64ArrayAttr:$dims,
    Variadic<Index>:$window, DefaultValuedAttr<DenseI64ArrayAttr, "{}">:$static_window,
    Variadic<Index>:$strides, DefaultValuedAttr<DenseI64ArrayAttr, "{}">:$static_strides,
    Variadic<Index>:$dilations, DefaultValuedAttr<DenseI64ArrayAttr, "{}">:$static_dilations,
    Variadic<Index>:$pads, DefaultValuedAttr<DenseI64ArrayAttr, "{}">:$static_pads,
    Optional<AnyType>:$pad_value, Variadic<Index>:$tile,
    UnitAttr:$bins, UnitAttr:$overhang, UnitAttr:$accumulate, UnitAttr:$nsz,
    OptionalAttr<Pool_Ties>:$ties
  );
  // A region that is left out yields its first argument. It is not empty, since
  // upstream's canonicalizations crash when they clone an empty region.
  let regions = (region SizedRegion<1>:$prologue, SizedRegion<1>:$epilogue);
  let assemblyFormat = [{
    $combiner `ins` `(` $inputs `:` type($inputs) `)`
    `outs` `(` $outs `:` type($outs) `)` `dims` $dims
    (`bins` $bins^) : (
      `window` custom<DynamicIndexList>($window, $static_window)
      `strides` custom<DynamicIndexList>($strides, $static_strides)
      `dilations` custom<DynamicIndexList>($dilations, $static_dilations)
      `pads` custom<DynamicIndexList>($pads, $static_pads))?
    (`pad_value` `(` $pad_value^ `:` type($pad_value) `)`)?
    (`tile` `[` $tile^ `]`)?
    oilist(`overhang` $overhang | `accumulate` $accumulate | `nsz` $nsz)
    (`ties` $ties^)?
    attr-dict `` custom<ScalarRegions>($prologue, $epilogue, ref(type($inputs)))
    (`->` type($results)^)?
  }];
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins
    "Combiner":$combiner, "::mlir::ValueRange":$inputs, "::mlir::ValueRange":$outs)>];
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    ::mlir::MutableOperandRange getDpsInitsMutable() { return getOutsMutable(); }
    /// The array that is pooled.
    ::mlir::Value getInput() { return getInputs().front(); }
    ::mlir::OpOperand &getInputMutable() { return getInputsMutable()[0]; }
    /// The other arrays whose elements the prologue gets.
    ::mlir::OperandRange getSideInputs() { return getInputs().drop_front(); }
    /// Whether the input numbered `number` is a side input that gives its one
    /// element on `dim` to every position there.
    bool isBroadcast(size_t number, int64_t dim) {
      return number > 0 && ::llvm::cast<::mlir::ShapedType>(
                               getInputs()[number].getType()).getDimSize(dim) == 1;
    }
    ::mlir::Value getOutput() { return getOuts().front(); }
    /// The destination of the indices, or null.
    ::mlir::Value getIndices() {
      return getOuts().size() > 1 ? getOuts()[1] : ::mlir::Value();
    }
    /// The type that the combiner works on.
    ::mlir::Type getAccumulatorType();
    /// Which of two equal taps wins. Nothing if no result could tell them apart.
    ::std::optional<Ties> getTieRule() {
      return getIndices() ? getTies().value_or(Ties::First) : getTies();
    }
    /// Replaces the op's dimensions, windows and tile.
    void setGeometry(const Geometry &geometry);
    /// Reads the op's geometry without checking it. Geometry.h has the type.
    Geometry getGeometry(Evaluator &evaluator);
  }];
}

class Pool_ScatterLikeOp<string mnemonic>
    : Pool_DestinationOp<mnemonic, [Pool_ScatterOpInterface]> {
  let arguments = (ins Pool_Array:$input, Pool_Array:$indices, Pool_Array:$output,
                       DenseI64ArrayAttr:$dims);
  let assemblyFormat = [{
    `ins` `(` $input `,` $indices `:` type($input) `,` type($indices) `)`
    `outs` `(` $output `:` type($output) `)` `dims` $dims attr-dict
    (`->` type($results)^)?
  }];
  let extraClassDeclaration = [{
    ::mlir::MutableOperandRange getDpsInitsMutable() { return getOutputMutable(); }
  }];
}

def Pool_ScatterOp : Pool_ScatterLikeOp<"scatter"> {
  let summary = "Zeroes the output, then writes each element at its index";
  let description = [{
    The neighbouring dimensions in `dims` form a plane, and the others pass
    through. An index is a row-major position in the output's plane; one outside
    it is skipped. Of duplicates the last wins. Memrefs must be row-major.

    ```mlir
    %x = pool.scatter ins(%y, %indices : tensor<1x4x8xf32>, tensor<1x4x8xi64>)
        outs(%empty : tensor<1x9x8xf32>) dims [1] -> tensor<1x9x8xf32>
    ```
  }];
}

def Pool_ScatterAddOp : Pool_ScatterLikeOp<"scatter_add"> {
  let summary = "Internal. Like `scatter`, but adds up duplicates, in row-major order";
}

def Pool_SpreadOp : Pool_DestinationOp<"spread"> {
  let summary = "Internal. The transpose of an average along one dimension";
  let description = [{
    Divides each element of the input by the number of taps in its window, or by
    `divisor`, and adds it to each of those taps in the output. `window` holds the
    kernel, the stride, the dilation and the two pads. Without it there are bins.
    The arrays may hold different floats. Memrefs must be row-major.
  }];
  let arguments = (ins Pool_Array:$input, Pool_Array:$output, I64Attr:$dim,
                       Variadic<Index>:$window, UnitAttr:$overhang,
                       UnitAttr:$count_include_pad, OptionalAttr<I64Attr>:$divisor);
  let assemblyFormat = [{
    `ins` `(` $input `:` type($input) `)` `outs` `(` $output `:` type($output) `)`
    `dim` $dim (`window` `[` $window^ `]`)? attr-dict (`->` type($results)^)?
  }];
  let extraClassDeclaration = [{
    ::mlir::MutableOperandRange getDpsInitsMutable() { return getOutputMutable(); }
    /// The axis of the average, whose input is this op's output.
    AxisGeometry getAxis(Evaluator &evaluator);
  }];
}

def Pool_SpreadWindowsOp : Pool_DestinationOp<"spread_windows", [AttrSizedOperandSegments]> {
  let summary = "Internal. The transpose of a pooling with a constant window";
  let description = [{
    Each element of the input belongs to a window of the output, over the neighbouring
    dimensions `dims`. With `indices`, it is added to the tap that its index names, as in
    `reduce_window`, if any does. With `point` and `p`, the op is the gradient of an Lp norm at that point.
    Otherwise the element is divided as in `spread`, and added to every tap. The arrays
    may hold different floats. Memrefs must be row-major.
  }];
  let arguments = (ins Pool_Array:$input, Optional<Pool_Array>:$indices,
                       Optional<Pool_Array>:$point, Pool_Array:$output,
                       DenseI64ArrayAttr:$dims, DenseI64ArrayAttr:$window,
                       DenseI64ArrayAttr:$strides, DenseI64ArrayAttr:$dilations,
                       DenseI64ArrayAttr:$pads, UnitAttr:$overhang,
                       UnitAttr:$count_include_pad, OptionalAttr<I64Attr>:$divisor,
                       OptionalAttr<F64Attr>:$p);
  let assemblyFormat = [{
    `ins` `(` $input `:` type($input) `)` (`indices` `(` $indices^ `:` type($indices) `)`)?
    (`point` `(` $point^ `:` type($point) `)`)?
    `outs` `(` $output `:` type($output) `)` `dims` $dims `window` $window `strides` $strides
    `dilations` $dilations `pads` $pads attr-dict (`->` type($results)^)?
  }];
  let extraClassDeclaration = [{
    ::mlir::MutableOperandRange getDpsInitsMutable() { return getOutputMutable(); }
    /// The axis `number` of the pooling, whose input is this op's output.
    AxisGeometry getAxis(Evaluator &evaluator, size_t number);
  }];
}

def Pool_PositionOp : Pool_Op<"position",
    [NoMemoryEffect, HasParent<"ReduceWindowOp">]> {
  let summary = "In an epilogue, the output's position on one dimension";
  let arguments = (ins I64Attr:$dim);
  let results = (outs Index:$result);
  let assemblyFormat = "$dim attr-dict";
}

def Pool_YieldOp : Pool_Op<"yield",
    [Pure, ReturnLike, Terminator, HasParent<"ReduceWindowOp">]> {
  let summary = "Ends a prologue or an epilogue";
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Pool_CheckOp : Pool_Op<"check", [MemoryEffects<[MemWrite]>]> {
  let summary = "Internal. Fails the call unless a condition holds";
  let description = [{
    Each `{}` in the message stands for one of the values. An entry point returns
    the message to its caller; any other function aborts, as with `cf.assert`.
    `on_elements` marks a check that the sizes of results do not depend on.
  }];
  let arguments = (ins I1:$condition, StrAttr:$message, Variadic<I64>:$values,
                       UnitAttr:$on_elements);
  let assemblyFormat = "$condition `,` $message (`(` $values^ `)`)? attr-dict";
  let hasCanonicalizeMethod = 1;
}

def Pool_WordsOp : Pool_Op<"words", [Pure]> {
  let summary = "Internal. Views a row-major memref as the words or narrow integers that a kernel binds";
  let arguments = (ins AnyMemRef:$source);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
}

def Pool_PartOp : Pool_Op<"part", [Pure]> {
  let summary = "Internal. Views a range of a row-major memref as a buffer that a kernel can bind";
  let description = [{
    The result has the elements of `source` from the one numbered `start` on, in their order.
  }];
  let arguments = (ins AnyStaticShapeMemRef:$source, I64Attr:$start);
  let results = (outs AnyStaticShapeMemRef:$result);
  let assemblyFormat = "$source `from` $start attr-dict `:` type($source) `to` type($result)";
}

def Pool_MaxLoopStepsOp : Pool_Op<"max_loop_steps", [Pure]> {
  let summary = "Internal. The most loop iterations that the device lets a thread make";
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

#endif // POOL_CORE_OPS
