// Makes the types of tensors as static as their ops allow, in one walk over the
// IR. A result that gets a more static type is cast back to the old one for its
// users. A user that can take the new type then looks through that cast, and
// casts without users are erased at the end.

#include "pool/Dialect/Transforms/Passes.h"

#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/IR/SpectralShapes.h"
#include "Dialect/Transforms/InferShapes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/FoldUtils.h"

namespace mlir::pool {

#define GEN_PASS_DEF_INFERSHAPESPASS
#include "pool/Dialect/Transforms/Passes.h.inc"

/// Follows `value` back through the casts that only forget sizes.
static Value lookThroughCasts(Value value) {
  while (auto cast = value.getDefiningOp<tensor::CastOp>()) {
    TensorType source = cast.getSource().getType();
    if (!source.hasRank() ||
        (cast.getType().hasRank() &&
         !tensor::preservesStaticInformation(cast.getType(), source)))
      break;
    value = cast.getSource();
  }
  return value;
}

static void useRefinedOperands(Operation *op) {
  for (OpOperand &operand : op->getOpOperands())
    operand.set(lookThroughCasts(operand.get()));
}

static void refineResults(Operation *op, ArrayRef<int64_t> shape) {
  OpBuilder b(op->getContext());
  b.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    auto old = cast<TensorType>(result.getType());
    if (old.hasRank() && old.getShape() == shape)
      continue;
    auto cast = tensor::CastOp::create(b, op->getLoc(), old, result);
    result.replaceAllUsesExcept(cast, cast);
    result.setType(old.clone(shape));
  }
}

static LogicalResult refineFrontOp(FrontOpInterface op) {
  useRefinedOperands(op);
  Evaluator evaluator(op);
  FailureOr<Geometry> geometry = computeGeometry(op, evaluator);
  if (succeeded(geometry) && !geometry->outputShape.empty())
    refineResults(op, getStaticShape(geometry->outputShape));
  return geometry;
}

static LogicalResult refineSpectralOp(SpectralOpInterface op) {
  useRefinedOperands(op);
  Evaluator evaluator(op);
  FailureOr<Extents> shape = computeShape(op, evaluator);
  if (succeeded(shape))
    refineResults(op, getStaticShape(*shape));
  return shape;
}

/// Gives all the tensors of an elementwise op the sizes that any of them has.
static void refineElementwiseOp(Operation *op) {
  SmallVector<Type> types(op->getResultTypes());
  for (Value operand : op->getOperands())
    types.push_back(lookThroughCasts(operand).getType());
  llvm::erase_if(types, [](Type type) { return !isa<RankedTensorType>(type); });
  if (types.empty() || failed(verifyCompatibleShapes(types)))
    return;
  SmallVector<int64_t> shape(cast<ShapedType>(types.front()).getShape());
  for (Type type : types)
    for (auto [joined, size] :
         llvm::zip_equal(shape, cast<ShapedType>(type).getShape()))
      joined = ShapedType::isDynamic(size) ? joined : size;

  useRefinedOperands(op);
  OpBuilder b(op);
  for (OpOperand &operand : op->getOpOperands())
    if (auto type = dyn_cast<TensorType>(operand.get().getType());
        type && (!type.hasRank() || type.getShape() != ArrayRef(shape)))
      operand.set(tensor::CastOp::create(b, op->getLoc(), type.clone(shape),
                                         operand.get()));
  refineResults(op, shape);
}

static void refineFunction(func::ReturnOp op) {
  auto function = cast<func::FuncOp>(op->getParentOp());
  Operation *scope = function->getParentOp();
  while (scope && scope->getParentOp())
    scope = scope->getParentOp();
  if (!function.getBody().hasOneBlock() || !scope ||
      !SymbolTable::symbolKnownUseEmpty(function, scope))
    return;
  useRefinedOperands(op);
  function.setType(function.getFunctionType().clone(function.getArgumentTypes(),
                                                    op.getOperandTypes()));
}

/// Whether `op` computes a shape or a number that could go into one.
static bool computesSizes(Operation *op) {
  return op->getNumResults() == 1 && op->getNumRegions() == 0 &&
         !op->hasTrait<OpTrait::ConstantLike>() &&
         isa<ShapeType, IndexType, IntegerType>(op->getResult(0).getType());
}

LogicalResult inferShapes(Operation *root, bool refineFunctions) {
  bool isValid = true;
  OperationFolder folder(root->getContext());
  // This order visits each op before its users. It skips blocks that are never
  // reached, where a cast may be its own source.
  root->walk<WalkOrder::PostOrder, ForwardDominanceIterator<>>(
      [&](Operation *op) {
        if (auto front = dyn_cast<FrontOpInterface>(op)) {
          isValid &= succeeded(refineFrontOp(front));
        } else if (auto spectral = dyn_cast<SpectralOpInterface>(op)) {
          isValid &= succeeded(refineSpectralOp(spectral));
        } else if (computesSizes(op)) {
          if (isa<tensor::DimOp, tensor::RankOp>(op))
            useRefinedOperands(op);
          (void)folder.tryToFold(op);
        } else if (auto done = dyn_cast<func::ReturnOp>(op)) {
          if (refineFunctions)
            refineFunction(done);
        } else if (OpTrait::hasElementwiseMappableTraits(op) &&
                   op->getNumResults() > 0 &&
                   isa<TensorType>(op->getResult(0).getType())) {
          refineElementwiseOp(op);
        }
      });
  root->walk<WalkOrder::PostOrder, ReverseIterator>([](tensor::CastOp cast) {
    if (cast->use_empty())
      cast.erase();
  });
  return success(isValid);
}

namespace {
struct InferShapes : impl::InferShapesPassBase<InferShapes> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(inferShapes(getOperation(), refineFunctions)))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::pool
