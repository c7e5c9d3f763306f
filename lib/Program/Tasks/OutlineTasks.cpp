// Replaces each of the emitters' parallel loops with `task(0, count,
// captures...)`, a function that runs a range of the loop's iterations.

#include "Program/Passes.h"

#include "Dialect/Utils/Loops.h"
#include "Program/Tasks/StackBuffers.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "mlir/Transforms/RegionUtils.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_OUTLINETASKSPASS
#include "Program/Passes.h.inc"

/// The values that `region` uses from above, once it has its own constants.
static SmallVector<Value> getCaptures(Region &region) {
  SetVector<Value> used;
  getUsedValuesDefinedAbove(region, used);
  OpBuilder b(region);
  SmallVector<Value> captures;
  for (Value value : used) {
    if (matchPattern(value, m_Constant()))
      replaceAllUsesInRegionWith(
          value, b.clone(*value.getDefiningOp())->getResult(0), region);
    else
      captures.push_back(value);
  }
  return captures;
}

/// The emitters have unrolled what pays. Their other loops are often short, and
/// LLVM's copies of them cost time both to compile and to run.
static LLVM::LoopAnnotationAttr getNoRuntimeUnrolling(Builder &b) {
  auto unroll = b.getAttr<LLVM::LoopUnrollAttr>(
      /*disable=*/BoolAttr(), /*count=*/IntegerAttr(),
      /*runtimeDisable=*/b.getBoolAttr(true), /*full=*/BoolAttr(),
      LLVM::LoopAnnotationAttr(), LLVM::LoopAnnotationAttr(),
      LLVM::LoopAnnotationAttr());
  return LLVM::LoopAnnotationAttr::get(b.getContext(), {}, {}, {}, unroll, {},
                                       {}, {}, {}, {}, {}, {}, {}, {}, {}, {});
}

static func::FuncOp outline(scf::ForallOp loop, SymbolTable &symbols) {
  SmallVector<Value> captures = getCaptures(loop.getRegion());
  IRBuilder b(loop.getLoc(), loop);
  SmallVector<Value> arguments = {Int(0).get(b), loop.getUpperBound(b).front()};
  arguments.append(captures);

  auto task = func::FuncOp::create(
      loop.getLoc(), "pool.task",
      b.getFunctionType(ValueRange(arguments).getTypes(), {}));
  task.setPrivate();
  task.setNoInline(true);
  task->setDiscardableAttr(kTasksAttrName, b.getUnitAttr());
  task->setDiscardableAttr(
      "llvm.linkage", b.getAttr<LLVM::LinkageAttr>(LLVM::Linkage::Internal));
  symbols.insert(task);
  auto call = func::CallOp::create(b, task, arguments);

  Block *entry = task.addEntryBlock();
  b.setInsertionPointToStart(entry);
  auto range = scf::ForOp::create(b, task.getArgument(0), task.getArgument(1),
                                  Int(1).get(b));
  func::ReturnOp::create(b);
  for (auto [capture, argument] :
       llvm::zip_equal(captures, task.getArguments().drop_front(2)))
    replaceAllUsesInRegionWith(capture, argument, loop.getRegion());
  Block &body = loop.getRegion().front();
  body.getTerminator()->erase();
  IRRewriter(b).inlineBlockBefore(&body, range.getBody()->getTerminator(),
                                  range.getInductionVar());
  loop.erase();

  range.walk([&](scf::ForOp inner) {
    inner->setDiscardableAttr("llvm.loop_annotation", getNoRuntimeUnrolling(b));
  });
  // In a loop, each iteration would take more of the stack.
  range.walk([&](memref::AllocaOp scratch) { scratch->moveBefore(range); });
  limitTaskScratch(task, range, call);
  return task;
}

namespace {
struct OutlineTasks : impl::OutlineTasksPassBase<OutlineTasks> {
  void runOnOperation() override {
    SmallVector<scf::ForallOp> loops;
    getOperation().walk([&](scf::ForallOp loop) {
      if (loop->hasAttr(kTasksAttrName))
        loops.push_back(loop);
    });
    SymbolTableCollection symbols;
    // Only in tasks: elsewhere it would take a `linalg.index` from its parent.
    OpPassManager sink;
    sink.addPass(createControlFlowSinkPass());
    for (scf::ForallOp loop : loops) {
      Operation *scope = SymbolTable::getNearestSymbolTable(loop);
      if (failed(
              runPipeline(sink, outline(loop, symbols.getSymbolTable(scope)))))
        return signalPassFailure();
    }
  }
};
} // namespace

} // namespace mlir::pool
