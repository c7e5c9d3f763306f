// What the algorithms need from a back end: loops, scratch memory and tables.
//
// An algorithm is written for one line of an array. An engine may do several
// lines at once, in lanes or in threads, or take `span` neighbouring elements
// of one line as a vector.

#ifndef POOL_LIB_CODEGEN_COMMON_SPECTRAL_ENGINE_H
#define POOL_LIB_CODEGEN_COMMON_SPECTRAL_ENGINE_H

#include "Codegen/Common/Spectral/Complex.h"

#include <functional>
#include <memory>

namespace mlir::pool {

/// Scratch memory for one signal.
class Storage {
public:
  virtual ~Storage() = default;
  virtual Complex load(Int index) const = 0;
  /// An imaginary part without a value is not stored.
  virtual void store(Complex value, Int index) const = 0;
};

/// A sequence whose elements are computed where they are used. `at` takes any
/// index of a vector that has a lane inside it; the other lanes are arbitrary.
struct Signal {
  int64_t size = 0;
  std::function<Complex(Int)> at;
  /// Set if `at` only loads from it.
  std::shared_ptr<Storage> storage = nullptr;

  /// Gives up `at`, for a signal that is computed from this one.
  std::function<Complex(Int)> release() { return std::exchange(*this, {}).at; }

  static Signal of(const std::shared_ptr<Storage> &storage, int64_t size) {
    return {size, [storage](Int index) { return storage->load(index); },
            storage};
  }
};

/// The methods take signals by value, and so free their storage as soon as they
/// can.
class Engine {
public:
  Engine(IRBuilder &b, Type element, int64_t span, int64_t maxRadix)
      : b(b), element(element), span(span), maxRadix(maxRadix) {}
  virtual ~Engine() = default;

  /// Runs `body(i, j)` for each `i < outer` and each vector of `j < inner`, in
  /// any order.
  virtual void forEach(int64_t outer, int64_t inner,
                       function_ref<void(Int, Int)> body) = 0;

  /// The forward transform of a smooth length.
  virtual Signal transform(Signal x) {
    return transformInPasses(std::move(x), nullptr);
  }
  /// Stockham's passes, which need a span of 1. The last, if there is one,
  /// writes to any `destination`.
  Signal transformInPasses(Signal x,
                           const std::shared_ptr<Storage> &destination);

  /// A storage that nothing else holds.
  std::shared_ptr<Storage> allocate();
  Signal store(Signal x);

  std::function<Real(Int)> createTable(ArrayRef<double> values);
  Signal createTable(int64_t size,
                     function_ref<std::complex<double>(int64_t)> element);

  /// The index of each lane.
  Int getPlaces(Int index);
  /// Like `x.at`, but the lanes count down. The index may be past the end.
  Complex readBackwards(const Signal &x, Int index);

  IRBuilder &b;
  const Type element;
  const int64_t span;
  /// The complex values that fit in the registers.
  const int64_t maxRadix;

protected:
  virtual std::shared_ptr<Storage> createStorage() = 0;
  virtual std::function<Real(Int)> readTable(Value memref) = 0;

private:
  void emitPass(const Signal &x, int64_t radix, int64_t done,
                const Storage &next);

  SmallVector<std::shared_ptr<Storage>> storages;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_SPECTRAL_ENGINE_H
