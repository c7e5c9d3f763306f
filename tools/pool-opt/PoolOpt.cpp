// `mlir-opt` with every upstream dialect and pass, and ours.

#include "Tools.h"

#include "Pipelines/RegisterPasses.h"
#include "Target/Artifact/Screening.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Support/ToolUtilities.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "pool/InitAll.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/ToolOutputFile.h"

using namespace mlir;

static constexpr StringLiteral kOverview =
    "The pooling compiler's driver\n\n"
    "--help lists the public passes. --help-hidden adds the internal ones, "
    "which may change.\n";

static bool asksForPublicHelp(StringRef argument) {
  return argument.starts_with("-") &&
         llvm::is_contained({"h", "help", "help-list"}, argument.ltrim('-'));
}

static LogicalResult reportError(const Twine &message) {
  llvm::errs() << "error: " << message << '\n';
  return failure();
}

/// `MlirOptMain` has no hook between its parser and its verifier, so this
/// parses `file` beforehand. It leaves any syntax error for `MlirOptMain` to
/// report.
static LogicalResult screenOps(llvm::MemoryBufferRef file,
                               DialectRegistry &registry,
                               const MlirOptMainConfig &config) {
  auto screenChunk = [&](std::unique_ptr<llvm::MemoryBuffer> chunk,
                         raw_ostream &) {
    MLIRContext context(registry, MLIRContext::Threading::DISABLED);
    context.allowUnregisteredDialects();
    context.printOpOnDiagnostic(false);
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(std::move(chunk), {});
    ScopedDiagnosticHandler silencer(&context, [](Diagnostic &) {});
    OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
        sources, ParserConfig(&context, /*verifyAfterParse=*/false));
    SourceMgrDiagnosticHandler printer(sources, &context);
    return module ? pool::screenUnverified(*module) : success();
  };
  return splitAndProcessBuffer(llvm::MemoryBuffer::getMemBuffer(file),
                               screenChunk, llvm::nulls(),
                               config.inputSplitMarker());
}

static LogicalResult processFile(StringRef inputPath, StringRef outputPath,
                                 DialectRegistry &registry,
                                 const MlirOptMainConfig &config) {
  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(inputPath, &problem);
  if (!file)
    return reportError(problem);
  llvm::MemoryBufferRef input(pool::dropByteOrderMark(file->getBuffer()),
                              file->getBufferIdentifier());
  if (llvm::Error error = pool::screenFile(input))
    return reportError(toString(std::move(error)));
  if (pool::mayCrashVerifier(input.getBuffer()) &&
      failed(screenOps(input, registry, config)))
    return failure();

  std::unique_ptr<llvm::ToolOutputFile> output =
      openOutputFile(outputPath, &problem);
  if (!output)
    return reportError(problem);
  if (failed(MlirOptMain(output->os(), llvm::MemoryBuffer::getMemBuffer(input),
                         registry, config)))
    return failure();
  output->keep();
  return success();
}

int poolOptMain(int argc, char **argv) {
  registerAllPasses();
  pool::registerPublicPasses();
  // MLIR's help lists every pass that is registered, and cannot hide one.
  if (llvm::none_of(ArrayRef(argv, argc), asksForPublicHelp))
    pool::registerInternalPasses();

  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  // The passes that serialize GPU modules translate them to LLVM IR.
  registerAllGPUToLLVMIRTranslations(registry);
  pool::registerPoolDialect(registry);
  pool::registerOlderBytecodeReaders(registry);

  auto [input, output] =
      registerAndParseCLIOptions(argc, argv, kOverview, registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  // These two read no input.
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  llvm::InitLLVM initLLVM(argc, argv);
  return asMainReturnCode(processFile(input, output, registry, config));
}
