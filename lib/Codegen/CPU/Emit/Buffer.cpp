#include "Codegen/CPU/Emit/Buffer.h"

#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::cpu {

/// A 1-D view of `memref` from its first element to its last, gaps included.
static Value flatten(IRBuilder &b, Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  if (type.getRank() == 1 && type.getLayout().isIdentity())
    return memref;
  auto metadata = memref::ExtractStridedMetadataOp::create(b, memref);
  Int span = 1;
  for (auto [size, stride] :
       llvm::zip_equal(metadata.getSizes(), metadata.getStrides()))
    span = span + (Int(b, size) - 1) * Int(b, stride);
  OpFoldResult one = b.getIndexAttr(1);
  return memref::ReinterpretCastOp::create(
      b, memref, metadata.getConstifiedMixedOffset(),
      OpFoldResult(max(span, 0).get(b)), one);
}

Buffer::Buffer(IRBuilder &b, const CpuTarget &target, Value memref)
    : b(b), target(target), flat(flatten(b, memref)) {}

Buffer Buffer::allocate(IRBuilder &b, const CpuTarget &target, Type element,
                        int64_t size) {
  return {b, target,
          memref::AllocaOp::create(b, MemRefType::get(size, element),
                                   b.getI64IntegerAttr(kCacheLineBytes))};
}

VectorType Buffer::getVectorType(int64_t lanes) const {
  return VectorType::get(lanes, getElementTypeOrSelf(flat));
}

Type Buffer::getElementType() const { return getElementTypeOrSelf(flat); }

int64_t Buffer::getElementBits() const {
  return getElementType().getIntOrFloatBitWidth();
}

static Value createZeros(IRBuilder &b, VectorType type) {
  return createSplat(b, type, b.getZeroAttr(type.getElementType()));
}

/// The first lane and the number of lanes that may be in `active`.
static std::pair<int64_t, int64_t> boundActiveLanes(Interval active,
                                                    int64_t lanes) {
  int64_t begin = std::max<int64_t>(active.begin.constantOr(0), 0);
  return {begin, std::min(active.end.constantOr(lanes), lanes) - begin};
}

/// The lanes of the first piece, if a masked access must be made in two. LLVM
/// builds a long mask bit by bit at run time, unless it is a power of two long.
static std::optional<int64_t> findMaskedPiece(int64_t lanes, Interval active) {
  constexpr int64_t kMaskRegisterLanes = 64;
  if (active.isConstant() || lanes <= kMaskRegisterLanes ||
      llvm::isPowerOf2_64(lanes))
    return std::nullopt;
  return llvm::bit_floor(static_cast<uint64_t>(lanes));
}

static Value takeLanes(IRBuilder &b, Value vector, int64_t first,
                       int64_t count) {
  return vector::ExtractStridedSliceOp::create(b, vector, first, count, 1);
}

Value Buffer::loadScalar(Int offset) const {
  return memref::LoadOp::create(b, flat, offset.get(b));
}

Value Buffer::load(Int offset, int64_t lanes, Interval active) const {
  VectorType type = getVectorType(lanes);
  int64_t count = boundActiveLanes(active, lanes).second;
  if (count <= 0)
    return createZeros(b, type);
  if (active.isConstant() && count == lanes)
    return vector::LoadOp::create(b, type, flat, offset.get(b));
  if (!hasMasks())
    return loadWithoutMask(offset, lanes, active);
  return loadOr(offset, active, createZeros(b, type));
}

Value Buffer::loadWithoutMask(Int offset, int64_t lanes,
                              Interval active) const {
  VectorType type = getVectorType(lanes);
  int64_t begin, count;
  std::tie(begin, count) = boundActiveLanes(active, lanes);
  // Loading the whole vector is quickest, and is safe unless it crosses an end
  // of the buffer. A constant part is as quick if it is a single load, or if
  // the whole vector would take several too.
  bool prefersPart = active.isConstant() && (llvm::isPowerOf2_64(count) ||
                                             !llvm::isPowerOf2_64(lanes));
  Int size(b, memref::DimOp::create(b, flat, 0));
  Bool loadsWhole =
      Bool(!prefersPart) & (offset >= 0) & (offset + lanes <= size);
  auto loadEither = [&](bool isWhole) -> Values {
    if (isWhole)
      return {load(offset, lanes)};
    if (!active.isConstant())
      return {
          loadInLoop(lanes, active, [&](Int lane) { return offset + lane; })};
    Value part = load(offset + begin, count);
    return {vector::InsertStridedSliceOp::create(b, part, createZeros(b, type),
                                                 begin, 1)};
  };
  return choose(b, loadsWhole, type, loadEither).front();
}

Value Buffer::loadOr(Int offset, Interval active, Value rest) const {
  int64_t lanes = getLanes(rest);
  if (std::optional<int64_t> cut = findMaskedPiece(lanes, active);
      cut && hasMasks()) {
    for (auto [first, count] :
         {std::pair<int64_t, int64_t>{0, *cut}, {*cut, lanes - *cut}}) {
      Value piece =
          loadOr(offset + first, {active.begin - first, active.end - first},
                 takeLanes(b, rest, first, count));
      rest = vector::InsertStridedSliceOp::create(b, piece, rest, first, 1);
    }
    return rest;
  }
  Bool mask = getLaneMask(b, active, lanes, getElementBits());
  if (mask.isTrue())
    return load(offset, lanes);
  Value laneMask = broadcast(b, mask.get(b), lanes);
  if (!hasMasks())
    return arith::SelectOp::create(b, laneMask, load(offset, lanes, active),
                                   rest);
  return vector::MaskedLoadOp::create(b, rest.getType(), flat, offset.get(b),
                                      laneMask, rest);
}

Value Buffer::loadInLoop(int64_t lanes, Interval active,
                         function_ref<Int(Int)> offsetOfLane) const {
  VectorType type = getVectorType(lanes);
  Buffer staging = allocate(b, target, type.getElementType(), lanes);
  staging.store(createZeros(b, type), 0);
  forEach(b, {max(active.begin, 0), min(active.end, lanes)}, 1,
          [&](Int lane) { staging.store(load(offsetOfLane(lane), 1), lane); });
  return staging.load(0, lanes);
}

Value Buffer::gather(Int offset, Int step, int64_t run, int64_t lanes,
                     Interval active) const {
  // No CPU gathers elements of fewer than 32 bits.
  if (!hasMasks() || getElementBits() < 32)
    return loadInLoop(lanes, active, [&](Int lane) {
      return offset + lane / run * step + lane % run;
    });
  Int offsets =
      createIndexVector(b, lanes, [&](int64_t lane) { return lane / run; }) *
          step +
      createIndexVector(b, lanes, [&](int64_t lane) { return lane % run; });
  bool isNarrow = step.constantOr(INT32_MAX) < INT32_MAX / lanes;
  Value laneOffsets = offsets.getAs(b, b.getIntegerType(isNarrow ? 32 : 64));
  VectorType type = getVectorType(lanes);
  Value mask = broadcast(
      b, getLaneMask(b, active, lanes, getElementBits()).get(b), lanes);
  return vector::GatherOp::create(b, type, flat, offset.get(b), laneOffsets,
                                  mask, createZeros(b, type));
}

void Buffer::store(Value vector, Int offset) const {
  vector::StoreOp::create(b, vector, flat, offset.get(b));
}

Int Buffer::getAddress(Int offset) const {
  Int base(b, memref::ExtractAlignedPointerAsIndexOp::create(b, flat));
  Int start(b, memref::ExtractStridedMetadataOp::create(b, flat).getOffset());
  return base + (start + offset) * (getElementBits() / 8);
}

void Buffer::streamLines(Value vector, Int offset) const {
  vector::StoreOp::create(b, vector, flat, offset.get(b), /*nontemporal=*/true,
                          llvm::Align(kCacheLineBytes));
}

void Buffer::store(Value vector, Int offset, Int count) const {
  // A fast masked store is cheaper than a branch for the whole vector.
  Bool isWhole = count == getLanes(vector);
  if (!isWhole.getConstant() && getElementBits() >= target.maskedStoreBits)
    isWhole = false;
  specialize(b, isWhole, [&](bool whole) {
    if (whole)
      return store(vector, offset);
    storePart(vector, offset, count);
  });
}

void Buffer::storePart(Value vector, Int offset, Int count) const {
  int64_t lanes = getLanes(vector);
  std::optional<int64_t> size = count.getConstant();
  if (size && getElementBits() < target.maskedStoreBits)
    return store(takeLanes(b, vector, 0, *size), offset);
  if (!hasMasks()) {
    Buffer staging = allocate(b, target, getElementTypeOrSelf(vector), lanes);
    staging.store(vector, 0);
    return forEach(b, {0, count}, 1, [&](Int lane) {
      store(staging.load(lane, 1), offset + lane);
    });
  }
  if (std::optional<int64_t> cut = findMaskedPiece(lanes, {0, count})) {
    storePart(takeLanes(b, vector, 0, *cut), offset, min(count, *cut));
    return storePart(takeLanes(b, vector, *cut, lanes - *cut), offset + *cut,
                     max(count - *cut, 0));
  }
  // On AVX-512, LLVM 22 fuses a truncation into a masked store, and then stores
  // too many bytes if exactly one lane of a register is active. Such a lane is
  // stored by itself. A register has a multiple of 8 lanes, and neither f32 nor
  // a 64-bit type comes from such a truncation.
  Type element = getElementTypeOrSelf(vector);
  Bool hasLoneLane =
      Bool(getElementBits() < 64 && !element.isF32()) & (count % 8 == 1);
  specialize(b, hasLoneLane, [&](bool isLone) {
    Int last = count - 1;
    Value mask = broadcast(
        b,
        getLaneMask(b, {0, isLone ? last : count}, lanes, getElementBits())
            .get(b),
        lanes);
    vector::MaskedStoreOp::create(b, flat, offset.get(b), mask, vector);
    if (isLone)
      store(broadcast(b,
                      vector::ExtractOp::create(
                          b, vector, last.getFoldResult(b.getContext())),
                      1),
            offset + last);
  });
}

void Buffer::prefetch(Int offset, int64_t elements, bool forWriting) const {
  int64_t line = kCacheLineBytes * 8 / getElementBits();
  for (int64_t i = 0; i < elements; i += line)
    memref::PrefetchOp::create(b, flat, (offset + i).get(b), forWriting,
                               /*localityHint=*/3, /*isDataCache=*/true);
}

void Buffer::scatter(Value vector, Int offset, Int laneOffsets,
                     Bool mask) const {
  int64_t lanes = getLanes(vector);
  Value offsets = broadcast(b, laneOffsets.getAs(b, b.getI64Type()), lanes);
  Value laneMask = broadcast(b, mask.get(b), lanes);
  vector::ScatterOp::create(b, Type(), flat, offset.get(b), offsets, laneMask,
                            vector);
}

} // namespace mlir::pool::cpu
