#include "Runtime/Vulkan/Spirv.h"

#include <algorithm>
#include <cstring>

namespace pool::vulkan {

static constexpr uint32_t kMagic = 0x07230203;
static constexpr size_t kHeaderWords = 5;
static constexpr uint32_t kOpExtension = 10, kOpEntryPoint = 15,
                          kOpExecutionMode = 16, kOpCapability = 17,
                          kOpDecorate = 71;
static constexpr uint32_t kCapabilityFloat64 = 10, kDecorationBinding = 33;

static std::vector<uint32_t> toWords(std::string_view bytes, size_t count) {
  std::vector<uint32_t> words(count);
  bytes.copy(reinterpret_cast<char *>(words.data()), 4 * count);
  return words;
}

Spirv::Spirv(std::string_view bytes)
    : words(toWords(bytes, bytes.size() / 4)) {}

std::vector<size_t> Spirv::find(uint32_t opcode, size_t size) const {
  // An instruction's first word has its length in the upper half, and its
  // opcode in the lower.
  std::vector<size_t> places;
  for (size_t i = kHeaderWords; i + size <= words.size();
       i += std::max(words[i] >> 16, 1U))
    if ((words[i] & 0xFFFF) == opcode)
      places.push_back(i);
  return places;
}

bool Spirv::hasInterface(const std::string &entryPoint,
                         uint32_t bindings) const {
  std::vector<size_t> entries = find(kOpEntryPoint, 4);
  if (entries.size() != 1 || words[0] != kMagic ||
      find(kOpExecutionMode, 3).empty())
    return false;
  for (size_t i : find(kOpDecorate, 4))
    if (words[i + 2] == kDecorationBinding && words[i + 3] >= bindings)
      return false;
  // The name follows the opcode, the execution model and the function's id.
  size_t start = entries[0] + 3;
  const auto *name = reinterpret_cast<const char *>(&words[start]);
  return entryPoint ==
         std::string_view(name, strnlen(name, 4 * (words.size() - start)));
}

bool Spirv::hasDoubles() const {
  std::vector<size_t> places = find(kOpCapability, 2);
  return std::any_of(places.begin(), places.end(), [&](size_t i) {
    return words[i + 1] == kCapabilityFloat64;
  });
}

void Spirv::insert(size_t place, uint32_t opcode,
                   std::vector<uint32_t> operands) {
  operands.insert(operands.begin(), (operands.size() + 1) << 16 | opcode);
  words.insert(words.begin() + static_cast<std::ptrdiff_t>(place),
               operands.begin(), operands.end());
}

void Spirv::request(FloatMode mode) {
  size_t modes = find(kOpExecutionMode, 3).at(0);
  uint32_t function = words[modes + 1];
  insert(modes, kOpExecutionMode, {function, mode.mode, 32});
  if (hasDoubles())
    insert(modes, kOpExecutionMode, {function, mode.mode, 64});

  // A module starts with its capabilities, of two words each, and then has its
  // extensions. Both new instructions can go where those two sections meet.
  size_t end = kHeaderWords + 2 * find(kOpCapability, 2).size();
  std::string_view extension = "SPV_KHR_float_controls";
  insert(end, kOpExtension, toWords(extension, extension.size() / 4 + 1));
  insert(end, kOpCapability, {mode.capability});
}

} // namespace pool::vulkan
