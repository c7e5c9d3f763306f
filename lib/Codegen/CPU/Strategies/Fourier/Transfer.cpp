// A group of lines lies in memory in one of three ways:
//
// - One contiguous line, with the vectors along it.
// - Lines side by side, so that a vector in memory has one element of each.
// - Contiguous lines, one for each lane. These move in squares of `lanes` by
//   `lanes` floats, which are transposed in registers.

#include "Codegen/CPU/Strategies/Fourier/Transfer.h"

#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pool::cpu {

static bool isTransposed(const Lines &lines, const VectorLayout &layout) {
  return !layout.isAlongLine && layout.lanes > 1 && lines.inner.is(1);
}

Int countGroups(const Lines &lines, const VectorLayout &layout) {
  if (isTransposed(lines, layout))
    return ceilDiv(lines.outer, layout.lanes);
  return lines.outer * ceilDiv(lines.inner, layout.lanes);
}

namespace {
class Transfer {
public:
  Transfer(VectorEngine &engine, const Lines &lines, Int group)
      : b(engine.b), engine(engine), lines(lines),
        array(b, engine.target, lines.memref), lanes(engine.layout.lanes),
        group(group) {}

  void read(const Storage &storage) {
    if (isTransposed(lines, engine.layout))
      return readSquares(storage);
    forEachElement(
        [&](Int index, Place place) { storage.store(load(place), index); });
  }

  void write(const Signal &signal) {
    if (isTransposed(lines, engine.layout))
      return writeSquares(signal);
    forEachElement(
        [&](Int index, Place place) { store(signal.at(index), place); });
  }

private:
  /// The offsets of the first real and the first imaginary part of a vector,
  /// and the number of its lanes that hold an element.
  struct Place {
    Int re, im, count;
  };

  /// Whether real and imaginary parts alternate in the buffer.
  bool isInterleaved() const {
    return lines.packing == Packing::Complex ||
           (lines.packing == Packing::Pairs && lines.inner.is(1));
  }

  void forEachElement(function_ref<void(Int, Place)> body) {
    Int groupsInside = max(ceilDiv(lines.inner, lanes), 1);
    Int before = group / groupsInside, after = group % groupsInside * lanes;
    auto visit = [&](Int index, Int count) {
      body(index, {lines.getOffset(before, index, after),
                   lines.getOffset(before, index, after, 1), count});
    };
    if (engine.layout.isAlongLine)
      return forEachVector(b, {0, lines.getSize()}, lanes, /*mayOverlap=*/true,
                           visit);
    Int rest = lines.inner % lanes;
    specialize(
        b, (rest == 0) | (after + lanes <= lines.inner), [&](bool isWhole) {
          forEach(b, {0, lines.getSize()}, 1,
                  [&](Int index) { visit(index, isWhole ? lanes : rest); });
        });
  }

  Value loadFloats(Int offset, int64_t width, Int count) {
    return castFloat(b, array.load(offset, width, {0, count}), engine.element);
  }

  void storeFloats(Value vector, Int offset, Int count) {
    array.store(castFloat(b, vector, array.getElementType()), offset, count);
  }

  Complex load(Place place) {
    if (!isInterleaved())
      return {{&b, loadFloats(place.re, lanes, place.count)},
              {&b, lines.getParts() == 2
                       ? loadFloats(place.im, lanes, place.count)
                       : Value()}};
    Value both = loadFloats(place.re, 2 * lanes, 2 * place.count);
    auto parts = vector::DeinterleaveOp::create(b, both);
    return {{&b, parts.getRes1()}, {&b, parts.getRes2()}};
  }

  void store(Complex value, Place place) {
    if (isInterleaved())
      return storeFloats(
          vector::InterleaveOp::create(b, value.re.value, value.im.value),
          place.re, 2 * place.count);
    storeFloats(value.re.value, place.re, place.count);
    if (lines.getParts() == 2)
      storeFloats(value.im.value, place.im, place.count);
  }

  /// The offset of element `index` of the line in `lane`. Lanes past the last
  /// line repeat that line, so that their accesses stay in the buffer.
  Int getOffsetInLane(int64_t lane, Int index) {
    Int line = group * lanes + lane;
    return lines.getOffset(
        (lines.outer % lanes).is(0) ? line : min(line, lines.outer - 1), index,
        0);
  }

  void forEachSquare(function_ref<void(Int, int64_t)> body) {
    forEachVector(
        b, {0, lines.getSize()}, lanes / lines.getParts(), /*mayOverlap=*/true,
        [&](Int first, Int count) { body(first, *count.getConstant()); });
  }

  void readSquares(const Storage &storage) {
    int64_t parts = lines.getParts();
    forEachSquare([&](Int first, int64_t count) {
      auto square = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
        return loadFloats(getOffsetInLane(lane, first), lanes, count * parts);
      });
      transpose(b, square);
      for (int64_t i : llvm::seq(count))
        storage.store({{&b, square[i * parts]},
                       {&b, parts == 2 ? square[2 * i + 1] : Value()}},
                      first + i);
    });
  }

  void writeSquares(const Signal &signal) {
    int64_t parts = lines.getParts();
    forEachSquare([&](Int first, int64_t count) {
      SmallVector<Value> square;
      for (int64_t i : llvm::seq(count)) {
        Complex value = signal.at(first + i);
        square.push_back(value.re.value);
        if (parts == 2)
          square.push_back(value.im.value);
      }
      square.resize(lanes, square.front());
      transpose(b, square);
      for (int64_t lane : llvm::seq(lanes))
        storeFloats(square[lane], getOffsetInLane(lane, first), count * parts);
    });
  }

  IRBuilder &b;
  VectorEngine &engine;
  const Lines &lines;
  Buffer array;
  int64_t lanes;
  Int group;
};
} // namespace

Signal readGroup(VectorEngine &engine, const Lines &lines, Int group) {
  std::shared_ptr<Storage> storage = engine.allocate();
  Transfer(engine, lines, group).read(*storage);
  if (lines.packing != Packing::Real)
    return Signal::of(storage, lines.getSize());
  return {lines.getSize(), [storage](Int index) {
            Real value = storage->load(index).re;
            return Complex{value, value.like(0)};
          }};
}

void writeGroup(VectorEngine &engine, const Lines &lines, Int group,
                const Signal &signal) {
  Transfer(engine, lines, group).write(signal);
}

} // namespace mlir::pool::cpu
