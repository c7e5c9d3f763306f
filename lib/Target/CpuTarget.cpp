#include "Target/CpuTarget.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"

namespace mlir::pool {

static constexpr int64_t kNever = 128;

// From the most capable down. AVX2 has masked stores, but AMD's are slow.
static constexpr CpuTarget kTargets[] = {
    {"avx512", "x86-64-v4", 512, 8, 8, false},
    {"avx2", "x86-64-v3", 256, 32, kNever, false},
    {"sse4.2", "x86-64-v2", 128, kNever, kNever, false},
    {"neon", "generic", 128, kNever, kNever, true},
};

bool CpuTarget::runsOnHost() const {
  static const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  return features.lookup(isa == "avx512" ? "avx512bw" : isa);
}

FailureOr<CpuTarget> CpuTarget::get(StringRef isa, Location location) {
  for (const CpuTarget &target : kTargets)
    if (isa == "host" ? target.runsOnHost() : isa == target.isa)
      return target;
  // LLVM lowers 128-bit vectors without masks for any other CPU.
  if (isa == "host")
    return kTargets[std::size(kTargets) - 1];
  return emitError(location)
         << "expected the isa to be host, sse4.2, avx2, avx512 or neon, found '"
         << isa << "'";
}

} // namespace mlir::pool
