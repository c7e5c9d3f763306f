#include "Pipelines/Common/Stages.h"

#include "Codegen/Common/Passes.h"
#include "Program/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"
#include "pool/Conversion/Passes.h"
#include "pool/Dialect/Transforms/Passes.h"
#include "pool/Pipelines/Pipelines.h"

namespace mlir::pool {

void addCleanup(OpPassManager &pm) {
  pm.addPass(createCanonicalizePass());
  pm.addPass(createCSEPass());
}

void addAffineLowering(OpPassManager &pm) {
  pm.addPass(createCheckDivisorsPass());
  pm.addPass(createLowerAffinePass());
}

void populateInliningPasses(OpPassManager &pm) {
  // Nothing is simplified yet: a fold could remove what has to be checked.
  auto noCleanup = [](OpPassManager &) {};
  pm.addPass(createInlinerPass({}, noCleanup));
  pm.addPass(createLowerAffineInCalleesPass());
  pm.addPass(createInlinerPass({}, noCleanup));
}

void populateTosaImportPasses(OpPassManager &pm) {
  pm.addPass(createAvoidUpstreamFaultsPass());
  pm.addPass(createTosaToPoolPass());
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createMakeTosaSignlessPass());
  // The lowerings to linalg refuse the regions of TOSA's control flow.
  functions.addPass(createTosaToSCFPass());
  functions.addPass(tosa::createTosaOptionalDecompositionsPass());
  functions.addPass(tosa::createTosaToLinalgNamed());
  functions.addPass(tosa::createTosaToLinalg());
  functions.addPass(createTosaToTensorPass());
  functions.addPass(createTosaToArithPass({/*includeApplyRescale=*/true}));
}

void populateImportPasses(OpPassManager &pm) {
  pm.addPass(createCheckRanksPass());
  pm.addPass(createStripQuantizationPass());
  populateTosaImportPasses(pm);
  pm.addPass(createDecomposePass());
  pm.addPass(createConvertElementwiseToLinalgPass());
}

void populateProgramImportPasses(OpPassManager &pm, bool remarks) {
  populateInliningPasses(pm);
  pm.addPass(createInferShapesPass());
  populateImportPasses(pm);
  pm.addPass(createInferShapesPass());
  pm.addPass(createLinalgToPoolPass({remarks}));
  pm.addPass(createExposeFailuresPass());
  // Affine ops are lowered now, so that `--pool-insert-checks` sees their
  // divisions and accesses.
  addAffineLowering(pm);
}

void populateCheckedImportPasses(OpPassManager &pm, bool remarks) {
  populateProgramImportPasses(pm, remarks);
  pm.addPass(createInsertChecksPass());
}

void populateToCorePasses(OpPassManager &pm, bool remarks) {
  pm.addPass(createInferShapesPass({/*refineFunctions=*/false}));
  pm.addPass(createLinalgToPoolPass({remarks}));
  pm.addPass(createExposeFailuresPass({/*lookups=*/false}));
  addCleanup(pm);
  pm.addPass(createPoolToCorePass({/*gatherGradients=*/"cpu"}));
}

void populateBufferizationPasses(OpPassManager &pm) {
  pm.addPass(createLowerTypesPass());
  pm.addPass(createConvertElementwiseToLinalgPass());
  pm.addPass(memref::createResolveShapedTypeResultDimsPass());
  addCleanup(pm);
  // Only now are the front ops core ops, with no casts left around them.
  pm.addPass(createAbsorbPass());
  addCleanup(pm);
  pm.addPass(createEliminateEmptyTensorsPass());
  pm.addPass(createBufferizePass());
  addCleanup(pm);
}

} // namespace mlir::pool
