#include "Dialect/IR/Regions.h"

#include "Support/Lanes.h"
#include "Support/Loops.h"
#include "Support/Scalars.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

static void setBody(ImplicitLocOpBuilder &b, Region &region,
                    ArrayRef<Type> arguments,
                    function_ref<Value(ValueRange)> build) {
  OpBuilder::InsertionGuard guard(b);
  region.dropAllReferences();
  region.getBlocks().clear();
  Block *block =
      b.createBlock(&region, {}, arguments,
                    SmallVector<Location>(arguments.size(), b.getLoc()));
  YieldOp::create(b, build(block->getArguments()));
}

void setIdentity(Region &region, Location location, ArrayRef<Type> arguments) {
  ImplicitLocOpBuilder b(location, location.getContext());
  setBody(b, region, arguments, [](ValueRange values) { return values[0]; });
}

void setPrologue(ImplicitLocOpBuilder &b, ReduceWindowOp op,
                 function_ref<Value(Value)> build) {
  setBody(b, op.getPrologue(), getElementTypeOrSelf(op.getInput()),
          [&](ValueRange values) { return build(values[0]); });
  setEpilogue(b, op, [](Value accumulator, Value) { return accumulator; });
}

void setEpilogue(ImplicitLocOpBuilder &b, ReduceWindowOp op,
                 function_ref<Value(Value, Value)> build) {
  setBody(b, op.getEpilogue(), {op.getAccumulatorType(), b.getIndexType()},
          [&](ValueRange values) { return build(values[0], values[1]); });
}

/// What `region` yields, or null if it is malformed.
static Value getYielded(Region &region) {
  if (region.empty() || region.front().empty())
    return {};
  auto yield = dyn_cast<YieldOp>(region.front().back());
  return yield && yield->getNumOperands() == 1 ? yield.getValue() : Value();
}

void extendEpilogue(IRBuilder &b, ReduceWindowOp op,
                    function_ref<Value(Value)> build) {
  OpBuilder::InsertionGuard guard(b);
  Operation *yield = op.getEpilogue().front().getTerminator();
  b.setInsertionPoint(yield);
  yield->setOperand(0, build(yield->getOperand(0)));
}

bool isIdentity(Region &region) {
  return llvm::hasSingleElement(region.front()) &&
         getYielded(region) == region.getArgument(0);
}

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
    // One condition for the whole op makes a branch, and the other side is not
    // computed.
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
  return broadcast(b, mapping.lookupOrDefault(getYielded(region)), lanes);
}

ParseResult parseScalarRegions(OpAsmParser &parser, Region &prologue,
                               Region &epilogue, Type input) {
  auto parse = [&](StringRef keyword, Region &region,
                   ArrayRef<Type> arguments) {
    if (succeeded(parser.parseOptionalKeyword(keyword)))
      return parser.parseRegion(region);
    setIdentity(region, parser.getEncodedSourceLoc(parser.getNameLoc()),
                arguments);
    return ParseResult(success());
  };
  Type element = getElementTypeOrSelf(input);
  if (parse("prologue", prologue, element))
    return failure();
  Value tap = getYielded(prologue);
  return parse(
      "epilogue", epilogue,
      {tap ? tap.getType() : element, parser.getBuilder().getIndexType()});
}

void printScalarRegions(OpAsmPrinter &printer, Operation *, Region &prologue,
                        Region &epilogue, Type) {
  auto print = [&](StringRef keyword, Region &region) {
    if (isIdentity(region))
      return;
    printer << ' ' << keyword << ' ';
    printer.printRegion(region);
  };
  print("prologue", prologue);
  print("epilogue", epilogue);
}

} // namespace mlir::pool
