// A small compiler: it lowers a file to the LLVM dialect with mlir-pool's
// stages, and has a pass of its own between them that reports the poolings in
// linalg.

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "pool/Analysis/PoolingMatcher.h"
#include "pool/InitAll.h"
#include "pool/Pipelines/Pipelines.h"

using namespace mlir;

namespace {
struct ReportPoolings : PassWrapper<ReportPoolings, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ReportPoolings)

  void runOnOperation() override {
    getOperation().walk([](linalg::LinalgOp op) {
      llvm::Expected<pool::PoolingDescription> pooling = pool::matchPooling(op);
      if (pooling)
        llvm::errs() << "a pooling with "
                     << stringifyCombiner(pooling->combiner.kind) << "\n";
      else
        llvm::errs() << "no pooling: " << toString(pooling.takeError()) << "\n";
    });
  }
};
} // namespace

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  pool::registerPoolDialect(registry);
  MLIRContext context(registry);
  auto module = parseSourceFile<ModuleOp>(argc > 1 ? argv[1] : "-", &context);

  PassManager pm(&context);
  pool::CpuPipelineOptions options;
  pool::populateImportPasses(pm);
  pm.addPass(std::make_unique<ReportPoolings>());
  pool::populateToCorePasses(pm);
  pool::populateBufferizationPasses(pm);
  pool::populateVectorizationPasses(pm, options);
  pool::populateToLLVMPasses(pm, options);
  if (!module || failed(pm.run(*module)))
    return 1;
  module->print(llvm::outs());
}
