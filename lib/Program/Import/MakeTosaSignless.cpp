// TOSA's integers are signed, but its ops in MLIR also verify on unsigned ones,
// which is what unsigned quantized types become. Upstream's lowerings then
// treat them as signed in silence, or fail with an internal message. So this
// pass gives each such op signless types in a way that keeps its unsigned
// meaning, or refuses it.

#include "Program/Passes.h"

#include "Dialect/Utils/Arrays.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace mlir::pool {

#define GEN_PASS_DEF_MAKETOSASIGNLESSPASS
#include "Program/Passes.h.inc"

static bool holdsUnsigned(Type type) {
  return getElementTypeOrSelf(type).isUnsignedInteger();
}

static ShapedType getSignlessType(Type type) {
  auto shaped = cast<ShapedType>(type);
  return shaped.clone(
      IntegerType::get(type.getContext(), shaped.getElementTypeBitWidth()));
}

/// Whether the bits of the results of `op` follow from the bits of its
/// operands, whatever their sign. A rescale has attributes that say which are
/// unsigned.
static bool ignoresSign(Operation *op) {
  using namespace tosa;
  if (auto resize = dyn_cast<ResizeOp>(op))
    return resize.getMode() == ResizeMode::NEAREST_NEIGHBOR;
  if (isa<CastOp>(op))
    return getElementTypeOrSelf(op->getOperand(0)).isInteger();
  return isa<ConstOp, IdentityOp, ReshapeOp, TransposeOp, SliceOp, PadOp,
             ConcatOp, TileOp, ReverseOp, GatherOp, tosa::ScatterOp, SelectOp,
             EqualOp, AddOp, SubOp, ReduceSumOp, BitwiseAndOp, BitwiseOrOp,
             BitwiseXorOp, BitwiseNotOp, LogicalLeftShiftOp,
             LogicalRightShiftOp, ClzOp, RescaleOp>(op);
}

/// Whether `op` only compares its operands, and picks among them.
static bool onlyOrders(Operation *op) {
  using namespace tosa;
  return isa<ClampOp, MaximumOp, MinimumOp, ReduceMaxOp, ReduceMinOp, ArgMaxOp,
             GreaterOp, GreaterEqualOp>(op);
}

/// Looks through the cast that this pass has put after an earlier op, so that a
/// constant, such as a zero point, is still seen to be one.
static Value castToSignless(IRBuilder &b, Value tensor) {
  Type signless = getSignlessType(tensor.getType());
  if (auto cast = tensor.getDefiningOp<tensor::BitcastOp>();
      cast && cast.getSource().getType() == signless)
    return cast.getSource();
  return tensor::BitcastOp::create(b, signless, tensor);
}

/// Inverts the top bit of each element. Signed comparisons then order the
/// elements as unsigned ones ordered them before.
static Value flipTopBit(IRBuilder &b, Value tensor) {
  Type element = getElementTypeOrSelf(tensor);
  return mapElements(b, tensor, element, [&](Value x) {
    APInt topBit = APInt::getSignMask(element.getIntOrFloatBitWidth());
    return arith::XOrIOp::create(
        b, x, arith::ConstantOp::create(b, b.getIntegerAttr(element, topBit)));
  });
}

static void retypeAttributes(Operation *op) {
  Type type = op->getResult(0).getType();
  if (auto constant = dyn_cast<tosa::ConstOp>(op)) {
    if (auto blob = dyn_cast<DenseResourceElementsAttr>(constant.getValues()))
      constant.setValuesAttr(DenseResourceElementsAttr::get(
          cast<ShapedType>(type), blob.getRawHandle()));
    else if (auto dense = dyn_cast<DenseElementsAttr>(constant.getValues()))
      constant.setValuesAttr(dense.bitcast(getElementTypeOrSelf(type)));
  } else if (auto clamp = dyn_cast<tosa::ClampOp>(op)) {
    auto flip = [&](Attribute bound) {
      APInt value = cast<IntegerAttr>(bound).getValue();
      value.flipBit(value.getBitWidth() - 1);
      return IntegerAttr::get(getElementTypeOrSelf(type), value);
    };
    clamp.setMinValAttr(flip(clamp.getMinVal()));
    clamp.setMaxValAttr(flip(clamp.getMaxVal()));
  }
}

/// Gives signless types to `op`, which `ignoresSign` or `onlyOrders`.
static void retype(IRBuilder &b, Operation *op) {
  for (OpOperand &operand : op->getOpOperands()) {
    if (!holdsUnsigned(operand.get().getType()))
      continue;
    Value signless = castToSignless(b, operand.get());
    operand.set(onlyOrders(op) ? flipTopBit(b, signless) : signless);
  }
  OpResult result = op->getResult(0);
  Type type = result.getType();
  if (!holdsUnsigned(type))
    return;
  auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
  result.setType(getSignlessType(type));
  retypeAttributes(op);
  b.setInsertionPointAfter(op);
  bool isFlipped = onlyOrders(op) && !isa<tosa::ArgMaxOp>(op);
  Value restored = tensor::BitcastOp::create(
      b, type, isFlipped ? flipTopBit(b, result) : result);
  for (OpOperand *use : uses)
    use->set(restored);
}

/// Whether `op` casts unsigned integers to floats, or to wider integers.
static bool widensUnsigned(Operation *op) {
  if (!isa<tosa::CastOp>(op) || !holdsUnsigned(op->getOperand(0).getType()))
    return false;
  Type to = getElementTypeOrSelf(op->getResult(0));
  return isa<FloatType>(to) ||
         (to.isInteger() &&
          to.getIntOrFloatBitWidth() >
              getElementTypeOrSelf(op->getOperand(0)).getIntOrFloatBitWidth());
}

static void replaceWidening(IRBuilder &b, Operation *op) {
  auto type = cast<ShapedType>(op->getResult(0).getType());
  bool isToFloat = isa<FloatType>(type.getElementType());
  Type element = (isToFloat ? type : getSignlessType(type)).getElementType();
  Value result = mapElements(b, castToSignless(b, op->getOperand(0)), element,
                             [&](Value x) -> Value {
                               if (isToFloat)
                                 return arith::UIToFPOp::create(b, element, x);
                               return arith::ExtUIOp::create(b, element, x);
                             });
  result = castArray(b, result, type.clone(element));
  if (holdsUnsigned(type))
    result = tensor::BitcastOp::create(b, type, result);
  op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

static LogicalResult makeSignless(Operation *op) {
  // Control flow and variables only pass their values on.
  if (!isa_and_present<tosa::TosaDialect>(op->getDialect()) ||
      isa<tosa::IfOp, tosa::WhileOp, tosa::YieldOp, tosa::VariableReadOp,
          tosa::VariableWriteOp, tosa::DimOp>(op) ||
      (llvm::none_of(op->getOperandTypes(), holdsUnsigned) &&
       llvm::none_of(op->getResultTypes(), holdsUnsigned)))
    return success();
  if (!ignoresSign(op) && !onlyOrders(op))
    return op->emitOpError("is not defined on unsigned integers; convert them "
                           "to signed ones first, as tosa.rescale does");
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<UnrankedTensorType>) ||
      isa<UnrankedTensorType>(op->getResult(0).getType()))
    return op->emitOpError("cannot be compiled until its tensors have a rank");
  IRBuilder b(op->getLoc(), op);
  if (widensUnsigned(op))
    replaceWidening(b, op);
  else
    retype(b, op);
  return success();
}

namespace {
struct MakeTosaSignless : impl::MakeTosaSignlessPassBase<MakeTosaSignless> {
  void runOnOperation() override {
    getOperation()->walk([&](Operation *op) {
      if (failed(makeSignless(op)))
        signalPassFailure();
    });
  }
};
} // namespace

} // namespace mlir::pool
