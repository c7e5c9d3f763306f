# Machine code for a CPU, and its C header.

llvm_map_components_to_libnames(back_ends AllTargetsAsmParsers AllTargetsCodeGens AllTargetsDescs
  AllTargetsInfos AsmParser Core ipo Linker TransformUtils)
add_pool_library(MLIRPoolObjectFile INTERNAL
  LINK MLIRPoolCpuPipeline
  MLIR ${back_ends} MLIRBuiltinToLLVMIRTranslation MLIRExecutionEngineUtils
       MLIRLLVMToLLVMIRTranslation MLIRTargetLLVMIRExport)
