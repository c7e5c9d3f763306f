#include "ExecutionEngine/Tuning.h"

#include "Pipelines/Common/Stages.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "pool/Conversion/Passes.h"
#include "pool/Dialect/IR/Pool.h"
#include "pool/Pipelines/Pipelines.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

namespace mlir::pool {

/// Whether the conversions pass a schedule on `op` to its core op.
static bool mayTakeSchedule(Operation *op) {
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
    return linalgOp.getNumReductionLoops() > 0;
  // MLIR 22 has no classes for TOSA's adaptive poolings.
  StringRef name = op->getName().getStringRef();
  return isa<MaxPoolOp, MinPoolOp, SumPoolOp, AvgPoolOp, LpPoolOp,
             MaxPoolToSizeOp, AvgPoolToSizeOp, ReduceWindowOp>(op) ||
         name.starts_with("tosa.max_pool2d") ||
         name.starts_with("tosa.avg_pool2d");
}

static SmallVector<Operation *> findNumberedOps(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (mayTakeSchedule(op))
      ops.push_back(op);
  });
  return ops;
}

FailureOr<llvm::json::Array> listSchedules(ModuleOp module, StringRef entry,
                                           std::optional<GpuTarget> gpu) {
  // Each op's number goes into its location, which its core op inherits.
  MLIRContext *context = module.getContext();
  Builder b(context);
  std::vector<llvm::json::Object> descriptions;
  for (auto [number, op] : llvm::enumerate(findNumberedOps(module))) {
    auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
    descriptions.push_back(
        llvm::json::Object{{"number", number},
                           {"name", op->getName().getStringRef().str()},
                           {"line", place ? place.getLine() : 0}});
    op->setLoc(FusedLoc::get(context, op->getLoc(),
                             b.getIndexAttr(static_cast<int64_t>(number))));
  }
  std::map<int64_t, SetVector<Attribute>> schedules;
  ScopedDiagnosticHandler collector(context, [&](Diagnostic &remark) {
    if (remark.getSeverity() != DiagnosticSeverity::Remark)
      return failure();
    if (auto tagged =
            remark.getLocation()->findInstanceOf<FusedLocWith<IntegerAttr>>())
      for (const DiagnosticArgument &argument : remark.getArguments())
        if (argument.getKind() ==
            DiagnosticArgument::DiagnosticArgumentKind::Attribute)
          schedules[tagged.getMetadata().getInt()].insert(
              argument.getAsAttribute());
    return success();
  });

  for (auto function : module.getOps<FunctionOpInterface>())
    if (function.getName() != entry)
      function.setPrivate();
  PassManager pm(context);
  pm.addPass(createSymbolDCEPass());
  populateCheckedImportPasses(pm, /*remarks=*/false);
  pm.addPass(createPoolToCorePass());
  populateBufferizationPasses(pm);
  if (gpu) {
    module->setAttr(spirv::getTargetEnvAttrName(), gpu->toAttr(context));
    pm.addPass(createChooseGpuSchedulePass(
        {/*remarks=*/false, /*target=*/"vulkan", /*candidates=*/true}));
  } else {
    pm.addPass(createChooseCpuSchedulePass(
        {/*isa=*/"host", /*remarks=*/false, /*candidates=*/true}));
  }
  if (failed(pm.run(module)))
    return failure();

  llvm::json::Array ops;
  for (auto &[number, attributes] : schedules) {
    llvm::json::Array texts;
    for (Attribute schedule : attributes)
      texts.push_back(llvm::formatv("{0}", schedule).str());
    descriptions[number]["schedules"] = std::move(texts);
    ops.push_back(std::move(descriptions[number]));
  }
  return ops;
}

LogicalResult applySchedules(ModuleOp module, ArrayRef<StringRef> schedules) {
  for (auto [op, text] : llvm::zip(findNumberedOps(module), schedules)) {
    if (text.empty())
      continue;
    Attribute schedule = parseAttribute(text, module.getContext());
    if (!schedule)
      return failure();
    op->setDiscardableAttr(isa<GpuScheduleAttr>(schedule) ? kGpuScheduleAttrName
                                                          : kScheduleAttrName,
                           schedule);
  }
  return success();
}

} // namespace mlir::pool
