// After bufferization, an entry point computes each result in a buffer that it
// allocates, and ends by copying that to the caller's buffer. This pass uses
// the caller's buffer in the place of the allocation, and removes the copy.
// That is safe even if the allocation holds other values first, because nothing
// else reads or writes the caller's buffer.

#include "Program/Passes.h"

#include "Dialect/IR/AttributeNames.h"
#include "Dialect/Utils/Arrays.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool {

#define GEN_PASS_DEF_ELIDERESULTCOPIESPASS
#include "Program/Passes.h.inc"

/// Whether `op` is a view of all the elements of its source, in their order. A
/// cast or an expansion that states sizes which its source leaves open does not
/// count, since they may turn out wrong at run time.
static bool viewsWholeSource(Operation *op) {
  if (auto cast = dyn_cast_if_present<memref::CastOp>(op))
    return memref::CastOp::canFoldIntoConsumerOp(cast);
  if (auto expansion = dyn_cast_if_present<memref::ExpandShapeOp>(op))
    return expansion.getResultType().hasStaticShape();
  return isa_and_present<memref::CollapseShapeOp>(op);
}

/// The allocation of which `memref` views all elements, or null. It must be one
/// that bufferization made, outside any loop or branch.
static memref::AllocOp findAllocation(Value memref, Block *entryBlock) {
  while (viewsWholeSource(memref.getDefiningOp()))
    memref = memref.getDefiningOp()->getOperand(0);
  auto alloc = memref.getDefiningOp<memref::AllocOp>();
  if (!alloc || alloc->getBlock() != entryBlock ||
      alloc->hasAttr(bufferization::BufferizationDialect::kManualDeallocation))
    return {};
  MemRefType type = alloc.getType();
  return type.getLayout().isIdentity() && !type.getMemorySpace() ? alloc
                                                                 : nullptr;
}

/// Views `buffer` with the type and the sizes of `alloc`.
static Value viewLike(memref::AllocOp alloc, Value buffer) {
  if (buffer.getType() == alloc.getType())
    return buffer;
  IRBuilder b(alloc.getLoc(), alloc);
  Evaluator evaluator(alloc, &b);
  SmallVector<OpFoldResult> sizes = alloc.getMixedSizes();
  Extents strides(sizes.size(), 1);
  for (size_t dim = sizes.size(); dim > 1; --dim)
    strides[dim - 2] = strides[dim - 1] * evaluator.getInt(sizes[dim - 1]);
  return memref::ReinterpretCastOp::create(b, alloc.getType(), buffer,
                                           b.getIndexAttr(0), sizes,
                                           getFoldResults(b, strides));
}

static void elideCopyTo(BlockArgument result) {
  // A function with several `return`s has a copy for each, from buffers that
  // may differ. Those copies stay.
  auto copy = result.hasOneUse()
                  ? dyn_cast<memref::CopyOp>(*result.user_begin())
                  : nullptr;
  memref::AllocOp alloc =
      copy ? findAllocation(copy.getSource(), result.getOwner()) : nullptr;
  if (!alloc)
    return;
  copy.erase();
  alloc.replaceAllUsesWith(viewLike(alloc, result));
  alloc.erase();
}

namespace {
struct ElideResultCopies : impl::ElideResultCopiesPassBase<ElideResultCopies> {
  void runOnOperation() override {
    getOperation()->walk([](func::FuncOp entry) {
      for (unsigned number : llvm::seq(entry.getNumArguments()))
        if (entry.removeArgAttr(number, kResultAttrName))
          elideCopyTo(entry.getArgument(number));
    });
  }
};
} // namespace

} // namespace mlir::pool
