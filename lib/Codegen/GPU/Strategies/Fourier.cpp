// Each pass is a launch over all lines, with a thread for each butterfly.
// Signals stay in device memory between the launches.

#include "Codegen/GPU/Strategies/OtherOps.h"

#include "Codegen/Common/Spectral/Algorithms.h"
#include "Codegen/Common/Spectral/Lines.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::pool::shader {

/// The tables travel in the manifest.
static constexpr int64_t kMaxGpuLength = 1 << 18;
static constexpr int64_t kMaxGpuRadix = 8;

namespace {
class GpuEngine : public Engine {
public:
  GpuEngine(IRBuilder &b, FourierOp op, const Lines &input)
      : Engine(b, op.getWorkingType(), /*span=*/1, kMaxGpuRadix),
        scratch{
            {}, Packing::Complex, input.outer, getCapacity(op), input.inner} {}

  Int getScratchFloats() const {
    return scratch.outer * scratch.length * scratch.inner * 2;
  }

  void forEach(int64_t outer, int64_t inner,
               function_ref<void(Int, Int)> body) override {
    Extents sizes = {scratch.outer, outer, inner, scratch.inner};
    // The one loop, of a product with a matrix, is short enough for any device.
    Shader::launchForEach(b, product(sizes), kDefaultThreads, /*loopSteps=*/0,
                          [&](Shader &launched, Int number) {
                            Extents position = delinearize(number, sizes);
                            shader = &launched;
                            before = position[0];
                            after = position[3];
                            body(position[1], position[2]);
                          });
  }

  /// Element `index` of the thread's line.
  Complex load(const Lines &lines, Int index) {
    Values parts;
    int64_t unit = lines.packing == Packing::Complex ? 2 : 1;
    for (int64_t part = 0; part < lines.getParts(); part += unit)
      parts.append(shader->bind(lines.memref, unit)
                       .load(lines.getOffset(before, index, after, part)));
    Real re = {&b, castFloat(b, parts[0], element)};
    return {re, parts.size() == 1 ? re.like(0)
                                  : Real{&b, castFloat(b, parts[1], element)}};
  }

  void write(const Lines &lines, Complex value, Int index) {
    Type type = cast<MemRefType>(lines.memref.getType()).getElementType();
    Values parts = {
        castFloat(b, value.re.value, type),
        castFloat(b, (value.im.value ? value.im : value.re.like(0)).value,
                  type)};
    int64_t unit = lines.packing == Packing::Complex ? 2 : 1;
    for (int64_t part = 0; part < lines.getParts(); part += unit)
      shader->bind(lines.memref, unit)
          .store(ValueRange(parts).slice(part, unit),
                 lines.getOffset(before, index, after, part));
  }

private:
  struct DeviceStorage : Storage {
    DeviceStorage(GpuEngine &engine, const Lines &lines)
        : engine(engine), lines(lines) {}
    Complex load(Int index) const override { return engine.load(lines, index); }
    void store(Complex value, Int index) const override {
      engine.write(lines, value, index);
    }

    GpuEngine &engine;
    Lines lines;
  };

  std::shared_ptr<Storage> createStorage() override {
    scratch.memref = memref::AllocOp::create(
        b, MemRefType::get(ShapedType::kDynamic, element),
        getScratchFloats().get(b));
    return std::make_shared<DeviceStorage>(*this, scratch);
  }

  std::function<Real(Int)> readTable(Value memref) override {
    return [this, memref](Int index) {
      return Real{&b, shader->bind(memref).load(index).front()};
    };
  }

  Lines scratch;
  /// The current launch, and the line of its thread.
  Shader *shader = nullptr;
  Int before, after;
};
} // namespace

LogicalResult emitFourier(IRBuilder &b, FourierOp op) {
  Lines input = Lines::get(b, op, /*isOutput=*/false),
        output = Lines::get(b, op, /*isOutput=*/true);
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
  Signal result = pool::emitFourier(
      engine, op,
      {input.getSize(), [&](Int index) { return engine.load(input, index); }});
  engine.forEach(1, result.size, [&](Int, Int index) {
    engine.write(output, result.at(index), index);
  });
  return success();
}

} // namespace mlir::pool::shader
