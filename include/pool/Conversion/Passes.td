// The public passes that convert to or from the pool dialect, and those that
// choose how. Each library keeps its internal passes in a Passes.td of its own.

#ifndef POOL_CONVERSION_PASSES
#define POOL_CONVERSION_PASSES

include "mlir/Pass/PassBase.td"

class IsaOption : Option<"isa", "isa", "std::string", [{"host"}],
    "The instruction set: host, sse4.2, avx2, avx512 or neon">;

class RemarksOption : Option<"remarks", "remarks", "bool", "false",
    "Emit a remark with the reason for each reduction that is not rewritten">;

def SpecializeLinalgPass : Pass<"pool-specialize-linalg"> {
  let summary = "Rewrites pooling generics to named linalg ops";
  let description = [{
    Replaces a `linalg.generic` with one of the 17 `linalg.pooling_*` ops, wherever one
    means the same. Reshapes that move no data add a missing batch or channel dimension,
    and merge extra ones.

    The named op may run its loops in another order, which matters if the input and the
    output are memrefs that overlap. Where they might, an `scf.if` compares their
    addresses, and runs the original generic if they do.
  }];
  let options = [RemarksOption<>];
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::scf::SCFDialect"];
}

def LinalgToPoolPass : Pass<"linalg-to-pool"> {
  let summary = "Converts linalg poolings, named or not, to `pool.reduce_window`";
  let description = [{
    Converts every op that the matcher recognizes, on tensors and on memrefs. The results
    stay the same, except that a float sum may be added up in another order. An unpooling
    becomes a `pool.scatter`. The new op gets the discardable attributes of the old one.
    With `remarks`, the pass says which reductions it leaves as loops and why, but says
    nothing of convolutions, matmuls and other contractions.

    On tensors, the new op also absorbs a fill of its destination, a pad or a transpose of
    its input, and elementwise producers and consumers. Where the input and the output are
    memrefs that might overlap, an `scf.if` compares their addresses, and runs the original op if
    they do.
  }];
  let options = [RemarksOption<>];
  let dependentDialects = [
    "::mlir::linalg::LinalgDialect", "::mlir::pool::PoolDialect", "::mlir::scf::SCFDialect"
  ];
}

def AbsorbPass : Pass<"pool-absorb"> {
  let summary = "Fuses the ops around each `pool.reduce_window` on tensors into it";
  let description = [{
    An op absorbs a fill of its destination, a pad of its input, elementwise producers and
    consumers, and transposes on both sides. A result that goes into a `tensor.concat` or a
    `tensor.insert_slice` is then written in place. No result changes.

    An op that has a schedule of yours is left as it is, since the schedule might not suit
    its new operands. Put the schedule on the fused op instead.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::pool::PoolDialect"];
}

def PoolToLinalgPass : Pass<"pool-to-linalg"> {
  let summary = "Converts the whole dialect to upstream dialects";
  let description = [{
    A pooling with constant strides and dilations becomes a `tensor.pad` followed by a named
    op or a generic. Any other becomes a generic over the output, with `scf.for` loops over
    the window in its body. That includes bins, indices, and f32 sums that may have more than
    4096 taps, which are accumulated in f64.

    A run-time check becomes a `cf.assert`, and a `!pool.shape<N>` that remains becomes a
    `vector<Nxindex>`. A spectral op is an error.
  }];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect", "::mlir::pool::PoolDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def TosaToPoolPass : Pass<"tosa-to-pool"> {
  let summary = "Converts TOSA's poolings, Fourier transforms and shape ops to the pool dialect";
  let description = [{
    Converts `tosa.max_pool2d`, `tosa.avg_pool2d`, their adaptive forms, `tosa.fft2d` and
    `tosa.rfft2d`, with the shape ops that compute their windows. Quantized elements go
    through their storage type. A slice, a pad or a reshape by a computed shape becomes
    ops of the tensor dialect.

    An op that the pool dialect cannot express, such as a transform whose length is
    dynamic, is left for upstream's lowering. If upstream has none, it is an error.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::pool::PoolDialect"];
}

def PoolToTosaPass : Pass<"pool-to-tosa"> {
  let summary = "Converts front ops to TOSA";
  let description = [{
    TOSA pools only 4-D tensors with the channels last, so the pass adds other ops around
    the pooling: transposes for channels first, reshapes for one spatial axis or a missing
    batch axis, and a pad for `count_include_pad`. It trims the padding and the input that
    no window reads, which also expresses ceil mode. Bins of equal size become a window. An
    op that TOSA cannot express is an error that gives the reason.

    The result is TOSA 1.0 if its shapes are static, and otherwise needs version 1.1.draft.
    What depends on a dynamic size is computed with TOSA's shape ops, and a window that does
    gives an adaptive op. Both need MLIR 23. On 22, if a size other than the batch size is
    dynamic, upstream's level check refuses the pad for `count_include_pad`.
  }];
  let dependentDialects = ["::mlir::pool::PoolDialect", "::mlir::tosa::TosaDialect"];
}

def PoolToCorePass : Pass<"pool-to-core"> {
  let summary = "Converts the front ops to the core ops";
  let description = [{
    A pooling becomes a `pool.reduce_window`, an unpooling a `pool.scatter`, and a spectral
    op one `pool.fourier` for each axis. Gradients become several core ops, and shape
    arithmetic becomes `arith`. Each constraint that depends on a run-time value, so that the
    verifier could not check it, becomes a `pool.check`. Every tensor must have a rank.
  }];
  let options = [
    Option<"gatherGradients", "gather-gradients", "std::string", [{""}],
           "cpu or gpu: make a gradient one pool.spread_windows where that is fastest there">
  ];
  let dependentDialects = [
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect", "::mlir::pool::PoolDialect"
  ];
}

def ChooseCpuSchedulePass : Pass<"pool-choose-cpu-schedule"> {
  let summary = "Gives each `pool.reduce_window` a complete CPU schedule";
  let description = [{
    Keeps what the op's `pool.schedule` already says, and reports an error if the
    op cannot run that way. Otherwise it takes the schedule that its cost model
    expects to be fastest. Where that depends on a size that is not constant, an op
    on memrefs is split into versions under an `scf.if`, each with its own schedule.

    A sum of small integers in i64 is split too, if its window may turn out short
    enough to sum in i32. A schedule that you give such an op is for the i32 version.

    The pass marks its own choices with `pool.schedule_chosen`, and chooses again if
    the op has changed so that it can no longer run that way. If a schedule of yours
    needs row-major buffers, the pass copies strided memrefs to such buffers.
  }];
  let options = [
    IsaOption<>,
    Option<"remarks", "remarks", "bool", "false",
           "Explain each choice in a remark">,
    Option<"candidates", "candidates", "bool", "false",
           "Only list each op's promising schedules in remarks, the fastest by the estimate first">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::bufferization::BufferizationDialect",
    "::mlir::memref::MemRefDialect", "::mlir::pool::PoolDialect", "::mlir::scf::SCFDialect"
  ];
}

def PoolToVectorPass : Pass<"pool-to-vector"> {
  let summary = "Emits `scf` and `vector` code for core ops on memrefs";
  let description = [{
    Follows each op's complete schedule. Work that may run on threads is in an
    `scf.forall`.
  }];
  let options = [IsaOption<>];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

defvar GuestOptions = [
  Option<"fuse", "fuse", "bool", "true",
         "Let a pooling absorb the ops around it, as --pool-absorb does">,
  Option<"reductions", "reductions", "bool", "false",
         "Also take plain reductions, and those of a softmax">,
  Option<"onFailure", "on-failure", "std::string", [{""}],
         "Call this function with the message of a failed check, instead of cf.assert">,
  Option<"remarks", "remarks", "bool", "false",
         "Explain each schedule, and each pooling that is left, in a remark">
];

def LowerToVectorPass : Pass<"pool-lower-to-vector"> {
  let summary = "Lowers the poolings to vector code, and leaves all other ops to the host";
  let description = [{
    Takes the pool dialect, and the poolings of TOSA and linalg, on tensors or memrefs. Each
    becomes an `scf.execute_region` of `scf`, `vector`, `memref` and `arith` ops, whose
    parallel work is in an `scf.forall`. Upstream's passes can bufferize, deallocate, thread
    and lower the result.

    `pool.take = false` keeps an op, and all ops inside it, from being taken or fused.
    `pool.take = true` also offers the plain reductions and softmaxes there.
    docs/embedding.md has the details.
  }];
  let options = [IsaOption<>] # GuestOptions;
}

def LowerToGpuPass : Pass<"pool-lower-to-gpu"> {
  let summary = "Lowers the poolings to `gpu.launch`, and leaves all other ops to the host";
  let description = [{
    Takes the same ops as `--pool-lower-to-vector`. Each becomes an `scf.execute_region`
    with launches over typed memrefs, which upstream's passes can bufferize, and lower to
    NVVM or ROCDL. The host decides where the memory is. docs/embedding.md has the details.
  }];
  let options = GuestOptions;
}

def ChooseGpuSchedulePass : Pass<"pool-choose-gpu-schedule"> {
  let summary = "Gives each `pool.reduce_window` a complete GPU schedule";
  let description = [{
    Takes the schedule with the least estimated time. Keeps what the op's
    `pool.gpu_schedule` already says, and reports an error if the op cannot run
    that way. Its own choices are marked `pool.gpu_schedule_chosen`, and are made
    again if they no longer run.
  }];
  let options = [
    Option<"remarks", "remarks", "bool", "false", "Explain each choice in a remark">,
    Option<"target", "target", "std::string", [{"vulkan"}],
           "vulkan, as the nearest spirv.target_env describes it, or llvm, for NVVM and ROCDL">,
    Option<"candidates", "candidates", "bool", "false",
           "Only list each op's schedules in remarks, the fastest by the estimate first">
  ];
  let dependentDialects = ["::mlir::pool::PoolDialect"];
}

#endif // POOL_CONVERSION_PASSES
