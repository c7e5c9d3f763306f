// The pass `--pool-lower-to-vector`, which is Driver.h with the CPU's back end.

#include "pool/Conversion/LowerToVector.h"

#include "Codegen/CPU/CpuTarget.h"
#include "Codegen/Common/Passes.h"
#include "Guest/Driver.h"
#include "Guest/StockLowering.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::pool {

#define GEN_PASS_DEF_LOWERTOVECTORPASS
#include "pool/Conversion/Passes.h.inc"

/// The passes that take one core op on memrefs to code that upstream can lower.
static void addVectorKernelPasses(OpPassManager &pm,
                                  const LowerToVectorPassOptions &options) {
  pm.addPass(createChooseCpuSchedulePass({options.isa, options.remarks}));
  pm.addPass(createPoolToVectorPass({options.isa}));
  // LLVM has no fp8, and for bf16 it calls functions that few systems have.
  pm.addPass(math::createMathExtendToSupportedTypes());
  pm.addPass(arith::createArithEmulateUnsupportedFloats(
      {{"bf16", "f8E4M3FN", "f8E5M2"}, "f32"}));
  pm.addPass(createExpandArithPass());
  pm.addPass(createControlFlowSinkPass());
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
}

static void fitVectorKernel(scf::ExecuteRegionOp kernel) {
  guest::avoidNestedParallelism(kernel);
  guest::takeScratchFromHeap(kernel);
  guest::maskBFloat16AsBits(kernel);
}

static guest::Backend getCpuBackend(const LowerToVectorPassOptions &options) {
  return {[options](OpPassManager &pm) { addVectorKernelPasses(pm, options); },
          fitVectorKernel, BufferRules(), GatherFor::Cpu};
}

void insertLowerToVectorDialects(DialectRegistry &registry) {
  guest::insertDialects(registry, getCpuBackend({}));
}

FailureOr<SmallVector<Operation *>>
lowerToVector(RewriterBase &rewriter, ArrayRef<Operation *> poolings,
              const LowerToVectorPassOptions &options) {
  return guest::lowerPoolings(
      rewriter, poolings, guest::Selection(nullptr, /*takesReductions=*/true),
      {options.fuse, options.onFailure, options.remarks},
      getCpuBackend(options));
}

namespace {
class LowerToVector : public impl::LowerToVectorPassBase<LowerToVector> {
public:
  LowerToVector() = default;
  LowerToVector(LowerToVectorPassOptions options, TakeFilter filter = nullptr)
      : Base(std::move(options)), filter(std::move(filter)) {}

  void getDependentDialects(DialectRegistry &registry) const override {
    insertLowerToVectorDialects(registry);
  }

  void runOnOperation() override {
    Operation *root = getOperation();
    if (failed(CpuTarget::get(isa, root->getLoc())) ||
        failed(guest::runGuestPass(
            root, guest::Selection(filter, reductions),
            {fuse, onFailure, remarks},
            getCpuBackend({isa, fuse, reductions, onFailure, remarks}),
            [&](OpPassManager &pm) { return runPipeline(pm, root); })))
      signalPassFailure();
  }

private:
  TakeFilter filter;
};
} // namespace

std::unique_ptr<Pass> createLowerToVectorPass(LowerToVectorPassOptions options,
                                              TakeFilter filter) {
  return std::make_unique<LowerToVector>(std::move(options), std::move(filter));
}

} // namespace mlir::pool
