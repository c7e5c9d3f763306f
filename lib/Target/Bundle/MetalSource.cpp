#include "Target/Bundle/MetalSource.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

using llvm::StringLiteral;
using llvm::StringRef;

/// Only recent versions of Metal know the `METAL` pragmas, so clang's pragmas
/// are there for the older ones. A compiler ignores those that it does not
/// know.
static constexpr StringLiteral kSafeMath = R"(
// Fast math, which is Metal's default, would lose NaNs, infinities and rounding.
#pragma float_control(precise, on)
#pragma clang fp contract(off)
#pragma METAL fp math_mode(safe)
#pragma METAL fp contract(off)
)";

/// The math functions that must be called as `precise::name`. The plain name
/// means the `fast::` form, and no pragma in our source changes that.
static constexpr StringLiteral kHavePreciseForms[] = {
    "acos", "acosh", "asin", "asinh", "atan",  "atan2", "atanh",
    "ceil", "cos",   "cosh", "exp",   "floor", "fmod",  "log",
    "rint", "rsqrt", "sin",  "sinh",  "sqrt",  "tan",   "tanh"};

namespace {
/// A function of our own, in place of one in Metal's library.
struct Substitute {
  StringLiteral original, name, definition;
};
} // namespace

static constexpr Substitute kSubstitutes[] = {
    // Apple's compiler has been reported to crash on `mulhi`.
    {"mulhi", "upperProduct", R"(
static inline uint upperProduct(uint x, uint y)
{
    uint low = (x & 65535u) * (y & 65535u);
    uint first = (x >> 16) * (y & 65535u) + (low >> 16);
    uint second = (x & 65535u) * (y >> 16) + (first & 65535u);
    return (x >> 16) * (y >> 16) + (first >> 16) + (second >> 16);
}

static inline int upperProduct(int x, int y)
{
    uint excess = (x < 0 ? uint(y) : 0u) + (y < 0 ? uint(x) : 0u);
    return int(upperProduct(uint(x), uint(y)) - excess);
}
)"},
    // Under fast math, a compiler may fold `isnan` and `isinf` to false.
    {"isnan", "hasNanBits", R"(
#define hasNanBits(x) ((as_type<uint>(x) & 0x7FFFFFFFu) > 0x7F800000u)
)"},
    {"isinf", "hasInfinityBits", R"(
#define hasInfinityBits(x) ((as_type<uint>(x) & 0x7FFFFFFFu) == 0x7F800000u)
)"},
};

/// Passes each name in `code`, with its namespace, through `rename`.
static std::string
renameAll(StringRef code, llvm::function_ref<std::string(StringRef)> rename) {
  auto isInName = [](char c) {
    return llvm::isAlnum(c) || c == '_' || c == ':';
  };
  std::string renamed;
  while (!code.empty()) {
    StringRef name = code.take_while(isInName);
    StringRef gap = code.drop_front(name.size()).take_until(isInName);
    renamed += rename(name);
    renamed += gap;
    code = code.drop_front(name.size() + gap.size());
  }
  return renamed;
}

std::string hardenMetalSource(StringRef source, int64_t threads) {
  constexpr StringLiteral kEndOfIncludes = "using namespace metal;\n";
  auto [includes, code] = source.split(kEndOfIncludes);
  llvm::StringSet<> used;
  std::string body = renameAll(code, [&](StringRef name) -> std::string {
    // Without this attribute, Metal may build a pipeline that allows fewer
    // threads in a threadgroup than the kernel needs.
    if (name == "kernel")
      return llvm::formatv("[[max_total_threads_per_threadgroup({0})]]\nkernel",
                           threads);
    StringRef plain = name;
    plain.consume_front("fast::");
    if (llvm::is_contained(kHavePreciseForms, plain))
      return "precise::" + plain.str();
    for (const Substitute &substitute : kSubstitutes)
      if (name == substitute.original) {
        used.insert(name);
        return substitute.name.str();
      }
    return name.str();
  });

  std::string hardened = (includes + kEndOfIncludes + kSafeMath).str();
  for (const Substitute &substitute : kSubstitutes)
    if (used.contains(substitute.original))
      hardened += substitute.definition;
  return hardened + body;
}

} // namespace mlir::pool
