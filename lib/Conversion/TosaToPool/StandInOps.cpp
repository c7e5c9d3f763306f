#include "Conversion/TosaToPool/StandInOps.h"

namespace mlir::pool {

static constexpr StringLiteral kNeedsMlir23 =
    "needs MLIR 23 or later, but mlir-pool was built with "
    "MLIR " LLVM_VERSION_STRING;

template <typename OpT>
static void registerIfMissing(Dialect &dialect) {
  if (!RegisteredOperationName::lookup(OpT::getOperationName(),
                                       dialect.getContext()))
    RegisteredOperationName::insert<OpT>(dialect);
}

void registerTosaStandInOps(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *, tosa::TosaDialect *dialect) {
    registerIfMissing<stand_in::MaxPool2dAdaptiveOp>(*dialect);
    registerIfMissing<stand_in::AvgPool2dAdaptiveOp>(*dialect);
    registerIfMissing<stand_in::AssertEqualShapeOp>(*dialect);
  });
}

} // namespace mlir::pool

#define GET_OP_CLASSES
#include "Conversion/TosaToPool/StandInOps.cpp.inc"
