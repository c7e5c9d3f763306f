// Checks the caller's arrays, and calls the entry points on them.

#include "ExecutionEngine/Executable.h"

#include "Reference/Interpreter/Bounds/Verdict.h"
#include "Runtime/Threads/Runtime.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

static ArrayRef<int64_t> getSizes(const PoolArray &array) {
  return {array.sizes, static_cast<size_t>(array.rank)};
}

static llvm::Error checkCount(const Function &function, StringRef role,
                              size_t expected, size_t found) {
  if (expected == found)
    return llvm::Error::success();
  return llvm::createStringError(
      llvm::formatv("'{0}' has {1} {2}{3}, but got {4}", function.name,
                    expected, role, expected == 1 ? "" : "s", found));
}

static llvm::Error checkArray(const Function &function, StringRef role,
                              size_t position, const Parameter &parameter,
                              ArrayRef<int64_t> sizes, const PoolArray &array) {
  auto refuse = [&](const Twine &problem) {
    return llvm::createStringError(role + " " + Twine(position) + " of '" +
                                   function.name + "' " + problem);
  };
  if (array.rank < 0 || !array.elementType || (array.rank > 0 && !array.sizes))
    return refuse("has no element type, no sizes or a negative rank");
  auto fits = [](int64_t expected, int64_t size) {
    return size >= 0 && (expected < 0 || expected == size);
  };
  if (parameter.elementType != array.elementType ||
      !llvm::equal(sizes, getSizes(array), fits))
    return refuse("must be " + spellArray(sizes, parameter.elementType) +
                  ", but is " + spellArray(getSizes(array), array.elementType));
  if (!array.data && !llvm::is_contained(getSizes(array), 0))
    return refuse("has no data");
  if (llvm::bit_cast<uintptr_t>(array.data) % parameter.elementBytes != 0)
    return refuse("is not aligned to the size of its elements");
  return llvm::Error::success();
}

static bool overlap(const PoolArray &first, const Parameter &firstParameter,
                    const PoolArray &second, const Parameter &secondParameter) {
  auto getRange = [](const PoolArray &array, const Parameter &parameter) {
    auto begin = llvm::bit_cast<uintptr_t>(array.data);
    return std::pair(begin, begin + llvm::product_of(getSizes(array)) *
                                        parameter.elementBytes);
  };
  auto [firstBegin, firstEnd] = getRange(first, firstParameter);
  auto [secondBegin, secondEnd] = getRange(second, secondParameter);
  return std::max(firstBegin, secondBegin) < std::min(firstEnd, secondEnd);
}

/// Passes each array as the fields of a row-major memref descriptor.
static llvm::Error invoke(void (*entry)(void **), ArrayRef<PoolArray> inputs,
                          ArrayRef<PoolArray> outputs) {
  PoolCall call;
  SmallVector<int64_t, 64> words = {llvm::bit_cast<int64_t>(&call)};
  for (const PoolArray &array :
       llvm::concat<const PoolArray>(inputs, outputs)) {
    auto address = llvm::bit_cast<int64_t>(array.data);
    words.append({address, address, /*offset=*/0});
    ArrayRef<int64_t> sizes = getSizes(array);
    llvm::append_range(words, sizes);
    for (size_t dim : llvm::seq(sizes.size()))
      words.push_back(llvm::product_of(sizes.drop_front(dim + 1)));
  }
  int32_t status = 0;
  SmallVector<void *, 64> addresses(llvm::make_pointer_range(words));
  addresses.push_back(&status);
  entry(addresses.data());
  if (status == 0)
    return llvm::Error::success();
  return llvm::createStringError(std::string(call.message));
}

static SmallVector<int64_t, 8> listSizes(const interpreter::Outcome &outcome) {
  SmallVector<int64_t, 8> sizes;
  for (const interpreter::View &result : outcome.results)
    sizes.append(result.sizes);
  return sizes;
}

llvm::Error Function::checkArguments(ArrayRef<PoolArray> values) const {
  if (llvm::Error error =
          checkCount(*this, "argument", arguments.size(), values.size()))
    return error;
  for (auto [i, parameter, array] : llvm::enumerate(arguments, values))
    if (llvm::Error error =
            checkArray(*this, "argument", i, parameter, parameter.sizes, array))
      return error;
  for (auto [memref, written] : llvm::zip_equal(arguments, values))
    for (size_t i = 0; i < values.size() && memref.kind == PoolKindMemRef; ++i)
      if (arguments[i].kind != PoolKindMemRef &&
          overlap(written, memref, values[i], arguments[i]))
        return llvm::createStringError("argument " + Twine(i) + " of '" + name +
                                       "' overlaps a memref argument");
  return llvm::Error::success();
}

llvm::Expected<SmallVector<int64_t, 8>>
Function::getResultSizes(ArrayRef<PoolArray> values) const {
  if (llvm::Error error = checkArguments(values))
    return error;

  SmallVector<int64_t, 8> sizes;
  for (const Parameter &result : results)
    sizes.append(result.sizes);
  if (reference && llvm::is_contained(sizes, -1)) {
    auto outcome = reference->run(position, values, {/*onlySizes=*/true});
    if (!outcome)
      return outcome.takeError();
    return listSizes(*outcome);
  }
  if (vulkan)
    if (llvm::Error error = vulkan->getResultSizes(name, values, sizes.data()))
      return error;
  if (!sizesEntry)
    return sizes;
  auto count = static_cast<int64_t>(sizes.size());
  if (llvm::Error error =
          invoke(sizesEntry, values, PoolArray{sizes.data(), "i64", 1, &count}))
    return error;
  if (llvm::any_of(sizes, [](int64_t size) { return size < 0; }))
    return llvm::createStringError("a result of '" + name +
                                   "' has a negative size");
  return sizes;
}

llvm::Error Function::checkDestinations(ArrayRef<PoolArray> values,
                                        ArrayRef<PoolArray> destinations,
                                        ArrayRef<int64_t> sizes) const {
  if (llvm::Error error =
          checkCount(*this, "result", results.size(), destinations.size()))
    return error;
  ArrayRef<int64_t> rest = sizes;
  for (auto [i, parameter, array] : llvm::enumerate(results, destinations)) {
    if (llvm::Error error =
            checkArray(*this, "result", i, parameter,
                       rest.take_front(parameter.sizes.size()), array))
      return error;
    rest = rest.drop_front(parameter.sizes.size());

    bool overlaps = false;
    for (auto [other, value] : llvm::zip_equal(arguments, values))
      overlaps |= overlap(array, parameter, value, other);
    for (size_t j : llvm::seq(i))
      overlaps |= overlap(array, parameter, destinations[j], results[j]);
    if (overlaps)
      return llvm::createStringError(
          "result " + Twine(i) + " of '" + name +
          "' overlaps an argument or another result");
  }
  return llvm::Error::success();
}

llvm::Error Function::interpret(ArrayRef<PoolArray> values,
                                ArrayRef<PoolArray> destinations) const {
  if (llvm::Error error = checkArguments(values))
    return error;
  auto outcome = reference->run(position, values, {});
  if (!outcome)
    return outcome.takeError();
  if (llvm::Error error =
          checkDestinations(values, destinations, listSizes(*outcome)))
    return error;
  for (auto [result, array] : llvm::zip_equal(outcome->results, destinations))
    interpreter::viewArray(array, result.getElementType()).copyFrom(result);
  return llvm::Error::success();
}

llvm::Error Function::run(ArrayRef<PoolArray> values,
                          ArrayRef<PoolArray> destinations) const {
  if (reference)
    return interpret(values, destinations);
  auto sizes = getResultSizes(values);
  if (!sizes)
    return sizes.takeError();
  if (llvm::Error error = checkDestinations(values, destinations, *sizes))
    return error;
  return vulkan ? vulkan->run(name, values, destinations)
                : invoke(runEntry, values, destinations);
}

llvm::Expected<std::vector<PoolVerdict>>
Function::judge(interpreter::Device device, ArrayRef<PoolArray> values,
                ArrayRef<PoolArray> valuesAfter,
                ArrayRef<PoolArray> found) const {
  if (!reference)
    return llvm::createStringError("only the reference can judge results");
  if (llvm::Error error = checkArguments(values))
    return error;
  auto outcome =
      reference->run(position, values, {/*onlySizes=*/false, device});
  if (!outcome)
    return outcome.takeError();
  if (llvm::Error error = checkDestinations(values, found, listSizes(*outcome)))
    return error;

  double inputMagnitude = 0;
  for (const interpreter::View &argument : outcome->arguments)
    if (argument.buffer)
      inputMagnitude = std::max(inputMagnitude, getTypicalMagnitude(argument));
  std::vector<PoolVerdict> verdicts;
  auto addVerdict = [&](const PoolArray &array,
                        const interpreter::View &expected) {
    verdicts.push_back(interpreter::judge(
        interpreter::viewArray(array, expected.getElementType()), expected,
        inputMagnitude, !outcome->hasLostBounds));
  };
  for (auto [array, expected] : llvm::zip_equal(found, outcome->results))
    addVerdict(array, expected);
  for (auto [i, parameter, array, expected] :
       llvm::enumerate(arguments, valuesAfter, outcome->arguments)) {
    if (parameter.kind != PoolKindMemRef)
      continue;
    if (llvm::Error error =
            checkArray(*this, "argument", i, parameter, expected.sizes, array))
      return error;
    addVerdict(array, expected);
  }
  return verdicts;
}

} // namespace mlir::pool
