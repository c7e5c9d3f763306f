// The error bounds of the Fourier transforms and of spectral pooling.
//
// A transform spreads each error over all of its outputs, so they all get the
// same absolute bound. That bound limits the L2 norm of the errors of all the
// outputs, which the error of a single output cannot exceed. A *doubt* is the
// error bound of one number, which Scalar.h defines.

#include "Reference/Interpreter/Bounds/FrontBounds.h"

#include "Dialect/IR/SpectralShapes.h"
#include "Reference/Interpreter/Bounds/Rounding.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cfloat>

namespace mlir::pool::interpreter {

/// The relative L2 error that docs/spectral.md promises for f32, in ulps so
/// that it carries over to f64.
static constexpr double kSpectralUlps = 1e-5 / FLT_EPSILON;

/// Returns an upper bound on the ratio of the L2 norm of the output of `op` to
/// that of its input. An error in the input grows by at most this factor.
static double getGain(SpectralOpInterface op, const View &input,
                      const View &output) {
  double from = 1, to = 1, folds = 1;
  for (int64_t dim : getTransformedDims(op)) {
    from *= static_cast<double>(input.sizes[dim]);
    to *= static_cast<double>(output.sizes[dim]);
    // Spectral pooling may add the highest positive and negative frequencies of
    // an axis into one, which at most doubles the squared norm.
    folds *= 2;
  }
  if (isa<SpectralPoolOp>(op))
    return std::sqrt(folds * to / from);
  if (isa<SpectralPoolGradOp>(op))
    return std::sqrt(folds * from / to);

  // `irfft` uses most of its input frequencies twice, as themselves and as
  // their conjugates, which at most doubles the squared norm.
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
/// The elements of an array that belong to one transform of a batch, listed by
/// their places in the array's buffer.
struct Transform {
  /// `position` selects the transform by its indices on the batch dimensions,
  /// and is 0 on the transformed dimensions `dims`. It leaves out the last
  /// dimension of a complex array, so that both parts of each number are
  /// listed.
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
    // The relative bound does not hold for subnormal numbers, so an absolute
    // error is added for them: their spacing, or on a GPU, which may flush them
    // to zero, the least normal f32.
    double underflow =
        device == Device::Gpu ? FLT_MIN : wide.leastNormal * wide.epsilon;
    double margin = gain * (kSpectralUlps * wide.epsilon * norm + doubtNorm);
    std::vector<int64_t> places = Transform(output, position, dims).places;
    if (norm > 0)
      margin += kSpectralUlps * underflow * static_cast<double>(places.size());

    // If the input may hold a NaN or an infinity, or its sum may overflow, that
    // can spread to every output of the transform. None of them then has a
    // bound.
    bool isFinite = magnitudes < wide.largest / 2;
    for (int64_t place : places) {
      double value = format.decode(output.buffer->load(place).bits);
      // The range is centred on the reference's result, which was itself
      // rounded to the element type, so it needs half an ulp more.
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
