// An object file for C holds several variants of its code, each compiled for
// one CPU model. At run time it takes the first whose features the CPU has.

#ifndef POOL_LIB_TARGET_OBJECTFILE_VARIANTS_H
#define POOL_LIB_TARGET_OBJECTFILE_VARIANTS_H

#include "mlir/IR/Location.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::pool {

struct Variant {
  /// The CPU that the code is tuned for.
  std::string cpu;
  /// The features that it uses beyond the baseline of its architecture.
  SmallVector<StringRef> features;
  /// The name of the `CpuTarget` that its schedules are chosen for.
  StringRef isa;

  /// What the function `name` is called in this variant.
  std::string getSymbol(StringRef name) const {
    return (name + "." + cpu).str();
  }
};

/// The variant for `cpu`, or if that is empty, a set that covers every CPU of
/// the triple, from the most capable down. `baseline` is a machine for the
/// oldest CPU of the triple.
FailureOr<SmallVector<Variant>>
chooseVariants(const llvm::TargetMachine &baseline, StringRef cpu,
               Location location);

/// Links `code` into `module`. Its functions get the names and the target
/// features of `variant`.
void addVariant(llvm::Module &module, std::unique_ptr<llvm::Module> code,
                const Variant &variant);

/// Defines a function without arguments. It returns, as an `i32`, the position
/// of the first of `variants` that the CPU can run, or else their number.
llvm::Function *defineVariantChoice(llvm::Module &module,
                                    ArrayRef<Variant> variants);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_VARIANTS_H
