#include "Target/ObjectFile/CFunction.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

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

/// C has no narrow floats, so those are their bits.
static std::string getCType(const Parameter &parameter) {
  StringRef element = parameter.elementType;
  if (element == "f32" || element == "f64")
    return element == "f32" ? "float" : "double";
  bool isSigned = element.starts_with("i") && element != "i1";
  return llvm::formatv("{0}int{1}_t", isSigned ? "" : "u",
                       8 * parameter.elementBytes);
}

static void declare(raw_ostream &out, ArrayRef<Parameter> parameters,
                    bool areResults) {
  for (auto [position, parameter] : llvm::enumerate(parameters)) {
    std::string name =
        (areResults ? "result" : "arg") + std::to_string(position);
    bool isValue = !areResults && parameter.kind == PoolKindScalar;
    bool isConst = !areResults && !isValue && parameter.kind != PoolKindMemRef;
    out << "    /* " << spellArray(parameter.sizes, parameter.elementType)
        << " */ " << (isConst ? "const " : "") << getCType(parameter)
        << (isValue ? " " : " *") << name << ',';
    for (auto [dim, size] : llvm::enumerate(parameter.sizes))
      if (size < 0)
        out << " int64_t " << name << "_size" << dim << ',';
    out << '\n';
  }
}

std::string writeHeader(ArrayRef<CFunction> functions, StringRef machine) {
  std::string text = llvm::formatv(kPreamble, machine, kMessageBytes);
  llvm::raw_string_ostream out(text);
  for (const CFunction &function : functions) {
    out << "\nint " << function.name << "(\n";
    declare(out, function.arguments, /*areResults=*/false);
    declare(out, function.results, /*areResults=*/true);
    out << "    PoolContext *context);\n";
    if (!function.hasDynamicResults())
      continue;
    out << "\n/* Gives all sizes of all results, one after another. */\nint "
        << function.getSizesName() << "(\n";
    declare(out, function.arguments, /*areResults=*/false);
    out << "    int64_t sizes[" << function.countResultSizes()
        << "],\n    PoolContext *context);\n";
  }
  out << "\n#ifdef __cplusplus\n}\n#endif\n";
  return text;
}

} // namespace mlir::pool
