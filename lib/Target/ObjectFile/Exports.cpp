// An exported function picks the variant that suits the CPU, checks its
// arguments, and calls that variant's entry point. It uses only the baseline
// instructions itself, so that on too old a CPU it can still return an error.

#include "Target/ObjectFile/Exports.h"

#include "Program/EntryPoints/EntryPoints.h"
#include "Target/ObjectFile/InlineRuntime.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/IPO/Internalize.h"

namespace mlir::pool {

namespace {
/// An argument or a result, inside an exported function.
struct PassedArray {
  llvm::Value *data;
  /// The static sizes as well as the dynamic ones.
  SmallVector<llvm::Value *> sizes;
};

/// Emits one exported function.
class ExportEmitter {
public:
  /// `position` is that of `function` among the public functions.
  /// `chooseVariant` is the result of `defineVariantChoice`.
  ExportEmitter(llvm::Module &module, const CFunction &function,
                size_t position, ArrayRef<Variant> variants,
                llvm::Function *chooseVariant)
      : module(module), function(function), position(position),
        variants(variants), chooseVariant(chooseVariant),
        b(module.getContext()) {}

  /// Emits the function that computes the results.
  void emitRunFunction();
  /// Emits the function that gives the sizes of the results.
  void emitSizesFunction();

private:
  enum Status { Succeeded = 0, Failed = 1 };

  /// Creates the function `name`, which writes to `outputs`, and emits all that
  /// comes before the call of an entry point.
  void emitPrologue(StringRef name, ArrayRef<Parameter> outputs);
  llvm::FunctionType *getFunctionType(ArrayRef<Parameter> outputs);
  llvm::Type *getArgumentType(const Parameter &argument);
  void createCallState(llvm::Value *context);
  /// Takes the pointers and sizes of `parameters` from the C arguments at
  /// `next`, which it advances, and checks them. `role` starts their names.
  SmallVector<PassedArray, 2> readArrays(llvm::Argument *&next,
                                         ArrayRef<Parameter> parameters,
                                         StringRef role);
  /// Checks the sizes that the caller gave against those at `expectedSizes`.
  void checkResultSizes(llvm::Value *expectedSizes);

  /// Calls the entry point `name` of the chosen variant, and returns from the
  /// function if that fails.
  void callEntryPoint(StringRef name, ArrayRef<PassedArray> outputs);
  void appendMemRefDescriptor(SmallVectorImpl<llvm::Value *> &operands,
                              const PassedArray &array);

  /// Fails with `message` unless `condition` holds. Each `{}` in the message
  /// stands for one of `values`.
  void require(llvm::Value *condition, const Twine &message,
               ArrayRef<llvm::Value *> values = {});
  /// Unless `condition` holds, runs the code that `report` emits and fails.
  void failUnless(llvm::Value *condition, function_ref<void()> report);
  void emitReturn(Status status);
  /// Reserves stack memory in the entry block, where LLVM expects that.
  llvm::Value *allocate(llvm::Type *type, int64_t count = 1);

  llvm::Module &module;
  const CFunction &function;
  size_t position;
  ArrayRef<Variant> variants;
  llvm::Function *chooseVariant;
  llvm::IRBuilder<> b;
  /// The address of the call's state, which InlineRuntime.h describes.
  llvm::Value *callState = nullptr;
  /// The position in `variants` of the variant to run.
  llvm::Value *chosenVariant = nullptr;
  SmallVector<PassedArray, 2> arguments, results;
};
} // namespace

void ExportEmitter::emitRunFunction() {
  emitPrologue(function.name, function.signature.results);
  if (function.signature.hasDynamicResults()) {
    int64_t count = function.countResultSizes();
    PassedArray sizes = {allocate(b.getInt64Ty(), count), {b.getInt64(count)}};
    callEntryPoint(getSizesEntryName(position), sizes);
    checkResultSizes(sizes.data);
  }
  callEntryPoint(getRunEntryName(position), results);
  emitReturn(Succeeded);
}

void ExportEmitter::emitSizesFunction() {
  emitPrologue(function.getSizesName(),
               Parameter{PoolKindTensor,
                         "i64",
                         sizeof(int64_t),
                         {function.countResultSizes()}});
  callEntryPoint(getSizesEntryName(position), results);
  emitReturn(Succeeded);
}

llvm::Type *ExportEmitter::getArgumentType(const Parameter &argument) {
  if (argument.kind != PoolKindScalar)
    return b.getPtrTy();
  if (argument.elementType == "f32")
    return b.getFloatTy();
  if (argument.elementType == "f64")
    return b.getDoubleTy();
  return b.getIntNTy(8 * argument.elementBytes);
}

llvm::FunctionType *
ExportEmitter::getFunctionType(ArrayRef<Parameter> outputs) {
  SmallVector<llvm::Type *> types;
  auto addWithDynamicSizes = [&](llvm::Type *type, const Parameter &parameter) {
    types.push_back(type);
    types.append(llvm::count(parameter.sizes, -1), b.getInt64Ty());
  };
  for (const Parameter &argument : function.signature.arguments)
    addWithDynamicSizes(getArgumentType(argument), argument);
  for (const Parameter &output : outputs)
    addWithDynamicSizes(b.getPtrTy(), output);
  types.push_back(b.getPtrTy());
  return llvm::FunctionType::get(b.getInt32Ty(), types, /*isVarArg=*/false);
}

void ExportEmitter::createCallState(llvm::Value *context) {
  llvm::PointerType *pointer = b.getPtrTy();
  llvm::Value *null = llvm::ConstantPointerNull::get(pointer);
  // A caller may pass no context. One on the stack, without a thread pool, then
  // takes its place, so that the runtime need not test for null.
  llvm::Value *fallback =
      allocate(pointer, 2 + kMessageBytes / sizeof(uint64_t));
  b.CreateStore(null, fallback);
  callState = allocate(pointer, 2);
  b.CreateStore(b.CreateSelect(b.CreateIsNull(context), fallback, context),
                callState);
  b.CreateStore(null, b.CreateConstGEP1_64(pointer, callState, 1));
}

void ExportEmitter::emitPrologue(StringRef name, ArrayRef<Parameter> outputs) {
  auto *exported = llvm::Function::Create(
      getFunctionType(outputs), llvm::Function::ExternalLinkage, name, module);
  b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "", exported));
  createCallState(/*context=*/std::prev(exported->arg_end()));

  chosenVariant = b.CreateCall(chooseVariant);
  require(b.CreateICmpULT(chosenVariant, b.getInt32(variants.size())),
          "this CPU lacks instructions of " + variants.back().cpu +
              ", which the code was compiled for");

  llvm::Argument *next = exported->arg_begin();
  arguments = readArrays(next, function.signature.arguments, "arg");
  results = readArrays(next, outputs, "result");
}

SmallVector<PassedArray, 2>
ExportEmitter::readArrays(llvm::Argument *&next, ArrayRef<Parameter> parameters,
                          StringRef role) {
  SmallVector<PassedArray, 2> arrays;
  for (const Parameter &parameter : parameters) {
    std::string name = role.str() + std::to_string(arrays.size());
    PassedArray &array = arrays.emplace_back(PassedArray{next++, {}});
    // An entry point takes a scalar in memory, as an array of rank 0.
    if (llvm::Value *scalar = array.data; !scalar->getType()->isPointerTy()) {
      array.data = allocate(scalar->getType());
      b.CreateStore(scalar, array.data);
    }
    llvm::Value *isPresentOrEmpty = b.CreateIsNotNull(array.data);
    for (int64_t staticSize : parameter.sizes) {
      llvm::Value *size = b.getInt64(staticSize);
      if (staticSize < 0) {
        size = next++;
        require(b.CreateIsNotNeg(size), name + " has a negative size, {}",
                size);
      }
      isPresentOrEmpty = b.CreateOr(isPresentOrEmpty, b.CreateIsNull(size));
      array.sizes.push_back(size);
    }
    require(isPresentOrEmpty, name + " is null");
  }
  return arrays;
}

void ExportEmitter::checkResultSizes(llvm::Value *expectedSizes) {
  uint64_t offset = 0;
  for (auto [number, result] : llvm::enumerate(results))
    for (auto [dim, size] : llvm::enumerate(result.sizes)) {
      llvm::Value *expected = b.CreateLoad(
          b.getInt64Ty(),
          b.CreateConstGEP1_64(b.getInt64Ty(), expectedSizes, offset++));
      require(b.CreateICmpEQ(size, expected),
              "result" + Twine(number) + "_size" + Twine(dim) +
                  " must be {}, but is {}",
              {expected, size});
    }
}

/// MLIR passes a memref as its two pointers, its offset, sizes and strides.
void ExportEmitter::appendMemRefDescriptor(
    SmallVectorImpl<llvm::Value *> &operands, const PassedArray &array) {
  operands.append({array.data, array.data, /*offset=*/b.getInt64(0)});
  operands.append(array.sizes);
  size_t firstStride = operands.size();
  llvm::Value *stride = b.getInt64(1);
  for (llvm::Value *size : llvm::reverse(array.sizes)) {
    operands.insert(operands.begin() + firstStride, stride);
    stride = b.CreateMul(stride, size);
  }
}

void ExportEmitter::callEntryPoint(StringRef name,
                                   ArrayRef<PassedArray> outputs) {
  SmallVector<llvm::Value *> operands = {callState};
  for (const PassedArray &array :
       llvm::concat<const PassedArray>(arguments, outputs))
    appendMemRefDescriptor(operands, array);

  llvm::Value *entry = nullptr;
  llvm::FunctionType *type = nullptr;
  for (auto [number, variant] : llvm::enumerate(variants)) {
    llvm::Function *callee = module.getFunction(variant.getSymbol(name));
    // Once it was inlined, LLVM could move the callee's arithmetic across the
    // calls below that change the floating-point mode.
    callee->addFnAttr(llvm::Attribute::NoInline);
    type = callee->getFunctionType();
    entry =
        entry
            ? b.CreateSelect(b.CreateICmpEQ(chosenVariant, b.getInt32(number)),
                             callee, entry)
            : callee;
  }
  llvm::Value *mode = b.CreateCall(module.getFunction(kEnterDefaultModeName));
  llvm::Value *status = b.CreateCall(type, entry, operands);
  b.CreateCall(module.getFunction(kRestoreModeName), mode);
  // An entry point that fails has written its own message.
  failUnless(b.CreateIsNull(status), /*report=*/[] {});
}

void ExportEmitter::require(llvm::Value *condition, const Twine &message,
                            ArrayRef<llvm::Value *> values) {
  constexpr size_t kMaxValues = 2;
  assert(values.size() <= kMaxValues && "too many values for a message");
  failUnless(condition, [&] {
    llvm::Value *list = allocate(b.getInt64Ty(), kMaxValues);
    for (auto [i, value] : llvm::enumerate(values))
      b.CreateStore(value, b.CreateConstGEP1_64(b.getInt64Ty(), list, i));
    b.CreateCall(module.getFunction("poolFail"),
                 {callState, b.CreateGlobalString(message.str()), list,
                  b.getInt64(values.size())});
  });
}

void ExportEmitter::failUnless(llvm::Value *condition,
                               function_ref<void()> report) {
  llvm::Function *parent = b.GetInsertBlock()->getParent();
  auto *failing = llvm::BasicBlock::Create(b.getContext(), "", parent);
  auto *passing = llvm::BasicBlock::Create(b.getContext(), "", parent);
  b.CreateCondBr(condition, passing, failing);
  b.SetInsertPoint(failing);
  report();
  emitReturn(Failed);
  b.SetInsertPoint(passing);
}

void ExportEmitter::emitReturn(Status status) {
  b.CreateCall(module.getFunction(kFreeAllName), callState);
  b.CreateRet(b.getInt32(status));
}

llvm::Value *ExportEmitter::allocate(llvm::Type *type, int64_t count) {
  llvm::BasicBlock &entry = b.GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin())
      .CreateAlloca(type, b.getInt64(count));
}

void exportFunctions(llvm::Module &module, ArrayRef<CFunction> functions,
                     ArrayRef<Variant> variants) {
  linkRuntime(module);
  llvm::Function *choose = defineVariantChoice(module, variants);
  llvm::StringSet<> exported;
  for (auto [position, function] : llvm::enumerate(functions)) {
    ExportEmitter(module, function, position, variants, choose)
        .emitRunFunction();
    exported.insert(function.name);
    if (!function.signature.hasDynamicResults())
      continue;
    ExportEmitter(module, function, position, variants, choose)
        .emitSizesFunction();
    exported.insert(function.getSizesName());
  }
  replaceRuntimeCalls(module);
  llvm::internalizeModule(module, [&](const llvm::GlobalValue &value) {
    return exported.contains(value.getName());
  });
}

} // namespace mlir::pool
