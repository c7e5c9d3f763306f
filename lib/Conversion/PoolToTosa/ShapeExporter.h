// Writes sizes with TOSA's shape ops.

#ifndef POOL_LIB_CONVERSION_POOLTOTOSA_SHAPEEXPORTER_H
#define POOL_LIB_CONVERSION_POOLTOTOSA_SHAPEEXPORTER_H

#include "pool/Dialect/IR/Int.h"
#include "llvm/Support/Error.h"
#include <string>

namespace mlir::pool {

/// Turns `Int`s into `!tosa.shape` values. An `Int` that is no constant holds
/// an `index` value, and the ops that compute it are translated one by one,
/// back to the sizes of tensors.
class ShapeExporter {
public:
  /// TOSA's ops are emitted through `b`. `arithmetic` is the builder of the
  /// `Int`s, and inserts into a block that is thrown away.
  ShapeExporter(IRBuilder &b, IRBuilder &arithmetic)
      : b(b), arithmetic(arithmetic) {}

  /// Emits the shape that holds `extents`. If TOSA cannot compute one, the
  /// shape holds a dummy, and `takeError` says why.
  Value emit(ArrayRef<Int> extents);
  llvm::Error takeError() const;

private:
  /// The TOSA shape for an `index` or a `!pool.shape`.
  Value translate(Value root);
  Value translateOp(Operation *op, ValueRange operands);
  /// The same value from ops that TOSA has, or null if `value` needs no such
  /// detour or has none.
  Value rephrase(Value value);
  Value refuse(Value value, const Twine &why);

  IRBuilder &b;
  IRBuilder &arithmetic;
  DenseMap<Value, Value> translated, rephrased;
  std::string firstRefusal;
};

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOTOSA_SHAPEEXPORTER_H
