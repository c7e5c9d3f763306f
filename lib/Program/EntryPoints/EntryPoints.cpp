#include "Program/EntryPoints/EntryPoints.h"

#include "Program/EntryPoints/Carriers.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::pool {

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

bool hasDynamicResults(func::FuncOp function) {
  return llvm::any_of(function.getResultTypes(), [](Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return shaped && !shaped.hasStaticShape();
  });
}

static LogicalResult verifyGlobal(func::FuncOp user, memref::GlobalOp global) {
  // Upstream would lower it to uninitialized memory.
  if (global && global.isExternal() && !global.isPublic())
    return global.emitError() << "the private global '" << global.getName()
                              << "' is used, but has no initial value";
  // Dynamic results take two calls, `sizes` and then `run`. Both run the body,
  // so a write to the global would happen twice.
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
  // Dynamic results take two calls, `sizes` and then `run`. Both run the body,
  // so a write to the memref would happen twice.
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
  // A failed check returns a status from the entry point, which it cannot do
  // from inside another function.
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

} // namespace mlir::pool
