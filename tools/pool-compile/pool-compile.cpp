// Compiles an MLIR file ahead of time: to an object file and its header, or to
// GPU kernels and their manifest.

#include "Target/Artifact/Source.h"
#include "Target/Bundle/Bundle.h"
#include "Target/ObjectFile/ObjectFile.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Support/FileUtilities.h"
#include "pool/InitAll.h"
#include "pool/Pipelines/Pipelines.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

#include <csignal>
#include <deque>

using namespace mlir;
using namespace mlir::pool;
namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;

enum class Target { Cpu, Spirv, Metal };
using Files = std::vector<Bundle::File>;

static FailureOr<Files> compileForCpu(ModuleOp module, StringRef input,
                                      const ObjectOptions &options) {
  FailureOr<ObjectFile> compiled = ObjectFile::create(module, options);
  if (failed(compiled))
    return failure();
  std::string stem(input == "-" ? "kernels" : llvm::sys::path::stem(input));
  return Files{{stem + ".o", compiled->object},
               {stem + ".h", compiled->header}};
}

static FailureOr<Files> compileForGpu(ModuleOp module, BundleTarget target,
                                      bool remarks) {
  GpuPipelineOptions options;
  options.remarks = remarks;
  PassManager pm(module.getContext());
  buildLowerToSpirvPipeline(pm, options);
  if (failed(pm.run(module)))
    return failure();
  FailureOr<Bundle> bundle = Bundle::create(module, target);
  if (failed(bundle))
    return failure();
  bundle->kernels.push_back({"manifest.json", bundle->manifest});
  return bundle->kernels;
}

/// Writes all files under other names first, so that a failure damages nothing.
static llvm::Error write(const Files &files, StringRef folder) {
  if (std::error_code error = fs::create_directories(folder))
    return llvm::createFileError(folder, error);
  std::deque<llvm::FileRemover> removers;
  SmallVector<std::pair<std::string, std::string>> moves;
  for (const Bundle::File &file : files) {
    SmallString<128> path(folder);
    llvm::sys::path::append(path, file.name);
    // A link stays, and its target is replaced.
    if (SmallString<128> target; !fs::real_path(path, target))
      path = target;
    if (fs::exists(path) && !fs::is_regular_file(path))
      return llvm::createStringError("'" + path + "' is not a regular file");
    std::string draft =
        llvm::formatv("{0}/.pool-{1}-{2}", llvm::sys::path::parent_path(path),
                      llvm::sys::Process::getProcessId(), moves.size());
    removers.emplace_back(draft);
    std::error_code error;
    llvm::raw_fd_ostream stream(draft, error);
    if (!error) {
      stream << file.contents;
      stream.close();
      error = stream.error();
      stream.clear_error();
    }
    if (error)
      return llvm::createFileError(path, error);
    if (llvm::ErrorOr<fs::perms> old = fs::getPermissions(path))
      std::ignore = fs::setPermissions(draft, *old);
    moves.emplace_back(draft, path);
  }
  for (const auto &[draft, path] : moves)
    if (std::error_code error = fs::rename(draft, path))
      return llvm::createFileError(path, error);
  return llvm::Error::success();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  // A limit on the size of files then fails a write, and not the process.
  std::signal(SIGXFSZ, SIG_IGN);
  cl::OptionCategory ours("Options");
  cl::opt<std::string> input(cl::Positional, cl::Required,
                             cl::desc("<MLIR text or bytecode>"),
                             cl::cat(ours));
  cl::opt<std::string> folder("o", cl::Required, cl::value_desc("folder"),
                              cl::desc("Where to write"), cl::cat(ours));
  cl::opt<Target> target(
      "target", cl::Required, cl::desc("What to write"), cl::cat(ours),
      cl::values(
          clEnumValN(Target::Cpu, "cpu", "An object file and a C header"),
          clEnumValN(Target::Spirv, "spirv", "SPIR-V for Vulkan"),
          clEnumValN(Target::Metal, "metal", "Metal source")));
  cl::opt<bool> remarks("remarks", cl::desc("Explain each schedule"),
                        cl::cat(ours));
  cl::opt<std::string> triple(
      "triple", cl::desc("The machine of the object file, by default this one"),
      cl::cat(ours));
  cl::opt<std::string> cpu(
      "cpu",
      cl::desc(
          "The only CPU that it must run on, or 'native'; by default, all"),
      cl::cat(ours));
  cl::opt<std::string> prefix("prefix", cl::init("pool_"),
                              cl::desc("Starts the names of the C functions"),
                              cl::cat(ours));
  cl::HideUnrelatedOptions(ours);
  cl::ParseCommandLineOptions(argc, argv, "Compiles pooling ahead of time\n");
  auto fail = [](const Twine &message) {
    llvm::WithColor::error(llvm::errs(), "pool-compile") << message << '\n';
    return EXIT_FAILURE;
  };

  for (cl::Option *option : {&triple, &cpu, &prefix})
    if (target != Target::Cpu && option->getNumOccurrences() > 0)
      return fail("--" + option->ArgStr + " needs --target cpu");

  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(input, &problem);
  if (!file)
    return fail(problem);
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerPoolDialect(registry);
  MLIRContext context(registry);
  Source source(file->getBuffer(), input, context, llvm::errs());
  OwningOpRef<ModuleOp> module = source.parse();
  if (!module)
    return EXIT_FAILURE;
  FailureOr<Files> files =
      target == Target::Cpu
          ? compileForCpu(*module, input, {triple, cpu, prefix, remarks})
          : compileForGpu(*module,
                          target == Target::Spirv ? BundleTarget::Spirv
                                                  : BundleTarget::Metal,
                          remarks);
  if (failed(files))
    return EXIT_FAILURE;
  if (llvm::Error error = write(*files, folder))
    return fail(toString(std::move(error)));
  return EXIT_SUCCESS;
}
