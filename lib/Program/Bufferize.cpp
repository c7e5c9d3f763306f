// Runs upstream's One-Shot Bufferize on a whole module, with row-major buffers
// at function boundaries. The steps around it protect the caller's memory, and
// repair two cases that upstream gets wrong.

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
#include "Program/Passes.h.inc"

using bufferization::BufferizationDialect;

/// A constant tensor with more elements than this, all of one value, is filled
/// in at run time. Bufferization would store every element in the code.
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

/// Marks the tensor arguments as read-only, unless the user has said otherwise,
/// and keeps the deallocation pass away from the buffers that the user
/// allocates.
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

/// Where a function takes or returns a row-major buffer, upstream passes a
/// slice by just casting it to that type. If the sizes are dynamic, the cast
/// verifies even though the rows of the slice have gaps. This copies the slice
/// instead.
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

/// Copies each result that may be the same buffer as an earlier one. Upstream
/// assumes that the results of a call are distinct, and so lets the caller
/// overwrite one while it still needs another. `tensorTypes` are the result
/// types from before bufferization.
static void separateResults(func::ReturnOp done, TypeRange tensorTypes) {
  ImplicitLocOpBuilder b(done.getLoc(), done);
  SmallVector<Value> earlier;
  for (auto [result, type] :
       llvm::zip_equal(done->getOpOperands(), tensorTypes)) {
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

    // The casts that the user wrote are left alone. Bufferization erases only
    // ops on tensors, so these pointers stay valid.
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
} // namespace

} // namespace mlir::pool
