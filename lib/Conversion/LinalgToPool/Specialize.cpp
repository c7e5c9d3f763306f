// One generic to the named pooling op that means the same.

#include "pool/Conversion/LinalgToPool.h"

#include "Conversion/LinalgToPool/LinalgValues.h"
#include "Conversion/LinalgToPool/OverlapTest.h"
#include "Dialect/IR/Combiners.h"
#include "Dialect/Utils/Arrays.h"
#include "pool/Analysis/PoolingMatcher.h"

namespace mlir::pool {

using llvm::createStringError;

namespace {
enum class Function { Sum, Max, Min, MaxUnsigned, MinUnsigned };

struct NamedOp {
  Function function;
  int64_t spatialRank;
  bool channelsFirst;
  Operation *(*create)(IRBuilder &, ValueRange inputs, Value output,
                       Attribute strides, Attribute dilations);
};

/// The dimensions `first .. first + count` of the input, as a named op's
/// spatial ones.
struct Span {
  int64_t first, count;
};
} // namespace

template <typename OpT>
static Operation *create(IRBuilder &b, ValueRange inputs, Value output,
                         Attribute strides, Attribute dilations) {
  SmallVector<Type> results;
  if (isa<TensorType>(output.getType()))
    results.push_back(output.getType());
  return OpT::create(b, results, inputs, output, strides, dilations);
}

static constexpr NamedOp kNamedOps[] = {
    {Function::Sum, 1, true, create<linalg::PoolingNcwSumOp>},
    {Function::Sum, 2, true, create<linalg::PoolingNchwSumOp>},
    {Function::Max, 1, true, create<linalg::PoolingNcwMaxOp>},
    {Function::Max, 2, true, create<linalg::PoolingNchwMaxOp>},
    {Function::Sum, 1, false, create<linalg::PoolingNwcSumOp>},
    {Function::Sum, 2, false, create<linalg::PoolingNhwcSumOp>},
    {Function::Sum, 3, false, create<linalg::PoolingNdhwcSumOp>},
    {Function::Max, 1, false, create<linalg::PoolingNwcMaxOp>},
    {Function::Max, 2, false, create<linalg::PoolingNhwcMaxOp>},
    {Function::Max, 3, false, create<linalg::PoolingNdhwcMaxOp>},
    {Function::Min, 1, false, create<linalg::PoolingNwcMinOp>},
    {Function::Min, 2, false, create<linalg::PoolingNhwcMinOp>},
    {Function::Min, 3, false, create<linalg::PoolingNdhwcMinOp>},
    {Function::MaxUnsigned, 1, false, create<linalg::PoolingNwcMaxUnsignedOp>},
    {Function::MaxUnsigned, 2, false, create<linalg::PoolingNhwcMaxUnsignedOp>},
    {Function::MinUnsigned, 1, false, create<linalg::PoolingNwcMinUnsignedOp>},
    {Function::MinUnsigned, 2, false, create<linalg::PoolingNhwcMinUnsignedOp>},
};

/// Whether a named op, whose cast has the signedness of its function, makes
/// this tap.
static bool hasNamedCast(const PoolingDescription &pooling, bool isUnsigned) {
  Operation *cast = pooling.cast;
  if (!cast)
    return isa<BlockArgument>(pooling.tap);
  if (auto truncation = dyn_cast<arith::TruncFOp>(cast))
    return !truncation.getRoundingmode();
  return isa<arith::TruncIOp, arith::ExtFOp>(cast) ||
         (isUnsigned
              ? isa<arith::ExtUIOp, arith::FPToUIOp>(cast)
              : isa<arith::ExtSIOp, arith::SIToFPOp, arith::FPToSIOp>(cast));
}

static llvm::Expected<Function> getFunction(const PoolingDescription &pooling) {
  Combiner kind = pooling.combiner.kind;
  if (ignoresNaN(kind) || pooling.combiner.skipsNaNTaps ||
      pooling.combiner.ties)
    return createStringError("no named op treats NaN and zeros as it does");
  bool isUnsigned = kind == Combiner::MaxUI || kind == Combiner::MinUI;
  if (!hasNamedCast(pooling, isUnsigned))
    return createStringError(
        "no named op makes its taps from the input as it does");
  if (isSum(kind))
    return Function::Sum;
  if (isUnsigned)
    return isMax(kind) ? Function::MaxUnsigned : Function::MinUnsigned;
  return isMax(kind) ? Function::Max : Function::Min;
}

/// The shortest span of dimensions that holds all that are pooled. Windows of
/// one tap count only where there is room for them, so that a named op keeps
/// its name.
static Span findSpatialDims(linalg::GenericOp op,
                            const PoolingDescription &pooling) {
  SmallVector<int64_t> loops = op.getStaticLoopRanges();
  ArrayRef<int64_t> inputs = op.getShape(pooling.input);
  ArrayRef<int64_t> outputs = op.getShape(op.getDpsInitOperand(0));
  auto getSpan = [&](bool withUnitWindows) {
    SmallVector<int64_t> dims;
    for (auto [dim, axis] : llvm::enumerate(pooling.axes)) {
      bool isUnit = axis.outputDim && axis.windowLoop &&
                    loops[*axis.windowLoop] == 1 && axis.stride == 1 &&
                    ShapedType::isStatic(inputs[dim]) &&
                    inputs[dim] == outputs[*axis.outputDim];
      if (!axis.passesThrough() && (withUnitWindows || !isUnit))
        dims.push_back(static_cast<int64_t>(dim));
    }
    return dims.empty() ? Span{0, 1}
                        : Span{dims.front(), dims.back() - dims.front() + 1};
  };
  Span all = getSpan(/*withUnitWindows=*/true);
  return all.count <= 3 ? all : getSpan(/*withUnitWindows=*/false);
}

/// The generic's own window operand if it has the named op's form, or else
/// null.
static Value findWindow(linalg::GenericOp op, ArrayRef<PoolingAxis> spatial) {
  for (OpOperand *operand : op.getDpsInputOperands())
    if (op.getMatchingBlockArgument(operand).use_empty() &&
        llvm::equal(op.getMatchingIndexingMap(operand).getResults(), spatial,
                    [&](AffineExpr index, const PoolingAxis &axis) {
                      return axis.windowLoop &&
                             index == getAffineDimExpr(*axis.windowLoop,
                                                       op.getContext());
                    }))
      return operand->get();
  return {};
}

/// Whether `op` orders its loops as the named ops do: first those over the
/// output, then those over the window, each in the order of the dimensions.
static bool hasNamedLoopOrder(linalg::GenericOp op,
                              const PoolingDescription &pooling) {
  SmallVector<unsigned> loops;
  AffineMap outputMap = op.getIndexingMapsArray().back();
  for (unsigned dim : llvm::seq(outputMap.getNumResults()))
    loops.push_back(outputMap.getDimPosition(dim));
  for (const PoolingAxis &axis : pooling.axes)
    if (axis.windowLoop)
      loops.push_back(*axis.windowLoop);
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  llvm::erase_if(loops, [&](unsigned loop) { return sizes[loop] == 1; });
  return llvm::is_sorted(loops);
}

static Operation *createNamedOp(IRBuilder &b, linalg::GenericOp op,
                                const NamedOp &named,
                                ArrayRef<PoolingAxis> spatial, Value input,
                                Value output) {
  SmallVector<int64_t> strides, dilations;
  for (const PoolingAxis &axis : spatial) {
    strides.push_back(axis.stride);
    dilations.push_back(axis.dilation);
  }
  Value window = findWindow(op, spatial);
  Value allocation;
  if (!window) {
    Extents sizes;
    for (const PoolingAxis &axis : spatial)
      sizes.push_back(axis.windowLoop ? getLoopSize(b, op, *axis.windowLoop)
                                      : 1);
    Type element = getElementTypeOrSelf(output);
    if (op.hasPureBufferSemantics())
      window = allocation =
          memref::AllocOp::create(b, getFoldResults(b, sizes), element);
    else
      window = createEmpty(b, sizes, element);
  }
  Operation *made =
      named.create(b, {input, window}, output, b.getI64TensorAttr(strides),
                   b.getI64TensorAttr(dilations));
  for (NamedAttribute attribute : op->getDiscardableAttrs())
    if (attribute.getName() !=
        linalg::LinalgDialect::kMemoizedIndexingMapsAttrName)
      made->setDiscardableAttr(attribute.getName(), attribute.getValue());
  if (allocation)
    memref::DeallocOp::create(b, allocation);
  return made;
}

llvm::Expected<linalg::LinalgOp> specializePooling(RewriterBase &rewriter,
                                                   linalg::GenericOp op) {
  llvm::Expected<PoolingDescription> pooling = matchPooling(op);
  if (!pooling)
    return pooling.takeError();
  llvm::Expected<Function> function = getFunction(*pooling);
  if (!function)
    return function.takeError();
  unsigned nextOutputDim = 0;
  bool slides = op.getNumDpsInputs() > 1;
  for (const PoolingAxis &axis : pooling->axes) {
    if (axis.offset != 0 ||
        (axis.outputDim && axis.outputDim != nextOutputDim++))
      return createStringError("no named op skips or transposes its input");
    slides |= axis.outputDim && !axis.passesThrough();
  }
  if (!slides)
    return createStringError("it is a plain reduction");

  Span span = findSpatialDims(op, *pooling);
  int64_t trailing =
      static_cast<int64_t>(pooling->axes.size()) - span.first - span.count;
  const NamedOp *named =
      llvm::find_if(kNamedOps, [&](const NamedOp &candidate) {
        return candidate.function == *function &&
               candidate.spatialRank == span.count &&
               (!candidate.channelsFirst || (span.first >= 2 && trailing == 0));
      });
  if (named == std::end(kNamedOps))
    return createStringError("no named op pools " + Twine(span.count) +
                             " dimensions in that way");

  ArrayRef<PoolingAxis> spatial =
      ArrayRef(pooling->axes).slice(span.first, span.count);
  auto regroup = [&](bool isOutput) {
    Regrouping regrouping;
    regrouping.groups = named->channelsFirst
                            ? SmallVector<int64_t>{span.first - 1, 1}
                            : SmallVector<int64_t>{span.first};
    for (const PoolingAxis &axis : spatial)
      regrouping.groups.push_back(isOutput && !axis.outputDim ? 0 : 1);
    if (!named->channelsFirst)
      regrouping.groups.push_back(trailing);
    return regrouping;
  };
  Regrouping ofInput = regroup(false), ofOutput = regroup(true);
  Value input = pooling->input->get(), output = op.getOutputs().front();
  if (!ofInput.isPossibleOn(input) || !ofOutput.isPossibleOn(output))
    return createStringError("its operands cannot be reshaped for a named op");

  if (!hasNamedLoopOrder(op, *pooling))
    moveUnderOverlapTest(rewriter, op, *pooling);
  IRBuilder b(op.getLoc(), op, rewriter.getListener());
  Value namedInput = ofInput.apply(b, input);
  Operation *made = createNamedOp(b, op, *named, spatial, namedInput,
                                  ofOutput.apply(b, output));
  rewriter.replaceOp(op,
                     llvm::map_to_vector(made->getResults(), [&](Value result) {
                       return ofOutput.undo(b, result, output);
                     }));
  return cast<linalg::LinalgOp>(made);
}

} // namespace mlir::pool
