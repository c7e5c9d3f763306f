// Compiles an MLIR file ahead of time, to a folder of kernels and their
// manifest.

#include "Bundle/Bundle.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/FileUtilities.h"
#include "pool/InitAll.h"
#include "pool/Pipelines/Pipelines.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::pool;
namespace cl = llvm::cl;

/// Writes all files under other names first, so that a failure damages nothing.
static llvm::Error write(const Bundle &bundle, StringRef folder) {
  if (std::error_code error = llvm::sys::fs::create_directories(folder))
    return llvm::createFileError(folder, error);
  std::vector<Bundle::File> files = bundle.kernels;
  files.push_back({"manifest.json", bundle.manifest});
  auto getPath = [&](const Bundle::File &file, StringRef suffix) {
    return (folder + "/" + file.name + suffix).str();
  };
  llvm::Error result = llvm::Error::success();
  for (const Bundle::File &file : files)
    if (!result)
      result =
          llvm::writeToOutput(getPath(file, ".new"), [&](raw_ostream &stream) {
            stream << file.contents;
            return llvm::Error::success();
          });
  for (const Bundle::File &file : files) {
    if (result)
      (void)llvm::sys::fs::remove(getPath(file, ".new"));
    else if (std::error_code error = llvm::sys::fs::rename(
                 getPath(file, ".new"), getPath(file, "")))
      result = llvm::createFileError(getPath(file, ""), error);
  }
  return result;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::OptionCategory ours("Options");
  cl::opt<std::string> input(cl::Positional, cl::Required,
                             cl::desc("<MLIR text or bytecode>"),
                             cl::cat(ours));
  cl::opt<std::string> folder("o", cl::Required, cl::value_desc("folder"),
                              cl::desc("Where to write"), cl::cat(ours));
  cl::opt<BundleTarget> target(
      "target", cl::Required, cl::desc("What to write"), cl::cat(ours),
      cl::values(clEnumValN(BundleTarget::Spirv, "spirv", "SPIR-V for Vulkan"),
                 clEnumValN(BundleTarget::Metal, "metal", "Metal source")));
  cl::opt<bool> remarks("remarks", cl::desc("Explain each schedule"),
                        cl::cat(ours));
  cl::HideUnrelatedOptions(ours);
  cl::ParseCommandLineOptions(argc, argv, "Compiles pooling ahead of time\n");
  auto fail = [](const Twine &message) {
    llvm::WithColor::error(llvm::errs(), "pool-compile") << message << '\n';
    return EXIT_FAILURE;
  };

  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(input, &problem);
  if (!file)
    return fail(problem);
  // Editors on Windows start a file with this.
  StringRef text = file->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text, input),
                             {});

  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerPoolDialect(registry);
  MLIRContext context(registry);
  context.printOpOnDiagnostic(false);
  SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  GpuPipelineOptions options;
  options.remarks = remarks.getValue();
  PassManager pm(&context);
  buildLowerToSpirvPipeline(pm, options);
  if (!module || failed(pm.run(*module)))
    return EXIT_FAILURE;
  FailureOr<Bundle> bundle = Bundle::create(*module, target);
  if (failed(bundle))
    return EXIT_FAILURE;
  if (llvm::Error error = write(*bundle, folder))
    return fail(toString(std::move(error)));
  return EXIT_SUCCESS;
}
