#include "Codegen/GPU/Emit/Words.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pool::shader {

static constexpr unsigned kWordBits = 8 * kWordBytes;

int64_t getBytes(Type scalar) {
  return scalar.isIndex() ? kWordBytes : getElementBytes(scalar);
}

Values toWords(IRBuilder &b, Value scalar) {
  Type i32 = b.getI32Type();
  if (scalar.getType().isIndex())
    return {b.createOrFold<arith::IndexCastOp>(i32, scalar)};
  unsigned width = scalar.getType().getIntOrFloatBitWidth();
  Value bits = bitcast(b, scalar, b.getIntegerType(width));
  if (width == kWordBits)
    return {bits};
  if (width < kWordBits)
    return {b.createOrFold<arith::ExtUIOp>(i32, bits)};
  Value low = b.createOrFold<arith::TruncIOp>(i32, bits);
  Value high = BitOps{b}.apply<arith::ShRUIOp>(bits, kWordBits);
  return {low, b.createOrFold<arith::TruncIOp>(i32, high)};
}

Value fromWords(IRBuilder &b, ValueRange words, Type type) {
  if (type.isIndex())
    return arith::IndexCastOp::create(b, type, words[0]);
  unsigned width = type.getIntOrFloatBitWidth();
  Type integer = b.getIntegerType(width);
  if (width == kWordBits)
    return bitcast(b, words[0], type);
  if (width < kWordBits)
    return bitcast(b, arith::TruncIOp::create(b, integer, words[0]), type);
  Value high = BitOps{b}.apply<arith::ShLIOp>(
      arith::ExtUIOp::create(b, integer, words[1]), kWordBits);
  Value low = arith::ExtUIOp::create(b, integer, words[0]);
  return bitcast(b, arith::OrIOp::create(b, high, low), type);
}

Int narrowIndex(IRBuilder &b, Value index) {
  Values words = toWords(b, index);
  Int low(b, fromWords(b, words[0], b.getIndexType()));
  if (words.size() == 1)
    return low;
  Int high(b, fromWords(b, words[1], b.getIndexType()));
  return select(high == 0, low, -1);
}

Values splitLanes(IRBuilder &b, Value value) {
  int64_t lanes = getLanes(value);
  if (!lanes)
    return {value};
  if (auto joined = value.getDefiningOp<vector::FromElementsOp>())
    return joined.getElements();
  return llvm::map_to_vector<2>(llvm::seq(lanes), [&](int64_t i) -> Value {
    return vector::ExtractOp::create(b, value, i);
  });
}

Value joinLanes(IRBuilder &b, ValueRange scalars) {
  if (scalars.size() == 1)
    return scalars.front();
  auto lanes = static_cast<int64_t>(scalars.size());
  return vector::FromElementsOp::create(
      b, VectorType::get(lanes, scalars.front().getType()), scalars);
}

} // namespace mlir::pool::shader
