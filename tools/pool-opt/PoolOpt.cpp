// `mlir-opt` with every upstream dialect and pass, and ours.

#include "Tools.h"

#include "Pipelines/RegisterPasses.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "pool/InitAll.h"

static constexpr llvm::StringLiteral kOverview =
    "The pooling compiler's driver\n\n"
    "--help lists the public passes. --help-hidden adds the internal ones, "
    "which "
    "may change.\n";

static bool asksForPublicHelp(llvm::StringRef argument) {
  return argument.starts_with("-") &&
         llvm::is_contained({"h", "help", "help-list"}, argument.ltrim('-'));
}

int poolOptMain(int argc, char **argv) {
  mlir::registerAllPasses();
  mlir::pool::registerPublicPasses();
  // MLIR's help lists every pass that is registered, and cannot hide one.
  if (llvm::none_of(llvm::ArrayRef(argv, argc), asksForPublicHelp))
    mlir::pool::registerInternalPasses();

  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  // The passes that serialize GPU modules translate them to LLVM IR.
  mlir::registerAllGPUToLLVMIRTranslations(registry);
  mlir::pool::registerPoolDialect(registry);
  mlir::pool::registerOlderBytecodeReaders(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, kOverview, registry));
}
