// Recognizes adaptive pooling as torch-mlir writes it: a generic that runs over
// the largest bin, computes its own indices, and masks the taps that lie
// outside the current bin.
//
//   old + (index < end of the bin ? input[index] : 0)
//
// The bounds of a bin can be written in many ways. So the matcher evaluates the
// index arithmetic for each output and each tap of a dimension, and compares
// the elements that are read with the bins.

#include "Analysis/FormMatchers.h"

#include "Analysis/CombinerMatcher.h"
#include "Analysis/UniformElement.h"
#include "Dialect/IR/Combiners.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "pool/Dialect/IR/Geometry.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

using llvm::createStringError;
using llvm::Error;

/// The most pairs of an output and a tap that are evaluated for one dimension.
/// This bounds the compile time.
static constexpr int64_t kMaxEvaluations = 1 << 14;

namespace {
/// A tap that is the result of `extract` where all `conditions` hold. Elsewhere
/// it is a value that leaves the accumulator unchanged.
struct MaskedRead {
  tensor::ExtractOp extract;
  SmallVector<Value> conditions;
};

/// The two loops of a generic that walk over one pooled dimension.
struct BinLoops {
  /// The loop over the bins. Its number is also that of the dimension.
  unsigned output;
  /// The loop over the taps of a bin. Without it, each bin has one tap.
  std::optional<unsigned> window;

  bool contains(unsigned loop) const {
    return loop == output || loop == window;
  }
};
} // namespace

/// Looks through the selects that mask the tap of `combined`.
static std::optional<MaskedRead> matchMaskedRead(const CombinedTap &combined,
                                                 Value destination) {
  TypedAttr identity =
      getIdentity(combined.combiner.kind, combined.tap.getType());
  OpFoldResult initial = getUniformElement(destination);
  // The identity of a float sum is -0. Adding +0 changes only a sum that is -0,
  // and a sum that starts from +0 never is.
  auto isNeutral = [&](Value value) {
    OpFoldResult constant = getAsOpFoldResult(value);
    return constant == OpFoldResult(identity) ||
           (isSum(combined.combiner.kind) &&
            matchPattern(value, m_PosZeroFloat()) && constant == initial);
  };
  MaskedRead read;
  Value tap = combined.tap;
  while (auto select = tap.getDefiningOp<arith::SelectOp>()) {
    if (!isNeutral(select.getFalseValue()))
      return std::nullopt;
    read.conditions.push_back(select.getCondition());
    tap = select.getTrueValue();
  }
  read.extract = tap.getDefiningOp<tensor::ExtractOp>();
  return read.extract ? std::optional(read) : std::nullopt;
}

/// The loops of `op` whose `linalg.index` flows into `value`.
static SmallVector<unsigned> getLoopsUsedBy(linalg::GenericOp op, Value value) {
  SetVector<unsigned> loops;
  walkSources(value, op.getBlock(), [&](Value source) {
    if (auto index = source.getDefiningOp<linalg::IndexOp>();
        index && index->getParentOp() == op)
      loops.insert(index.getDim());
    return true;
  });
  return llvm::to_vector(loops);
}

/// The conditions of `read` that depend on one of `loops`.
static SmallVector<Value>
getConditionsOn(linalg::GenericOp op, const MaskedRead &read, BinLoops loops) {
  return llvm::filter_to_vector(read.conditions, [&](Value condition) {
    return llvm::any_of(getLoopsUsedBy(op, condition),
                        [&](unsigned loop) { return loops.contains(loop); });
  });
}

/// The values of `index` for one `output`, at each tap for which all
/// `conditions` hold. Fails if these depend on anything but `loops`.
static FailureOr<SmallVector<int64_t>>
listIndicesRead(linalg::GenericOp op, Value index, ArrayRef<Value> conditions,
                BinLoops loops, int64_t output, int64_t taps) {
  Builder b(op);
  SmallVector<int64_t> indices;
  for (int64_t tap : llvm::seq(taps)) {
    DenseMap<Value, Attribute> known;
    for (auto loop : op.getBlock()->getOps<linalg::IndexOp>())
      if (loops.contains(loop.getDim()))
        known[loop] =
            b.getIndexAttr(loop.getDim() == loops.output ? output : tap);
    auto fold = [&](Value value) {
      return dyn_cast_if_present<IntegerAttr>(
          evaluate(value, op.getBlock(), known));
    };
    SmallVector<IntegerAttr> mask = llvm::map_to_vector(conditions, fold);
    if (llvm::is_contained(mask, nullptr))
      return failure();
    if (llvm::any_of(mask, [](IntegerAttr x) { return x.getValue().isZero(); }))
      continue;
    IntegerAttr folded = fold(index);
    if (!folded)
      return failure();
    indices.push_back(folded.getInt());
  }
  return indices;
}

/// Checks that on one dimension, which has `inputSize` elements, each output
/// reads every element of its bin once and nothing else.
static Error checkReadsBins(linalg::GenericOp op, MaskedRead read,
                            BinLoops loops, int64_t inputSize) {
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  int64_t outputs = sizes[loops.output];
  int64_t taps = loops.window ? sizes[*loops.window] : 1;
  if (taps > kMaxEvaluations / outputs)
    return createStringError(llvm::formatv(
        "it has too many bins and taps on dimension {0} to check each one",
        loops.output));

  auto axis = AxisGeometry::getBins(inputSize, outputs);
  Value index = read.extract.getIndices()[loops.output];
  SmallVector<Value> conditions = getConditionsOn(op, read, loops);
  for (int64_t output : llvm::seq(outputs)) {
    int64_t begin = axis.getStart(output).constantOr(0);
    int64_t end = begin + axis.getTapsInInput(output).end.constantOr(0);
    FailureOr<SmallVector<int64_t>> indices =
        listIndicesRead(op, index, conditions, loops, output, taps);
    if (failed(indices) || !llvm::equal(*indices, llvm::seq(begin, end)))
      return createStringError(
          llvm::formatv("the elements that it reads on dimension {0} are not "
                        "the bins of an adaptive pooling",
                        loops.output));
  }
  return Error::success();
}

/// Whether each output reads its own position on `dim`, as it does on a batch
/// or a channel dimension.
static bool passesThrough(linalg::GenericOp op, MaskedRead read, unsigned dim,
                          int64_t inputSize) {
  int64_t outputSize = op.getStaticLoopRanges()[dim];
  Value index = read.extract.getIndices()[dim];
  auto loop = index.getDefiningOp<linalg::IndexOp>();
  bool isOwnPosition =
      loop ? loop.getDim() == dim : isZeroInteger(index) && outputSize == 1;
  return isOwnPosition && inputSize == outputSize &&
         getConditionsOn(op, read, {dim, std::nullopt}).empty();
}

/// Refuses a loop or a condition that no dimension has accounted for, since it
/// could repeat or skip taps.
static Error checkNothingIsLeftOver(linalg::GenericOp op,
                                    const MaskedRead &read,
                                    const llvm::SmallBitVector &usedLoops) {
  auto isUsed = [&](unsigned loop) { return usedLoops.test(loop); };
  for (Value condition : read.conditions) {
    SmallVector<unsigned> loops = getLoopsUsedBy(op, condition);
    if (loops.empty() || !llvm::all_of(loops, isUsed))
      return createStringError(
          "it masks taps by a condition other than the bounds of a bin");
  }
  for (auto [loop, size] : llvm::enumerate(op.getStaticLoopRanges()))
    if (!isUsed(loop) && size != 1)
      return createStringError("one of its loops does not index the input, so "
                               "it reads the same elements repeatedly");
  return Error::success();
}

/// Returns the dimensions of `input` that `read` cuts into bins.
static llvm::Expected<SmallVector<int64_t, 3>>
matchBinnedDims(linalg::GenericOp op, MaskedRead read, ShapedType input) {
  llvm::SmallBitVector usedLoops(op.getNumLoops());
  usedLoops.set(0, input.getRank());
  SmallVector<int64_t, 3> dims;
  for (unsigned dim : llvm::seq<unsigned>(input.getRank())) {
    if (passesThrough(op, read, dim, input.getDimSize(dim)))
      continue;
    SmallVector<unsigned> otherLoops =
        getLoopsUsedBy(op, read.extract.getIndices()[dim]);
    llvm::erase(otherLoops, dim);
    BinLoops loops{dim, std::nullopt};
    if (!otherLoops.empty()) {
      loops.window = otherLoops.front();
      if (usedLoops.test(*loops.window))
        return createStringError(
            "one loop indexes two dimensions of the input");
      usedLoops.set(*loops.window);
    }
    if (Error error = checkReadsBins(op, read, loops, input.getDimSize(dim)))
      return error;
    dims.push_back(dim);
  }
  if (Error error = checkNothingIsLeftOver(op, read, usedLoops))
    return error;
  if (dims.empty() || dims.size() > kMaxPooledDims)
    return createStringError(llvm::formatv(
        "it does not pool from 1 to {0} dimensions", kMaxPooledDims));
  return dims;
}

/// Whether each element of `result` is a function of its own position alone.
static bool dependsOnlyOnPosition(linalg::GenericOp op, OpResult result) {
  AffineMap map = op.getIndexingMapMatchingResult(result);
  Block *body = op.getBlock();
  Value yielded = body->getTerminator()->getOperand(result.getResultNumber());
  return map.isProjectedPermutation() &&
         llvm::all_of(
             getLoopsUsedBy(op, yielded),
             [&](unsigned loop) { return map.isFunctionOfDim(loop); }) &&
         llvm::none_of(body->getArguments(), [&](Value argument) {
           return dependsOn(yielded, argument, body);
         });
}

/// Checks that the first result of `op` can come from a `pool.reduce_window`,
/// and that the others can be computed without it.
static Error checkBinsResults(linalg::GenericOp op) {
  for (OpResult result : op->getResults().drop_front())
    if (!dependsOnlyOnPosition(op, result))
      return createStringError(
          "it has a second result that depends on more than its own position");
  auto type = cast<ShapedType>(op->getResult(0).getType());
  if (!isCoreType(type.getElementType()))
    return createStringError(llvm::formatv(
        "the pool dialect has no pooling of {0}", type.getElementType()));
  if (op.getIndexingMapMatchingResult(op->getResult(0)) !=
      AffineMap::getMultiDimIdentityMap(op.getNumLoops(), op.getContext())
          .getMajorSubMap(type.getRank()))
    return createStringError("it reads with tensor.extract, and its outermost "
                             "loops are not the dimensions of its output");
  return Error::success();
}

/// Whether `input` comes from outside `op`, and can be cut into bins.
static bool isBinsInput(linalg::GenericOp op, Value input) {
  auto type = cast<ShapedType>(input.getType());
  return input.getParentBlock() != op.getBlock() &&
         type.getRank() == op.getRank(op.getDpsInitOperand(0)) &&
         llvm::all_of(type.getShape(), [](int64_t size) {
           return size >= 1 && size <= kMaxExtent;
         });
}

llvm::Expected<BinsDescription> matchBins(linalg::GenericOp op) {
  if (Error error = checkIsStaticOnTensors(op))
    return error;
  if (Error error = checkBodyIsPure(op))
    return error;
  if (Error error = checkBinsResults(op))
    return error;
  llvm::Expected<CombinedTap> combined = matchCombiner(op);
  if (!combined)
    return combined.takeError();
  if (combined->combiner.ties || combined->combiner.skipsNaNTaps)
    return createStringError("it reads with tensor.extract, and has its own "
                             "rule for NaN or for the sign of zero");
  std::optional<MaskedRead> read =
      matchMaskedRead(*combined, op.getOutputs().front());
  if (!read)
    return createStringError(
        "the value that each step accumulates is not the result of a "
        "tensor.extract, or is masked with a value that changes the result");

  BinsDescription bins;
  bins.combiner = combined->combiner.kind;
  bins.input = read->extract.getTensor();
  // torch-mlir pads the end of the input, to keep masked reads in bounds.
  if (auto pad = bins.input.getDefiningOp<tensor::PadOp>();
      pad && pad.hasZeroLowPad()) {
    bins.pad = pad;
    bins.input = pad.getSource();
  }
  if (!isBinsInput(op, bins.input))
    return createStringError("the tensor that it reads with tensor.extract "
                             "needs static sizes and the rank of the output");
  llvm::Expected<SmallVector<int64_t, 3>> dims =
      matchBinnedDims(op, *read, cast<ShapedType>(bins.input.getType()));
  if (!dims)
    return dims.takeError();
  bins.dims = *dims;
  return bins;
}

} // namespace mlir::pool
