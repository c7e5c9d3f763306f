// Estimates how long a schedule takes. Each strategy counts the instructions of
// its loop nest from the terms here, and this adds the time to move the data.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_COSTMODEL_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_COSTMODEL_H

#include "Codegen/CPU/Schedule/Problem.h"

namespace mlir::pool::cpu {

/// How a loop nest's arithmetic and its memory traffic relate in time.
enum class Timing {
  /// It computes while it reads and writes, so the slower of the two dominates.
  Overlapped,
  /// It alternates between reading the input and working in scratch memory, so
  /// the two times add up.
  Alternating
};

/// What a strategy estimates of one of its schedules.
struct Cost {
  /// The instructions for one row of outputs. With vectors along the channels,
  /// this is for one vector of that row's channels.
  double rowInstructions;
  /// How much slower memory is in the order of this loop nest than in address
  /// order.
  double memorySlowdown;
  Timing timing;
};

/// The quantities that the strategies' cost formulas are made of, for one
/// schedule. All sizes are typical ones, and so constants.
struct CostTerms {
  CostTerms(const Problem &problem, const Schedule &schedule);

  /// The taps that a window has on `axes`, but no more than the input has.
  double countTaps(ArrayRef<Axis> axes) const;
  /// The instructions to load one register with a tap of neighbouring windows,
  /// which lie a column stride apart.
  double getStridedLoad() const;
  /// The extra instructions to take a vector through one iteration of a loop.
  /// LLVM takes one that it cannot cut into registers as scalars.
  double getCarry() const;
  /// The extra instructions to load a register whose cache line was last used
  /// `rowsApart` input rows ago, and so may have left the L1 cache.
  double getReload(double rowsApart) const;
  /// How badly a vector of only some of the channels uses what the cache
  /// fetches: the share of the channels that it skips, times the vectors in a
  /// cache line. It is 0 for a vector of all channels.
  double getLineWaste() const;
  /// The memory slowdown of a loop nest that crosses a whole tile before it
  /// takes the next vector of channels.
  double getTileWalkSlowdown() const;

  const Problem &problem;
  const Schedule &schedule;
  const CostWeights &weights;
  /// `problem.typical`, and its last two axes.
  const Nest &nest;
  const Axis &rows;
  const Axis &columns;

  /// The output columns in a vector.
  double vectorColumns;
  /// The registers that a vector takes.
  double registersPerVector;
  /// The vectors that cover the columns of an output row.
  double rowVectors;
  /// The output rows in a tile.
  double tileRows;

  /// The instructions to load one register of neighbouring inputs.
  double load;
  /// The instructions to apply the prologue to one register.
  double prepare;
  /// The instructions to combine two registers of partial results.
  double combine;
  /// The instructions to shuffle one register of partial results.
  double shuffle;
  /// The instructions to apply the epilogue to one register, and to store it.
  double finish;
};

/// The cycles that `schedule` takes on one core. The estimate is good only for
/// comparing schedules of one op.
double estimateCycles(const Problem &problem, const Schedule &schedule);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_COSTMODEL_H
