#include "Codegen/GPU/Emit/Indexing.h"

namespace mlir::pool::shader {

Extents delinearize(Int offset, ArrayRef<Int> sizes) {
  Extents position(sizes.size());
  for (size_t i : llvm::reverse(llvm::seq(sizes.size()))) {
    if (sizes[i].is(0) || sizes[i].is(1))
      continue;
    bool isOutermost =
        llvm::all_of(sizes.take_front(i), [](Int size) { return size.is(1); });
    position[i] = isOutermost ? offset : offset % sizes[i];
    offset = offset / sizes[i];
  }
  return position;
}

Int linearize(ArrayRef<Int> position, ArrayRef<Int> sizes) {
  Int offset = 0;
  for (auto [index, size] : llvm::zip_equal(position, sizes))
    offset = offset * size + index;
  return offset;
}

} // namespace mlir::pool::shader
