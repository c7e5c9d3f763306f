// The interface of a GPU strategy, which is one way to share the windows of a
// `pool.reduce_window` among threads.
//
// The code in Schedule/ and Emit/ knows the strategies only through this
// interface. To add one:
//
// 1. Add a case to `Pool_GpuStrategy` in PoolAttrs.td.
// 2. Add its line to Strategies/Strategies.def.
// 3. Derive a class from `Strategy` in a new file under Strategies/. Only the
//    pure virtual methods are required. Strategies/Workgroup.cpp is an example.

#ifndef POOL_LIB_CODEGEN_GPU_STRATEGY_H
#define POOL_LIB_CODEGEN_GPU_STRATEGY_H

#include "Codegen/GPU/Emit/Windows.h"
#include "Codegen/GPU/Schedule/Cost.h"
#include "Codegen/GPU/Schedule/Schedule.h"

#include <string>

namespace mlir::pool::shader {

/// Why a pooling cannot run with a schedule, in words that can follow "cannot
/// run with <schedule>: ". Empty if it can run.
using Refusal = std::optional<std::string>;

using OfferSchedule = function_ref<void(const Schedule &)>;

/// A strategy has no state, and there is one object of each.
class Strategy {
public:
  virtual ~Strategy() = default;

  /// Why `emit` cannot handle `problem` with `schedule`. The caller compares
  /// the number of threads and the workgroup memory with the target's limits.
  virtual Refusal findObstacle(const Problem &problem,
                               const Schedule &schedule) const = 0;

  /// Whether a block may have a depth.
  virtual bool sharesAlongDepth() const { return false; }

  /// The workgroup memory of the kernel. Only called for a schedule that
  /// `findObstacle` accepts.
  virtual int64_t countWorkgroupBytes(const Problem &problem,
                                      const Schedule &schedule) const {
    return 0;
  }

  /// The numbers of threads in a workgroup that are worth trying.
  virtual SmallVector<int64_t> listThreads() const { return {kDefaultThreads}; }

  /// Calls `offer` with each block that is worth trying with the threads of
  /// `schedule`, whose own block is one output. The simplest comes first. A
  /// block need not be able to run.
  virtual void listBlocks(const Problem &problem, Schedule schedule,
                          OfferSchedule offer) const = 0;

  /// The cost of a schedule that can run. The caller fills in its threads and
  /// its workgroup memory.
  virtual Cost estimate(const Problem &problem,
                        const Schedule &schedule) const = 0;

  /// Emits the launch of the kernel, for a schedule that can run.
  virtual void emit(const Windows &windows, const Schedule &schedule) const = 0;
};

// The file of each strategy defines one of these, such as `getDirectStrategy`.
#define POOL_GPU_STRATEGY(Name) const Strategy &get##Name##Strategy();
#include "Codegen/GPU/Strategies/Strategies.def"

/// All strategies, in the order of Strategies.def.
ArrayRef<GpuStrategy> getAllStrategies();

/// The implementation of the strategy `name`.
const Strategy &getStrategy(GpuStrategy name);

/// Whether the strategy of `schedule` accepts `problem`, and the target has the
/// threads and the workgroup memory for it.
bool canRun(const Problem &problem, const Schedule &schedule);
/// Emits an error with the reason on the op, unless it can run with `schedule`.
LogicalResult verifySchedule(const Problem &problem, const Schedule &schedule);
/// The whole cost of a schedule that can run.
Cost estimateCost(const Problem &problem, const Schedule &schedule);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_STRATEGY_H
