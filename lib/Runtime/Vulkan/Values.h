// The integers that the steps of a manifest compute.

#ifndef POOL_LIB_RUNTIME_VULKAN_VALUES_H
#define POOL_LIB_RUNTIME_VULKAN_VALUES_H

#include <nlohmann/json.hpp>

#include <optional>
#include <unordered_map>

namespace pool::vulkan {

/// Nothing, for what depends on a buffer that was not read.
using Value = std::optional<int64_t>;

class Values {
public:
  /// `operand` is a number, or the name of an earlier value.
  Value find(const nlohmann::json &operand) const;
  int64_t get(const nlohmann::json &operand) const;
  void set(const std::string &name, Value value) { values[name] = value; }
  /// Does the arithmetic `op` on `operands`.
  Value compute(const std::string &op, const nlohmann::json &operands) const;

private:
  std::unordered_map<std::string, Value> values;
};

/// The low `bits` of `value`, as a signed number.
int64_t wrap(uint64_t value, uint64_t bits);

} // namespace pool::vulkan

#endif // POOL_LIB_RUNTIME_VULKAN_VALUES_H
