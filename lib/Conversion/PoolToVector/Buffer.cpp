#include "Conversion/PoolToVector/Buffer.h"

#include "Support/Lanes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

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
                                   b.getI64IntegerAttr(64))};
}

VectorType Buffer::getVectorType(int64_t lanes) const {
  return VectorType::get(lanes, getElementTypeOrSelf(flat));
}

int64_t Buffer::getElementBits() const {
  return getElementTypeOrSelf(flat).getIntOrFloatBitWidth();
}

static Value createZeros(IRBuilder &b, VectorType type) {
  return createSplat(b, type, b.getZeroAttr(type.getElementType()));
}

Value Buffer::load(Int offset, int64_t lanes, Interval active) const {
  VectorType type = getVectorType(lanes);
  if (active.isConstant()) {
    int64_t begin = std::max<int64_t>(active.begin.constantOr(0), 0);
    int64_t count = std::min(active.end.constantOr(0), lanes) - begin;
    if (count <= 0)
      return createZeros(b, type);
    if (count == lanes)
      return vector::LoadOp::create(b, type, flat, offset.get(b));
    if (getElementBits() < target.maskedLoadBits)
      return vector::InsertStridedSliceOp::create(
          b, load(offset + begin, count), createZeros(b, type), begin, 1);
  }
  Value mask = getLaneMask(b, active, lanes).get(b, lanes);
  return vector::MaskedLoadOp::create(b, type, flat, offset.get(b), mask,
                                      createZeros(b, type));
}

Value Buffer::gather(Int offset, Value laneOffsets, Interval active) const {
  int64_t lanes = getLanes(laneOffsets);
  VectorType type = getVectorType(lanes);
  Value mask = getLaneMask(b, active, lanes).get(b, lanes);
  return vector::GatherOp::create(b, type, flat, offset.get(b), laneOffsets,
                                  mask, createZeros(b, type));
}

void Buffer::store(Value vector, Int offset) const {
  vector::StoreOp::create(b, vector, flat, offset.get(b));
}

void Buffer::store(Value vector, Int offset, Int count) const {
  int64_t lanes = getLanes(vector);
  if (count.is(lanes))
    return store(vector, offset);
  std::optional<int64_t> size = count.getConstant();
  if (size && getElementBits() < target.maskedStoreBits)
    return store(vector::ExtractStridedSliceOp::create(
                     b, vector, ArrayRef<int64_t>{0}, *size, 1),
                 offset);
  Value mask = getLaneMask(b, {0, count}, lanes).get(b, lanes);
  vector::MaskedStoreOp::create(b, flat, offset.get(b), mask, vector);
}

void Buffer::scatter(Value vector, Int offset, Int laneOffsets,
                     Bool mask) const {
  int64_t lanes = getLanes(vector);
  vector::ScatterOp::create(b, Type(), flat, offset.get(b),
                            laneOffsets.getAs(b, b.getI64Type(), lanes),
                            mask.get(b, lanes), vector);
}

} // namespace mlir::pool
