// `mlir-opt` with every upstream dialect and pass, and ours.

#include "Tools.h"
#include "WriteFile.h"

#include "Pipelines/RegisterPasses.h"
#include "Target/Artifact/Screening.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "pool/InitAll.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/SourceMgr.h"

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
/// parses `chunk` beforehand. It leaves any syntax error for `MlirOptMain` to
/// report.
static LogicalResult screenOps(llvm::MemoryBufferRef chunk, size_t linesBefore,
                               DialectRegistry &registry) {
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(std::string(linesBefore, '\n') +
                                               chunk.getBuffer().str(),
                                           chunk.getBufferIdentifier()),
      {});
  ScopedDiagnosticHandler silencer(&context, [](Diagnostic &) {});
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
      sources, ParserConfig(&context, /*verifyAfterParse=*/false));
  SourceMgrDiagnosticHandler printer(sources, &context);
  return module ? pool::screenUnverified(*module) : success();
}

static LogicalResult screen(llvm::MemoryBufferRef file,
                            DialectRegistry &registry,
                            const MlirOptMainConfig &config) {
  SmallVector<StringRef> chunks{file.getBuffer()};
  if (StringRef marker = config.inputSplitMarker(); !marker.empty())
    chunks = llvm::to_vector(llvm::split(file.getBuffer(), marker));
  size_t linesBefore = 0;
  for (StringRef contents : chunks) {
    llvm::MemoryBufferRef chunk(contents, file.getBufferIdentifier());
    if (llvm::Error error = pool::screenFile(chunk))
      return reportError(toString(std::move(error)));
    if (config.shouldVerifyOnParsing() && pool::mayCrashVerifier(chunk) &&
        failed(screenOps(chunk, linesBefore, registry)))
      return failure();
    linesBefore += contents.count('\n');
  }
  return success();
}

static LogicalResult processFile(StringRef inputPath, StringRef outputPath,
                                 DialectRegistry &registry,
                                 const MlirOptMainConfig &config) {
  if (inputPath == "-" && llvm::sys::Process::StandardInIsUserInput())
    llvm::errs() << "Reading from the terminal. Ctrl-D ends the input.\n";
  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(inputPath, &problem);
  if (!file)
    return reportError(problem);
  llvm::MemoryBufferRef input(pool::dropByteOrderMark(file->getBuffer()),
                              file->getBufferIdentifier());
  if (failed(screen(input, registry, config)))
    return failure();

  // The output file may be the input, so it is opened only after all has gone
  // well.
  std::string result;
  llvm::raw_string_ostream collector(result);
  raw_ostream *output = &collector;
  if (outputPath == "-")
    output = &llvm::outs();
  if (failed(MlirOptMain(*output, llvm::MemoryBuffer::getMemBuffer(input),
                         registry, config)))
    return failure();
  if (outputPath == "-")
    return success();
  if (std::error_code error = pool::writeFile(outputPath, result))
    return reportError("cannot write '" + outputPath + "': " + error.message());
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
