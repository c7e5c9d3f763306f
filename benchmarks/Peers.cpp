// The contenders that have no Python interface: oneDNN and the memory floor.

#include <oneapi/dnnl/dnnl.hpp>

#include <algorithm>
#include <cstdint>
#include <unordered_map>

using dnnl::memory;

namespace {
struct Pooling {
  dnnl::engine engine{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream{engine};
  dnnl::pooling_forward primitive;
  std::unordered_map<int, memory> arguments;
};
} // namespace

extern "C" {

/// `sizes` holds the input's and the output's shape as (N, C, spatial...), then
/// the kernel, the stride, the low and the high pads, and the gaps between
/// taps. `algorithm` and `type` are oneDNN's numbers. Returns null if oneDNN
/// has no such pooling.
void *createPooling(int algorithm, int type, bool channelsLast,
                    bool keepsIndices, int axes, const int64_t *sizes,
                    void *input, void *output) try {
  auto take = [&](int count) {
    sizes += count;
    return memory::dims(sizes - count, sizes);
  };
  using Tag = memory::format_tag;
  constexpr Tag kTags[2][3] = {{Tag::ncw, Tag::nchw, Tag::ncdhw},
                               {Tag::nwc, Tag::nhwc, Tag::ndhwc}};
  auto describe = [&] {
    return memory::desc(take(axes + 2), static_cast<memory::data_type>(type),
                        kTags[channelsLast][axes - 1]);
  };
  memory::desc source = describe();
  memory::desc destination = describe();
  memory::dims kernel = take(axes);
  memory::dims stride = take(axes);
  memory::dims low = take(axes);
  memory::dims high = take(axes);
  memory::dims gaps = take(axes);

  auto pooling = std::make_unique<Pooling>();
  dnnl::pooling_forward::primitive_desc description(
      pooling->engine,
      keepsIndices ? dnnl::prop_kind::forward_training
                   : dnnl::prop_kind::forward_inference,
      static_cast<dnnl::algorithm>(algorithm), source, destination, stride,
      kernel, gaps, low, high);
  pooling->primitive = dnnl::pooling_forward(description);
  pooling->arguments = {
      {DNNL_ARG_SRC, memory(source, pooling->engine, input)},
      {DNNL_ARG_DST, memory(destination, pooling->engine, output)}};
  if (keepsIndices)
    pooling->arguments[DNNL_ARG_WORKSPACE] =
        memory(description.workspace_desc(), pooling->engine);
  return pooling.release();
} catch (const dnnl::error &) {
  return nullptr;
}

void runPooling(void *handle) {
  auto *pooling = static_cast<Pooling *>(handle);
  pooling->primitive.execute(pooling->stream, pooling->arguments);
  pooling->stream.wait();
}

void destroyPooling(void *handle) { delete static_cast<Pooling *>(handle); }

/// Reads each input word once and writes each output word once, in step.
void moveData(const uint64_t *input, int64_t inputWords, uint64_t *output,
              int64_t outputWords) {
  int64_t steps =
      std::max<int64_t>(std::min(inputWords / 512, outputWords / 64), 1);
  int64_t inputStep = inputWords / steps / 64 * 64;
  int64_t outputStep = outputWords / steps / 32 * 32;
  auto move = [&](int64_t step, int64_t inputCount, int64_t outputCount) {
    uint64_t seen = 0;
    for (int64_t i = 0; i < inputCount; ++i)
      seen |= input[step * inputStep + i];
    std::fill_n(output + step * outputStep, outputCount, seen);
  };
#pragma omp parallel for if (inputWords > 8192)
  for (int64_t step = 0; step < steps - 1; ++step)
    move(step, inputStep, outputStep);
  move(steps - 1, inputWords - (steps - 1) * inputStep,
       outputWords - (steps - 1) * outputStep);
}
}
