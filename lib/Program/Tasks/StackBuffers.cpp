#include "Program/Tasks/StackBuffers.h"

#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

static constexpr int64_t kMaxStackBytes = 4096;
/// Leaves most of a 128 KiB stack to spilled registers and to the host.
static constexpr int64_t kMaxTaskStackBytes = 48 << 10;

/// Whether the bytes of `type` are a product of constants.
static bool isPlain(MemRefType type) {
  return type.hasStaticShape() && type.getLayout().isIdentity() &&
         type.getElementType().isIntOrIndexOrFloat();
}

/// Takes the bytes of a plain `type` from `room`, if they fit.
static bool reserve(MemRefType type, int64_t &room) {
  if (type.getNumElements() > room / getElementBytes(type))
    return false;
  room -= type.getNumElements() * getElementBytes(type);
  return true;
}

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
    if (op->getBlock() != &entry.front() || !isPlain(op.getType()) ||
        !reserve(op.getType(), room))
      moveToHeap(op);
  });
}

static Int getAddress(IRBuilder &b, Value memory) {
  return {b, memref::ExtractAlignedPointerAsIndexOp::create(b, memory)};
}

/// Replaces a plain `op` by a view of new bytes on the heap, and returns those.
/// An aligned `memref.alloc` would make its pointer from an integer, and LLVM
/// could then not tell that a store to it leaves the task's input alone.
static Value replaceWithHeapView(memref::AllocaOp op) {
  IRBuilder b(op.getLoc(), op);
  MemRefType type = op.getType();
  auto alignment =
      static_cast<int64_t>(op.getAlignment().value_or(getElementBytes(type)));
  int64_t size = type.getNumElements() * getElementBytes(type) + alignment;
  Value bytes =
      memref::AllocOp::create(b, MemRefType::get(size, b.getI8Type()));
  Int offset = alignment - getAddress(b, bytes) % alignment;
  Value view =
      memref::ViewOp::create(b, type, bytes, offset.get(b), ValueRange());
  op->replaceAllUsesWith(memref::AssumeAlignmentOp::create(b, view, alignment));
  op.erase();
  return bytes;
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
    if (isPlain(op.getType()) && !reserve(op.getType(), room))
      buffers.push_back(replaceWithHeapView(op));
  if (buffers.empty())
    return;

  Value failures = addFailureCounter(task, call);
  IRBuilder b(loop.getLoc(), loop);
  Bool lacksMemory = false;
  for (Value buffer : buffers)
    lacksMemory = lacksMemory | (getAddress(b, buffer) == 0);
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
