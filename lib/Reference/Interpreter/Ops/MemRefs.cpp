// Interprets the ops on memrefs that have no counterpart on tensors. Buffers
// are reference-counted, and live as long as any view of them, so a
// deallocation does nothing. Frame.h defines *step* and *frame*.

#include "Reference/Interpreter/Translator.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::pool::interpreter {

static bool staysInBuffer(const View &view) {
  if (view.getSize() <= 0)
    return view.getSize() == 0;
  int64_t first = view.offset, last = view.offset;
  for (auto [size, stride] : llvm::zip_equal(view.sizes, view.strides)) {
    int64_t reach = 0;
    int64_t &end = stride < 0 ? first : last;
    if (llvm::MulOverflow(size - 1, stride, reach) ||
        llvm::AddOverflow(end, reach, end))
      return false;
  }
  return first >= 0 && last < view.buffer->size;
}

static void defineIfInBuffer(Frame &frame, Operation *op, const View &view) {
  if (!staysInBuffer(view))
    return frame.fail(op, "the view runs out-of-bounds of its buffer");
  frame.define(op->getResult(0), view);
}

template <typename Op>
static void runAlloc(Frame &frame, Op op) {
  Indices sizes = frame.getSizes(op.getType(), op.getDynamicSizes());
  auto layout = dyn_cast<StridedLayoutAttr>(op.getType().getLayout());
  if (!layout)
    return frame.defineUnset(op, sizes);

  // The symbol operands give the dynamic parts of the layout, the offset first.
  ValueRange symbols = op.getSymbolOperands();
  auto read = [&](int64_t stated) {
    if (ShapedType::isStatic(stated))
      return stated;
    Value given = symbols.front();
    symbols = symbols.drop_front();
    return frame.getIndex(frame[given].scalar);
  };
  View view{nullptr, read(layout.getOffset()), sizes, {}};
  APInt last(256, view.offset, /*isSigned=*/true);
  for (auto [stated, size] : llvm::zip_equal(layout.getStrides(), sizes)) {
    view.strides.push_back(read(stated));
    if (size > 0 && view.strides.back() > 0)
      last += APInt(256, size - 1) * view.strides.back();
  }
  FailureOr<View> memory =
      frame.allocate(op, op.getType().getElementType(),
                     (last + 1).truncSSat(64).getSExtValue());
  if (failed(memory))
    return;
  memory->fill(frame.getUndefined(memory->getElementType()));
  view.buffer = memory->buffer;
  defineIfInBuffer(frame, op, view);
}

static void runRealloc(Frame &frame, memref::ReallocOp op) {
  View old = frame.getView(op.getSource());
  frame.defineUnset(
      op, frame.getSizes(op.getType(), op->getOperands().drop_front()));
  if (frame.getError())
    return;
  const View &made = frame.getView(op);
  int64_t kept = std::min(old.sizes[0], made.sizes[0]);
  made.slice(0, kept).copyFrom(old.slice(0, kept));
}

static void defineCopy(Frame &frame, Operation *op) {
  if (auto copy = frame.copy(op, frame.getView(op->getOperand(0)));
      succeeded(copy))
    frame.define(op->getResult(0), *copy);
}

static void runClone(Frame &frame, bufferization::CloneOp op) {
  defineCopy(frame, op);
}

static void runToBuffer(Frame &frame, bufferization::ToBufferOp op) {
  // `to_buffer(to_tensor(m))` is the memref `m` itself and not a copy, as it is
  // after upstream's folding. A write through the result must reach `m`.
  if (auto there = op.getTensor().getDefiningOp<bufferization::ToTensorOp>())
    return frame.define(op, frame.getView(there.getBuffer()));
  defineCopy(frame, op);
}

static void runCopy(Frame &frame, memref::CopyOp op) {
  const View &source = frame.getView(op.getSource());
  const View &target = frame.getView(op.getTarget());
  if (succeeded(frame.checkSizes(op, source.sizes, target.sizes)))
    target.copyFrom(source);
}

static void runTranspose(Frame &frame, memref::TransposeOp op) {
  Indices order;
  for (unsigned i : llvm::seq(op.getPermutation().getNumResults()))
    order.push_back(op.getPermutation().getDimPosition(i));
  frame.define(op, frame.getView(op.getIn()).permute(order));
}

static void runReinterpret(Frame &frame, memref::ReinterpretCastOp op) {
  defineIfInBuffer(frame, op,
                   {frame.getView(op.getSource()).buffer,
                    frame.getIndex(op.getMixedOffsets()[0]),
                    frame.getIndices(op.getMixedSizes()),
                    frame.getIndices(op.getMixedStrides())});
}

static void runView(Frame &frame, memref::ViewOp op) {
  const View &bytes = frame.getView(op.getSource());
  int64_t shift = frame.getIndex(op.getByteShift());
  if (shift < 0 || shift > bytes.sizes[0])
    return frame.fail(op, "the view runs out-of-bounds of its buffer");
  auto buffer =
      std::make_shared<Buffer>(op.getType().getElementType(), bytes.buffer,
                               bytes.offset + shift, bytes.sizes[0] - shift);
  defineIfInBuffer(
      frame, op,
      View::getRowMajor(buffer, frame.getSizes(op.getType(), op.getSizes())));
}

static void runMetadata(Frame &frame, memref::ExtractStridedMetadataOp op) {
  const View &source = frame.getView(op.getSource());
  // The base buffer is a memref of rank 0, and so has one element. An empty
  // source has no element for it to view, so a new one is allocated.
  FailureOr<View> base = source.buffer->size > 0
                             ? View::getRowMajor(source.buffer, {})
                             : frame.allocate(op, source.getElementType(), {});
  if (failed(base))
    return;
  frame[op.getBaseBuffer()].view = *base;
  frame[op.getOffset()].scalar = Scalar::index(source.offset);
  for (int64_t dim : llvm::seq(source.getRank())) {
    frame[op.getSizes()[dim]].scalar = Scalar::index(source.sizes[dim]);
    frame[op.getStrides()[dim]].scalar = Scalar::index(source.strides[dim]);
  }
}

static void runPointer(Frame &frame,
                       memref::ExtractAlignedPointerAsIndexOp op) {
  frame[op.getResult()].scalar = Scalar::index(llvm::bit_cast<int64_t>(
      frame.getView(op.getSource()).buffer->getAddress(0)));
}

static void runDistinct(Frame &frame, memref::DistinctObjectsOp op) {
  frame.set(op.getResults(), frame.get(op.getOperands()));
}

static void runDealloc(Frame &frame, bufferization::DeallocOp op) {
  for (auto [kept, isOwned] : llvm::zip(op.getRetained(), op.getResults())) {
    APInt &bit = frame[isOwned].scalar.bits = APInt(1, 0);
    for (auto [memref, owns] : llvm::zip(op.getMemrefs(), op.getConditions()))
      if (frame.getView(memref).buffer == frame.getView(kept).buffer)
        bit |= frame[owns].scalar.bits;
  }
}

Step translateMemRefOp(Translator &translator, Operation *op) {
  if (isa<memref::DeallocOp, memref::PrefetchOp,
          bufferization::DeallocTensorOp>(op))
    return [](Frame &) {};
  return dispatch(op, runAlloc<memref::AllocOp>, runAlloc<memref::AllocaOp>,
                  runRealloc, runClone, runToBuffer, runCopy, runTranspose,
                  runReinterpret, runView, runMetadata, runPointer, runDistinct,
                  runDealloc);
}

} // namespace mlir::pool::interpreter
