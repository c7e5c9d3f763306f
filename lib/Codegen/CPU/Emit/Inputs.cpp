#include "Codegen/CPU/Emit/Inputs.h"

#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::pool::cpu {

Inputs::Inputs(IRBuilder &b, const CpuTarget &target, ReduceWindowOp op,
               const Nest &nest, const Schedule &schedule)
    : b(b) {
  if (schedule.packsIndices(op))
    indexStep = schedule.isAlongColumns() ? nest.columns().planeStride : 0;
  const InputOffsets &laneStrides =
      schedule.isAlongColumns() && nest.channels.is(1)
          ? nest.columns().inputStrides
          : nest.channelStrides;
  for (const Axis &axis : nest.outerAxes())
    outerStrides.push_back(axis.inputStrides);
  for (size_t number : llvm::seq(op.getInputs().size())) {
    auto isBroadcast = [&](const InputOffsets &strides) {
      return number > 0 && strides[number].is(0);
    };
    Input input{Buffer(b, target, op.getInputs()[number]),
                isBroadcast(laneStrides), isBroadcast(nest.rows().inputStrides),
                /*isSameInTile=*/false};
    input.isSameInTile =
        input.isSameInAllRows && isBroadcast(nest.columns().inputStrides) &&
        llvm::all_of(nest.outerAxes(), [&](const Axis &axis) {
          return !axis.pooled || isBroadcast(axis.inputStrides);
        });
    // With a single channel, such a table has one element.
    input.isSameInAllLanes |= input.isSameInTile && nest.channels.is(1);
    inputs.push_back(input);
  }
}

void Inputs::hold(ArrayRef<Int> outer,
                  function_ref<Value(const Input &, Int)> load,
                  function_ref<void()> body) const {
  SmallVector<const Input *> loaded;
  for (auto [i, input] : llvm::enumerate(inputs)) {
    if (!input.isSameInTile || input.held)
      continue;
    Int offset = 0;
    for (auto [position, strides] : llvm::zip_equal(outer, outerStrides))
      offset = offset + position * strides[i];
    input.held = load(input, offset);
    loaded.push_back(&input);
  }
  body();
  for (const Input *input : loaded)
    input->held = {};
}

void Inputs::holdScalars(ArrayRef<Int> outer, function_ref<void()> body) const {
  auto load = [](const Input &input, Int offset) {
    return input.isSameInAllLanes ? input.buffer.loadScalar(offset) : Value();
  };
  hold(outer, load, body);
}

void Inputs::holdChannels(ArrayRef<Int> outer, Int channel, int64_t lanes,
                          Interval active, function_ref<void()> body) const {
  auto load = [&](const Input &input, Int offset) {
    return input.buffer.load(offset + channel, lanes, active);
  };
  hold(outer, load, body);
}

InputOffsets Inputs::getLaneOffsets(Int lane) const {
  auto offsets = llvm::map_to_vector(inputs, [&](const Input &input) {
    return input.isSameInAllLanes ? 0 : lane;
  });
  if (indexStep)
    offsets.push_back(lane * *indexStep);
  return InputOffsets(offsets);
}

Values
Inputs::loadEach(const InputOffsets &offsets,
                 function_ref<Value(const Buffer &, Int)> loadVector) const {
  Values elements;
  for (auto [i, input] : llvm::enumerate(inputs)) {
    if (input.held)
      elements.push_back(input.held);
    else if (input.isSameInAllLanes)
      elements.push_back(input.buffer.loadScalar(offsets[i]));
    else
      elements.push_back(loadVector(input.buffer, offsets[i]));
  }
  return elements;
}

Values Inputs::load(const InputOffsets &offsets, int64_t lanes,
                    Interval active) const {
  Values elements = loadEach(offsets, [&](const Buffer &buffer, Int offset) {
    return buffer.load(offset, lanes, active);
  });
  if (indexStep) {
    Type i32 = b.getI32Type();
    Int steps = createIndexVector(b, lanes, [](int64_t lane) { return lane; }) *
                *indexStep;
    Value first = broadcast(b, offsets[inputs.size()].getAs(b, i32), lanes);
    elements.push_back(b.createOrFold<arith::AddIOp>(
        first, broadcast(b, steps.getAs(b, i32), lanes)));
  }
  return elements;
}

Values Inputs::loadColumns(const InputOffsets &row, const AxisGeometry &axis,
                           const ColumnTap &tap) const {
  return loadEach(row, [&](const Buffer &buffer, Int offset) {
    return cpu::loadColumns(b, buffer, offset, axis, tap);
  });
}

void Inputs::prefetch(const InputOffsets &offsets, int64_t lanes) const {
  for (auto [i, input] : llvm::enumerate(inputs))
    if (!input.isSameInAllLanes && !input.isSameInAllRows)
      input.buffer.prefetch(offsets[i], lanes, /*forWriting=*/false);
}

} // namespace mlir::pool::cpu
