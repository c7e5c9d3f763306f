// The subgroup and the workgroup strategy have many threads share one window:
//
//   each thread reduces every nth tap
//   the subgroup, or a tree in workgroup memory, reduces the threads
//   one thread finishes and stores
//
// Neither assumes a subgroup size.

#include "Codegen/GPU/Emit/Windows.h"

#include "Dialect/IR/Combiners.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace mlir::pool::shader {

/// The taps of a row that one load takes. They are all in a window, or none is.
static int64_t chooseLoadTaps(const Windows &windows) {
  const Axis &axis = windows.nest.columns();
  if (!windows.nest.channels.is(1) || axis.bins || axis.hasBorder() ||
      !axis.dilation.is(1))
    return 1;
  int64_t unit = chooseUnit(windows.getInputType(), kVectorBytes, axis.window);
  unit = chooseUnit(windows.getInputType(), unit, axis.input);
  return axis.output.is(1)
             ? unit
             : chooseUnit(windows.getInputType(), unit, axis.stride);
}

/// Reduces the share that `lane`, one of `lanes`, has of the window at
/// `position`.
static Partial reduceShare(const Windows &windows, Shader &shader,
                           const Position &position, Bool exists, Int lane,
                           Int lanes) {
  const Nest &nest = windows.nest;
  int64_t unit = chooseLoadTaps(windows);
  DeviceArray input = windows.bindInput(shader, unit);
  SmallVector<Interval> taps;
  Extents sizes;
  for (auto [axis, place] : llvm::zip_first(nest.axes, position))
    sizes.push_back(
        max(taps.emplace_back(axis.getTapsInInput(place)).size(), 0));
  sizes.back() = sizes.back() / unit;

  auto visit = [&](Int number) -> Partials {
    Extents numbers = delinearize(number, sizes);
    numbers.back() = numbers.back() * unit;
    Tap tap{position.back()};
    for (auto [axis, place, range, i] :
         llvm::zip_first(nest.axes, position, taps, numbers))
      tap =
          tap.at(axis, axis.getStart(place) + (range.begin + i) * axis.dilation,
                 /*inside=*/true);
    Partial partial;
    for (Value element : input.load(tap.offset)) {
      partial = windows.append(partial, windows.take(element, tap));
      tap.index = tap.index + nest.columns().planeStride;
    }
    return {partial};
  };
  return windows
      .reduceInLoop({lane, select(exists, product(sizes), 0)}, lanes,
                    Windows::countTaps(nest.axes) / lanes.constantOr(1), 1,
                    visit)
      .front();
}

static Int countShareSteps(const Windows &windows, int64_t lanes) {
  Int steps = ceilDiv(Windows::countTaps(windows.nest.axes),
                      lanes * chooseLoadTaps(windows));
  return steps + steps / 512 + 4;
}

static gpu::AllReduceOperation getReduction(Combiner combiner) {
  if (isSum(combiner))
    return gpu::AllReduceOperation::ADD;
  return *gpu::symbolizeAllReduceOperation(stringifyCombiner(combiner));
}

/// Counts the threads of the subgroup, or those before this one. A driver may
/// run fewer than the size that it reports, and number them with gaps.
static Int countLanes(IRBuilder &b, spirv::GroupOperation which) {
  Value count = spirv::GroupNonUniformIAddOp::create(
      b, b.getI32Type(), spirv::Scope::Subgroup, which,
      createIntSplat(b, b.getI32Type(), 1), /*cluster_size=*/Value());
  return {b, fromWords(b, count, b.getIndexType())};
}

void emitSubgroup(const Windows &windows, const Schedule &schedule) {
  IRBuilder &b = windows.b;
  int64_t outputs = schedule.rows * schedule.columns * schedule.channels;
  // Small subgroups are many, and large ones have few taps each.
  int64_t leastLanes = schedule.threads % 4 == 0 ? 4 : 1;
  Int loopSteps = countShareSteps(windows, leastLanes) *
                      ceilDiv(outputs * 4, schedule.threads) +
                  8 * outputs;
  Shader::launch(
      b, product(windows.countBlocks(schedule)), schedule.threads, loopSteps,
      [&](Shader &shader) {
        Position origin = windows.getBlockOrigin(schedule, shader.workgroup);
        Int lane = countLanes(b, spirv::GroupOperation::ExclusiveScan);
        Int lanes = countLanes(b, spirv::GroupOperation::Reduce);
        Int subgroup(b, gpu::SubgroupIdOp::create(b, IntegerAttr()));
        Int subgroups(b, gpu::NumSubgroupsOp::create(b, IntegerAttr()));
        forEach(b, {subgroup, outputs}, subgroups, [&](Int number) {
          std::pair<Position, Bool> output =
              windows.getInBlock(schedule, origin, number);
          Partial share = reduceShare(windows, shader, output.first,
                                      output.second, lane, lanes);
          Value whole = gpu::SubgroupReduceOp::create(
              b, share.value, getReduction(windows.getStateCombiner()),
              /*uniform=*/false);
          when(b, output.second & (lane == 0), [&] {
            windows.finish(shader, Partial{whole, {}}, output.first);
          });
        });
      });
}

void emitWorkgroup(const Windows &windows, const Schedule &schedule) {
  IRBuilder &b = windows.b;
  int64_t outputs = schedule.rows * schedule.columns * schedule.channels;
  int64_t lanes = schedule.threads / outputs;
  Shader::launch(
      b, product(windows.countBlocks(schedule)), schedule.threads,
      countShareSteps(windows, lanes), [&](Shader &shader) {
        // Neighbouring threads take what is next in memory: channels, or else
        // taps.
        bool takesChannels = !windows.nest.channels.is(1);
        Int lane =
            takesChannels ? shader.thread / outputs : shader.thread % lanes;
        Int number =
            takesChannels ? shader.thread % outputs : shader.thread / lanes;
        std::pair<Position, Bool> output = windows.getInBlock(
            schedule, windows.getBlockOrigin(schedule, shader.workgroup),
            number);

        SharedPartials shared(shader, windows, schedule.threads);
        shared.store(reduceShare(windows, shader, output.first, output.second,
                                 lane, lanes),
                     shader.thread);
        for (int64_t half = lanes / 2; half > 0; half /= 2) {
          shader.barrier();
          when(b, lane < half, [&] {
            Partial other = shared.load(shader.thread +
                                        half * (takesChannels ? outputs : 1));
            shared.store(windows.merge(shared.load(shader.thread), other),
                         shader.thread);
          });
        }
        when(b, output.second & (lane == 0), [&] {
          windows.finish(shader, shared.load(shader.thread), output.first);
        });
      });
}

} // namespace mlir::pool::shader
