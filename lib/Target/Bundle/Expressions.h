// The integer arithmetic of a manifest. All values have 64 bits: a narrower one
// has its sign extended, an i1 is 0 or 1, and a float is its bits.

#ifndef POOL_LIB_TARGET_BUNDLE_EXPRESSIONS_H
#define POOL_LIB_TARGET_BUNDLE_EXPRESSIONS_H

#include "mlir/IR/Operation.h"
#include "llvm/Support/JSON.h"

namespace mlir::pool {

/// A number, or the name of an earlier value.
using Term = llvm::json::Value;

class Expressions {
public:
  /// Appends its steps to `steps`.
  explicit Expressions(llvm::json::Array &steps) : steps(steps) {}

  Term let(StringRef op, std::initializer_list<Term> operands);
  /// The terms of a scalar, a shape, or the sizes of an array.
  ArrayRef<Term> getAll(Value value) const { return terms.find(value)->second; }
  Term get(Value scalar) const { return getAll(scalar).front(); }
  void set(Value value, std::vector<Term> all) {
    terms[value] = std::move(all);
  }

  /// Fails, without a message, unless `op` is arithmetic that a manifest has.
  LogicalResult add(Operation *op);

private:
  std::optional<Term> compute(Operation *op);
  Term compare(StringRef predicate, const Term &lhs, const Term &rhs);
  Term getUnsigned(Value scalar);
  Term wrap(const Term &term, Type type);

  llvm::json::Array &steps;
  DenseMap<Value, std::vector<Term>> terms;
  int64_t count = 0;
};

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_BUNDLE_EXPRESSIONS_H
