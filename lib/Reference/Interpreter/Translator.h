// Translates a function for the interpreter, once, before any call. Each op
// becomes a *step*, a closure that runs it, and each SSA value gets a *slot* in
// the *frame* of a call. Frame.h defines those terms.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_TRANSLATOR_H
#define POOL_LIB_REFERENCE_INTERPRETER_TRANSLATOR_H

#include "Reference/Interpreter/Frame.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool::interpreter {

/// Computes one element of the result of an elementwise op, with its error
/// bound, from the matching element of each operand.
using ScalarFunction = std::function<Scalar(Frame &, ArrayRef<Scalar>)>;

/// The data that all the functions of a module share. It lives as long as the
/// loaded program.
struct ModuleState {
  /// The sizes of the result of each front op and spectral op. Each is a
  /// constant, or a value that is computed just before the op, with its
  /// run-time checks.
  DenseMap<Operation *, SmallVector<OpFoldResult>> resultSizes;
  /// The memory of each `memref.global` that the module both defines and uses.
  /// It keeps its contents from one call to the next.
  DenseMap<Operation *, View> globals;
  /// Owns the `arith` ops that `Translator::getCombiner` creates, which belong
  /// to no function.
  Block combiners;
};

class Translator {
public:
  /// Translates every op of `function`. If the interpreter does not support one
  /// of its ops or types, this emits a diagnostic and fails.
  static FailureOr<FunctionCode> translate(func::FuncOp function,
                                           ModuleState &module);

  Slot getSlot(Value value) const { return code.slots.at(value); }
  SmallVector<Slot> getSlots(ValueRange values) const;
  /// Returns a function that applies the op `arith.<name>` to two scalars of
  /// `type`. It serves an op such as a reduction, `user`, that names its
  /// combiner in an attribute. Errors have the location of `user`.
  ScalarFunction getCombiner(Operation *user, StringRef name, Type type);
  /// Emits an error that says why `op` cannot run, unless an earlier op was
  /// refused, and makes the translation fail. Returns a null step.
  Step refuse(Operation *op, const Twine &reason);

  ModuleState &module;

private:
  explicit Translator(ModuleState &module) : module(module) {}
  LogicalResult translateBlock(Block &block);
  Step translateOp(Operation *op);

  FunctionCode code;
  bool hasRefused = false;
};

/// Returns a step that calls the first of `functions` whose parameter type
/// matches `op`, or null if none does. Such a function finds its operands by
/// `Value` on every run. That is slower than by slot, but costs little next to
/// the work on a whole array.
template <typename... Ops>
Step dispatch(Operation *op, void (*...functions)(Frame &, Ops)) {
  Step step;
  auto bind = [&](auto typed, auto function) {
    if (typed && !step)
      step = [=](Frame &frame) { function(frame, typed); };
  };
  (bind(dyn_cast<Ops>(op), functions), ...);
  return step;
}

// Each of the following functions translates one family of ops, and is defined
// in a file of its own in Ops/. It returns a null step for an op outside its
// family, and the translator then tries the next function.
Step translateConstant(Translator &translator, Operation *op);
Step translateElementwiseOp(Translator &translator, Operation *op);
Step translateControlFlow(Translator &translator, Operation *op);
Step translateExternalCall(Translator &translator, Operation *op);
Step translateAccess(Translator &translator, Operation *op);
Step translateViewOp(Translator &translator, Operation *op);
Step translateTensorOp(Translator &translator, Operation *op);
Step translateMemRefOp(Translator &translator, Operation *op);
Step translateVectorOp(Translator &translator, Operation *op);
Step translateLinalgOp(Translator &translator, Operation *op);
Step translateFrontOp(Translator &translator, Operation *op);
Step translateCoreOp(Translator &translator, Operation *op);

/// Returns the function that computes one element of `result`, or null if the
/// op that defines `result` is not a supported elementwise op.
ScalarFunction getScalarFunction(OpResult result);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_TRANSLATOR_H
