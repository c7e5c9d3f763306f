#include "Codegen/Common/Checks/ShapeChecks.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "pool/Dialect/IR/Evaluator.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {

namespace {
struct ShapeChecker {
  IRBuilder &b;
  Operation *op;
  Evaluator evaluator{op, &b};

  /// Checks the static sizes in the result's type against `sizes`, which follow
  /// from the operands.
  void checkResultType(ArrayRef<Int> sizes) {
    Extents stated(sizes);
    for (auto [size, known] : llvm::zip_equal(
             stated, cast<ShapedType>(op->getResult(0).getType()).getShape()))
      if (ShapedType::isStatic(known))
        size = known;
    checkSameSizes(b, op, stated, sizes);
  }

  void checkProduct(ArrayRef<Int> newSizes, Int oldSize) {
    Bool fits = true;
    Int size = 1;
    for (Int factor : newSizes) {
      fits = fits & (factor >= 0) & (factor <= INT64_MAX / max(size, 1));
      size = size * factor;
    }
    emitCheck(b, op, fits & (size == oldSize),
              "the new sizes do not multiply to the old ones");
  }

  template <typename OpT>
  void checkExpansion(OpT expansion) {
    SmallVector<OpFoldResult> sizes = expansion.getMixedOutputShape();
    for (auto [group, oldSize] :
         llvm::zip_equal(expansion.getReassociationIndices(),
                         evaluator.getDims(expansion.getSrc())))
      checkProduct(
          llvm::map_to_vector(
              group, [&](int64_t dim) { return evaluator.getInt(sizes[dim]); }),
          oldSize);
  }

  /// `ReadOpT` reads an element of the operand that holds the new sizes.
  template <typename ReadOpT, typename OpT>
  void checkReshape(OpT reshape) {
    if (!reshape.getSource().getType().hasRank() ||
        !reshape.getType().hasRank())
      return;
    Extents sizes;
    for (int64_t dim : llvm::seq(reshape.getType().getRank()))
      sizes.push_back(evaluator.getInt(
          ReadOpT::create(b, reshape.getShape(), Int(dim).get(b)).getResult()));
    checkProduct(sizes, product(evaluator.getDims(reshape.getSource())));
    checkResultType(sizes);
  }

  template <typename OpT>
  void checkInsertion(OpT insertion) {
    llvm::SmallBitVector dropped = insertion.getDroppedDims();
    Extents sizes;
    for (auto [dim, size] : llvm::enumerate(insertion.getMixedSizes()))
      if (!dropped.test(dim))
        sizes.push_back(evaluator.getInt(size));
    checkSameSizes(b, op, evaluator.getDims(insertion.getSource()), sizes);
  }

  void checkPad(tensor::PadOp pad) {
    Extents sizes = evaluator.getDims(pad.getSource());
    Bool grows = true;
    for (auto pads : {pad.getMixedLowPad(), pad.getMixedHighPad()})
      for (auto [size, given] : llvm::zip_equal(sizes, pads)) {
        Int amount = evaluator.getInt(given);
        grows = grows & (amount >= 0) & (amount <= INT64_MAX - size);
        size = size + amount;
      }
    emitCheck(b, op, grows, "a pad is negative, or too large");
    checkResultType(sizes);
  }

  void checkConcat(tensor::ConcatOp concat) {
    Extents joined = evaluator.getDims(concat.getInputs().front());
    for (Value input : concat.getInputs().drop_front()) {
      Extents sizes = evaluator.getDims(input);
      Int &length = joined[concat.getDim()];
      length = length + sizes[concat.getDim()];
      sizes[concat.getDim()] = length;
      checkSameSizes(b, op, sizes, joined);
    }
    checkResultType(joined);
  }

  void checkCopy(bufferization::MaterializeInDestinationOp copy) {
    if (copy.getSource().getType().hasRank() &&
        cast<ShapedType>(copy.getDest().getType()).hasRank()) {
      Extents sourceSizes = evaluator.getDims(copy.getSource());
      checkSameSizes(b, op, sourceSizes, evaluator.getDims(copy.getDest()));
    }
  }
};
} // namespace

void checkShapes(IRBuilder &b, Operation *op) {
  OpBuilder::InsertionGuard guard(b);
  // Only insertions may stand in the terminator of an `scf.forall`.
  if (isa<tensor::ParallelInsertSliceOp>(op))
    b.setInsertionPoint(op->getParentOp());
  ShapeChecker checker{b, op};
  TypeSwitch<Operation *>(op)
      .Case<memref::ExpandShapeOp, tensor::ExpandShapeOp>(
          [&](auto expansion) { checker.checkExpansion(expansion); })
      .Case([&](memref::ReshapeOp reshape) {
        checker.checkReshape<memref::LoadOp>(reshape);
      })
      .Case([&](tensor::ReshapeOp reshape) {
        checker.checkReshape<tensor::ExtractOp>(reshape);
      })
      .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
          [&](auto insertion) { checker.checkInsertion(insertion); })
      .Case([&](tensor::PadOp pad) { checker.checkPad(pad); })
      .Case([&](tensor::ConcatOp concat) { checker.checkConcat(concat); })
      .Case([&](bufferization::MaterializeInDestinationOp copy) {
        checker.checkCopy(copy);
      });
}

} // namespace mlir::pool
