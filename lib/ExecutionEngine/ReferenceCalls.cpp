#include "ExecutionEngine/ReferenceCalls.h"

#include "Conversion/CallingConvention/Carriers.h"
#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/IR/Interpret.h"
#include "Dialect/IR/Spectral/Shapes.h"
#include "Support/Arrays.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::pool {

static thread_local std::string interpreterError;

std::string takeInterpreterError() {
  return std::exchange(interpreterError, "");
}

int64_t poolInterpret(Operation *op, const int64_t *words) {
  auto types = cast<FunctionType>(
      op->getAttrOfType<TypeAttr>("pool.carriers").getValue());
  auto read = [&](Type type) {
    auto carrier = cast<MemRefType>(type);
    reference::Array array{
        carrier.getElementType(), {}, llvm::bit_cast<char *>(*words++)};
    array.shape.assign(words, words + carrier.getRank());
    words += carrier.getRank();
    return array;
  };
  SmallVector<reference::Array> operands, results;
  for (Type type : types.getInputs())
    operands.push_back(read(type));
  for (Type type : types.getResults())
    results.push_back(read(type));
  interpreterError.clear();
  if (auto front = dyn_cast<FrontOpInterface>(op))
    interpreterError = toString(interpret(front, operands, results));
  else
    interpret(cast<SpectralOpInterface>(op), operands[0], results[0]);
  return interpreterError.empty();
}

static Value putInMemory(IRBuilder &b, Value value) {
  MemRefType type = getCarrierType(value.getType());
  if (isa<TensorType>(value.getType()))
    return bufferization::ToBufferOp::create(b, type, value,
                                             /*read_only=*/true);
  Value carrier = memref::AllocaOp::create(b, type);
  writeCarrier(b, value, carrier);
  return carrier;
}

static Value getAddress(IRBuilder &b, Value memref) {
  return memref::ExtractAlignedPointerAsIndexOp::create(b, memref);
}

/// A copy of `op` whose operands are arguments of a block of its own.
static Operation *keepCopy(Operation *op, FunctionType carriers,
                           InterpretedOps &ops) {
  OpBuilder b(op->getContext());
  auto holder = func::FuncOp::create(
      b, op->getLoc(), "holder", b.getFunctionType(op->getOperandTypes(), {}));
  ops.emplace_back(holder);
  b.setInsertionPointToStart(holder.addEntryBlock());
  Operation *copy = b.clone(*op);
  copy->setOperands(holder.getArguments());
  copy->setDiscardableAttr("pool.carriers", TypeAttr::get(carriers));
  return copy;
}

/// Emits the checks of `op`, and the sizes of its results.
static FailureOr<Extents> emitShape(IRBuilder &b, Operation *op) {
  Evaluator evaluator(op, &b);
  if (auto spectral = dyn_cast<SpectralOpInterface>(op))
    return computeShape(spectral, evaluator);
  FailureOr<Geometry> geometry = emitGeometry(b, cast<FrontOpInterface>(op));
  if (failed(geometry))
    return failure();
  return geometry->outputShape;
}

static LogicalResult replace(Operation *op, func::FuncOp callee,
                             InterpretedOps &ops) {
  IRBuilder b(op->getLoc(), op);
  FailureOr<Extents> shape = emitShape(b, op);
  if (failed(shape))
    return failure();
  auto sizes = getFoldResults(b, *shape);
  SmallVector<Value> operands, results;
  for (Value operand : op->getOperands())
    operands.push_back(putInMemory(b, operand));
  for (Value result : op->getResults())
    results.push_back(
        memref::AllocOp::create(b, sizes, getElementTypeOrSelf(result)));

  SmallVector<Value> words;
  for (Value memref : llvm::concat<Value>(operands, results)) {
    words.push_back(getAddress(b, memref));
    for (Int size : Evaluator(op, &b).getDims(memref))
      words.push_back(size.get(b));
  }
  auto count = static_cast<int64_t>(words.size());
  Value list =
      memref::AllocaOp::create(b, MemRefType::get(count, b.getIndexType()));
  for (int64_t i : llvm::seq(count))
    memref::StoreOp::create(b, words[i], list, Int(i).get(b));

  Operation *copy = keepCopy(op,
                             b.getFunctionType(ValueRange(operands).getTypes(),
                                               ValueRange(results).getTypes()),
                             ops);
  auto call =
      func::CallOp::create(b, callee,
                           ValueRange{Int(llvm::bit_cast<int64_t>(copy)).get(b),
                                      getAddress(b, list)});
  CheckOp::create(b, (Int(b, call.getResult(0)) == 1).get(b),
                  "the reference failed", ValueRange());

  for (auto [old, memref] : llvm::zip_equal(op->getResults(), results)) {
    Value made = bufferization::ToTensorOp::create(
        b, memref::getTensorTypeFromMemRefType(memref.getType()), memref,
        /*restrict=*/true, /*writable=*/true);
    old.replaceAllUsesWith(b.createOrFold<tensor::CastOp>(old.getType(), made));
  }
  op->erase();
  return success();
}

LogicalResult replaceWithReferenceCalls(ModuleOp module, InterpretedOps &ops) {
  // It would run on the emitters that the reference is there to check.
  WalkResult core = module.walk([](Operation *op) -> WalkResult {
    if (!isa<CoreOpInterface>(op))
      return success();
    return op->emitOpError("has no reference: only the front ops do");
  });
  if (core.wasInterrupted())
    return failure();

  module.getContext()
      ->loadDialect<bufferization::BufferizationDialect, func::FuncDialect>();
  Builder b(module);
  Type word = b.getIndexType();
  auto callee = func::FuncOp::create(module.getLoc(), kInterpretSymbol,
                                     b.getFunctionType({word, word}, word));
  callee.setPrivate();

  SymbolTable(module).insert(callee);
  WalkResult result = module.walk([&](Operation *op) -> WalkResult {
    return isa<FrontOpInterface, SpectralOpInterface>(op)
               ? replace(op, callee, ops)
               : success();
  });
  return failure(result.wasInterrupted());
}

} // namespace mlir::pool
