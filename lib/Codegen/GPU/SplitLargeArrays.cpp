// The pass `--pool-split-large-arrays`. A device may allocate larger buffers
// than a kernel can bind, and a kernel's offsets have only 32 bits.

#include "Codegen/GPU/Passes.h"

#include "Codegen/GPU/Emit/Limits.h"
#include "Codegen/GPU/Emit/Shader.h"
#include "Codegen/GPU/Emit/View.h"
#include "Codegen/GPU/HostBuffers.h"
#include "Codegen/GPU/Strategies/Fourier/Fourier.h"
#include "Codegen/GPU/Support.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/TilingInterfaceImpl.h"
#include "mlir/Interfaces/TilingInterface.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {
#define GEN_PASS_DEF_SPLITLARGEARRAYSPASS
#include "Codegen/GPU/Passes.h.inc"
} // namespace mlir::pool

namespace mlir::pool::shader {

/// Every Vulkan device can bind a buffer from a multiple of this on.
static constexpr int64_t kBindingAlignment = 256;
/// Each tile is a kernel to compile, so an op is halved at most this often.
static constexpr int kMostHalvings = 8;
/// The most that a scatter or a long transform allocates for each element.
static constexpr int64_t kScratchBytesPerElement = 32;

namespace {
/// The operands of an op that lie in one buffer, and the range that they span.
struct BufferUse {
  SmallVector<std::pair<OpOperand *, View>, 1> operands;
  int64_t begin = INT64_MAX;
  int64_t end = 0;
};
using BufferUses = llvm::MapVector<Value, BufferUse>;

/// Splits ops for one limit on bindings.
class Splitter {
public:
  explicit Splitter(int64_t maxBytes) : maxBytes(maxBytes) {}

  /// Splits a core op or a linalg op, which `halvings` have made.
  void split(Operation *op, int halvings = 0);

private:
  bool fits(int64_t elements, int64_t elementBytes) const {
    return elements <=
           std::min(kMaxElements, (maxBytes - kVectorBytes) / elementBytes);
  }
  bool isInLargeBuffer(Value operand) const;
  std::optional<BufferUses> findLargeBuffers(IRBuilder &b, Operation *op) const;
  void splitInPlace(IRBuilder &b, Operation *op, int halvings);
  void splitWithCopies(IRBuilder &b, Operation *op, int halvings);
  /// Replaces `op` by its two halves along `loop`, and splits those.
  void halve(IRBuilder &b, Operation *op, ArrayRef<int64_t> loops, size_t loop,
             int halvings);

  int64_t maxBytes;
};
} // namespace

static ArrayRef<int64_t> getShape(Value memref) {
  return cast<MemRefType>(memref.getType()).getShape();
}

/// The size of each loop of `op`. A core op has one for each dimension of its
/// output.
static SmallVector<int64_t> getLoopSizes(Operation *op) {
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
    return linalgOp.getStaticLoopRanges();
  return llvm::to_vector(
      getShape(cast<DestinationStyleOpInterface>(op).getDpsInits().front()));
}

//===----------------------------------------------------------------------===//
// Halving
//===----------------------------------------------------------------------===//

/// Emits the tile of `op` that has `size` iterations of `loop` from `offset`
/// on, and all of the other `loops`.
static Operation *emitTile(IRBuilder &b, Operation *op, ArrayRef<int64_t> loops,
                           size_t loop, int64_t offset, int64_t size) {
  auto narrow = [&](ArrayRef<int64_t> whole) {
    Extents offsets(whole.size(), 0), sizes(whole.begin(), whole.end());
    offsets[loop] = offset;
    sizes[loop] = size;
    return std::pair(offsets, sizes);
  };
  if (auto tileable = dyn_cast<TilingInterface>(op)) {
    auto [offsets, sizes] = narrow(loops);
    // These are constants, so neither argument emits an op.
    return tileable
        .getTiledImplementation(b, getFoldResults(b, offsets),
                                getFoldResults(b, sizes))
        ->tiledOps.front();
  }
  IRMapping slices;
  for (Value operand : op->getOperands())
    if (isa<MemRefType>(operand.getType())) {
      auto [offsets, sizes] = narrow(getShape(operand));
      slices.map(operand, createSlice(b, operand, offsets, sizes));
    }
  return b.clone(*op, slices);
}

void Splitter::halve(IRBuilder &b, Operation *op, ArrayRef<int64_t> loops,
                     size_t loop, int halvings) {
  int64_t size = loops[loop];
  // A long loop is cut where vectors stay aligned.
  int64_t middle = size / 2;
  if (middle > kBindingAlignment)
    middle -= middle % kVectorBytes;
  Operation *first = emitTile(b, op, loops, loop, 0, middle);
  Operation *second = emitTile(b, op, loops, loop, middle, size - middle);
  op->erase();
  split(first, halvings + 1);
  split(second, halvings + 1);
}

//===----------------------------------------------------------------------===//
// Ops that work on slices where they lie
//===----------------------------------------------------------------------===//

bool Splitter::isInLargeBuffer(Value operand) const {
  if (!isa<MemRefType>(operand.getType()) || !hasRowMajorBuffer(operand))
    return false;
  auto type = cast<MemRefType>(getUnderlyingBuffer(operand).getType());
  return type.hasStaticShape() && type.getElementType().isIntOrFloat() &&
         !fits(type.getNumElements(), getElementBytes(type));
}

/// Returns nothing if the place of an operand in such a buffer is dynamic.
std::optional<BufferUses> Splitter::findLargeBuffers(IRBuilder &b,
                                                     Operation *op) const {
  BufferUses uses;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isInLargeBuffer(operand.get()))
      continue;
    View view = View::get(b, operand.get());
    if (!areConstant(view.offset) || !areConstant(view.sizes) ||
        !areConstant(view.strides))
      return std::nullopt;
    // A binding cannot be empty, so even an empty slice takes one element.
    Int first = min(view.offset, view.bufferSize - 1), last = first;
    if (!product(view.sizes).is(0))
      for (auto [size, stride] : llvm::zip_equal(view.sizes, view.strides))
        last = last + (size - 1) * stride;
    int64_t alignment =
        kBindingAlignment / getElementBytes(view.buffer.getType());
    BufferUse &use = uses[view.buffer];
    use.operands.emplace_back(&operand, view);
    use.begin =
        std::min(use.begin, *first.getConstant() / alignment * alignment);
    use.end = std::max(use.end, *last.getConstant() + 1);
  }
  return uses;
}

/// The loop of `op` whose halving shortens the range of `use` the most, unless
/// none would shorten it much.
static std::optional<size_t> chooseLoop(Operation *op, ArrayRef<int64_t> loops,
                                        const BufferUse &use) {
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  std::optional<size_t> best;
  int64_t longest = (use.end - use.begin) / 4;
  for (auto &[operand, view] : use.operands)
    for (size_t dim : llvm::seq(view.sizes.size())) {
      int64_t reach =
          *((view.sizes[dim] - 1) * view.strides[dim]).getConstant();
      if (reach <= longest)
        continue;
      size_t loop =
          linalgOp
              ? linalgOp.getMatchingIndexingMap(operand).getDimPosition(dim)
              : dim;
      if (loops[loop] > 1) {
        best = loop;
        longest = reach;
      }
    }
  return best;
}

/// Makes the operands of `use` views of only the part of `buffer` that it has.
static void moveToPart(IRBuilder &b, Value buffer, const BufferUse &use) {
  Type element = cast<MemRefType>(buffer.getType()).getElementType();
  Value part = PartOp::create(b, MemRefType::get(use.end - use.begin, element),
                              buffer, use.begin);
  auto toNumbers = [](ArrayRef<Int> constants) {
    return llvm::map_to_vector(constants,
                               [](Int x) { return *x.getConstant(); });
  };
  for (auto &[operand, view] : use.operands) {
    int64_t offset = *view.offset.getConstant() - use.begin;
    auto sizes = toNumbers(view.sizes), strides = toNumbers(view.strides);
    auto layout = b.getAttr<StridedLayoutAttr>(offset, strides);
    operand->set(memref::ReinterpretCastOp::create(
        b, MemRefType::get(sizes, element, layout), part, offset, sizes,
        strides));
  }
}

/// Whether the tiles of `op` may run one after another, and each of its arrays
/// has a loop for each dimension that is longer than 1.
static bool canTile(IRBuilder &b, linalg::LinalgOp op) {
  return isKnownToBeParallel(b, op) &&
         llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
           AffineMap map = op.getMatchingIndexingMap(&operand);
           return isBroadcastMap(map) &&
                  llvm::all_of(
                      llvm::zip_equal(map.getResults(), op.getShape(&operand)),
                      [](auto pair) {
                        auto [index, size] = pair;
                        return size == 1 || isa<AffineDimExpr>(index);
                      });
         });
}

void Splitter::splitInPlace(IRBuilder &b, Operation *op, int halvings) {
  std::optional<BufferUses> uses = findLargeBuffers(b, op);
  if (!uses || uses->empty())
    return;
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
      linalgOp && !canTile(b, linalgOp))
    return;
  SmallVector<int64_t> loops = getLoopSizes(op);
  for (auto &[buffer, use] : *uses) {
    if (fits(use.end - use.begin, getElementBytes(buffer.getType())))
      continue;
    std::optional<size_t> loop = chooseLoop(op, loops, use);
    if (loop && halvings < kMostHalvings)
      halve(b, op, loops, *loop, halvings);
    return;
  }
  for (auto &[buffer, use] : *uses)
    moveToPart(b, buffer, use);
}

//===----------------------------------------------------------------------===//
// Ops that need row-major arrays
//===----------------------------------------------------------------------===//

/// Whether the elements at one position on `dim` depend on those at others.
static bool mixesAlong(Operation *op, int64_t dim) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<ScatterOpInterface, SpreadWindowsOp>(
          [&](auto known) { return llvm::is_contained(known.getDims(), dim); })
      .Case([&](SpreadOp spread) { return int64_t(spread.getDim()) == dim; })
      .Case([&](FourierOp fourier) {
        // The last dimension may hold the parts of complex numbers.
        return int64_t(fourier.getDim()) == dim ||
               llvm::any_of(op->getOperands(), [&](Value array) {
                 return dim + 1 >= int64_t(getShape(array).size()) &&
                        getShape(array).back() == 2;
               });
      })
      .Default(true);
}

static bool takesScratch(Operation *op) {
  auto fourier = dyn_cast<FourierOp>(op);
  return fourier ? !fitsInWorkgroup(fourier, GpuTarget::lookUp(op))
                 : isa<ScatterOpInterface>(op);
}

void Splitter::splitWithCopies(IRBuilder &b, Operation *op, int halvings) {
  bool isSmall = llvm::all_of(op->getOperandTypes(), [&](Type type) {
    auto array = dyn_cast<MemRefType>(type);
    return !array || fits(array.getNumElements(), takesScratch(op)
                                                      ? kScratchBytesPerElement
                                                      : getElementBytes(array));
  });
  SmallVector<int64_t> loops = getLoopSizes(op);
  if (!isSmall && halvings < kMostHalvings)
    for (auto [loop, size] : llvm::enumerate(loops))
      if (size > 1 && !mixesAlong(op, int64_t(loop)))
        return halve(b, op, loops, loop, halvings);

  for (OpOperand &operand : op->getOpOperands()) {
    Value slice = operand.get();
    if (!isa<MemRefType>(slice.getType()) || isWholeBuffer(slice))
      continue;
    auto type = cast<MemRefType>(slice.getType());
    b.setInsertionPoint(op);
    Value copy = memref::AllocOp::create(
        b, MemRefType::get(type.getShape(), type.getElementType()));
    operand.set(copy);
    split(linalg::CopyOp::create(b, slice, copy));
    b.setInsertionPointAfter(op);
    if (cast<DestinationStyleOpInterface>(op).isDpsInit(&operand))
      split(linalg::CopyOp::create(b, copy, slice));
  }
}

void Splitter::split(Operation *op, int halvings) {
  IRBuilder b(op->getLoc(), op);
  if (isa<ReduceWindowOp, linalg::LinalgOp>(op))
    splitInPlace(b, op, halvings);
  else
    splitWithCopies(b, op, halvings);
}

static bool isOnStaticMemRefs(Operation *op) {
  return cast<DestinationStyleOpInterface>(op).hasPureBufferSemantics() &&
         llvm::all_of(op->getOperandTypes(), [](Type type) {
           auto array = dyn_cast<ShapedType>(type);
           return !array || array.hasStaticShape();
         });
}

namespace {
struct SplitLargeArrays : impl::SplitLargeArraysPassBase<SplitLargeArrays> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<affine::AffineDialect, linalg::LinalgDialect,
                    memref::MemRefDialect, PoolDialect>();
    linalg::registerTilingInterfaceExternalModels(registry);
  }

  void runOnOperation() override {
    if (maxBytes <= 0)
      return;
    // The copies that `--pool-to-gpu` would add may need splitting too.
    ModuleOp module = getOperation();
    if (failed(giveResultsTheirOwnBuffers(module)))
      return signalPassFailure();
    convertCopiesToLinalg(module);
    for (Operation *op : collectOps<CoreOpInterface, linalg::LinalgOp>(module))
      if (isOnStaticMemRefs(op))
        Splitter(maxBytes).split(op);
  }
};
} // namespace

} // namespace mlir::pool::shader
