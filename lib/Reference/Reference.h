// The meaning of the front ops, as plain loops that read like docs/spec.md. It
// shares no formula with the compiler, so that each can catch the other's
// mistakes, and is written to be read, never to be fast.

#ifndef POOL_LIB_REFERENCE_REFERENCE_H
#define POOL_LIB_REFERENCE_REFERENCE_H

#include "Reference/Array.h"

#include <functional>

namespace mlir::pool::reference {

/// The window of one output on one axis.
struct Window {
  /// The taps that are inside the input: every `step`th position from `begin`
  /// up to, but without, `end`.
  int64_t begin, end, step;
  /// The number of taps that are inside the input or its padding.
  int64_t paddedCount;

  int64_t countTaps() const {
    return begin < end ? llvm::divideCeilSigned(end - begin, step) : 0;
  }
};

/// The windows of all outputs on one axis.
struct Axis {
  int64_t size;
  std::function<Window(int64_t output)> getWindow;
};

struct Sliding {
  int64_t kernel, stride, dilation, padLow, padHigh;
  bool ceilMode;
};

Axis slide(int64_t inputSize, const Sliding &sliding);
Axis cutIntoBins(int64_t inputSize, int64_t outputSize);

/// An array's axes, as what precedes the spatial ones, those, and what follows.
struct Layout {
  int64_t before = 1;
  SmallVector<int64_t, 3> spatial;
  int64_t after = 1;

  static Layout get(ArrayRef<int64_t> shape, size_t spatialRank,
                    bool channelsFirst);
};

struct Pooling {
  Array input;
  Layout layout;
  SmallVector<Axis, 3> axes;
};

/// The window of one output, on all axes.
struct Box {
  SmallVector<Window, 3> windows;
  const Layout &layout;
  /// Where the output's (batch, channel) plane starts in the input.
  int64_t origin;

  /// Calls `visit(element, index in the plane)` for each tap, in row-major
  /// order.
  void forEachTap(function_ref<void(int64_t, int64_t)> visit, size_t axis = 0,
                  int64_t index = 0) const {
    if (axis == windows.size())
      return visit(origin + index * layout.after, index);
    const Window &window = windows[axis];
    for (int64_t position = window.begin; position < window.end;
         position += window.step)
      forEachTap(visit, axis + 1, index * layout.spatial[axis] + position);
  }
};

/// Calls `visit(element, its window)` for each element of `output`.
void forEachOutput(const Pooling &pooling, const Array &output,
                   function_ref<void(int64_t, const Box &)> visit);

struct Average {
  bool countIncludePad = false;
  std::optional<int64_t> divisor;
  int64_t inputZeroPoint = 0;
  int64_t outputZeroPoint = 0;
};

int64_t getDivisor(const Box &box, const Average &average);

/// `indices` may be null.
void maxPool(const Pooling &pooling, bool ignoreNaN, const Array &output,
             const Array *indices);
void avgPool(const Pooling &pooling, const Average &average,
             const Array &output);
void lpPool(const Pooling &pooling, double p, const Array &output);

/// `gradient` has the shape of the pooling's output, and `result` of its input.
void avgPoolGrad(const Pooling &pooling, const Average &average,
                 const Array &gradient, const Array &result);
void lpPoolGrad(const Pooling &pooling, double p, const Array &gradient,
                const Array &result);

/// Indices into the planes of another array. Each is -1, or in range.
struct Indexing {
  Array indices;
  Layout layout;
  int64_t otherPlaneSize;
};

void maxUnpool(const Indexing &indexing, const Array &input,
               const Array &output);
void maxPoolGrad(const Indexing &indexing, const Array &gradient,
                 const Array &result);
void maxUnpoolGrad(const Indexing &indexing, const Array &gradient,
                   const Array &result);

} // namespace mlir::pool::reference

#endif // POOL_LIB_REFERENCE_REFERENCE_H
