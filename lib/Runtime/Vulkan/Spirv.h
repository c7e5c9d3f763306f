// A SPIR-V module, with just enough parsing to check it against its manifest
// and to add floating-point execution modes.

#ifndef POOL_LIB_RUNTIME_VULKAN_SPIRV_H
#define POOL_LIB_RUNTIME_VULKAN_SPIRV_H

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pool::vulkan {

class Spirv {
public:
  explicit Spirv(std::string_view bytes);

  /// Whether this is a module whose one entry point is `entryPoint`, and which
  /// uses only the first `bindings` bindings. A driver may crash on any other.
  bool hasInterface(const std::string &entryPoint, uint32_t bindings) const;

  /// An execution mode of SPV_KHR_float_controls, and the capability that it
  /// needs, by their numbers in the SPIR-V specification.
  struct FloatMode {
    uint32_t capability, mode;
  };
  static constexpr FloatMode kKeepZerosInfinitiesAndNaNs = {4466, 4461};
  static constexpr FloatMode kRoundToNearestEven = {4467, 4462};

  bool hasDoubles() const;
  /// Asks for `mode` on floats, and on doubles if there are any.
  void request(FloatMode mode);

  const std::vector<uint32_t> &getWords() const { return words; }

private:
  /// Where the instructions with `opcode` and at least `size` words start.
  std::vector<size_t> find(uint32_t opcode, size_t size) const;
  void insert(size_t place, uint32_t opcode, std::vector<uint32_t> operands);

  std::vector<uint32_t> words;
};

} // namespace pool::vulkan

#endif // POOL_LIB_RUNTIME_VULKAN_SPIRV_H
