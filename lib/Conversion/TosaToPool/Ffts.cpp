#include "Conversion/TosaToPool/Ffts.h"

#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/IR/SpectralShapes.h"
#include "Dialect/Utils/Arrays.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace mlir::pool {

static constexpr int64_t kAxes[] = {1, 2};

static bool isConvertible(Operation *op) {
  auto input = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  if (!input || !isTransformable(input.getElementType()))
    return false;
  auto isLength = [&](int64_t axis) {
    return input.getDimSize(axis) >= 1 &&
           input.getDimSize(axis) <= kMaxTransformLength;
  };
  auto isLikeInput = [&](Type type) {
    return isa<RankedTensorType>(type) &&
           getElementTypeOrSelf(type) == input.getElementType();
  };
  return llvm::all_of(kAxes, isLength) &&
         llvm::all_of(op->getOperandTypes(), isLikeInput) &&
         llvm::all_of(op->getResultTypes(), isLikeInput);
}

/// TOSA keeps the two parts in tensors of their own, and scales in neither
/// direction.
static void convert(Operation *op) {
  IRBuilder b(op->getLoc(), op);
  Extents shape = Evaluator(op, &b).getDims(op->getOperand(0));
  shape.push_back(2);
  Value spectrum;
  if (auto complex = dyn_cast<tosa::FFT2dOp>(op)) {
    Value input = emitGather(
        b, op->getOperands(), b.getMultiDimIdentityMap(4).dropResult(3), shape,
        [&](ValueRange parts) {
          Bool isReal = Int(b, linalg::IndexOp::create(b, 3)) == 0;
          return arith::SelectOp::create(b, isReal.get(b), parts[0], parts[1]);
        });
    spectrum = FftOp::create(b, input.getType(), input, kAxes, Scaling::None,
                             complex.getInverse());
  } else {
    shape[2] = shape[2] / 2 + 1;
    auto type = RankedTensorType::get(getStaticShape(shape),
                                      getElementTypeOrSelf(op->getOperand(0)));
    spectrum = RfftOp::create(b, type, op->getOperand(0), kAxes, Scaling::None,
                              /*full=*/false);
  }
  shape.pop_back();
  for (OpResult result : op->getResults()) {
    AffineMap map = b.getMultiDimIdentityMap(3).insertResult(
        b.getAffineConstantExpr(result.getResultNumber()), 3);
    Value part = emitGather(b, spectrum, map, shape,
                            [](ValueRange elements) { return elements[0]; });
    result.replaceAllUsesWith(castArray(b, part, result.getType()));
  }
  op->erase();
}

void convertTosaTransforms(Operation *root) {
  root->walk([](Operation *op) {
    if (isa<tosa::FFT2dOp, tosa::RFFT2dOp>(op) && isConvertible(op))
      convert(op);
  });
}

} // namespace mlir::pool
