// Lets transform scripts call the matcher and the rewrites of one linalg op.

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
    return emitSilenceableError() << "not a pooling: it is not a linalg op";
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

/// Puts the op that a rewrite has created in `results`, or turns the reason why
/// it has failed into a silenceable failure at `location`.
template <typename OpT>
static DiagnosedSilenceableFailure
reportRewrite(Location location, llvm::Expected<OpT> created,
              ApplyToEachResultList &results) {
  if (!created)
    return emitSilenceableFailure(location)
           << "cannot rewrite this op: " << toString(created.takeError());
  results.push_back(created->getOperation());
  return DiagnosedSilenceableFailure::success();
}

DiagnosedSilenceableFailure SpecializePoolingOp::applyToOne(
    TransformRewriter &rewriter, linalg::GenericOp op,
    ApplyToEachResultList &results, TransformState &) {
  Location location = op.getLoc();
  return reportRewrite(location, pool::specializePooling(rewriter, op),
                       results);
}

DiagnosedSilenceableFailure
ConvertPoolingOp::applyToOne(TransformRewriter &rewriter, linalg::LinalgOp op,
                             ApplyToEachResultList &results, TransformState &) {
  Location location = op.getLoc();
  return reportRewrite(location, pool::convertLinalgToPool(rewriter, op),
                       results);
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
