// Sends elements to their indices, or fetches them from there.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_OPS_SCATTER_H
#define POOL_LIB_REFERENCE_INTERPRETER_OPS_SCATTER_H

#include "Reference/Interpreter/Frame.h"

namespace mlir::pool::interpreter {

/// `indices` hold row-major positions in the planes of another array, which
/// span `dims`. An index outside its plane names no element.
struct PlaneIndices {
  View indices;
  Indices dims;
};

/// Zeroes `output`, then writes each element of `input` at its index.
void scatter(Frame &frame, const PlaneIndices &places, const View &input,
             const View &output);
/// Like `scatter`, but adds up the floats that have the same index.
void scatterAdd(Frame &frame, const PlaneIndices &places, const View &input,
                const View &output);
/// Gives each element of `output` the one of `input` at its index, or 0.
void gather(Frame &frame, const PlaneIndices &places, const View &input,
            const View &output);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_OPS_SCATTER_H
