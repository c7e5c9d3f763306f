// The engines of the CPU, whose values are vectors.

#ifndef POOL_LIB_CODEGEN_CPU_STRATEGIES_FOURIER_VECTORENGINE_H
#define POOL_LIB_CODEGEN_CPU_STRATEGIES_FOURIER_VECTORENGINE_H

#include "Codegen/CPU/Emit/Buffer.h"
#include "Codegen/Common/Spectral/Engine.h"
#include "Codegen/Common/Spectral/Lines.h"

namespace mlir::pool {

/// How vectors lie, and the scratch memory that they take.
struct VectorLayout {
  int64_t lanes;
  /// Whether a vector holds neighbours in one line, and not one element of
  /// several lines.
  bool isAlong;
  /// The elements in a storage.
  int64_t capacity;

  /// The floats of one part in a storage whose vectors lie along it.
  int64_t getPartFloats() const;
  int64_t getStorageFloats() const;
};

/// Scratch memory, and the floats of it that have been given out.
struct Arena {
  const Buffer &memory;
  int64_t used = 0;
};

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

/// A line as a matrix of at least `lanes` rows and columns.
struct Split {
  int64_t rows, columns;
  /// The lanes that are computed for each one that is needed.
  double waste;

  /// The best one, if there is any.
  static std::optional<Split> choose(int64_t length, int64_t lanes);
};

/// Lays its vectors along one line. Transforms the columns of its matrix,
/// rotates and transposes that, and transforms the columns again.
class AlongEngine : public VectorEngine {
public:
  AlongEngine(IRBuilder &b, const CpuTarget &target, VectorLayout layout,
              VectorLayout columns, Arena &arena)
      : VectorEngine(b, target, layout, arena),
        columns(b, target, columns, arena) {}

  Signal transform(Signal x) override;

private:
  VectorEngine columns;
};

/// Transposes as many vectors as each has lanes.
void transpose(IRBuilder &b, MutableArrayRef<Value> vectors);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_STRATEGIES_FOURIER_VECTORENGINE_H
