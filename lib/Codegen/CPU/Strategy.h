// The interface of a CPU strategy, which is one loop nest for
// `pool.reduce_window` together with all that is needed to choose it.
//
// The code in Schedule/ and Emit/ knows the strategies only through this
// interface. To add one:
//
// 1. Add a case to `Pool_CpuStrategy` in PoolAttrs.td.
// 2. Add its line to Strategies/Strategies.def.
// 3. Derive a class from `Strategy` in a new file under Strategies/. Only the
//    pure virtual methods are required. Strategies/Direct.cpp is an example.

#ifndef POOL_LIB_CODEGEN_CPU_STRATEGY_H
#define POOL_LIB_CODEGEN_CPU_STRATEGY_H

#include "Codegen/CPU/Schedule/Schedule.h"

namespace mlir::pool::cpu {

class Kernel;
struct Cost;
struct CostTerms;
struct Problem;

/// Why an op cannot run with a schedule, worded to follow "cannot run with
/// <schedule>: ". Empty if the op can run.
using Refusal = std::optional<std::string>;

/// Values to try for one field of a schedule. On a tie, the earlier one wins.
using Choices = SmallVector<int64_t, 8>;

/// Gives the stride that one of the op's buffers has on an axis.
using StrideOf = function_ref<Int(const Axis &)>;

/// A condition that a strategy puts on a window or on sizes that may be known
/// only at run time, and the error that a call reports if it does not hold.
struct Requirement {
  Bool holds;
  StringRef message;
};

/// A strategy has no state. Every `nest` that its methods take, except that of
/// `adaptNest`, has already been through `adaptNest`.
class Strategy {
public:
  virtual ~Strategy() = default;

  /// Completes the remark that says why this strategy was chosen.
  virtual StringRef describeStrength() const = 0;

  //===--------------------------------------------------------------------===//
  // How the strategy sees an op
  //===--------------------------------------------------------------------===//

  /// Whether windows share partial results, so that taps are combined out of
  /// order.
  virtual bool sharesWork() const { return false; }

  /// Regroups the axes of `nest` into the rows, columns and channels that the
  /// sizes in `schedule` refer to. By default, vectors along the columns treat
  /// each channel of a column as a column of its own, where that is possible.
  virtual void adaptNest(ReduceWindowOp op, Nest &nest,
                         const Schedule &schedule) const;

  /// The number of output columns in one vector of results. By default, as many
  /// as fit in `schedule.lanes`.
  virtual int64_t getVectorColumns(const Nest &nest,
                                   const Schedule &schedule) const;

  //===--------------------------------------------------------------------===//
  // What it needs. Schedule/Legality.h has the rules that strategies share.
  //===--------------------------------------------------------------------===//

  /// Whether vectors along the columns may have a dynamic number of channels.
  virtual bool takesDynamicChannels() const { return false; }

  /// Why `op` cannot take this strategy with vectors along `schedule.along`.
  /// The lanes and the tile of `schedule` may not be set yet.
  virtual Refusal findObstacle(ReduceWindowOp op, const Nest &nest,
                               const Schedule &schedule) const = 0;

  /// Why the lanes, the unroll factor or the tile of `schedule` do not work,
  /// such as too much scratch memory. Called only if there is no obstacle.
  virtual Refusal findBadSize(ReduceWindowOp, const Nest &,
                              const Schedule &) const {
    return std::nullopt;
  }

  /// The conditions that `findObstacle` and `findBadSize` cannot always decide
  /// at compile time. The kernel checks them before it starts.
  virtual SmallVector<Requirement, 2>
  getRequirements(ReduceWindowOp, const Nest &, const Schedule &) const {
    return {};
  }

  //===--------------------------------------------------------------------===//
  // Which of its schedules are worth comparing
  //===--------------------------------------------------------------------===//

  /// The axes to try laying vectors along.
  virtual SmallVector<LaneAxis, 2> listLaneAxes() const {
    return {LaneAxis::Channels, LaneAxis::Columns};
  }

  /// The unroll factors to try. A strategy that lists only 1 refuses others.
  virtual Choices listUnrolls() const { return {1}; }

  /// The vector widths to try, given the lane axis and the unroll factor of
  /// `schedule`. By default, a few multiples of a register.
  virtual Choices listLanes(const Problem &problem,
                            const Schedule &schedule) const;

  /// Sets the tile sizes of `schedule`, whose other fields are set. By default,
  /// tiles serve only to divide the work among threads.
  virtual void chooseTile(const Problem &problem, Schedule &schedule) const;

  //===--------------------------------------------------------------------===//
  // What it costs
  //===--------------------------------------------------------------------===//

  /// Estimates the work of the loop nest that `emit` makes.
  virtual Cost estimateCost(const CostTerms &terms) const = 0;

  /// Whether `schedule` gives so much code that it should be chosen only as a
  /// last resort. By default, that is a vector of very many registers.
  virtual bool takesLongToCompile(const Problem &problem,
                                  const Schedule &schedule) const;

  //===--------------------------------------------------------------------===//
  // Its part when the window is known only at run time
  //
  // Costs cannot be compared then. The op is split into a version that shares
  // work between overlapping windows and a fallback, and a test picks one at
  // run time. For each, the first suitable strategy in Strategies.def is taken.
  //===--------------------------------------------------------------------===//

  /// The lane axis with which this strategy can be the version that shares
  /// work, or nothing if it cannot. It is taken only if its best schedule uses
  /// that axis.
  virtual std::optional<LaneAxis> getRunTimeSharingAxis() const {
    return std::nullopt;
  }

  /// Emits the test for whether this strategy, as the version that shares work,
  /// is faster than the fallback.
  virtual Bool emitSharingPays(const Nest &) const { return false; }

  /// Whether this strategy can be the fallback, which must run a window of any
  /// size and so can have no requirements.
  virtual bool isFallbackFor(const Nest &) const { return false; }

  //===--------------------------------------------------------------------===//
  // Its loop nest
  //===--------------------------------------------------------------------===//

  /// Emits the code that computes all outputs.
  virtual void emit(const Kernel &kernel) const = 0;

  /// The distance in elements from the current access of a buffer to the access
  /// that the loop nest makes about `elements` elements later. By default,
  /// buffers are visited in memory order.
  virtual Int getPrefetchDistance(const Kernel &, StrideOf,
                                  int64_t elements) const {
    return elements;
  }
};

/// All strategies, in the order of Strategies.def.
ArrayRef<CpuStrategy> getAllStrategies();

/// The implementation of the strategy `name`.
const Strategy &getStrategy(CpuStrategy name);

// Each strategy's file defines its accessor, such as `getDirectStrategy()`.
#define POOL_CPU_STRATEGY(Name) const Strategy &get##Name##Strategy();
#include "Codegen/CPU/Strategies/Strategies.def"

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_STRATEGY_H
