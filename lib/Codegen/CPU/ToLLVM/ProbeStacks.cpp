#include "Codegen/CPU/ToLLVM/ProbeStacks.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::pool {

void probeStacks(ModuleOp module) {
  // Code for Windows always probes, and there LLVM would read the value of the
  // attribute as the name of a function to call.
  if (auto triple = module->getAttrOfType<StringAttr>(
          LLVM::LLVMDialect::getTargetTripleAttrName());
      triple && llvm::Triple(triple.getValue()).isOSWindows())
    return;
  Builder b(module);
  Attribute probe = b.getStrArrayAttr({"probe-stack", "inline-asm"});
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (function.isExternal())
      continue;
    // The user's attributes come last, so that theirs wins if both set this
    // one.
    SmallVector<Attribute> attributes = {probe};
    if (ArrayAttr others = function.getPassthroughAttr())
      llvm::append_range(attributes, others);
    function.setPassthroughAttr(b.getArrayAttr(attributes));
  }
}

} // namespace mlir::pool
