#include "ExecutionEngine/SpecializingRunner.h"

#include "Dialect/Utils/Arrays.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "pool/Dialect/IR/Pool.h"

#include <deque>
#include <mutex>

namespace mlir::pool {

/// The specializations that are kept. The oldest goes first.
static constexpr size_t kMostSpecializations = 16;

/// For each argument, its sizes, or for a shape its extents.
using FixedSizes = std::vector<std::vector<int64_t>>;

static FixedSizes getFixedSizes(const FunctionSignature &function,
                                ArrayRef<PoolVulkanArray> arguments) {
  FixedSizes all;
  for (auto [parameter, given] :
       llvm::zip_equal(function.arguments, arguments)) {
    const PoolArray &array = given.array;
    const auto *extents = static_cast<const int64_t *>(array.data);
    if (parameter.kind == PoolKindShape)
      all.emplace_back(extents, extents + array.sizes[0]);
    else
      all.emplace_back(array.sizes, array.sizes + array.rank);
  }
  return all;
}

/// Leaves one public function in `module`, which calls the function `name` on
/// arguments of `sizes`.
static void fixSizes(ModuleOp module, StringRef name, const FixedSizes &sizes) {
  module.getContext()
      ->loadDialect<memref::MemRefDialect, tensor::TensorDialect>();
  SymbolTable symbols(module);
  auto general = symbols.lookup<func::FuncOp>(name);
  for (auto function : module.getOps<func::FuncOp>())
    function.setPrivate();
  (void)symbols.renameToUnique(general, {&symbols});

  SmallVector<Type> types;
  for (auto [type, shape] : llvm::zip_equal(general.getArgumentTypes(), sizes))
    types.push_back(isa<ShapedType>(type) ? cast<ShapedType>(type).clone(shape)
                                          : type);
  auto b = IRBuilder::atBlockEnd(general.getLoc(), module.getBody());
  auto fixed = func::FuncOp::create(
      b, name, b.getFunctionType(types, general.getResultTypes()));
  b.setInsertionPointToStart(fixed.addEntryBlock());
  SmallVector<Value> operands;
  for (auto [argument, type, extents] :
       llvm::zip_equal(fixed.getArguments(), general.getArgumentTypes(), sizes))
    if (isa<ShapeType>(type))
      operands.push_back(
          createShape(b, Extents(extents.begin(), extents.end())));
    else
      operands.push_back(castArray(b, argument, type));
  func::ReturnOp::create(
      b, func::CallOp::create(b, general, operands).getResults());
}

namespace {
class SpecializingRunner : public OnDeviceRunner {
public:
  SpecializingRunner(std::unique_ptr<OnDeviceRunner> general,
                     Recompile recompile)
      : OnDeviceRunner(general->getSignatures()), general(std::move(general)),
        recompile(std::move(recompile)) {}

  llvm::Expected<ResultSizes>
  getResultSizesOnDevice(size_t position,
                         ArrayRef<PoolVulkanArray> arguments) const override {
    if (SharedRunner special = findSpecialization(position, arguments))
      return special->getResultSizesOnDevice(/*position=*/0, arguments);
    return general->getResultSizesOnDevice(position, arguments);
  }

  llvm::Error enqueue(size_t position, ArrayRef<PoolVulkanArray> arguments,
                      ArrayRef<PoolVulkanArray> results) const override {
    if (SharedRunner special = findSpecialization(position, arguments))
      return special->enqueue(/*position=*/0, arguments, results);
    return general->enqueue(position, arguments, results);
  }

private:
  using SharedRunner = std::shared_ptr<Runner>;
  struct Specialization {
    size_t position;
    FixedSizes sizes;
    SharedRunner runner;
  };

  /// Null if the general code serves the call. It also gets a call for
  /// which compiling fails, and says why in terms of the arguments.
  SharedRunner findSpecialization(size_t position,
                                  ArrayRef<PoolVulkanArray> arguments) const;

  std::unique_ptr<OnDeviceRunner> general;
  Recompile recompile;
  mutable std::mutex mutex;
  mutable std::deque<Specialization> specializations;
};
} // namespace

static bool isDynamic(const Parameter &parameter) {
  return parameter.kind == PoolKindShape ||
         llvm::is_contained(parameter.sizes, -1);
}

SpecializingRunner::SharedRunner SpecializingRunner::findSpecialization(
    size_t position, ArrayRef<PoolVulkanArray> arguments) const {
  const FunctionSignature &function = getSignatures()[position];
  if (llvm::none_of(function.arguments, isDynamic) ||
      !general->exceedsBinding(position, arguments))
    return nullptr;
  FixedSizes sizes = getFixedSizes(function, arguments);
  std::lock_guard lock(mutex);
  for (const Specialization &kept : specializations)
    if (kept.position == position && kept.sizes == sizes)
      return kept.runner;
  SharedRunner runner =
      llvm::expectedToOptional(recompile([&](ModuleOp module) {
        fixSizes(module, function.name, sizes);
      })).value_or(nullptr);
  if (specializations.size() == kMostSpecializations)
    specializations.pop_front();
  specializations.push_back({position, std::move(sizes), runner});
  return runner;
}

std::unique_ptr<Runner>
specializeForLargeArrays(std::unique_ptr<OnDeviceRunner> general,
                         Recompile recompile) {
  return std::make_unique<SpecializingRunner>(std::move(general),
                                              std::move(recompile));
}

} // namespace mlir::pool
