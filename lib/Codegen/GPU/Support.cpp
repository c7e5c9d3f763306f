#include "Codegen/GPU/Support.h"

#include "Codegen/GPU/HostBuffers.h"
#include "Dialect/Utils/Divisors.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::shader {

static WalkResult verifyWidths(Operation *op) {
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
    if (Type element = getElementTypeOrSelf(type);
        element.isIntOrFloat() && element.getIntOrFloatBitWidth() > 64)
      return op->emitOpError("cannot run on a GPU with ")
             << element << ": a number may have at most 64 bits";
  return WalkResult::advance();
}

LogicalResult verifyArithmeticIsSupported(Operation *root) {
  if (root->walk(verifyWidths).wasInterrupted())
    return failure();
  return verifyDivisors(root);
}

/// Whether elements of this type can be packed into 32-bit words without gaps.
/// An `index` cannot, as its width differs between the host and a kernel.
static bool fitsWords(Type element) {
  return element.isIntOrFloat() &&
         llvm::isPowerOf2_64(getElementBytes(element));
}

static LogicalResult verifyBufferTypes(Operation *op) {
  for (Type operand : op->getOperandTypes()) {
    auto type = dyn_cast<MemRefType>(operand);
    if (!type)
      continue;
    if (!type.getLayout().isIdentity())
      return op->emitOpError("cannot run on a GPU with a ")
             << type << ": arrays must be row-major";
    if (!fitsWords(type.getElementType()))
      return op->emitOpError("cannot run on a GPU with a ")
             << type
             << ": elements must be integers or floats of 1, 2, 4 or 8 bytes";
  }
  return success();
}

/// Whether each iteration of `op` computes the output element at its own
/// position.
static bool isElementwise(linalg::LinalgOp op) {
  return op.getNumReductionLoops() == 0 &&
         llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &output) {
           return op.getMatchingIndexingMap(&output).isIdentity();
         });
}

/// Whether one thread of `op` may read an element that another thread writes.
/// Threads run in any order, so the result would be undefined.
static bool hasRace(linalg::LinalgOp op) {
  auto isWritten = [&](Value memref) {
    return llvm::is_contained(
        llvm::map_range(op.getDpsInits(), getUnderlyingBuffer),
        getUnderlyingBuffer(memref));
  };
  bool found = llvm::any_of(op.getDpsInputOperands(), [&](OpOperand *input) {
    return !op.isScalar(input) && op.payloadUsesValueFromOperand(input) &&
           !op.getMatchingIndexingMap(input).isIdentity() &&
           isWritten(input->get());
  });
  op.walk([&](memref::LoadOp load) { found |= isWritten(load.getMemRef()); });
  return found;
}

LogicalResult verifyOpIsSupported(DestinationStyleOpInterface op) {
  auto linalgOp = dyn_cast<linalg::LinalgOp>(*op);
  if (linalgOp && !isElementwise(linalgOp))
    return op->emitOpError(
        "cannot run on a GPU: it is neither a pooling nor elementwise");
  if (!op.hasPureBufferSemantics())
    return op->emitOpError("must be bufferized before it becomes GPU code");
  if (failed(verifyBufferTypes(op)))
    return failure();
  if (linalgOp && hasRace(linalgOp))
    return op->emitOpError("cannot run on a GPU: it reads other elements of "
                           "the buffer that it writes");
  return success();
}

} // namespace mlir::pool::shader
