// An elementwise linalg op gives each thread one vector of neighbouring
// outputs:
//
//   for each lane of the vector:                            // unrolled
//     take the element of each operand that is indexed like the output
//         from one vector load, and gather the element of any other operand
//     run the op's body
//   store the vector of each result
//
// Every buffer is padded to a whole vector, so the last thread may load and
// store past the last element, and needs no code of its own.

#include "Codegen/GPU/Strategies/UnscheduledOps.h"

#include "Codegen/GPU/Emit/FailureFlags.h"
#include "Codegen/GPU/Emit/Indexing.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool::shader {

namespace {
class ElementwiseKernel {
public:
  /// Emits the host's code for the sizes of the operands.
  ElementwiseKernel(IRBuilder &b, linalg::LinalgOp op);
  void launch();

private:
  /// Emits the code of the thread that computes the vector `number`.
  void emitThread(Shader &shader, Int number, const FailureFlags &failures);
  /// Loads the element of `operand` that the output at `position` reads.
  Value gather(Shader &shader, OpOperand &operand, ArrayRef<Int> position);
  /// Emits the op's body for the output at `position`, and returns what it
  /// yields. `load` gives the element of a memref operand.
  Values inlineBody(ArrayRef<Int> position, IRMapping &mapping,
                    function_ref<Value(OpOperand &)> load);

  IRBuilder &b;
  linalg::LinalgOp op;
  DenseMap<Value, Extents> operandSizes;
  Extents outputSizes;
  Int outputs;
  /// The outputs of a thread: as many as one vector holds of the widest type.
  int64_t lanes = kVectorBytes;
};
} // namespace

ElementwiseKernel::ElementwiseKernel(IRBuilder &b, linalg::LinalgOp op)
    : b(b), op(op) {
  for (OpOperand &operand : op->getOpOperands()) {
    if (op.isScalar(&operand))
      continue;
    Value memref = operand.get();
    operandSizes[memref] = Evaluator(op, &b).getDims(memref);
    lanes =
        std::min(lanes, kVectorBytes / getBytes(getElementTypeOrSelf(memref)));
  }
  outputSizes = operandSizes[op.getDpsInits().front()];
  outputs = product(outputSizes);
}

Value ElementwiseKernel::gather(Shader &shader, OpOperand &operand,
                                ArrayRef<Int> position) {
  AffineMap map = op.getMatchingIndexingMap(&operand);
  auto dims = llvm::map_to_vector(position, [&](Int i) { return i.get(b); });
  auto source =
      llvm::map_to_vector(*affine::expandAffineMap(b, b.getLoc(), map, dims),
                          [&](Value i) { return Int(b, i); });
  ArrayRef<Int> sizes = operandSizes[operand.get()];
  // A transpose or a broadcast cannot leave the operand, but other maps can.
  if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return shader.loadClamped(operand.get(), source, sizes);
  Int offset = linearize(source, sizes);
  return shader.bind(operand.get()).load(offset).front();
}

Values ElementwiseKernel::inlineBody(ArrayRef<Int> position, IRMapping &mapping,
                                     function_ref<Value(OpOperand &)> load) {
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs())
    if (op.payloadUsesValueFromOperand(operand))
      mapping.map(op.getMatchingBlockArgument(operand),
                  op.isScalar(operand) ? operand->get() : load(*operand));
  for (Operation &scalarOp : op.getBlock()->without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(scalarOp)) {
      mapping.map(index.getResult(), position[index.getDim()].get(b));
      continue;
    }
    // A thread carries on after a failed check, and also computes the lanes
    // past the last element. So a division must not rely on its check.
    b.clone(scalarOp, mapping)->walk([&](Operation *copy) {
      if (mayTrap(copy))
        defuseDivision(b, copy);
    });
  }
  return llvm::map_to_vector<2>(
      op.getBlock()->getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

void ElementwiseKernel::emitThread(Shader &shader, Int number,
                                   const FailureFlags &failures) {
  Int first = number * lanes;
  DenseMap<Value, Values> loadedVectors;
  SmallVector<Values> results(op.getNumDpsInits());
  for (int64_t lane : llvm::seq(lanes)) {
    Int offset = first + lane;
    Extents position = delinearize(min(offset, outputs - 1), outputSizes);
    auto load = [&](OpOperand &operand) -> Value {
      if (!op.getMatchingIndexingMap(&operand).isIdentity())
        return gather(shader, operand, position);
      Values &vector = loadedVectors[operand.get()];
      if (vector.empty())
        vector = shader.bind(operand.get(), lanes).load(first);
      return vector[lane];
    };
    Bool exists = offset < outputs;
    IRMapping mapping;
    for (auto [vector, element] :
         llvm::zip_equal(results, inlineBody(position, mapping, load)))
      vector.push_back(element);
    failures.replaceChecks(shader, mapping, exists);
  }
  for (auto [output, vector] : llvm::zip_equal(op.getDpsInits(), results))
    shader.bind(output, lanes).store(vector, first);
}

void ElementwiseKernel::launch() {
  FailureFlags failures(b, op);
  Shader::launchForEach(b, ceilDiv(outputs, lanes),
                        [&](Shader &shader, Int number) {
                          emitThread(shader, number, failures);
                        });
  failures.checkOnHost();
}

void emitElementwise(IRBuilder &b, linalg::LinalgOp op) {
  ElementwiseKernel(b, op).launch();
}

} // namespace mlir::pool::shader
