#include "pool/Dialect/IR/Geometry.h"

#include "mlir/IR/TypeUtilities.h"

#include <numeric>

namespace mlir::pool {

AxisGeometry AxisGeometry::getBins(Int input, Int output,
                                   std::optional<TilePlace> tile) {
  AxisGeometry axis{input, output};
  axis.bins = true;
  axis.tile = tile;
  // Bins start at multiples of gcd(input, output) / output. Where that is
  // unknown, 1 gives a bound.
  TilePlace place = axis.getPlace();
  auto common = static_cast<int64_t>(std::gcd<uint64_t>(
      place.wholeInput.constantOr(1),
      static_cast<uint64_t>(place.wholeOutput.constantOr(1))));
  axis.window = ceilDiv(place.wholeInput + place.wholeOutput - common,
                        max(place.wholeOutput, 1));
  return axis;
}

std::optional<AxisGeometry> AxisGeometry::getEvenBinsAsWindow() const {
  if (!bins || tile || output.constantOr(0) < 1)
    return std::nullopt;
  // A single bin is the whole input, whose size need not be a constant.
  if (output.is(1))
    return AxisGeometry{input, output, /*window=*/input};
  if (!input.getConstant() || !(input % output).is(0))
    return std::nullopt;
  Int size = input / output;
  return AxisGeometry{input, output, /*window=*/size, /*stride=*/size};
}

Int AxisGeometry::getStart(Int position) const {
  if (!bins)
    return position * stride - padLow;
  TilePlace place = getPlace();
  return (position + place.outputOrigin) * place.wholeInput /
             place.wholeOutput -
         place.inputOrigin;
}

Interval AxisGeometry::getTapsInInput(Int position) const {
  if (bins) {
    TilePlace place = getPlace();
    Int end = ceilDiv((position + place.outputOrigin + 1) * place.wholeInput,
                      place.wholeOutput);
    return {0, end - place.inputOrigin - getStart(position)};
  }
  if (!hasBorder())
    return {0, window};
  Int start = getStart(position);
  auto countTapsBelow = [&](Int bound) {
    return min(ceilDiv(max(bound - start, 0), dilation), window);
  };
  return {padLow.is(0) ? 0 : countTapsBelow(0), countTapsBelow(input)};
}

Int AxisGeometry::countTapsInPaddedInput(Int position) const {
  if (bins)
    return getTapsInInput(position).end;
  if (!overhang)
    return window;
  return min(ceilDiv(input + padHigh - getStart(position), dilation), window);
}

Interval AxisGeometry::getInterior(Int reach) const {
  if (bins || (!hasBorder() && (reach <= getExtent()).isTrue()))
    return {0, output};
  Int begin = min(ceilDiv(padLow, stride), output);
  Int end = max(input + padLow - reach + stride, 0) / stride;
  return {begin, clamp(end, begin, output)};
}

Interval AxisGeometry::getWindowsAround(Int place) const {
  if (bins && output.is(1))
    return {0, 1};
  if (bins)
    return {place * output / input, ceilDiv((place + 1) * output, input)};
  // Strides are added before the division so that it sees no negative number.
  Int added = ceilDiv(getExtent(), stride);
  return {(place + (padLow + (added + 1) * stride - getExtent())) / stride -
              added,
          (place + padLow) / stride + 1};
}

bool AxisGeometry::hasBorder() const {
  if (!padLow.is(0))
    return true;
  if (padHigh.is(0) && !overhang)
    return false;
  if (!output.getConstant() || !stride.getConstant())
    return true;
  return !(getStart(output - 1) + getExtent() <= input).isTrue();
}

bool AxisGeometry::mayHaveEmptyWindows() const {
  if (!hasBorder())
    return false;
  // A dilated window can also step over a short input.
  Bool dense = (dilation == 1) | (dilation <= input);
  return !(dense & (padLow < getExtent()) & (padHigh < getExtent())).isTrue();
}

void TapCounts::include(const AxisGeometry &axis, Int position, bool inside) {
  bool isWhole = !axis.bins && (inside || !axis.hasBorder());
  inInput =
      inInput * (isWhole ? axis.window : axis.getTapsInInput(position).size());
  inPaddedInput =
      inPaddedInput *
      (isWhole ? axis.window : axis.countTapsInPaddedInput(position));
}

Int Geometry::getWindowVolume() const {
  Int volume = 1;
  for (const AxisGeometry &axis : axes)
    volume = volume * axis.window;
  return volume;
}

bool Geometry::mayHaveEmptyWindows() const {
  return llvm::any_of(axes, std::mem_fn(&AxisGeometry::mayHaveEmptyWindows));
}

LogicalResult checkLargestExtent(Evaluator &evaluator, Int value,
                                 StringRef what, int64_t axis) {
  return evaluator.require(
      value <= kMaxExtent, "overflow",
      what + " of at most 2^48 on spatial axis {}, found {}", {axis, value});
}

LogicalResult checkExtent(Evaluator &evaluator, Int value, int64_t least,
                          StringRef label, StringRef what, size_t axis) {
  auto index = static_cast<int64_t>(axis);
  if (failed(evaluator.require(value >= least, label,
                               what + " of at least {} on spatial axis {}, "
                                      "found {}",
                               {least, index, value})))
    return failure();
  return checkLargestExtent(evaluator, value, what, index);
}

LogicalResult checkWindow(Evaluator &evaluator, const AxisGeometry &axis,
                          size_t index, int64_t leastWindow) {
  auto isBad = [&](Int value, int64_t least, StringRef label, StringRef what) {
    return failed(checkExtent(evaluator, value, least, label, what, index));
  };
  if (isBad(axis.window, leastWindow, "kernel", "a kernel") ||
      isBad(axis.stride, 1, "stride", "a stride") ||
      isBad(axis.dilation, 1, "dilation", "a dilation") ||
      isBad(axis.padLow, 0, "pad", "a low pad") ||
      isBad(axis.padHigh, 0, "pad", "a high pad"))
    return failure();
  return evaluator.require(
      axis.window - 1 <= (kMaxExtent - 1) / axis.dilation, "overflow",
      "a dilated kernel of at most 2^48 on spatial axis {}, found kernel {} "
      "with dilation {}",
      {static_cast<int64_t>(index), axis.window, axis.dilation});
}

LogicalResult checkBins(Evaluator &evaluator, Int input, Int output,
                        size_t index) {
  return success(succeeded(checkExtent(evaluator, input, 1, "input-size",
                                       "an input size", index)) &&
                 succeeded(checkExtent(evaluator, output, 1, "output-size",
                                       "an output size", index)) &&
                 succeeded(checkProduct(evaluator, {input, output},
                                        "the input size and the output size")));
}

LogicalResult checkProduct(Evaluator &evaluator, ArrayRef<Int> factors,
                           StringRef what) {
  Int product = 1;
  for (Int factor : factors) {
    if (failed(evaluator.require(factor <= kMaxProduct / product, "overflow",
                                 "the product of " + what +
                                     " to be at most 2^62, found {} times {}",
                                 {product, factor})))
      return failure();
    product = product * factor;
  }
  return success();
}

static LogicalResult checkWindowsFit(Evaluator &evaluator,
                                     const AxisGeometry &axis, int64_t index) {
  if (failed(checkWindow(evaluator, axis, index, /*leastWindow=*/0)))
    return failure();
  // Where the pads are too small for an empty window, the emitters rely on
  // that.
  bool needsInput = axis.hasBorder() && !axis.mayHaveEmptyWindows();
  if (failed(checkExtent(evaluator, select(axis.output == 0, 1, axis.input),
                         needsInput ? 1 : 0, "input-size", "an input size",
                         index)))
    return failure();
  AxisGeometry whole = axis;
  whole.overhang = false;
  Int limit = countWindows(whole);
  if (axis.overhang)
    limit = max(limit, ceilDiv(axis.input + axis.padLow, axis.stride));
  return evaluator.require(
      (axis.output <= limit) | (axis.window == 0), "core-windows",
      "at most {} windows on spatial axis {}, found an output size of {}",
      {limit, index, axis.output});
}

static LogicalResult checkBinsFit(Evaluator &evaluator,
                                  const AxisGeometry &axis, int64_t index) {
  TilePlace place = axis.getPlace();
  if (failed(checkBins(evaluator, place.wholeInput, place.wholeOutput, index)))
    return failure();
  Int last = axis.output - 1;
  Bool fits =
      Interval{0, place.wholeOutput - last}.contains(place.outputOrigin) &
      Interval{0, place.wholeInput}.contains(place.inputOrigin) &
      (axis.getStart(0) >= 0) &
      (axis.getStart(last) + axis.getTapsInInput(last).end <= axis.input);
  return evaluator.require(
      fits | !axis.tile, "core-windows",
      "the bins of a tile to lie in its input on spatial axis {}", {index});
}

LogicalResult checkFit(Evaluator &evaluator, const AxisGeometry &axis,
                       int64_t index) {
  return (axis.bins ? checkBinsFit : checkWindowsFit)(evaluator, axis, index);
}

LogicalResult checkIndexType(Evaluator &evaluator, Value indices,
                             ArrayRef<AxisGeometry> axes) {
  int64_t bits =
      indices ? getElementTypeOrSelf(indices).getIntOrFloatBitWidth() : 64;
  if (bits == 64)
    return success();
  int64_t most = int64_t(1) << (bits - 1);
  // Each factor is capped, so that the product cannot overflow.
  Int places = 1;
  for (const AxisGeometry &axis : axes)
    places = min(
        places * min(bits < 32 ? axis.getExtent() : axis.getPlace().wholeInput,
                     most + 1),
        most + 1);
  StringRef what = bits < 32 ? "a window" : "a plane";
  return evaluator.require(places <= most, "index-type",
                           what + " of at most {} elements for indices of i{}",
                           {most, bits});
}

bool hasWindowPositions(Operation *op) {
  Value indices;
  if (auto pooling = dyn_cast<ReduceWindowOp>(op))
    indices = pooling.getIndices();
  else if (auto gradient = dyn_cast<SpreadWindowsOp>(op))
    indices = gradient.getIndices();
  return indices && getElementTypeOrSelf(indices).getIntOrFloatBitWidth() < 32;
}

Int countWindows(const AxisGeometry &axis) {
  Int slack = axis.getSlack();
  // A stride is added before the division so that it sees no negative number.
  if (!axis.overhang)
    return max(slack + axis.stride, 0) / axis.stride;
  Int count = ceilDiv(max(slack + axis.stride, 0), axis.stride);
  return select(axis.getStart(count - 1) < axis.input, count, count - 1);
}

std::pair<Int, Int> getSamePads(const AxisGeometry &axis, bool lower) {
  Int output = ceilDiv(axis.input, axis.stride);
  Int total = max(axis.getSpan(output) - axis.input, 0);
  Int half = total / 2;
  return lower ? std::pair(total - half, half) : std::pair(half, total - half);
}

} // namespace mlir::pool
