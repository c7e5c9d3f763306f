#include "Codegen/CPU/Schedule/NarrowSums.h"

#include "Codegen/CPU/Schedule/Versioning.h"
#include "Dialect/Utils/EmittedOps.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Rewriting.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool::cpu {

/// Taps of more bits than this would overflow i32 in windows of a few hundred
/// taps, so a second version would rarely run.
static constexpr unsigned kMaxNarrowTapBits = 24;

/// If `op` sums small integers in i64, and adds nothing else to them, returns
/// the most taps whose sum is sure to fit in i32.
static std::optional<int64_t> getMostTapsOfNarrowSum(ReduceWindowOp op) {
  if (op.getCombiner() != Combiner::AddI ||
      !op.getAccumulatorType().isInteger(64) || op.getAccumulate() ||
      (op.getPadValue() && !matchPattern(op.getPadValue(), m_Zero())))
    return std::nullopt;
  Block &prologue = op.getPrologue().front();
  ConstantIntRanges taps =
      inferRange(prologue.getTerminator()->getOperand(0), &prologue);
  if (!taps.smin().isSignedIntN(kMaxNarrowTapBits) ||
      !taps.smax().isSignedIntN(kMaxNarrowTapBits))
    return std::nullopt;
  int64_t greatest = std::max<int64_t>(taps.smax().getSExtValue(), 1);
  int64_t least = std::min<int64_t>(taps.smin().getSExtValue(), -1);
  return std::min(INT32_MAX / greatest, INT32_MIN / least);
}

/// Makes `op` sum in i32: its prologue truncates each tap, and its epilogue
/// extends the sum to i64 again.
static void narrowSum(ReduceWindowOp op, OpBuilder::Listener *listener) {
  IRBuilder b(op.getLoc(), op, listener);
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

ReduceWindowOp addNarrowSumVersion(RewriterBase &rewriter, ReduceWindowOp op) {
  std::optional<int64_t> mostTaps = getMostTapsOfNarrowSum(op);
  if (!mostTaps)
    return nullptr;
  auto isShort = [&](IRBuilder *builder) {
    Evaluator evaluator(op, builder);
    return op.getGeometry(evaluator).getWindowVolume() <= *mostTaps;
  };
  if (isShort(/*builder=*/nullptr).getConstant())
    return nullptr;

  IRBuilder b = getBuilderBefore(rewriter, op);
  EmittedOps emitted(b);
  Value condition = isShort(&b).get(b);
  emitted.sort(condition);
  ReduceWindowOp version = addVersion(rewriter, op, condition);
  rewriter.modifyOpInPlace(version,
                           [&] { narrowSum(version, rewriter.getListener()); });
  return version;
}

} // namespace mlir::pool::cpu
