#include "Program/EntryPoints/Signature.h"

#include "Dialect/Utils/Lanes.h"
#include "Program/EntryPoints/Carriers.h"
#include "Program/EntryPoints/EntryPoints.h"
#include "Program/Passes.h"
#include "pool/Dialect/IR/Pool.h"
#include "llvm/Support/ScopedPrinter.h"

namespace mlir::pool {

#define GEN_PASS_DEF_RECORDSIGNATURESPASS
#include "Program/Passes.h.inc"

static PoolKind getKind(Type type) {
  if (isa<TensorType>(type))
    return PoolKindTensor;
  if (isa<MemRefType>(type))
    return PoolKindMemRef;
  return getShapeSize(type) ? PoolKindShape : PoolKindScalar;
}

std::string spellArray(ArrayRef<int64_t> sizes, StringRef elementType) {
  std::string text;
  for (int64_t size : sizes)
    text += (size < 0 ? "?" : std::to_string(size)) + "x";
  return text + elementType.str();
}

std::vector<Parameter> describeParameters(TypeRange types) {
  std::vector<Parameter> parameters;
  for (Type type : types) {
    MemRefType carrier = getCarrierType(type);
    Type element = carrier.getElementType();
    if (element.isIndex() || element.isSignedInteger())
      element = IntegerType::get(type.getContext(), getElementWidth(element));
    parameters.push_back(
        {getKind(type), llvm::to_string(element),
         static_cast<size_t>(getElementBytes(element)),
         llvm::map_to_vector(carrier.getShape(), [](int64_t size) {
           return ShapedType::isDynamic(size) ? -1 : size;
         })});
  }
  return parameters;
}

namespace {
struct RecordSignatures : impl::RecordSignaturesPassBase<RecordSignatures> {
  void runOnOperation() override {
    if (failed(verifyCallable(getOperation())))
      return signalPassFailure();
    for (func::FuncOp function : getPublicFunctions(getOperation()))
      function->setDiscardableAttr(kSignatureAttrName,
                                   TypeAttr::get(function.getFunctionType()));
  }
};
} // namespace

} // namespace mlir::pool
