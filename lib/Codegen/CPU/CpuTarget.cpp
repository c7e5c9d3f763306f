#include "Codegen/CPU/CpuTarget.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"

#include <unistd.h>

namespace mlir::pool {

/// An element width that no type reaches, for a CPU without a masked access.
static constexpr int64_t kNever = 128;

/// The targets, from the most capable down, with typical cache sizes. The
/// columns are the fields of `CpuTarget`. AVX2 has masked stores, but they
/// count as missing because they are slow on AMD's CPUs.
static constexpr CpuTarget kTargets[] = {
    {"avx512", "x86-64-v4", 512, 32, 8, 8, false, 32 << 10, 1 << 20, 8},
    {"avx2", "x86-64-v3", 256, 16, 32, kNever, false, 32 << 10, 512 << 10, 16},
    {"sse4.2", "x86-64-v2", 128, 16, kNever, kNever, false, 32 << 10, 256 << 10,
     16},
    {"neon", "generic", 128, 32, kNever, kNever, true, 64 << 10, 1 << 20, 16},
};

bool CpuTarget::runsOnHost() const {
  static const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  return features.lookup(isa == "avx512" ? "avx512bw" : isa);
}

static CpuTarget examineHost() {
  // The last target also stands for any CPU that matches none, since it assumes
  // only 128-bit vectors without masks.
  CpuTarget host =
      *std::find_if(std::begin(kTargets), std::prev(std::end(kTargets)),
                    std::mem_fn(&CpuTarget::runsOnHost));
#ifdef _SC_LEVEL2_CACHE_SIZE
  if (int64_t bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0)
    host.l1Bytes = bytes;
  if (int64_t bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0)
    host.l2Bytes = bytes;
#endif
  return host;
}

const CpuTarget &CpuTarget::getHost() {
  static const CpuTarget host = examineHost();
  return host;
}

FailureOr<CpuTarget> CpuTarget::get(StringRef isa, Location location) {
  if (isa == "host")
    return getHost();
  for (const CpuTarget &target : kTargets)
    if (isa == target.isa)
      return target;
  return emitError(location)
         << "expected the isa to be host, sse4.2, avx2, avx512 or neon, found '"
         << isa << "'";
}

} // namespace mlir::pool
