#include "Target/ObjectFile/MachineCode.h"

#include "Pipelines/CPU/EntryPointStage.h"
#include "Pipelines/Common/Stages.h"
#include "Program/EntryPoints/EntryPoints.h"
#include "Program/Passes.h"
#include "Target/ObjectFile/NarrowFloats.h"
#include "Target/ObjectFile/OddVectors.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "pool/Pipelines/Pipelines.h"
#include "llvm/IR/LegacyPassManager.h"

namespace mlir::pool {

FailureOr<std::vector<FunctionSignature>> importForCpu(ModuleOp module,
                                                       bool remarks) {
  PassManager pm(module.getContext());
  populateCheckedImportPasses(pm, remarks);
  if (failed(pm.run(module)) || failed(verifyCallable(module)))
    return failure();
  std::vector<FunctionSignature> signatures;
  for (func::FuncOp function : getPublicFunctions(module))
    signatures.push_back(
        FunctionSignature::get(function.getName(), function.getFunctionType()));
  return signatures;
}

std::unique_ptr<llvm::Module> lowerToLlvmIr(ModuleOp module,
                                            const LlvmLoweringOptions &options,
                                            const llvm::TargetMachine &machine,
                                            llvm::LLVMContext &context) {
  CpuPipelineOptions pipeline;
  pipeline.isa = options.isa.str();
  pipeline.threads = true;
  pipeline.remarks = options.remarks;
  PassManager pm(module.getContext());
  pm.addPass(createCanonicalizePass());
  populateEntryPointPasses(pm, pipeline);
  if (failed(pm.run(module)))
    return nullptr;

  registerBuiltinDialectTranslation(*module.getContext());
  registerLLVMDialectTranslation(*module.getContext());
  std::unique_ptr<llvm::Module> code = translateModuleToLLVMIR(module, context);
  if (code) {
    code->setTargetTriple(machine.getTargetTriple());
    code->setDataLayout(machine.createDataLayout());
  }
  return code;
}

FailureOr<std::string> emitObjectCode(llvm::Module &module,
                                      llvm::TargetMachine &machine,
                                      Location location) {
  if (llvm::Error error = makeOptimizingTransformer(
          /*optLevel=*/2, /*sizeLevel=*/0, &machine)(&module))
    return emitError(location, toString(std::move(error)));
  padOddVectorsBetweenBlocks(module, machine);
  defineNarrowFloatConversions(module);

  SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, /*DwoOut=*/nullptr,
                                  llvm::CodeGenFileType::ObjectFile))
    return emitError(location,
                     "LLVM cannot write object files for this triple");
  passes.run(module);
  return std::string(bytes);
}

} // namespace mlir::pool
