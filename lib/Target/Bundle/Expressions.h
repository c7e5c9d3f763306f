// Translates the integer arithmetic of host code to the `let` steps of a
// manifest. All values there have 64 bits: a narrower integer is sign-extended,
// an i1 is 0 or 1, and a float is represented by its bits.

#ifndef POOL_LIB_TARGET_BUNDLE_EXPRESSIONS_H
#define POOL_LIB_TARGET_BUNDLE_EXPRESSIONS_H

#include "mlir/IR/Operation.h"
#include "llvm/Support/JSON.h"

namespace mlir::pool {

/// An operand of a step: a number, or the name that an earlier `let` defined.
using Term = llvm::json::Value;

class Expressions {
public:
  /// Appends its steps to `steps`.
  explicit Expressions(llvm::json::Array &steps) : steps(steps) {}

  /// Appends the step that applies `op` to `operands`, and returns its name.
  Term let(StringRef op, std::initializer_list<Term> operands);
  /// The terms that stand for `value`: one for a scalar, one for each element
  /// of a vector, and one for each size of a memref.
  ArrayRef<Term> getAll(Value value) const { return terms.find(value)->second; }
  Term get(Value scalar) const { return getAll(scalar).front(); }
  void set(Value value, std::vector<Term> all) {
    terms[value] = std::move(all);
  }

  /// Appends the steps that compute the result of `op`. Fails, without a
  /// diagnostic, if a manifest cannot express it.
  LogicalResult add(Operation *op);

private:
  std::optional<Term> compute(Operation *op);
  /// `predicate` is spelled as in `arith.cmpi`, such as "sle".
  Term compare(StringRef predicate, const Term &lhs, const Term &rhs);
  /// The term of `scalar`, zero-extended and not sign-extended.
  Term getUnsigned(Value scalar);
  /// Truncates a 64-bit result to the width of `type`, and extends it again.
  Term wrap(const Term &term, Type type);

  llvm::json::Array &steps;
  DenseMap<Value, std::vector<Term>> terms;
  int64_t count = 0;
};

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_BUNDLE_EXPRESSIONS_H
