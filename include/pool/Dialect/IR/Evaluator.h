// Reads an op's sizes and checks them, at compile time or at run time.

#ifndef POOL_DIALECT_IR_EVALUATOR_H
#define POOL_DIALECT_IR_EVALUATOR_H

#include "pool/Dialect/IR/Int.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// Turns the operands of an op into `Int`s, and checks conditions on them. It
/// has two modes. Without a builder, as in a verifier, whatever is not a
/// constant is unknown, and a condition on it goes unchecked. With a builder,
/// as in a lowering, such a number is an IR value, and a condition on it
/// becomes a `pool.check`.
class Evaluator {
public:
  /// Reports errors on `op`, and emits IR through `builder` if there is one.
  explicit Evaluator(Operation *op, IRBuilder *builder = nullptr)
      : location(op->getLoc()), op(op), builder(builder) {}
  /// Reports errors at `location`, or nowhere.
  explicit Evaluator(std::optional<Location> location = std::nullopt)
      : location(location) {}

  /// Reads an `index` or a signed integer.
  Int getInt(OpFoldResult value);
  Int getDim(Value array, int64_t dim);
  Extents getDims(Value array);
  Extents getExtents(Value shape);

  /// Fails with "[label] expected message" if `condition` is false. Each `{}`
  /// in the message stands for one of `values`. docs/spec.md lists the labels.
  LogicalResult require(Bool condition, StringRef label, const Twine &message,
                        ArrayRef<Int> values = {});
  /// Like `require`, for a condition that is computed from the elements of a
  /// tensor. Such a check is left out when only the sizes of the results are
  /// asked for.
  void requireOfElements(Bool condition, StringRef label, const Twine &message,
                         ArrayRef<Int> values);

private:
  std::optional<Location> location;
  Operation *op = nullptr;
  IRBuilder *builder = nullptr;
};

// Internal: the rest of this header is for the dialect's own verifiers and
// lowerings, and may change.

/// Starts an error on `op` in the form that `Evaluator::require` uses.
InFlightDiagnostic emitExpected(Operation *op, StringRef label);

/// Where `location` is in its file, as " at line 3, column 8", or nothing.
std::string describePosition(Location location);

/// The message of a run-time check on `op`: its name, its position and
/// `problem`.
std::string describeFailure(Operation *op, StringRef problem);
/// Emits a run-time check of `condition` with the message of `describeFailure`,
/// unless the condition is known to hold.
void emitCheck(IRBuilder &b, Operation *op, Bool condition, StringRef problem);
/// Emits a run-time check that each of the sizes `found` equals the one in
/// `expected`.
void checkSameSizes(IRBuilder &b, Operation *op, ArrayRef<Int> found,
                    ArrayRef<Int> expected);
inline constexpr StringLiteral kDivisionFailure =
    "division by zero, or overflow";

} // namespace mlir::pool

#endif // POOL_DIALECT_IR_EVALUATOR_H
