#include "Codegen/CPU/Schedule/Versioning.h"

#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/EmittedOps.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool::cpu {

ReduceWindowOp addVersion(RewriterBase &rewriter, ReduceWindowOp op,
                          Value condition) {
  OpBuilder::InsertionGuard guard(rewriter);
  Location location = op.getLoc();
  rewriter.setInsertionPoint(op);
  auto branch =
      scf::IfOp::create(rewriter, location, op.getResultTypes(), condition,
                        /*addThenBlock=*/true, /*addElseBlock=*/true);
  rewriter.replaceAllUsesWith(op.getResults(), branch.getResults());

  rewriter.moveOpBefore(op, branch.elseBlock(), branch.elseBlock()->end());
  rewriter.setInsertionPointAfter(op);
  scf::YieldOp::create(rewriter, location, op.getResults());

  rewriter.setInsertionPointToStart(branch.thenBlock());
  auto copy = cast<ReduceWindowOp>(rewriter.clone(*op));
  scf::YieldOp::create(rewriter, location, copy.getResults());
  return copy;
}

/// Whether `operand` has the size of the output on `dim`. That holds for the
/// outputs themselves, and for an input unless `dim` is pooled or broadcast.
static bool hasSizeOfOutput(OpOperand &operand, int64_t dim) {
  auto op = cast<ReduceWindowOp>(operand.getOwner());
  return op.isDpsInit(&operand) ||
         (isa<MemRefType>(operand.get().getType()) &&
          !llvm::is_contained(op.getDims(), dim) &&
          !op.isBroadcast(operand.getOperandNumber(), dim));
}

/// Whether the type of `buffer`, or of a buffer that it is cast from, has a
/// static size other than `size` on `dim`.
static bool hasOtherSize(Value buffer, int64_t dim, int64_t size) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (type && !type.isDynamicDim(dim))
    return type.getDimSize(dim) != size;
  auto cast = buffer.getDefiningOp<memref::CastOp>();
  return cast && hasOtherSize(cast.getSource(), dim, size);
}

/// The size that a version's output has on some of its dimensions.
using OutputSizes = SmallVector<std::pair<int64_t, int64_t>>;

/// Whether the output has `sizes`. With a `builder`, emits the test for dynamic
/// ones. It is false if some type rules them out, since a cast would then be
/// invalid.
static Bool hasOutputSizes(ReduceWindowOp op, const OutputSizes &sizes,
                           IRBuilder *builder) {
  Evaluator evaluator(op, builder);
  Bool all = true;
  for (auto [dim, size] : sizes) {
    for (OpOperand &operand : op->getOpOperands())
      if (hasSizeOfOutput(operand, dim) &&
          hasOtherSize(operand.get(), dim, size))
        return false;
    all = all & (evaluator.getDim(op.getOutput(), dim) == size);
  }
  return all;
}

/// Casts the buffers of `op` to the types that they have with `sizes`.
static void castToOutputSizes(RewriterBase &rewriter, ReduceWindowOp op,
                              const OutputSizes &sizes) {
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(op);
  for (OpOperand &operand : op->getOpOperands()) {
    auto type = dyn_cast<MemRefType>(operand.get().getType());
    if (!type)
      continue;
    SmallVector<int64_t> shape(type.getShape());
    for (auto [dim, size] : sizes)
      if (hasSizeOfOutput(operand, dim))
        shape[dim] = size;
    MemRefType sized = MemRefType::Builder(type).setShape(shape);
    Value cast = rewriter.createOrFold<memref::CastOp>(op.getLoc(), sized,
                                                       operand.get());
    rewriter.modifyOpInPlace(op, [&] { operand.set(cast); });
  }
}

/// Adds a version that runs if `test` holds, and whose output has `sizes`.
static ReduceWindowOp addVersionIf(RewriterBase &rewriter, ReduceWindowOp op,
                                   const OutputSizes &sizes,
                                   function_ref<Bool(IRBuilder *)> test) {
  auto holds = [&](IRBuilder *builder) {
    Bool passes = test(builder);
    return passes & hasOutputSizes(op, sizes, builder);
  };
  if (holds(/*builder=*/nullptr).getConstant())
    return nullptr;
  IRBuilder b = getBuilderBefore(rewriter, op);
  EmittedOps emitted(b);
  Value condition = holds(&b).get(b);
  emitted.sort(condition);
  ReduceWindowOp version = addVersion(rewriter, op, condition);
  castToOutputSizes(rewriter, version, sizes);
  return version;
}

ReduceWindowOp addSizeVersion(RewriterBase &rewriter, ReduceWindowOp op,
                              ArrayRef<int64_t> dims, int64_t size) {
  OutputSizes sizes;
  for (int64_t dim : dims)
    sizes.emplace_back(dim, size);
  return addVersionIf(rewriter, op, sizes, [](IRBuilder *) { return true; });
}

/// `axis` with the window `common`.
static AxisGeometry withWindow(AxisGeometry axis, CommonWindow common) {
  axis.window = common.window;
  axis.stride = common.stride;
  axis.dilation = 1;
  if (common.pad)
    axis.padLow = axis.padHigh = *common.pad;
  axis.bins = false;
  return axis;
}

static Bool hasWindow(const AxisGeometry &axis, CommonWindow common) {
  if (axis.bins)
    return Bool(common.window == common.stride && common.pad.value_or(0) == 0) &
           (axis.input == axis.output * common.window);
  AxisGeometry wanted = withWindow(axis, common);
  Bool all = true;
  for (Int AxisGeometry::*field :
       {&AxisGeometry::window, &AxisGeometry::stride, &AxisGeometry::dilation})
    all = all & (axis.*field == wanted.*field);
  if (!common.pad)
    return all;
  all = all & (axis.padLow == *common.pad);
  return all & (axis.padHigh == *common.pad);
}

ReduceWindowOp addWindowVersion(RewriterBase &rewriter, ReduceWindowOp op,
                                CommonWindow common) {
  if (!op.getTile().empty())
    return nullptr;
  Evaluator constants(op);
  Geometry known = op.getGeometry(constants);
  OutputSizes sizes;
  for (auto [dim, axis] : llvm::zip_equal(known.dims, known.axes)) {
    AxisGeometry fixed = withWindow(axis, common);
    // A static size has to fit even in a version that never runs.
    if ((fixed.getSlack() < 0).isTrue() ||
        (axis.output > countWindows(fixed)).isTrue() ||
        (axis.bins && (axis.input % common.window > 0).isTrue()))
      return nullptr;
    if (std::optional<int64_t> size = countWindows(fixed).getConstant())
      sizes.emplace_back(dim, *size);
  }
  ReduceWindowOp version =
      addVersionIf(rewriter, op, sizes, [&](IRBuilder *builder) {
        Evaluator evaluator(op, builder);
        Bool all = true;
        for (const AxisGeometry &axis : op.getGeometry(evaluator).axes)
          all = all & hasWindow(axis, common);
        return all;
      });
  if (version)
    editGeometry(rewriter, version,
                 [&](AxisGeometry &axis) { axis = withWindow(axis, common); });
  return version;
}

void editGeometry(RewriterBase &rewriter, ReduceWindowOp op,
                  function_ref<void(AxisGeometry &)> edit) {
  IRBuilder b = getBuilderBefore(rewriter, op);
  EmittedOps emitted(b);
  Evaluator evaluator(op, &b);
  Geometry geometry = op.getGeometry(evaluator);
  llvm::for_each(geometry.axes, edit);
  rewriter.modifyOpInPlace(op, [&] { op.setGeometry(geometry); });
  emitted.sort(op->getOperands());
}

void flattenIfElementwise(RewriterBase &rewriter, ReduceWindowOp op) {
  auto isOne = [](int64_t x) { return x == 1; };
  auto isRowMajor = [](Type type) {
    return cast<MemRefType>(type).getLayout().isIdentity();
  };
  if (!llvm::all_of(op.getStaticWindow(), isOne) ||
      !llvm::all_of(op.getStaticStrides(), isOne) || op.getIndices() ||
      !op.getSideInputs().empty() ||
      !op.getEpilogue().getOps<PositionOp>().empty() ||
      !isRowMajor(op.getInput().getType()) ||
      !isRowMajor(op.getOutput().getType()))
    return;
  IRBuilder b = getBuilderBefore(rewriter, op);
  Regrouping all{{cast<ShapedType>(op.getInput().getType()).getRank()}};
  if (!all.isPossibleOn(op.getInput()) || !all.isPossibleOn(op.getOutput()))
    return;
  Geometry unit;
  unit.dims = {0};
  unit.axes.resize(1);
  rewriter.modifyOpInPlace(op, [&] {
    op.getInputMutable().set(all.apply(b, op.getInput()));
    op.getOutsMutable().assign(all.apply(b, op.getOutput()));
    op.setGeometry(unit);
  });
}

} // namespace mlir::pool::cpu
