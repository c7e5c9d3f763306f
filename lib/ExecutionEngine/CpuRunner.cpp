#include "ExecutionEngine/CpuRunner.h"

#include "ExecutionEngine/ArrayChecks.h"
#include "ExecutionEngine/LinkedObject.h"
#include "Program/EntryPoints/EntryPoints.h"
#include "Runtime/Threads/Runtime.h"
#include "Target/ObjectFile/JitObject.h"
#include "llvm/ADT/bit.h"
#include "llvm/TargetParser/Host.h"

namespace mlir::pool {

/// Calls `entry` with the state of the call, and then with each array as the
/// fields of a row-major memref descriptor.
static llvm::Error callEntryPoint(PackedEntryPoint entry,
                                  ArrayRef<PoolArray> inputs,
                                  ArrayRef<PoolArray> outputs) {
  PoolCall call;
  SmallVector<int64_t, 64> words = {llvm::bit_cast<int64_t>(&call)};
  for (const PoolArray &array :
       llvm::concat<const PoolArray>(inputs, outputs)) {
    auto address = llvm::bit_cast<int64_t>(array.data);
    words.append({/*allocated=*/address, /*aligned=*/address, /*offset=*/0});
    ArrayRef<int64_t> sizes = getSizes(array);
    llvm::append_range(words, sizes);
    for (size_t dim : llvm::seq(sizes.size()))
      words.push_back(/*stride=*/llvm::product_of(sizes.drop_front(dim + 1)));
  }
  if (entry(words.data()) == 0)
    return llvm::Error::success();
  return llvm::createStringError(call.message);
}

namespace {
struct EntryPoints {
  /// Null if all results have static shapes.
  PackedEntryPoint sizes = nullptr;
  PackedEntryPoint run = nullptr;
};

class CpuRunner : public Runner {
public:
  CpuRunner(ArrayRef<FunctionSignature> signatures,
            std::unique_ptr<LinkedObject> object,
            std::vector<EntryPoints> entryPoints)
      : Runner(signatures), object(std::move(object)),
        entryPoints(std::move(entryPoints)) {}

  llvm::Expected<ResultSizes>
  getResultSizes(size_t position,
                 ArrayRef<PoolArray> arguments) const override {
    const FunctionSignature &function = getSignatures()[position];
    ResultSizes sizes = function.getResultSizes();
    PackedEntryPoint entry = entryPoints[position].sizes;
    if (!entry)
      return sizes;
    auto count = static_cast<int64_t>(sizes.size());
    PoolArray output = {sizes.data(), "i64", /*rank=*/1, &count};
    if (llvm::Error error = callEntryPoint(entry, arguments, output))
      return error;
    if (llvm::any_of(sizes, [](int64_t size) { return size < 0; }))
      return llvm::createStringError("a result of '" + function.name +
                                     "' has a negative size");
    return sizes;
  }

  llvm::Error run(size_t position, ArrayRef<PoolArray> arguments,
                  ArrayRef<PoolArray> results) const override {
    if (llvm::Error error = checkResultsBeforeRun(position, arguments, results))
      return error;
    return callEntryPoint(entryPoints[position].run, arguments, results);
  }

private:
  std::unique_ptr<LinkedObject> object;
  std::vector<EntryPoints> entryPoints;
};
} // namespace

/// A stored artifact may have been compiled on another machine.
static llvm::Error checkRunsOnHost(const ObjectCode &object) {
  if (object.convention != ObjectCode::Convention::Jit)
    return llvm::createStringError(
        "the code was compiled for a C program, and not for the JIT");
  if (object.triple != llvm::sys::getProcessTriple())
    return llvm::createStringError("the code was compiled for " +
                                   object.triple + ", but this process is " +
                                   llvm::sys::getProcessTriple());
  for (const std::string &feature : object.features)
    if (!getHostFeatures().lookup(feature))
      return llvm::createStringError("the code needs " + feature +
                                     ", which this CPU lacks");
  return llvm::Error::success();
}

static llvm::Error findEntryPoint(const LinkedObject &object, StringRef name,
                                  PackedEntryPoint &entry) {
  llvm::Expected<uint64_t> address = object.lookUp(name);
  if (address)
    entry = llvm::bit_cast<PackedEntryPoint>(*address);
  return address.takeError();
}

llvm::Expected<std::unique_ptr<Runner>>
loadOnCpu(ArrayRef<FunctionSignature> signatures, const ObjectCode &object) {
  if (llvm::Error error = checkRunsOnHost(object))
    return error;
  auto linked = LinkedObject::link(object);
  if (!linked)
    return linked.takeError();

  std::vector<EntryPoints> entryPoints(signatures.size());
  for (auto [position, function, entries] :
       llvm::enumerate(signatures, entryPoints)) {
    if (llvm::Error error =
            findEntryPoint(**linked, getRunEntryName(position), entries.run))
      return error;
    if (!function.hasDynamicResults())
      continue;
    if (llvm::Error error = findEntryPoint(
            **linked, getSizesEntryName(position), entries.sizes))
      return error;
  }
  return std::make_unique<CpuRunner>(signatures, std::move(*linked),
                                     std::move(entryPoints));
}

} // namespace mlir::pool
