// `mlir-lsp-server` with every upstream dialect, and ours.

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Support/LLVM.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "pool/InitAll.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::pool::registerPoolDialect(registry);
  mlir::pool::registerOlderBytecodeReaders(registry);
  return mlir::failed(mlir::MlirLspServerMain(argc, argv, registry));
}
