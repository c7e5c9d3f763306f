// Reads an op's sizes and checks them, at compile time or at run time.

#ifndef POOL_DIALECT_IR_EVALUATOR_H
#define POOL_DIALECT_IR_EVALUATOR_H

#include "pool/Dialect/IR/Int.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// Without a builder, whatever is not constant is unknown and goes unchecked.
/// With one, it is computed and checked by the IR that the evaluator emits.
class Evaluator {
public:
  /// Reports errors on `op`, and emits IR through `builder` if there is one.
  explicit Evaluator(Operation *op, IRBuilder *builder = nullptr)
      : location(op->getLoc()), op(op), builder(builder) {}
  /// Reports errors at `location`, or nowhere.
  explicit Evaluator(std::optional<Location> location = std::nullopt)
      : location(location) {}

  /// An `index` or a signed integer.
  Int getInt(OpFoldResult value);
  Int getDim(Value array, int64_t dim);
  Extents getDims(Value array);
  Extents getExtents(Value shape);

  /// Fails with "[label] expected message" if `condition` is false. Each `{}`
  /// in the message stands for one of `values`. docs/spec.md lists the labels.
  LogicalResult require(Bool condition, StringRef label, const Twine &message,
                        ArrayRef<Int> values = {});
  /// Like `require`, for a condition that is computed from a tensor's elements.
  void requireOfElements(Bool condition, StringRef label, const Twine &message,
                         ArrayRef<Int> values);

private:
  std::optional<Location> location;
  Operation *op = nullptr;
  IRBuilder *builder = nullptr;
};

/// Starts an error on `op` in the form that `Evaluator::require` uses.
InFlightDiagnostic emitExpected(Operation *op, StringRef label);

/// Where `location` is in its file, as " at line 3, column 8", or nothing.
std::string describePosition(Location location);

/// The message of a run-time check on `op`: its name, its position and
/// `problem`.
std::string describeFailure(Operation *op, StringRef problem);
/// Emits a check with that message, unless `condition` is known to hold.
void emitCheck(IRBuilder &b, Operation *op, Bool condition, StringRef problem);
/// Emits the check that `op` has the `expected` sizes where it has `found`.
void checkSameSizes(IRBuilder &b, Operation *op, ArrayRef<Int> found,
                    ArrayRef<Int> expected);
inline constexpr StringLiteral kDivisionFailure =
    "division by zero, or overflow";

} // namespace mlir::pool

#endif // POOL_DIALECT_IR_EVALUATOR_H
