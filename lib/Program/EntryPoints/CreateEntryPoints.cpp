// Replaces each public function with the entry points that EntryPoints.h
// describes.

#include "Program/EntryPoints/EntryPoints.h"

#include "Program/EntryPoints/Carriers.h"
#include "Program/Passes.h"
#include "Program/Tasks/StackBuffers.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "pool/Dialect/IR/Evaluator.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_CREATEENTRYPOINTSPASS
#include "Program/Passes.h.inc"

/// Makes a copy of `function` that follows the calling convention, with
/// `outputs` as its last arguments. At each `return`, `deliver` gets the
/// returned values and those arguments, and emits the code that writes to them.
static func::FuncOp
createEntry(func::FuncOp function, StringRef name, ArrayRef<Type> outputs,
            function_ref<void(IRBuilder &, ValueRange, ValueRange)> deliver) {
  IRBuilder b(function.getLoc(), function.getContext());
  SmallVector<Type> inputs = {b.getType<LLVM::LLVMPointerType>()};
  llvm::append_range(
      inputs, llvm::map_range(function.getArgumentTypes(), getCarrierType));
  llvm::append_range(inputs, outputs);
  auto entry =
      func::FuncOp::create(b, name, b.getFunctionType(inputs, b.getI32Type()));
  entry->setDiscardableAttr(kEntryPointAttrName, b.getUnitAttr());
  Block *first = entry.addEntryBlock();
  b.setInsertionPointToStart(first);
  IRMapping mapping;
  for (BlockArgument argument : function.getArguments())
    mapping.map(argument,
                readCarrier(b, entry.getArgument(argument.getArgNumber() + 1),
                            argument.getType()));
  function.getBody().cloneInto(&entry.getBody(), mapping);
  Block *second = first->getNextNode();
  first->getOperations().splice(first->end(), second->getOperations());
  second->erase();
  limitStackBuffers(entry);

  for (auto done : llvm::to_vector(entry.getOps<func::ReturnOp>())) {
    b.setInsertionPoint(done);
    deliver(b, done.getOperands(),
            entry.getArguments().take_back(outputs.size()));
    done->setOperands(Int(0).getAs(b, b.getI32Type()));
  }
  return entry;
}

static func::FuncOp createSizesEntry(func::FuncOp function, size_t position) {
  int64_t count = 0;
  for (Type type : function.getResultTypes())
    count += getCarrierType(type).getRank();
  func::FuncOp entry = createEntry(
      function, getSizesEntryName(position),
      {MemRefType::get(count, IndexType::get(function.getContext()))},
      [&](IRBuilder &b, ValueRange results, ValueRange outputs) {
        Extents sizes;
        for (Value result : results)
          sizes.append(
              isa<TensorType, MemRefType>(result.getType())
                  ? Evaluator(function, &b).getDims(result)
                  : Extents(getCarrierType(result.getType()).getShape()));
        for (int64_t i : llvm::seq(count)) {
          Value size = sizes[i].get(b);
          memref::StoreOp::create(b, size, outputs[0], Int(i).get(b));
        }
      });
  // Without the checks on the values of elements, all work on elements is dead
  // code here. `run` still makes those checks.
  entry.walk([](CheckOp check) {
    if (check.getOnElements())
      check.erase();
  });
  return entry;
}

static func::FuncOp createRunEntry(func::FuncOp function, size_t position) {
  func::FuncOp entry = createEntry(
      function, getRunEntryName(position),
      llvm::to_vector_of<Type>(
          llvm::map_range(function.getResultTypes(), getCarrierType)),
      [](IRBuilder &b, ValueRange results, ValueRange outputs) {
        for (auto [result, output] : llvm::zip_equal(results, outputs))
          writeCarrier(b, result, output);
      });
  for (BlockArgument output :
       entry.getArguments().take_back(function.getNumResults()))
    entry.setArgAttr(output.getArgNumber(), kResultAttrName,
                     UnitAttr::get(entry.getContext()));
  return entry;
}

namespace {
struct CreateEntryPoints : impl::CreateEntryPointsPassBase<CreateEntryPoints> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(verifyCallable(module)))
      return signalPassFailure();
    SmallVector<func::FuncOp> functions = getPublicFunctions(module);

    SmallVector<func::FuncOp> entries;
    for (auto [position, function] : llvm::enumerate(functions)) {
      if (hasDynamicResults(function))
        entries.push_back(createSizesEntry(function, position));
      entries.push_back(createRunEntry(function, position));
    }
    for (auto function :
         llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
      if (!function.isExternal())
        function.erase();
    for (func::FuncOp entry : entries)
      module.push_back(entry);
  }
};
} // namespace

} // namespace mlir::pool
