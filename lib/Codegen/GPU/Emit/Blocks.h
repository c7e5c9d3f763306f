// Positions in the output of a pooling, and the blocks that a schedule cuts
// that output into.

#ifndef POOL_LIB_CODEGEN_GPU_EMIT_BLOCKS_H
#define POOL_LIB_CODEGEN_GPU_EMIT_BLOCKS_H

#include "Codegen/Common/Nest.h"
#include "Codegen/GPU/Schedule/Schedule.h"

namespace mlir::pool::shader {

/// The position of one output element.
struct Position {
  /// The index on each axis of the nest, and then the channel.
  Extents indices;

  /// Only for a nest that has outer axes.
  Int &depth() { return indices.end()[-4]; }
  Int &row() { return indices.end()[-3]; }
  Int &column() { return indices.end()[-2]; }
  Int &channel() { return indices.back(); }
  Int row() const { return indices.end()[-3]; }
  Int column() const { return indices.end()[-2]; }
  Int channel() const { return indices.back(); }
};

/// The sizes of the output, in the order of `Position::indices`.
Extents getOutputSizes(const Nest &nest);

/// Whether it is known that no block of `size` outputs leaves the input on
/// `axis` at `distance` from its first tap. A tap there needs no test and no
/// clamp.
bool isInsideInEveryBlock(const Axis &axis, int64_t size, Int distance);

/// One output of a block.
struct BlockOutput {
  Position position;
  /// False where the block reaches past the end of the output.
  Bool exists;
};

/// Blocks are numbered in row-major order, and so are the outputs in a block. A
/// block has a size of 1 on all outer axes but the last.
class Blocks {
public:
  Blocks(const Nest &nest, const Schedule &schedule);

  Extents countOnEachAxis() const;
  /// The number of blocks that cover the output.
  Int count() const { return product(countOnEachAxis()); }
  /// The position of the first output of the block `number`.
  Position getOrigin(Int number) const;
  /// The output `number` of the block that starts at `origin`.
  BlockOutput getOutput(const Position &origin, Int number) const;
  /// The output at a depth, a row, a column and a channel of that block.
  BlockOutput getOutputAt(const Position &origin,
                          std::array<Int, 4> place) const;

private:
  Extents outputSizes;
  Extents blockSizes;
};

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_EMIT_BLOCKS_H
