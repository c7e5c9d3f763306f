// The `reference` target: an interpreter for whole functions.
//
// It is there to catch the compiler's mistakes, so it shares none of its
// bufferization, buffer reuse, entry points or inserted checks. Every tensor
// that an op makes gets a new buffer, and every op checks its own accesses.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_PROGRAM_H
#define POOL_LIB_REFERENCE_INTERPRETER_PROGRAM_H

#include "Reference/Interpreter/Translator.h"
#include "mlir/IR/BuiltinOps.h"
#include "pool-c/Array.h"
#include "llvm/Support/Error.h"

namespace mlir::pool::interpreter {

/// What a call gives.
struct Outcome {
  /// A scalar is an array of rank 0.
  SmallVector<View> results;
  /// As the call has left them. A scalar has no buffer.
  SmallVector<View> arguments;
  /// See `Frame::hasLostBounds`.
  bool hasLostBounds = false;
};

class Program {
public:
  /// Inlines calls, imports TOSA, and adds the labelled checks on geometry.
  /// Reports errors as diagnostics.
  static FailureOr<std::unique_ptr<Program>> load(OwningOpRef<ModuleOp> module);

  /// The public functions.
  ArrayRef<func::FuncOp> getFunctions() const { return functions; }

  struct Options {
    /// The results will have their sizes, but perhaps not their elements.
    bool onlySizes = false;
    /// See `Frame::boundsFor`.
    std::optional<Device> boundsFor = std::nullopt;
  };
  /// The `arguments` must fit the types of the function at `position`. Any
  /// number of threads may call this at once.
  llvm::Expected<Outcome> run(size_t position, ArrayRef<PoolArray> arguments,
                              const Options &options) const;

private:
  OwningOpRef<ModuleOp> module;
  ModuleState state;
  SmallVector<func::FuncOp> functions;
  std::vector<FunctionCode> codes;
};

/// Views the caller's `array` as elements of type `element`.
View viewArray(const PoolArray &array, Type element);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_PROGRAM_H
