// Binds the C API of pool-c/Pool.h for Python. Arrays arrive through the buffer
// protocol. That cannot name bf16 or fp8, so element types are checked by the
// Python code that calls this.

#include "DeviceBuffer.h"
#include "Errors.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <optional>
#include <utility>

#include <algorithm>

static_assert(sizeof(Py_ssize_t) == sizeof(int64_t));

/// `poolFunctionGetArgumentType` or `poolFunctionGetResultType`.
using GetType = PoolKind (*)(const PoolFunction *, size_t, PoolArray *);

/// The `dtype` of `array`, or null if it has none. Reading it may run Python
/// code, since it may be a property.
static nb::object getDtype(nb::handle array) {
  static PyObject *const name = PyUnicode_InternFromString("dtype");
  return nb::steal(gil::callPython([&] {
    PyObject *dtype = PyObject_GetAttr(array.ptr(), name);
    if (!dtype)
      PyErr_Clear();
    return dtype;
  }));
}

static bool isListOrTuple(nb::handle object) {
  return PyList_CheckExact(object.ptr()) || PyTuple_CheckExact(object.ptr());
}

namespace {

/// The memory of a list of objects, held for as long as this lives.
class Arrays {
public:
  Arrays() = default;
  Arrays(const Arrays &) = delete;
  Arrays &operator=(const Arrays &) = delete;
  ~Arrays() {
    for (Py_buffer &view : views)
      PyBuffer_Release(&view);
  }

  /// Views `objects` as the `count` arguments or results of `function`.
  template <typename Objects>
  void hold(const Objects &objects, const PoolFunction *function,
            GetType getType, size_t count) {
    if (objects.size() != count)
      throw nb::type_error("the wrong number of arrays");
    views.resize(count);
    arrays.resize(count);
    for (size_t i = 0; i < count; ++i) {
      PoolKind kind = getType(function, i, &arrays[i]);
      if (kind == PoolKindShape && isListOrTuple(objects[i])) {
        holdExtents(i, objects[i]);
        continue;
      }
      if (PyTuple_CheckExact(objects[i].ptr()) && !buffers.empty()) {
        holdOnDevice(i, objects[i]);
        continue;
      }
      bool isWritten =
          kind == PoolKindMemRef || getType == poolFunctionGetResultType;
      if (PyObject_GetBuffer(objects[i].ptr(), &views[i],
                             PyBUF_ND | (isWritten ? PyBUF_WRITABLE : 0)) != 0)
        throw nb::python_error();
      arrays[i].data = views[i].buf;
      arrays[i].rank = views[i].ndim;
      arrays[i].sizes = reinterpret_cast<const int64_t *>(views[i].shape);
    }
  }

  /// Like `hold`, but an object may also be a tuple of a `DeviceBuffer` and its
  /// sizes.
  std::vector<PoolVulkanArray> holdAnywhere(const nb::list &objects,
                                            const PoolFunction *function,
                                            GetType getType, size_t count) {
    buffers.resize(count);
    deviceSizes.resize(count);
    hold(objects, function, getType, count);
    std::vector<PoolVulkanArray> all(count);
    for (size_t i = 0; i < count; ++i)
      all[i] = {arrays[i], buffers[i].get()};
    return all;
  }

  std::vector<PoolArray> arrays;

private:
  /// `list` must hold as many plain integers as the argument `i` takes.
  void holdExtents(size_t i, nb::handle list) {
    std::vector<int64_t> &held = extents.emplace_back();
    if (!nb::try_cast(list, held, /*convert=*/false) ||
        static_cast<int64_t>(held.size()) != arrays[i].sizes[0]) {
      PyErr_SetString(PyExc_TypeError, "expected the extents of a shape");
      throw nb::python_error();
    }
    arrays[i].data = held.data();
  }

  void holdOnDevice(size_t i, nb::handle pair) {
    buffers[i] = nb::cast<const DeviceBuffer &>(pair[0]).handle;
    deviceSizes[i] = nb::cast<std::vector<int64_t>>(pair[1]);
    arrays[i].rank = static_cast<int64_t>(deviceSizes[i].size());
    arrays[i].sizes = deviceSizes[i].data();
  }

  /// Both are empty unless arrays may be on a device.
  std::vector<std::shared_ptr<PoolVulkanBuffer>> buffers;
  std::vector<std::vector<int64_t>> deviceSizes;
  std::vector<std::vector<int64_t>> extents;
  std::vector<Py_buffer> views;
};

struct Function {
  std::shared_ptr<PoolModule> module;
  const PoolFunction *handle;
  bool isOnDevice;

  size_t getNumArguments() const { return poolFunctionGetNumArguments(handle); }
  size_t getNumResults() const { return poolFunctionGetNumResults(handle); }

  /// The kind, the element type and the sizes of each argument or result.
  nb::list describe(GetType getType, size_t count) const {
    static constexpr const char *kKinds[] = {"tensor", "memref", "scalar",
                                             "shape"};
    nb::list types;
    for (size_t i = 0; i < count; ++i) {
      PoolArray type;
      PoolKind kind = getType(handle, i, &type);
      types.append(
          nb::make_tuple(kKinds[kind], type.elementType,
                         std::vector(type.sizes, type.sizes + type.rank)));
    }
    return types;
  }

  /// Room for the sizes of all results.
  std::vector<int64_t> makeResultSizes() const {
    std::vector<int64_t> sizes;
    for (size_t i = 0; i < getNumResults(); ++i) {
      PoolArray type;
      poolFunctionGetResultType(handle, i, &type);
      sizes.resize(sizes.size() + type.rank);
    }
    return sizes;
  }

  std::vector<int64_t> getResultSizes(const nb::list &arguments) const {
    Arrays inputs;
    inputs.hold(arguments, handle, poolFunctionGetArgumentType,
                getNumArguments());
    std::vector<int64_t> sizes = makeResultSizes();
    checkWithoutGil([&, keepAlive = module] {
      return poolFunctionGetResultSizes(handle, inputs.arrays.data(),
                                        inputs.arrays.size(), sizes.data());
    });
    return sizes;
  }

  std::vector<int64_t> getResultSizesOnDevice(const nb::list &arguments) const {
    Arrays held;
    std::vector<PoolVulkanArray> inputs = held.holdAnywhere(
        arguments, handle, poolFunctionGetArgumentType, getNumArguments());
    std::vector<int64_t> sizes = makeResultSizes();
    checkWithoutGil([&, keepAlive = module] {
      return poolFunctionGetResultSizesOnDevice(handle, inputs.data(),
                                                inputs.size(), sizes.data());
    });
    return sizes;
  }

  void enqueue(const nb::list &arguments, const nb::list &results) const {
    Arrays heldInputs, heldOutputs;
    std::vector<PoolVulkanArray> inputs = heldInputs.holdAnywhere(
        arguments, handle, poolFunctionGetArgumentType, getNumArguments());
    std::vector<PoolVulkanArray> outputs = heldOutputs.holdAnywhere(
        results, handle, poolFunctionGetResultType, getNumResults());
    checkWithoutGil([&, keepAlive = module] {
      return poolFunctionEnqueue(handle, inputs.data(), inputs.size(),
                                 outputs.data(), outputs.size());
    });
  }

  /// The fast path of a call, for arrays that the kernel can use as they are.
  /// If an array lacks its type in `dtypes`, or anything else goes wrong, this
  /// raises nothing and returns false. The caller then converts the arrays and
  /// calls `run`. The type of a shape is None.
  bool tryRun(const nb::tuple &arguments, const nb::tuple &results,
              const nb::tuple &dtypes) const try {
    // On a GPU, a failure here followed by a successful `run` would hide from
    // the user that the device was lost.
    if (isOnDevice || arguments.size() != getNumArguments() ||
        results.size() != getNumResults())
      return false;
    size_t position = 0;
    for (const nb::tuple *arrays : {&arguments, &results})
      for (nb::handle array : *arrays)
        if (nb::handle dtype = dtypes[position++];
            dtype.is_none() ? !isListOrTuple(array)
                            : !getDtype(array).is(dtype))
          return false;
    run(arguments, results);
    return true;
  } catch (const nb::python_error &) {
    return false;
  }

  template <typename Objects>
  void run(const Objects &arguments, const Objects &results) const {
    Arrays inputs, outputs;
    inputs.hold(arguments, handle, poolFunctionGetArgumentType,
                getNumArguments());
    outputs.hold(results, handle, poolFunctionGetResultType, getNumResults());
    checkWithoutGil([&, keepAlive = module] {
      return poolFunctionRun(handle, inputs.arrays.data(), inputs.arrays.size(),
                             outputs.arrays.data(), outputs.arrays.size());
    });
  }

  /// Runs a function whose arrays all have static sizes. `addresses` has those
  /// of the arguments and then of the results, for which the caller vouches.
  void runAt(const std::vector<uintptr_t> &addresses) const {
    size_t count = getNumArguments();
    if (addresses.size() != count + getNumResults())
      throw nb::type_error("the wrong number of arrays");
    std::vector<PoolArray> arrays(addresses.size());
    for (size_t i = 0; i < arrays.size(); ++i) {
      if (i < count)
        poolFunctionGetArgumentType(handle, i, &arrays[i]);
      else
        poolFunctionGetResultType(handle, i - count, &arrays[i]);
      // NOLINTNEXTLINE(performance-no-int-to-ptr): PyTorch gives it as a number.
      arrays[i].data = reinterpret_cast<void *>(addresses[i]);
    }
    checkWithoutGil([&, keepAlive = module] {
      return poolFunctionRun(handle, arrays.data(), count,
                             arrays.data() + count, arrays.size() - count);
    });
  }

  /// Returns a verdict for each result and then for each memref argument. Any
  /// further entries of the list are unused.
  nb::list judge(bool isGpu, const nb::list &arguments,
                 const nb::list &argumentsAfter,
                 const nb::list &results) const {
    Arrays before, after, found;
    size_t count = getNumArguments();
    before.hold(arguments, handle, poolFunctionGetArgumentType, count);
    after.hold(argumentsAfter, handle, poolFunctionGetArgumentType, count);
    found.hold(results, handle, poolFunctionGetResultType, getNumResults());
    std::vector<PoolVerdict> verdicts(getNumResults() + count);
    checkWithoutGil([&, keepAlive = module] {
      return poolFunctionJudge(handle, isGpu, before.arrays.data(),
                               after.arrays.data(), count, found.arrays.data(),
                               found.arrays.size(), verdicts.data());
    });
    nb::list list;
    for (const PoolVerdict &v : verdicts)
      list.append(nb::make_tuple(v.unequal, v.wrong, v.unbounded, v.tolerance,
                                 v.firstWrong, decode(v.expected)));
    return list;
  }
};

} // namespace

/// Takes ownership of `made`.
static std::vector<Function> listFunctions(PoolModule *made,
                                           const std::string &target) {
  std::shared_ptr<PoolModule> module(made, poolModuleDestroy);
  std::vector<Function> functions;
  while (const PoolFunction *handle =
             poolModuleGetFunction(made, functions.size()))
    functions.push_back({module, handle, target.rfind("vulkan", 0) == 0});
  return functions;
}

/// Returns no functions if the cache on disk lacks the module.
static std::vector<Function> loadCached(const nb::bytes &source,
                                        const nb::bytes &name,
                                        const std::string &target) {
  PoolModule *made = gil::callWithout(
      [&, text = source.c_str(), size = source.size(), path = name.c_str()] {
        return poolModuleLoadCached(text, size, path, target.c_str());
      });
  return made ? listFunctions(made, target) : std::vector<Function>();
}

static std::vector<Function> compile(const nb::bytes &source,
                                     const nb::bytes &name,
                                     const std::string &target,
                                     const std::string &isa) {
  PoolModule *made = nullptr;
  checkWithoutGil(
      [&, text = source.c_str(), size = source.size(), path = name.c_str()] {
        return poolModuleCompile(text, size, path, target.c_str(), isa.c_str(),
                                 &made);
      });
  return listFunctions(made, target);
}

/// Calls a function of the C API that passes text to a callback, and returns
/// that.
template <typename... Parameters, typename... Arguments>
static nb::bytes receiveText(PoolError *(*function)(Parameters...),
                             Arguments... arguments) {
  std::string received;
  auto receive = [](const char *text, size_t size, void *string) {
    static_cast<std::string *>(string)->assign(text, size);
  };
  checkWithoutGil([&] { return function(arguments..., receive, &received); });
  return nb::bytes(received.data(), received.size());
}

static nb::str lowerOnnxOps(const std::string &source) {
  nb::bytes lowered =
      receiveText(poolLowerOnnxOps, source.data(), source.size());
  return nb::str(lowered.c_str(), lowered.size());
}

static nb::bytes listSchedules(const nb::bytes &source,
                               const std::string &entry,
                               const std::string &target) {
  return receiveText(poolListSchedules, source.c_str(), source.size(),
                     entry.c_str(), target.c_str());
}

static nb::bytes applySchedules(const nb::bytes &source,
                                const std::vector<std::string> &schedules) {
  std::vector<const char *> texts(schedules.size());
  std::transform(schedules.begin(), schedules.end(), texts.begin(),
                 [](const std::string &text) { return text.c_str(); });
  return receiveText(poolApplySchedules, source.c_str(), source.size(),
                     texts.data(), texts.size());
}

/// NumPy refuses a DLPack tensor of bf16 or fp8. If the type code in `capsule`,
/// which nothing has consumed yet, is a key of `types`, this changes it to that
/// of unsigned integers and returns the key's value. Otherwise it returns None.
static nb::object relabelAsUnsigned(const nb::capsule &capsule,
                                    const nb::dict &types) {
  struct Versioned {
    uint32_t major, minor;
    void *context, *deleter;
    uint64_t flags;
    nb::dlpack::dltensor tensor;
  };
  nb::dlpack::dltensor *tensor = nullptr;
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor")) {
    tensor = static_cast<nb::dlpack::dltensor *>(capsule.data());
  } else if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned")) {
    auto *versioned = static_cast<Versioned *>(capsule.data());
    tensor = versioned->major == 1 ? &versioned->tensor : nullptr;
  }
  if (!tensor || !types.contains(tensor->dtype.code))
    return nb::none();
  constexpr auto kUnsigned = static_cast<uint8_t>(nb::dlpack::dtype_code::UInt);
  return types[nb::int_(std::exchange(tensor->dtype.code, kUnsigned))];
}

/// Makes `value` usable as a cache key, by turning its lists into tuples. Gives
/// nothing if it holds an object that could equal one with another meaning. A
/// float is such an object: 2.0 equals 2, but is not a valid kernel size.
static std::optional<nb::object> freeze(nb::handle value, int depth = 0) {
  PyObject *raw = value.ptr();
  if (PyLong_CheckExact(raw) || PyBool_Check(raw) || value.is_none() ||
      PyUnicode_CheckExact(raw) || PyBytes_CheckExact(raw))
    return nb::borrow(value);
  if ((!PyTuple_CheckExact(raw) && !PyList_CheckExact(raw)) || depth > 3)
    return std::nullopt;
  nb::tuple items(value);
  auto size = static_cast<Py_ssize_t>(items.size());
  nb::object frozen = nb::steal(PyTuple_New(size));
  if (!frozen.is_valid())
    throw nb::python_error();
  for (Py_ssize_t i = 0; i < size; ++i) {
    std::optional<nb::object> item = freeze(items[i], depth + 1);
    if (!item)
      return std::nullopt;
    PyTuple_SetItem(frozen.ptr(), i, item->release().ptr());
  }
  return frozen;
}

/// A `PoolParallelFor` on PyTorch's threads. `pool` is the address of
/// `torch_parallel_for`, a function of PyTorch's stable C interface.
static void runOnTorchThreads(void *pool, int64_t count, PoolTask task,
                              void *captures) {
  using ParallelFor = int32_t (*)(int64_t, int64_t, int64_t, PoolTask, void *);
  reinterpret_cast<ParallelFor>(pool)(0, count, /*grain=*/1, task, captures);
}

NB_MODULE(_native, module) {
  // Cached kernels and daemon threads may outlive the interpreter.
  nb::set_leak_warnings(false);
  gil::waitForCallsAtExit();
  nb::class_<Function>(module, "Function")
      .def_prop_ro("name",
                   [](const Function &f) {
                     return decode(poolFunctionGetName(f.handle));
                   })
      .def_prop_ro("arguments",
                   [](const Function &f) {
                     return f.describe(poolFunctionGetArgumentType,
                                       f.getNumArguments());
                   })
      .def_prop_ro("results",
                   [](const Function &f) {
                     return f.describe(poolFunctionGetResultType,
                                       f.getNumResults());
                   })
      .def("result_sizes", &Function::getResultSizes)
      .def("result_sizes_on_device", &Function::getResultSizesOnDevice)
      .def("enqueue", &Function::enqueue)
      .def("judge", &Function::judge)
      .def("run_at", &Function::runAt)
      .def("try_run", &Function::tryRun)
      .def("run", &Function::run<nb::list>);
  bindDeviceBuffer(module);
  module.def("relabel_as_unsigned", relabelAsUnsigned);
  module.def("freeze", [](const nb::tuple &values) {
    return freeze(values).value_or(nb::none());
  });
  module.def("compile", compile);
  module.def("load_cached", loadCached);
  module.def("lower_onnx_ops", lowerOnnxOps);
  module.def("list_schedules", listSchedules);
  module.def("apply_schedules", applySchedules);
  module.attr("ERROR_KIND_RESULT") = static_cast<int>(PoolErrorKindResult);
  module.def("set_num_threads", poolSetNumThreads);
  module.def("get_num_threads", poolGetNumThreads);
  module.def("use_torch_threads", [](uintptr_t address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): ctypes gives it as a number.
    auto *parallelFor = reinterpret_cast<void *>(address);
    poolSetThreadPool(address ? runOnTorchThreads : nullptr, parallelFor);
  });
}
