// The calling convention of compiled code. A public function gets two entry
// points, which take a `PoolCall *` and then only memrefs, and return a status:
//
//   sizes(call, arguments..., sizes of all results, one after another)
//   run(call, arguments..., results...)
//
// `run` relies on results of the sizes that `sizes` gave. Where all results
// have static shapes, there is no `sizes`.

#ifndef POOL_LIB_PROGRAM_ENTRYPOINTS_ENTRYPOINTS_H
#define POOL_LIB_PROGRAM_ENTRYPOINTS_ENTRYPOINTS_H

#include "Dialect/IR/AttributeNames.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::pool {

/// The functions that get entry points. An entry point is named by its
/// function's position in this list, so that no name of the user's becomes a
/// symbol.
SmallVector<func::FuncOp> getPublicFunctions(ModuleOp module);

/// Whether a result has a dynamic size, so that the function needs a `sizes`
/// entry point.
bool hasDynamicResults(func::FuncOp function);

std::string getSizesEntryName(size_t position);
std::string getRunEntryName(size_t position);

/// Reports why a public function of `module` can have no entry points, if so.
LogicalResult verifyCallable(ModuleOp module);

} // namespace mlir::pool

#endif // POOL_LIB_PROGRAM_ENTRYPOINTS_ENTRYPOINTS_H
