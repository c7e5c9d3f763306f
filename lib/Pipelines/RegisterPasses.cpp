#include "Pipelines/RegisterPasses.h"

#include "Codegen/CPU/Passes.h"
#include "Codegen/Common/Passes.h"
#include "Codegen/GPU/Passes.h"
#include "Codegen/GPU/SPIRV/Passes.h"
#include "Conversion/OnnxToPool/Passes.h"
#include "Program/Passes.h"
#include "pool/Conversion/Passes.h"
#include "pool/Dialect/Transforms/Passes.h"
#include "pool/InitAll.h"
#include "pool/Pipelines/Pipelines.h"

namespace mlir::pool {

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

void registerPublicPasses() {
  registerPoolConversionPasses();
  registerPoolTransformsPasses();
  registerPoolPipelines();
}

void registerInternalPasses() {
  registerPoolCodegenCommonPasses();
  registerPoolCodegenCPUPasses();
  registerPoolCodegenGPUPasses();
  registerPoolCodegenSPIRVPasses();
  registerPoolOnnxPasses();
  registerPoolProgramPasses();
}

void registerPoolPasses() {
  registerPublicPasses();
  registerInternalPasses();
}

} // namespace mlir::pool
