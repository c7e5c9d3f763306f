// A transform spreads each error over all of its outputs, so they share one
// bound. No single output errs by more than the L2 norm of all their errors.

#include "Reference/Interpreter/Bounds/FrontBounds.h"

#include "Dialect/IR/SpectralShapes.h"
#include "Reference/Interpreter/Bounds/Rounding.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cfloat>

namespace mlir::pool::interpreter {

/// The relative L2 error that docs/spectral.md promises, in last places.
static constexpr double kSpectralUlps = 1e-5 / FLT_EPSILON;

/// The most that `op` multiplies the L2 norm of its input by.
static double getGain(SpectralOpInterface op, const View &input,
                      const View &output) {
  double from = 1, to = 1, folds = 1;
  for (int64_t dim : getTransformedDims(op)) {
    from *= static_cast<double>(input.sizes[dim]);
    to *= static_cast<double>(output.sizes[dim]);
    // The highest positive and negative frequencies may be added up.
    folds *= 2;
  }
  if (isa<SpectralPoolOp>(op))
    return std::sqrt(folds * to / from);
  if (isa<SpectralPoolGradOp>(op))
    return std::sqrt(folds * from / to);

  // `irfft` takes most of its frequencies twice.
  double length = isa<IrfftOp>(op) ? to : from;
  double gain = std::sqrt(isa<IrfftOp>(op) ? 2 * length : length);
  Scaling scaling =
      TypeSwitch<Operation *, Scaling>(op).Case<FftOp, RfftOp, IrfftOp>(
          [](auto typed) { return typed.getScaling(); });
  return scaling == Scaling::None   ? gain
         : scaling == Scaling::Root ? gain / std::sqrt(length)
                                    : gain / length;
}

namespace {
/// The elements of an array that take part in one transform.
struct Transform {
  /// `position` is 0 on the transformed dimensions, and has none for the parts
  /// of a complex number.
  Transform(const View &array, ArrayRef<int64_t> position,
            ArrayRef<int64_t> dims) {
    Indices sizes = array.sizes;
    for (int64_t dim : llvm::seq<int64_t>(position.size()))
      if (!llvm::is_contained(dims, dim))
        sizes[dim] = 1;
    View part = array.slice(position, sizes);
    for (ArrayRef<int64_t> inside : Positions(sizes))
      places.push_back(part.locate(inside));
  }

  std::vector<int64_t> places;
};
} // namespace

void boundSpectralOp(SpectralOpInterface op, Device device, const View &input,
                     const View &output) {
  Type type = input.getElementType();
  FloatFormat format(type);
  Rounding narrow(type, device), wide = narrow.getAtLeastF32();
  double gain = getGain(op, input, output);
  SmallVector<int64_t> dims = getTransformedDims(op);
  Indices batch(ArrayRef(input.sizes).drop_back(isa<FftOp, IrfftOp>(op)));
  for (int64_t dim : dims)
    batch[dim] = 1;

  for (ArrayRef<int64_t> position : Positions(batch)) {
    double norm = 0, doubtNorm = 0, magnitudes = 0;
    for (int64_t place : Transform(input, position, dims).places) {
      Scalar element = input.buffer->load(place);
      double value = format.decode(element.bits);
      Range range = getRange(element, type);
      double radius = range.mayBeNaN
                          ? kInfinity
                          : std::max(range.high - value, value - range.low);
      norm = std::hypot(norm, std::abs(value) + radius);
      doubtNorm = std::hypot(doubtNorm, radius);
      magnitudes += std::abs(value) + radius;
    }
    // Subnormals have no relative accuracy.
    double underflow =
        device == Device::Gpu ? FLT_MIN : wide.leastNormal * wide.epsilon;
    double margin = gain * (kSpectralUlps * wide.epsilon * norm + doubtNorm);
    std::vector<int64_t> places = Transform(output, position, dims).places;
    if (norm > 0)
      margin += kSpectralUlps * underflow * static_cast<double>(places.size());

    // A NaN, an infinity or an overflow may reach every output.
    bool isFinite = magnitudes < wide.largest / 2;
    for (int64_t place : places) {
      double value = format.decode(output.buffer->load(place).bits);
      // The reference's own result has been rounded to the type.
      double rounded =
          narrow.epsilon / 2 * std::max(std::abs(value), narrow.leastNormal);
      output.buffer->setRange(
          place, isFinite && std::isfinite(value)
                     ? narrow.round(Range::of(value), 0, margin + rounded)
                     : Range::everything());
    }
  }
}

} // namespace mlir::pool::interpreter
