// Compiles an MLIR file ahead of time: to an object file and its header, or to
// GPU kernels and their manifest.

#include "Tools.h"
#include "WriteFile.h"

#include "Target/Artifact/Source.h"
#include "Target/Bundle/Bundle.h"
#include "Target/ObjectFile/CObject.h"
#include "Target/ObjectFile/Header.h"
#include "mlir/Support/FileUtilities.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

#include <csignal>
#include <deque>

using namespace mlir;
using namespace mlir::pool;
namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;

enum class Target { Cpu, Spirv, Metal };
using Files = std::vector<Bundle::File>;

/// The files that hold `artifact`. An object file and its header are named
/// after the file `input`.
static Files listFiles(const Artifact &artifact, StringRef input) {
  if (const auto *bundle = std::get_if<Bundle>(&artifact.code)) {
    Files files = bundle->kernels;
    files.push_back({"manifest.json", bundle->manifest});
    return files;
  }
  std::string stem(input == "-" ? "kernels" : llvm::sys::path::stem(input));
  return {{stem + ".o", std::get<ObjectCode>(artifact.code).bytes},
          {stem + ".h", writeHeader(artifact)}};
}

/// Writes all `files` under temporary names, and only then renames them, so
/// that a failed write leaves what was in `folder` as it was.
static llvm::Error writeFiles(const Files &files, StringRef folder) {
  if (std::error_code error = fs::create_directories(folder))
    return llvm::createFileError(folder, error);
  std::deque<llvm::FileRemover> removers;
  SmallVector<std::pair<std::string, std::string>> moves;
  for (const Bundle::File &file : files) {
    SmallString<128> path(folder);
    llvm::sys::path::append(path, file.name);
    // If the path is a symbolic link, this replaces its target and not the
    // link.
    if (SmallString<128> target; !fs::real_path(path, target))
      path = target;
    if (fs::exists(path) && !fs::is_regular_file(path))
      return llvm::createStringError("'" + path + "' is not a regular file");
    std::string draft =
        llvm::formatv("{0}/.pool-{1}-{2}", llvm::sys::path::parent_path(path),
                      llvm::sys::Process::getProcessId(), moves.size());
    removers.emplace_back(draft);
    if (std::error_code error = writeFile(draft, file.contents))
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

/// Python has the reader of ONNX, so this has it print the model as MLIR.
static llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readOnnx(StringRef path) {
  llvm::ErrorOr<std::string> python = llvm::sys::findProgramByName(
      llvm::sys::Process::GetEnv("POOL_PYTHON").value_or("python3"));
  SmallString<128> text;
  if (std::error_code error =
          fs::createTemporaryFile("pool-model", "mlir", text))
    return llvm::createFileError("a temporary file", error);
  llvm::FileRemover remover(text);
  int status =
      !python ? -1
              : llvm::sys::ExecuteAndWait(
                    *python, {*python, "-P", "-m", "mlir_pool._sources", path},
                    /*Env=*/std::nullopt,
                    /*Redirects=*/{std::nullopt, text.str(), std::nullopt});
  // With this status, the package has said what is wrong with the model.
  constexpr int kBadModelStatus = 3;
  if (status == kBadModelStatus)
    return llvm::createStringError("cannot convert '" + path + "' to MLIR");
  if (status != 0)
    return llvm::createStringError(
        "cannot convert '" + path +
        "' to MLIR, which the package mlir-pool[onnx] does in python3 or "
        "POOL_PYTHON");
  return llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(text));
}

static llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readInput(StringRef path) {
  if (path.ends_with_insensitive(".onnx"))
    return readOnnx(path);
  std::string problem;
  if (std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(path, &problem))
    return file;
  return llvm::createStringError(problem);
}

int poolCompileMain(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  // Exceeding a limit on file sizes is then a failed write, which is reported,
  // and not a signal that ends the process.
  std::signal(SIGXFSZ, SIG_IGN);
  cl::OptionCategory ours("Options");
  cl::opt<std::string> input(
      cl::Positional, cl::Required,
      cl::desc("<MLIR text or bytecode, or an .onnx file>"), cl::cat(ours));
  cl::opt<std::string> folder("o", cl::Required, cl::value_desc("folder"),
                              cl::desc("Where to write"), cl::cat(ours));
  cl::opt<Target> target(
      "target", cl::Required, cl::desc("What to write"), cl::cat(ours),
      cl::values(
          clEnumValN(Target::Cpu, "cpu", "An object file and a C header"),
          clEnumValN(Target::Spirv, "spirv", "SPIR-V for Vulkan"),
          clEnumValN(Target::Metal, "metal", "Metal source")));
  cl::opt<bool> remarks(
      "remarks",
      cl::desc("Explain each schedule, and each reduction left as loops"),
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

  std::unique_ptr<llvm::MemoryBuffer> file;
  if (llvm::Error error = readInput(input).moveInto(file))
    return fail(toString(std::move(error)));
  std::unique_ptr<MLIRContext> context =
      createCompilerContext(MLIRContext::Threading::ENABLED);
  Source source(file->getBuffer(), input, *context, llvm::errs());
  OwningOpRef<ModuleOp> module = source.import();
  if (!module)
    return EXIT_FAILURE;
  KernelLanguage language =
      target == Target::Metal ? KernelLanguage::Metal : KernelLanguage::Spirv;
  FailureOr<Artifact> artifact =
      target == Target::Cpu
          ? compileForC(*module, {triple, cpu, prefix, remarks})
          : compileToBundle(*module,
                            {language, /*device=*/std::nullopt, remarks});
  if (failed(artifact))
    return EXIT_FAILURE;
  if (llvm::Error error = writeFiles(listFiles(*artifact, input), folder))
    return fail(toString(std::move(error)));
  return EXIT_SUCCESS;
}
