#include "Reference/Interpreter/View.h"

#include "llvm/ADT/Sequence.h"

#include <cstring>

namespace mlir::pool::interpreter {

static_assert(llvm::endianness::native == llvm::endianness::little,
              "an element is taken to be the first bytes of its `APInt`");

Buffer::Buffer(Type element, int64_t size, void *data,
               std::shared_ptr<void> owner)
    : element(element), size(size), width(getBitWidth(element)),
      elementBytes(getElementBytes(element)), data(static_cast<char *>(data)),
      owner(std::move(owner)) {}

Buffer::Buffer(Type element, std::shared_ptr<Buffer> bytes, int64_t first,
               int64_t count)
    : Buffer(element, count / getElementBytes(element),
             bytes->getAddress(first)) {
  this->bytes = std::move(bytes);
}

int64_t Buffer::getElementBytes(Type element) {
  return static_cast<int64_t>(
      llvm::PowerOf2Ceil(llvm::divideCeil(getBitWidth(element), 8)));
}

std::shared_ptr<Buffer> Buffer::allocate(Type element, int64_t size) {
  void *data =
      std::calloc(std::max<int64_t>(size, 1), getElementBytes(element));
  if (!data)
    return nullptr;
  return std::make_shared<Buffer>(element, size, data,
                                  std::shared_ptr<void>(data, std::free));
}

Scalar Buffer::load(int64_t i) const {
  assert(i >= 0 && i < size && "an op did not check its access");
  DoubtPtr doubt = getDoubt(i);
  if (width > 64) {
    SmallVector<uint64_t, 2> words(elementBytes / 8);
    std::memcpy(words.data(), getAddress(i), elementBytes);
    return {APInt(width, words), std::move(doubt)};
  }
  uint64_t word = 0;
  std::memcpy(&word, getAddress(i), elementBytes);
  return {APInt(width, word, /*isSigned=*/false, /*implicitTrunc=*/true),
          std::move(doubt)};
}

void Buffer::store(int64_t i, const Scalar &scalar) {
  assert(i >= 0 && i < size && "an op did not check its access");
  std::memcpy(getAddress(i), scalar.bits.getRawData(),
              llvm::divideCeil(width, 8));
  setDoubt(i, scalar.doubt);
}

DoubtPtr Buffer::getDoubt(int64_t i) const {
  if (bytes)
    return bytes->getDoubt(getAddress(i) - bytes->data);
  return doubts.empty() ? nullptr : doubts[i];
}

void Buffer::setDoubt(int64_t i, DoubtPtr doubt) {
  if (bytes)
    return bytes->setDoubt(getAddress(i) - bytes->data, std::move(doubt));
  if (doubt)
    doubts.resize(size);
  if (!doubts.empty())
    doubts[i] = std::move(doubt);
}

void Buffer::setRange(int64_t i, const Range &range) {
  setDoubt(i, doubtWithin(range, load(i).bits, element,
                          element.isUnsignedInteger()));
}

void Buffer::copy(int64_t i, const Buffer &source, int64_t j, int64_t count) {
  std::memmove(getAddress(i), source.getAddress(j), count * elementBytes);
  if (hasDoubts() || source.hasDoubts())
    for (int64_t k : llvm::seq(count))
      setDoubt(i + k, source.getDoubt(j + k));
}

int64_t View::countElements(ArrayRef<int64_t> sizes) {
  if (llvm::any_of(sizes, [](int64_t size) { return size < 0; }))
    return -1;
  if (llvm::is_contained(sizes, 0))
    return 0;
  int64_t count = 1;
  for (int64_t size : sizes)
    if (llvm::MulOverflow(count, size, count))
      return -1;
  return count;
}

View View::getRowMajor(std::shared_ptr<Buffer> buffer,
                       ArrayRef<int64_t> sizes) {
  View view{std::move(buffer), 0, Indices(sizes), {}};
  for (size_t dim : llvm::seq(sizes.size()))
    view.strides.push_back(countElements(sizes.drop_front(dim + 1)));
  return view;
}

bool View::isRowMajor() const {
  for (int64_t dim : llvm::seq(getRank()))
    if (sizes[dim] > 1 &&
        strides[dim] != countElements(ArrayRef(sizes).drop_front(dim + 1)))
      return false;
  return true;
}

bool View::contains(ArrayRef<int64_t> position) const {
  for (size_t dim = 0; dim < position.size(); ++dim)
    if (position[dim] < 0 || position[dim] >= sizes[dim])
      return false;
  return true;
}

void View::fill(const Scalar &scalar) const {
  for (ArrayRef<int64_t> position : Positions(sizes))
    store(position, scalar);
}

void View::copyFrom(const View &source) const {
  assert(sizes == source.sizes && "an op did not check its sizes");
  if (getSize() > 0 && isRowMajor() && source.isRowMajor())
    return buffer->copy(offset, *source.buffer, source.offset, getSize());
  for (ArrayRef<int64_t> position : Positions(sizes))
    store(position, source.load(position));
}

View View::slice(ArrayRef<int64_t> origin, ArrayRef<int64_t> sizes,
                 ArrayRef<int64_t> steps) const {
  View part{buffer, locate(origin), Indices(sizes), strides};
  // An overflow of the stride is harmless, and is ignored. In a slice that
  // stays in bounds, only a dimension of at most one element can have so large
  // a step, and its stride is never used.
  for (auto [step, stride] : llvm::zip_first(steps, part.strides))
    llvm::MulOverflow(stride, step, stride);
  return part;
}

View View::permute(ArrayRef<int64_t> order) const {
  View permuted{buffer, offset, {}, {}};
  for (int64_t dim : order) {
    permuted.sizes.push_back(sizes[dim]);
    permuted.strides.push_back(strides[dim]);
  }
  return permuted;
}

reference::Array View::asArray() const {
  return {getElementType(), llvm::to_vector(sizes), buffer->getAddress(offset)};
}

} // namespace mlir::pool::interpreter
