// The core op of the transforms.

#include "Dialect/IR/SpectralShapes.h"

#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

int64_t FourierOp::getInputLength() {
  return cast<ShapedType>(getSource().getType()).getDimSize(getDim());
}

int64_t FourierOp::getOutputLength() {
  return cast<ShapedType>(getOutput().getType()).getDimSize(getDim());
}

bool FourierOp::hasComplexInput() {
  return llvm::is_contained(
      {FourierKind::Forward, FourierKind::Inverse, FourierKind::ToReal},
      getKind());
}

bool FourierOp::hasComplexOutput() {
  return llvm::is_contained(
      {FourierKind::Forward, FourierKind::Inverse, FourierKind::FromReal},
      getKind());
}

Type FourierOp::getWorkingType() {
  Type element = getElementTypeOrSelf(getOutput());
  return element.isF64() ? element : Float32Type::get(getContext());
}

LogicalResult FourierOp::checkGeometry(Evaluator &evaluator) {
  int64_t rank =
      cast<ShapedType>(getOutput().getType()).getRank() - hasComplexOutput();
  for (int64_t dim : llvm::seq(rank)) {
    if (dim == getDimAttr().getInt())
      continue;
    Int size = evaluator.getDim(getSource(), dim);
    Int found = evaluator.getDim(getOutput(), dim);
    if (failed(evaluator.require(
            found == size, "core-shapes",
            "the input's size {} on dimension {} of the output, found {}",
            {size, dim, found})))
      return failure();
  }
  return success();
}

LogicalResult FourierOp::verify() {
  int64_t rank =
      cast<ShapedType>(getOutput().getType()).getRank() - hasComplexOutput();
  int64_t dim = getDimAttr().getInt();
  if (dim < 0 || dim >= rank)
    return emitExpected(*this, "core-dims")
           << "a dimension below " << rank << ", found " << dim;
  for (auto [array, isComplex] :
       {std::pair(getSource(), hasComplexInput()),
        std::pair<Value, bool>(getOutput(), hasComplexOutput())}) {
    auto type = cast<ShapedType>(array.getType());
    auto memref = dyn_cast<MemRefType>(type);
    if (!isTransformable(type.getElementType()))
      return emitExpected(*this, "core-types")
             << "f64, f32, f16 or bf16, found " << type;
    if (type.getRank() != rank + isComplex ||
        (isComplex && type.getShape().back() != 2) ||
        (memref && !memref.getLayout().isIdentity()) ||
        type.getDimSize(dim) < 1 || type.getDimSize(dim) > kMaxTransformLength)
      return emitExpected(*this, "core-shapes")
             << "a row-major " << (isComplex ? "complex" : "real")
             << " array with a static length from 1 to 2^24, found " << type;
  }
  int64_t from = getInputLength(), to = getOutputLength();
  if (hasComplexOutput() && to != from &&
      (hasComplexInput() || to != from / 2 + 1))
    return emitExpected(*this, "core-shapes")
           << "the frequencies of a length of " << from << ", found " << to;
  Evaluator evaluator(*this);
  return checkGeometry(evaluator);
}

} // namespace mlir::pool
