#include "Codegen/GPU/SPIRV/Workarounds.h"

#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::pool::shader {

/// Selects the initial values of a loop that has no iterations. Upstream
/// assigns a loop's results only in its body, so they would be undefined.
static LogicalResult guardEmptyLoop(scf::ForOp loop,
                                    PatternRewriter &rewriter) {
  if (loop.getNumResults() == 0)
    return rewriter.notifyMatchFailure(loop, "the loop has no results");
  rewriter.setInsertionPointAfter(loop);
  for (auto [result, initial] :
       llvm::zip_equal(loop.getResults(), loop.getInitArgs())) {
    Value hasIterations = rewriter.createOrFold<arith::CmpIOp>(
        loop.getLoc(), arith::CmpIPredicate::slt, loop.getLowerBound(),
        loop.getUpperBound());
    auto guarded = arith::SelectOp::create(rewriter, loop.getLoc(),
                                           hasIterations, result, initial);
    rewriter.replaceAllUsesExcept(result, guarded, guarded);
  }
  return success();
}

/// Gives a select of vectors a condition for each lane. SPIR-V allows a scalar
/// condition only from version 1.4 on, and the kernels are version 1.3.
static LogicalResult broadcastCondition(arith::SelectOp op,
                                        PatternRewriter &rewriter) {
  int64_t lanes = getLanes(op.getResult());
  if (getLanes(op.getCondition()) == lanes)
    return rewriter.notifyMatchFailure(op, "each lane has a condition");
  IRBuilder b(op.getLoc(), rewriter);
  Value condition = broadcast(b, op.getCondition(), lanes);
  rewriter.modifyOpInPlace(op,
                           [&] { op.getConditionMutable().assign(condition); });
  return success();
}

/// Upstream gives an atomic an ordering but names no memory that it applies to,
/// which Vulkan forbids. The kernels need no ordering: they use the results of
/// other threads' atomics only in a later launch.
template <typename AtomicOp>
static LogicalResult relaxAtomic(AtomicOp op, PatternRewriter &rewriter) {
  if (op.getSemantics() == spirv::MemorySemantics::None)
    return rewriter.notifyMatchFailure(op, "the atomic is already relaxed");
  rewriter.modifyOpInPlace(
      op, [&] { op.setSemantics(spirv::MemorySemantics::None); });
  return success();
}

void prepareForSpirvConversion(Operation *root) {
  MLIRContext *context = root->getContext();
  RewritePatternSet loops(context), selects(context);
  loops.add(guardEmptyLoop);
  selects.add(broadcastCondition);
  // The guard of a loop is a select, which the second walk must see.
  walkAndApplyPatterns(root, std::move(loops));
  walkAndApplyPatterns(root, std::move(selects));
}

void relaxAtomics(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  patterns.add(relaxAtomic<spirv::AtomicAndOp>)
      .add(relaxAtomic<spirv::AtomicOrOp>)
      .add(relaxAtomic<spirv::AtomicSMaxOp>);
  walkAndApplyPatterns(root, std::move(patterns));
}

} // namespace mlir::pool::shader
