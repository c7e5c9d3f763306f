// Bytecode holds the attributes of an op as a list without names, and
// upstream's dialects have no version. So an op that gains an attribute can no
// longer be read from older files. Stored core ops would then not open either,
// since their regions hold `arith` ops. The readers here tell the two forms
// apart by the length of the list, which works where all of an op's attributes
// are optional.

#include "pool/InitAll.h"

#include "Dialect/Utils/Rewriting.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::pool {

/// The attribute that MLIR 23 has added to `OpT`.
template <typename OpT>
static constexpr StringLiteral kAddedAttribute = "roundingmode";
template <>
constexpr StringLiteral kAddedAttribute<memref::LoadOp> = "invariant";

template <typename OpT>
static LogicalResult readEitherForm(DialectBytecodeReader &reader,
                                    OperationState &state) {
  // Bytecode has the attributes in this same order.
  SmallVector<StringRef> names(OpT::getAttributeNames());
  SmallVector<Attribute> values(names.size());
  for (Attribute &value : MutableArrayRef(values).drop_back())
    if (failed(reader.readOptionalAttribute(value)))
      return failure();
  // A reader tells that the list has ended only by failing.
  if (errorToBool(holdBackErrors(reader.getContext(), [&] {
        return reader.readOptionalAttribute(values.back());
      })))
    llvm::erase(names, kAddedAttribute<OpT>);
  auto &properties = state.getOrAddProperties<typename OpT::Properties>();
  for (auto [name, value] : llvm::zip_first(names, values))
    OpT::setInherentAttr(properties, name, value);
  return success();
}

/// Each context has its own table of an op's interfaces, so no other is
/// changed.
template <typename OpT>
static void replaceReader(MLIRContext *context) {
  if (llvm::is_contained(OpT::getAttributeNames(), kAddedAttribute<OpT>))
    OperationName(OpT::getOperationName(), context)
        .getInterface<BytecodeOpInterface>()
        ->readProperties = readEitherForm<OpT>;
}

void registerOlderBytecodeReaders(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, arith::ArithDialect *) {
    replaceReader<arith::AddFOp>(context);
    replaceReader<arith::SubFOp>(context);
    replaceReader<arith::MulFOp>(context);
    replaceReader<arith::DivFOp>(context);
  });
  registry.addExtension(+[](MLIRContext *context, math::MathDialect *) {
    replaceReader<math::FmaOp>(context);
  });
  registry.addExtension(+[](MLIRContext *context, memref::MemRefDialect *) {
    replaceReader<memref::LoadOp>(context);
  });
}

} // namespace mlir::pool
