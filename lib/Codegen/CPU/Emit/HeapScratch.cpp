#include "Codegen/CPU/Emit/HeapScratch.h"

#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool::cpu {

HeapScratch::HeapScratch(IRBuilder &b, const CpuTarget &target)
    : b(b), target(target) {
  {
    // The counter is allocated outside any sequential loop around the op, where
    // each iteration would take more of the stack.
    OpBuilder::InsertionGuard guard(b);
    Operation *around = b.getInsertionBlock()->getParentOp();
    while (!around->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
           !isa<scf::ForallOp, scf::ParallelOp>(around))
      around = around->getParentOp();
    b.setInsertionPointToStart(&around->getRegion(0).front());
    failures = memref::AllocaOp::create(b, MemRefType::get({}, b.getI64Type()));
  }
  memref::StoreOp::create(b, createIntSplat(b, b.getI64Type(), 0), failures);
}

void HeapScratch::use(Type element, Int size,
                      function_ref<void(const Buffer &)> body) const {
  useAsNeeded(element, [&](const Buffer &buffer) {
    body(buffer);
    return size;
  });
}

void HeapScratch::useAsNeeded(Type element,
                              function_ref<Int(const Buffer &)> body) const {
  // The size is a placeholder until `body` has been emitted.
  auto memory = memref::AllocOp::create(
      b, MemRefType::get(ShapedType::kDynamic, element), Int(0).get(b),
      b.getI64IntegerAttr(kCacheLineBytes));
  Buffer buffer(b, target, memory);
  specialize(b, buffer.getAddress(0) == 0, [&](bool failed) {
    if (!failed) {
      Int size = body(buffer);
      OpBuilder::InsertionGuard guard(b);
      b.setInsertionPoint(memory);
      return memory.getDynamicSizesMutable().assign(size.get(b));
    }
    memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::addi,
                                createIntSplat(b, b.getI64Type(), 1), failures,
                                ValueRange());
  });
  memref::DeallocOp::create(b, memory);
}

void HeapScratch::checkAllSucceeded() const {
  Value count = arith::IndexCastOp::create(b, b.getIndexType(),
                                           memref::LoadOp::create(b, failures));
  CheckOp::create(b, (Int(b, count) == 0).get(b),
                  "out of memory for scratch rows", ValueRange());
}

} // namespace mlir::pool::cpu
