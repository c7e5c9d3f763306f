#include "pool/Pipelines/Pipelines.h"

#include "mlir/Conversion/Passes.h"

#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/Transforms/Passes.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"
#include "pool/Conversion/Passes.h"
#include "pool/Dialect/Transforms/Passes.h"

namespace mlir::pool {

static void addCleanup(OpPassManager &pm) {
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
}

/// The check comes this late since folding can turn a symbol into a constant.
static void addAffineLowering(OpPassManager &pm) {
  pm.addPass(createCheckDivisorsPass());
  pm.addPass(createLowerAffinePass());
}

void populateInliningPasses(OpPassManager &pm) {
  // Nothing is simplified yet: a fold could remove what has to be checked.
  auto noCleanup = [](OpPassManager &) {};
  pm.addPass(createInlinerPass({}, noCleanup));
  pm.addPass(createLowerAffineInCalleesPass());
  pm.addPass(createInlinerPass({}, noCleanup));
}

void populateTosaImportPasses(OpPassManager &pm) {
  pm.addPass(createAvoidUpstreamFaultsPass());
  pm.addPass(createTosaToPoolPass());
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(tosa::createTosaOptionalDecompositionsPass());
  functions.addPass(tosa::createTosaToLinalgNamed());
  functions.addPass(tosa::createTosaToLinalg());
  functions.addPass(createTosaToSCFPass());
  functions.addPass(createTosaToTensorPass());
  functions.addPass(createTosaToArithPass({/*includeApplyRescale=*/true}));
}

void populateImportPasses(OpPassManager &pm) {
  pm.addPass(createCheckRanksPass());
  populateTosaImportPasses(pm);
  pm.addPass(createDecomposePass());
  pm.addPass(createConvertElementwiseToLinalgPass());
}

static void populatePassesBeforeChecks(OpPassManager &pm) {
  populateInliningPasses(pm);
  pm.addPass(createInferShapesPass());
  populateImportPasses(pm);
  pm.addPass(createInferShapesPass());
  pm.addPass(createLinalgToPoolPass());
  pm.addPass(createExposeFailuresPass());
  // Affine ops hide divisions and accesses.
  addAffineLowering(pm);
}

void populateCheckedImportPasses(OpPassManager &pm) {
  populatePassesBeforeChecks(pm);
  pm.addPass(createInsertChecksPass());
}

void populateToCorePasses(OpPassManager &pm) {
  pm.addPass(createInferShapesPass({/*refineFunctions=*/false}));
  pm.addPass(createLinalgToPoolPass());
  pm.addPass(createExposeFailuresPass({/*lookups=*/false}));
  addCleanup(pm);
  pm.addPass(createPoolToCorePass());
}

void populateBufferizationPasses(OpPassManager &pm) {
  pm.addPass(createLowerTypesPass());
  pm.addPass(createConvertElementwiseToLinalgPass());
  pm.addPass(memref::createResolveShapedTypeResultDimsPass());
  addCleanup(pm);
  pm.addPass(bufferization::createEmptyTensorEliminationPass());
  pm.addPass(createBufferizePass());
  addCleanup(pm);
}

void populateVectorizationPasses(OpPassManager &pm,
                                 const CpuPipelineOptions &options) {
  pm.addPass(createChooseCpuSchedulePass({options.isa, options.remarks}));
  pm.addPass(createPoolToVectorPass({options.isa}));
  pm.addPass(createOutlineTasksPass());
  addCleanup(pm);
}

void populateToLLVMPasses(OpPassManager &pm,
                          const CpuPipelineOptions &options) {
  // Not sooner: upstream's deallocation refuses an op with two regions.
  pm.addPass(createDeallocatePass());
  // The next pass keeps an analysis that goes stale if it folds an op.
  pm.addPass(createCanonicalizerPass());
  pm.addPass(bufferization::createBufferDeallocationSimplificationPass());
  pm.addPass(bufferization::createLowerDeallocationsPass());
  pm.addPass(createConvertBufferizationToMemRefPass());

  pm.addPass(memref::createExpandReallocPass());
  pm.addPass(memref::createExpandOpsPass());
  pm.addPass(createExpandMemRefPass());
  pm.addPass(createConvertLinalgToLoopsPass());
  pm.addPass(createConvertVectorToSCFPass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  addAffineLowering(pm);
  pm.addPass(createLowerChecksPass());

  // LLVM has no fp8, and for bf16 it calls functions that few systems have.
  pm.addPass(math::createMathExtendToSupportedTypes());
  pm.addPass(arith::createArithEmulateUnsupportedFloats(
      {{"bf16", "f8E4M3FN", "f8E5M2"}, "f32"}));
  pm.addPass(createExpandArithPass());

  // What LLVM has no intrinsic for comes from the C library.
  pm.addPass(createConvertMathToFuncs());
  pm.addPass(createConvertMathToLLVMPass());
  pm.addPass(createConvertMathToLibmPass());

  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createConvertVectorToLLVMPass());
  pm.addPass(createConvertToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createStoreBFloat16AsBitsPass());
  pm.addPass(createCallRuntimePass({options.threads}));
}

void buildLowerToCpuPipeline(OpPassManager &pm,
                             const CpuPipelineOptions &options) {
  pm.addPass(createInferShapesPass({/*refineFunctions=*/false}));
  populateImportPasses(pm);
  populateToCorePasses(pm);
  populateBufferizationPasses(pm);
  populateVectorizationPasses(pm, options);
  populateToLLVMPasses(pm, options);
}

void populateEntryPointPasses(OpPassManager &pm,
                              const CpuPipelineOptions &options) {
  pm.addPass(createPoolToCorePass());
  pm.addPass(createCreateEntryPointsPass());
  populateBufferizationPasses(pm);
  pm.addPass(createElideResultCopiesPass());
  pm.addPass(createInsertChecksPass({/*bufferized=*/true}));
  populateVectorizationPasses(pm, options);
  populateToLLVMPasses(pm, options);
}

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
  populatePassesBeforeChecks(pm);
  // The runtime refuses arguments that overlap.
  pm.addPass(createAssumeNoOverlapPass());
  pm.addPass(createInsertChecksPass({/*bufferized=*/false, /*forGpu=*/true}));
  pm.addPass(createRecordSignaturesPass());
  addCleanup(pm);
  pm.addPass(createPoolToCorePass());
  populateBufferizationPasses(pm);
  pm.addPass(createInsertChecksPass({/*bufferized=*/true, /*forGpu=*/true}));
  pm.addPass(createChooseGpuSchedulePass({options.remarks}));
  pm.addPass(createPoolToGpuPass());
  pm.addPass(createGpuKernelOutliningPass());
  addAffineLowering(pm);

  OpPassManager &host = pm.nest<func::FuncOp>();
  host.addPass(createExpandArithPass());
  addCleanup(host);
  populateKernelPasses(pm.nest<gpu::GPUModuleOp>());
}

void registerPoolPipelines() {
  PassPipelineRegistration<GpuPipelineOptions>(
      "pool-lower-to-spirv",
      "Lowers pooling and elementwise ops to SPIR-V kernels, through the gpu "
      "dialect",
      buildLowerToSpirvPipeline);
  PassPipelineRegistration<CpuPipelineOptions>(
      "pool-lower-to-cpu",
      "Lowers pooling ops to vector code, and the whole module to the LLVM "
      "dialect",
      buildLowerToCpuPipeline);
}

} // namespace mlir::pool
