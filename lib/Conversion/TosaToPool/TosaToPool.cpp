// TOSA's pooling ops to the front ops, which have the same meaning.

#include "pool/Conversion/Passes.h"

#include "Conversion/TosaToPool/Ffts.h"
#include "Dialect/IR/Schedules.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Verifier.h"
#include "pool/Dialect/IR/Int.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_TOSATOPOOLPASS
#include "pool/Conversion/Passes.h.inc"

template <typename PoolOp, typename TosaOp>
static PoolOp createWindowOp(IRBuilder &b, TosaOp op,
                             typename PoolOp::Properties properties) {
  SmallVector<Value> operands = {op.getInput()};
  for (ArrayRef<int64_t> shape : {op.getKernel(), op.getStride(), op.getPad()})
    operands.push_back(ConstShapeOp::create(b, shape));
  auto made = PoolOp::create(b, TypeRange(op.getType()), operands, properties);
  copySchedules(op, made);
  return made;
}

/// The one element of `tensor` as an i32, or null if it is a float or 0.
static Value readZeroPoint(IRBuilder &b, Value tensor) {
  auto type = cast<TensorType>(tensor.getType());
  auto element = dyn_cast<IntegerType>(type.getElementType());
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
  auto made = createWindowOp<MaxPoolOp>(b, op, {});
  made.setIgnoreNan(op.getNanMode() == tosa::NanPropagationMode::IGNORE);
  return made;
}

static Operation *createFrontOp(IRBuilder &b, tosa::AvgPool2dOp op) {
  AvgPoolOp::Properties properties;
  properties.operandSegmentSizes = {1, 1, 1, 1};
  properties.acc_type = op.getAccTypeAttr();
  auto made = createWindowOp<AvgPoolOp>(b, op, properties);
  b.setInsertionPoint(made);
  if (getElementTypeOrSelf(op.getInput()).getIntOrFloatBitWidth() >= 32)
    return made;
  if (Value zeroPoint = readZeroPoint(b, op.getInputZp()))
    made.getInputZpMutable().assign(zeroPoint);
  if (Value zeroPoint = readZeroPoint(b, op.getOutputZp()))
    made.getOutputZpMutable().assign(zeroPoint);
  return made;
}

template <typename TosaOp>
static void convert(TosaOp op) {
  // Quantized types stay for upstream's lowering.
  if (!getElementTypeOrSelf(op.getInput()).isIntOrFloat())
    return;
  IRBuilder b(op.getLoc(), op);
  Operation *made = createFrontOp(b, op);
  // So does whatever else the dialect refuses.
  ScopedDiagnosticHandler quiet(op.getContext(), [&](Diagnostic &diagnostic) {
    return success(diagnostic.getLocation() == op.getLoc());
  });
  IRRewriter rewriter(b);
  if (failed(verify(made)))
    return eraseIfDead(rewriter, made);
  op->replaceAllUsesWith(made);
  eraseIfDead(rewriter, op);
}

namespace {
struct TosaToPool : impl::TosaToPoolPassBase<TosaToPool> {
  void runOnOperation() override {
    convertTosaTransforms(getOperation());
    getOperation()->walk([](Operation *op) {
      if (auto maximum = dyn_cast<tosa::MaxPool2dOp>(op))
        convert(maximum);
      else if (auto average = dyn_cast<tosa::AvgPool2dOp>(op))
        convert(average);
    });
  }
};
} // namespace

} // namespace mlir::pool
