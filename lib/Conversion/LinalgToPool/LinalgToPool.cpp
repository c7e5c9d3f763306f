// Converts the linalg ops that the matcher accepts to the core op.

#include "pool/Conversion/Passes.h"

#include "Analysis/PoolingMatcher.h"
#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/Geometry.h"
#include "Dialect/IR/Regions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace mlir::pool {

#define GEN_PASS_DEF_LINALGTOPOOLPASS
#include "pool/Conversion/Passes.h.inc"

static Geometry readGeometry(IRBuilder &b, linalg::LinalgOp op,
                             const PoolingMatch &match) {
  Evaluator evaluator(op, &b);
  Geometry geometry;
  for (const PoolingMatch::PooledDim &pooled : match.dims) {
    Value window;
    unsigned windowDim = 0;
    (void)op.mapIterationSpaceDimToOperandDim(pooled.windowLoop, window,
                                              windowDim);
    geometry.dims.push_back(pooled.dim);
    geometry.axes.push_back({Int::unknown(), Int::unknown(),
                             evaluator.getDim(window, windowDim), pooled.stride,
                             pooled.dilation});
  }
  return geometry;
}

/// The `linalg.fill` of one element value that makes `destination`, or null.
static linalg::FillOp getFill(Value destination) {
  auto fill = destination.getDefiningOp<linalg::FillOp>();
  bool isPlain = fill && fill.getInputs().front().getType() ==
                             getElementTypeOrSelf(destination);
  return isPlain ? fill : nullptr;
}

/// Makes `core` start each window from `initial` instead of reading its output.
static void startFrom(IRBuilder &b, ReduceWindowOp core, Value initial) {
  Attribute constant;
  if (matchPattern(initial, m_Constant(&constant)) &&
      constant == getIdentity(core.getCombiner(), initial.getType()))
    return;
  setEpilogue(b, core, [&](Value reduced, Value) {
    return createCombinerOp(b, core.getCombiner(), initial, reduced);
  });
}

static void convert(linalg::LinalgOp op, const PoolingMatch &match) {
  IRBuilder b(op.getLoc(), op);
  Value destination = op.getDpsInits().front();
  linalg::FillOp fill = getFill(destination);
  Geometry geometry = readGeometry(b, op, match);
  auto core = ReduceWindowOp::create(
      b, match.combiner, match.input->get(),
      fill ? fill.getOutputs().front() : destination, geometry);
  if (Attribute schedule = op->getDiscardableAttr(kScheduleAttrName))
    core->setDiscardableAttr(kScheduleAttrName, schedule);
  if (Operation *cast = match.tap.getDefiningOp())
    setPrologue(b, core, [&](Value tap) {
      IRMapping mapping;
      mapping.map(cast->getOperand(0), tap);
      return b.clone(*cast, mapping)->getResult(0);
    });
  if (fill)
    startFrom(b, core, fill.getInputs().front());
  else
    core.setAccumulate(true);

  op->replaceAllUsesWith(core);
  op.erase();
  if (fill && fill->use_empty())
    fill.erase();
}

namespace {
struct LinalgToPool : impl::LinalgToPoolPassBase<LinalgToPool> {
  void runOnOperation() override {
    getOperation()->walk([](linalg::LinalgOp op) {
      if (std::optional<PoolingMatch> match = matchPooling(op))
        convert(op, *match);
    });
  }
};
} // namespace

} // namespace mlir::pool
