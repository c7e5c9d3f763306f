// Converts TOSA's pooling ops to the front ops, which have the same meaning.
// The window moves from attributes to shape operands, and the zero points from
// tensors to scalars.

#include "pool/Conversion/TosaToPool.h"

#include "Conversion/TosaToPool/Ffts.h"
#include "Dialect/IR/Schedules.h"
#include "Dialect/Utils/Rewriting.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Verifier.h"
#include "pool/Conversion/Passes.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_TOSATOPOOLPASS
#include "pool/Conversion/Passes.h.inc"

/// Creates the `PoolOp` that has the input, the window and the result of `op`.
template <typename PoolOp, typename TosaOp>
static PoolOp createWindowOp(IRBuilder &b, TosaOp op,
                             typename PoolOp::Properties properties) {
  SmallVector<Value> operands = {op.getInput()};
  for (ArrayRef<int64_t> shape : {op.getKernel(), op.getStride(), op.getPad()})
    operands.push_back(ConstShapeOp::create(b, shape));
  auto front = PoolOp::create(b, TypeRange(op.getType()), operands, properties);
  copySchedules(op, front);
  return front;
}

/// Emits the only element of `tensor`, a zero point, as an i32. Returns null if
/// the front op needs no zero point: it is a float, which TOSA requires to be
/// 0, or it is the constant 0.
static Value emitZeroPoint(IRBuilder &b, Value tensor) {
  auto element = dyn_cast<IntegerType>(getElementTypeOrSelf(tensor));
  if (!element || matchPattern(tensor, m_Zero()))
    return {};
  if (DenseIntElementsAttr constant;
      matchPattern(tensor, m_Constant(&constant))) {
    llvm::APSInt value(*constant.begin(), element.isUnsigned());
    return Int(value.getExtValue()).getAs(b, b.getI32Type());
  }
  tensor =
      b.createOrFold<tensor::CastOp>(RankedTensorType::get(1, element), tensor);
  if (!element.isSignless())
    tensor = tensor::BitcastOp::create(
        b, RankedTensorType::get(1, b.getIntegerType(element.getWidth())),
        tensor);
  Value value = tensor::ExtractOp::create(b, tensor, Int(0).get(b));
  if (element.isUnsigned())
    return arith::ExtUIOp::create(b, b.getI32Type(), value);
  return arith::ExtSIOp::create(b, b.getI32Type(), value);
}

static Operation *createFrontOp(IRBuilder &b, tosa::MaxPool2dOp op) {
  auto front = createWindowOp<MaxPoolOp>(b, op, {});
  front.setIgnoreNan(op.getNanMode() == tosa::NanPropagationMode::IGNORE);
  return front;
}

static Operation *createFrontOp(IRBuilder &b, tosa::AvgPool2dOp op) {
  AvgPoolOp::Properties properties;
  // The input and the three shapes are present, and the optional operands not.
  properties.operandSegmentSizes = {1, 1, 1, 1};
  properties.acc_type = op.getAccTypeAttr();
  auto front = createWindowOp<AvgPoolOp>(b, op, properties);
  // Such a zero point cannot be extended to i32. The dialect has no average of
  // integers that wide either, so the verifier will refuse the op.
  if (getElementTypeOrSelf(op.getInput()).getIntOrFloatBitWidth() >= 32)
    return front;
  b.setInsertionPoint(front);
  if (Value zeroPoint = emitZeroPoint(b, op.getInputZp()))
    front.getInputZpMutable().assign(zeroPoint);
  if (Value zeroPoint = emitZeroPoint(b, op.getOutputZp()))
    front.getOutputZpMutable().assign(zeroPoint);
  return front;
}

namespace {
template <typename TosaOp>
struct ImportTosaPooling : OpRewritePattern<TosaOp> {
  using OpRewritePattern<TosaOp>::OpRewritePattern;

  LogicalResult matchAndRewrite(TosaOp op,
                                PatternRewriter &rewriter) const override {
    if (!getElementTypeOrSelf(op.getInput()).isIntOrFloat())
      return rewriter.notifyMatchFailure(
          op, "the pool dialect has no pooling of quantized types");
    // The front op's verifier decides what the dialect can express.
    IRBuilder b = getBuilderBefore(rewriter, op);
    Operation *front = nullptr;
    if (llvm::Error error = tryToEmit(b, [&] {
          front = createFrontOp(b, op);
          return verify(front);
        }))
      return notifyMatchFailure(rewriter, op, std::move(error));
    rewriter.replaceAllOpUsesWith(op, front);
    eraseIfDead(rewriter, op);
    return success();
  }
};

struct TosaToPool : impl::TosaToPoolPassBase<TosaToPool> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateTosaToPoolPatterns(patterns);
    // An op that stays is no error, since upstream may be able to lower it.
    applyPatternsToOps(
        collectOps<tosa::MaxPool2dOp, tosa::AvgPool2dOp, tosa::FFT2dOp,
                   tosa::RFFT2dOp>(getOperation()),
        std::move(patterns));
  }
};
} // namespace

void populateTosaToPoolPatterns(RewritePatternSet &patterns) {
  patterns.add<ImportTosaPooling<tosa::MaxPool2dOp>,
               ImportTosaPooling<tosa::AvgPool2dOp>>(patterns.getContext());
  populateTosaFftPatterns(patterns);
}

} // namespace mlir::pool
