#include "Codegen/CPU/Strategies/Fourier/VectorEngine.h"

#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pool::cpu {

/// The floats in a cache line, for f32. Storages are aligned to this.
static constexpr int64_t kLineFloats = 16;
/// An odd number of cache lines between storages keeps those whose sizes are
/// powers of two out of each other's cache sets.
static constexpr int64_t kGapFloats = 5 * kLineFloats;
/// A matrix that is nearer to a square has shorter columns, which stay in the
/// cache. That is worth this factor of wasted lanes.
static constexpr double kSquarerWasteAllowance = 1.05;

int64_t VectorLayout::getPartFloats() const {
  return llvm::alignTo(capacity + 2 * lanes, kLineFloats) + kGapFloats;
}

int64_t VectorLayout::getStorageFloats() const {
  return isAlongLine
             ? 2 * getPartFloats()
             : llvm::alignTo(2 * capacity * lanes, kLineFloats) + kGapFloats;
}

namespace {
/// A storage in the arena. Along a line, all real parts precede all imaginary
/// parts. Otherwise, a vector of each alternates.
struct VectorStorage : Storage {
  VectorStorage(IRBuilder &b, const Buffer &scratch, VectorLayout layout,
                int64_t start)
      : b(b), scratch(scratch), layout(layout), start(start) {}

  Int getOffset(Int index, int64_t part) const {
    if (layout.isAlongLine)
      return index + (start + layout.lanes + part * layout.getPartFloats());
    return index * (2 * layout.lanes) + (start + part * layout.lanes);
  }
  Complex load(Int index) const override {
    return {{&b, scratch.load(getOffset(index, 0), layout.lanes)},
            {&b, scratch.load(getOffset(index, 1), layout.lanes)}};
  }
  void store(Complex value, Int index) const override {
    scratch.store(value.re.value, getOffset(index, 0));
    if (value.im.value)
      scratch.store(value.im.value, getOffset(index, 1));
  }

  IRBuilder &b;
  const Buffer &scratch;
  VectorLayout layout;
  int64_t start;
};

/// Views some neighbouring columns of a row-major matrix as a storage, with one
/// column in each lane.
struct ColumnStorage : Storage {
  ColumnStorage(const Storage &matrix, Int column, int64_t width)
      : matrix(matrix), column(column), width(width) {}

  Complex load(Int row) const override {
    return matrix.load(row * width + column);
  }
  void store(Complex value, Int row) const override {
    matrix.store(value, row * width + column);
  }

  const Storage &matrix;
  Int column;
  int64_t width;
};
} // namespace

VectorEngine::VectorEngine(IRBuilder &b, const CpuTarget &target,
                           VectorLayout layout, Arena &arena)
    : Engine(b, arena.memory.getElementType(),
             layout.isAlongLine ? layout.lanes : 1, target.registers / 2),
      target(target), layout(layout), arena(arena) {}

void VectorEngine::forEach(int64_t outer, int64_t inner,
                           function_ref<void(Int, Int)> body) {
  pool::forEach(b, {0, outer}, 1, [&](Int i) {
    forEachVector(b, {0, inner}, span, /*mayOverlap=*/true,
                  [&](Int j, Int) { body(i, j); });
  });
}

std::shared_ptr<Storage> VectorEngine::createStorage() {
  int64_t start =
      std::exchange(arena.used, arena.used + layout.getStorageFloats());
  return std::make_shared<VectorStorage>(b, arena.memory, layout, start);
}

std::function<Real(Int)> VectorEngine::readTable(Value memref) {
  return [this, table = Buffer(b, target, memref)](Int index) -> Real {
    Value loaded = table.load(index, span);
    if (layout.isAlongLine)
      return {&b, loaded};
    return {&b, broadcast(b, vector::ExtractOp::create(b, loaded, 0),
                          layout.lanes)};
  };
}

std::optional<MatrixSplit> MatrixSplit::choose(int64_t length, int64_t lanes) {
  std::optional<MatrixSplit> best;
  auto getWaste = [&](int64_t size) {
    return double(llvm::alignTo(size, lanes)) / size;
  };
  for (int64_t rows = std::max<int64_t>(lanes, 2); rows * rows <= length;
       ++rows) {
    double waste = (getWaste(rows) + getWaste(length / rows)) / 2;
    if (length % rows == 0 &&
        (!best || waste <= best->waste * kSquarerWasteAllowance))
      best = {rows, length / rows, waste};
  }
  return best;
}

void transpose(IRBuilder &b, MutableArrayRef<Value> vectors) {
  auto count = static_cast<int64_t>(vectors.size());
  // Each round swaps the off-diagonal blocks of one size.
  for (int64_t size = 1; size < count; size *= 2)
    for (int64_t row : llvm::seq(count)) {
      if (row & size)
        continue;
      Value upper = vectors[row], lower = vectors[row + size];
      for (int64_t side : {int64_t(0), size})
        vectors[row + side] = vector::ShuffleOp::create(
            b, upper, lower,
            llvm::map_to_vector(llvm::seq(count), [&](int64_t lane) {
              return (lane & ~size) + side + (lane & size ? count : 0);
            }));
    }
}

Signal AlongLineEngine::transform(Signal x) {
  int64_t n = x.size;
  MatrixSplit split = *MatrixSplit::choose(n, span);
  Signal twiddles = createTable(n, [&](int64_t i) {
    return getRoot(i / split.columns * (i % split.columns), n);
  });
  std::shared_ptr<Storage> transposed = allocate();
  forEach(1, split.columns, [&](Int, Int column) {
    Signal y = columns.transform({split.rows, [&](Int row) {
                                    return x.at(row * split.columns + column);
                                  }});
    forEach(1, split.rows, [&](Int, Int row) {
      SmallVector<Value> re, im;
      for (int64_t i : llvm::seq(span)) {
        Complex value = y.at(row + i);
        value = value * twiddles.at((row + i) * split.columns + column);
        re.push_back(value.re.value);
        im.push_back(value.im.value);
      }
      transpose(b, re);
      transpose(b, im);
      for (int64_t i : llvm::seq(span))
        transposed->store({{&b, re[i]}, {&b, im[i]}},
                          (column + i) * split.rows + row);
    });
  });
  // Release the input's storage, so that the result can reuse it.
  x = {};

  // If the last vector overlaps the one before, working in place would
  // transform some columns twice. The result then needs a storage of its own.
  std::shared_ptr<Storage> result =
      split.rows % span == 0 ? transposed : allocate();
  forEach(1, split.rows, [&](Int, Int column) {
    auto view = [&](const Storage &matrix) {
      return std::make_shared<ColumnStorage>(matrix, column, split.rows);
    };
    columns.transformInPasses(Signal::of(view(*transposed), split.columns),
                              view(*result));
  });
  return Signal::of(result, n);
}

} // namespace mlir::pool::cpu
