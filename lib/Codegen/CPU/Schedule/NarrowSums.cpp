#include "Codegen/CPU/Schedule/NarrowSums.h"

#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

namespace mlir::pool {

std::optional<int64_t> getMostTapsOfNarrowSum(ReduceWindowOp op) {
  if (op.getCombiner() != Combiner::AddI ||
      !op.getAccumulatorType().isInteger(64) || op.getAccumulate() ||
      (op.getPadValue() && !matchPattern(op.getPadValue(), m_Zero())))
    return std::nullopt;
  Block &prologue = op.getPrologue().front();
  ConstantIntRanges taps =
      inferRange(prologue.getTerminator()->getOperand(0), &prologue);
  if (!taps.smin().isSignedIntN(24) || !taps.smax().isSignedIntN(24))
    return std::nullopt;
  return std::min(INT32_MAX / std::max<int64_t>(taps.smax().getSExtValue(), 1),
                  INT32_MIN /
                      std::min<int64_t>(taps.smin().getSExtValue(), -1));
}

void narrowSum(ReduceWindowOp op) {
  IRBuilder b(op.getLoc(), op);
  Type narrow = b.getI32Type();
  if (op.getPadValue())
    op.getPadValueMutable().assign(createIntSplat(b, narrow, 0));

  Operation *yield = op.getPrologue().front().getTerminator();
  b.setInsertionPoint(yield);
  yield->setOperand(
      0, b.createOrFold<arith::TruncIOp>(narrow, yield->getOperand(0)));

  BlockArgument sum = op.getEpilogue().getArgument(0);
  sum.setType(narrow);
  b.setInsertionPointToStart(sum.getOwner());
  auto widened = arith::ExtSIOp::create(b, b.getI64Type(), sum);
  sum.replaceAllUsesExcept(widened, widened);
}

} // namespace mlir::pool
