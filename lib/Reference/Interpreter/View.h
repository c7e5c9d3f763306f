// The interpreter's arrays.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_VIEW_H
#define POOL_LIB_REFERENCE_INTERPRETER_VIEW_H

#include "Reference/Array.h"
#include "Reference/Interpreter/Scalar.h"

#include <memory>

namespace mlir::pool::interpreter {

using Indices = SmallVector<int64_t, 4>;

/// A row of elements in memory.
class Buffer {
public:
  /// `owner` keeps `data` alive, unless that is someone else's job.
  Buffer(Type element, int64_t size, void *data,
         std::shared_ptr<void> owner = nullptr);
  /// The elements of `bytes` from `first` on, taken as another type.
  Buffer(Type element, std::shared_ptr<Buffer> bytes, int64_t first,
         int64_t count);
  /// Full of zeros, or null if there is no memory.
  static std::shared_ptr<Buffer> allocate(Type element, int64_t size);
  static int64_t getElementBytes(Type element);

  Scalar load(int64_t i) const;
  void store(int64_t i, const Scalar &scalar);
  /// Sets the `count` elements from `i` on to those of `source` from `j` on.
  void copy(int64_t i, const Buffer &source, int64_t j, int64_t count);
  void setDoubt(int64_t i, DoubtPtr doubt);
  /// Says that the element may be anything in `range`.
  void setRange(int64_t i, const Range &range);
  DoubtPtr getDoubt(int64_t i) const;
  bool hasDoubts() const {
    return bytes ? bytes->hasDoubts() : !doubts.empty();
  }
  char *getAddress(int64_t i) const { return data + i * elementBytes; }

  const Type element;
  const int64_t size;

private:
  unsigned width;
  int64_t elementBytes;
  char *data;
  std::shared_ptr<void> owner;
  /// Empty until an element has a doubt.
  std::vector<DoubtPtr> doubts;
  /// If set, this has the doubts instead, each at its element's first byte.
  std::shared_ptr<Buffer> bytes;
};

/// A tensor, a memref, a vector or a shape. Memrefs may share a buffer. Each of
/// the others is a whole buffer in row-major order, which is never written once
/// its op is done.
struct View {
  std::shared_ptr<Buffer> buffer;
  int64_t offset = 0;
  Indices sizes;
  Indices strides;

  static View getRowMajor(std::shared_ptr<Buffer> buffer,
                          ArrayRef<int64_t> sizes);

  Type getElementType() const { return buffer->element; }
  int64_t getRank() const { return static_cast<int64_t>(sizes.size()); }
  int64_t getSize() const { return countElements(sizes); }
  bool isRowMajor() const;
  bool contains(ArrayRef<int64_t> position) const;

  /// Where the element at `position` is in the buffer.
  int64_t locate(ArrayRef<int64_t> position) const {
    int64_t place = offset;
    for (size_t dim = 0; dim < position.size(); ++dim)
      place += position[dim] * strides[dim];
    return place;
  }
  Scalar load(ArrayRef<int64_t> position) const {
    return buffer->load(locate(position));
  }
  void store(ArrayRef<int64_t> position, const Scalar &scalar) const {
    buffer->store(locate(position), scalar);
  }
  void fill(const Scalar &scalar) const;
  /// `source` has the same sizes.
  void copyFrom(const View &source) const;

  /// The part of `sizes` that starts at `origin`, and takes every `steps`th
  /// element. Without `steps` it has no gaps.
  View slice(ArrayRef<int64_t> origin, ArrayRef<int64_t> sizes,
             ArrayRef<int64_t> steps = {}) const;
  /// Has dimension `order[i]` of this as its dimension `i`.
  View permute(ArrayRef<int64_t> order) const;
  /// For a view of a whole buffer in row-major order.
  reference::Array asArray() const;

  /// The product of `sizes`, or -1 if one is negative or the product overflows.
  static int64_t countElements(ArrayRef<int64_t> sizes);
};

inline SmallVector<reference::Array> asArrays(ArrayRef<View> views) {
  return llvm::map_to_vector(views, std::mem_fn(&View::asArray));
}

/// All positions in an array of some sizes, in row-major order:
/// `for (ArrayRef<int64_t> position : Positions(sizes))`.
class Positions {
public:
  explicit Positions(ArrayRef<int64_t> sizes)
      : sizes(sizes), position(sizes.size(), 0),
        isDone(llvm::any_of(sizes, [](int64_t size) { return size <= 0; })) {}

  Positions begin() const { return *this; }
  std::nullopt_t end() const { return std::nullopt; }
  bool operator!=(std::nullopt_t) const { return !isDone; }
  ArrayRef<int64_t> operator*() const { return position; }
  void operator++() {
    for (size_t dim = sizes.size(); dim-- > 0; position[dim] = 0)
      if (++position[dim] < sizes[dim])
        return;
    isDone = true;
  }

private:
  Indices sizes;
  Indices position;
  bool isDone;
};

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_VIEW_H
