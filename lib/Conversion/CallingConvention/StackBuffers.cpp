#include "Conversion/CallingConvention/StackBuffers.h"

#include "Support/Lanes.h"
#include "Support/Loops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

static constexpr int64_t kMaxStackBytes = 4096;
/// Leaves most of a 128 KiB stack to spilled registers and to the host.
static constexpr int64_t kMaxTaskStackBytes = 48 << 10;

/// Takes the memory of `op` from the bytes in `room`, if it surely fits.
static bool reserve(memref::AllocaOp op, int64_t &room) {
  MemRefType type = op.getType();
  if (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
      !type.getElementType().isIntOrIndexOrFloat() ||
      type.getNumElements() > room / getElementBytes(type))
    return false;
  room -= type.getNumElements() * getElementBytes(type);
  return true;
}

static Value replaceWithAlloc(memref::AllocaOp op) {
  IRBuilder b(op.getLoc(), op);
  Value memory =
      memref::AllocOp::create(b, op.getType(), op.getDynamicSizes(),
                              op.getSymbolOperands(), op.getAlignmentAttr());
  op.replaceAllUsesWith(memory);
  op.erase();
  return memory;
}

/// What is not freed here is freed when the call ends.
static void moveToHeap(memref::AllocaOp op) {
  Operation *parent = op->getParentOp();
  Value memory = replaceWithAlloc(op);
  if (isa<scf::ForOp, scf::IfOp>(parent) &&
      llvm::none_of(parent->getResultTypes(),
                    llvm::IsaPred<BaseMemRefType, TensorType>)) {
    IRBuilder b(memory.getLoc(), memory.getParentBlock()->getTerminator());
    memref::DeallocOp::create(b, memory);
  }
}

void limitStackBuffers(func::FuncOp entry) {
  int64_t room = kMaxStackBytes;
  entry.walk([&](memref::AllocaOp op) {
    if (op->getBlock() != &entry.front() || !reserve(op, room))
      moveToHeap(op);
  });
}

/// Gives `task` one more argument, a counter of its failures, and returns it.
/// `call` is followed by a check that it stays 0.
static Value addFailureCounter(func::FuncOp task, func::CallOp call) {
  // In a loop, each iteration would take more of the stack.
  Operation *around = call->getParentOp();
  while (!around->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         !isa<scf::ForallOp, scf::ParallelOp>(around))
    around = around->getParentOp();
  auto b =
      IRBuilder::atBlockBegin(call.getLoc(), &around->getRegion(0).front());
  auto type = MemRefType::get({}, b.getI64Type());
  Value counter = memref::AllocaOp::create(b, type);

  b.setInsertionPoint(call);
  Value zero = createIntSplat(b, b.getI64Type(), 0);
  memref::StoreOp::create(b, zero, counter);
  call.getOperandsMutable().append(counter);
  b.setInsertionPointAfter(call);
  Value succeeded = arith::CmpIOp::create(
      b, arith::CmpIPredicate::eq, memref::LoadOp::create(b, counter), zero);
  CheckOp::create(b, succeeded, "out of memory for scratch rows", ValueRange());

  task.setFunctionType(call.getCalleeType());
  return task.front().addArgument(type, call.getLoc());
}

void limitTaskScratch(func::FuncOp task, scf::ForOp loop, func::CallOp call) {
  int64_t room = kMaxTaskStackBytes;
  SmallVector<Value> buffers;
  for (auto op : llvm::make_early_inc_range(task.getOps<memref::AllocaOp>()))
    if (!reserve(op, room))
      buffers.push_back(replaceWithAlloc(op));
  if (buffers.empty())
    return;

  Value failures = addFailureCounter(task, call);
  IRBuilder b(loop.getLoc(), loop);
  Bool lacksMemory = false;
  for (Value buffer : buffers) {
    Value address = memref::ExtractAlignedPointerAsIndexOp::create(b, buffer);
    lacksMemory = lacksMemory | (Int(b, address) == 0);
  }
  when(b, lacksMemory, [&] {
    memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::addi,
                                createIntSplat(b, b.getI64Type(), 1), failures,
                                ValueRange());
  });
  loop.setUpperBound(select(lacksMemory, Int(b, loop.getLowerBound()),
                            Int(b, loop.getUpperBound()))
                         .get(b));
  b.setInsertionPointAfter(loop);
  for (Value buffer : buffers)
    memref::DeallocOp::create(b, buffer);
}

} // namespace mlir::pool
