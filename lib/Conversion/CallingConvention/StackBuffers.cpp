#include "Conversion/CallingConvention/StackBuffers.h"

#include "Support/Lanes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pool {

static constexpr int64_t kMaxStackBytes = 4096;

/// What is not freed here is freed when the call ends.
static void moveToHeap(memref::AllocaOp op) {
  IRBuilder b(op.getLoc(), op);
  Value memory =
      memref::AllocOp::create(b, op.getType(), op.getDynamicSizes(),
                              op.getSymbolOperands(), op.getAlignmentAttr());
  Operation *parent = op->getParentOp();
  if (isa<scf::ForOp, scf::IfOp>(parent) &&
      llvm::none_of(parent->getResultTypes(),
                    llvm::IsaPred<BaseMemRefType, TensorType>)) {
    b.setInsertionPoint(op->getBlock()->getTerminator());
    memref::DeallocOp::create(b, memory);
  }
  op.replaceAllUsesWith(memory);
  op.erase();
}

void limitStackBuffers(func::FuncOp entry) {
  int64_t room = kMaxStackBytes;
  entry.walk([&](memref::AllocaOp op) {
    MemRefType type = op.getType();
    bool isPlain = op->getBlock() == &entry.front() && type.hasStaticShape() &&
                   type.getLayout().isIdentity() &&
                   type.getElementType().isIntOrIndexOrFloat();
    if (isPlain && type.getNumElements() <= room / getElementBytes(type))
      room -= type.getNumElements() * getElementBytes(type);
    else
      moveToHeap(op);
  });
}

} // namespace mlir::pool
