// The geometry of the front ops, from their operands.

#ifndef POOL_LIB_DIALECT_IR_FRONTGEOMETRY_H
#define POOL_LIB_DIALECT_IR_FRONTGEOMETRY_H

#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// The operands and options that decide the output shape of an op with a
/// window. They are read from an op or from its adaptor, so that the verifier
/// and shape inference share their code.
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

/// The operands that decide the result shape of the gradient of an op with a
/// window.
struct GradientOperands {
  /// Those of the forward op, except that `input` is the gradient of its
  /// output.
  WindowOperands window;
  /// The forward op's input, or a shape with the spatial sizes of that.
  Value source;

  template <typename OpOrAdaptor>
  static GradientOperands from(OpOrAdaptor op) {
    return {WindowOperands::from(op), op.getOperands().back()};
  }
};

/// The operands that decide the output shape of an op that is given its output
/// size.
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
/// The geometry of a gradient runs from the op's input to its result. So its
/// axes are the forward op's, with their input and output sizes swapped.
FailureOr<Geometry> inferGeometry(Evaluator &evaluator,
                                  const GradientOperands &operands);

/// Requires `tensor`, which `what` names, to have `shape` if both have a rank.
LogicalResult checkShape(Evaluator &evaluator, Value tensor,
                         ArrayRef<Int> shape, StringRef label, StringRef what);

/// Checks the inferred `shape` against the `type` of a result. Where only the
/// type has a static size, copies that into `shape`.
LogicalResult joinResultShape(Evaluator &evaluator, ShapedType type,
                              ArrayRef<int64_t> spatialDims, Extents &shape);

/// Applies `joinResultShape` to the output shape of `geometry` and each result
/// of `op`.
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

/// The geometry of `op` for a lowering. Each size is a constant or an IR value,
/// and what the verifier could not check is checked at run time, by ops that
/// are emitted through `b`. Fails on an unranked operand.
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

/// Whether an average of `element` is the true mean, rounded. Narrower integers
/// follow TOSA's formula, which is too coarse for these.
inline bool hasExactAverage(Type element) {
  return element.isInteger(32) || element.isInteger(64);
}

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_IR_FRONTGEOMETRY_H
