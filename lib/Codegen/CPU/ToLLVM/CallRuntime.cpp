// Ties code in the LLVM dialect to the functions of lib/Runtime/Runtime.h.

#include "Codegen/CPU/Passes.h"

#include "Dialect/IR/AttributeNames.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "pool/Dialect/IR/Pool.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::pool {

#define GEN_PASS_DEF_CALLRUNTIMEPASS
#include "Codegen/CPU/Passes.h.inc"

namespace {
class RuntimeCalls {
public:
  explicit RuntimeCalls(ModuleOp module)
      : symbols(module), b(module.getLoc(), module.getContext()),
        pointer(b.getType<LLVM::LLVMPointerType>()) {}

  /// Gives the range of a call of a task to the thread pool.
  void parallelize(LLVM::CallOp call);
  /// Makes `op`, in the entry point `function`, fail with a status.
  void guard(Operation *op, LLVM::LLVMFuncOp function);

  SymbolTable symbols;

private:
  /// Calls a function of the runtime. `result` is null for none.
  Value callRuntime(StringRef name, Type result, ValueRange arguments);
  /// Stores `values` in a struct on the stack, for as long as `use` needs its
  /// address. All such structs of a function can then share their memory.
  void spill(ValueRange values, Block &allocateIn,
             function_ref<void(Value)> use);
  LLVM::LLVMStructType getStructType(ValueRange values);
  LLVM::LLVMFuncOp createTrampoline(LLVM::CallOp call);
  Value getString(StringRef text);
  /// Splits the block before `op`, and unless `condition` holds, returns a
  /// failure after `report`.
  void failUnless(Value condition, Operation *op, function_ref<void()> report);

  IRBuilder b;
  Type pointer;
};
} // namespace

Value RuntimeCalls::callRuntime(StringRef name, Type result,
                                ValueRange arguments) {
  auto function = symbols.lookup<LLVM::LLVMFuncOp>(name);
  if (!function) {
    OpBuilder detached(b.getContext());
    function = LLVM::LLVMFuncOp::create(
        detached, b.getLoc(), name,
        LLVM::LLVMFunctionType::get(result ? result
                                           : b.getType<LLVM::LLVMVoidType>(),
                                    llvm::to_vector(arguments.getTypes())));
    symbols.insert(function);
  }
  return LLVM::CallOp::create(b, function, arguments).getResult();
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

/// (begin, end, captures *) -> task(begin, end, captures...)
LLVM::LLVMFuncOp RuntimeCalls::createTrampoline(LLVM::CallOp call) {
  OpBuilder::InsertionGuard guard(b);
  b.clearInsertionPoint();
  auto trampoline = LLVM::LLVMFuncOp::create(
      b, "pool.trampoline",
      LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(),
                                  {b.getI64Type(), b.getI64Type(), pointer}),
      LLVM::Linkage::Internal);
  symbols.insert(trampoline);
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
  std::string terminated = text.str() + '\0';
  OpBuilder detached(b.getContext());
  auto global = LLVM::GlobalOp::create(
      detached, b.getLoc(),
      LLVM::LLVMArrayType::get(b.getI8Type(), terminated.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, "pool.message",
      b.getStringAttr(terminated));
  symbols.insert(global);
  return LLVM::AddressOfOp::create(b, global);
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

/// The translation to LLVM IR would report some op next to the culprit.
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

/// Makes each function touch every page of its frame, so that an overflow hits
/// the stack's guard page and not the memory beyond it. Code for Windows always
/// does that, and LLVM would take the attribute for a function to call.
static void probeStacks(ModuleOp module) {
  if (auto triple = module->getAttrOfType<StringAttr>(
          LLVM::LLVMDialect::getTargetTripleAttrName());
      triple && llvm::Triple(triple.getValue()).isOSWindows())
    return;
  Builder b(module);
  Attribute probe = b.getStrArrayAttr({"probe-stack", "inline-asm"});
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (function.isExternal())
      continue;
    // Of two attributes with one name, LLVM takes the later: the user's.
    SmallVector<Attribute> attributes = {probe};
    if (ArrayAttr others = function.getPassthroughAttr())
      llvm::append_range(attributes, others);
    function.setPassthroughAttr(b.getArrayAttr(attributes));
  }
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
          call ? runtime.symbols.lookup(call.getCallee().value_or(""))
               : nullptr;
      auto function = op->getParentOfType<LLVM::LLVMFuncOp>();
      if (threads && callee && callee->hasAttr(kTasksAttrName))
        runtime.parallelize(call);
      else if (function && function->hasAttr(kEntryPointAttrName))
        runtime.guard(op, function);
    }
    probeStacks(getOperation());
    if (failed(verifyLowered(getOperation())))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::pool
