#include "Codegen/GPU/Emit/FailureFlags.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool::shader {

FailureFlags::FailureFlags(IRBuilder &b, Operation *op) : b(b) {
  op->walk([&](Operation *inner) {
    if (isa<CheckOp, cf::AssertOp>(inner))
      checks.push_back(inner);
  });
  if (checks.empty())
    return;
  auto count = static_cast<int64_t>(checks.size());
  flags = memref::AllocOp::create(b, MemRefType::get(count, b.getI32Type()));
  launchZeroFill(b, flags, count);
}

void FailureFlags::replaceChecks(Shader &shader, const IRMapping &mapping,
                                 Bool isActive) const {
  OpBuilder::InsertionGuard guard(b);
  for (int64_t number : llvm::seq<int64_t>(checks.size())) {
    Operation *clone = mapping.lookup(checks[number]);
    b.setInsertionPoint(clone);
    Value fails =
        arith::XOrIOp::create(b, clone->getOperand(0), Bool(true).get(b));
    when(b, isActive & Bool(b, fails), [&] {
      shader.bind(flags).store(createIntSplat(b, b.getI32Type(), 1), number);
    });
    clone->erase();
  }
}

static StringRef getCheckMessage(Operation *check) {
  if (auto assertion = dyn_cast<cf::AssertOp>(check))
    return assertion.getMsg();
  return cast<CheckOp>(check).getMessage();
}

void FailureFlags::checkOnHost() const {
  for (int64_t number : llvm::seq<int64_t>(checks.size())) {
    Value flag = memref::LoadOp::create(b, flags, Int(number).get(b));
    CheckOp::create(b, BitOps{b}.compare(arith::CmpIPredicate::eq, flag, 0),
                    getCheckMessage(checks[number]), /*values=*/ValueRange());
  }
}

} // namespace mlir::pool::shader
