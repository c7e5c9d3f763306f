// Changes the type of bf16 values to i16. Where a CPU lacks bf16, LLVM widens
// such a value to f32 even just to move it, and rounds it back with a library
// call that few systems have. By this stage all arithmetic on bf16 has been
// rewritten to f32, so a function only moves these values, and i16 does that as
// well.

#include "Codegen/CPU/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/AttrTypeSubElements.h"

namespace mlir::pool {

#define GEN_PASS_DEF_STOREBFLOAT16ASBITSPASS
#include "Codegen/CPU/Passes.h.inc"

static bool hasBFloat16(TypeRange types) {
  return llvm::any_of(types, [](Type type) {
    return type.walk([](BFloat16Type) { return WalkResult::interrupt(); })
        .wasInterrupted();
  });
}

static bool onlyMovesBFloat16(Operation *op) {
  using namespace LLVM;
  return isa<BitcastOp, BrOp, CondBrOp, ConstantOp, ExtractElementOp,
             ExtractValueOp, InsertElementOp, InsertValueOp, LoadOp,
             MaskedLoadOp, MaskedStoreOp, masked_gather, masked_scatter,
             PoisonOp, SelectOp, ShuffleVectorOp, StoreOp>(op) ||
         !(hasBFloat16(op->getOperandTypes()) ||
           hasBFloat16(op->getResultTypes()));
}

static void storeAsBits(LLVM::LLVMFuncOp function) {
  if (function.isExternal() ||
      !llvm::all_of(function.getBody().getOps(),
                    [](Operation &op) { return onlyMovesBFloat16(&op); }))
    return;
  AttrTypeReplacer replacer;
  replacer.addReplacement([](BFloat16Type type) -> Type {
    return IntegerType::get(type.getContext(), 16);
  });
  if (llvm::any_of(function.getArgumentTypes(), [](Type type) {
        return !type.isBF16() && hasBFloat16(type);
      }))
    return;

  // The signature stays as it is.
  auto b = OpBuilder::atBlockBegin(&function.front());
  for (Value argument : function.getArguments()) {
    if (!argument.getType().isBF16())
      continue;
    auto bits =
        LLVM::BitcastOp::create(b, argument.getLoc(), b.getI16Type(), argument);
    argument.replaceAllUsesExcept(bits, bits);
  }
  for (Block &block : function.getBody()) {
    if (!block.isEntryBlock())
      for (Value argument : block.getArguments())
        argument.setType(replacer.replace(argument.getType()));
    for (Operation &op : block)
      for (Value result : op.getResults())
        result.setType(replacer.replace(result.getType()));
  }
}

namespace {
struct StoreBFloat16AsBits
    : impl::StoreBFloat16AsBitsPassBase<StoreBFloat16AsBits> {
  void runOnOperation() override { getOperation()->walk(storeAsBits); }
};
} // namespace

} // namespace mlir::pool
