#include "Dialect/Utils/InlineRegion.h"

#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// Reads an element for each lane.
static Value gather(IRBuilder &b, memref::LoadOp load, ValueRange indices,
                    int64_t lanes) {
  SmallVector<Value> elements;
  for (int64_t lane : llvm::seq(lanes)) {
    auto ofLane = [&](Value index) {
      return getLanes(index) ? b.createOrFold<vector::ExtractOp>(index, lane)
                             : index;
    };
    elements.push_back(memref::LoadOp::create(
        b, load.getMemRef(), llvm::map_to_vector(indices, ofLane)));
  }
  return vector::FromElementsOp::create(
      b, VectorType::get(lanes, load.getType()), elements);
}

Value inlineRegion(IRBuilder &b, Region &region, ValueRange arguments,
                   function_ref<Int(int64_t)> getPosition) {
  int64_t lanes = getLanes(arguments.front());
  IRMapping mapping;
  mapping.map(region.getArguments(), arguments);
  for (Operation &scalarOp : region.front().without_terminator()) {
    auto operands =
        llvm::map_to_vector(scalarOp.getOperands(), [&](Value value) {
          return mapping.lookupOrDefault(value);
        });
    bool isVector = llvm::any_of(operands, getLanes);
    if (auto position = dyn_cast<PositionOp>(scalarOp)) {
      mapping.map(position.getResult(),
                  getPosition(position.getDimAttr().getInt()).get(b));
      continue;
    }
    if (auto load = dyn_cast<memref::LoadOp>(scalarOp); load && isVector) {
      mapping.map(load.getResult(),
                  gather(b, load, ValueRange(operands).drop_front(), lanes));
      continue;
    }
    // A select whose condition comes from outside the op is the same in all
    // lanes. It becomes a branch, into which a later pass sinks the work for
    // each side, so that only one side is computed.
    if (isa<arith::SelectOp>(scalarOp) && isVector &&
        !mapping.contains(scalarOp.getOperand(0))) {
      Value chosen =
          choose(b, Bool(b, operands[0]),
                 VectorType::get(lanes, scalarOp.getResult(0).getType()),
                 [&](bool holds) -> Values {
                   return {broadcast(b, operands[holds ? 1 : 2], lanes)};
                 })
              .front();
      mapping.map(scalarOp.getResult(0), chosen);
      continue;
    }
    Operation *op = b.clone(scalarOp, mapping);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(op);
    if (isVector) {
      for (OpOperand &operand : op->getOpOperands())
        operand.set(broadcast(b, operand.get(), lanes));
      for (Value result : op->getResults())
        result.setType(VectorType::get(lanes, result.getType()));
    }
    if (lanes && mayTrap(op))
      defuseDivision(b, op);
  }
  Value yielded = region.front().getTerminator()->getOperand(0);
  return broadcast(b, mapping.lookupOrDefault(yielded), lanes);
}

} // namespace mlir::pool
