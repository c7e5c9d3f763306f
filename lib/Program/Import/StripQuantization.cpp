// Replaces every quantized type in a program with the integer type that stores
// it. TOSA's ops are defined on those integers, and never read the scale or the
// zero point of a type. Only the casts of the quant dialect do, and are
// expanded first.

#include "Program/Passes.h"

#include "Conversion/TosaToPool/Poolings.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Quant/Transforms/Passes.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::pool {

#define GEN_PASS_DEF_STRIPQUANTIZATIONPASS
#include "Program/Passes.h.inc"

/// Makes `conversion`, from floats to integers, round to the nearest and
/// saturate. NaN becomes the least integer.
static void roundAndSaturate(Operation *conversion) {
  IRBuilder b(conversion->getLoc(), conversion);
  Value input = conversion->getOperand(0);
  auto type = cast<FloatType>(getElementTypeOrSelf(input));
  unsigned width =
      getElementTypeOrSelf(conversion->getResult(0)).getIntOrFloatBitWidth();
  bool isUnsigned = isa<arith::FPToUIOp>(conversion);
  auto createLimit = [&](const llvm::APSInt &limit) {
    // Rounding towards zero keeps the limit within the integer type.
    APFloat value(type.getFloatSemantics());
    value.convertFromAPInt(limit, !isUnsigned, APFloat::rmTowardZero);
    return arith::ConstantOp::create(b, b.getFloatAttr(type, value));
  };
  Value least = createLimit(llvm::APSInt::getMinValue(width, isUnsigned));
  Value most = createLimit(llvm::APSInt::getMaxValue(width, isUnsigned));
  conversion->setOperand(0, mapElements(b, input, type, [&](Value x) {
                           x = arith::MaxNumFOp::create(
                               b, math::RoundEvenOp::create(b, x), least);
                           return arith::MinNumFOp::create(b, x, most);
                         }));
}

static LogicalResult expandCasts(Operation *root) {
  if (collectOps<quant::QuantizeCastOp, quant::DequantizeCastOp>(root).empty())
    return success();
  auto collectConversions = [&] {
    return collectOps<arith::FPToSIOp, arith::FPToUIOp>(root);
  };
  DenseSet<Operation *> usersConversions(llvm::from_range,
                                         collectConversions());
  MLIRContext *context = root->getContext();
  RewritePatternSet patterns(context);
  quant::populateLowerQuantOpsPatterns(patterns);
  ConversionTarget target(*context);
  target.addIllegalOp<quant::QuantizeCastOp, quant::DequantizeCastOp>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  if (failed(applyPartialConversion(root, target, std::move(patterns))))
    return failure();
  // Upstream's `quant.qcast` truncates, and is undefined outside the range of
  // the storage type.
  for (Operation *conversion : collectConversions())
    if (!usersConversions.contains(conversion))
      roundAndSaturate(conversion);
  return success();
}

/// Replaces a storage cast whose types have both become integers. They differ
/// if the storage is unsigned.
static void replaceStorageCast(quant::StorageCastOp op) {
  IRRewriter rewriter(op);
  Value input = op->getOperand(0);
  Type type = op->getResult(0).getType();
  if (input.getType() == type)
    rewriter.replaceOp(op, input);
  else if (isa<TensorType>(type))
    rewriter.replaceOpWithNewOp<tensor::BitcastOp>(op, type, input);
  else
    rewriter.replaceOpWithNewOp<UnrealizedConversionCastOp>(op, type, input);
}

namespace {
struct StripQuantization : impl::StripQuantizationPassBase<StripQuantization> {
  void runOnOperation() override {
    if (failed(expandCasts(getOperation())))
      return signalPassFailure();
    AttrTypeReplacer replacer;
    replacer.addReplacement(
        [](quant::QuantizedType type) { return getStorageType(type); });
    replacer.recursivelyReplaceElementsIn(getOperation(), /*replaceAttrs=*/true,
                                          /*replaceLocs=*/false,
                                          /*replaceTypes=*/true);
    getOperation()->walk(replaceStorageCast);
  }
};
} // namespace

} // namespace mlir::pool
