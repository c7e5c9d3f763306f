// What a kernel costs, as far as that follows from its schedule. These are the
// counts that benchmarks/gpu_cost.py takes from the machine code.

#ifndef POOL_LIB_CODEGEN_GPU_SCHEDULE_COST_H
#define POOL_LIB_CODEGEN_GPU_SCHEDULE_COST_H

#include "Codegen/GPU/Schedule/Problem.h"

namespace mlir::pool::shader {

/// The threads that run in step, and whose accesses are merged.
inline constexpr int64_t kWarpSize = 32;

/// One load or store of every thread in a warp.
struct Access {
  /// What each thread moves.
  int64_t bytes;
  /// The distance in bytes from one thread's address to the next one's.
  int64_t stride;
  /// How many neighbouring threads keep that distance, before there is a jump.
  int64_t run = kWarpSize;
  bool isInWorkgroupMemory = false;
};

/// The instructions for each step of a pooling, whatever its strategy.
struct StepCosts {
  explicit StepCosts(const Problem &problem);

  /// From a loaded element to its partial result.
  double tap;
  /// To combine two partial results.
  double combination;
  /// From the partial result of a window to its output element.
  double finish;
};

/// All counts are means over the threads of a launch.
struct Cost {
  double workgroups = 0;
  int64_t threads = 0;
  int64_t workgroupBytes = 0;
  /// The registers of a thread that hold data.
  double registers = 0;
  double instructions = 0;
  /// The loads and stores among those.
  double accesses = 0;
  /// For each warp, in sectors of 32 bytes.
  double transactions = 0;
  /// How often a thread waits for device memory, one time after another.
  double waits = 0;

  void addLoads(double count, Access access);
  void addStores(const GpuTarget &target, double count, Access access);
  /// Adds the code with which a thread finds its place on `axes` axes.
  void addLocating(size_t axes);
  /// Adds finishing and storing `count` vectors of `lanes` outputs, with their
  /// indices. The vectors of neighbouring threads are `stride` elements apart.
  void addOutputs(const Problem &problem, double count, int64_t lanes,
                  int64_t stride, bool isInWorkgroupMemory = false);
  /// Adds `times` the work of each thread of `part`.
  void add(const Cost &part, double times);

  /// The time on a large GPU in cycles, without what every schedule needs to
  /// move the data once.
  double estimateCycles() const;
};

/// The cycles that moving the input and the output once takes.
double estimateLeastCycles(const Problem &problem);

/// The inputs that `outputs` neighbouring windows on `axis` read together.
double countInputs(const Axis &axis, int64_t outputs);
/// The combinations that `reduceSlidingWindows` makes for them.
double countCombinations(const Axis &axis, int64_t outputs);
/// The same over the outer axes, for one row and column of a block.
double countOuterCombinations(const Problem &problem, const Schedule &schedule);
/// The instructions that keep one of their loads inside the input, in the mean.
double countBorderInstructions(const Problem &problem, const Axis &axis,
                               int64_t outputs);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_SCHEDULE_COST_H
