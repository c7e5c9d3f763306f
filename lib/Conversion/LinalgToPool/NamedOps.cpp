// Chooses the named op for a pooling by its function, by the number of its
// spatial dimensions, and by the place of its channels.

#include "Conversion/LinalgToPool/NamedOps.h"

#include "Dialect/IR/Combiners.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::pool {

using llvm::createStringError;

namespace {
/// The function that a named op computes, which is the end of its name.
enum class Fn { Sum, Max, Min, MaxUnsigned, MinUnsigned };

struct NamedOp {
  Fn function;
  int64_t spatialRank;
  bool channelsFirst;
  NamedOpFactory create;
};

/// A run of adjacent dimensions of the input.
struct DimRange {
  int64_t first, count;
};
} // namespace

template <typename OpT>
static linalg::LinalgOp createNamed(IRBuilder &b, ValueRange inputs,
                                    Value output, Attribute strides,
                                    Attribute dilations) {
  SmallVector<Type> results;
  if (isa<TensorType>(output.getType()))
    results.push_back(output.getType());
  return OpT::create(b, results, inputs, output, strides, dilations);
}

static constexpr bool kChannelsFirst = true, kChannelsLast = false;
static constexpr int64_t kMaxNamedSpatialRank = 3;

/// The first entry that fits is taken. Any pooling can be reshaped to channels
/// last, so the ops with channels first come before the others.
static constexpr NamedOp kNamedOps[] = {
    {Fn::Sum, 1, kChannelsFirst, createNamed<linalg::PoolingNcwSumOp>},
    {Fn::Sum, 2, kChannelsFirst, createNamed<linalg::PoolingNchwSumOp>},
    {Fn::Max, 1, kChannelsFirst, createNamed<linalg::PoolingNcwMaxOp>},
    {Fn::Max, 2, kChannelsFirst, createNamed<linalg::PoolingNchwMaxOp>},
    {Fn::Sum, 1, kChannelsLast, createNamed<linalg::PoolingNwcSumOp>},
    {Fn::Sum, 2, kChannelsLast, createNamed<linalg::PoolingNhwcSumOp>},
    {Fn::Sum, 3, kChannelsLast, createNamed<linalg::PoolingNdhwcSumOp>},
    {Fn::Max, 1, kChannelsLast, createNamed<linalg::PoolingNwcMaxOp>},
    {Fn::Max, 2, kChannelsLast, createNamed<linalg::PoolingNhwcMaxOp>},
    {Fn::Max, 3, kChannelsLast, createNamed<linalg::PoolingNdhwcMaxOp>},
    {Fn::Min, 1, kChannelsLast, createNamed<linalg::PoolingNwcMinOp>},
    {Fn::Min, 2, kChannelsLast, createNamed<linalg::PoolingNhwcMinOp>},
    {Fn::Min, 3, kChannelsLast, createNamed<linalg::PoolingNdhwcMinOp>},
    {Fn::MaxUnsigned, 1, kChannelsLast,
     createNamed<linalg::PoolingNwcMaxUnsignedOp>},
    {Fn::MaxUnsigned, 2, kChannelsLast,
     createNamed<linalg::PoolingNhwcMaxUnsignedOp>},
    {Fn::MinUnsigned, 1, kChannelsLast,
     createNamed<linalg::PoolingNwcMinUnsignedOp>},
    {Fn::MinUnsigned, 2, kChannelsLast,
     createNamed<linalg::PoolingNhwcMinUnsignedOp>},
};

/// Whether the tap of `pooling` is the input's element, or the cast of it that
/// a named op applies. That cast is unsigned only in the unsigned ops.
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

static llvm::Expected<Fn> getNamedFunction(const PoolingDescription &pooling) {
  Combiner kind = pooling.combiner.kind;
  if (ignoresNaN(kind) || pooling.combiner.skipsNaNTaps ||
      pooling.combiner.ties)
    return createStringError("the named ops propagate NaN and order -0 below "
                             "+0, and its body does not");
  bool isUnsigned = kind == Combiner::MaxUI || kind == Combiner::MinUI;
  if (!hasNamedCast(pooling, isUnsigned))
    return createStringError("it does something to the input's elements other "
                             "than the cast that a named op does");
  if (isSum(kind))
    return Fn::Sum;
  if (isUnsigned)
    return isMax(kind) ? Fn::MaxUnsigned : Fn::MinUnsigned;
  return isMax(kind) ? Fn::Max : Fn::Min;
}

/// Refuses indexing maps that no reshape turns into those of a named op, and
/// reductions that nobody would write as a pooling.
static llvm::Error checkNamedIndexing(linalg::GenericOp op,
                                      const PoolingDescription &pooling) {
  unsigned nextOutputDim = 0;
  bool slides = false;
  for (const PoolingAxis &axis : pooling.axes) {
    if (axis.offset != 0)
      return createStringError("its first window starts at an offset");
    if (axis.outputDim && axis.outputDim != nextOutputDim++)
      return createStringError(
          "its input and its output have their dimensions in different orders");
    slides |= axis.outputDim && !axis.passesThrough();
  }
  bool hasWindowOperand = op.getNumDpsInputs() > 1;
  if (!slides && !hasWindowOperand)
    return createStringError("it is a plain reduction, with no sliding window");
  return llvm::Error::success();
}

/// The shortest run of dimensions that includes all those that are pooled.
///
/// A window of one tap with a stride of 1 pools nothing. Its dimension still
/// counts if a named op has room for it, so that generalizing a named op and
/// specializing it again gives the same op.
static DimRange findSpatialDims(linalg::GenericOp op,
                                const PoolingDescription &pooling) {
  SmallVector<int64_t> loops = op.getStaticLoopRanges();
  ArrayRef<int64_t> inputs = op.getShape(pooling.input);
  ArrayRef<int64_t> outputs = op.getShape(op.getDpsInitOperand(0));
  SmallVector<int64_t> withWindow, withEffect;
  for (auto [dim, axis] : llvm::enumerate(pooling.axes)) {
    if (axis.passesThrough())
      continue;
    withWindow.push_back(static_cast<int64_t>(dim));
    bool onlyCopies = axis.outputDim && axis.windowLoop &&
                      loops[*axis.windowLoop] == 1 && axis.stride == 1 &&
                      ShapedType::isStatic(inputs[dim]) &&
                      inputs[dim] == outputs[*axis.outputDim];
    if (!onlyCopies)
      withEffect.push_back(static_cast<int64_t>(dim));
  }
  auto getRange = [](ArrayRef<int64_t> dims) {
    return dims.empty()
               ? DimRange{0, 1}
               : DimRange{dims.front(), dims.back() - dims.front() + 1};
  };
  DimRange all = getRange(withWindow);
  return all.count <= kMaxNamedSpatialRank ? all : getRange(withEffect);
}

/// Works out the reshapes for `named`. The dimensions before the spatial ones
/// merge into the batch, and those after them into the channels. With channels
/// first, the last dimension before the spatial ones is the channels.
static NamedForm getNamedForm(const NamedOp &named, ArrayRef<PoolingAxis> axes,
                              DimRange spatial) {
  SmallVector<int64_t> leading = {spatial.first};
  if (named.channelsFirst)
    leading = {spatial.first - 1, 1};
  NamedForm form{named.create,
                 llvm::to_vector<3>(axes.slice(spatial.first, spatial.count)),
                 {leading},
                 {leading}};
  for (const PoolingAxis &axis : form.spatialAxes) {
    form.inputReshape.groups.push_back(1);
    form.outputReshape.groups.push_back(axis.outputDim ? 1 : 0);
  }
  if (!named.channelsFirst) {
    int64_t trailing = axes.size() - spatial.first - spatial.count;
    form.inputReshape.groups.push_back(trailing);
    form.outputReshape.groups.push_back(trailing);
  }
  return form;
}

llvm::Expected<NamedForm> findNamedForm(linalg::GenericOp op,
                                        const PoolingDescription &pooling) {
  llvm::Expected<Fn> function = getNamedFunction(pooling);
  if (!function)
    return function.takeError();
  if (llvm::Error error = checkNamedIndexing(op, pooling))
    return error;

  DimRange spatial = findSpatialDims(op, pooling);
  auto rank = static_cast<int64_t>(pooling.axes.size());
  bool hasChannelsFirst =
      spatial.first >= 2 && spatial.first + spatial.count == rank;
  const NamedOp *named = llvm::find_if(kNamedOps, [&](const NamedOp &entry) {
    return entry.function == *function && entry.spatialRank == spatial.count &&
           (hasChannelsFirst || !entry.channelsFirst);
  });
  if (named == std::end(kNamedOps))
    return createStringError("no named op computes its function over " +
                             Twine(spatial.count) + " spatial dimensions");

  NamedForm form = getNamedForm(*named, pooling.axes, spatial);
  if (!form.inputReshape.isPossibleOn(pooling.input->get()) ||
      !form.outputReshape.isPossibleOn(op.getOutputs().front()))
    return createStringError(
        "its batch or channel dimensions cannot be merged without a copy");
  return form;
}

} // namespace mlir::pool
