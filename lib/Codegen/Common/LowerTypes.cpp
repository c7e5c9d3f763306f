// Removes the types that upstream's lowerings do not know: a `!pool.shape<N>`
// becomes a `vector<Nxindex>`, and signed and unsigned integers become
// signless.

#include "Codegen/Common/Passes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "pool/Dialect/IR/Pool.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {

#define GEN_PASS_DEF_LOWERTYPESPASS
#include "Codegen/Common/Passes.h.inc"

/// Emits what replaces `op`, whose operand and result types are already
/// lowered. Returns null for an op that needs no replacement.
static Value lowerOp(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](ConstShapeOp shape) {
        return arith::ConstantOp::create(
            b, b.getIndexVectorAttr(shape.getValues()));
      })
      .Case([&](MakeShapeOp) {
        return vector::FromElementsOp::create(b, op->getResult(0).getType(),
                                              op->getOperands());
      })
      .Case([&](ExtentOp extent) {
        return vector::ExtractOp::create(b, op->getOperand(0),
                                         extent.getPositionAttr().getInt());
      })
      .Case([&](tensor::BitcastOp cast) -> Value {
        if (cast.getSource().getType() == cast.getType())
          return cast.getSource();
        return arith::BitcastOp::create(b, cast.getType(), cast.getSource());
      })
      .Default(Value());
}

static void retypeAttributes(Operation *op, AttrTypeReplacer &replacer) {
  for (NamedAttribute named : op->getAttrDictionary()) {
    Attribute value = named.getValue();
    if (auto elements = dyn_cast<DenseIntElementsAttr>(value))
      op->setAttr(named.getName(), elements.bitcast(replacer.replace(
                                       elements.getElementType())));
    else if (auto type = dyn_cast<TypeAttr>(value))
      op->setAttr(named.getName(),
                  TypeAttr::get(replacer.replace(type.getValue())));
  }
}

namespace {
struct LowerTypes : impl::LowerTypesPassBase<LowerTypes> {
  using Base::Base;
  void runOnOperation() override {
    AttrTypeReplacer replacer;
    replacer.addReplacement([](ShapeType type) -> Type {
      return VectorType::get(type.getSize(), IndexType::get(type.getContext()));
    });
    if (signless)
      replacer.addReplacement([](IntegerType type) -> Type {
        return IntegerType::get(type.getContext(), type.getWidth());
      });
    replacer.recursivelyReplaceElementsIn(getOperation(),
                                          /*replaceAttrs=*/false,
                                          /*replaceLocs=*/false,
                                          /*replaceTypes=*/true);
    getOperation()->walk([&](Operation *op) {
      if (auto function = dyn_cast<FunctionOpInterface>(op)) {
        function.setType(replacer.replace(function.getFunctionType()));
      } else if (isa<arith::ConstantOp, memref::GlobalOp>(op)) {
        retypeAttributes(op, replacer);
      } else if (Value lowered = signless || !isa<tensor::BitcastOp>(op)
                                     ? lowerOp(op)
                                     : nullptr) {
        op->getResult(0).replaceAllUsesWith(lowered);
        op->erase();
      }
    });
  }
};
} // namespace

} // namespace mlir::pool
