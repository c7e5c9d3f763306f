#include "Target/ObjectFile/InlineRuntime.h"

#include "Runtime/Conventions/Conventions.h"
#include "Target/ObjectFile/CFunction.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::pool {

/// The part of the runtime that is the same on every architecture.
/// `linkRuntime` gives the external constants their values.
///
/// Each allocation starts with a header of 16 bytes, which keeps the alignment
/// of `malloc` and holds the pointer to the call's next allocation.
static constexpr llvm::StringLiteral kRuntime = R"(
%Call = type { ptr, ptr }
%Context = type { ptr, ptr, i8 }
%BoundTask = type { ptr, ptr }

@pool.no_memory = external constant i8
@pool.default_mode = external constant i64
; The bits of the floating-point mode that affect results.
@pool.mode_controls = external constant i64

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @poolFail(ptr, ptr, ptr, i64)

define ptr @poolAllocate(ptr %call, i64 %bytes) {
  %values = alloca i64
  %total = add i64 %bytes, 16
  %block = call ptr @malloc(i64 %total)
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %fail, label %link
fail:
  store i64 %bytes, ptr %values
  call void @poolFail(ptr %call, ptr @pool.no_memory, ptr %values, i64 1)
  ret ptr null
link:
  %head = getelementptr %Call, ptr %call, i32 0, i32 1
  %next = load ptr, ptr %head
  store ptr %next, ptr %block
  store ptr %block, ptr %head
  %memory = getelementptr i8, ptr %block, i64 16
  ret ptr %memory
}

define void @poolFree(ptr %call, ptr %memory) {
start:
  %head = getelementptr %Call, ptr %call, i32 0, i32 1
  %wanted = getelementptr i8, ptr %memory, i64 -16
  br label %search
search:
  %link = phi ptr [%head, %start], [%block, %compare]
  %block = load ptr, ptr %link
  %atEnd = icmp eq ptr %block, null
  br i1 %atEnd, label %done, label %compare
compare:
  %found = icmp eq ptr %block, %wanted
  br i1 %found, label %unlink, label %search
unlink:
  %next = load ptr, ptr %block
  store ptr %next, ptr %link
  call void @free(ptr %block)
  br label %done
done:
  ret void
}

define void @pool.free_all(ptr %call) {
  %head = getelementptr %Call, ptr %call, i32 0, i32 1
  br label %test
test:
  %block = load ptr, ptr %head
  %atEnd = icmp eq ptr %block, null
  br i1 %atEnd, label %done, label %unlink
unlink:
  %next = load ptr, ptr %block
  store ptr %next, ptr %head
  call void @free(ptr %block)
  br label %test
done:
  ret void
}

define ptr @pool.get_message(ptr %call) {
  %context = load ptr, ptr %call
  %message = getelementptr %Context, ptr %context, i32 0, i32 2
  ret ptr %message
}

define i1 @pool.is_default_mode(i64 %mode) {
  %mask = load i64, ptr @pool.mode_controls
  %controls = and i64 %mode, %mask
  %default = load i64, ptr @pool.default_mode
  %isDefault = icmp eq i64 %controls, %default
  ret i1 %isDefault
}

define i64 @pool.enter_default_mode() {
  %mode = call i64 @pool.get_mode()
  %isDefault = call i1 @pool.is_default_mode(i64 %mode)
  br i1 %isDefault, label %done, label %switch
switch:
  %default = load i64, ptr @pool.default_mode
  call void @pool.set_mode(i64 %default)
  br label %done
done:
  ret i64 %mode
}

define void @pool.restore_mode(i64 %mode) {
  %isDefault = call i1 @pool.is_default_mode(i64 %mode)
  br i1 %isDefault, label %done, label %switch
switch:
  call void @pool.set_mode(i64 %mode)
  br label %done
done:
  ret void
}

; Each thread has its own floating-point mode, so a task sets it again.
define void @pool.run_in_default_mode(i64 %begin, i64 %end, ptr %address) {
  %bound = load %BoundTask, ptr %address
  %task = extractvalue %BoundTask %bound, 0
  %captures = extractvalue %BoundTask %bound, 1
  %mode = call i64 @pool.enter_default_mode()
  call void %task(i64 %begin, i64 %end, ptr %captures)
  call void @pool.restore_mode(i64 %mode)
  ret void
}

define void @pool.parallel_for(ptr %call, i64 %count, ptr %task, ptr %captures) {
  %bound = alloca %BoundTask
  %context = load ptr, ptr %call
  %parallelFor = load ptr, ptr %context
  %hasPool = icmp ne ptr %parallelFor, null
  %hasTasks = icmp sgt i64 %count, 1
  %shares = and i1 %hasPool, %hasTasks
  br i1 %shares, label %share, label %keep
share:
  %field = getelementptr %Context, ptr %context, i32 0, i32 1
  %pool = load ptr, ptr %field
  store ptr %task, ptr %bound
  %second = getelementptr %BoundTask, ptr %bound, i32 0, i32 1
  store ptr %captures, ptr %second
  call void %parallelFor(ptr %pool, i64 %count, ptr @pool.run_in_default_mode, ptr %bound)
  ret void
keep:
  call void %task(i64 0, i64 %count, ptr %captures)
  ret void
}
)";

/// Reads and writes the floating-point mode on x86, where it is MXCSR.
static constexpr llvm::StringLiteral kX86FloatMode = R"(
define i64 @pool.get_mode() {
  %slot = alloca i32
  call void @llvm.x86.sse.stmxcsr(ptr %slot)
  %mxcsr = load i32, ptr %slot
  %mode = zext i32 %mxcsr to i64
  ret i64 %mode
}

define void @pool.set_mode(i64 %mode) {
  %slot = alloca i32
  %mxcsr = trunc i64 %mode to i32
  store i32 %mxcsr, ptr %slot
  call void @llvm.x86.sse.ldmxcsr(ptr %slot)
  ret void
}
)";

/// Reads and writes the floating-point mode on AArch64, where it is FPCR. All
/// bits of FPCR are controls, and all are 0 by default.
static constexpr llvm::StringLiteral kArmFloatMode = R"(
define i64 @pool.get_mode() {
  %mode = call i64 @llvm.aarch64.get.fpcr()
  ret i64 %mode
}

define void @pool.set_mode(i64 %mode) {
  call void @llvm.aarch64.set.fpcr(i64 %mode)
  ret void
}
)";

/// Calls `rewrite` in front of each call of `name`, and then erases the call.
static void replaceCalls(
    llvm::Module &module, StringRef name,
    function_ref<void(llvm::IRBuilder<> &, llvm::CallInst &)> rewrite) {
  llvm::Function *callee = module.getFunction(name);
  if (!callee)
    return;
  for (llvm::User *user : llvm::make_early_inc_range(callee->users())) {
    auto *call = cast<llvm::CallInst>(user);
    llvm::IRBuilder<> b(call);
    rewrite(b, *call);
    call->eraseFromParent();
  }
}

/// Emits a call of `snprintf` that writes the message of `fail`, a call of
/// `poolFail(state, format, values, count)`, to the caller's context. The
/// format and the count are always constants.
static void printMessage(llvm::IRBuilder<> &b, llvm::CallInst &fail) {
  llvm::Module &module = *fail.getModule();
  StringRef message;
  llvm::getConstantStringInfo(fail.getArgOperand(1), message);
  std::string format = llvm::join(llvm::split(message, "%"), "%%");
  SmallVector<llvm::Value *> arguments = {
      b.CreateCall(module.getFunction("pool.get_message"),
                   fail.getArgOperand(0)),
      b.getInt64(kMessageBytes), /*format=*/nullptr};
  for (uint64_t i : llvm::seq(
           cast<llvm::ConstantInt>(fail.getArgOperand(3))->getZExtValue()))
    if (size_t position = format.find("{}"); position != std::string::npos) {
      format.replace(position, 2, "%lld");
      arguments.push_back(b.CreateLoad(
          b.getInt64Ty(),
          b.CreateConstGEP1_64(b.getInt64Ty(), fail.getArgOperand(2), i)));
    }
  arguments[2] = b.CreateGlobalString(format);
  auto *type = llvm::FunctionType::get(
      b.getInt32Ty(), {b.getPtrTy(), b.getInt64Ty(), b.getPtrTy()},
      /*isVarArg=*/true);
  b.CreateCall(module.getOrInsertFunction("snprintf", type), arguments);
}

static void defineConstant(llvm::Module &runtime, StringRef name,
                           uint64_t value) {
  llvm::GlobalVariable *global = runtime.getNamedGlobal(name);
  global->setInitializer(llvm::ConstantInt::get(global->getValueType(), value));
  global->setLinkage(llvm::GlobalValue::PrivateLinkage);
}

static void defineString(llvm::Module &runtime, StringRef name,
                         StringRef text) {
  llvm::GlobalVariable *declaration = runtime.getNamedGlobal(name);
  declaration->replaceAllUsesWith(
      llvm::IRBuilder<>(runtime.getContext())
          .CreateGlobalString(text, "pool.text", /*AddressSpace=*/0, &runtime));
  declaration->eraseFromParent();
}

void linkRuntime(llvm::Module &module) {
  bool isX86 = module.getTargetTriple().isX86();
  std::string text = (kRuntime + (isX86 ? kX86FloatMode : kArmFloatMode)).str();
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> runtime =
      llvm::parseAssemblyString(text, problem, module.getContext());
  assert(runtime && "the runtime's LLVM IR does not parse");
  defineString(*runtime, "pool.no_memory", kOutOfMemoryFormat);
  defineConstant(*runtime, "pool.default_mode", isX86 ? kDefaultMxcsr : 0);
  defineConstant(*runtime, "pool.mode_controls",
                 ~uint64_t(isX86 ? kMxcsrFlags : 0));
  runtime->setTargetTriple(module.getTargetTriple());
  runtime->setDataLayout(module.getDataLayout());
  llvm::Linker::linkModules(module, std::move(runtime));
}

void replaceRuntimeCalls(llvm::Module &module) {
  replaceCalls(module, "poolFail", printMessage);
  replaceCalls(
      module, "poolParallelFor",
      [&](llvm::IRBuilder<> &b, llvm::CallInst &call) {
        // The thread pool is in the call's state. Only entry points start
        // tasks, and the state is their first argument.
        SmallVector<llvm::Value *> arguments = {call.getFunction()->getArg(0)};
        llvm::append_range(arguments, call.args());
        b.CreateCall(module.getFunction("pool.parallel_for"), arguments);
      });
}

} // namespace mlir::pool
