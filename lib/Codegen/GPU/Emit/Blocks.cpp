#include "Codegen/GPU/Emit/Blocks.h"

#include "Codegen/GPU/Emit/Indexing.h"
#include "Dialect/Utils/Arrays.h"

namespace mlir::pool::shader {

Extents getOutputSizes(const Nest &nest) {
  Extents sizes = llvm::map_to_vector<6>(nest.axes, std::mem_fn(&Axis::output));
  sizes.push_back(nest.channels);
  return sizes;
}

bool isInsideInEveryBlock(const Axis &axis, int64_t size, Int distance) {
  if (!axis.hasBorder() && isKnownMultiple(axis.output, size))
    return true;
  if (axis.bins || !areConstant({axis.input, axis.output, axis.stride,
                                 axis.padLow, distance}))
    return false;
  Int lastOrigin = (ceilDiv(axis.output, size) - 1) * size;
  return (axis.getStart(0) + distance >= 0).isTrue() &&
         (axis.getStart(lastOrigin) + distance < axis.input).isTrue();
}

Blocks::Blocks(const Nest &nest, const Schedule &schedule)
    : outputSizes(getOutputSizes(nest)),
      blockSizes(nest.outerAxes().size(), 1) {
  if (schedule.depth > 1)
    blockSizes.back() = schedule.depth;
  blockSizes.append({schedule.rows, schedule.columns, schedule.channels});
}

Extents Blocks::countOnEachAxis() const {
  Extents counts;
  for (auto [size, blockSize] : llvm::zip_equal(outputSizes, blockSizes))
    counts.push_back(ceilDiv(size, blockSize));
  return counts;
}

Position Blocks::getOrigin(Int number) const {
  Extents indices = delinearize(number, countOnEachAxis());
  for (auto [index, blockSize] : llvm::zip_equal(indices, blockSizes))
    index = index * blockSize;
  return {indices};
}

BlockOutput Blocks::getOutput(const Position &origin, Int number) const {
  Position place = {delinearize(number, blockSizes)};
  return getOutputAt(origin, {0, place.row(), place.column(), place.channel()});
}

BlockOutput Blocks::getOutputAt(const Position &origin,
                                std::array<Int, 4> place) const {
  ArrayRef<Int> inner = ArrayRef<Int>(place).take_back(blockSizes.size());
  Extents indices(blockSizes.size() - inner.size(), 0);
  llvm::append_range(indices, inner);
  Bool exists = true;
  for (auto [index, first, blockSize, size] :
       llvm::zip_equal(indices, origin.indices, blockSizes, outputSizes)) {
    index = index + first;
    if (!isKnownMultiple(size, *blockSize.getConstant()))
      exists = exists & (index < size);
  }
  return {{indices}, exists};
}

} // namespace mlir::pool::shader
