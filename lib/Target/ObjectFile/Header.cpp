#include "Target/ObjectFile/Header.h"

#include "Target/ObjectFile/CFunction.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::pool {

/// `{0}` is the machine, and `{1}` the size of a message.
static constexpr const char *kPreamble = R"(/* Written by pool-compile for {0}.
 *
 * Arrays are row-major, and each is followed by its dynamic sizes. No result may
 * overlap another array. A function returns 0, or 1 after it has put a message
 * in the context. Any number of threads may call at once, each with its own. */

#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

#ifndef POOL_CONTEXT_DEFINED
#define POOL_CONTEXT_DEFINED
/* Without one, a function runs on the caller's thread and gives no message. */
typedef struct PoolContext {{
  /* Null for the caller's thread, poolRunOnThreads from libpool_runtime, or the
   * host's own function. That gets `pool`, must call `task` on disjoint ranges
   * that cover 0 to `count`, and must wait for them. */
  void (*parallelFor)(void *pool, int64_t count,
                      void (*task)(int64_t begin, int64_t end, void *captures),
                      void *captures);
  void *pool;
  char message[{1}];
} PoolContext;
#endif
)";

/// C lacks f16, bf16 and fp8, so those are passed as unsigned integers that
/// hold their bits.
static std::string getCType(const Parameter &parameter) {
  StringRef element = parameter.elementType;
  if (element == "f32" || element == "f64")
    return element == "f32" ? "float" : "double";
  bool isSigned = element.starts_with("i") && element != "i1";
  return llvm::formatv("{0}int{1}_t", isSigned ? "" : "u",
                       8 * parameter.elementBytes);
}

/// Writes one line: `parameter`, and then its dynamic sizes. `qualifier` goes
/// before the C type, and `declarator` between the type and the name.
static void declareParameter(raw_ostream &out, const Parameter &parameter,
                             StringRef qualifier, StringRef declarator,
                             const Twine &name) {
  out << "    /* " << spellArray(parameter.sizes, parameter.elementType)
      << " */ " << qualifier << getCType(parameter) << ' ' << declarator << name
      << ',';
  for (auto [dim, size] : llvm::enumerate(parameter.sizes))
    if (size < 0)
      out << " int64_t " << name << "_size" << dim << ',';
  out << '\n';
}

static void declareArguments(raw_ostream &out, const CFunction &function) {
  for (auto [position, argument] :
       llvm::enumerate(function.signature.arguments)) {
    bool isByValue = argument.kind == PoolKindScalar;
    bool isReadOnly = !isByValue && argument.kind != PoolKindMemRef;
    declareParameter(out, argument, isReadOnly ? "const " : "",
                     isByValue ? "" : "*", "arg" + Twine(position));
  }
}

static void declareFunction(raw_ostream &out, const CFunction &function) {
  out << "\nint " << function.name << "(\n";
  declareArguments(out, function);
  for (auto [position, result] : llvm::enumerate(function.signature.results))
    declareParameter(out, result, "", "*", "result" + Twine(position));
  out << "    PoolContext *context);\n";
}

static void declareSizesFunction(raw_ostream &out, const CFunction &function) {
  out << "\n/* Gives all sizes of all results, one after another. */\nint "
      << function.getSizesName() << "(\n";
  declareArguments(out, function);
  out << "    int64_t sizes[" << function.countResultSizes()
      << "],\n    PoolContext *context);\n";
}

std::string writeHeader(const Artifact &artifact) {
  const auto &object = std::get<ObjectCode>(artifact.code);
  std::string machine = llvm::join(object.cpus, ", ") + " (" +
                        llvm::Triple(object.triple).getArchName().str() + ")";
  std::string text = llvm::formatv(kPreamble, machine, kMessageBytes);
  llvm::raw_string_ostream out(text);
  for (const CFunction &function :
       getCFunctions(artifact.functions, object.prefix)) {
    declareFunction(out, function);
    if (function.signature.hasDynamicResults())
      declareSizesFunction(out, function);
  }
  out << "\n#ifdef __cplusplus\n}\n#endif\n";
  return text;
}

} // namespace mlir::pool
