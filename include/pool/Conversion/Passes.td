// The public passes that convert to or from the pool dialect, and those that
// choose how. Each library keeps its internal passes in a Passes.td of its own.

#ifndef POOL_CONVERSION_PASSES
#define POOL_CONVERSION_PASSES

include "mlir/Pass/PassBase.td"

class IsaOption : Option<"isa", "isa", "std::string", [{"host"}],
    "The instruction set: host, sse4.2, avx2, avx512 or neon">;

class RemarksOption : Option<"remarks", "remarks", "bool", "false",
    "Say in a remark why each reduction that stays does so">;

def SpecializeLinalgPass : Pass<"pool-specialize-linalg"> {
  let summary = "Rewrites pooling generics to named linalg ops";
  let description = [{
    Names a `linalg.generic` wherever one of the 17 `linalg.pooling_*` ops means the
    same, with reshapes that move no data: a missing batch or channel axis is added,
    and extra ones are merged. Where that reorders the loops over memrefs that may
    overlap, an `scf.if` on their addresses keeps the generic for when they do.
  }];
  let options = [RemarksOption<>];
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::scf::SCFDialect"];
}

def LinalgToPoolPass : Pass<"linalg-to-pool"> {
  let summary = "Converts linalg poolings, named or not, to `pool.reduce_window`";
  let description = [{
    Takes every op that the matcher accepts, on tensors and memrefs, and keeps its
    meaning. Only the order of a float sum may change. On tensors it also absorbs a
    fill of the destination, a pad or a transpose of the input, and elementwise
    consumers. Where memrefs may overlap, an `scf.if` on their addresses keeps the
    linalg op for when they do.
  }];
  let options = [RemarksOption<>];
  let dependentDialects = [
    "::mlir::linalg::LinalgDialect", "::mlir::pool::PoolDialect", "::mlir::scf::SCFDialect"
  ];
}

def PoolToLinalgPass : Pass<"pool-to-linalg"> {
  let summary = "Converts the whole dialect to upstream dialects";
  let description = [{
    Uses a pad and a named op or a generic where strides and dilations are constants.
    Other windows, bins, indices and f32 sums that may have over 4096 taps become a
    generic over the output with loops inside. A run-time check becomes a `cf.assert`,
    and a `!pool.shape<N>` that remains becomes a `vector<Nxindex>`.
  }];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect", "::mlir::pool::PoolDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def TosaToPoolPass : Pass<"tosa-to-pool"> {
  let summary = "Converts TOSA's poolings and Fourier transforms to front ops";
  let description = [{
    Ops on types that the dialect lacks, such as `!quant`, stay. So do transforms of a
    dynamic length.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::pool::PoolDialect"];
}

def PoolToTosaPass : Pass<"pool-to-tosa"> {
  let summary = "Converts front ops to TOSA";
  let description = [{
    Transposes, reshapes and pads stand in for channels first, one spatial axis, a
    missing batch axis and `count_include_pad`. Padding and input that no window reads
    are trimmed, which also covers ceil mode. Even bins become a window. Any other op is
    an error that gives the reason. The result is TOSA 1.0 where its shapes are static,
    and otherwise needs version 1.1.draft. Upstream's level check refuses the pad for
    `count_include_pad` where more than the batch size is dynamic.
  }];
  let dependentDialects = ["::mlir::pool::PoolDialect", "::mlir::tosa::TosaDialect"];
}

def PoolToCorePass : Pass<"pool-to-core"> {
  let summary = "Converts the front ops to the core ops";
  let description = [{
    What the verifier could not check becomes a `pool.check`. Shape arithmetic
    becomes `arith`. Every tensor must have a rank.
  }];
  let dependentDialects = [
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect", "::mlir::pool::PoolDialect"
  ];
}

def ChooseCpuSchedulePass : Pass<"pool-choose-cpu-schedule"> {
  let summary = "Gives each `pool.reduce_window` a complete CPU schedule";
  let description = [{
    Keeps what the op's `pool.schedule` already says, and reports an error if the
    op cannot run that way. Otherwise it takes the schedule that its cost model
    expects to be fastest. Where that depends on a size that is not constant, an
    op on memrefs becomes an `scf.if` of copies with different schedules. So does any
    sum of small integers in i64 whose window may turn out short enough for i32. A
    schedule that you give it is for that case.

    Its own choices are marked `pool.schedule_chosen`, and are made again if the op
    has changed so that they no longer run. For a schedule of yours, it copies
    strided memrefs to row-major ones if need be.
  }];
  let options = [
    IsaOption<>,
    Option<"remarks", "remarks", "bool", "false",
           "Explain each choice in a remark">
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
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def ChooseGpuSchedulePass : Pass<"pool-choose-gpu-schedule"> {
  let summary = "Gives each `pool.reduce_window` a complete GPU schedule";
  let description = [{
    Follows the nearest `spirv.target_env`. Keeps what the op's
    `pool.gpu_schedule` already says, and reports an error if the op cannot run
    that way. Its own choices are marked `pool.gpu_schedule_chosen`, and are made
    again if they no longer run.
  }];
  let options = [
    Option<"remarks", "remarks", "bool", "false", "Explain each choice in a remark">
  ];
  let dependentDialects = ["::mlir::pool::PoolDialect"];
}

#endif // POOL_CONVERSION_PASSES
