#include "Target/ObjectFile/InlineRuntime.h"

#include "Target/ObjectFile/CFunction.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::pool {

// A call holds its context and a list of what it has not freed yet. Each
// allocation starts with the link to the next.
static constexpr llvm::StringLiteral kRuntime = R"(
%Call = type { ptr, ptr }
%Context = type { ptr, ptr, i8 }
%BoundTask = type { ptr, ptr }

@pool.no_memory = private constant [49 x i8] c"out of memory for a temporary buffer of {} bytes\00"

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

; A pool's threads have modes of their own.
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

// The default mode rounds to the nearest, keeps subnormals, and traps on no
// exception. The low 6 bits of MXCSR only record past exceptions.
static constexpr llvm::StringLiteral kX86FloatMode = R"(
@pool.default_mode = private constant i64 u0x1F80

define i1 @pool.is_default_mode(i64 %mode) {
  %controls = and i64 %mode, -64
  %default = load i64, ptr @pool.default_mode
  %isDefault = icmp eq i64 %controls, %default
  ret i1 %isDefault
}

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

static constexpr llvm::StringLiteral kArmFloatMode = R"(
@pool.default_mode = private constant i64 0

define i1 @pool.is_default_mode(i64 %mode) {
  %isDefault = icmp eq i64 %mode, 0
  ret i1 %isDefault
}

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

static void printMessage(llvm::IRBuilder<> &b, llvm::CallInst &fail) {
  llvm::Module &module = *fail.getModule();
  StringRef message;
  llvm::getConstantStringInfo(fail.getArgOperand(1), message);
  std::string format = llvm::join(llvm::split(message, "%"), "%%");
  SmallVector<llvm::Value *> arguments = {
      b.CreateCall(module.getFunction("pool.get_message"),
                   fail.getArgOperand(0)),
      b.getInt64(kMessageBytes), nullptr};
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

void linkRuntime(llvm::Module &module) {
  std::string text =
      (kRuntime +
       (module.getTargetTriple().isX86() ? kX86FloatMode : kArmFloatMode))
          .str();
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> runtime =
      llvm::parseAssemblyString(text, problem, module.getContext());
  assert(runtime && "the text above is valid");
  runtime->setTargetTriple(module.getTargetTriple());
  runtime->setDataLayout(module.getDataLayout());
  llvm::Linker::linkModules(module, std::move(runtime));
}

void replaceRuntimeCalls(llvm::Module &module) {
  replaceCalls(module, "poolFail", printMessage);
  replaceCalls(
      module, "poolParallelFor",
      [&](llvm::IRBuilder<> &b, llvm::CallInst &call) {
        // Only entry points, whose first argument is the call, start tasks.
        SmallVector<llvm::Value *> arguments = {call.getFunction()->getArg(0)};
        llvm::append_range(arguments, call.args());
        b.CreateCall(module.getFunction("pool.parallel_for"), arguments);
      });
}

} // namespace mlir::pool
