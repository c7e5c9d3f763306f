// An object file holds its code once for each of a few CPUs, and runs the first
// variant whose instructions the CPU at hand has.

#ifndef POOL_LIB_TARGET_OBJECTFILE_VARIANTS_H
#define POOL_LIB_TARGET_OBJECTFILE_VARIANTS_H

#include "mlir/IR/Location.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::pool {

struct Variant {
  /// The CPU that the code is tuned for.
  std::string cpu;
  /// What it uses beyond the instructions that every CPU of its machine has.
  SmallVector<StringRef> features;
  /// The `CpuTarget` that it is scheduled for.
  StringRef isa;

  /// What the function `name` is called in this variant.
  std::string getSymbol(StringRef name) const {
    return (name + "." + cpu).str();
  }
};

/// The variants that `--cpu` asks for, from the most capable down. `baseline`
/// has the oldest CPU of the triple.
FailureOr<SmallVector<Variant>>
chooseVariants(const llvm::TargetMachine &baseline, StringRef cpu,
               Location location);

/// Moves the contents of `code` into `module`, as `variant`.
void addVariant(llvm::Module &module, std::unique_ptr<llvm::Module> code,
                const Variant &variant);

/// Defines a function without arguments. It returns, as an `i32`, the position
/// of the first of `variants` that the CPU can run, or else their number.
llvm::Function *defineVariantChoice(llvm::Module &module,
                                    ArrayRef<Variant> variants);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_VARIANTS_H
