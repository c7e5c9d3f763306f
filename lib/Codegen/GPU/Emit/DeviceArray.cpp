#include "Codegen/GPU/Emit/DeviceArray.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pool::shader {

int64_t getBytes(Type scalar) {
  return scalar.isIndex() ? 4 : getElementBytes(scalar);
}

Values toWords(IRBuilder &b, Value scalar) {
  Type i32 = b.getI32Type();
  if (scalar.getType().isIndex())
    return {b.createOrFold<arith::IndexCastOp>(i32, scalar)};
  unsigned bits = scalar.getType().getIntOrFloatBitWidth();
  Value integer = bitcast(b, scalar, b.getIntegerType(bits));
  if (bits <= 32)
    return {bits == 32 ? integer
                       : b.createOrFold<arith::ExtUIOp>(i32, integer)};
  return {b.createOrFold<arith::TruncIOp>(i32, integer),
          b.createOrFold<arith::TruncIOp>(
              i32, BitOps{b}.apply<arith::ShRUIOp>(integer, 32))};
}

Value fromWords(IRBuilder &b, ValueRange words, Type type) {
  if (type.isIndex())
    return arith::IndexCastOp::create(b, type, words[0]);
  unsigned bits = type.getIntOrFloatBitWidth();
  Type integer = b.getIntegerType(bits);
  if (bits <= 32)
    return bitcast(b,
                   bits == 32 ? words[0]
                              : arith::TruncIOp::create(b, integer, words[0]),
                   type);
  Value high = BitOps{b}.apply<arith::ShLIOp>(
      arith::ExtUIOp::create(b, integer, words[1]), 32);
  return bitcast(b,
                 arith::OrIOp::create(
                     b, high, arith::ExtUIOp::create(b, integer, words[0])),
                 type);
}

Values DeviceArray::load(Int offset, bool isWritten) const {
  int64_t bytes = getBytes(element);
  Value place =
      (getUnitBytes() < 4 ? offset / (4 / bytes) : offset / unit).get(b);
  Value loaded;
  if (isWritten && getUnitBytes() < 4)
    loaded = memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::ori,
                                         createIntSplat(b, b.getI32Type(), 0),
                                         words, place);
  else
    loaded = memref::LoadOp::create(b, words, place);
  if (getUnitBytes() < 4)
    loaded = arith::ShRUIOp::create(
        b, loaded, (offset % (4 / bytes) * bytes * 8).getAs(b, b.getI32Type()));
  Values parts = {loaded};
  if (int64_t count = getLanes(loaded))
    parts = llvm::map_to_vector<2>(llvm::seq(count), [&](int64_t i) -> Value {
      return vector::ExtractOp::create(b, loaded, i);
    });
  return llvm::map_to_vector<2>(llvm::seq(unit), [&](int64_t i) {
    if (bytes >= 4)
      return fromWords(b, ValueRange(parts).drop_front(i * bytes / 4), element);
    return fromWords(b,
                     BitOps{b}.apply<arith::ShRUIOp>(parts[i * bytes / 4],
                                                     i * bytes % 4 * 8),
                     element);
  });
}

void DeviceArray::store(ValueRange elements, Int offset) const {
  int64_t bytes = getBytes(element);
  Values parts;
  for (auto [i, value] : llvm::enumerate(elements)) {
    int64_t shift = static_cast<int64_t>(i) * bytes % 4 * 8;
    Values own = toWords(b, value);
    if (shift == 0)
      parts.append(own);
    else
      parts.back() = arith::OrIOp::create(
          b, parts.back(), BitOps{b}.apply<arith::ShLIOp>(own[0], shift));
  }
  if (getUnitBytes() >= 4) {
    Value whole =
        parts.size() == 1
            ? parts[0]
            : vector::FromElementsOp::create(
                  b, cast<MemRefType>(words.getType()).getElementType(), parts);
    memref::StoreOp::create(b, whole, words, (offset / unit).get(b));
    return;
  }
  Value word = (offset / (4 / bytes)).get(b);
  Value shift = (offset % (4 / bytes) * bytes * 8).getAs(b, b.getI32Type());
  Value mask = arith::ShLIOp::create(
      b, createIntSplat(b, b.getI32Type(), llvm::maxUIntN(8 * getUnitBytes())),
      shift);
  memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::andi,
                              BitOps{b}.apply<arith::XOrIOp>(mask, -1), words,
                              word);
  memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::ori,
                              arith::ShLIOp::create(b, parts[0], shift), words,
                              word);
}

int64_t chooseUnit(Type type, int64_t most, Int alignment) {
  int64_t unit = kVectorBytes / getBytes(type);
  while (unit > 1 && (most % unit != 0 || !(alignment % unit).is(0)))
    unit /= 2;
  return unit;
}

} // namespace mlir::pool::shader
