# All that a host needs to compile for the CPU. It links nothing of SPIR-V.

add_pool_library(MLIRPoolCpuPipeline
  HEADERS pool/Pipelines/Pipelines.h
  LINK MLIRPoolCodegenCPU MLIRPoolCommonPipeline
  MLIR MLIRBufferizationToMemRef MLIRConvertToLLVMPass MLIRMathToFuncs MLIRMathToLibm
       MLIRMathToLLVM MLIRMathTransforms MLIRReconcileUnrealizedCasts MLIRSCFToControlFlow
       MLIRVectorToLLVMPass MLIRVectorToSCF)
