// `pool.fourier` on a GPU. The algorithms in Codegen/Common/Spectral are
// written for one line. Each loop that they ask for becomes one launch over all
// lines:
//
//   for each pass of the transform:                         // one launch each
//     for each line, and each butterfly of the pass:        // over all threads
//       load the butterfly's inputs, transform them, and store them
//   for each line, and each output:                         // one more launch
//     scale the element and store it in the op's output
//
// Between launches, the lines are in scratch buffers in device memory.

#include "Codegen/GPU/Strategies/UnscheduledOps.h"

#include "Codegen/Common/Spectral/Algorithms.h"
#include "Codegen/Common/Spectral/Lines.h"
#include "Codegen/GPU/Emit/Indexing.h"
#include "Codegen/GPU/Emit/Limits.h"
#include "Codegen/GPU/Emit/Shader.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::pool::shader {

/// The longest transform. Its tables of constants grow with the length, and are
/// written out in the bundle's manifest.
static constexpr int64_t kMaxGpuLength = 1 << 18;
/// The most complex values that a thread should keep in registers.
static constexpr int64_t kMaxGpuRadix = 8;

namespace {
class GpuEngine : public Engine {
public:
  GpuEngine(IRBuilder &b, FourierOp op, const Lines &input)
      : Engine(b, op.getWorkingType(), /*span=*/1, kMaxGpuRadix),
        scratch{/*memref=*/{}, Packing::Complex, input.outer, getCapacity(op),
                input.inner} {}

  /// The number of floats in each scratch buffer.
  Int getScratchFloats() const {
    return scratch.outer * scratch.length * scratch.inner * 2;
  }

  void forEach(int64_t outer, int64_t inner,
               function_ref<void(Int, Int)> body) override;

  /// Loads the element `index` of the current thread's line of `lines`.
  Complex loadElement(const Lines &lines, Int index);
  /// Stores the element `index` of the current thread's line of `lines`.
  void storeElement(const Lines &lines, Complex value, Int index);

private:
  std::shared_ptr<Storage> createStorage() override;
  std::function<Real(Int)> readTable(Value memref) override;

  /// The shape that all scratch buffers have.
  const Lines scratch;
  /// The kernel that `forEach` is emitting.
  Shader *shader = nullptr;
  /// The current thread's line: its position on the dimensions before and after
  /// the one that is transformed.
  Int before, after;
};

/// A scratch buffer that holds one signal for every line.
struct DeviceStorage : Storage {
  DeviceStorage(GpuEngine &engine, const Lines &lines)
      : engine(engine), lines(lines) {}
  Complex load(Int index) const override {
    return engine.loadElement(lines, index);
  }
  void store(Complex value, Int index) const override {
    engine.storeElement(lines, value, index);
  }

  GpuEngine &engine;
  Lines lines;
};
} // namespace

void GpuEngine::forEach(int64_t outer, int64_t inner,
                        function_ref<void(Int, Int)> body) {
  Extents sizes = {scratch.outer, outer, inner, scratch.inner};
  // The only loop in these kernels is that of a product with a matrix, which is
  // too short to reach any device's limit on loop iterations.
  Shader::launchForEach(b, product(sizes), [&](Shader &launched, Int number) {
    Extents position = delinearize(number, sizes);
    shader = &launched;
    before = position[0];
    after = position[3];
    body(position[1], position[2]);
  });
}

/// The floats that one access moves. Only the two parts of a complex number are
/// sure to be adjacent and aligned.
static int64_t getFloatsPerAccess(const Lines &lines) {
  return lines.packing == Packing::Complex ? 2 : 1;
}

Complex GpuEngine::loadElement(const Lines &lines, Int index) {
  int64_t unit = getFloatsPerAccess(lines);
  DeviceArray array = shader->bind(lines.memref, unit);
  Values parts;
  for (int64_t part = 0; part < lines.getParts(); part += unit)
    parts.append(array.load(lines.getOffset(before, index, after, part)));
  Real re = {&b, castFloat(b, parts[0], element)};
  if (parts.size() == 1)
    return {re, re.like(0)};
  return {re, {&b, castFloat(b, parts[1], element)}};
}

void GpuEngine::storeElement(const Lines &lines, Complex value, Int index) {
  Type type = cast<MemRefType>(lines.memref.getType()).getElementType();
  Real im = value.im.value ? value.im : value.re.like(0);
  Values parts = {castFloat(b, value.re.value, type),
                  castFloat(b, im.value, type)};
  int64_t unit = getFloatsPerAccess(lines);
  DeviceArray array = shader->bind(lines.memref, unit);
  for (int64_t part = 0; part < lines.getParts(); part += unit)
    array.store(ValueRange(parts).slice(part, unit),
                lines.getOffset(before, index, after, part));
}

std::shared_ptr<Storage> GpuEngine::createStorage() {
  Lines lines = scratch;
  lines.memref =
      memref::AllocOp::create(b, MemRefType::get(ShapedType::kDynamic, element),
                              getScratchFloats().get(b));
  return std::make_shared<DeviceStorage>(*this, lines);
}

std::function<Real(Int)> GpuEngine::readTable(Value memref) {
  return [this, memref](Int index) {
    return Real{&b, shader->bind(memref).load(index).front()};
  };
}

LogicalResult emitFourier(IRBuilder &b, FourierOp op) {
  Lines input = Lines::get(b, op, /*isOutput=*/false);
  Lines output = Lines::get(b, op, /*isOutput=*/true);
  GpuEngine engine(b, op, input);
  Evaluator evaluator(op, &b);
  int64_t length = std::max(input.length, output.length);
  Int floats = engine.getScratchFloats();
  if (failed(evaluator.require(
          length <= kMaxGpuLength, "gpu-limit",
          "a transform of at most 2^18 elements on a GPU, found {}",
          {length})) ||
      failed(evaluator.require(
          floats <= kMaxElements, "gpu-limit",
          "at most 2^30 floats of scratch memory on a GPU, found {}", floats)))
    return failure();

  auto loadInput = [&](Int index) { return engine.loadElement(input, index); };
  Signal result = pool::emitFourier(engine, op, {input.getSize(), loadInput});
  engine.forEach(/*outer=*/1, result.size, [&](Int, Int index) {
    engine.storeElement(output, result.at(index), index);
  });
  return success();
}

} // namespace mlir::pool::shader
