// Puts a `spirv.module` next to the function in each `gpu.module`. A kernel's
// memrefs become bindings, in order, and its scalars become push constants.

#include "Codegen/GPU/SPIRV/Passes.h"

#include "Codegen/GPU/GpuTarget.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Conversion/GPUToSPIRV/GPUToSPIRV.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRV.h"
#include "mlir/Conversion/MemRefToSPIRV/MemRefToSPIRV.h"
#include "mlir/Conversion/SCFToSPIRV/SCFToSPIRV.h"
#include "mlir/Conversion/VectorToSPIRV/VectorToSPIRV.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {

#define GEN_PASS_DEF_GPUTOSPIRVPASS
#include "Codegen/GPU/SPIRV/Passes.h.inc"

/// Vulkan promises room for this many.
static constexpr size_t kMaxPushConstants = 32;

/// Upstream's lowering leaves the results of a loop without iterations
/// undefined.
static void guardEmptyLoop(scf::ForOp loop) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop.getContext());
  b.setInsertionPointAfter(loop);
  for (auto [result, initial] :
       llvm::zip_equal(loop.getResults(), loop.getInitArgs())) {
    Value ran = b.createOrFold<arith::CmpIOp>(
        arith::CmpIPredicate::slt, loop.getLowerBound(), loop.getUpperBound());
    auto guarded = arith::SelectOp::create(b, ran, result, initial);
    result.replaceAllUsesExcept(guarded, guarded);
  }
}

/// Before SPIR-V 1.4, a choice of vectors needs a condition for each lane.
static void broadcastCondition(arith::SelectOp op) {
  IRBuilder b(op.getLoc(), op);
  op.getConditionMutable().set(
      broadcast(b, op.getCondition(), getLanes(op.getResult())));
}

static void prepare(gpu::GPUFuncOp kernel) {
  MLIRContext *context = kernel.getContext();
  kernel->setAttr(
      spirv::getEntryPointABIAttrName(),
      spirv::getEntryPointABIAttr(context, *kernel.getKnownBlockSize()));
  kernel.walk(guardEmptyLoop);
  kernel.walk(broadcastCondition);
  // Only the arguments have no storage class yet.
  auto storage =
      spirv::StorageClassAttr::get(context, spirv::StorageClass::StorageBuffer);
  for (BlockArgument argument : kernel.getArguments())
    if (auto type = dyn_cast<MemRefType>(argument.getType()))
      argument.setType(MemRefType::Builder(type).setMemorySpace(storage));
  kernel.setType(
      FunctionType::get(context, kernel.front().getArgumentTypes(), {}));
}

static LogicalResult convert(gpu::GPUModuleOp module,
                             spirv::TargetEnvAttr environment) {
  SPIRVTypeConverter converter(environment);
  ScfToSPIRVContext loops;
  RewritePatternSet patterns(module.getContext());
  populateGPUToSPIRVPatterns(converter, patterns);
  populateSCFToSPIRVPatterns(converter, loops, patterns);
  arith::populateArithToSPIRVPatterns(converter, patterns);
  populateMathToSPIRVPatterns(converter, patterns);
  populateMemRefToSPIRVPatterns(converter, patterns);
  populateVectorToSPIRVPatterns(converter, patterns);
  return applyFullConversion(module, *SPIRVConversionTarget::get(environment),
                             std::move(patterns));
}

/// Upstream asks for an ordering without naming any memory, which Vulkan
/// forbids. None is needed.
static void relaxAtomics(spirv::ModuleOp module) {
  module.walk([](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<spirv::AtomicAndOp, spirv::AtomicOrOp, spirv::AtomicSMaxOp>(
            [](auto atomic) {
              atomic.setSemantics(spirv::MemorySemantics::None);
            });
  });
}

static LogicalResult usePushConstants(spirv::FuncOp function) {
  BitVector scalars(function.getNumArguments());
  for (BlockArgument argument : function.getArguments())
    scalars[argument.getArgNumber()] = argument.getType().isInteger();
  if (scalars.count() > kMaxPushConstants)
    return emitError(function.getLoc())
           << "this needs " << scalars.count()
           << " push constants on a GPU, and may have " << kMaxPushConstants;
  auto b = OpBuilder::atBlockBegin(&function.front());
  for (auto [offset, number] : llvm::enumerate(scalars.set_bits()))
    function.getArgument(number).replaceAllUsesWith(spirv::getPushConstantValue(
        &function.front().front(), scalars.count(), offset, b.getI32Type(), b));
  if (failed(function.eraseArguments(scalars)))
    return failure();
  for (unsigned binding : llvm::seq(function.getNumArguments()))
    function.setArgAttr(binding, spirv::getInterfaceVarABIAttrName(),
                        spirv::getInterfaceVarABIAttr(0, binding, std::nullopt,
                                                      b.getContext()));
  return success();
}

static LogicalResult addSpirvModule(gpu::GPUModuleOp module) {
  spirv::TargetEnvAttr environment =
      GpuTarget::lookUp(module).toAttr(module.getContext());
  auto copy = cast<gpu::GPUModuleOp>(
      OpBuilder::atBlockEnd(module.getBody()).clone(*module));
  copy->setAttr(spirv::getTargetEnvAttrName(), environment);
  copy.walk(prepare);
  if (failed(convert(copy, environment)))
    return failure();
  spirv::ModuleOp converted = *module.getOps<spirv::ModuleOp>().begin();
  converted->setAttr(spirv::getTargetEnvAttrName(), environment);
  relaxAtomics(converted);
  return usePushConstants(*converted.getOps<spirv::FuncOp>().begin());
}

namespace {
struct GpuToSpirv : impl::GpuToSpirvPassBase<GpuToSpirv> {
  void runOnOperation() override {
    if (failed(addSpirvModule(getOperation())))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::pool
