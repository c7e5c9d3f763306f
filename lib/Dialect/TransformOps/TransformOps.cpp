#include "pool/Dialect/TransformOps/TransformOps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pool/Analysis/PoolingMatcher.h"
#include "pool/Conversion/LinalgToPool.h"

#define GET_OP_CLASSES
#include "pool/Dialect/TransformOps/TransformOps.cpp.inc"

namespace mlir::transform {

DiagnosedSilenceableFailure
MatchPoolingOp::matchOperation(Operation *current, TransformResults &results,
                               TransformState &) {
  auto op = dyn_cast<linalg::LinalgOp>(current);
  if (!op)
    return emitSilenceableError() << "not a pooling: it is no linalg op";
  llvm::Expected<pool::PoolingDescription> pooling = pool::matchPooling(op);
  if (!pooling)
    return emitSilenceableError()
           << "not a pooling: " << toString(pooling.takeError());

  Builder b(current);
  SmallVector<Attribute> dims, strides, dilations;
  for (auto [dim, axis] : llvm::enumerate(pooling->axes)) {
    if (axis.passesThrough())
      continue;
    dims.push_back(b.getI64IntegerAttr(static_cast<int64_t>(dim)));
    strides.push_back(b.getI64IntegerAttr(axis.stride));
    dilations.push_back(b.getI64IntegerAttr(axis.dilation));
  }
  results.setParams(cast<OpResult>(getDims()), dims);
  results.setParams(cast<OpResult>(getStrides()), strides);
  results.setParams(cast<OpResult>(getDilations()), dilations);
  return DiagnosedSilenceableFailure::success();
}

template <typename OpT>
static DiagnosedSilenceableFailure report(Location location,
                                          llvm::Expected<OpT> made,
                                          ApplyToEachResultList &results) {
  if (!made)
    return emitSilenceableFailure(location)
           << "cannot rewrite it: " << toString(made.takeError());
  results.push_back(made->getOperation());
  return DiagnosedSilenceableFailure::success();
}

DiagnosedSilenceableFailure SpecializePoolingOp::applyToOne(
    TransformRewriter &rewriter, linalg::GenericOp op,
    ApplyToEachResultList &results, TransformState &) {
  Location location = op.getLoc();
  return report(location, pool::specializePooling(rewriter, op), results);
}

DiagnosedSilenceableFailure
ConvertPoolingOp::applyToOne(TransformRewriter &rewriter, linalg::LinalgOp op,
                             ApplyToEachResultList &results, TransformState &) {
  Location location = op.getLoc();
  return report(location, pool::convertLinalgToPool(rewriter, op), results);
}

namespace {
class PoolExtension : public TransformDialectExtension<PoolExtension> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PoolExtension)
  using Base::Base;

  void init() {
    declareGeneratedDialect<linalg::LinalgDialect>();
    declareGeneratedDialect<pool::PoolDialect>();
    declareGeneratedDialect<scf::SCFDialect>();
    registerTransformOps<
#define GET_OP_LIST
#include "pool/Dialect/TransformOps/TransformOps.cpp.inc"
        >();
  }
};
} // namespace

} // namespace mlir::transform

void mlir::pool::registerTransformDialectExtension(DialectRegistry &registry) {
  registry.addExtensions<transform::PoolExtension>();
}
