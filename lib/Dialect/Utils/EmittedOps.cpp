#include "Dialect/Utils/EmittedOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/PatternMatch.h"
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
/// Sorts neighbouring ops of one block.
class BlockSorter {
public:
  BlockSorter(RewriterBase &rewriter, Block &block, Block::iterator begin,
              Block::iterator end)
      : rewriter(rewriter), block(block), end(end),
        ops(llvm::make_pointer_range(llvm::make_range(begin, end))) {}

  /// Sorts the ops, and the blocks inside them.
  void sort(ValueRange results);

private:
  /// Moves the op that defines `value` in front of `position`, after the ops
  /// that it needs, unless it has its place already.
  void place(Value value, Block::iterator position);
  /// Places what `user` and the ops inside it use.
  void placeOperands(Operation *user);

  RewriterBase &rewriter;
  Block &block;
  Block::iterator end;
  SmallVector<Operation *> ops;
  DenseSet<Operation *> unplaced;
};
} // namespace

void BlockSorter::place(Value value, Block::iterator position) {
  Operation *op = value.getDefiningOp();
  if (!op || !unplaced.erase(op))
    return;
  for (Value operand : op->getOperands())
    place(operand, position);
  rewriter.moveOpBefore(op, &block, position);
}

void BlockSorter::placeOperands(Operation *user) {
  user->walk<WalkOrder::PreOrder>([&](Operation *inner) {
    for (Value operand : inner->getOperands())
      place(operand, user->getIterator());
  });
}

void BlockSorter::sort(ValueRange results) {
  for (Operation *op : ops) {
    if (isSortable(op)) {
      unplaced.insert(op);
      continue;
    }
    for (Region &region : op->getRegions())
      for (Block &inner : region)
        BlockSorter(rewriter, inner, inner.begin(), inner.end()).sort({});
    placeOperands(op);
  }
  for (Value result : results)
    place(result, end);
  // A lowering may also have given new operands to the op that it lowers.
  if (end != block.end())
    placeOperands(&*end);
  for (Operation *op : llvm::reverse(ops))
    if (op->use_empty() && unplaced.erase(op))
      rewriter.eraseOp(op);
  // What is left is used further on. It goes last, as its operands may have
  // moved.
  Block::iterator last =
      end == block.end() && block.mightHaveTerminator() ? std::prev(end) : end;
  for (Operation *op : ops)
    if (unplaced.contains(op))
      place(op->getResult(0), last);
}

EmittedOps::EmittedOps(const OpBuilder &b) : builder(b) {
  if (b.getInsertionPoint() != b.getInsertionBlock()->begin())
    previous = &*std::prev(b.getInsertionPoint());
}

void EmittedOps::sort(ValueRange results) const {
  IRRewriter rewriter(builder);
  Block &block = *builder.getInsertionBlock();
  Block::iterator begin =
      previous ? std::next(previous->getIterator()) : block.begin();
  BlockSorter(rewriter, block, begin, builder.getInsertionPoint())
      .sort(results);
}

} // namespace mlir::pool
