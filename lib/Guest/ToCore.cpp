#include "Guest/ToCore.h"

#include "Conversion/LinalgToPool/Candidates.h"
#include "Conversion/LinalgToPool/Fusion/Absorption.h"
#include "Conversion/PoolToCore/Patterns.h"
#include "Conversion/TosaToPool/Poolings.h"
#include "Dialect/IR/Labels.h"
#include "Dialect/Utils/Rewriting.h"
#include "Dialect/Utils/Scalars.h"
#include "Guest/CastTransposes.h"

namespace mlir::pool::guest {

/// Applies the patterns that `populate` adds to `ops`.
static SmallVector<UnmatchedOp>
applyTo(ArrayRef<Operation *> ops, TakenOps &taken,
        function_ref<void(RewritePatternSet &)> populate) {
  if (ops.empty())
    return {};
  RewritePatternSet patterns(ops.front()->getContext());
  populate(patterns);
  return applyPatternsToOps(ops, std::move(patterns),
                            GreedyRewriteStrictness::ExistingOps, &taken);
}

static void decomposeSoftmaxes(TakenOps &taken) {
  for (Operation *op : taken.list<linalg::SoftmaxOp>()) {
    auto softmax = cast<linalg::SoftmaxOp>(op);
    if (!softmax.hasPureTensorSemantics())
      continue;
    IRRewriter rewriter(op, &taken);
    if (FailureOr<SmallVector<Value>> results =
            softmax.decomposeOperation(rewriter);
        succeeded(results))
      rewriter.replaceOp(op, *results);
  }
}

static bool hasRankedOperands(Operation *op) {
  return llvm::none_of(op->getOperandTypes(),
                       llvm::IsaPred<UnrankedTensorType>);
}

static void importTosa(TakenOps &taken, bool remarks) {
  SmallVector<Operation *> ops = taken.list(
      [](Operation *op) { return isTosaPooling(op) && hasRankedOperands(op); });
  SmallVector<UnmatchedOp> left =
      applyTo(ops, taken, populateTosaPoolingPatterns);
  for (Operation *op : taken.list(isTosaPooling))
    if (!hasRankedOperands(op))
      left.push_back({op, "an operand has no rank", ""});
  if (remarks)
    for (const UnmatchedOp &pooling : left)
      emitRemark(pooling.op->getLoc())
          << "left to the host: " << pooling.reason;
}

/// Converts `ops`, which are in linalg.
static void importLinalg(ArrayRef<Operation *> ops, TakenOps &taken,
                         bool remarks) {
  // The tensor that gives a window its size is left over afterwards.
  for (Operation *op : ops)
    for (Value input : cast<linalg::LinalgOp>(op).getDpsInputs())
      if (auto window = input.getDefiningOp<tensor::EmptyOp>())
        taken.add(window);
  SmallVector<UnmatchedOp> left =
      applyTo(ops, taken, populateLinalgToPoolPatterns);
  if (remarks)
    remarkOnLeftOps(left);
}

/// Canonicalizes the front ops, which drops indices that nothing uses.
static void simplifyFrontOps(TakenOps &taken) {
  SmallVector<Operation *> ops = taken.list<FrontOpInterface>();
  SetVector<RegisteredOperationName> names;
  for (Operation *op : ops)
    names.insert(*op->getRegisteredInfo());
  applyTo(ops, taken, [&](RewritePatternSet &patterns) {
    for (RegisteredOperationName name : names)
      name.getCanonicalizationPatterns(patterns, patterns.getContext());
  });
}

static LogicalResult convertAll(ArrayRef<Operation *> ops, TakenOps &taken,
                                GatherFor gatherFor = GatherFor::None) {
  SmallVector<UnmatchedOp> left =
      applyTo(ops, taken, [&](RewritePatternSet &patterns) {
        populatePoolToCorePatterns(patterns, gatherFor);
      });
  // Each reason is a whole error message, which starts with the op's name.
  for (auto &[op, reason, label] : left)
    attachLabel(op->emitError(reason), label);
  return success(left.empty());
}

LogicalResult convertToCoreOps(TakenOps &taken, bool remarks,
                               GatherFor gatherFor) {
  decomposeSoftmaxes(taken);
  importLinalg(taken.list<linalg::LinalgOp>(), taken, remarks);
  importTosa(taken, remarks);
  // The shapes go first, so that a pooling sees which extents are constant.
  if (failed(convertAll(taken.list<ShapeArithmeticInterface>(), taken)))
    return failure();
  simplifyFrontOps(taken);
  return convertAll(taken.list<FrontOpInterface, SpectralOpInterface>(), taken,
                    gatherFor);
}

void eraseLeftovers(TakenOps &taken) {
  SmallVector<Operation *> ops =
      taken.list<arith::ConstantOp, tensor::DimOp, tensor::EmptyOp>();
  for (Operation *op : llvm::reverse(ops))
    if (op->use_empty())
      IRRewriter(op, &taken).eraseOp(op);
}

void fuseCoreOps(TakenOps &taken, const ControlAbsorptionFn &control) {
  for (Operation *op : taken.list<ReduceWindowOp>()) {
    IRRewriter rewriter(op, &taken);
    if (auto core = cast<ReduceWindowOp>(op); isFusable(core))
      moveTransposesInsideCasts(rewriter, core, control);
  }
  absorbNeighbours([&] { return taken.list<ReduceWindowOp>(); }, control,
                   &taken);
}

} // namespace mlir::pool::guest
