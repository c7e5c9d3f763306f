// There are many ways to spell a bin's bounds, so this runs the index
// arithmetic for each output and tap of an axis, and compares the taps that it
// reads with the bins.

#include "Conversion/LinalgToPool/Gathers.h"

#include "Analysis/CombinerMatcher.h"
#include "Conversion/LinalgToPool/LinalgValues.h"
#include "Dialect/IR/Combiners.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/IR/Matchers.h"
#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// The most pairs of an output and a tap that are tried on one axis.
static constexpr int64_t kMaxTrials = 1 << 14;

namespace {
/// A tap that is `extract` where all `conditions` hold, and otherwise has no
/// effect.
struct MaskedRead {
  tensor::ExtractOp extract;
  SmallVector<Value> conditions;
};
} // namespace

static std::optional<MaskedRead> matchMaskedRead(const CombinedTap &combined,
                                                 Value destination) {
  // Adding a positive zero has no effect on a sum that starts from one.
  TypedAttr identity =
      getIdentity(combined.combiner.kind, combined.tap.getType());
  OpFoldResult initial = getUniformElement(destination);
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

static SmallVector<unsigned> getLoops(linalg::GenericOp op, Value value) {
  SetVector<unsigned> loops;
  walkSources(value, op.getBlock(), [&](Value source) {
    if (auto index = source.getDefiningOp<linalg::IndexOp>();
        index && index->getParentOp() == op)
      loops.insert(index.getDim());
    return true;
  });
  return llvm::to_vector(loops);
}

/// Whether, on dimension `dim`, `read` visits the bins of `axis` and nothing
/// else as `windowLoop` runs. Without that loop, each bin is one tap.
static bool readsBins(linalg::GenericOp op, const MaskedRead &read,
                      unsigned dim, std::optional<unsigned> windowLoop,
                      const AxisGeometry &axis) {
  auto isOwn = [&](unsigned loop) { return loop == dim || loop == windowLoop; };
  auto conditions =
      llvm::filter_to_vector(read.conditions, [&](Value condition) {
        return llvm::any_of(getLoops(op, condition), isOwn);
      });
  int64_t taps = windowLoop ? op.getStaticLoopRanges()[*windowLoop] : 1;
  int64_t outputs = axis.output.constantOr(0);
  if (taps > kMaxTrials / outputs)
    return false;

  Builder b(op);
  for (int64_t output : llvm::seq(outputs)) {
    int64_t next = axis.getStart(output).constantOr(0);
    int64_t end = next + axis.getTapsInInput(output).end.constantOr(0);
    for (int64_t tap : llvm::seq(taps)) {
      DenseMap<Value, Attribute> known;
      for (auto index : op.getBlock()->getOps<linalg::IndexOp>())
        if (isOwn(index.getDim()))
          known[index] = b.getIndexAttr(index.getDim() == dim ? output : tap);
      auto run = [&](Value value) {
        return dyn_cast_if_present<IntegerAttr>(
            evaluate(value, op.getBlock(), known));
      };
      SmallVector<IntegerAttr> holds = llvm::map_to_vector(conditions, run);
      if (llvm::is_contained(holds, nullptr))
        return false;
      if (llvm::any_of(holds,
                       [](IntegerAttr x) { return x.getValue().isZero(); }))
        continue;
      if (run(tensor::ExtractOp(read.extract).getIndices()[dim]) !=
          b.getIndexAttr(next++))
        return false;
    }
    if (next != end)
      return false;
  }
  return true;
}

static std::optional<Geometry> matchBins(linalg::GenericOp op, MaskedRead read,
                                         ShapedType input) {
  auto output = cast<ShapedType>(op.getResult(0).getType());
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  llvm::SmallBitVector used(op.getNumLoops());
  used.set(0, output.getRank());
  Geometry geometry;
  for (auto [dim, index] : llvm::enumerate(read.extract.getIndices())) {
    SmallVector<unsigned> loops = getLoops(op, index);
    llvm::erase(loops, dim);
    auto loop = index.getDefiningOp<linalg::IndexOp>();
    bool isPlain =
        loop ? loop.getDim() == dim : isZeroInteger(index) && sizes[dim] == 1;
    if (isPlain && input.getDimSize(dim) == sizes[dim] &&
        llvm::none_of(read.conditions, [&, own = dim](Value condition) {
          return llvm::is_contained(getLoops(op, condition), own);
        }))
      continue;
    std::optional<unsigned> windowLoop;
    if (!loops.empty())
      windowLoop = loops.front();
    auto axis = AxisGeometry::getBins(input.getDimSize(dim), sizes[dim]);
    if ((windowLoop && used.test(*windowLoop)) ||
        !readsBins(op, read, dim, windowLoop, axis))
      return std::nullopt;
    if (windowLoop)
      used.set(*windowLoop);
    geometry.dims.push_back(static_cast<int64_t>(dim));
    geometry.axes.push_back(axis);
  }

  auto isIdle = [&](unsigned loop) { return !used.test(loop); };
  bool checkedAll = llvm::all_of(read.conditions, [&](Value condition) {
    SmallVector<unsigned> loops = getLoops(op, condition);
    return !loops.empty() && llvm::none_of(loops, isIdle);
  });
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    checkedAll &= !isIdle(loop) || sizes[loop] == 1;
  return checkedAll && !geometry.dims.empty() && geometry.dims.size() <= 8
             ? std::optional(geometry)
             : std::nullopt;
}

/// Whether the result numbered `number`, such as the sizes of the bins, is a
/// function of its own position alone.
static bool isPositional(linalg::GenericOp op, unsigned number) {
  AffineMap map = op.getIndexingMapMatchingResult(op->getResult(number));
  Value yielded = op.getBlock()->getTerminator()->getOperand(number);
  return map.isProjectedPermutation() &&
         llvm::all_of(
             getLoops(op, yielded),
             [&](unsigned loop) { return map.isFunctionOfDim(loop); }) &&
         llvm::none_of(op.getBlock()->getArguments(), [&](Value argument) {
           return dependsOn(yielded, argument, op.getBlock());
         });
}

/// Computes such a result without the loops that it does not depend on.
static Value splitOff(IRBuilder &b, linalg::GenericOp op, unsigned number) {
  AffineMap map = op.getIndexingMapMatchingResult(op->getResult(number));
  Value destination = op.getOutputs()[number];
  auto build = [&](ValueRange) -> SmallVector<Value> {
    IRMapping mapping;
    for (auto index : op.getBlock()->getOps<linalg::IndexOp>())
      if (std::optional<unsigned> dim =
              map.getResultPosition(b.getAffineDimExpr(index.getDim())))
        mapping.map(index.getResult(),
                    linalg::IndexOp::create(b, *dim).getResult());
    return {cloneComputation(b,
                             op.getBlock()->getTerminator()->getOperand(number),
                             op.getBlock(), mapping)};
  };
  return emitElementwise(b, {}, destination, build)[0];
}

ReduceWindowOp convertBins(RewriterBase &rewriter, linalg::GenericOp op) {
  if (!op.hasPureTensorSemantics() || op.getNumResults() == 0 ||
      !isMemoryEffectFree(op) ||
      llvm::any_of(*op.getBlock(),
                   [](Operation &inner) {
                     return inner.getNumRegions() ||
                            !isMemoryEffectFree(&inner);
                   }) ||
      llvm::any_of(op.getStaticLoopRanges(),
                   [](int64_t size) { return size < 1; }) ||
      !llvm::all_of(llvm::seq(1U, op.getNumResults()),
                    [&](unsigned i) { return isPositional(op, i); }))
    return {};
  Value destination = op.getOutputs().front();
  auto type = cast<ShapedType>(destination.getType());
  if (!isCoreType(type.getElementType()) ||
      op.getIndexingMapMatchingResult(op->getResult(0)) !=
          AffineMap::getMultiDimIdentityMap(op.getNumLoops(), op.getContext())
              .getMajorSubMap(type.getRank()))
    return {};
  std::optional<CombinedTap> combined = llvm::expectedToOptional(
      matchCombiner(op.getBlock()->getTerminator()->getOperand(0),
                    op.getRegionOutputArgs().front(), op.getBlock()));
  if (!combined || combined->combiner.ties || combined->combiner.skipsNaNTaps)
    return {};
  std::optional<MaskedRead> read = matchMaskedRead(*combined, destination);
  if (!read)
    return {};

  // A pad at the end only keeps the masked reads inside the tensor.
  Value input = read->extract.getTensor();
  if (auto pad = input.getDefiningOp<tensor::PadOp>();
      pad && pad.hasZeroLowPad())
    input = pad.getSource();
  auto inputType = cast<ShapedType>(input.getType());
  if (input.getParentBlock() == op.getBlock() || !inputType.hasStaticShape() ||
      inputType.getRank() != type.getRank() ||
      llvm::any_of(inputType.getShape(),
                   [](int64_t size) { return size < 1 || size > kMaxExtent; }))
    return {};
  std::optional<Geometry> geometry = matchBins(op, *read, inputType);
  if (!geometry)
    return {};

  IRBuilder b(op.getLoc(), op);
  auto core =
      ReduceWindowOp::create(b, combined->combiner.kind, input, destination);
  core.setGeometry(*geometry);
  core.setAccumulate(true);
  op.getResult(0).replaceAllUsesWith(core.getResult(0));
  for (unsigned number : llvm::seq(1U, op.getNumResults()))
    op.getResult(number).replaceAllUsesWith(splitOff(b, op, number));
  Operation *source = read->extract.getTensor().getDefiningOp();
  rewriter.eraseOp(op);
  eraseIfDead(rewriter, source);
  return core;
}

} // namespace mlir::pool
