// The interpreter's arrays. A `Buffer` holds elements, and a `View` arranges
// them in dimensions. Each element may have a *doubt*, the error bound that
// Scalar.h defines.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_VIEW_H
#define POOL_LIB_REFERENCE_INTERPRETER_VIEW_H

#include "Reference/Array.h"
#include "Reference/Interpreter/Scalar.h"

#include <memory>

namespace mlir::pool::interpreter {

using Indices = SmallVector<int64_t, 4>;

/// A flat array of elements of one type, with the doubt of each. An element is
/// named by its *place*: its number in the buffer.
class Buffer {
public:
  /// Wraps `size` elements at `data`. The buffer holds on to `owner` to keep
  /// that memory alive. Without an owner, the caller must keep it alive.
  Buffer(Type element, int64_t size, void *data,
         std::shared_ptr<void> owner = nullptr);
  /// Reinterprets `count` bytes of the i8 buffer `bytes`, starting at byte
  /// `first`, as elements of type `element`. This implements `memref.view`.
  Buffer(Type element, std::shared_ptr<Buffer> bytes, int64_t first,
         int64_t count);
  /// Returns a new buffer of `size` zeros, or null if the allocation fails.
  static std::shared_ptr<Buffer> allocate(Type element, int64_t size);
  static int64_t getElementBytes(Type element);

  Scalar load(int64_t i) const;
  void store(int64_t i, const Scalar &scalar);
  /// Copies `count` elements, with their doubts, from place `j` of `source` to
  /// place `i` of this buffer.
  void copy(int64_t i, const Buffer &source, int64_t j, int64_t count);
  void setDoubt(int64_t i, DoubtPtr doubt);
  /// Sets the doubt of element `i`, so that it may be its stored value or any
  /// value in `range`.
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
  /// The doubt of each element. The list stays empty until the first element
  /// gets one, so a run without error bounds needs no memory for it.
  std::vector<DoubtPtr> doubts;
  /// The i8 buffer that this one reinterprets, or null. If there is one, the
  /// doubts are stored there, each at the first byte of its element, so that
  /// all views of that memory share them.
  std::shared_ptr<Buffer> bytes;
};

/// The run-time value of a tensor, a memref, a vector or a `!pool.shape`: a
/// strided view of a buffer. Several memrefs may view the same buffer. A value
/// of the other types covers a whole buffer in row-major order, and is never
/// written after the op that defines it.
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

  /// Returns the place in the buffer of the element at `position`. It does not
  /// check the bounds.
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
  /// Copies every element of `source`, which must have the same sizes as this
  /// view.
  void copyFrom(const View &source) const;

  /// Returns the subview of shape `sizes` that starts at the position `origin`.
  /// On each dimension `d` it takes every `steps[d]`th element, or every
  /// element if `steps` is empty.
  View slice(ArrayRef<int64_t> origin, ArrayRef<int64_t> sizes,
             ArrayRef<int64_t> steps = {}) const;
  /// Returns a view whose dimension `i` is dimension `order[i]` of this one.
  /// Dimensions that `order` leaves out are dropped.
  View permute(ArrayRef<int64_t> order) const;
  /// Presents the elements to the loops in Reference.h, without copying them.
  /// The view must be row-major and have no gaps.
  reference::Array asArray() const;

  /// The product of `sizes`, or -1 if one is negative or the product overflows.
  static int64_t countElements(ArrayRef<int64_t> sizes);
};

inline SmallVector<reference::Array> asArrays(ArrayRef<View> views) {
  return llvm::map_to_vector(views, std::mem_fn(&View::asArray));
}

/// Iterates over every position in an array of the given sizes, in row-major
/// order: `for (ArrayRef<int64_t> position : Positions(sizes))`.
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
