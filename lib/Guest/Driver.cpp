#include "Guest/Driver.h"

#include "Codegen/Common/Passes.h"
#include "Dialect/IR/AttributeNames.h"
#include "Dialect/Utils/Rewriting.h"
#include "Guest/Buffers.h"
#include "Guest/Failures.h"
#include "Guest/Kernels.h"
#include "Guest/StockLowering.h"
#include "Guest/ToCore.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Iterators.h"

namespace mlir::pool::guest {

void insertDialects(DialectRegistry &registry, const Backend &backend) {
  registry.insert<bufferization::BufferizationDialect, cf::ControlFlowDialect,
                  func::FuncDialect, linalg::LinalgDialect, math::MathDialect,
                  PoolDialect>();
  OpPassManager pm;
  backend.addKernelPasses(pm);
  pm.getDependentDialects(registry);
}

/// Removes the marks that our passes leave for one another.
static void removeInternalAttributes(Operation *op) {
  for (StringRef name : kInternalAttrNames)
    op->removeDiscardableAttr(name);
}

FailureOr<SmallVector<Operation *>>
lowerPoolings(RewriterBase &host, ArrayRef<Operation *> poolings,
              const Selection &selection, const Options &options,
              const Backend &backend) {
  TakenOps taken(poolings, host.getListener());
  if (failed(convertToCoreOps(taken, options.remarks, backend.gatherFor)))
    return failure();
  if (options.fuse)
    fuseCoreOps(taken, [&](Operation *op) { return selection.mayAbsorb(op); });
  for (Operation *op : taken.list<scf::IfOp>())
    removeInternalAttributes(op);
  eraseLeftovers(taken);
  IRRewriter rewriter(host.getContext(), &taken);
  if (failed(lowerChecks(rewriter, taken.list<CheckOp>(), options.onFailure)))
    return failure();

  PassManager passes(host.getContext());
  backend.addKernelPasses(passes);
  SmallVector<Operation *> kernels =
      moveIntoKernels(host, taken.list<CoreOpInterface>(), backend.bufferRules);
  for (Operation *op : kernels) {
    auto kernel = cast<scf::ExecuteRegionOp>(op);
    if (failed(runOnKernel(passes, kernel)) ||
        failed(
            lowerChecks(host, collectOps<CheckOp>(kernel), options.onFailure)))
      return failure();
    backend.fitToStockPasses(kernel);
    keepBuffersFromHost(kernel);
    kernel->walk(removeInternalAttributes);
  }
  return kernels;
}

/// A pass on a function may not add symbols to the module, since the passes
/// on other functions run at the same time.
static LogicalResult checkMayAddSymbols(Operation *root,
                                        ArrayRef<Operation *> poolings,
                                        StringRef onFailure) {
  if (root->hasTrait<OpTrait::SymbolTable>())
    return success();
  if (!onFailure.empty())
    return root->emitError(
        "`on-failure` needs the pass to run on the module, where it adds the "
        "messages as globals");
  for (Operation *op : poolings)
    if (isa<SpectralOpInterface, FourierOp>(op))
      return op->emitOpError("needs this pass to run on the module, where it "
                             "adds its tables of constants as globals");
  return success();
}

/// Nor may it change the type of its function, or of one that it calls.
static LogicalResult checkMayChangeSignatures(Operation *root) {
  if (root->hasTrait<OpTrait::SymbolTable>())
    return success();
  auto hasShape = [](TypeRange arguments, TypeRange results) {
    return llvm::any_of(llvm::concat<Type>(arguments, results),
                        llvm::IsaPred<ShapeType>);
  };
  WalkResult walk = root->walk([&](Operation *op) -> WalkResult {
    auto function = dyn_cast<FunctionOpInterface>(op);
    if (function
            ? hasShape(function.getArgumentTypes(), function.getResultTypes())
            : isa<CallOpInterface>(op) &&
                  hasShape(op->getOperandTypes(), op->getResultTypes()))
      return op->emitOpError(
          "needs this pass to run on the module, where it "
          "can turn a !pool.shape in a signature into a vector");
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

/// Erases the shapes that nothing uses any more. One that remains, such as an
/// argument of a function, becomes a vector unless a pooling still needs it.
static LogicalResult
lowerShapes(Operation *root,
            function_ref<LogicalResult(OpPassManager &)> runPipeline) {
  bool hasPooling = false;
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (isa<ConstShapeOp, MakeShapeOp, ExtentOp>(op)) {
      if (op->use_empty())
        op->erase();
    } else {
      hasPooling |= isa_and_present<PoolDialect>(op->getDialect());
    }
  });
  if (hasPooling)
    return success();
  if (failed(checkMayChangeSignatures(root)))
    return failure();
  OpPassManager pm(root->getName());
  pm.addPass(createLowerTypesPass({/*signless=*/false}));
  return runPipeline(pm);
}

LogicalResult
runGuestPass(Operation *root, const Selection &selection,
             const Options &options, const Backend &backend,
             function_ref<LogicalResult(OpPassManager &)> runPipeline) {
  SmallVector<Operation *> poolings =
      selection.findPoolings(root, options.remarks);
  IRRewriter rewriter(root->getContext());
  return failure(
      failed(checkMayAddSymbols(root, poolings, options.onFailure)) ||
      failed(lowerPoolings(rewriter, poolings, selection, options, backend)) ||
      failed(lowerChecks(rewriter, collectOps<CheckOp>(root),
                         options.onFailure)) ||
      failed(lowerShapes(root, runPipeline)));
}

} // namespace mlir::pool::guest
