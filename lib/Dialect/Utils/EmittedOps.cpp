#include "Dialect/Utils/EmittedOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::pool {

/// Whether `op` is of the kinds that `Int`, `Bool` and their conversions emit.
static bool isSortable(Operation *op) {
  if (op->getNumResults() != 1 || op->getNumRegions() != 0 ||
      !isMemoryEffectFree(op))
    return false;
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      isa<arith::IndexCastOp, vector::BroadcastOp>(op))
    return true;
  Type type = op->getResult(0).getType();
  if (auto vector = dyn_cast<VectorType>(type))
    type = vector.getElementType();
  return type.isIndex() || type.isInteger(1);
}

namespace {
/// Sorts the ops of one block.
class BlockSorter {
public:
  explicit BlockSorter(RewriterBase &rewriter) : rewriter(rewriter) {}

  /// Sorts `ops`, which are neighbours, and the blocks inside them. The
  /// `results` that they do not use go in front of `next`.
  void sort(ArrayRef<Operation *> ops, ValueRange results, Operation *next);

private:
  /// Moves the op that defines `value` in front of `user`, after those that it
  /// needs, unless it has its place already.
  void place(Value value, Operation *user);

  RewriterBase &rewriter;
  DenseSet<Operation *> unplaced;
};
} // namespace

void BlockSorter::place(Value value, Operation *user) {
  Operation *op = value.getDefiningOp();
  if (!op || !unplaced.erase(op))
    return;
  for (Value operand : op->getOperands())
    place(operand, user);
  rewriter.moveOpBefore(op, user);
}

void BlockSorter::sort(ArrayRef<Operation *> ops, ValueRange results,
                       Operation *next) {
  for (Operation *op : ops) {
    if (isSortable(op)) {
      unplaced.insert(op);
      continue;
    }
    for (Region &region : op->getRegions())
      for (Block &block : region)
        BlockSorter(rewriter).sort(
            llvm::to_vector(llvm::make_pointer_range(block)), {}, nullptr);
    op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        place(operand, op);
    });
  }
  for (Value result : results)
    place(result, next);
  // What is still used is used by an op that was there before, and stays.
  for (Operation *op : llvm::reverse(ops))
    if (unplaced.contains(op) && op->use_empty())
      rewriter.eraseOp(op);
}

void EmittedOps::sort(RewriterBase &rewriter, ValueRange results) const {
  SmallVector<Operation *> ops;
  Operation *first =
      previous ? previous->getNextNode() : &op->getBlock()->front();
  for (Operation *next = first; next != op; next = next->getNextNode())
    ops.push_back(next);
  SmallVector<Value> used(results);
  llvm::append_range(used, op->getOperands());
  BlockSorter(rewriter).sort(ops, used, op);
}

} // namespace mlir::pool
