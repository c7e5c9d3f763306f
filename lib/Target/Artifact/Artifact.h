// The result of compiling a module: its code, and all that is needed to load
// and call that code.
//
// An artifact is plain data. It refers to no MLIR or LLVM context, so it
// outlives the compiler and can be stored (Storage.h). Target/ObjectFile and
// Target/Bundle make artifacts. The execution engine loads them, and
// `pool-compile` writes them to files.

#ifndef POOL_LIB_TARGET_ARTIFACT_ARTIFACT_H
#define POOL_LIB_TARGET_ARTIFACT_ARTIFACT_H

#include "Program/EntryPoints/Signature.h"
#include "mlir/IR/BuiltinTypes.h"

#include <string>
#include <variant>
#include <vector>

namespace mlir::pool {

/// The name and the types of a public function.
struct FunctionSignature {
  static FunctionSignature get(StringRef name, FunctionType type);

  /// Whether some size of a result is known only once the arguments are.
  bool hasDynamicResults() const;
  /// The sizes of all results, one after another, with -1 for a dynamic size.
  SmallVector<int64_t, 8> getResultSizes() const;

  std::string name;
  std::vector<Parameter> arguments;
  std::vector<Parameter> results;
};

/// Machine code for a CPU, as a relocatable object file.
struct ObjectCode {
  /// How the functions in the object are called.
  enum class Convention {
    /// By the JIT, as Target/ObjectFile/JitObject.h describes.
    Jit,
    /// By a C program, through the header that `writeHeader` gives.
    C
  };

  /// A symbol that the module uses and does not define.
  struct Import {
    std::string name;
    bool isVariable = false;
  };

  Convention convention = Convention::Jit;
  std::string bytes;
  std::string triple;
  /// The CPUs that the code is tuned for, from the most capable down. An object
  /// for C may hold a variant of the code for each of several.
  std::vector<std::string> cpus;
  /// LLVM's names of the features that a CPU must have to run the code.
  std::vector<std::string> features;
  /// For the JIT: the symbols that the loading process must provide.
  std::vector<Import> imports;
  /// For C: the start of each function's name.
  std::string prefix;
};

/// GPU kernels, and the manifest that says how to launch them and which
/// features and limits each needs of a device. docs/gpu.md gives the format.
struct Bundle {
  /// The code of one kernel, and the name that the manifest knows it by.
  struct File {
    std::string name;
    std::string contents;
  };

  std::string manifest;
  /// In the order of the manifest's list of kernels.
  std::vector<File> kernels;
};

struct Artifact {
  /// The public functions, in the order of the source.
  std::vector<FunctionSignature> functions;
  std::variant<ObjectCode, Bundle> code;
};

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_ARTIFACT_ARTIFACT_H
