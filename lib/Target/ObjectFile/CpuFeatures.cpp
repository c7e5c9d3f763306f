#include "Target/ObjectFile/CpuFeatures.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

namespace mlir::pool {

namespace {
/// The CPU has the feature `name` if `bit` is set in `word`, an `X86Word` or an
/// `ArmWord`. A feature with several entries needs all of their bits.
struct FeatureFlag {
  StringLiteral name;
  unsigned word;
  unsigned bit;
};

/// The words that hold x86's feature flags. Each but the last is a register
/// that `cpuid` fills in. XCR0 says which vector registers the operating system
/// saves when it switches threads, and so which ones a program may use.
enum X86Word {
  Leaf1Ecx,
  Leaf7Ebx,
  Leaf7Ecx,
  Leaf7Edx,
  Leaf7Subleaf1Eax,
  ExtendedLeaf1Ecx,
  Xcr0
};

/// Linux's `AT_HWCAP` and `AT_HWCAP2`.
enum ArmWord { Hwcap, Hwcap2 };
} // namespace

// When a table lists a feature, it also lists every feature that LLVM enables
// along with it. Features that only intrinsics use, such as those for
// cryptography, are left out, since virtual machines often hide them.

static constexpr FeatureFlag kX86Flags[] = {
    {"sse3", Leaf1Ecx, 0},
    {"ssse3", Leaf1Ecx, 9},
    {"fma", Leaf1Ecx, 12},
    {"cx16", Leaf1Ecx, 13},
    {"sse4.1", Leaf1Ecx, 19},
    {"sse4.2", Leaf1Ecx, 20},
    {"movbe", Leaf1Ecx, 22},
    {"popcnt", Leaf1Ecx, 23},
    {"avx", Leaf1Ecx, 28},
    {"avx", Xcr0, 1},
    {"avx", Xcr0, 2},
    {"f16c", Leaf1Ecx, 29},
    {"bmi", Leaf7Ebx, 3},
    {"avx2", Leaf7Ebx, 5},
    {"bmi2", Leaf7Ebx, 8},
    {"avx512f", Leaf7Ebx, 16},
    {"avx512f", Xcr0, 5},
    {"avx512f", Xcr0, 6},
    {"avx512f", Xcr0, 7},
    {"avx512dq", Leaf7Ebx, 17},
    {"avx512ifma", Leaf7Ebx, 21},
    {"avx512cd", Leaf7Ebx, 28},
    {"avx512bw", Leaf7Ebx, 30},
    {"avx512vl", Leaf7Ebx, 31},
    {"avx512vbmi", Leaf7Ecx, 1},
    {"avx512vbmi2", Leaf7Ecx, 6},
    {"gfni", Leaf7Ecx, 8},
    {"avx512vnni", Leaf7Ecx, 11},
    {"avx512bitalg", Leaf7Ecx, 12},
    {"avx512vpopcntdq", Leaf7Ecx, 14},
    {"avx512fp16", Leaf7Edx, 23},
    {"avxvnni", Leaf7Subleaf1Eax, 4},
    {"avx512bf16", Leaf7Subleaf1Eax, 5},
    {"lzcnt", ExtendedLeaf1Ecx, 5},
    {"prfchw", ExtendedLeaf1Ecx, 8},
};

static constexpr FeatureFlag kArmLinuxFlags[] = {
    {"lse", Hwcap, 8},      {"fullfp16", Hwcap, 9}, {"fullfp16", Hwcap, 10},
    {"rdm", Hwcap, 12},     {"dotprod", Hwcap, 20}, {"sve", Hwcap, 22},
    {"fp16fml", Hwcap, 23}, {"sve2", Hwcap2, 1},    {"i8mm", Hwcap2, 13},
    {"bf16", Hwcap2, 14},
};

static ArrayRef<FeatureFlag> getFeatureFlags(const llvm::Triple &triple) {
  if (triple.isX86())
    return kX86Flags;
  if (triple.isOSLinux())
    return kArmLinuxFlags;
  return {};
}

SmallVector<StringRef> getTestableFeatures(const llvm::Triple &triple) {
  SmallVector<StringRef> names;
  for (const FeatureFlag &flag : getFeatureFlags(triple))
    if (!llvm::is_contained(names, flag.name))
      names.push_back(flag.name);
  return names;
}

/// Emits inline assembly that takes `i32` operands, and returns a struct of
/// `results` values of type `i32`.
static llvm::Value *callAssembly(llvm::IRBuilder<> &b, StringRef code,
                                 StringRef constraints, unsigned results,
                                 ArrayRef<llvm::Value *> operands) {
  using Types = SmallVector<llvm::Type *>;
  auto *type = llvm::FunctionType::get(
      llvm::StructType::get(b.getContext(), Types(results, b.getInt32Ty())),
      Types(operands.size(), b.getInt32Ty()), /*isVarArg=*/false);
  return b.CreateCall(
      llvm::InlineAsm::get(type, code, constraints, /*hasSideEffects=*/true),
      operands);
}

/// Emits code that reads each `X86Word`, and returns them in that order.
static SmallVector<llvm::Value *> readX86Words(llvm::IRBuilder<> &b,
                                               const llvm::Triple &triple) {
  enum Register { Eax, Ebx, Ecx, Edx };
  constexpr uint32_t kExtendedLeaves = 0x80000000;
  auto cpuid = [&](uint32_t leaf, uint32_t subleaf, Register which) {
    return b.CreateExtractValue(
        callAssembly(b, "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}", 4,
                     {b.getInt32(leaf), b.getInt32(subleaf)}),
        which);
  };
  // Asked for a leaf that it lacks, `cpuid` returns the values of another leaf,
  // so leaf 7 needs a test. A missing subleaf needs none, since it reads as 0.
  llvm::Value *hasLeaf7 = b.CreateICmpUGE(cpuid(0, 0, Eax), b.getInt32(7));
  auto readLeaf7 = [&](uint32_t subleaf, Register which) {
    return b.CreateSelect(hasLeaf7, cpuid(7, subleaf, which), b.getInt32(0));
  };
  llvm::Value *leaf1 = cpuid(1, 0, Ecx);

  // `xgetbv`, which reads XCR0, is itself optional. Where the CPU lacks it, the
  // assembly skips it and gives 0.
  constexpr uint32_t kHasXgetbv = 1 << 27;
  llvm::Value *xcr0 = b.CreateExtractValue(
      callAssembly(b, "testl %eax, %eax; jz 1f; xgetbv; 1:",
                   "={ax},={dx},{ax},{cx},~{flags}", 2,
                   {b.CreateAnd(leaf1, kHasXgetbv), b.getInt32(0)}),
      0);
  // macOS supports the AVX-512 registers, but sets their bits in XCR0 only
  // after a thread has first used them.
  if (constexpr uint32_t kAvx512Registers = 0xE0; triple.isOSDarwin())
    xcr0 = b.CreateOr(xcr0, kAvx512Registers);

  SmallVector<llvm::Value *> words = {leaf1,
                                      readLeaf7(0, Ebx),
                                      readLeaf7(0, Ecx),
                                      readLeaf7(0, Edx),
                                      readLeaf7(1, Eax),
                                      cpuid(kExtendedLeaves + 1, 0, Ecx),
                                      xcr0};
  for (llvm::Value *&word : words)
    word = b.CreateZExt(word, b.getInt64Ty());
  return words;
}

/// Emits code that reads each `ArmWord`, and returns them in that order.
static SmallVector<llvm::Value *> readArmLinuxWords(llvm::IRBuilder<> &b) {
  constexpr uint64_t kAtHwcap = 16, kAtHwcap2 = 26;
  llvm::FunctionCallee read =
      b.GetInsertBlock()->getModule()->getOrInsertFunction(
          "getauxval", b.getInt64Ty(), b.getInt64Ty());
  return {b.CreateCall(read, b.getInt64(kAtHwcap)),
          b.CreateCall(read, b.getInt64(kAtHwcap2))};
}

FeatureTests::FeatureTests(llvm::IRBuilder<> &b)
    : b(b), triple(b.GetInsertBlock()->getModule()->getTargetTriple()) {}

llvm::Value *FeatureTests::hasAll(ArrayRef<StringRef> features) {
  llvm::Value *all = b.getTrue();
  for (const FeatureFlag &flag : getFeatureFlags(triple)) {
    if (!llvm::is_contained(features, flag.name))
      continue;
    if (words.empty())
      words = triple.isX86() ? readX86Words(b, triple) : readArmLinuxWords(b);
    all = b.CreateAnd(all, b.CreateIsNotNull(b.CreateAnd(
                               words[flag.word], uint64_t(1) << flag.bit)));
  }
  return all;
}

} // namespace mlir::pool
