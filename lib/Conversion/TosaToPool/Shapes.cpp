#include "Conversion/TosaToPool/Shapes.h"

#include "Conversion/TosaToPool/StandInOps.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/EmittedOps.h"
#include "Dialect/Utils/Rewriting.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Verifier.h"
#include "pool/Dialect/IR/Evaluator.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {

/// Whether `op` is one of TOSA's shape ops, other than a constant.
static bool computesTosaShape(Operation *op) {
  return op && op->hasTrait<OpTrait::tosa::TosaShapeOperator>() &&
         !isa<tosa::ConstShapeOp>(op);
}

bool takesComputedShape(Operation *op) {
  return llvm::any_of(op->getOperands(), [](Value operand) {
    return computesTosaShape(operand.getDefiningOp());
  });
}

/// The ops that compute `tosaShapes`, each after those whose results it uses.
static FailureOr<SetVector<Operation *>>
collectShapeOps(Location location, ValueRange tosaShapes) {
  SetVector<Value> shapes(tosaShapes.begin(), tosaShapes.end());
  SetVector<Operation *> ops;
  // The set grows during this loop.
  for (size_t next = 0; next < shapes.size(); ++next) {
    Operation *op = shapes[next].getDefiningOp();
    if (!op)
      return emitError(location, "a shape is the argument of a block");
    ops.insert(op);
    for (Value operand : op->getOperands())
      if (isa<tosa::shapeType>(operand.getType()))
        shapes.insert(operand);
  }
  return topologicalSort(ops);
}

namespace {
/// Emits the counterparts of shape ops. Each method returns null after an
/// error.
struct ShapeImporter {
  IRBuilder &b;
  /// The `!pool.shape` for each `!tosa.shape` that has been imported.
  IRMapping imported;

  Value import(Operation *op);

private:
  Extents getExtents(Value tosaShape) {
    return Evaluator(tosaShape.getDefiningOp(), &b)
        .getExtents(imported.lookup(tosaShape));
  }
  Value importSlice(tosa::SliceShapeOp op);

  /// Imports arithmetic, for which the two dialects have the same ops.
  template <typename PoolOp>
  Value importAs(Operation *op) {
    auto operands = llvm::map_to_vector(
        op->getOperands(), [&](Value shape) { return imported.lookup(shape); });
    Value result = b.createOrFold<PoolOp>(operands.front().getType(), operands);
    return succeeded(verify(result.getDefiningOp())) ? result : nullptr;
  }
};
} // namespace

Value ShapeImporter::importSlice(tosa::SliceShapeOp op) {
  Extents extents = getExtents(op.getInput());
  size_t size = op.getType().getRank();
  APInt start;
  if (!matchPattern(op.getStart(), m_ConstantInt(&start)) ||
      start.getZExtValue() + size > extents.size()) {
    op.emitOpError("does not start at a constant position within its input");
    return {};
  }
  return createShape(b, ArrayRef(extents).slice(start.getZExtValue(), size));
}

Value ShapeImporter::import(Operation *op) {
  // TOSA has shapes of lengths that the pool dialect does not, such as 0.
  int64_t length = cast<tosa::shapeType>(op->getResult(0).getType()).getRank();
  if (failed(ShapeType::verify([&] { return op->emitOpError(); }, length)))
    return {};
  // Ops may form a cycle in a block that is never reached.
  if (llvm::any_of(op->getOperands(), [&](Value operand) {
        return isa<tosa::shapeType>(operand.getType()) &&
               !imported.contains(operand);
      })) {
    op->emitOpError("depends on its own result");
    return {};
  }
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](tosa::ConstShapeOp constant) {
        return ConstShapeOp::create(
            b, llvm::to_vector(constant.getValues().getValues<int64_t>()));
      })
      .Case([&](tosa::DimOp dim) {
        return createShape(b, Int(b, b.createOrFold<tensor::DimOp>(
                                         dim.getInput1(), dim.getAxis())));
      })
      .Case([&](tosa::ConcatShapeOp concat) {
        Extents extents;
        for (Value part : concat.getInput())
          extents.append(getExtents(part));
        return createShape(b, extents);
      })
      .Case([&](tosa::SliceShapeOp slice) { return importSlice(slice); })
#define POOL_SHAPE_ARITHMETIC(Name)                                            \
  .Case([&](tosa::Name) { return importAs<Name>(op); })
#include "Conversion/TosaToPool/ShapeArithmetic.def"
      .Default([&](Operation *) {
        op->emitOpError("has no counterpart in the pool dialect");
        return Value();
      });
}

llvm::Expected<SmallVector<Value>> importShapes(IRBuilder &b,
                                                ValueRange tosaShapes) {
  SmallVector<Value> results;
  auto emit = [&] {
    auto ops = collectShapeOps(b.getLoc(), tosaShapes);
    if (failed(ops))
      return failure();
    ShapeImporter importer{b, {}};
    for (Operation *op : *ops) {
      // A run-time error then points at the shape op, and not at its user.
      b.setLoc(op->getLoc());
      Value shape = importer.import(op);
      if (!shape)
        return failure();
      importer.imported.map(op->getResult(0), shape);
    }
    for (Value shape : tosaShapes)
      results.push_back(importer.imported.lookup(shape));
    // Folding leaves the operands of what it has folded. This is the scratch
    // block, so it holds no op of the user's.
    for (Operation &op :
         llvm::make_early_inc_range(llvm::reverse(*b.getBlock())))
      if (op.use_empty() && !llvm::is_contained(results, op.getResult(0)))
        op.erase();
    return success();
  };
  Location location = b.getLoc();
  llvm::Error error = tryToEmit(b, emit);
  b.setLoc(location);
  if (error)
    return error;
  return results;
}

static LogicalResult importAssertion(tosa23::AssertEqualShapeOp op,
                                     PatternRewriter &rewriter) {
  IRBuilder b = getBuilderBefore(rewriter, op);
  EmittedOps emitted(b);
  auto emit = [&] {
    FailureOr<SmallVector<Value>> shapes =
        emitAsDiagnostic(op, importShapes(b, op->getOperands()));
    if (failed(shapes))
      return failure();
    Evaluator evaluator(op, &b);
    Extents first = evaluator.getExtents(shapes->front());
    Extents second = evaluator.getExtents(shapes->back());
    for (auto [one, other] : llvm::zip_equal(first, second)) {
      Bool agree = one == other;
      if (op.getAllowBroadcast())
        agree = agree | (one == 1) | (other == 1);
      if (failed(evaluator.require(agree, "shape-equal",
                                   "equal extents, found {} and {}",
                                   {one, other})))
        return failure();
    }
    return success();
  };
  if (llvm::Error error = tryToEmit(b, emit))
    return notifyMatchFailure(rewriter, op, std::move(error));
  emitted.sort();
  replaceOpAndEraseDead(rewriter, op, {});
  return success();
}

static bool isCastToPoolShape(Operation *op) {
  return isa<UnrealizedConversionCastOp>(op) && op->getNumOperands() == 1 &&
         op->getNumResults() == 1 && isa<ShapeType>(op->getResult(0).getType());
}

namespace {
/// Imports a shape that an op of another dialect uses. That op gets it through
/// a cast, unless it is itself the cast to a `!pool.shape`. A constant is
/// imported only for such a cast.
struct ImportEscapingShape : RewritePattern {
  explicit ImportEscapingShape(MLIRContext *context)
      : RewritePattern(MatchTraitOpTypeTag(),
                       TypeID::get<OpTrait::tosa::TosaShapeOperator>(),
                       /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (op->getNumResults() == 0)
      return failure();
    SetVector<Operation *> users;
    for (Operation *user : op->getUsers())
      if (isCastToPoolShape(user) ||
          (computesTosaShape(op) && user->getDialect() != op->getDialect()))
        users.insert(user);
    if (users.empty())
      return rewriter.notifyMatchFailure(op, "only TOSA ops use it");
    IRBuilder b = getBuilderBefore(rewriter, op);
    Value tosaShape = op->getResult(0);
    llvm::Expected<SmallVector<Value>> shape = importShapes(b, tosaShape);
    if (!shape)
      return notifyMatchFailure(rewriter, op, shape.takeError());
    auto cast =
        UnrealizedConversionCastOp::create(b, tosaShape.getType(), *shape);
    for (Operation *user : users) {
      if (isCastToPoolShape(user) &&
          user->getResult(0).getType() == shape->front().getType())
        rewriter.replaceOp(user, *shape);
      else
        rewriter.modifyOpInPlace(user, [&] {
          user->replaceUsesOfWith(tosaShape, cast.getResult(0));
        });
    }
    if (cast->use_empty())
      rewriter.eraseOp(cast);
    eraseIfDead(rewriter, op);
    return success();
  }
};
} // namespace

void populateTosaShapePatterns(RewritePatternSet &patterns) {
  patterns.add<ImportEscapingShape>(patterns.getContext());
  patterns.add(importAssertion);
}

} // namespace mlir::pool
