// Upstream's bufferization and deallocation, set up so that tensor arguments
// are never written and code on memrefs keeps its own allocations.

#include "Program/Passes.h"

#include "Dialect/IR/AttributeNames.h"
#include "Dialect/Utils/Arrays.h"
#include "mlir/Analysis/AliasAnalysis/LocalAliasAnalysis.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::pool {

#define GEN_PASS_DEF_BUFFERIZEPASS
#define GEN_PASS_DEF_DEALLOCATEPASS
#include "Program/Passes.h.inc"

using bufferization::BufferizationDialect;

/// A larger tensor of one value is filled at run time, and not stored in the
/// code.
static constexpr int64_t kMaxStoredSplat = 1024;

static void fillIfLargeSplat(arith::ConstantOp op) {
  auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
  auto type = dyn_cast<RankedTensorType>(op.getType());
  if (!splat || !type || type.getEncoding() ||
      !type.getElementType().isIntOrIndexOrFloat() ||
      type.getNumElements() <= kMaxStoredSplat)
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value element =
      arith::ConstantOp::create(b, splat.getSplatValue<TypedAttr>());
  Value empty =
      tensor::EmptyOp::create(b, type.getShape(), type.getElementType());
  op->replaceAllUsesWith(linalg::FillOp::create(b, element, empty));
  op.erase();
}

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

/// Where a function takes or returns a row-major buffer, upstream may just cast
/// a slice to that type.
static void copyIfRowsMayHaveGaps(memref::CastOp cast) {
  auto source = dyn_cast<MemRefType>(cast.getSource().getType());
  auto target = dyn_cast<MemRefType>(cast.getType());
  if (!source || !target || source.getLayout().isIdentity() ||
      !target.getLayout().isIdentity() ||
      !hasDynamicRowMajorStrides(target.getShape()))
    return;
  IRBuilder b(cast.getLoc(), cast);
  cast.getSourceMutable().set(copyToNewBuffer(b, cast.getSource()));
}

/// Upstream lets a caller write to one result of a call, and does not ask
/// whether another is the same buffer. `before` are the function's result types
/// before bufferization.
static void separateResults(func::ReturnOp done, TypeRange before) {
  ImplicitLocOpBuilder b(done.getLoc(), done);
  SmallVector<Value> earlier;
  for (auto [result, type] : llvm::zip_equal(done->getOpOperands(), before)) {
    if (!isa<RankedTensorType>(type))
      continue;
    Value buffer = result.get();
    if (llvm::any_of(earlier, [&](Value other) {
          return !LocalAliasAnalysis().alias(buffer, other).isNo();
        }))
      result.set(castArray(b, copyToNewBuffer(b, buffer), buffer.getType()));
    earlier.push_back(result.get());
  }
}

namespace {
struct Bufferize : impl::BufferizePassBase<Bufferize> {
  void runOnOperation() override {
    for (ModuleOp nested : getOperation().getOps<ModuleOp>()) {
      nested.emitError("a module inside another cannot be lowered; run the "
                       "pipeline on each");
      return signalPassFailure();
    }
    SmallVector<std::pair<func::FuncOp, FunctionType>> functions;
    getOperation().walk([&](func::FuncOp function) {
      if (function.isExternal())
        return;
      functions.emplace_back(function, function.getFunctionType());
      function.walk(fillIfLargeSplat);
      protectCallersMemory(function);
      if (makesTensors(function))
        function->setDiscardableAttr(kHadTensorsAttrName,
                                     UnitAttr::get(&getContext()));
    });

    // Bufferization erases only ops on tensors, so these stay.
    DenseSet<Operation *> usersCasts;
    getOperation().walk([&](memref::CastOp cast) { usersCasts.insert(cast); });

    bufferization::OneShotBufferizationOptions options;
    options.bufferizeFunctionBoundaries = true;
    options.allowReturnAllocsFromLoops = true;
    options.setFunctionBoundaryTypeConversion(
        bufferization::LayoutMapOption::IdentityLayoutMap);
    bufferization::BufferizationState state;
    if (failed(runOneShotModuleBufferize(getOperation(), options, state)))
      return signalPassFailure();
    getOperation().walk([&](memref::CastOp cast) {
      if (!usersCasts.contains(cast))
        copyIfRowsMayHaveGaps(cast);
    });
    for (auto [function, type] : functions)
      for (auto done : function.getOps<func::ReturnOp>())
        separateResults(done, type.getResults());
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
