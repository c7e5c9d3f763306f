// The geometry of the front ops, from their operands.

#ifndef POOL_LIB_DIALECT_IR_FRONTGEOMETRY_H
#define POOL_LIB_DIALECT_IR_FRONTGEOMETRY_H

#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// What decides the output shape of a windowed op.
struct WindowOperands {
  Value input, kernel, stride, pad, dilation;
  bool channelsFirst, ceilMode, allowEmptyWindows;

  template <typename OpOrAdaptor>
  static WindowOperands from(OpOrAdaptor op) {
    return {op.getInput(),    op.getKernel(),           op.getStride(),
            op.getPad(),      op.getDilation(),         op.getChannelsFirst(),
            op.getCeilMode(), op.getAllowEmptyWindows()};
  }
};

/// What decides the shape of the gradient of a windowed op.
struct GradientOperands {
  /// Its input is the gradient of the output.
  WindowOperands window;
  /// The forward op's input, or a shape with the spatial sizes of that.
  Value source;

  template <typename OpOrAdaptor>
  static GradientOperands from(OpOrAdaptor op) {
    return {WindowOperands::from(op), op.getOperands().back()};
  }
};

/// What decides the output shape of an op that is given its output size.
struct SizeOperands {
  Value input, size;
  bool channelsFirst;

  template <typename OpOrAdaptor>
  static SizeOperands from(OpOrAdaptor op) {
    return {op.getInput(), op.getSize(), op.getChannelsFirst()};
  }
};

/// Checks the operands and returns the geometry that they give.
FailureOr<Geometry> inferGeometry(Evaluator &evaluator,
                                  const WindowOperands &operands);
FailureOr<Geometry> inferGeometry(Evaluator &evaluator,
                                  const SizeOperands &operands);
/// The axes run from the op's input to its result: the forward op's, with their
/// input and output sizes swapped.
FailureOr<Geometry> inferGeometry(Evaluator &evaluator,
                                  const GradientOperands &operands);

/// Requires `tensor`, which `what` names, to have `shape` if both have a rank.
LogicalResult checkShape(Evaluator &evaluator, Value tensor,
                         ArrayRef<Int> shape, StringRef label, StringRef what);

/// Checks `shape` against a result's `type`, and takes over the sizes that only
/// that knows.
LogicalResult joinResultShape(Evaluator &evaluator, ShapedType type,
                              ArrayRef<int64_t> spatialDims, Extents &shape);

/// Does that for `geometry` and all results of `op`.
LogicalResult joinResultTypes(Evaluator &evaluator, FrontOpInterface op,
                              Geometry &geometry);

/// Makes all of the checks on the sizes and values of `op`. A gradient has the
/// axes of its forward op, and the `outputShape` of its own result.
FailureOr<Geometry> computeGeometry(FrontOpInterface op, Evaluator &evaluator);

/// Refuses unknown attributes, and a result whose elements are not the input's.
LogicalResult verifyAttributesAndResultType(Operation *op);

/// Checks the operands of `op` and returns the extents of its result.
FailureOr<Extents> computeExtents(ShapeArithmeticInterface op,
                                  Evaluator &evaluator);

/// The geometry of `op` for a lowering: with nothing unknown, and with run-time
/// checks emitted through `b`. Fails on an unranked operand.
FailureOr<Geometry> emitGeometry(IRBuilder &b, FrontOpInterface op);

/// The input's and the output's zero point, each null where `op` has none.
std::pair<Value, Value> getZeroPoints(Operation *op);

/// The value of a zero point operand, which is 0 where the op has none.
inline Int readZeroPoint(Value operand, Evaluator evaluator = Evaluator()) {
  return operand ? evaluator.getInt(operand) : Int(0);
}

/// The most taps of `type` whose differences from `zeroPoint` are sure to sum
/// to an i32.
Int getMostTapsInI32(IntegerType type, Int zeroPoint);

/// The sizes in `extents` as those of a shaped type.
SmallVector<int64_t> getStaticShape(ArrayRef<Int> extents);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_IR_FRONTGEOMETRY_H
