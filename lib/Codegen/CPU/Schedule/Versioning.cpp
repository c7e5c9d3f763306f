#include "Codegen/CPU/Schedule/Versioning.h"

#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool::cpu {

ReduceWindowOp addVersion(RewriterBase &rewriter, ReduceWindowOp op,
                          Value condition) {
  OpBuilder::InsertionGuard guard(rewriter);
  Location location = op.getLoc();
  rewriter.setInsertionPoint(op);
  auto branch =
      scf::IfOp::create(rewriter, location, op.getResultTypes(), condition,
                        /*addThenBlock=*/true, /*addElseBlock=*/true);
  rewriter.replaceAllUsesWith(op.getResults(), branch.getResults());

  rewriter.moveOpBefore(op, branch.elseBlock(), branch.elseBlock()->end());
  rewriter.setInsertionPointAfter(op);
  scf::YieldOp::create(rewriter, location, op.getResults());

  rewriter.setInsertionPointToStart(branch.thenBlock());
  auto copy = cast<ReduceWindowOp>(rewriter.clone(*op));
  scf::YieldOp::create(rewriter, location, copy.getResults());
  return copy;
}

/// Whether `operand` has the size of the output on `dim`. That holds for the
/// outputs themselves, and for the input unless `dim` is pooled.
static bool hasSizeOfOutput(OpOperand &operand, int64_t dim) {
  auto op = cast<ReduceWindowOp>(operand.getOwner());
  return op.isDpsInit(&operand) || !llvm::is_contained(op.getDims(), dim);
}

/// Whether the type of `buffer`, or of a buffer that it is cast from, has a
/// static size other than 1 on `dim`.
static bool hasOtherSizeThanOne(Value buffer, int64_t dim) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (type && !type.isDynamicDim(dim))
    return type.getDimSize(dim) != 1;
  auto cast = buffer.getDefiningOp<memref::CastOp>();
  return cast && hasOtherSizeThanOne(cast.getSource(), dim);
}

/// Whether some type rules out that the output has size 1 on all of `dims`. A
/// cast to size 1 would then be invalid.
static bool typesRuleOutUnitSizes(ReduceWindowOp op, ArrayRef<int64_t> dims) {
  for (OpOperand &operand : op->getOpOperands())
    for (int64_t dim : dims)
      if (hasSizeOfOutput(operand, dim) &&
          hasOtherSizeThanOne(operand.get(), dim))
        return true;
  return false;
}

/// Whether the output has size 1 on all of `dims`. With a `builder`, emits the
/// test for dynamic sizes.
static Bool hasUnitSizes(ReduceWindowOp op, ArrayRef<int64_t> dims,
                         IRBuilder *builder) {
  Evaluator evaluator(op, builder);
  Bool all = true;
  for (int64_t dim : dims)
    all = all & (evaluator.getDim(op.getOutput(), dim) == 1);
  return all;
}

/// Casts the buffers of `op` to the types that they have if the output has size
/// 1 on `dims`.
static void castToUnitSizes(RewriterBase &rewriter, ReduceWindowOp op,
                            ArrayRef<int64_t> dims) {
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(op);
  for (OpOperand &operand : op->getOpOperands()) {
    auto type = dyn_cast<MemRefType>(operand.get().getType());
    if (!type)
      continue;
    SmallVector<int64_t> shape(type.getShape());
    for (int64_t dim : dims)
      if (hasSizeOfOutput(operand, dim))
        shape[dim] = 1;
    MemRefType unitType = MemRefType::Builder(type).setShape(shape);
    Value cast = rewriter.createOrFold<memref::CastOp>(op.getLoc(), unitType,
                                                       operand.get());
    rewriter.modifyOpInPlace(op, [&] { operand.set(cast); });
  }
}

ReduceWindowOp addUnitSizeVersion(RewriterBase &rewriter, ReduceWindowOp op,
                                  ArrayRef<int64_t> dims) {
  if (typesRuleOutUnitSizes(op, dims) ||
      hasUnitSizes(op, dims, /*builder=*/nullptr).getConstant())
    return nullptr;
  IRBuilder b = getBuilderBefore(rewriter, op);
  ReduceWindowOp version =
      addVersion(rewriter, op, hasUnitSizes(op, dims, &b).get(b));
  castToUnitSizes(rewriter, version, dims);
  return version;
}

} // namespace mlir::pool::cpu
