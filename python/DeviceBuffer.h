// Memory on a Vulkan device, which `DeviceArray` in _device.py gives a shape.

#ifndef POOL_PYTHON_DEVICEBUFFER_H
#define POOL_PYTHON_DEVICEBUFFER_H

#include "Errors.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

class DeviceBuffer {
public:
  DeviceBuffer(const std::string &target, size_t bytes) {
    PoolVulkanBuffer *made = nullptr;
    checkWithoutGil(
        [&] { return poolDeviceCreateBuffer(target.c_str(), bytes, &made); });
    handle = {made, poolDeviceDestroyBuffer};
  }

  void write(const nb::ndarray<const uint8_t, nb::c_contig> &bytes) const {
    checkWithoutGil([&, keepAlive = handle] {
      return poolDeviceWriteBuffer(keepAlive.get(), bytes.data(), bytes.size());
    });
  }

  void read(const nb::ndarray<uint8_t, nb::c_contig> &bytes) const {
    checkWithoutGil([&, keepAlive = handle] {
      return poolDeviceReadBuffer(keepAlive.get(), bytes.data(), bytes.size());
    });
  }

  std::shared_ptr<PoolVulkanBuffer> handle;
};

inline void bindDeviceBuffer(nb::module_ &module) {
  nb::class_<DeviceBuffer>(module, "DeviceBuffer")
      .def(nb::init<const std::string &, size_t>())
      .def("write", &DeviceBuffer::write)
      .def("read", &DeviceBuffer::read);
  module.def("finish_devices",
             [] { checkWithoutGil([] { return poolDeviceFinish(); }); });
  module.def("get_device_number", [](const std::string &target) {
    int number = 0;
    checkWithoutGil(
        [&] { return poolDeviceGetNumber(target.c_str(), &number); });
    return number;
  });
  module.def("get_device_counts", [](const std::string &target) {
    PoolVulkanCounts counts;
    checkWithoutGil(
        [&] { return poolDeviceGetCounts(target.c_str(), &counts); });
    return nb::make_tuple(counts.allocations, counts.waits);
  });
}

#endif // POOL_PYTHON_DEVICEBUFFER_H
