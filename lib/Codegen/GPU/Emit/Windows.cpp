#include "Codegen/GPU/Emit/Windows.h"

#include "Codegen/GPU/Emit/Indexing.h"
#include "Dialect/Utils/Combine.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::shader {

bool hasCostlyTaps(ReduceWindowOp op) {
  return !op.getPrologue().getOps<math::PowFOp>().empty();
}

static SmallVector<View, 2> getViews(IRBuilder &b, ValueRange memrefs) {
  return llvm::map_to_vector<2>(
      memrefs, [&](Value memref) { return View::get(b, memref); });
}

/// Only a constant window is unrolled, and only a window that may be all
/// padding allows an empty input.
static Bool testForInput(const Nest &nest) {
  Bool hasInput = true;
  for (const Axis &axis : nest.axes)
    if (!axis.bins && axis.window.getConstant() && axis.hasBorder() &&
        axis.mayHaveEmptyWindows())
      hasInput = hasInput & (axis.input > 0);
  return hasInput;
}

Windows::Windows(IRBuilder &b, ReduceWindowOp op, const Nest &nest,
                 const GpuTarget &target)
    : b(b), nest(nest), target(target), reducer(b, op, target),
      inputs(getViews(b, op.getInputs())), outputs(getViews(b, op.getOuts())),
      hasInput(testForInput(nest)), op(op) {}

DeviceArray Windows::bindInput(Shader &shader, size_t number,
                               int64_t unit) const {
  if (number == 0 && stagedInput)
    return stagedInput->withUnit(unit);
  return shader.bind(inputs[number].buffer, unit);
}

int64_t Windows::chooseColumnsPerLoad(ArrayRef<Int> alignments) const {
  if (!nest.channels.is(1))
    return 1;
  return chooseUnitAlong(
      inputs.front(), nest.columns().inputStrides[0],
      chooseUnit(getElementTypeOrSelf(op.getInput()), alignments));
}

bool Windows::isUnrolled(const Axis &axis) const {
  return axis.unrolled && !axis.window.is(0) &&
         (axis.window.is(1) || !hasCostlyTaps(op));
}

Partials Windows::reduceAxes(ArrayRef<Axis> axes, ArrayRef<Int> indices,
                             const Tap &origin, size_t count,
                             function_ref<Partials(const Tap &)> visit) const {
  if (axes.empty())
    return visit(origin);
  const Axis &axis = axes.front();
  Int start = axis.getStart(indices.front());
  auto visitTap = [&](Int tap, bool inside) {
    return reduceAxes(
        axes.drop_front(), indices.drop_front(),
        reducer.moveTap(origin, axis, start + tap * axis.dilation, inside),
        count, visit);
  };
  // A loop leaves the padding out of its bounds. Unrolled code cannot, and
  // tests each tap that may be padding instead.
  if (!isUnrolled(axis)) {
    Interval taps = axis.getTapsInInput(indices.front());
    return reducer.reduceInLoop(
        taps, /*step=*/1, /*mostSteps=*/min(axis.window, axis.input), count,
        [&](Int tap) { return visitTap(tap, /*inside=*/true); });
  }
  Partials partials(count);
  for (int64_t tap : llvm::seq(*axis.window.getConstant())) {
    bool inside = isInsideInEveryBlock(axis, /*size=*/1, tap * axis.dilation);
    reducer.appendEach(partials, visitTap(tap, inside));
  }
  return partials;
}

Int Windows::countLoopSteps(ArrayRef<Axis> axes) const {
  Int steps = 0;
  for (const Axis &axis : llvm::reverse(axes)) {
    Int taps = min(axis.window, axis.input);
    // Each chunk of a long sum takes one step of the loop over chunks, and one
    // to end its own loop.
    steps = isUnrolled(axis)
                ? axis.window * steps
                : taps * (steps + 1) + taps / kSumChunk * 2 + kLoopExitSteps;
  }
  return steps;
}

Value Windows::computeOutput(Partial partial, const Position &position,
                             function_ref<Value()> loadOld) const {
  TapCounts counts;
  for (auto [axis, index] : llvm::zip_first(nest.axes, position.indices))
    counts.include(axis, index, /*inside=*/false);
  // The value of `pool.position`. A dimension that the nest has dropped has a
  // size of 1.
  auto getIndexOnDim = [&](int64_t dim) -> Int {
    for (auto [axis, index] : llvm::zip_first(nest.axes, position.indices))
      if (axis.dim == dim)
        return index;
    return dim == nest.channelsDim ? position.channel() : 0;
  };
  return finishWindow(b, op, reducer.toAccumulator(partial), counts, loadOld,
                      getIndexOnDim);
}

static Int getOutputStride(const Axis &axis, size_t number) {
  return number == 0 ? axis.outputStride : axis.indicesStride;
}

Int Windows::getOutputOffset(size_t number, const Position &position) const {
  if (outputs[number].isWhole)
    return linearize(position.indices, getOutputSizes(nest));
  Int offset = outputs[number].offset;
  for (auto [axis, index] : llvm::zip_first(nest.axes, position.indices))
    offset = offset + index * getOutputStride(axis, number);
  return offset + position.channel();
}

Int Windows::getInnermostStride(size_t number) const {
  if (outputs[number].isWhole || !nest.channels.is(1))
    return 1;
  return getOutputStride(nest.columns(), number);
}

void Windows::finish(Shader &shader, ArrayRef<Partial> partials,
                     const Position &first) const {
  auto count = static_cast<int64_t>(partials.size());
  auto bind = [&](size_t number) {
    const View &view = outputs[number];
    int64_t unit = chooseUnitAlong(view, getInnermostStride(number), count);
    if (number > 0 || !stagedOutput)
      return shader.bind(view.buffer, unit);
    // A staged output may have wider elements, of which fewer make a vector.
    Type stored = getElementTypeOrSelf(stagedOutput->getFlat());
    return stagedOutput->withUnit(chooseUnit(stored, Int(unit)));
  };
  auto getOffset = [&](size_t number, int64_t i) {
    return getOutputOffset(number, first) + i * getInnermostStride(number);
  };
  auto store = [&](size_t number, ValueRange elements) {
    DeviceArray array = bind(number);
    for (int64_t i = 0; i < count; i += array.getUnit())
      array.store(elements.slice(i, array.getUnit()), getOffset(number, i));
  };

  Values results, indices;
  for (int64_t i : llvm::seq(count)) {
    Position position = first;
    Int &innermost =
        nest.channels.is(1) ? position.column() : position.channel();
    innermost = innermost + i;
    auto loadOld = [&] {
      DeviceArray output = bind(0);
      int64_t lane = i % output.getUnit();
      return output.load(getOffset(0, i - lane))[lane];
    };
    results.push_back(computeOutput(partials[i], position, loadOld));
    if (op.getIndices())
      indices.push_back(Int(b, partials[i].index)
                            .getAs(b, getElementTypeOrSelf(op.getIndices())));
  }
  store(0, results);
  if (op.getIndices())
    store(1, indices);
}

void Windows::finishColumns(Shader &shader, ArrayRef<Partial> partials,
                            const Position &first, int64_t columns) const {
  Int existing = nest.columns().output;
  bool allExist = isKnownMultiple(existing, columns);
  if (nest.channels.is(1) && allExist)
    return finish(shader, partials, first);
  size_t channels = partials.size() / columns;
  for (int64_t column : llvm::seq(columns)) {
    Position position = first;
    position.column() = first.column() + column;
    Bool exists =
        allExist || column == 0 ? Bool(true) : position.column() < existing;
    when(b, exists, [&] {
      finish(shader, partials.slice(column * channels, channels), position);
    });
  }
}

} // namespace mlir::pool::shader
