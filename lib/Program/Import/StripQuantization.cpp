// Replaces every quantized type in a program with the integer type that stores
// it. TOSA's ops work on those integers and never read the scale or the zero
// point of a type, so they keep their meaning. Only the casts of the quant
// dialect do read them, and are expanded first.

#include "Program/Passes.h"

#include "Conversion/TosaToPool/Poolings.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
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

static LogicalResult expandCasts(Operation *root) {
  MLIRContext *context = root->getContext();
  RewritePatternSet patterns(context);
  quant::populateLowerQuantOpsPatterns(patterns);
  ConversionTarget target(*context);
  target.addIllegalOp<quant::QuantizeCastOp, quant::DequantizeCastOp>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  return applyPartialConversion(root, target, std::move(patterns));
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
