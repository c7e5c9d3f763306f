// An elementwise linalg op gives each thread a vector of neighbouring outputs.

#include "Codegen/GPU/Strategies/OtherOps.h"

#include "Codegen/GPU/Emit/FailureFlags.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool::shader {

bool isElementwise(linalg::LinalgOp op) {
  return op.getNumReductionLoops() == 0 &&
         llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &output) {
           return op.getMatchingIndexingMap(&output).isIdentity();
         });
}

/// The op's results at `position`. `load` gives an array operand's element.
static Values inlineBody(IRBuilder &b, linalg::LinalgOp op,
                         ArrayRef<Int> position, IRMapping &mapping,
                         function_ref<Value(OpOperand &)> load) {
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs())
    if (op.payloadUsesValueFromOperand(operand))
      mapping.map(op.getMatchingBlockArgument(operand),
                  op.isScalar(operand) ? operand->get() : load(*operand));
  for (Operation &scalarOp : op.getBlock()->without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(scalarOp))
      mapping.map(index.getResult(), position[index.getDim()].get(b));
    else
      b.clone(scalarOp, mapping)->walk([&](Operation *copy) {
        // A failed check does not stop its thread.
        if (mayTrap(copy))
          defuseDivision(b, copy);
      });
  }
  return llvm::map_to_vector<2>(
      op.getBlock()->getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

void emitElementwise(IRBuilder &b, linalg::LinalgOp op) {
  DenseMap<Value, Extents> sizes;
  int64_t unit = kVectorBytes;
  for (OpOperand &operand : op->getOpOperands())
    if (!op.isScalar(&operand)) {
      sizes[operand.get()] = Evaluator(op, &b).getDims(operand.get());
      unit = std::min(unit, kVectorBytes /
                                getBytes(getElementTypeOrSelf(operand.get())));
    }
  Extents shape = sizes[op.getDpsInits().front()];
  Int count = product(shape);
  FailureFlags failures(b, op);

  // Buffers end in a whole vector, so the last thread needs no special code.
  Shader::launchForEach(
      b, ceilDiv(count, unit), kDefaultThreads, 0,
      [&](Shader &shader, Int number) {
        DenseMap<Value, Values> vectors;
        SmallVector<Values> results(op.getNumDpsInits());
        for (int64_t lane : llvm::seq(unit)) {
          Extents position =
              delinearize(min(number * unit + lane, count - 1), shape);
          auto load = [&](OpOperand &operand) {
            Value array = operand.get();
            AffineMap map = op.getMatchingIndexingMap(&operand);
            if (map.isIdentity()) {
              if (!vectors.contains(array))
                vectors[array] = shader.bind(array, unit).load(number * unit);
              return vectors[array][lane];
            }
            auto values = llvm::map_to_vector(
                position, [&](Int place) { return place.get(b); });
            auto source = llvm::map_to_vector(
                *affine::expandAffineMap(b, b.getLoc(), map, values),
                [&](Value place) { return Int(b, place); });
            Int offset = linearize(source, sizes[array]);
            // A failed check of the position does not stop its thread.
            if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
              offset = max(min(offset, product(sizes[array]) - 1), 0);
            return shader.bind(array).load(offset).front();
          };
          Bool isInside = number * unit + lane < count;
          IRMapping mapping;
          for (auto [all, result] : llvm::zip_equal(
                   results, inlineBody(b, op, position, mapping, load)))
            all.push_back(result);
          failures.replaceChecks(shader, mapping, isInside);
        }
        for (auto [output, elements] :
             llvm::zip_equal(op.getDpsInits(), results))
          shader.bind(output, unit).store(elements, number * unit);
      });
  failures.checkOnHost();
}

} // namespace mlir::pool::shader
