// Interprets the basic ops of the `vector` dialect. `importOps` has already
// lowered contractions, outer products, gathers and multi-reductions to simpler
// ops. A *lane* is one element of a vector. Frame.h defines *step* and *frame*.

#include "Reference/Interpreter/Translator.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pool::interpreter {

/// Sets `result` to a new vector whose lane at each position is
/// `make(position)`.
static void defineLanes(Frame &frame, Value result,
                        function_ref<Scalar(ArrayRef<int64_t>)> make) {
  FailureOr<View> lanes =
      frame.defineNew(result, cast<VectorType>(result.getType()).getShape());
  if (succeeded(lanes))
    for (ArrayRef<int64_t> position : Positions(lanes->sizes))
      lanes->store(position, make(position));
}

static void runBroadcast(Frame &frame, vector::BroadcastOp op) {
  const Datum &source = frame[op.getSource()];
  defineLanes(frame, op, [&](ArrayRef<int64_t> position) {
    Indices from(position.take_back(source.view.getRank()));
    for (auto [index, size] : llvm::zip_equal(from, source.view.sizes))
      index %= size;
    return source.view.buffer ? source.view.load(from) : source.scalar;
  });
}

static void runFromLanes(Frame &frame, vector::FromElementsOp op) {
  size_t next = 0;
  defineLanes(frame, op, [&](ArrayRef<int64_t>) {
    return frame[op.getElements()[next++]].scalar;
  });
}

static void runToLanes(Frame &frame, vector::ToElementsOp op) {
  for (OpResult result : op.getResults())
    frame[result].scalar =
        frame.getView(op.getSource()).buffer->load(result.getResultNumber());
}

static void runStep(Frame &frame, vector::StepOp op) {
  defineLanes(frame, op,
              [](ArrayRef<int64_t> lane) { return Scalar::index(lane[0]); });
}

static void defineMask(Frame &frame, Value mask, ArrayRef<int64_t> sizes) {
  defineLanes(frame, mask, [&](ArrayRef<int64_t> position) {
    return Scalar{APInt(1, position.empty()
                               ? sizes[0] > 0
                               : llvm::equal(position, sizes, std::less()))};
  });
}

static void runCreateMask(Frame &frame, vector::CreateMaskOp op) {
  defineMask(frame, op, frame.getIndices(op.getOperands()));
}

static void runConstantMask(Frame &frame, vector::ConstantMaskOp op) {
  defineMask(frame, op, op.getMaskDimSizes());
}

/// Returns the subvector of `whole` whose leading indices are `position`, as
/// `vector.extract` selects it. Fails the call if `position` is out of bounds.
static FailureOr<View> getSubvector(Frame &frame, Operation *op,
                                    const View &whole,
                                    ArrayRef<int64_t> position) {
  if (!whole.contains(position)) {
    frame.fail(op, "out-of-bounds access");
    return failure();
  }
  View part = whole.permute(
      llvm::to_vector(llvm::seq<int64_t>(position.size(), whole.getRank())));
  part.offset = whole.locate(position);
  return part;
}

static void runExtractLanes(Frame &frame, vector::ExtractOp op) {
  FailureOr<View> part = getSubvector(frame, op, frame.getView(op.getSource()),
                                      frame.getIndices(op.getMixedPosition()));
  if (failed(part))
    return;
  if (isa<VectorType>(op.getType()))
    frame.define(op, *part);
  else
    frame[op.getResult()].scalar = part->load({});
}

static void runInsertLanes(Frame &frame, vector::InsertOp op) {
  frame.define(op, frame.getView(op.getDest()));
  if (frame.getError())
    return;
  FailureOr<View> part = getSubvector(frame, op, frame.getView(op),
                                      frame.getIndices(op.getMixedPosition()));
  const Datum &value = frame[op.getValueToStore()];
  if (succeeded(part))
    value.view.buffer ? part->copyFrom(value.view) : part->fill(value.scalar);
}

static void runExtractSlice(Frame &frame, vector::ExtractStridedSliceOp op) {
  SmallVector<int64_t> offsets;
  op.getOffsets(offsets);
  frame.define(
      op,
      frame.getView(op.getSource()).slice(offsets, op.getType().getShape()));
}

static void runInsertStrided(Frame &frame, vector::InsertStridedSliceOp op) {
  frame.define(op, frame.getView(op.getDest()));
  if (frame.getError())
    return;
  const View &whole = frame.getView(op),
             &part = frame.getView(op.getValueToStore());
  View target{
      whole.buffer,
      whole.locate(extractFromIntegerArrayAttr<int64_t>(op.getOffsets())),
      part.sizes,
      Indices(ArrayRef(whole.strides).take_back(part.sizes.size()))};
  target.copyFrom(part);
}

static void runShapeCast(Frame &frame, vector::ShapeCastOp op) {
  frame.define(op, View::getRowMajor(frame.getView(op.getSource()).buffer,
                                     op.getType().getShape()));
}

static void runTransposeLanes(Frame &frame, vector::TransposeOp op) {
  frame.define(op, frame.getView(op.getVector()).permute(op.getPermutation()));
}

static void runShuffle(Frame &frame, vector::ShuffleOp op) {
  const View &first = frame.getView(op.getV1());
  const View &second = frame.getView(op.getV2());
  int64_t count = first.sizes.empty() ? 1 : first.sizes[0];
  defineLanes(frame, op, [&](ArrayRef<int64_t> position) {
    int64_t row = op.getMask()[position[0]];
    // A negative entry in the mask stands for poison.
    if (row < 0)
      return frame.getUndefined(first.getElementType());
    Indices from(position);
    from[0] = row < count ? row : row - count;
    from.truncate(first.getRank());
    return (row < count ? first : second).load(from);
  });
}

namespace {
/// Describes a vector load, store or transfer: which element of `array` each
/// lane reads or writes.
struct Access {
  Operation *op;
  View array;
  Indices origin;
  /// The permutation map, which says along which dimension of the array each
  /// dimension of the vector runs.
  AffineMap map;
  Value mask;
  /// Whether a lane that falls outside the array is skipped, as in a transfer
  /// op. If this is false, such a lane is an error.
  bool mayLeaveArray;

  /// Returns the position in the array that `lane` accesses, or nothing if the
  /// lane is masked off or out of bounds.
  std::optional<Indices> locate(Frame &frame, ArrayRef<int64_t> lane) const {
    Indices position = origin;
    Indices inMask;
    for (auto [index, expr] : llvm::zip_equal(lane, map.getResults()))
      if (auto dim = dyn_cast<AffineDimExpr>(expr))
        position[dim.getPosition()] += index;
    for (auto [dim, index] : llvm::enumerate(position))
      if (map.isFunctionOfDim(dim))
        inMask.push_back(index - origin[dim]);
    if (mask && !frame.getIndex(frame.getView(mask).load(inMask)))
      return std::nullopt;
    if (array.contains(position))
      return position;
    if (!mayLeaveArray)
      frame.fail(op, "out-of-bounds access");
    return std::nullopt;
  }
};
} // namespace

template <typename Op>
static Access describeAccess(Frame &frame, Op op, Value mask) {
  Indices origin = frame.getIndices(op.getIndices());
  auto transfer = dyn_cast<VectorTransferOpInterface>(*op);
  AffineMap map = transfer ? transfer.getPermutationMap()
                           : AffineMap::getMinorIdentityMap(
                                 origin.size(), op.getVectorType().getRank(),
                                 op.getContext());
  return {op, frame.getView(op.getBase()), origin, map, mask, bool(transfer)};
}

/// Runs the vector load that `access` describes. A lane that is masked off or
/// out of bounds takes its value from `others`, which is a padding scalar or a
/// pass-through vector.
static void loadLanes(Frame &frame, const Access &access, const Datum &others) {
  defineLanes(frame, access.op->getResult(0), [&](ArrayRef<int64_t> lane) {
    if (std::optional<Indices> position = access.locate(frame, lane))
      return access.array.load(*position);
    return others.view.buffer ? others.view.load(lane) : others.scalar;
  });
}

static void storeLanes(Frame &frame, const Access &access, Value vector) {
  const View &lanes = frame.getView(vector);
  for (ArrayRef<int64_t> lane : Positions(lanes.sizes))
    if (std::optional<Indices> position = access.locate(frame, lane))
      access.array.store(*position, lanes.load(lane));
}

static void runVectorLoad(Frame &frame, vector::LoadOp op) {
  Scalar zero{APInt::getZero(getBitWidth(op.getType().getElementType()))};
  loadLanes(frame, describeAccess(frame, op, {}), {zero, {}});
}

static void runMaskedLoad(Frame &frame, vector::MaskedLoadOp op) {
  loadLanes(frame, describeAccess(frame, op, op.getMask()),
            frame[op.getPassThru()]);
}

static void runRead(Frame &frame, vector::TransferReadOp op) {
  loadLanes(frame, describeAccess(frame, op, op.getMask()),
            frame[op.getPadding()]);
}

static void runVectorStore(Frame &frame, vector::StoreOp op) {
  storeLanes(frame, describeAccess(frame, op, {}), op.getValueToStore());
}

static void runMaskedStore(Frame &frame, vector::MaskedStoreOp op) {
  storeLanes(frame, describeAccess(frame, op, op.getMask()),
             op.getValueToStore());
}

static void runWrite(Frame &frame, vector::TransferWriteOp op) {
  Access access = describeAccess(frame, op, op.getMask());
  if (op.getResult()) {
    frame.define(op.getResult(), access.array);
    access.array = frame.getView(op.getResult());
  }
  if (!frame.getError())
    storeLanes(frame, access, op.getValueToStore());
}

static Step translateReduction(Translator &translator, vector::ReductionOp op) {
  // Each combining kind has the name of the `arith` op that it applies, except
  // that add, mul, and, or and xor lack the final "f" or "i".
  std::string name = stringifyEnum(op.getKind()).str();
  if (name.size() <= 3)
    name += isa<FloatType>(op.getType()) ? "f" : "i";
  ScalarFunction combine = translator.getCombiner(op, name, op.getType());
  return [=](Frame &frame) {
    const Buffer &lanes = *frame.getView(op->getOperand(0)).buffer;
    SmallVector<Scalar> terms;
    for (Value start : op->getOperands().drop_front())
      terms.push_back(frame[start].scalar);
    for (int64_t lane : llvm::seq(lanes.size))
      terms.push_back(lanes.load(lane));
    Scalar total = terms[0];
    for (const Scalar &term : llvm::drop_begin(terms))
      total = combine(frame, {total, term});
    frame[op->getResult(0)].scalar = total;
  };
}

Step translateVectorOp(Translator &translator, Operation *op) {
  if (auto reduction = dyn_cast<vector::ReductionOp>(op))
    return translateReduction(translator, reduction);
  return dispatch(op, runBroadcast, runFromLanes, runToLanes, runStep,
                  runCreateMask, runConstantMask, runExtractLanes,
                  runInsertLanes, runExtractSlice, runInsertStrided,
                  runShapeCast, runTransposeLanes, runShuffle, runVectorLoad,
                  runMaskedLoad, runRead, runVectorStore, runMaskedStore,
                  runWrite);
}

} // namespace mlir::pool::interpreter
