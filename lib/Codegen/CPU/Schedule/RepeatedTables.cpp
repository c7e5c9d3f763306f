#include "Codegen/CPU/Schedule/RepeatedTables.h"

#include "Codegen/Common/AssumedStrides.h"
#include "Codegen/Common/HeapViews.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/EmittedOps.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool::cpu {

/// The row is filled one element at a time, which pays only if at least this
/// many rows of the input use it.
static constexpr int64_t kLeastRowsPerTable = 16;

void repeatTablesOfFewChannels(RewriterBase &rewriter, ReduceWindowOp op,
                               const CpuTarget &target) {
  Extents inputSizes = Evaluator().getDims(op.getInput());
  int64_t columns = op.getDims().back();
  int64_t channels = columns + 1;
  if (channels + 1 != static_cast<int64_t>(inputSizes.size()) ||
      !(2 * inputSizes[channels] <= target.getLanes(op.getAccumulatorType()))
           .isTrue())
    return;

  for (auto [number, operand] : llvm::enumerate(op.getInputsMutable())) {
    Int rows = 1;
    for (int64_t dim : llvm::seq(columns))
      rows = rows * (op.isBroadcast(number, dim) ? inputSizes[dim] : 1);
    if (!op.isBroadcast(number, columns) || op.isBroadcast(number, channels) ||
        inputSizes[columns].is(1) || (rows < kLeastRowsPerTable).isTrue())
      continue;

    IRBuilder b = getBuilderBefore(rewriter, op);
    EmittedOps emitted(b);
    Evaluator evaluator(op, &b);
    Value table = operand.get();
    Extents sizes = evaluator.getDims(table);
    sizes[columns] = evaluator.getDim(op.getInput(), columns);
    auto row = memref::AllocOp::create(b, getFoldResults(b, sizes),
                                       getElementTypeOrSelf(table));
    markAsFreedByHand(row);
    emitCopyLoops(b, table, row);
    emitted.sort();
    rewriter.modifyOpInPlace(op, [&, &input = operand] { input.set(row); });
    b.setInsertionPointAfter(op);
    markAsFreedByHand(memref::DeallocOp::create(b, row));
  }
}

} // namespace mlir::pool::cpu
