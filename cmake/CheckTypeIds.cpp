// MLIR knows a trait by the name that the compiler gives its type, and clang
// and GCC give different names. With the wrong one everything builds, but no op
// has the traits of upstream's, and the canonicalizer never ends.

#include "mlir/IR/BuiltinOps.h"

int main() {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  mlir::OperationName name(mlir::ModuleOp::getOperationName(), &context);
  return name.hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() ? 0 : 1;
}
