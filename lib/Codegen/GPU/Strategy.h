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
#include "Codegen/GPU/Schedule/Problem.h"
#include "Codegen/GPU/Schedule/Schedule.h"

#include <string>

namespace mlir::pool::shader {

/// Why a pooling cannot run with a schedule, in words that can follow "cannot
/// run with <schedule>: ". Empty if it can run.
using Refusal = std::optional<std::string>;

/// A strategy has no state, and there is one object of each.
class Strategy {
public:
  virtual ~Strategy() = default;

  /// Why `emit` cannot handle `problem` with `schedule`. The caller compares
  /// the number of threads and the workgroup memory with the target's limits.
  virtual Refusal findObstacle(const Problem &problem,
                               const Schedule &schedule) const = 0;

  /// How many partial results the kernel keeps in workgroup memory. Only called
  /// for a schedule that `findObstacle` accepts.
  virtual int64_t countSharedPartials(const Problem &problem,
                                      const Schedule &schedule) const {
    return 0;
  }

  /// If this strategy suits `problem` better than those after it in
  /// Strategies.def, says why, for a remark. It need not ask whether it can
  /// run: if it cannot, the next strategy gets its turn.
  virtual std::optional<StringRef>
  findReasonToPrefer(const Problem &problem) const = 0;

  /// The number of threads in a workgroup, unless the target allows fewer.
  virtual int64_t getWantedThreads(const Problem &problem) const {
    return kDefaultThreads;
  }

  /// Sets the block sizes of `schedule`, which are all 1 on entry. Its number
  /// of threads is already final.
  virtual void chooseBlock(const Problem &problem,
                           Schedule &schedule) const = 0;

  /// Emits the launch of the kernel, for a schedule that can run.
  virtual void emit(const Windows &windows, const Schedule &schedule) const = 0;
};

// The file of each strategy defines one of these, such as `getDirectStrategy`.
#define POOL_GPU_STRATEGY(Name) const Strategy &get##Name##Strategy();
#include "Codegen/GPU/Strategies/Strategies.def"

/// All strategies, in the order in which they are offered a pooling.
ArrayRef<GpuStrategy> getAllStrategies();

/// The implementation of the strategy `name`.
const Strategy &getStrategy(GpuStrategy name);

/// Whether the strategy of `schedule` accepts `problem`, and the target has the
/// threads and the workgroup memory for it.
bool canRun(const Problem &problem, const Schedule &schedule);
/// Emits an error with the reason on the op, unless it can run with `schedule`.
LogicalResult verifySchedule(const Problem &problem, const Schedule &schedule);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_STRATEGY_H
