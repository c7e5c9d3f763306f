// Every difference between MLIR 22 and 23 that the code has to know. No other
// file tests the version. A later version takes the code for 23.
//
// Most of these are templates, so that this header includes next to nothing,
// and any library may use it.

#ifndef POOL_LIB_DIALECT_IR_MLIRVERSIONS_H
#define POOL_LIB_DIALECT_IR_MLIRVERSIONS_H

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/DataExtractor.h"

#include <vector>

namespace mlir::tosa {}
namespace mlir::pool::stand_in {}

namespace mlir::pool {

/// Whether TOSA has the adaptive poolings, whose windows are operands.
inline constexpr bool kTosaHasAdaptiveOps = LLVM_VERSION_MAJOR >= 23;

/// The namespace of the TOSA ops that came with MLIR 23. Before that version it
/// holds the stand-ins of Conversion/TosaToPool/StandInOps.h.
#if LLVM_VERSION_MAJOR >= 23
namespace tosa23 = ::mlir::tosa;
#else
namespace tosa23 = stand_in;
#endif

/// Allocates a buffer in the way that the bufferization `options` ask for.
template <typename Options, typename... Arguments>
auto createBufferAlloc(const Options &options, Arguments &&...arguments) {
#if LLVM_VERSION_MAJOR >= 23
  return options.allocationFn(arguments..., options.bufferAlignment);
#else
  return options.createAlloc(arguments...);
#endif
}

/// Copies a buffer in the way that the bufferization `options` ask for.
template <typename Options, typename... Arguments>
auto createBufferCopy(const Options &options, Arguments &&...arguments) {
#if LLVM_VERSION_MAJOR >= 23
  return options.memCpyFn(arguments...);
#else
  return options.createMemCpy(arguments...);
#endif
}

/// Adds all of upstream's patterns that lower `vector.multi_reduction`.
template <typename Patterns, typename Mode>
void populateMultiReductionPatterns(Patterns &patterns, Mode mode) {
#if LLVM_VERSION_MAJOR >= 23
  populateVectorMultiReductionReorderPatterns(patterns, mode);
  populateVectorMultiReductionFlatteningPatterns(patterns, mode);
  populateVectorMultiReductionUnrollingPatterns(patterns, mode);
#else
  populateVectorMultiReductionLoweringPatterns(patterns, mode);
#endif
}

/// The names of the CPU features that an `llvm::TargetMachine` has turned on.
template <typename Machine>
std::vector<llvm::StringRef> listEnabledFeatures(const Machine &machine) {
  std::vector<llvm::StringRef> names;
#if LLVM_VERSION_MAJOR >= 23
  for (const auto *feature :
       machine.getMCSubtargetInfo().getEnabledProcessorFeatures())
    names.emplace_back(feature->key());
#else
  for (const auto &feature :
       machine.getMCSubtargetInfo()->getEnabledProcessorFeatures())
    names.emplace_back(feature.Key);
#endif
  return names;
}

inline llvm::DataExtractor readLittleEndian(llvm::StringRef bytes) {
#if LLVM_VERSION_MAJOR >= 23
  return {bytes, /*IsLittleEndian=*/true};
#else
  return {bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8};
#endif
}

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_IR_MLIRVERSIONS_H
