// The `reference` target: an interpreter for whole functions.
//
// It is there to catch the compiler's mistakes, so it shares none of its
// bufferization, buffer reuse, entry points or inserted checks. Every tensor
// that an op makes gets a new buffer, and every op checks its own accesses.
//
// Frame.h explains how a function runs, and Scalar.h what an error bound is.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_PROGRAM_H
#define POOL_LIB_REFERENCE_INTERPRETER_PROGRAM_H

#include "Reference/Interpreter/Translator.h"
#include "mlir/IR/BuiltinOps.h"
#include "pool-c/Array.h"
#include "llvm/Support/Error.h"

namespace mlir::pool::interpreter {

/// The results of one call of a function, and its effect on the arguments.
struct Outcome {
  /// The function's results. A scalar result is stored as an array of rank 0.
  SmallVector<View> results;
  /// The arguments after the call, which may have written to those that are
  /// memrefs. The view for a scalar argument has no buffer.
  SmallVector<View> arguments;
  /// Whether the error bounds are unreliable, because rounding could have
  /// changed a size, a branch or an address. See `Frame::hasLostBounds`.
  bool hasLostBounds = false;
};

/// A module that is loaded into the interpreter, and ready to be called.
class Program {
public:
  /// Prepares the public functions of `module` to run. It inlines calls,
  /// imports TOSA, inserts the run-time checks of the constraints in
  /// docs/spec.md, and translates each op. Errors are reported as diagnostics.
  static FailureOr<std::unique_ptr<Program>> load(OwningOpRef<ModuleOp> module);

  /// Returns the module's public functions. `run` takes a position in this
  /// list.
  ArrayRef<func::FuncOp> getFunctions() const { return functions; }

  struct Options {
    /// Whether the caller needs only the sizes of the results. Their elements
    /// may then be left uncomputed.
    bool onlySizes = false;
    /// If this is set, each element of the results also gets an error bound,
    /// which allows for the accuracy of this device.
    std::optional<Device> boundsFor = std::nullopt;
  };
  /// Calls the function at `position` in `getFunctions()`. The caller must have
  /// checked that `arguments` fit its types. Any number of threads may call
  /// this at once.
  llvm::Expected<Outcome> run(size_t position, ArrayRef<PoolArray> arguments,
                              const Options &options) const;

private:
  OwningOpRef<ModuleOp> module;
  ModuleState state;
  SmallVector<func::FuncOp> functions;
  std::vector<FunctionCode> codes;
};

/// Returns a view of the caller's `array`, without copying it. Its element type
/// is `element`.
View viewArray(const PoolArray &array, Type element);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_PROGRAM_H
