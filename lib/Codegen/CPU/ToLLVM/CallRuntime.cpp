// The last step of the CPU pipelines. It makes code in the LLVM dialect call
// the functions of lib/Runtime/Threads/Runtime.h: tasks go to the thread pool,
// and in an entry point, checks and allocations return a status if they fail.

#include "Codegen/CPU/Passes.h"

#include "Codegen/CPU/ToLLVM/ProbeStacks.h"
#include "Dialect/IR/AttributeNames.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_CALLRUNTIMEPASS
#include "Codegen/CPU/Passes.h.inc"

namespace {
class RuntimeCalls {
public:
  explicit RuntimeCalls(ModuleOp module)
      : module(module), b(module.getLoc(), module.getContext()),
        pointer(b.getType<LLVM::LLVMPointerType>()) {}

  /// Replaces `call`, which runs all iterations of a task, with a call of the
  /// thread pool.
  void parallelize(LLVM::CallOp call);
  /// If `op` is a check, a `malloc` or a `free` in the entry point `function`,
  /// replaces it with calls of the runtime, and a `return` on failure.
  void guard(Operation *op, LLVM::LLVMFuncOp function);

  SymbolTable &getSymbols() { return tables.getSymbolTable(module); }
  /// Whether the module declares a function of the runtime with another type.
  /// That has been reported.
  bool hasConflict() const { return conflict; }

private:
  /// Calls a function of the runtime. `result` is null for none.
  Value callRuntime(StringRef name, Type result, ValueRange arguments);
  /// Stores `values` in a struct on the stack, and calls `use` with its
  /// address. The struct lives only that long, so LLVM can give all such
  /// structs of a function the same memory.
  void spill(ValueRange values, Block &allocateIn,
             function_ref<void(Value)> use);
  LLVM::LLVMStructType getStructType(ValueRange values);
  LLVM::LLVMFuncOp createTrampoline(LLVM::CallOp call);
  Value getString(StringRef text);
  /// Emits this in front of `op`: if not `condition`, then `report()` and
  /// return a failure.
  void failUnless(Value condition, Operation *op, function_ref<void()> report);

  ModuleOp module;
  SymbolTableCollection tables;
  IRBuilder b;
  Type pointer;
  unsigned messageCounter = 0;
  bool conflict = false;
};
} // namespace

Value RuntimeCalls::callRuntime(StringRef name, Type result,
                                ValueRange arguments) {
  FailureOr<LLVM::LLVMFuncOp> function = LLVM::lookupOrCreateFn(
      b, module, name, llvm::to_vector(arguments.getTypes()),
      result ? result : b.getType<LLVM::LLVMVoidType>(), /*isVarArg=*/false,
      /*isReserved=*/true, &tables);
  if (succeeded(function))
    return LLVM::CallOp::create(b, *function, arguments).getResult();
  conflict = true;
  return result ? LLVM::PoisonOp::create(b, result) : Value();
}

LLVM::LLVMStructType RuntimeCalls::getStructType(ValueRange values) {
  return LLVM::LLVMStructType::getLiteral(b.getContext(),
                                          llvm::to_vector(values.getTypes()));
}

void RuntimeCalls::spill(ValueRange values, Block &allocateIn,
                         function_ref<void(Value)> use) {
  Type type = getStructType(values);
  Value packed = LLVM::PoisonOp::create(b, type);
  for (auto [i, value] : llvm::enumerate(values))
    packed =
        LLVM::InsertValueOp::create(b, packed, value, static_cast<int64_t>(i));
  auto start = IRBuilder::atBlockBegin(b.getLoc(), &allocateIn);
  Value address = LLVM::AllocaOp::create(
      start, pointer, type, LLVM::ConstantOp::create(start, b.getI64Type(), 1));
  LLVM::LifetimeStartOp::create(b, address);
  LLVM::StoreOp::create(b, packed, address);
  use(address);
  LLVM::LifetimeEndOp::create(b, address);
}

/// Makes the function that the thread pool calls. It has the fixed signature
/// `(begin, end, pointer to the captures)`, and calls the task of `call` with
/// the captures unpacked.
LLVM::LLVMFuncOp RuntimeCalls::createTrampoline(LLVM::CallOp call) {
  OpBuilder::InsertionGuard guard(b);
  b.clearInsertionPoint();
  auto trampoline = LLVM::LLVMFuncOp::create(
      b, "pool.trampoline",
      LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(),
                                  {b.getI64Type(), b.getI64Type(), pointer}),
      LLVM::Linkage::Internal);
  getSymbols().insert(trampoline);
  b.setInsertionPointToStart(trampoline.addEntryBlock(b));
  LLVM::LLVMStructType type =
      getStructType(call.getArgOperands().drop_front(2));
  Value packed = LLVM::LoadOp::create(b, type, trampoline.getArgument(2));
  SmallVector<Value> arguments(trampoline.getArguments().take_front(2));
  for (size_t i : llvm::seq(type.getBody().size()))
    arguments.push_back(
        LLVM::ExtractValueOp::create(b, packed, static_cast<int64_t>(i)));
  LLVM::CallOp::create(b, TypeRange(), call.getCalleeAttr(), arguments);
  LLVM::ReturnOp::create(b, ValueRange());
  return trampoline;
}

void RuntimeCalls::parallelize(LLVM::CallOp call) {
  b.setInsertionPoint(call);
  Value task = LLVM::AddressOfOp::create(b, createTrampoline(call));
  spill(call.getArgOperands().drop_front(2),
        call->getParentOfType<LLVM::LLVMFuncOp>().front(), [&](Value captures) {
          callRuntime("poolParallelFor", {},
                      {call.getArgOperands()[1], task, captures});
        });
  call.erase();
}

Value RuntimeCalls::getString(StringRef text) {
  auto name = SymbolTable::generateSymbolName<32>(
      "pool.message", [&](StringRef name) { return getSymbols().lookup(name); },
      messageCounter);
  return LLVM::createGlobalString(b.getLoc(), b, name, text.str() + '\0',
                                  LLVM::Linkage::Private);
}

void RuntimeCalls::failUnless(Value condition, Operation *op,
                              function_ref<void()> report) {
  Block *before = op->getBlock();
  Block *after = before->splitBlock(op);
  Block *failing =
      b.createBlock(before->getParent(), before->getParent()->end());
  report();
  LLVM::ReturnOp::create(b, LLVM::ConstantOp::create(b, b.getI32Type(), 1));
  b.setInsertionPointToEnd(before);
  LLVM::CondBrOp::create(b, condition, after, failing);
}

void RuntimeCalls::guard(Operation *op, LLVM::LLVMFuncOp function) {
  b.setInsertionPoint(op);
  Value state = function.getArgument(0);
  auto call = dyn_cast<LLVM::CallOp>(op);
  if (auto check = dyn_cast<CheckOp>(op)) {
    failUnless(check.getCondition(), op, [&] {
      Value count = LLVM::ConstantOp::create(
          b, b.getI64Type(), static_cast<int64_t>(check.getValues().size()));
      spill(check.getValues(), function.front(), [&](Value values) {
        callRuntime("poolFail", {},
                    {state, getString(check.getMessage()), values, count});
      });
    });
  } else if (call && call.getCallee() == "malloc") {
    Value memory =
        callRuntime("poolAllocate", pointer, {state, call.getOperand(0)});
    call.getResult().replaceAllUsesWith(memory);
    failUnless(LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, memory,
                                    LLVM::ZeroOp::create(b, pointer)),
               op, [] {});
  } else if (call && call.getCallee() == "free") {
    callRuntime("poolFree", {}, {state, call.getOperand(0)});
  } else {
    return;
  }
  op->erase();
}

/// Reports the first op that is not in the LLVM dialect. The translation to
/// LLVM IR would fail too, but it would name a cast next to the op and not the
/// op itself.
static LogicalResult verifyLowered(ModuleOp module) {
  WalkResult result =
      module.walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
        if (op == module || isa<UnrealizedConversionCastOp>(op) ||
            op->getName().getDialectNamespace() == "llvm")
          return success();
        return op->emitOpError("has no lowering to CPU code");
      });
  return failure(result.wasInterrupted());
}

namespace {
struct CallRuntime : impl::CallRuntimePassBase<CallRuntime> {
  using Base::Base;

  void runOnOperation() override {
    RuntimeCalls runtime(getOperation());
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (isa<CheckOp, LLVM::CallOp>(op))
        ops.push_back(op);
    });
    for (Operation *op : ops) {
      auto call = dyn_cast<LLVM::CallOp>(op);
      Operation *callee =
          call ? runtime.getSymbols().lookup(call.getCallee().value_or(""))
               : nullptr;
      auto function = op->getParentOfType<LLVM::LLVMFuncOp>();
      if (threads && callee && callee->hasAttr(kTasksAttrName))
        runtime.parallelize(call);
      else if (function && function->hasAttr(kEntryPointAttrName))
        runtime.guard(op, function);
    }
    probeStacks(getOperation());
    if (runtime.hasConflict() || failed(verifyLowered(getOperation())))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::pool
