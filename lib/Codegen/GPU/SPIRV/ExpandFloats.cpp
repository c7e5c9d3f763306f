// A driver may flush subnormals, assume that there is no NaN, and take either
// zero for the greater. It does none of that to integers.

#include "Codegen/GPU/SPIRV/Legalize.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool::shader {

using arith::CmpFPredicate;
using arith::CmpIPredicate;

template <typename IntegerOp>
static Value expandExtremum(IRBuilder &b, Operation *op, bool nansOnTop) {
  Value lhs = toOrderedBits(b, op->getOperand(0), nansOnTop);
  Value rhs = toOrderedBits(b, op->getOperand(1), nansOnTop);
  return fromOrderedBits(b, IntegerOp::create(b, lhs, rhs),
                         op->getResult(0).getType(), nansOnTop);
}

static std::optional<CmpIPredicate> getOrdering(CmpFPredicate predicate) {
  StringRef relation = arith::stringifyCmpFPredicate(predicate).drop_front();
  if (relation == "eq" || relation == "ne")
    return arith::symbolizeCmpIPredicate(relation);
  return arith::symbolizeCmpIPredicate(("s" + relation).str());
}

static Value expandComparison(IRBuilder &b, arith::CmpFOp op) {
  BitOps ops{b};
  auto type = cast<FloatType>(op.getLhs().getType());
  int64_t infinity =
      APFloat::getInf(type.getFloatSemantics()).bitcastToAPInt().getSExtValue();
  Bool isOrdered = true;
  // The signed magnitude, in which the zeros are equal.
  auto getNumber = [&](Value real) -> Value {
    Value bits = bitcast(b, real, b.getIntegerType(type.getWidth()));
    Value magnitude =
        ops.apply<arith::AndIOp>(bits, llvm::maxIntN(type.getWidth()));
    isOrdered = isOrdered &
                Bool(b, ops.compare(CmpIPredicate::sle, magnitude, infinity));
    return arith::SelectOp::create(
        b, ops.compare(CmpIPredicate::slt, bits, 0),
        arith::SubIOp::create(b, ops.constant(bits, 0), magnitude), magnitude);
  };
  Value lhs = getNumber(op.getLhs());
  Value rhs = getNumber(op.getRhs());
  auto holdsFor = [&](double x, double y) {
    return arith::applyCmpPredicate(op.getPredicate(), APFloat(x), APFloat(y));
  };
  Bool holds = holdsFor(0, 0);
  if (std::optional<CmpIPredicate> ordering = getOrdering(op.getPredicate()))
    holds = {b, arith::CmpIOp::create(b, *ordering, lhs, rhs)};
  return arith::SelectOp::create(b, isOrdered.get(b), holds.get(b),
                                 Bool(holdsFor(NAN, NAN)).get(b));
}

static bool isNarrow(Value real) {
  return real.getType().getIntOrFloatBitWidth() < 32;
}

static Value expandConversion(IRBuilder &b, Operation *op) {
  Value source = op->getOperand(0);
  Value result = op->getResult(0);
  if (!isNarrow(source) && !isNarrow(result))
    return {};
  Value single = isNarrow(source) ? extendToF32(b, source)
                                  : castFloat(b, source, b.getF32Type());
  return isNarrow(result)
             ? truncateFromF32(b, single, cast<FloatType>(result.getType()))
             : castFloat(b, single, result.getType());
}

void expandFloats(Operation *root) {
  auto replaceAll = [&](function_ref<Value(IRBuilder &, Operation *)> expand) {
    root->walk([&](Operation *op) {
      IRBuilder b(op->getLoc(), op);
      if (Value expanded = expand(b, op)) {
        op->getResult(0).replaceAllUsesWith(expanded);
        op->erase();
      }
    });
  };
  replaceAll([](IRBuilder &b, Operation *op) {
    return isa<arith::DivFOp>(op) && op->getResult(0).getType().isF32()
               ? createDivision(b, op->getOperand(0), op->getOperand(1))
               : Value();
  });
  // A power's expansion has comparisons in it.
  replaceAll([](IRBuilder &b, Operation *op) {
    return isa<math::PowFOp>(op)
               ? createPower(b, op->getOperand(0), op->getOperand(1))
               : Value();
  });
  replaceAll([](IRBuilder &b, Operation *op) {
    return TypeSwitch<Operation *, Value>(op)
        .Case<arith::MaximumFOp, arith::MaxNumFOp>([&](auto) {
          return expandExtremum<arith::MaxSIOp>(b, op,
                                                isa<arith::MaximumFOp>(op));
        })
        .Case<arith::MinimumFOp, arith::MinNumFOp>([&](auto) {
          return expandExtremum<arith::MinSIOp>(b, op,
                                                isa<arith::MinNumFOp>(op));
        })
        .Case([&](arith::CmpFOp comparison) {
          return expandComparison(b, comparison);
        })
        .Case<arith::ExtFOp, arith::TruncFOp>(
            [&](auto) { return expandConversion(b, op); })
        .Default(Value());
  });
}

} // namespace mlir::pool::shader
