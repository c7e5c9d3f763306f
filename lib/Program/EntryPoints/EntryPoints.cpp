#include "Program/EntryPoints/EntryPoints.h"

#include "Program/EntryPoints/Carriers.h"
#include "Program/Passes.h"
#include "Program/Tasks/StackBuffers.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "pool/Dialect/IR/Evaluator.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_CREATEENTRYPOINTSPASS
#include "Program/Passes.h.inc"

SmallVector<func::FuncOp> getPublicFunctions(ModuleOp module) {
  return llvm::filter_to_vector(
      module.getOps<func::FuncOp>(),
      [](func::FuncOp f) { return f.isPublic() && !f.isExternal(); });
}

std::string getSizesEntryName(size_t position) {
  return "pool.sizes." + std::to_string(position);
}

std::string getRunEntryName(size_t position) {
  return "pool.run." + std::to_string(position);
}

/// A copy of `function` in the convention, with `outputs` as its last
/// arguments. `deliver` gets the values of each `return`, and those arguments.
static func::FuncOp
createEntry(func::FuncOp function, StringRef name, ArrayRef<Type> outputs,
            function_ref<void(IRBuilder &, ValueRange, ValueRange)> deliver) {
  IRBuilder b(function.getLoc(), function.getContext());
  SmallVector<Type> inputs = {b.getType<LLVM::LLVMPointerType>()};
  llvm::append_range(
      inputs, llvm::map_range(function.getArgumentTypes(), getCarrierType));
  llvm::append_range(inputs, outputs);
  auto entry =
      func::FuncOp::create(b, name, b.getFunctionType(inputs, b.getI32Type()));
  entry->setDiscardableAttr(kEntryPointAttrName, b.getUnitAttr());
  Block *first = entry.addEntryBlock();
  b.setInsertionPointToStart(first);
  IRMapping mapping;
  for (BlockArgument argument : function.getArguments())
    mapping.map(argument,
                readCarrier(b, entry.getArgument(argument.getArgNumber() + 1),
                            argument.getType()));
  function.getBody().cloneInto(&entry.getBody(), mapping);
  Block *second = first->getNextNode();
  first->getOperations().splice(first->end(), second->getOperations());
  second->erase();
  limitStackBuffers(entry);

  for (auto done : llvm::to_vector(entry.getOps<func::ReturnOp>())) {
    b.setInsertionPoint(done);
    deliver(b, done.getOperands(),
            entry.getArguments().take_back(outputs.size()));
    done->setOperands(Int(0).getAs(b, b.getI32Type()));
  }
  return entry;
}

static func::FuncOp createSizesEntry(func::FuncOp function, size_t position) {
  int64_t count = 0;
  for (Type type : function.getResultTypes())
    count += getCarrierType(type).getRank();
  func::FuncOp entry = createEntry(
      function, getSizesEntryName(position),
      {MemRefType::get(count, IndexType::get(function.getContext()))},
      [&](IRBuilder &b, ValueRange results, ValueRange outputs) {
        Extents sizes;
        for (Value result : results)
          sizes.append(
              isa<TensorType, MemRefType>(result.getType())
                  ? Evaluator(function, &b).getDims(result)
                  : Extents(getCarrierType(result.getType()).getShape()));
        for (int64_t i : llvm::seq(count))
          memref::StoreOp::create(b, sizes[i].get(b), outputs[0],
                                  Int(i).get(b));
      });
  entry.walk([](CheckOp check) {
    if (check.getOnElements())
      check.erase();
  });
  return entry;
}

static func::FuncOp createRunEntry(func::FuncOp function, size_t position) {
  func::FuncOp entry = createEntry(
      function, getRunEntryName(position),
      llvm::to_vector_of<Type>(
          llvm::map_range(function.getResultTypes(), getCarrierType)),
      [](IRBuilder &b, ValueRange results, ValueRange outputs) {
        for (auto [result, output] : llvm::zip_equal(results, outputs))
          writeCarrier(b, result, output);
      });
  for (BlockArgument output :
       entry.getArguments().take_back(function.getNumResults()))
    entry.setArgAttr(output.getArgNumber(), kResultAttrName,
                     UnitAttr::get(entry.getContext()));
  return entry;
}

static bool hasDynamicResults(func::FuncOp function) {
  return llvm::any_of(function.getResultTypes(), [](Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return shaped && !shaped.hasStaticShape();
  });
}

static LogicalResult verifyGlobal(func::FuncOp user, memref::GlobalOp global) {
  // Upstream would leave it uninitialized.
  if (global && global.isExternal() && !global.isPublic())
    return global.emitError() << "the private global '" << global.getName()
                              << "' is used, but has no initial value";
  // `sizes` would write to it as well as `run`.
  if (hasDynamicResults(user) && !(global && global.getConstant()))
    return user.emitError()
           << "'" << user.getName()
           << "' has a mutable global, so its results must have static shapes";
  return success();
}

static LogicalResult verifyCallable(func::FuncOp function,
                                    SymbolTable &symbols) {
  for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                            function.getResultTypes()))
    if (!getCarrierType(type))
      return function.emitError() << "'" << function.getName()
                                  << "' cannot be called with a " << type
                                  << ": expected a scalar, a shape, a ranked "
                                     "tensor or a row-major memref";
  // `sizes` would write to the memref as well as `run`.
  if (hasDynamicResults(function) &&
      llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<MemRefType>))
    return function.emitError()
           << "'" << function.getName()
           << "' takes a memref, so its results must have static shapes";
  if (function
          .walk([&](memref::GetGlobalOp use) -> WalkResult {
            return verifyGlobal(
                function, symbols.lookup<memref::GlobalOp>(use.getName()));
          })
          .wasInterrupted())
    return failure();
  // The checks in a callee could not return to the entry point's caller.
  WalkResult result = function.walk([&](func::CallOp call) -> WalkResult {
    if (symbols.lookup<func::FuncOp>(call.getCallee()).isExternal())
      return success();
    return call.emitError()
           << "the call of '" << call.getCallee()
           << "' cannot be inlined; recursion is not supported, and nor is "
              "no_inline";
  });
  return failure(result.wasInterrupted());
}

LogicalResult verifyCallable(ModuleOp module) {
  SymbolTable symbols(module);
  return success(
      llvm::all_of(getPublicFunctions(module), [&](func::FuncOp function) {
        return succeeded(verifyCallable(function, symbols));
      }));
}

namespace {
struct CreateEntryPoints : impl::CreateEntryPointsPassBase<CreateEntryPoints> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(verifyCallable(module)))
      return signalPassFailure();
    SmallVector<func::FuncOp> functions = getPublicFunctions(module);

    SmallVector<func::FuncOp> entries;
    for (auto [position, function] : llvm::enumerate(functions)) {
      if (hasDynamicResults(function))
        entries.push_back(createSizesEntry(function, position));
      entries.push_back(createRunEntry(function, position));
    }
    for (auto function :
         llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
      if (!function.isExternal())
        function.erase();
    for (func::FuncOp entry : entries)
      module.push_back(entry);
  }
};
} // namespace

} // namespace mlir::pool
