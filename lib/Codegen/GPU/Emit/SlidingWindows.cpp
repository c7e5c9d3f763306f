#include "Codegen/GPU/Emit/SlidingWindows.h"

#include <map>

namespace mlir::pool::shader {

namespace {
/// Reduces runs of consecutive taps, and remembers each result. A run is given
/// by the distance of its first tap and by its number of taps.
class TapRuns {
public:
  TapRuns(const Reducer &reducer, int64_t dilation, LoadAtDistance load)
      : reducer(reducer), dilation(dilation), load(load) {}

  /// Grows the run from its first tap, so runs that start together share work.
  const Partials &reduceForwards(int64_t first, int64_t taps) {
    for (int64_t done : llvm::seq<int64_t>(1, taps))
      join(first, done, /*laterTaps=*/1);
    return get(first, taps);
  }

  /// Grows the run from its last tap, so runs that end together share work.
  const Partials &reduceBackwards(int64_t first, int64_t taps) {
    for (int64_t done : llvm::seq<int64_t>(1, taps))
      join(first + (taps - done - 1) * dilation, /*earlierTaps=*/1, done);
    return get(first, taps);
  }

private:
  /// A run that has been reduced, or a single tap, which is loaded if need be.
  const Partials &get(int64_t first, int64_t taps) {
    auto [run, isNew] = runs.try_emplace({first, taps});
    assert((!isNew || taps == 1) && "a longer run must be joined first");
    if (isNew)
      run->second = load(first);
    return run->second;
  }

  /// Makes one run of two that are adjacent, unless that has been done.
  void join(int64_t first, int64_t earlierTaps, int64_t laterTaps) {
    if (runs.count({first, earlierTaps + laterTaps}))
      return;
    Partials joined = get(first, earlierTaps);
    reducer.appendEach(joined, get(first + earlierTaps * dilation, laterTaps));
    runs[{first, earlierTaps + laterTaps}] = joined;
  }

  const Reducer &reducer;
  const int64_t dilation;
  const LoadAtDistance load;
  std::map<std::pair<int64_t, int64_t>, Partials> runs;
};
} // namespace

Partials reduceSlidingWindows(const Reducer &reducer, const Axis &axis,
                              int64_t outputs, LoadAtDistance load) {
  int64_t window = *axis.window.getConstant();
  int64_t stride = *axis.stride.getConstant();
  int64_t dilation = *axis.dilation.getConstant();
  // Windows with at most one tap in common have no combination to share.
  bool sharesWork = outputs > 1 && (window - 1) * dilation > stride;
  TapRuns runs(reducer, dilation, load);
  Partials all;
  for (int64_t output : llvm::seq(outputs)) {
    int64_t first = output * stride;
    if (!sharesWork) {
      all.append(runs.reduceForwards(first, window));
      continue;
    }
    int64_t tapsAfterCut = first / dilation % window;
    int64_t tapsBeforeCut = window - tapsAfterCut;
    Partials partials = runs.reduceBackwards(first, tapsBeforeCut);
    if (tapsAfterCut > 0)
      reducer.appendEach(
          partials,
          runs.reduceForwards(first + tapsBeforeCut * dilation, tapsAfterCut));
    all.append(partials);
  }
  return all;
}

Partials reduceOuterAxes(const Windows &windows, ArrayRef<Axis> axes,
                         const Position &position, const Tap &origin,
                         int64_t depth, size_t count,
                         function_ref<Partials(const Tap &)> visit) {
  const Reducer &reducer = windows.reducer;
  auto reduceSlice = [&](const Tap &tap) {
    return reducer.reduceUnlessPadding(tap, visit);
  };
  if (depth == 1)
    return windows.reduceTaps(axes, position, origin, count, reduceSlice);
  const Axis &axis = axes.back();
  Int start = axis.getStart(position.indices[axes.size() - 1]);
  return windows.reduceTaps(
      axes.drop_back(), position, origin, depth * count, [&](const Tap &outer) {
        return reduceSlidingWindows(
            reducer, axis, depth, [&](int64_t distance) {
              bool inside = isInsideInEveryBlock(axis, depth, distance);
              return reduceSlice(
                  reducer.moveTap(outer, axis, start + distance, inside));
            });
      });
}

bool isQuickToCompile(const Nest &nest, int64_t depth, int64_t loads) {
  constexpr int64_t kMostTestedLoads = 48;
  bool isStatic = llvm::all_of(nest.axes, [](const Axis &axis) {
    return !axis.pooled || axis.input.getConstant();
  });
  Int all = loads;
  for (const Axis &axis : nest.outerAxes())
    all = all * std::min(axis.window.constantOr(1), kMostTestedLoads);
  return isStatic || (depth == 1 && (all <= kMostTestedLoads).isTrue());
}

} // namespace mlir::pool::shader
