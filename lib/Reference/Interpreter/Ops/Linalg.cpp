// Interprets linalg ops. A structured op runs as the loop nest that defines it,
// with the loops in their written order. Frame.h defines *step*, *slot* and
// *frame*.

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "Reference/Interpreter/Bounds/Sum.h"
#include "Reference/Interpreter/Translator.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool::interpreter {

/// Evaluates one result of an indexing map: it takes the counters of all the
/// loops, and returns an index into one dimension of an operand.
using IndexFunction = std::function<int64_t(ArrayRef<int64_t>)>;

/// Returns a function that evaluates `expr`. It need not check for a division
/// by zero, because `importOps` has refused any divisor that is not a positive
/// constant.
static IndexFunction translateIndex(AffineExpr expr) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return [i = dim.getPosition()](ArrayRef<int64_t> x) { return x[i]; };
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return [value = constant.getValue()](ArrayRef<int64_t>) { return value; };
  auto binary = cast<AffineBinaryOpExpr>(expr);
  auto apply = [&](auto function) -> IndexFunction {
    return [function, lhs = translateIndex(binary.getLHS()),
            rhs = translateIndex(binary.getRHS())](ArrayRef<int64_t> x) {
      return static_cast<int64_t>(function(lhs(x), rhs(x)));
    };
  };
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return apply(std::plus<uint64_t>());
  case AffineExprKind::Mul:
    return apply(std::multiplies<uint64_t>());
  case AffineExprKind::Mod:
    return apply(llvm::mod<int64_t, int64_t>);
  case AffineExprKind::FloorDiv:
    return apply(llvm::divideFloorSigned<int64_t, int64_t>);
  default:
    return apply(llvm::divideCeilSigned<int64_t, int64_t>);
  }
}

/// If `op` reduces into `output` by a float sum, returns the term that each
/// iteration adds, and otherwise null. Such an output needs the error bound of
/// a whole sum, because a compiler may add the terms in any order.
static Value getSummedTerm(linalg::LinalgOp op, OpOperand &output) {
  Value old = op.getMatchingBlockArgument(&output);
  auto sum =
      op.getMatchingYieldValue(&output)->get().getDefiningOp<arith::AddFOp>();
  if (!sum || !old.hasOneUse() || *old.user_begin() != sum ||
      op.getMatchingIndexingMap(&output).isPermutation())
    return nullptr;
  return sum.getLhs() == old ? sum.getRhs() : sum.getLhs();
}

namespace {
class LoopNest {
public:
  LoopNest(Translator &translator, linalg::LinalgOp op);
  void operator()(Frame &frame) const;

private:
  struct Operand {
    Slot slot;
    AffineMap map;
    SmallVector<IndexFunction> indices;
    bool isRead;
    /// If this operand is an output that accumulates a float sum, the slot of
    /// the term that each iteration adds.
    std::optional<Slot> term;
  };

  FailureOr<Indices> countIterations(Frame &frame, ArrayRef<View> arrays) const;
  void runLoops(Frame &frame, ArrayRef<View> arrays,
                ArrayRef<int64_t> counts) const;

  Operation *op;
  size_t numLoops, numInputs;
  SmallVector<Operand> operands;
  /// For each `linalg.index` in the body, the slot of its result and the number
  /// of the loop whose counter it reads.
  SmallVector<std::pair<Slot, size_t>> counters;
};
} // namespace

LoopNest::LoopNest(Translator &translator, linalg::LinalgOp op)
    : op(op), numLoops(op.getNumLoops()), numInputs(op.getNumDpsInputs()) {
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    operands.push_back({translator.getSlot(operand.get()), map,
                        llvm::map_to_vector(map.getResults(), translateIndex),
                        op.payloadUsesValueFromOperand(&operand),
                        std::nullopt});
    if (Value term =
            op.isDpsInit(&operand) ? getSummedTerm(op, operand) : nullptr)
      operands.back().term = translator.getSlot(term);
  }
  for (auto index : op.getBlock()->getOps<linalg::IndexOp>())
    counters.emplace_back(translator.getSlot(index), index.getDim());
}

/// Returns the trip count of each loop. That is the size of any operand
/// dimension whose index is the loop's counter alone. Fails the call if two
/// such dimensions differ in size.
FailureOr<Indices> LoopNest::countIterations(Frame &frame,
                                             ArrayRef<View> arrays) const {
  Indices counts(numLoops, -1);
  for (auto [i, operand] : llvm::enumerate(operands))
    for (auto [dim, expr] : llvm::enumerate(operand.map.getResults())) {
      auto loop = dyn_cast<AffineDimExpr>(expr);
      if (!loop)
        continue;
      int64_t size = arrays[i].sizes[dim];
      int64_t &count = counts[loop.getPosition()];
      if (count >= 0 && count != size) {
        frame.fail(op, llvm::formatv("dimension #{0} of operand #{1} is "
                                     "incompatible with its loop: expected the "
                                     "size {2}, found {3}",
                                     dim, i, count, size));
        return failure();
      }
      count = size;
    }
  return counts;
}

void LoopNest::runLoops(Frame &frame, ArrayRef<View> arrays,
                        ArrayRef<int64_t> counts) const {
  const BlockCode &body = frame.getCode(op->getRegion(0).front());
  // `sums[i][place]` collects the terms that are added to one element of
  // operand `i`, for its error bound. It is used only for outputs that are
  // float sums.
  std::vector<std::vector<SumInOrder>> sums(operands.size());
  Indices position, places(operands.size());
  for (ArrayRef<int64_t> iteration : Positions(counts)) {
    for (auto [i, operand] : llvm::enumerate(operands)) {
      if (!arrays[i].buffer) {
        frame[body.arguments[i]].scalar = frame[operand.slot].scalar;
        continue;
      }
      position.clear();
      for (const IndexFunction &index : operand.indices)
        position.push_back(index(iteration));
      if (!arrays[i].contains(position))
        return frame.fail(op, "an indexing map reaches outside its operand");
      places[i] = arrays[i].locate(position);
      if (operand.isRead)
        frame[body.arguments[i]].scalar = arrays[i].buffer->load(places[i]);
    }
    for (auto [slot, loop] : counters)
      frame[slot].scalar = Scalar::index(iteration[loop]);
    if (failed(frame.run(body)))
      return;

    for (size_t i : llvm::seq(numInputs, operands.size())) {
      Buffer &output = *arrays[i].buffer;
      output.store(places[i], frame[body.yielded[i - numInputs]].scalar);
      if (!frame.boundsFor || !operands[i].term)
        continue;
      sums[i].resize(output.size);
      SumInOrder &sum = sums[i][places[i]];
      if (sum.isEmpty())
        sum.add(frame[body.arguments[i]].scalar, output.element);
      sum.add(frame[*operands[i].term].scalar, output.element);
    }
  }
  for (auto [array, elements] : llvm::zip_equal(arrays, sums))
    for (auto [place, sum] : llvm::enumerate(elements))
      if (!sum.isEmpty())
        array.buffer->setRange(
            static_cast<int64_t>(place),
            sum.getRange(Rounding(array.getElementType(), *frame.boundsFor)));
}

void LoopNest::operator()(Frame &frame) const {
  SmallVector<View> arrays;
  for (auto [i, operand] : llvm::enumerate(operands)) {
    FailureOr<View> array = i < numInputs
                                ? frame[operand.slot].view
                                : frame.defineOutput(op->getOpOperand(i));
    if (failed(array))
      return;
    arrays.push_back(*array);
  }
  FailureOr<Indices> counts = countIterations(frame, arrays);
  if (succeeded(counts) && !frame.skipsElements)
    runLoops(frame, arrays, *counts);
}

/// Calls `visit(position in packed, position in plain)` for each element of
/// `packed`, the tiled array of a `linalg.pack` or `linalg.unpack`. For the
/// padding of a partial tile, the second position lies outside `plain`.
template <typename Op>
static void
forEachPacked(Frame &frame, Op op, const View &packed, const View &plain,
              function_ref<void(ArrayRef<int64_t>, ArrayRef<int64_t>)> visit) {
  int64_t rank = plain.getRank();
  Indices order(op.getOuterDimsPerm());
  if (order.empty())
    order = llvm::to_vector<4>(llvm::seq(rank));
  Indices tiles = frame.getIndices(op.getMixedTiles());
  Indices tileOfDim(rank, 1);
  for (auto [dim, tile] : llvm::zip_equal(op.getInnerDimsPos(), tiles)) {
    if (tile <= 0)
      return frame.fail(op, "a tile size is not positive");
    tileOfDim[dim] = tile;
  }
  Indices sizes;
  for (int64_t dim : order)
    sizes.push_back(llvm::divideCeilSigned(plain.sizes[dim], tileOfDim[dim]));
  sizes.append(tiles);
  if (failed(frame.checkSizes(op, packed.sizes, sizes)))
    return;

  Indices inPlain(rank);
  for (ArrayRef<int64_t> position : Positions(sizes)) {
    for (auto [i, dim] : llvm::enumerate(order))
      inPlain[dim] = position[i] * tileOfDim[dim];
    for (auto [i, dim] : llvm::enumerate(op.getInnerDimsPos()))
      inPlain[dim] += position[rank + i];
    visit(position, inPlain);
  }
}

static void runPack(Frame &frame, linalg::PackOp op) {
  const View &plain = frame.getView(op.getSource());
  FailureOr<View> packed = frame.defineOutput(*op.getDpsInitOperand(0));
  if (failed(packed))
    return;
  forEachPacked(frame, op, *packed, plain, [&](auto to, auto from) {
    if (plain.contains(from))
      packed->store(to, plain.load(from));
    else if (op.getPaddingValue())
      packed->store(to, frame[op.getPaddingValue()].scalar);
    else
      frame.fail(op, "a tile is not full, and there is no padding value");
  });
}

static void runUnpack(Frame &frame, linalg::UnPackOp op) {
  const View &packed = frame.getView(op.getSource());
  FailureOr<View> plain = frame.defineOutput(*op.getDpsInitOperand(0));
  if (failed(plain))
    return;
  forEachPacked(frame, op, packed, *plain, [&](auto from, auto to) {
    if (plain->contains(to))
      plain->store(to, packed.load(from));
  });
}

Step translateLinalgOp(Translator &translator, Operation *op) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<VectorType>) ||
        llvm::any_of(structured.getIndexingMapsArray(),
                     [](AffineMap map) { return map.getNumSymbols() > 0; }))
      return translator.refuse(op, "it has a vector, or a symbol in a map");
    return LoopNest(translator, structured);
  }
  // `linalg.index` has nothing to do, because `LoopNest::runLoops` sets its
  // result before each iteration.
  if (isa<linalg::IndexOp>(op))
    return [](Frame &) {};
  return dispatch(op, runPack, runUnpack);
}

} // namespace mlir::pool::interpreter
