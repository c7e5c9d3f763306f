#include "Program/EntryPoints/Carriers.h"

#include "Dialect/IR/Combiners.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

std::optional<int64_t> getShapeSize(Type type) {
  if (auto shape = dyn_cast<ShapeType>(type))
    return shape.getSize();
  auto vector = dyn_cast<VectorType>(type);
  if (vector && vector.getRank() == 1 && !vector.isScalable() &&
      vector.getElementType().isIndex())
    return vector.getNumElements();
  return std::nullopt;
}

MemRefType getCarrierType(Type type) {
  if (std::optional<int64_t> size = getShapeSize(type))
    return MemRefType::get(*size, IndexType::get(type.getContext()));
  ArrayRef<int64_t> sizes;
  Type element = type;
  if (isa<RankedTensorType, MemRefType>(type)) {
    sizes = cast<ShapedType>(type).getShape();
    element = cast<ShapedType>(type).getElementType();
  }
  if (!isPoolableType(element) && !element.isIndex() && !element.isInteger(1))
    return {};
  auto carrier = MemRefType::get(sizes, element);
  if (isa<MemRefType>(type) &&
      !memref::CastOp::areCastCompatible(carrier, type))
    return {};
  return carrier;
}

Value readCarrier(IRBuilder &b, Value carrier, Type type) {
  if (isa<TensorType>(type))
    return bufferization::ToTensorOp::create(b, type, carrier,
                                             /*restrict=*/true);
  if (isa<MemRefType>(type))
    return b.createOrFold<memref::CastOp>(type, carrier);
  if (isa<VectorType>(type))
    return vector::LoadOp::create(b, cast<VectorType>(type), carrier,
                                  Int(0).get(b));
  auto shape = dyn_cast<ShapeType>(type);
  if (!shape)
    return memref::LoadOp::create(b, carrier, ValueRange());
  SmallVector<Value> extents;
  for (int64_t i : llvm::seq(shape.getSize()))
    extents.push_back(memref::LoadOp::create(b, carrier, Int(i).get(b)));
  return MakeShapeOp::create(b, type, extents);
}

void writeCarrier(IRBuilder &b, Value value, Value carrier) {
  if (isa<TensorType>(value.getType())) {
    // This is not marked `restrict`. That would let bufferization compute other
    // tensors in the carrier, and it would not notice that this write destroys
    // them.
    bufferization::MaterializeInDestinationOp::create(
        b, Type(), value, carrier, /*restrict=*/false, /*writable=*/true);
  } else if (isa<MemRefType>(value.getType())) {
    memref::CopyOp::create(b, value, carrier);
  } else if (isa<VectorType>(value.getType())) {
    vector::StoreOp::create(b, value, carrier, Int(0).get(b));
  } else if (auto shape = dyn_cast<ShapeType>(value.getType())) {
    for (int64_t i : llvm::seq(shape.getSize())) {
      Value extent = ExtentOp::create(b, value, i);
      memref::StoreOp::create(b, extent, carrier, Int(i).get(b));
    }
  } else {
    memref::StoreOp::create(b, value, carrier, ValueRange());
  }
}

} // namespace mlir::pool
