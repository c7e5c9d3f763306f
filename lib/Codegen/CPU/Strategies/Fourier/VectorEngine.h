// The CPU's implementations of `Engine`, which gives the Fourier algorithms
// their loops, scratch memory and tables. Their values are vectors.

#ifndef POOL_LIB_CODEGEN_CPU_STRATEGIES_FOURIER_VECTORENGINE_H
#define POOL_LIB_CODEGEN_CPU_STRATEGIES_FOURIER_VECTORENGINE_H

#include "Codegen/CPU/Emit/Buffer.h"
#include "Codegen/Common/Spectral/Engine.h"
#include "Codegen/Common/Spectral/Lines.h"

namespace mlir::pool::cpu {

/// What the lanes of an engine's vectors hold, and the size of its storages. A
/// storage is the scratch memory for one signal.
struct VectorLayout {
  int64_t lanes;
  /// Whether a vector holds neighbours in one line, and not one element of
  /// several lines.
  bool isAlongLine;
  /// The complex elements of each line that a storage has room for.
  int64_t capacity;

  /// The floats that the real parts take, or the imaginary parts, in a storage
  /// with `isAlongLine`. That includes a vector of slack at each end.
  int64_t getPartFloats() const;
  /// The floats that a whole storage takes.
  int64_t getStorageFloats() const;
};

/// A task's scratch memory, and how many of its floats belong to storages.
struct Arena {
  const Buffer &memory;
  int64_t used = 0;
};

/// An engine that runs on one thread, with its storages in an arena.
class VectorEngine : public Engine {
public:
  VectorEngine(IRBuilder &b, const CpuTarget &target, VectorLayout layout,
               Arena &arena);

  void forEach(int64_t outer, int64_t inner,
               function_ref<void(Int, Int)> body) override;

  const CpuTarget &target;
  const VectorLayout layout;

protected:
  std::shared_ptr<Storage> createStorage() override;
  std::function<Real(Int)> readTable(Value memref) override;

private:
  Arena &arena;
};

/// A way to view a line as a matrix with at least `lanes` rows and columns.
struct MatrixSplit {
  int64_t rows, columns;
  /// The lanes that are computed for each one that is needed. It is over 1 if
  /// the rows or the columns are no multiple of the lanes.
  double waste;

  /// The best split of a line of `length`, if it has any.
  static std::optional<MatrixSplit> choose(int64_t length, int64_t lanes);
};

/// An engine whose vectors lie along one line. It uses the four-step algorithm:
/// view the line as a matrix, transform the columns, multiply by the twiddle
/// factors and transpose, and transform the columns again.
class AlongLineEngine : public VectorEngine {
public:
  AlongLineEngine(IRBuilder &b, const CpuTarget &target, VectorLayout layout,
                  VectorLayout columns, Arena &arena)
      : VectorEngine(b, target, layout, arena),
        columns(b, target, columns, arena) {}

  Signal transform(Signal x) override;

private:
  VectorEngine columns;
};

/// Transposes the square matrix whose rows are `vectors`, in place.
void transpose(IRBuilder &b, MutableArrayRef<Value> vectors);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_STRATEGIES_FOURIER_VECTORENGINE_H
