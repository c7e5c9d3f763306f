#include "Codegen/GPU/Emit/Windows.h"

#include "Codegen/GPU/Emit/Indexing.h"
#include "Dialect/Utils/Combine.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::shader {

bool hasCostlyTaps(ReduceWindowOp op) {
  return !op.getPrologue().getOps<math::PowFOp>().empty();
}

Type Windows::getInputType() const {
  return getElementTypeOrSelf(op.getInput());
}

bool Windows::isUnrolled(const Axis &axis) const {
  return axis.unrolled && !axis.window.is(0) &&
         (axis.window.is(1) || !hasCostlyTaps(op));
}

Partials Windows::reduceAxes(ArrayRef<Axis> axes, ArrayRef<Int> indices,
                             Tap origin, size_t count,
                             function_ref<Partials(Tap)> visit) const {
  if (axes.empty())
    return visit(origin);
  const Axis &axis = axes.front();
  Int start = axis.getStart(indices.front());
  auto visitTap = [&](Int tap, bool inside) {
    return reduceAxes(axes.drop_front(), indices.drop_front(),
                      origin.moveTo(axis, start + tap * axis.dilation, inside),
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

void Windows::finish(Shader &shader, ArrayRef<Partial> partials,
                     const Position &first) const {
  Int offset = linearize(first.indices, getOutputSizes(nest));
  auto count = static_cast<int64_t>(partials.size());
  // Loads and stores of one array must use the same unit. Another unit would be
  // another binding, and a driver may assume that two bindings do not alias.
  auto bind = [&](Value memref) {
    return shader.bind(memref,
                       chooseUnit(getElementTypeOrSelf(memref), Int(count)));
  };
  auto store = [&](Value memref, ValueRange elements) {
    DeviceArray array = bind(memref);
    for (int64_t i = 0; i < count; i += array.getUnit())
      array.store(elements.slice(i, array.getUnit()), offset + i);
  };

  Values results, indices;
  for (int64_t i : llvm::seq(count)) {
    Position position = first;
    Int &innermost =
        nest.channels.is(1) ? position.column() : position.channel();
    innermost = innermost + i;
    auto loadOld = [&] {
      DeviceArray output = bind(op.getOutput());
      int64_t lane = i % output.getUnit();
      return output.loadWhileOthersStore(offset + (i - lane))[lane];
    };
    results.push_back(computeOutput(partials[i], position, loadOld));
    if (op.getIndices())
      indices.push_back(Int(b, partials[i].index).getAs(b, b.getI64Type()));
  }
  store(op.getOutput(), results);
  if (op.getIndices())
    store(op.getIndices(), indices);
}

} // namespace mlir::pool::shader
