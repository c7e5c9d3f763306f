#include "Codegen/GPU/Emit/Staging.h"

#include "Codegen/GPU/Emit/Indexing.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::shader {

Type getStagedOutputType(Type element, const GpuTarget &target) {
  return target.packsWorkgroupMemory()
             ? element
             : IntegerType::get(element.getContext(), 32);
}

static bool isAligned(Int offset, int64_t unit) {
  return findPowerOfTwoFactor(offset, unit) == unit;
}

static Int roundDownTo(Int offset, int64_t unit) {
  return isAligned(offset, unit) ? offset : offset / unit * unit;
}

static Int roundUpTo(Int offset, int64_t unit) {
  return isAligned(offset, unit) ? offset : ceilDiv(offset, unit) * unit;
}

StagedStretch::StagedStretch(Shader &shader, const GpuTarget &target,
                             const View &view, Type stored, Interval range,
                             int64_t mostElements, int64_t threads)
    : shader(shader), view(view), range(range), mostElements(mostElements),
      threads(threads),
      unit(kVectorBytes / getBytes(getElementTypeOrSelf(view.buffer))),
      isPadded(target.isForBundle),
      copy(DeviceArray(shader.b,
                       shader.allocateShared(
                           stored, countStagedElements(mostElements, unit),
                           /*forVectors=*/true),
                       getElementTypeOrSelf(view.buffer))
               .startingAt(roundDownTo(range.begin, unit))) {}

void StagedStretch::forEachOwnVector(Int begin,
                                     function_ref<void(Int)> body) const {
  int64_t vectors = llvm::divideCeilSigned(mostElements, unit) +
                    (isAligned(range.begin, unit) ? 0 : 1);
  for (int64_t first = 0; first < vectors; first += threads)
    body(begin + (shader.thread + first) * unit);
}

void StagedStretch::copyElements(const DeviceArray &from, const DeviceArray &to,
                                 Interval elements) const {
  forEach(shader.b, {elements.begin + shader.thread, elements.end}, threads,
          [&](Int offset) { to.store(from.load(offset), offset); });
}

void StagedStretch::copyIn() const {
  // Reading the neighbours of the range does no harm, but the last vector of
  // the buffer may be cut short.
  Int end = roundUpTo(range.end, unit);
  bool hasRest = !isPadded && !isAligned(range.end, unit) &&
                 !isAligned(view.bufferSize, unit);
  if (hasRest)
    end = min(end, roundDownTo(view.bufferSize, unit));

  DeviceArray buffer = shader.bind(view.buffer, unit);
  SmallVector<std::pair<Int, Values>> loaded;
  forEachOwnVector(roundDownTo(range.begin, unit), [&](Int offset) {
    loaded.emplace_back(offset, buffer.load(min(offset, end - unit)));
  });
  for (const std::pair<Int, Values> &vector : loaded)
    when(shader.b, vector.first < end,
         [&] { copy.withUnit(unit).store(vector.second, vector.first); });
  if (hasRest)
    copyElements(buffer.withUnit(1), copy, {end, range.end});
}

void StagedStretch::copyOut() const {
  DeviceArray buffer = shader.bind(view.buffer, unit);
  DeviceArray from = copy.withUnit(
      chooseUnit(getElementTypeOrSelf(copy.getFlat()), Int(unit)));
  Int begin = roundUpTo(range.begin, unit);
  Int end = roundDownTo(range.end, unit);
  // If every stretch starts a vector, only the last can end inside one, and the
  // rest of that is padding.
  bool endsInPadding = isPadded && view.isWhole && mostElements % unit == 0;
  if (endsInPadding)
    end = roundUpTo(range.end, unit);
  forEachOwnVector(begin, [&](Int offset) {
    when(shader.b, offset < end, [&] {
      Values elements;
      for (int64_t i = 0; i < unit; i += from.getUnit())
        elements.append(from.load(offset + i));
      buffer.store(elements, offset);
    });
  });
  if (!isAligned(range.begin, unit))
    copyElements(copy, buffer.withUnit(1),
                 {range.begin, min(begin, range.end)});
  if (!endsInPadding && !isAligned(range.end, unit))
    copyElements(copy, buffer.withUnit(1), {max(begin, end), range.end});
}

} // namespace mlir::pool::shader
