#include "ExecutionEngine/ArrayChecks.h"

#include "ExecutionEngine/Errors.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

// In this file, `role` is `PoolErrorKindArgument` or `PoolErrorKindResult`.

static StringRef getRoleName(PoolErrorKind role) {
  return role == PoolErrorKindArgument ? "argument" : "result";
}

/// The error for the argument or the result at `position`.
static llvm::Error refuseArray(const FunctionSignature &function,
                               PoolErrorKind role, size_t position,
                               const Twine &problem) {
  return createError({role,
                      llvm::formatv("{0} {1} of '{2}' {3}", getRoleName(role),
                                    position, function.name, problem.str()),
                      {/*label=*/"", problem.str()},
                      static_cast<int64_t>(position)});
}

static llvm::Error checkCount(const FunctionSignature &function,
                              PoolErrorKind role, size_t expected,
                              size_t found) {
  if (expected == found)
    return llvm::Error::success();
  return createError(role,
                     llvm::formatv("'{0}' has {1} {2}{3}, but got {4}",
                                   function.name, expected, getRoleName(role),
                                   expected == 1 ? "" : "s", found));
}

/// Says why `array` is not one of `sizes`, where -1 stands for any size, with
/// the element type of `parameter`.
static std::optional<std::string> findMismatch(const Parameter &parameter,
                                               ArrayRef<int64_t> sizes,
                                               const PoolArray &array) {
  if (array.rank < 0 || !array.elementType || (array.rank > 0 && !array.sizes))
    return "has no element type, no sizes or a negative rank";
  auto fits = [](int64_t expected, int64_t size) {
    return size >= 0 && (expected < 0 || expected == size);
  };
  if (parameter.elementType != array.elementType ||
      !llvm::equal(sizes, getSizes(array), fits))
    return "must be " + spellArray(sizes, parameter.elementType) + ", but is " +
           spellArray(getSizes(array), array.elementType);
  if (!array.data && !llvm::is_contained(getSizes(array), 0))
    return "has no data";
  if (llvm::bit_cast<uintptr_t>(array.data) % parameter.elementBytes != 0)
    return "is not aligned to the size of its elements";
  return std::nullopt;
}

namespace {
/// The addresses that an array takes up.
struct AddressRange {
  AddressRange(const PoolArray &array, const Parameter &parameter)
      : begin(llvm::bit_cast<uintptr_t>(array.data)),
        end(begin +
            llvm::product_of(getSizes(array)) * parameter.elementBytes) {}

  bool overlaps(AddressRange other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
  /// `parameters` starts with the parameters of `arrays`.
  bool overlapsAny(ArrayRef<PoolArray> arrays,
                   ArrayRef<Parameter> parameters) const {
    for (auto [array, parameter] : llvm::zip_first(arrays, parameters))
      if (overlaps({array, parameter}))
        return true;
    return false;
  }

  uintptr_t begin, end;
};
} // namespace

llvm::Error checkArgument(const FunctionSignature &function, size_t position,
                          ArrayRef<int64_t> sizes, const PoolArray &array) {
  if (auto problem = findMismatch(function.arguments[position], sizes, array))
    return refuseArray(function, PoolErrorKindArgument, position, *problem);
  return llvm::Error::success();
}

llvm::Error checkArguments(const FunctionSignature &function,
                           ArrayRef<PoolArray> arguments) {
  if (llvm::Error error =
          checkCount(function, PoolErrorKindArgument, function.arguments.size(),
                     arguments.size()))
    return error;
  for (auto [i, parameter, array] :
       llvm::enumerate(function.arguments, arguments))
    if (llvm::Error error = checkArgument(function, i, parameter.sizes, array))
      return error;

  for (auto [memref, written] :
       llvm::zip_equal(function.arguments, arguments)) {
    if (memref.kind != PoolKindMemRef)
      continue;
    for (auto [i, parameter, array] :
         llvm::enumerate(function.arguments, arguments))
      if (parameter.kind != PoolKindMemRef &&
          AddressRange(written, memref).overlaps({array, parameter}))
        return refuseArray(function, PoolErrorKindArgument, i,
                           "overlaps a memref argument");
  }
  return llvm::Error::success();
}

llvm::Error checkResults(const FunctionSignature &function,
                         ArrayRef<PoolArray> arguments,
                         ArrayRef<PoolArray> results, ArrayRef<int64_t> sizes) {
  if (llvm::Error error = checkCount(function, PoolErrorKindResult,
                                     function.results.size(), results.size()))
    return error;
  for (auto [i, parameter, array] :
       llvm::enumerate(function.results, results)) {
    size_t rank = parameter.sizes.size();
    if (auto problem = findMismatch(parameter, sizes.take_front(rank), array))
      return refuseArray(function, PoolErrorKindResult, i, *problem);
    sizes = sizes.drop_front(rank);

    AddressRange range(array, parameter);
    if (range.overlapsAny(arguments, function.arguments) ||
        range.overlapsAny(results.take_front(i), function.results))
      return refuseArray(function, PoolErrorKindResult, i,
                         "overlaps an argument or another result");
  }
  return llvm::Error::success();
}

} // namespace mlir::pool
