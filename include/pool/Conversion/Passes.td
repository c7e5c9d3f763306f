// Passes that convert to or from the pool dialect. Those whose summary starts
// with "Internal" are steps of the pipelines, and may change.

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

def AssumeNoOverlapPass : Pass<"pool-assume-no-overlap"> {
  let summary = "Internal. Removes the tests for overlap, where the caller rules it out";
}

def ExposeFailuresPass : Pass<"pool-expose-failures"> {
  let summary = "Internal. Moves what may fail out of a core op, whose kernel cannot report it";
  let options = [
    Option<"lookups", "lookups", "bool", "true",
           "Also move reads that may be out of range, and not only divisions">
  ];
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::pool::PoolDialect"];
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

def PoolToGpuPass : Pass<"pool-to-gpu", "::mlir::ModuleOp"> {
  let summary = "Internal. Emits `gpu.launch` for core ops and elementwise ops on memrefs";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::memref::MemRefDialect", "::mlir::pool::PoolDialect", "::mlir::scf::SCFDialect",
    "::mlir::spirv::SPIRVDialect", "::mlir::vector::VectorDialect"
  ];
}

def LegalizeShadersPass : Pass<"pool-legalize-shaders"> {
  let summary = "Internal. Leaves a kernel only the types and ops that drivers get right";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def GpuToSpirvPass : Pass<"pool-gpu-to-spirv", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Internal. Adds a `spirv.module` with push constants to a `gpu.module`";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::spirv::SPIRVDialect"];
}

def RecordSignaturesPass : Pass<"pool-record-signatures", "::mlir::ModuleOp"> {
  let summary = "Internal. Keeps the type of each public function for its manifest";
  let dependentDialects = ["::mlir::pool::PoolDialect"];
}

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

def LowerAffineInCalleesPass : Pass<"pool-lower-affine-in-callees", "::mlir::ModuleOp"> {
  let summary = "Internal. Lowers the affine ops that keep a function from being inlined";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def AvoidUpstreamFaultsPass : Pass<"pool-avoid-upstream-faults"> {
  let summary = "Internal. Lowers the ops that upstream would fold wrongly or crash on";
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::pool::PoolDialect"];
}

def DecomposePass : Pass<"pool-decompose"> {
  let summary = "Internal. Rewrites ops such as `linalg.softmax` to generics";
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::pool::PoolDialect"];
}

def BufferizePass : Pass<"pool-bufferize", "::mlir::ModuleOp"> {
  let summary = "Internal. Bufferizes without ever writing to a tensor argument";
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"
  ];
}

def DeallocatePass : Pass<"pool-deallocate", "::mlir::ModuleOp"> {
  let summary = "Internal. Frees the buffers that `--pool-bufferize` allocated";
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def ExpandMemRefPass : Pass<"pool-expand-memref"> {
  let summary = "Internal. Rewrites strided copies and dynamic expansions";
  let dependentDialects = ["::mlir::linalg::LinalgDialect"];
}

def ExpandArithPass : Pass<"pool-expand-arith"> {
  let summary = "Internal. Expands narrow float conversions and rounded divisions";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::vector::VectorDialect"
  ];
}

def StoreBFloat16AsBitsPass : Pass<"pool-store-bf16-as-bits"> {
  let summary = "Internal. Moves bf16 values as i16, in the LLVM dialect";
}

def CreateEntryPointsPass : Pass<"pool-create-entry-points", "::mlir::ModuleOp"> {
  let summary = "Internal. Gives each public function its two entry points";
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::pool::PoolDialect", "::mlir::vector::VectorDialect"
  ];
}

def ElideResultCopiesPass : Pass<"pool-elide-result-copies"> {
  let summary = "Internal. Computes an entry point's results straight in the caller's buffers";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect"];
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

def OutlineTasksPass : Pass<"pool-outline-tasks", "::mlir::ModuleOp"> {
  let summary = "Internal. Moves each parallel loop into a function of its own";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::pool::PoolDialect"
  ];
}

def LowerChecksPass : Pass<"pool-lower-checks"> {
  let summary = "Internal. Makes checks abort, but not those in entry points";
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::pool::PoolDialect"
  ];
}

def CallRuntimePass : Pass<"pool-call-runtime", "::mlir::ModuleOp"> {
  let summary = "Internal. Hands tasks, checks and allocations to the runtime";
  let options = [
    Option<"threads", "threads", "bool", "true", "Run tasks on the thread pool">
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // POOL_CONVERSION_PASSES
