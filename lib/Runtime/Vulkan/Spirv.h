// The little of SPIR-V that the runtime reads and writes.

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

  /// Whether this has a whole header, `entryPoint`, and no binding past the
  /// first `bindings`. A driver may crash otherwise.
  bool suits(const std::string &entryPoint, uint32_t bindings) const;

  /// From SPV_KHR_float_controls. Each is a capability and its execution mode.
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

/// The checksum of zlib and PNG. A deployed runtime links neither zlib nor
/// LLVM.
uint32_t computeCrc32(std::string_view bytes);

} // namespace pool::vulkan

#endif // POOL_LIB_RUNTIME_VULKAN_SPIRV_H
