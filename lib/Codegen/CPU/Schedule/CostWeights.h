// Every weight of the CPU cost model, with its unit.
//
// `benchmarks/tuning.py --fit` rewrites the values, so that the model ranks the
// schedules of drawn layers as this CPU does. Only their order of magnitude is
// meant to carry over to other CPUs.
//
// The choice between the algorithms of a Fourier transform, which the GPU makes
// too, has its few weights in Codegen/Common/Spectral/Lengths.cpp.
//
// The unit "instructions" means issue slots for vector instructions, and is for
// one register of data unless the weight says otherwise. The unit "factor"
// multiplies the time that streaming the same bytes in order would take.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_COSTWEIGHTS_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_COSTWEIGHTS_H

namespace mlir::pool::cpu {

struct CostWeights {
  //===--------------------------------------------------------------------===//
  // Loads, stores and shuffles
  //===--------------------------------------------------------------------===//

  /// Instructions. A load from one cache line, which often folds into its user.
  double alignedLoad = 0.37;
  /// Instructions. A load that may straddle two cache lines.
  double unalignedLoad = 1.62;
  /// Instructions. The extra cost of a load of fewer channels than a vector
  /// has.
  double partialLoad = 1;
  /// Instructions for each lane. A gather, or the scalar loop in its place.
  double gatherLane = 3;
  /// Instructions. A store, to an output or to scratch memory.
  double store = 2;
  /// Instructions. A shuffle of elements of 32 bits or more.
  double wideShuffle = 2.27;
  /// Instructions. A shuffle of 8-bit or 16-bit elements.
  double narrowShuffle = 2.57;
  /// Multiplies the cost of a shuffle when columns of several channels straddle
  /// registers, so that a result draws on more of them.
  double straddlingShuffleScale = 1.39;
  /// Multiplies the cost of the shuffles with which the rolling strategy picks
  /// strided columns, if those have several channels.
  double stridedChannelsScale = 2.14;
  /// Instructions for each tap and row. Masking the row's first and last
  /// vector.
  double borderMask = 2;
  /// Instructions for each column of the window and each row. Computing masks
  /// from bounds that are known only at run time.
  double runTimeMask = 6;
  /// Instructions for each tap and row. Applying a mask that was computed from
  /// run-time bounds.
  double runTimeMaskUse = 1;
  /// Instructions for each tap and vector. Computing the tap's address and
  /// index, in an op with indices.
  double tapIndex = 1.08;
  /// Instructions for each register of taps. Computing an index and a mask for
  /// each lane, where the lanes are the taps of one window.
  double laneIndices = 5.4;

  //===--------------------------------------------------------------------===//
  // Arithmetic
  //===--------------------------------------------------------------------===//

  /// Instructions. Combining two taps with a combiner that the CPU has.
  double nativeCombine = 1;
  /// Instructions. A float maximum or minimum that must handle NaN and signed
  /// zeros in software, on a CPU with mask registers.
  double maskedFloatExtremum = 1.75;
  /// Instructions. A float maximum or minimum that must handle NaN and signed
  /// zeros in software, on a CPU without mask registers.
  double unmaskedFloatExtremum = 2.25;
  /// Instructions. Combining two taps while tracking which of them wins.
  double combineWithIndex = 3.97;
  /// Instructions. What a step of combining a vector's lanes waits for the step
  /// before, if the lanes have indices.
  double laneStepWithIndex = 15.24;
  /// Instructions. Combining two taps that are packed with their indices.
  double combinePacked = 1.5;
  /// Instructions. Packing a tap with its index, or unpacking a result.
  double indexPacking = 10.29;
  /// Ops. What a power counts as in a prologue or an epilogue.
  double power = 50;
  /// Instructions. Converting a narrow float to or from a comparable type.
  double stateConversion = 2.78;
  /// Instructions. One op of the prologue.
  double prologueOp = 0.93;
  /// Instructions. One op of the epilogue. Many compute the divisor, and are
  /// hoisted out of the loops.
  double epilogueOp = 0.5;

  //===--------------------------------------------------------------------===//
  // Loops and registers
  //===--------------------------------------------------------------------===//

  /// Instructions. The counter and the branch of one loop iteration.
  double loopIteration = 1.85;
  /// Instructions. Computing the bounds of a loop and entering it.
  double loopSetUp = 8;
  /// Instructions. Finding the bounds of one uneven bin, and masking its taps.
  double binBounds = 8;
  /// Instructions. The least that an iteration costs if it must wait for the
  /// accumulator of the previous one.
  double dependentIteration = 15.24;
  /// Moves for each instruction. Register-to-register moves are mostly removed
  /// by renaming.
  double registerMovesPerInstruction = 3;
  /// Instructions. Spilling and reloading a vector that finds no register.
  double spill = 3.24;
  /// Vectors. The masks, constants and temporaries that are live in a loop next
  /// to its partial results.
  double temporaryVectors = 6;

  //===--------------------------------------------------------------------===//
  // Partial results that windows share
  //===--------------------------------------------------------------------===//

  /// Fraction, from 0 to 1. The steps of a reduction across that also run on
  /// the halo, which is the input columns beyond a strip's own. Each step
  /// shortens the halo.
  double haloStepShare = 0.6;
  /// Instructions. Copying the result of one output within scratch memory.
  double pick = 2.5;
  /// Instructions. Finding where one output is picked from, for a whole tile.
  double pickSetUp = 43.2;
  /// Instructions. Finding a slot in a ring buffer and loading from it.
  double ringLoad = 3.24;
  /// Instructions. Loading a partial result back from scratch memory.
  double scratchLoad = 1;
  /// Instructions. The extra cost of keeping a partial result in scratch memory
  /// that is larger than the L1 cache.
  double scratchBeyondL1 = 1.5;

  //===--------------------------------------------------------------------===//
  // Reading an input more than once
  //===--------------------------------------------------------------------===//

  /// Instructions. The extra cost of a load that hits L2 and not L1.
  double reloadFromL2 = 2.31;
  /// Fraction, from 0 to 1. For the separable strategy along the channels: the
  /// part of its loads down the rows that pay `reloadFromL2`, once two input
  /// rows exceed the L1 cache.
  double rowByRowMissShare = 0.5;
  /// Instructions. Reading an input row again that the tile above also read,
  /// when the op fits in the L2 cache.
  double cachedTileOverlap = 2;
  /// Instructions. Reading an input row again that the tile above also read,
  /// when the op does not fit in the L2 cache.
  double uncachedTileOverlap = 12;

  //===--------------------------------------------------------------------===//
  // Caches and memory. `CpuTarget` has the sizes of L1 and L2.
  //===--------------------------------------------------------------------===//

  /// Fraction, from 0 to 1. The part of the L2 cache that an op's buffers can
  /// fill and still stay there.
  double usableL2Share = 0.8;
  /// Bytes. The size of a typical last-level cache.
  double sharedCacheBytes = 24 << 20;
  /// Bytes per cycle. What one core moves to and from its L2 cache.
  double l2Bandwidth = 22.22;
  /// Bytes per cycle. What one core moves to and from main memory.
  double memoryBandwidth = 8;

  //===--------------------------------------------------------------------===//
  // The order in which memory is visited. A stream is a run of rising addresses
  // that the hardware prefetcher follows. For "waste", see `getLineWaste`.
  //===--------------------------------------------------------------------===//

  /// Multiples of the L2 size. Buffers larger than this wait for latency, which
  /// reading several rows side by side hides.
  double latencyBoundL2Multiple = 3;
  /// Factor. Reading several rows side by side, where that hides latency.
  double parallelRowsGain = 0.85;
  /// Factor. Reading several rows side by side, where that hides no latency.
  double parallelRowsLoss = 1.32;
  /// Factor for each unit of waste. A global pooling that crosses the whole
  /// plane for each vector of channels.
  double planeWalkWaste = 0.25;

  /// Columns. The widest strip along the channels that counts as few streams.
  double fewStreamsColumns = 4;
  /// Factor. Walking down a strip along the channels, with few streams.
  double fewStreams = 1.03;
  /// Factor for each unit of waste. What adds to `fewStreams`.
  double fewStreamsWaste = 0.15;
  /// Factor. Walking down a strip along the channels, with many streams.
  double manyStreams = 1.36;
  /// Factor for each unit of waste. What adds to `manyStreams`. Waste over 1
  /// counts squared.
  double manyStreamsWaste = 0.25;

  /// Factor. Crossing a whole tile for each vector of channels.
  double tileWalk = 1.1;
  /// Factor for each unit of waste. What adds to `tileWalk`.
  double tileWalkWaste = 1;

  /// Factor. Walking down with vectors along the columns, over whole rows or
  /// over buffers that stay in the L2 cache.
  double wholeRows = 0.85;
  /// Factor. Walking down parts of rows that the prefetcher can follow.
  double partialRows = 1.1;
  /// Factor. The same, if the buffers are so large that they wait for latency.
  double latencyBoundPartialRows = 1.5;
  /// Bytes. Rows up to this long lie so close together that they are one
  /// stream.
  double shortRowBytes = 128;
  /// Rows. The most streams that the prefetcher follows at a time.
  double followedRows = 32;
  /// Factor. What adds to 1 for a strip of one cache line in a tile of more
  /// than `followedRows` rows. It falls with the square of the strip's width.
  double unfollowedRows = 6;
  /// Bytes. Rows from this length on have few neighbours in their page.
  double longRowBytes = 2048;
  /// Factor. What takes the place of `unfollowedRows` for long rows.
  double unfollowedLongRows = 24;

  //===--------------------------------------------------------------------===//
  // From instructions and bytes to cycles
  //===--------------------------------------------------------------------===//

  /// Cycles for each instruction, in a loop nest that computes while it reads.
  double overlappedCyclesPerInstruction = 0.58;
  /// Cycles for each instruction, in a loop nest that alternates between
  /// reading the input and working in scratch memory.
  double alternatingCyclesPerInstruction = 0.82;
  /// Fraction, from 0 to 1. The memory time that an alternating loop nest does
  /// not hide behind its instructions.
  double alternatingMemoryShare = 0.9;
  /// Multiplies the cycles of a schedule that takes long to compile.
  double longCompileScale = 10;
  /// Fraction, from 0 to 1. A wider or more unrolled schedule has more code, so
  /// it must take less than this share of an earlier candidate's time to win.
  double clearlyFasterShare = 0.99;

  //===--------------------------------------------------------------------===//
  // Fourier transforms, whose unit of time is one transform in the L1 cache
  //===--------------------------------------------------------------------===//

  /// Multiples of the L1 size. A working set up to this runs at L1 speed.
  double transformL1Multiple = 1.1;
  /// Transforms. The time of one whose working set fits in half of L2.
  double transformInL2 = 1.4;
  /// Transforms. The time of one whose working set exceeds half of L2.
  double transformBeyondL2 = 3;
  /// Transforms. The time of one that is done as a matrix, with the twiddle
  /// factors and the transposition between its two steps.
  double transformAsMatrix = 1.1;
};

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_COSTWEIGHTS_H
