// The pass `--pool-lower-to-gpu`, which is Driver.h with the GPU's back end.

#include "pool/Conversion/LowerToGpu.h"

#include "Codegen/Common/Passes.h"
#include "Codegen/GPU/Emit/Shader.h"
#include "Codegen/GPU/Passes.h"
#include "Dialect/Utils/Rewriting.h"
#include "Guest/Driver.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::pool {

#define GEN_PASS_DEF_LOWERTOGPUPASS
#include "pool/Conversion/Passes.h.inc"

static void addGpuKernelPasses(OpPassManager &pm, bool remarks) {
  pm.addPass(createChooseGpuSchedulePass({remarks, /*target=*/"llvm"}));
  pm.addPass(createPoolToGpuPass({/*target=*/"llvm"}));
  // LLVM has no fp8.
  pm.addPass(math::createMathExtendToSupportedTypes());
  pm.addPass(arith::createArithEmulateUnsupportedFloats(
      {{"f8E4M3FN", "f8E5M2"}, "f32"}));
  pm.addPass(createExpandArithPass());
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
}

/// CUDA and HIP refuse a launch of no workgroups.
static void skipIfEmpty(gpu::LaunchOp launch) {
  IRBuilder b(launch.getLoc(), launch);
  when(b, Int(b, launch.getGridSizeX()) > 0,
       [&] { launch->moveBefore(b.getBlock(), b.getInsertionPoint()); });
}

/// Frees each buffer that an emitter has allocated, at the end of its block. A
/// bundle needs no such op, since its buffers last for one call.
static void freeScratch(memref::AllocOp scratch) {
  if (scratch->hasAttr(
          bufferization::BufferizationDialect::kManualDeallocation))
    return;
  scratch.setAlignment(shader::kVectorBytes);
  IRBuilder b(scratch.getLoc(), scratch->getBlock()->getTerminator());
  memref::DeallocOp::create(b, scratch);
}

static void fitGpuKernel(scf::ExecuteRegionOp kernel) {
  kernel.walk(freeScratch);
  for (Operation *op : collectOps<gpu::LaunchOp>(kernel)) {
    skipIfEmpty(cast<gpu::LaunchOp>(op));
    shader::sinkConstants(cast<gpu::LaunchOp>(op));
  }
}

/// The host may be unable to reach the memory, so a kernel does the copy.
static void emitCopyOnGpu(IRBuilder &b, Value source, Value target) {
  linalg::CopyOp::create(b, source, target);
}

static guest::Backend getGpuBackend(bool remarks) {
  return {[remarks](OpPassManager &pm) { addGpuKernelPasses(pm, remarks); },
          fitGpuKernel,
          {emitCopyOnGpu, shader::kVectorBytes},
          GatherFor::Gpu};
}

namespace {
class LowerToGpu : public impl::LowerToGpuPassBase<LowerToGpu> {
public:
  LowerToGpu() = default;
  LowerToGpu(LowerToGpuPassOptions options, TakeFilter filter = nullptr)
      : Base(std::move(options)), filter(std::move(filter)) {}

  void getDependentDialects(DialectRegistry &registry) const override {
    guest::insertDialects(registry, getGpuBackend(remarks));
  }

  void runOnOperation() override {
    Operation *root = getOperation();
    if (failed(guest::runGuestPass(
            root, guest::Selection(filter, reductions),
            {fuse, onFailure, remarks}, getGpuBackend(remarks),
            [&](OpPassManager &pm) { return runPipeline(pm, root); })))
      signalPassFailure();
  }

private:
  TakeFilter filter;
};
} // namespace

std::unique_ptr<Pass> createLowerToGpuPass(LowerToGpuPassOptions options,
                                           TakeFilter filter) {
  return std::make_unique<LowerToGpu>(std::move(options), std::move(filter));
}

} // namespace mlir::pool
