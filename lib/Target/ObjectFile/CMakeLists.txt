# Compiles a module to machine code for a CPU: for the JIT, or for a C program with its header.

llvm_map_components_to_libnames(back_ends AllTargetsAsmParsers AllTargetsCodeGens AllTargetsDescs
  AllTargetsInfos Analysis AsmParser Core ipo Linker TransformUtils)
add_pool_library(MLIRPoolObjectFile INTERNAL
  LINK MLIRPoolArtifact MLIRPoolCpuPipeline PoolRuntimeConventions
  MLIR ${back_ends} MLIRBuiltinToLLVMIRTranslation MLIRExecutionEngineUtils
       MLIRLLVMToLLVMIRTranslation MLIRTargetLLVMIRExport)
