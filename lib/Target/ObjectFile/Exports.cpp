// Each exported function checks its arguments, and passes them to an entry
// point of the variant that suits the CPU. It runs on every CPU itself.

#include "Target/ObjectFile/CFunction.h"

#include "Program/EntryPoints/EntryPoints.h"
#include "Target/ObjectFile/InlineRuntime.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/IPO/Internalize.h"

namespace mlir::pool {

namespace {
struct Array {
  llvm::Value *data;
  SmallVector<llvm::Value *> sizes;
};

class Export {
public:
  Export(llvm::Module &module, const CFunction &function, size_t position,
         ArrayRef<Variant> variants, llvm::Function *chooseVariant)
      : module(module), function(function), position(position),
        variants(variants), chooseVariant(chooseVariant),
        b(module.getContext()) {}

  void emitRun() {
    begin(function.name, function.results);
    if (function.hasDynamicResults()) {
      llvm::Value *count = b.getInt64(function.countResultSizes());
      Array sizes = {allocate(b.getInt64Ty(), function.countResultSizes()),
                     {count}};
      enter(getSizesEntryName(position), sizes);
      checkResultSizes(sizes.data);
    }
    enter(getRunEntryName(position), results);
    finish(0);
  }

  void emitSizes() {
    begin(function.getSizesName(),
          Parameter{PoolKindTensor, "i64", 8, {function.countResultSizes()}});
    enter(getSizesEntryName(position), results);
    finish(0);
  }

private:
  llvm::Value *allocate(llvm::Type *type, int64_t count = 1) {
    llvm::BasicBlock &entry = b.GetInsertBlock()->getParent()->getEntryBlock();
    return llvm::IRBuilder<>(&entry, entry.begin())
        .CreateAlloca(type, b.getInt64(count));
  }

  void addTypes(SmallVectorImpl<llvm::Type *> &types,
                ArrayRef<Parameter> parameters, bool areResults) {
    for (const Parameter &parameter : parameters) {
      if (areResults || parameter.kind != PoolKindScalar)
        types.push_back(b.getPtrTy());
      else if (parameter.elementType == "f32")
        types.push_back(b.getFloatTy());
      else if (parameter.elementType == "f64")
        types.push_back(b.getDoubleTy());
      else
        types.push_back(b.getIntNTy(8 * parameter.elementBytes));
      types.append(llvm::count(parameter.sizes, -1), b.getInt64Ty());
    }
  }

  /// Starts a function, and reads its parameters.
  void begin(StringRef name, ArrayRef<Parameter> outputs) {
    SmallVector<llvm::Type *> types;
    addTypes(types, function.arguments, /*areResults=*/false);
    addTypes(types, outputs, /*areResults=*/true);
    types.push_back(b.getPtrTy());
    auto *made = llvm::Function::Create(
        llvm::FunctionType::get(b.getInt32Ty(), types, /*isVarArg=*/false),
        llvm::Function::ExternalLinkage, name, module);
    b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "", made));

    llvm::Value *null = llvm::ConstantPointerNull::get(b.getPtrTy());
    llvm::Value *context = made->getArg(types.size() - 1);
    llvm::Value *standIn = allocate(b.getPtrTy(), 2 + kMessageBytes / 8);
    b.CreateStore(null, standIn);
    call = allocate(b.getPtrTy(), 2);
    b.CreateStore(b.CreateSelect(b.CreateIsNull(context), standIn, context),
                  call);
    b.CreateStore(null, b.CreateConstGEP1_64(b.getPtrTy(), call, 1));

    variant = b.CreateCall(chooseVariant);
    require(b.CreateICmpULT(variant, b.getInt32(variants.size())),
            "this CPU lacks instructions of " + variants.back().cpu +
                ", which the code was compiled for",
            {});

    llvm::Argument *next = made->arg_begin();
    arguments = read(next, function.arguments, "arg");
    results = read(next, outputs, "result");
  }

  SmallVector<Array, 2> read(llvm::Argument *&next,
                             ArrayRef<Parameter> parameters, StringRef role) {
    SmallVector<Array, 2> arrays;
    for (const Parameter &parameter : parameters) {
      std::string name = role.str() + std::to_string(arrays.size());
      Array &array = arrays.emplace_back(Array{next++, {}});
      if (llvm::Value *scalar = array.data; !scalar->getType()->isPointerTy())
        b.CreateStore(scalar, array.data = allocate(scalar->getType()));
      llvm::Value *isUsable = b.CreateIsNotNull(array.data);
      for (int64_t known : parameter.sizes) {
        llvm::Value *size =
            known < 0 ? cast<llvm::Value>(next++) : b.getInt64(known);
        if (known < 0)
          require(b.CreateIsNotNeg(size), name + " has a negative size, {}",
                  size);
        isUsable = b.CreateOr(isUsable, b.CreateIsNull(size));
        array.sizes.push_back(size);
      }
      require(isUsable, name + " is null", {});
    }
    return arrays;
  }

  void checkResultSizes(llvm::Value *sizes) {
    uint64_t offset = 0;
    for (auto [number, result] : llvm::enumerate(results))
      for (auto [dim, size] : llvm::enumerate(result.sizes)) {
        llvm::Value *expected =
            b.CreateLoad(b.getInt64Ty(),
                         b.CreateConstGEP1_64(b.getInt64Ty(), sizes, offset++));
        require(b.CreateICmpEQ(size, expected),
                "result" + Twine(number) + "_size" + Twine(dim) +
                    " must be {}, but is {}",
                {expected, size});
      }
  }

  /// Calls an entry point, with each array as the fields of a memref
  /// descriptor.
  void enter(StringRef name, ArrayRef<Array> outputs) {
    SmallVector<llvm::Value *> words = {call};
    for (const Array &array : llvm::concat<const Array>(arguments, outputs)) {
      words.append({array.data, array.data, /*offset=*/b.getInt64(0)});
      words.append(array.sizes);
      size_t firstStride = words.size();
      llvm::Value *stride = b.getInt64(1);
      for (llvm::Value *size : llvm::reverse(array.sizes)) {
        words.insert(words.begin() + firstStride, stride);
        stride = b.CreateMul(stride, size);
      }
    }
    llvm::Value *entry = nullptr;
    llvm::FunctionType *type = nullptr;
    for (auto [number, candidate] : llvm::enumerate(variants)) {
      llvm::Function *callee = module.getFunction(candidate.getSymbol(name));
      // LLVM would move its arithmetic across the changes of the mode.
      callee->addFnAttr(llvm::Attribute::NoInline);
      type = callee->getFunctionType();
      entry = entry
                  ? b.CreateSelect(b.CreateICmpEQ(variant, b.getInt32(number)),
                                   callee, entry)
                  : callee;
    }
    llvm::Value *mode = b.CreateCall(module.getFunction(kEnterDefaultModeName));
    llvm::Value *status = b.CreateCall(type, entry, words);
    b.CreateCall(module.getFunction(kRestoreModeName), mode);
    failUnless(b.CreateIsNull(status), [] {});
  }

  void require(llvm::Value *condition, const Twine &message,
               ArrayRef<llvm::Value *> values) {
    failUnless(condition, [&] {
      llvm::Value *list = allocate(b.getInt64Ty(), 2);
      for (auto [i, value] : llvm::enumerate(values))
        b.CreateStore(value, b.CreateConstGEP1_64(b.getInt64Ty(), list, i));
      llvm::Type *pointer = b.getPtrTy();
      b.CreateCall(module.getOrInsertFunction("poolFail", b.getVoidTy(),
                                              pointer, pointer, pointer,
                                              b.getInt64Ty()),
                   {call, b.CreateGlobalString(message.str()), list,
                    b.getInt64(values.size())});
    });
  }

  void failUnless(llvm::Value *condition, function_ref<void()> report) {
    llvm::Function *parent = b.GetInsertBlock()->getParent();
    auto *failing = llvm::BasicBlock::Create(b.getContext(), "", parent);
    auto *passing = llvm::BasicBlock::Create(b.getContext(), "", parent);
    b.CreateCondBr(condition, passing, failing);
    b.SetInsertPoint(failing);
    report();
    finish(1);
    b.SetInsertPoint(passing);
  }

  void finish(int status) {
    b.CreateCall(module.getFunction(kFreeAllName), call);
    b.CreateRet(b.getInt32(status));
  }

  llvm::Module &module;
  const CFunction &function;
  size_t position;
  ArrayRef<Variant> variants;
  llvm::Function *chooseVariant;
  llvm::IRBuilder<> b;
  llvm::Value *call = nullptr;
  /// The position of the variant to run.
  llvm::Value *variant = nullptr;
  SmallVector<Array, 2> arguments, results;
};
} // namespace

void exportFunctions(llvm::Module &module, ArrayRef<CFunction> functions,
                     ArrayRef<Variant> variants) {
  linkRuntime(module);
  llvm::Function *choose = defineVariantChoice(module, variants);
  llvm::StringSet<> exported;
  for (auto [position, function] : llvm::enumerate(functions)) {
    Export(module, function, position, variants, choose).emitRun();
    exported.insert(function.name);
    if (!function.hasDynamicResults())
      continue;
    Export(module, function, position, variants, choose).emitSizes();
    exported.insert(function.getSizesName());
  }
  replaceRuntimeCalls(module);
  llvm::internalizeModule(module, [&](const llvm::GlobalValue &value) {
    return exported.contains(value.getName());
  });
}

} // namespace mlir::pool
