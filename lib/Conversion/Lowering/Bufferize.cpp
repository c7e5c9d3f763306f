// Upstream's bufferization and deallocation, set up so that tensor arguments
// are never written and code on memrefs keeps its own allocations.

#include "pool/Conversion/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pool {

#define GEN_PASS_DEF_BUFFERIZEPASS
#define GEN_PASS_DEF_DEALLOCATEPASS
#include "pool/Conversion/Passes.h.inc"

using bufferization::BufferizationDialect;

static constexpr StringLiteral kHadTensorsAttrName = "pool.had_tensors";

static bool makesTensors(func::FuncOp function) {
  auto isTensor = llvm::IsaPred<TensorType>;
  return llvm::any_of(function.getResultTypes(), isTensor) ||
         function
             .walk([&](Operation *op) {
               return llvm::any_of(op->getResultTypes(), isTensor)
                          ? WalkResult::interrupt()
                          : WalkResult::advance();
             })
             .wasInterrupted();
}

static void protectCallersMemory(func::FuncOp function) {
  Builder b(function);
  for (auto [i, type] : llvm::enumerate(function.getArgumentTypes()))
    if (isa<TensorType>(type) &&
        !function.getArgAttr(i, BufferizationDialect::kWritableAttrName))
      function.setArgAttr(i, BufferizationDialect::kWritableAttrName,
                          b.getBoolAttr(false));
  function.walk([&](Operation *op) {
    if (isa<memref::AllocOp, memref::DeallocOp>(op))
      op->setAttr(BufferizationDialect::kManualDeallocation, b.getUnitAttr());
  });
}

namespace {
struct Bufferize : impl::BufferizePassBase<Bufferize> {
  void runOnOperation() override {
    for (ModuleOp nested : getOperation().getOps<ModuleOp>()) {
      nested.emitError("a module inside another cannot be lowered; run the "
                       "pipeline on each");
      return signalPassFailure();
    }
    getOperation().walk([&](func::FuncOp function) {
      if (function.isExternal())
        return;
      protectCallersMemory(function);
      if (makesTensors(function))
        function->setDiscardableAttr(kHadTensorsAttrName,
                                     UnitAttr::get(&getContext()));
    });

    bufferization::OneShotBufferizationOptions options;
    options.bufferizeFunctionBoundaries = true;
    options.allowReturnAllocsFromLoops = true;
    options.setFunctionBoundaryTypeConversion(
        bufferization::LayoutMapOption::IdentityLayoutMap);
    bufferization::BufferizationState state;
    if (failed(runOneShotModuleBufferize(getOperation(), options, state)))
      return signalPassFailure();
  }
};

struct Deallocate : impl::DeallocatePassBase<Deallocate> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    getOperation().walk([&](func::FuncOp function) {
      if (function->removeDiscardableAttr(kHadTensorsAttrName) &&
          failed(bufferization::deallocateBuffersOwnershipBased(function, {},
                                                                symbols)))
        signalPassFailure();
    });
  }
};
} // namespace

} // namespace mlir::pool
