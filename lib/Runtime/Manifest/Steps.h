// Follows the steps of one function in a manifest, for one call. The arithmetic
// and the checks are done here. Whatever touches a GPU goes to a `StepTarget`.

#ifndef POOL_LIB_RUNTIME_MANIFEST_STEPS_H
#define POOL_LIB_RUNTIME_MANIFEST_STEPS_H

#include "Runtime/Manifest/Function.h"
#include "pool-c/Array.h"

#include <array>
#include <vector>

namespace pool::manifest {

/// A `launch` step, with all its terms evaluated.
struct LaunchStep {
  /// The position in the manifest's list of kernels.
  size_t kernel;
  std::array<int64_t, 3> workgroups;
  /// The number of the buffer for each binding.
  std::vector<size_t> buffers;
  std::vector<uint32_t> pushConstants;
};

/// What a GPU API must provide to run a manifest. Buffers are known by the
/// manifest's numbers.
class StepTarget {
public:
  virtual ~StepTarget() = default;

  /// Creates the buffer of `step`, unless the caller has supplied it for a
  /// result, and gives it the step's data.
  virtual void allocate(const Allocate &step, size_t bytes) = 0;
  virtual void addPart(const Part &step) = 0;
  /// Must first wait for all earlier launches.
  virtual void read(size_t buffer, size_t offset, size_t bytes, void *data) = 0;
  /// Launches run in order. One with no workgroups on some axis does nothing.
  virtual void launch(LaunchStep step) = 0;
};

class StepInterpreter {
public:
  /// `arguments` must have the types that `function` lists. Only scalars and
  /// shapes need data. `maxLoopSteps` is the value of the op `max_loop_steps`.
  StepInterpreter(const Function &function, std::vector<PoolArray> arguments,
                  int64_t maxLoopSteps)
      : function(function), arguments(std::move(arguments)),
        maxLoopSteps(maxLoopSteps), values(function.initialValues) {}

  /// Follows only the steps that need no device. That finds the sizes of the
  /// results, and does every check that does not depend on an array's elements.
  void followOnHost() { follow(nullptr); }
  /// Follows all steps.
  void followOn(StepTarget &target) { follow(&target); }

  /// The bytes of the largest buffer that a step allocates, as far as that is
  /// known. The steps must have been followed.
  int64_t getLargestAllocation() const;
  /// The sizes of `result`. The steps must have been followed.
  std::vector<int64_t> getSizes(const Result &result) const;
  /// Copies the value of `result`, a scalar or a shape, to `array`. The steps
  /// must have been followed.
  void copyHostResult(const Result &result, const PoolArray &array) const;

private:
  void follow(StepTarget *target);
  /// The value of `term`. Throws if that is unknown.
  int64_t get(Term term) const;
  Value evaluate(const Let &step, StepTarget *target) const;
  int64_t readArgumentSize(const Let &step) const;
  int64_t readArgumentElement(const Let &step) const;
  int64_t readBufferElement(const Let &step, StepTarget &target) const;
  void check(const Check &step) const;
  LaunchStep evaluateLaunch(const Launch &step) const;

  const Function &function;
  const std::vector<PoolArray> arguments;
  const int64_t maxLoopSteps;
  std::vector<Value> values;
};

} // namespace pool::manifest

#endif // POOL_LIB_RUNTIME_MANIFEST_STEPS_H
