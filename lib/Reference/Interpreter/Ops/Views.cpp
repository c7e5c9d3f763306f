// Interprets slices, casts and reshapes, which present the same elements in
// another arrangement, and the ops that read a size or a rank. One function
// serves both the memref and the tensor form of an op, because `Frame::define`
// lets a memref alias the elements and gives a tensor a copy. Frame.h defines
// *step* and *frame*.

#include "Reference/Interpreter/Ops/Slices.h"
#include "Reference/Interpreter/Translator.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::pool::interpreter {

static const View &getSource(Frame &frame, Operation *op) {
  return frame.getView(op->getOperand(0));
}

static bool staysOnAxis(int64_t offset, int64_t size, int64_t step,
                        int64_t length) {
  if (size <= 0)
    return size == 0 && offset >= 0 && offset <= length;
  int64_t last = 0;
  return offset >= 0 && offset < length &&
         !llvm::MulOverflow(size - 1, step, last) &&
         !llvm::AddOverflow(offset, last, last) && last >= 0 && last < length;
}

FailureOr<View> getSlice(Frame &frame, OffsetSizeAndStrideOpInterface op,
                         const View &whole) {
  Indices offsets = frame.getIndices(op.getMixedOffsets());
  Indices sizes = frame.getIndices(op.getMixedSizes());
  Indices steps = frame.getIndices(op.getMixedStrides());
  for (int64_t dim : llvm::seq(whole.getRank()))
    if (!staysOnAxis(offsets[dim], sizes[dim], steps[dim], whole.sizes[dim])) {
      frame.fail(op,
                 "the slice runs out-of-bounds along dimension " + Twine(dim));
      return failure();
    }
  return whole.slice(offsets, sizes, steps);
}

View dropDims(const View &view, const llvm::SmallBitVector &dropped) {
  return view.permute(llvm::filter_to_vector(
      llvm::seq(view.getRank()), [&](int64_t dim) { return !dropped[dim]; }));
}

template <typename Op>
static void runSlice(Frame &frame, Op op) {
  // Find the dimensions that a rank-reducing slice drops from the shapes alone,
  // because upstream's `SubViewOp::getDroppedDims` crashes on some strides. If
  // there is a choice among dimensions of size 1, any of them gives the same
  // elements.
  llvm::SmallBitVector dropped(op.getStaticSizes().size());
  for (unsigned dim :
       computeRankReductionMask(op.getStaticSizes(), op.getType().getShape())
           .value_or(llvm::SmallDenseSet<unsigned>()))
    dropped.set(dim);
  if (auto slice = getSlice(frame, op, getSource(frame, op)); succeeded(slice))
    frame.define(op, dropDims(*slice, dropped));
}

template <typename Op>
static void runCast(Frame &frame, Op op) {
  frame.define(op->getResult(0), getSource(frame, op));
}

static void runMemRefCast(Frame &frame, memref::CastOp op) {
  const View &source = getSource(frame, op);
  frame.define(op, source);
  auto type = dyn_cast<MemRefType>(op.getType());
  if (frame.getError() || !type || !type.isStrided() || source.getSize() == 0)
    return;
  auto [strides, offset] = type.getStridesAndOffset();
  if (ShapedType::isStatic(offset) && offset != source.offset)
    return frame.fail(op, "offset mismatch");
  for (auto [dim, stride] : llvm::enumerate(strides))
    if (ShapedType::isStatic(stride) && stride != source.strides[dim] &&
        source.sizes[dim] > 1)
      return frame.fail(op, "stride mismatch of dim " + Twine(dim));
}

static constexpr StringLiteral kWrongProduct =
    "the new sizes do not multiply to the old ones";

template <typename Op>
static void runExpand(Frame &frame, Op op) {
  const View &source = getSource(frame, op);
  Indices sizes = frame.getIndices(op.getMixedOutputShape());
  View expanded{source.buffer, source.offset, sizes, Indices(sizes.size(), 1)};
  for (auto [from, group] : llvm::enumerate(op.getReassociationIndices())) {
    ArrayRef<int64_t> parts = ArrayRef(sizes).slice(group[0], group.size());
    if (View::countElements(parts) != source.sizes[from])
      return frame.fail(op, kWrongProduct);
    for (auto [i, dim] : llvm::enumerate(group))
      expanded.strides[dim] =
          source.strides[from] * View::countElements(parts.drop_front(i + 1));
  }
  if (expanded.getSize() != source.getSize())
    return frame.fail(op, kWrongProduct);
  frame.define(op, expanded);
}

template <typename Op>
static void runCollapse(Frame &frame, Op op) {
  const View &source = getSource(frame, op);
  View collapsed{source.buffer, source.offset, {}, {}};
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    int64_t size = 1, stride = source.strides[group.back()];
    for (int64_t dim : llvm::reverse(group)) {
      if (size == 1 && source.sizes[dim] > 1)
        stride = source.strides[dim];
      if (source.sizes[dim] > 1 && source.getSize() > 0 &&
          source.strides[dim] != size * stride)
        return frame.fail(op, "the collapsed dimensions have gaps");
      size *= source.sizes[dim];
    }
    collapsed.sizes.push_back(size);
    collapsed.strides.push_back(stride);
  }
  if (collapsed.getSize() != source.getSize())
    return frame.fail(op, kWrongProduct);
  frame.define(op, collapsed);
}

template <typename Op>
static void runReshape(Frame &frame, Op op) {
  const View &source = getSource(frame, op);
  View reshaped =
      View::getRowMajor(source.buffer, frame.getList(op.getShape()));
  reshaped.offset = source.offset;
  if (reshaped.getSize() != source.getSize())
    return frame.fail(op, kWrongProduct);
  frame.define(op, reshaped);
}

template <typename Op>
static void runDim(Frame &frame, Op op) {
  const View &source = getSource(frame, op);
  int64_t dim = frame.getIndex(op.getIndex());
  if (dim < 0 || dim >= source.getRank())
    return frame.fail(op, "index is out of bounds");
  frame[op.getResult()].scalar = Scalar::index(source.sizes[dim]);
}

template <typename Op>
static void runRank(Frame &frame, Op op) {
  frame[op.getResult()].scalar = Scalar::index(getSource(frame, op).getRank());
}

Step translateViewOp(Translator &translator, Operation *op) {
  return dispatch(
      op, runSlice<tensor::ExtractSliceOp>, runSlice<memref::SubViewOp>,
      runCast<tensor::CastOp>, runMemRefCast,
      runCast<memref::MemorySpaceCastOp>, runCast<memref::AssumeAlignmentOp>,
      runExpand<tensor::ExpandShapeOp>, runExpand<memref::ExpandShapeOp>,
      runCollapse<tensor::CollapseShapeOp>,
      runCollapse<memref::CollapseShapeOp>, runReshape<tensor::ReshapeOp>,
      runReshape<memref::ReshapeOp>, runDim<tensor::DimOp>,
      runDim<memref::DimOp>, runRank<tensor::RankOp>, runRank<memref::RankOp>);
}

} // namespace mlir::pool::interpreter
