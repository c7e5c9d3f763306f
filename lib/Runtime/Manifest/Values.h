// The integers that the steps of a manifest compute.

#ifndef POOL_LIB_RUNTIME_MANIFEST_VALUES_H
#define POOL_LIB_RUNTIME_MANIFEST_VALUES_H

#include <nlohmann/json.hpp>

#include <optional>
#include <unordered_map>

namespace pool::manifest {

/// A value is unknown if it depends on the contents of a buffer, and the steps
/// are being followed without a device.
using Value = std::optional<int64_t>;

/// The values that the `let` steps have named so far.
class Values {
public:
  /// `operand` is a number, or the name of an earlier value.
  Value find(const nlohmann::json &operand) const;
  /// Like `find`, but throws if the value is unknown.
  int64_t get(const nlohmann::json &operand) const;
  void set(const std::string &name, Value value) { values[name] = value; }
  /// Applies the arithmetic op named `op` to `operands`. docs/gpu.md lists the
  /// ops.
  Value compute(const std::string &op, const nlohmann::json &operands) const;

private:
  std::unordered_map<std::string, Value> values;
};

/// The low `bits` of `value`, as a signed number.
int64_t wrap(uint64_t value, uint64_t bits);

} // namespace pool::manifest

#endif // POOL_LIB_RUNTIME_MANIFEST_VALUES_H
