// One call of a function: checks the arrays, and follows the manifest's steps.

#ifndef POOL_LIB_RUNTIME_VULKAN_CALL_H
#define POOL_LIB_RUNTIME_VULKAN_CALL_H

#include "Runtime/Vulkan/Bundle.h"
#include "Runtime/Vulkan/Values.h"

#include <deque>

struct PoolVulkanBuffer : pool::vulkan::Buffer {
  using Buffer::Buffer;
};

namespace pool::vulkan {

using Arrays = std::vector<PoolVulkanArray>;

class Call {
public:
  /// Checks the arguments, and does all that needs no device.
  Call(const Bundle &bundle, const std::string &name, Arrays arguments);

  /// The sizes of all results, one after another.
  std::vector<int64_t> getResultSizes() const;
  /// Returns the seconds that the kernels took.
  double run(const Arrays &results);

private:
  struct Binding {
    Buffer *buffer;
    size_t bytes;
  };

  std::vector<int64_t> getSizes(const Json &result) const;
  void checkArray(const char *role, size_t position, const Json &parameter,
                  const std::vector<int64_t> &sizes,
                  const PoolVulkanArray &array) const;
  void checkWrittenArguments() const;
  void bind(size_t number, const PoolVulkanArray &array);
  void followSteps();
  Value evaluate(const Json &step);
  void check(const Json &step) const;
  void allocate(const Json &step);
  void launch(const Json &step);
  void flush();

  const Bundle &bundle;
  const Json &function;
  const Arrays arguments;
  Values values;
  bool usesDevice = false;
  std::deque<Buffer> temporaries;
  std::unordered_map<size_t, Binding> bindings;
  std::vector<Launch> pending;
  double seconds = 0;
};

} // namespace pool::vulkan

#endif // POOL_LIB_RUNTIME_VULKAN_CALL_H
