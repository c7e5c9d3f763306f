#include "Codegen/CPU/Strategies/Separable/Passes.h"

#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pool::cpu {

static int64_t getRegisterLanes(const Kernel &kernel) {
  return kernel.target.getLanes(kernel.reducer.getStateType());
}

/// The lanes that `reduceEverywhere` takes at a time. Several registers hide
/// the latency of a loop over taps.
static int64_t getPassLanes(const Kernel &kernel) {
  constexpr int64_t kPassRegisters = 4;
  return kPassRegisters * getRegisterLanes(kernel);
}

/// The elements from one set to the next. The last vector of a pass, or of a
/// strided load, may end past the last row.
static int64_t getSetSize(const Kernel &kernel,
                          const SeparableScratch &layout) {
  int64_t slack =
      2 * getPassLanes(kernel) + kMaxShuffledStride * kernel.schedule.lanes;
  return static_cast<int64_t>(
      llvm::alignTo(layout.capacity + slack, kCacheLineBytes));
}

// A scan backwards may start before the first set.
ScratchSets::ScratchSets(const Kernel &kernel, const SeparableScratch &layout)
    : tall(getPassLanes(kernel)), wide(tall + getSetSize(kernel, layout)),
      third(wide + getSetSize(kernel, layout)),
      buffer(Buffer::allocate(
          kernel.b, kernel.target, kernel.reducer.getStateType(),
          tall + layout.sets * getSetSize(kernel, layout))) {
  if (!kernel.nest.columns().bins)
    return;
  // The widths take no more elements than one scratch row.
  int64_t widths = layout.capacity / layout.rowsAtOnce.constantOr(1);
  binWidths.emplace(Buffer::allocate(kernel.b, kernel.target,
                                     kernel.b.getI32Type(),
                                     widths + kernel.schedule.lanes));
}

/// Visits `0 .. count`, without a loop where that is short.
static void visitTaps(Accumulator &accumulator, Int count, Visitor<Int> visit) {
  visitRange(accumulator, {0, count}, count,
             (count <= kMaxUnrolledTaps).isTrue(), visit);
}

/// If `run` is over 1, the taps come from `wide` in runs of that length. The
/// taps that are left over come from one more run that overlaps the others, or
/// for a sum, one by one from `tall`.
void AcrossPasses::addWindow(Accumulator &accumulator, Int run,
                             TapLoader load) const {
  auto addEvery = [&](Int set, Int first, Int step, Int count) {
    visitTaps(accumulator, count, [&](Accumulator &inner, Int i) {
      inner.add(load(set, (first + i * step) * axis.dilation));
    });
  };
  Int window = axis.window;
  Int runs = select(run > 1, sets.wide, sets.tall);
  if (kernel.reducer.mayRepeatTaps())
    return visitTaps(
        accumulator, ceilDiv(window, run), [&](Accumulator &inner, Int i) {
          inner.add(load(runs, min(i * run, window - run) * axis.dilation));
        });
  Int rest = window % run;
  addEvery(runs, /*first=*/0, /*step=*/run, window / run);
  addEvery(sets.tall, /*first=*/window - rest, /*step=*/1, rest);
}

void AcrossPasses::reduceEverywhere(
    Int to, Int taps, function_ref<void(Accumulator &, TapLoader)> add) const {
  int64_t width = getPassLanes(kernel);
  Int reach = max(taps - 1, 0) * axis.dilation * channels;
  forEach(kernel.b, {0, rows * pitch - reach}, width, [&](Int start) {
    Accumulator accumulator(kernel.reducer, width);
    add(accumulator, [&](Int set, Int distance) {
      return sets.buffer.load(set + start + distance * channels, width);
    });
    sets.buffer.store(accumulator.get().value, to + start);
  });
}

void AcrossPasses::reduceRuns(Int run) const {
  when(kernel.b, run > 1, [&] {
    reduceEverywhere(
        sets.wide, run, [&](Accumulator &accumulator, TapLoader load) {
          visitTaps(accumulator, run, [&](Accumulator &inner, Int tap) {
            inner.add(load(sets.tall, tap * axis.dilation));
          });
        });
  });
}

//===----------------------------------------------------------------------===//
// Long windows
//===----------------------------------------------------------------------===//

namespace {
/// Gives each lane the reduction of itself and of every `step`th lane before
/// it, or if it goes `backwards`, after it.
struct Scan {
  Value combine(Value first, Value second) const {
    Accumulator accumulator(reducer, lanes);
    accumulator.add(first);
    accumulator.add(second);
    return accumulator.get().value;
  }

  /// Shuffles `vector` and the identity, for which `source` gives `lanes` or
  /// more. It counts lanes in the direction of the scan.
  Value shuffle(Value vector, function_ref<int64_t(int64_t)> source) const {
    auto mirror = [&](int64_t lane) {
      return backwards && lane < lanes ? lanes - 1 - lane : lane;
    };
    auto mask = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
      return mirror(source(mirror(lane)));
    });
    return vector::ShuffleOp::create(reducer.b, vector,
                                     reducer.getEmpty(lanes).value, mask);
  }

  /// Scans `vector`, which follows the one whose scan is `previous`.
  Value scanNext(Value previous, Value vector) const {
    for (int64_t shift = step; shift < lanes; shift *= 2)
      vector = combine(vector, shuffle(vector, [&](int64_t lane) {
                         return lane < shift ? lanes + lane : lane - shift;
                       }));
    Value totals = shuffle(
        previous, [&](int64_t lane) { return lanes - step + lane % step; });
    return combine(vector, totals);
  }

  const Reducer &reducer;
  int64_t lanes, step;
  bool backwards;
};
} // namespace

/// Cuts the row into blocks as long as the distance from a window's first tap
/// to its last. A window is then a suffix of one block and a prefix of the
/// next.
void AcrossPasses::reduceByScans() const {
  const Reducer &reducer = kernel.reducer;
  const Buffer &scratch = sets.buffer;
  int64_t step = *(axis.dilation * channels).getConstant();
  int64_t lanes =
      std::max<int64_t>(getRegisterLanes(kernel), llvm::PowerOf2Ceil(step));
  Scan backwards{reducer, lanes, step, true},
      forwards{reducer, lanes, step, false};
  Int block = (axis.window - 1) * step;
  Int starts = rows * pitch - block;
  forEach(kernel.b, {0, starts}, block, [&](Int first) {
    reducer.carry({0, block}, lanes, reducer.getEmpty(lanes),
                  [&](Int done, Partial later) -> Partial {
                    Int place = block - done - lanes;
                    Value suffixes = backwards.scanNext(
                        later.value,
                        scratch.load(sets.tall + first + place, lanes));
                    scratch.store(suffixes, sets.wide + place);
                    return {suffixes, {}};
                  });
    reducer.carry(
        {0, min(block, starts - first)}, lanes, reducer.getEmpty(lanes),
        [&](Int place, Partial earlier) -> Partial {
          Value prefixes = forwards.scanNext(
              earlier.value,
              scratch.load(sets.tall + first + block + place, lanes));
          scratch.store(forwards.combine(scratch.load(sets.wide + place, lanes),
                                         prefixes),
                        sets.third + first + place);
          return {prefixes, {}};
        });
  });
}

//===----------------------------------------------------------------------===//
// Picking
//===----------------------------------------------------------------------===//

void AcrossPasses::pickWithShuffles(int64_t stride) const {
  int64_t columns = kernel.schedule.getVectorColumns(kernel.nest);
  int64_t count = kernel.schedule.getVectorChannels(kernel.nest);
  AxisGeometry picks{axis.input, axis.output, /*window=*/1, stride};
  forEach(kernel.b, {0, axis.output}, columns, [&](Int column) {
    forEach(kernel.b, {0, rows * pitch}, pitch, [&](Int row) {
      Value results =
          loadColumns(kernel.b, sets.buffer, sets.third + row, picks,
                      {picks.getStart(column), /*distance=*/0, columns, count,
                       /*inside=*/true});
      sets.buffer.store(results, sets.tall + row + column * count);
    });
  });
}

void AcrossPasses::pickEach(Interval columns) const {
  IRBuilder &b = kernel.b;
  const Axis &whole = kernel.nest.columns();
  int64_t lanes = getColumnLanes(kernel.nest);
  forEach(b, columns, 1, [&](Int column) {
    Int to = (column - columns.begin) * channels;
    Int from =
        (whole.getStart(column) - whole.getStart(columns.begin)) * channels;
    Int set = sets.third;
    if (whole.bins) {
      Int width = whole.getTapsInInput(column).end;
      set = select(width > axis.window, sets.wide, set);
      sets.binWidths->store(broadcast(b, width.getAs(b, b.getI32Type()), lanes),
                            to);
    }
    forEach(b, {0, rows * pitch}, pitch, [&](Int row) {
      sets.buffer.store(sets.buffer.load(set + from + row, lanes),
                        sets.tall + to + row);
    });
  });
}

Int AcrossPasses::reduceAndPick(Interval columns) const {
  IRBuilder &b = kernel.b;
  specialize(b, shouldScan(kernel.nest), [&](bool scans) {
    if (scans)
      return reduceByScans();
    Int run = getRunLength(axis.window, /*stride=*/1);
    reduceRuns(run);
    reduceEverywhere(sets.third, axis.window,
                     [&](Accumulator &accumulator, TapLoader load) {
                       addWindow(accumulator, run, load);
                     });
  });
  if (kernel.nest.columns().bins) {
    reduceEverywhere(sets.wide, axis.window + 1,
                     [&](Accumulator &accumulator, TapLoader load) {
                       accumulator.add(load(sets.third, 0));
                       accumulator.add(load(sets.tall, axis.window));
                     });
    pickEach(columns);
    return sets.tall;
  }
  Int mostShuffled = channels.getConstant() ? kMaxShuffledStride : 1;
  when(b, axis.stride > mostShuffled, [&] { pickEach(columns); });
  for (int64_t stride = 2; (stride <= mostShuffled).isTrue(); ++stride)
    when(b, axis.stride == stride, [&] { pickWithShuffles(stride); });
  return select(axis.stride == 1, sets.third, sets.tall);
}

} // namespace mlir::pool::cpu
