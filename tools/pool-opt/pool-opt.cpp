// `mlir-opt` with every upstream dialect and pass, and ours.

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "pool/InitAll.h"

int main(int argc, char **argv) {
  mlir::registerAllPasses();
  mlir::pool::registerPoolPasses();

  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::pool::registerPoolDialect(registry);
  return mlir::asMainReturnCode(mlir::MlirOptMain(
      argc, argv, "The pooling compiler's driver\n", registry));
}
