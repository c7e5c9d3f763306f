// The thresholds by which the GPU strategies decide whether they suit a
// pooling, and size their blocks. They only affect speed. They are estimates
// from the design of common GPUs, and have not been fitted to measurements.

#ifndef POOL_LIB_CODEGEN_GPU_STRATEGIES_THRESHOLDS_H
#define POOL_LIB_CODEGEN_GPU_STRATEGIES_THRESHOLDS_H

#include <cstdint>

namespace mlir::pool::shader::thresholds {

//===----------------------------------------------------------------------===//
// Which strategy suits a pooling
//===----------------------------------------------------------------------===//

/// Threads. A large GPU needs about this many to hide the latency of memory.
inline constexpr double kThreadsToFillGpu = 1 << 16;

/// Taps in a window. One thread reduces this many faster than several threads
/// could split them and combine their results.
inline constexpr double kMostTapsForThread = 32;

/// Taps in a window. A longer window keeps even a subgroup in a long loop, so
/// it gets a whole workgroup, however many outputs there are.
inline constexpr double kMostTapsForSubgroup = 4096;

/// Windows that read each input. With less overlap and no channels, the threads
/// of neighbouring outputs read addresses too far apart to coalesce.
inline constexpr double kLeastOverlapToCoalesce = 4;

/// Windows that read each input. With less overlap, sharing partial results
/// does not pay for the barrier and the trip through workgroup memory.
inline constexpr double kLeastOverlapForTiles = 16;

/// Rows in a window. A tile saves work by reducing the rows once for all the
/// windows that share a column, which gains little with fewer rows.
inline constexpr int64_t kLeastWindowRowsForTiles = 3;

//===----------------------------------------------------------------------===//
// The block of a single thread
//===----------------------------------------------------------------------===//

/// Outputs in the block. Each takes a register from its first tap to its store.
inline constexpr int64_t kMostThreadOutputs = 32;

/// Input elements that the block reads, over all axes. A driver starts many of
/// their loads at once, and each of those takes a register too. This is
/// as many registers as a thread can have on NVIDIA's GPUs.
inline constexpr double kMostThreadInputs = 255;

/// Output rows. Overlapping windows in one block share their loads, but each
/// further row saves less, and takes as many registers as the first.
inline constexpr int64_t kMostThreadRows = 4;

/// Output columns, where the innermost dimension is the channels. Each column
/// holds a vector of channels, so registers run out sooner than with rows.
inline constexpr int64_t kMostThreadColumns = 2;

//===----------------------------------------------------------------------===//
// A tile in workgroup memory
//===----------------------------------------------------------------------===//

/// Channels. This many f32 fill a 64-byte memory transaction. More would use
/// workgroup memory that is better spent on columns.
inline constexpr int64_t kMostTileChannels = 16;

/// Output columns. At this width, the input columns that two tiles both reduce
/// are already a small share of a tile's work.
inline constexpr int64_t kMostTileColumns = 128;

/// Outputs for each thread. A few spread the cost of the barrier and of
/// locating the tile.
inline constexpr int64_t kTileOutputsPerThread = 4;

//===----------------------------------------------------------------------===//
// Threads that share a window
//===----------------------------------------------------------------------===//

/// Threads. The most common subgroup size. Kernels are correct for any size.
inline constexpr int64_t kTypicalSubgroupSize = 32;

/// Threads in a workgroup, for windows over `kMostTapsForSubgroup`. It is the
/// most that GPUs allow, which makes each thread's loop as short as it can be.
inline constexpr int64_t kThreadsForLongestWindows = 1024;

/// Channels in a workgroup. With one for each thread of a typical subgroup, a
/// subgroup's load is one contiguous range.
inline constexpr int64_t kWorkgroupChannels = 32;

/// Outputs. With fewer, `kWorkgroupChannels` would make too few workgroups to
/// occupy the compute units.
inline constexpr double kFewOutputs = 1024;

/// Channels in a workgroup, below `kFewOutputs` outputs. This makes four times
/// the workgroups, and a load of f32 still fills 32 bytes.
inline constexpr int64_t kWorkgroupChannelsForFewOutputs = 8;

/// Channels in a workgroup, for windows over `kMostTapsForSubgroup`. Fewer
/// channels leave more threads for each window.
inline constexpr int64_t kWorkgroupChannelsForLongestWindows = 4;

} // namespace mlir::pool::shader::thresholds

#endif // POOL_LIB_CODEGEN_GPU_STRATEGIES_THRESHOLDS_H
