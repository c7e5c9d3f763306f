#include "pool/Pipelines/Pipelines.h"

#include "Codegen/CPU/Passes.h"
#include "Codegen/Common/Passes.h"
#include "Pipelines/CPU/EntryPointStage.h"
#include "Pipelines/Common/Stages.h"
#include "Program/Passes.h"
#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "pool/Conversion/Passes.h"
#include "pool/Dialect/Transforms/Passes.h"

namespace mlir::pool {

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
  pm.addPass(createCanonicalizePass());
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
  populateToCorePasses(pm, options.remarks);
  populateBufferizationPasses(pm);
  populateVectorizationPasses(pm, options);
  populateToLLVMPasses(pm, options);
}

void populateEntryPointPasses(OpPassManager &pm,
                              const CpuPipelineOptions &options) {
  pm.addPass(createPoolToCorePass({/*gatherGradients=*/"cpu"}));
  pm.addPass(createCreateEntryPointsPass());
  populateBufferizationPasses(pm);
  pm.addPass(createElideResultCopiesPass());
  pm.addPass(createInsertChecksPass({/*bufferized=*/true}));
  populateVectorizationPasses(pm, options);
  populateToLLVMPasses(pm, options);
}

} // namespace mlir::pool
