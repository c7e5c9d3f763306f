// Turns each op of a function into a step, once, before any call.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_TRANSLATOR_H
#define POOL_LIB_REFERENCE_INTERPRETER_TRANSLATOR_H

#include "Reference/Interpreter/Frame.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool::interpreter {

/// Computes one element of an elementwise op from those of its operands.
using ScalarFunction = std::function<Scalar(Frame &, ArrayRef<Scalar>)>;

/// What the functions of a module share.
struct ModuleState {
  /// For each front op and spectral op, the sizes that its checks computed.
  DenseMap<Operation *, SmallVector<OpFoldResult>> resultSizes;
  /// The memory of each `memref.global` that is used, and defined here.
  DenseMap<Operation *, View> globals;
  /// Holds the ops that `Translator::getCombiner` makes.
  Block combiners;
};

class Translator {
public:
  /// Reports an op that the interpreter does not know as a diagnostic.
  static FailureOr<FunctionCode> translate(func::FuncOp function,
                                           ModuleState &module);

  Slot getSlot(Value value) const { return code.slots.at(value); }
  SmallVector<Slot> getSlots(ValueRange values) const;
  /// The `arith` op called `name` on two scalars of `type`, for use by `user`.
  ScalarFunction getCombiner(Operation *user, StringRef name, Type type);
  /// Reports why `op` cannot run, and returns no step.
  Step refuse(Operation *op, const Twine &reason);

  ModuleState &module;

private:
  explicit Translator(ModuleState &module) : module(module) {}
  LogicalResult translateBlock(Block &block);
  Step translateOp(Operation *op);

  FunctionCode code;
  bool hasRefused = false;
};

/// If `op` has the type that one of `functions` takes, the step that calls that
/// function on it. Such a function looks its operands up each time, which costs
/// little beside the work on a whole array.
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

// Each file in `Ops` has one of these. It gives no step for an op of another.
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

/// Null unless the op of `result` is an elementwise one that is known.
ScalarFunction getScalarFunction(OpResult result);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_TRANSLATOR_H
