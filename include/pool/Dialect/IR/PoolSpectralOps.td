// Fourier transforms and spectral pooling. docs/spectral.md has their rules.

#ifndef POOL_SPECTRAL_OPS
#define POOL_SPECTRAL_OPS

include "pool/Dialect/IR/PoolCoreOps.td"

class Pool_SpectralOp<string mnemonic>
    : Pool_Op<mnemonic, [NoMemoryEffect, InferShapedTypeOpAdaptor, Pool_SpectralOpInterface]> {
  let results = (outs AnyRankedTensor:$output);
  let hasVerifier = 1;
}

class Pool_TransformOp<string mnemonic, dag moreArguments, string moreOperands, string flag>
    : Pool_SpectralOp<mnemonic> {
  let arguments = !con((ins AnyRankedTensor:$input, DenseI64ArrayAttr:$axes,
    DefaultValuedAttr<Pool_Scaling, "::mlir::pool::Scaling::None">:$scaling), moreArguments);
  let assemblyFormat = "$input " # moreOperands # " `axes` $axes " # flag #
      " (`scaling` $scaling^)? attr-dict `:` functional-type(operands, results)";
}

def Pool_FftOp : Pool_TransformOp<"fft", (ins UnitAttr:$inverse), "", "(`inverse` $inverse^)?"> {
  let summary = "The discrete Fourier transform of a complex tensor, or its inverse";
  let description = [{
    A complex tensor has a last dimension of 2, for the real and the imaginary part.
    `scaling length` divides by the number of elements in a transform, and `scaling root`
    by its square root.

    ```mlir
    %y = pool.fft %x axes [1, 2] inverse scaling length
        : (tensor<?x32x32x2xf32>) -> tensor<?x32x32x2xf32>
    ```
  }];
}

def Pool_RfftOp : Pool_TransformOp<"rfft", (ins UnitAttr:$full), "", "(`full` $full^)?"> {
  let summary = "The discrete Fourier transform of a real tensor";
  let description = [{
    Of the `n` frequencies on the last of `axes`, the result has the first `n / 2 + 1`,
    or with `full` all.

    ```mlir
    %y = pool.rfft %x axes [1, 2] : (tensor<?x32x32xf32>) -> tensor<?x32x17x2xf32>
    ```
  }];
}

def Pool_IrfftOp : Pool_TransformOp<"irfft", (ins Pool_Shape:$size), "`,` $size", ""> {
  let summary = "The inverse of a one-sided `rfft`";
  let description = [{
    `size` holds the result's size on the last of `axes`, odd or even.

    ```mlir
    %x = pool.irfft %y, %size axes [1, 2] scaling length
        : (tensor<?x32x17x2xf32>, !pool.shape<1>) -> tensor<?x32x33xf32>
    ```
  }];
}

class Pool_ResampleOp<string mnemonic> : Pool_SpectralOp<mnemonic> {
  let arguments = (ins AnyRankedTensor:$input, Pool_Shape:$size, UnitAttr:$channels_first);
  let assemblyFormat = [{
    $input `,` $size (`channels_first` $channels_first^)? attr-dict
    `:` functional-type(operands, results)
  }];
}

def Pool_SpectralPoolOp : Pool_ResampleOp<"spectral_pool"> {
  let summary = "Resamples each plane to `size` by keeping its lowest frequencies";
  let description = [{
    ```mlir
    %y = pool.spectral_pool %x, %size
        : (tensor<1x56x56x64xf32>, !pool.shape<2>) -> tensor<1x20x20x64xf32>
    ```
  }];
}

def Pool_SpectralPoolGradOp : Pool_ResampleOp<"spectral_pool_grad"> {
  let summary = "The gradient of `spectral_pool`";
  let description = [{
    `size` holds the spatial sizes of the forward op's input.

    ```mlir
    %dx = pool.spectral_pool_grad %dy, %size
        : (tensor<1x20x20x64xf32>, !pool.shape<2>) -> tensor<1x56x56x64xf32>
    ```
  }];
}

def Pool_FourierOp : Pool_DestinationOp<"fourier"> {
  let summary = "Internal. A Fourier transform or a resampling along one dimension";
  let description = [{
    The sizes on `dim` are static, and every output is multiplied by `scale`. Without an
    input, the op transforms its output in place. The arrays may hold different floats.
    Memrefs must be row-major.
  }];
  let arguments = (ins Optional<Pool_Array>:$input, Pool_Array:$output,
                       Pool_FourierKind:$kind, I64Attr:$dim, F64Attr:$scale);
  let assemblyFormat = [{
    $kind (`ins` `(` $input^ `:` type($input) `)`)? `outs` `(` $output `:` type($output) `)`
    `dim` $dim `scale` $scale attr-dict (`->` type($results)^)?
  }];
  let extraClassDeclaration = [{
    ::mlir::MutableOperandRange getDpsInitsMutable() { return getOutputMutable(); }
    ::mlir::Value getSource() { return getInput() ? getInput() : getOutput(); }
    int64_t getInputLength();
    int64_t getOutputLength();
    bool hasComplexInput();
    bool hasComplexOutput();
    /// The float that it computes in.
    ::mlir::Type getWorkingType();
  }];
}

#endif // POOL_SPECTRAL_OPS
