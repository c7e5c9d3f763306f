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
  Shader::launchForEach(
      b, count, kDefaultThreads, 0,
      [&](Shader &shader, Int number) { set(shader, number, 0); });
}

void FailureFlags::replaceChecks(Shader &shader, const IRMapping &mapping,
                                 Bool counts) const {
  OpBuilder::InsertionGuard guard(b);
  for (int64_t i : llvm::seq<int64_t>(checks.size())) {
    Operation *copy = mapping.lookup(checks[i]);
    b.setInsertionPoint(copy);
    Value fails =
        arith::XOrIOp::create(b, copy->getOperand(0), Bool(true).get(b));
    when(b, counts & Bool(b, fails), [&] { set(shader, i, 1); });
    copy->erase();
  }
}

void FailureFlags::checkOnHost() const {
  for (auto [i, check] : llvm::enumerate(checks)) {
    Value flag =
        memref::LoadOp::create(b, flags, Int(static_cast<int64_t>(i)).get(b));
    auto own = dyn_cast<CheckOp>(check);
    CheckOp::create(b, BitOps{b}.compare(arith::CmpIPredicate::eq, flag, 0),
                    own ? own.getMessage() : cast<cf::AssertOp>(check).getMsg(),
                    ValueRange());
  }
}

void FailureFlags::set(Shader &shader, Int number, int64_t value) const {
  shader.bind(flags).store(createIntSplat(b, b.getI32Type(), value), number);
}

} // namespace mlir::pool::shader
