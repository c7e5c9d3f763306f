#include "pool/Pipelines/Pipelines.h"

#include "Codegen/Common/Passes.h"
#include "Codegen/GPU/Passes.h"
#include "Codegen/GPU/SPIRV/Passes.h"
#include "Pipelines/Common/Stages.h"
#include "Program/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"
#include "pool/Conversion/Passes.h"

namespace mlir::pool {

static void populateKernelPasses(OpPassManager &kernels) {
  kernels.addPass(math::createMathExtendToSupportedTypes());
  kernels.addPass(arith::createArithEmulateUnsupportedFloats(
      {{"f16", "bf16", "f8E4M3FN", "f8E5M2"}, "f32"}));
  kernels.addPass(createCSEPass());
  kernels.addPass(createLegalizeShadersPass());
  addCleanup(kernels);
  kernels.addPass(createGpuToSpirvPass());
  OpPassManager &modules = kernels.nest<spirv::ModuleOp>();
  modules.addPass(spirv::createSPIRVLowerABIAttributesPass());
  modules.addPass(spirv::createSPIRVUpdateVCEPass());
}

void buildLowerToSpirvPipeline(OpPassManager &pm,
                               const GpuPipelineOptions &options) {
  populateProgramImportPasses(pm, options.remarks);
  // The runtime refuses arguments that overlap.
  pm.addPass(createAssumeNoOverlapPass());
  pm.addPass(createInsertChecksPass({/*bufferized=*/false, /*forGpu=*/true}));
  pm.addPass(createRecordSignaturesPass());
  addCleanup(pm);
  pm.addPass(createPoolToCorePass({/*gatherGradients=*/"gpu"}));
  populateBufferizationPasses(pm);
  pm.addPass(createInsertChecksPass({/*bufferized=*/true, /*forGpu=*/true}));
  pm.addPass(createSplitLargeArraysPass({options.maxBindingBytes}));
  pm.addPass(createChooseGpuSchedulePass({options.remarks}));
  pm.addPass(createPoolToGpuPass());
  pm.addPass(createBindWordsPass({options.maxBindings}));
  pm.addPass(createGpuKernelOutliningPass());
  addAffineLowering(pm);

  OpPassManager &host = pm.nest<func::FuncOp>();
  host.addPass(createExpandArithPass());
  addCleanup(host);
  populateKernelPasses(pm.nest<gpu::GPUModuleOp>());
}

} // namespace mlir::pool
