#include "ObjectFile/InlineRuntime.h"

#include "ObjectFile/CFunction.h"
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

define void @pool.parallel_for(ptr %call, i64 %count, ptr %task, ptr %captures) {
  %context = load ptr, ptr %call
  %parallelFor = load ptr, ptr %context
  %hasPool = icmp ne ptr %parallelFor, null
  %hasTasks = icmp sgt i64 %count, 1
  %shares = and i1 %hasPool, %hasTasks
  br i1 %shares, label %share, label %keep
share:
  %field = getelementptr %Context, ptr %context, i32 0, i32 1
  %pool = load ptr, ptr %field
  call void %parallelFor(ptr %pool, i64 %count, ptr %task, ptr %captures)
  ret void
keep:
  call void %task(i64 0, i64 %count, ptr %captures)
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

void inlineRuntime(llvm::Module &module) {
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> runtime =
      llvm::parseAssemblyString(kRuntime, problem, module.getContext());
  assert(runtime && "the text above is valid");
  runtime->setTargetTriple(module.getTargetTriple());
  runtime->setDataLayout(module.getDataLayout());
  llvm::Linker::linkModules(module, std::move(runtime));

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
