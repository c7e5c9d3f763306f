// Says, for each linalg op in a file, what pooling it is or why it is none.

#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"
#include "pool/Analysis/PoolingMatcher.h"

using namespace mlir;

static void describe(linalg::LinalgOp op) {
  llvm::Expected<pool::PoolingDescription> pooling = pool::matchPooling(op);
  if (!pooling) {
    llvm::outs() << "no pooling: " << toString(pooling.takeError()) << "\n";
    return;
  }
  llvm::outs() << stringifyCombiner(pooling->combiner.kind);
  for (auto [dim, axis] : llvm::enumerate(pooling->axes))
    if (!axis.passesThrough())
      llvm::outs() << ", dimension " << dim << " with stride " << axis.stride;
  llvm::outs() << "\n";
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  MLIRContext context(registry);
  OwningOpRef<Operation *> module =
      parseSourceFile(argc > 1 ? argv[1] : "-", &context);
  if (!module)
    return 1;
  module->walk(describe);
}
