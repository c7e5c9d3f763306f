// One call of a function of a bundle. It checks the caller's arrays, moves them
// to and from the device, and carries out the steps that need Vulkan.

#ifndef POOL_LIB_RUNTIME_VULKAN_CALL_H
#define POOL_LIB_RUNTIME_VULKAN_CALL_H

#include "Runtime/Manifest/Steps.h"
#include "Runtime/Vulkan/Bundle.h"

#include <deque>
#include <unordered_map>

struct PoolVulkanBuffer : pool::vulkan::Buffer {
  using Buffer::Buffer;
};

namespace pool::vulkan {

using Arrays = std::vector<PoolVulkanArray>;

class Call : private manifest::StepTarget {
public:
  /// Checks the arguments, and follows the steps that need no device.
  Call(const Bundle &bundle, const std::string &name, Arrays arguments);

  /// The sizes of all results, one after another.
  std::vector<int64_t> getResultSizes() const;
  /// The bytes of the largest argument, result or intermediate.
  size_t getLargestBuffer() const;
  /// Runs the function, and returns the seconds that its kernels took.
  double run(const Arrays &results);
  /// Like `run`, but waits only to move data to the host.
  void enqueue(const Arrays &results);

private:
  /// The buffer behind one of the manifest's numbers. A caller's buffer may be
  /// larger than the `bytes` of its array.
  struct Binding {
    Buffer *buffer;
    size_t bytes;
    size_t offset = 0;
  };

  void checkArray(const char *role, size_t position,
                  const manifest::Parameter &parameter,
                  const std::vector<int64_t> &sizes,
                  const PoolVulkanArray &given) const;
  void checkWrittenArguments() const;
  void checkResult(const Arrays &results, size_t position) const;

  /// Gives `number` to the buffer of `array`, or to a new one if it has none.
  void bind(size_t number, const PoolVulkanArray &array);
  /// Binds a copy of each argument that is on the host, or that one of
  /// `results` would overwrite.
  void bindArguments(const Arrays &results);
  /// Copies the memref arguments and the results that the caller has on the
  /// host.
  void downloadOutputs(const Arrays &results);
  /// Submits the pending launches. If the call is timed, this waits for them.
  void flush();

  void allocate(const manifest::Allocate &step, size_t bytes) override;
  void addPart(const manifest::Part &step) override;
  void read(size_t buffer, size_t offset, size_t bytes, void *data) override;
  void launch(manifest::LaunchStep step) override;

  const Bundle &bundle;
  const manifest::Function &function;
  const Arrays arguments;
  manifest::StepInterpreter steps;
  /// The buffers that this call has allocated. A deque keeps their addresses.
  std::deque<Buffer> temporaries;
  std::unordered_map<size_t, Binding> bindings;
  /// Launches are collected, so that they can be submitted together.
  std::vector<Launch> pending;
  /// The time of the kernels so far, if the call is timed.
  std::optional<double> seconds;
};

} // namespace pool::vulkan

#endif // POOL_LIB_RUNTIME_VULKAN_CALL_H
