// Runs upstream's ownership-based deallocation, but only on the functions that
// had tensors. A function that was written on memrefs manages its own memory.

#include "Program/Passes.h"

#include "Dialect/IR/AttributeNames.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pool {

#define GEN_PASS_DEF_DEALLOCATEPASS
#include "Program/Passes.h.inc"

namespace {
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
