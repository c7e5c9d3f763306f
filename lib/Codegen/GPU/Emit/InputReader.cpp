#include "Codegen/GPU/Emit/InputReader.h"

namespace mlir::pool::shader {

InputReader::InputReader(const Windows &windows, Shader &shader,
                         const BlockOutput &first, ThreadBlock block)
    : windows(windows), shader(shader), block(block),
      tables(windows.inputs.size()) {
  const Nest &nest = windows.nest;
  for (size_t number : llvm::seq<size_t>(1, tables.size())) {
    if (!isSameForAllTaps(number))
      continue;
    Int channelStride = nest.channelStrides[number];
    Int offset = first.position.channel() * channelStride;
    for (auto [axis, index] :
         llvm::zip_first(nest.axes, first.position.indices))
      offset = offset + index * axis.inputStrides[number];
    tables[number] =
        load(number, offset, channelStride, block.channels, first.exists);
  }
}

bool InputReader::isSameForAllTaps(size_t number) const {
  const Nest &nest = windows.nest;
  auto isBroadcast = [&](const Axis &axis) {
    return axis.inputStrides[number].is(0);
  };
  return llvm::all_of(nest.axes,
                      [&](const Axis &axis) {
                        return !axis.pooled || isBroadcast(axis);
                      }) &&
         (block.rows == 1 || isBroadcast(nest.rows())) &&
         (block.columns == 1 || isBroadcast(nest.columns()));
}

Values InputReader::load(size_t number, Int offset, Int stride, int64_t count,
                         Bool isReadable) const {
  if (stride.is(0) && count > 1) {
    Value element = load(number, offset, stride, /*count=*/1, isReadable)[0];
    return Values(count, element);
  }
  const View &view = windows.inputs[number];
  DeviceArray array =
      windows.bindInput(shader, number, chooseUnitAlong(view, stride, count));
  Values elements;
  for (int64_t i = 0; i < count; i += array.getUnit()) {
    Int place = offset + view.offset + i * stride;
    // Even an empty buffer of a bundle has one vector, so the load needs no
    // branch. SwiftShader takes minutes to compile a few dozen of those.
    bool isPadded = windows.target.isForBundle && !windows.stagedInput;
    elements.append(isPadded ? array.load(select(isReadable, place, 0))
                             : array.loadIf(isReadable, place));
  }
  return elements;
}

SmallVector<Values> InputReader::loadTaps(const Tap &first,
                                          const InputOffsets &strides,
                                          int64_t count) const {
  SmallVector<Values> taps(count);
  for (auto [number, table] : llvm::enumerate(tables)) {
    Values elements = table.empty()
                          ? load(number, first.offsets[number], strides[number],
                                 count, windows.hasInput)
                          : table;
    // Along the columns, a table's one element serves every tap.
    elements.resize(count, elements.front());
    for (auto [tap, element] : llvm::zip_equal(taps, elements))
      tap.push_back(element);
  }
  return taps;
}

Partials InputReader::readChannels(const Tap &tap) const {
  const Reducer &reducer = windows.reducer;
  SmallVector<Values> taps =
      loadTaps(tap, windows.nest.channelStrides, block.channels);
  return reducer.dropUnless(tap.valid,
                            reducer.fromTaps(taps, tap.index, /*indexStep=*/0));
}

Partials InputReader::readColumns(const Tap &tap, int64_t count) const {
  const Reducer &reducer = windows.reducer;
  const Axis &axis = windows.nest.columns();
  SmallVector<Values> taps = loadTaps(tap, axis.inputStrides, count);
  return reducer.dropUnless(
      tap.valid, reducer.fromTaps(taps, tap.index, axis.planeStride));
}

} // namespace mlir::pool::shader
