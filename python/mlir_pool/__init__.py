"""Pooling, compiled through MLIR.

The names in `__all__` are public, and so are the packages `torch` and `onnx`.
"""

import importlib
from types import ModuleType

# NumPy is imported before our extension module. Under conda, the process then loads conda's C++
# library, and not the older one of the system.
import numpy  # noqa: F401

try:
    from mlir_pool import _native  # noqa: F401
except ImportError as error:
    raise ImportError(
        f"mlir_pool cannot load its extension module: {error}. If it was built from source, it "
        "needs the shared libraries that the build found. On Debian: "
        "apt install libtbb12 libspirv-cross-c-shared0"
    ) from error

from mlir_pool import fft
from mlir_pool._device import DeviceArray, to_device
from mlir_pool._functions import (
    avg_pool,
    avg_pool_to_size,
    global_avg_pool,
    global_max_pool,
    lp_pool,
    max_pool,
    max_pool_to_size,
    max_unpool,
    min_pool,
    sum_pool,
)
from mlir_pool._module import CompileError, Function, Module, compile
from mlir_pool._spectral import spectral_pool
from mlir_pool._threads import get_num_threads, set_num_threads

__all__ = [
    "CompileError",
    "DeviceArray",
    "Function",
    "Module",
    "avg_pool",
    "avg_pool_to_size",
    "compile",
    "fft",
    "get_num_threads",
    "global_avg_pool",
    "global_max_pool",
    "lp_pool",
    "max_pool",
    "max_pool_to_size",
    "max_unpool",
    "min_pool",
    "set_num_threads",
    "spectral_pool",
    "sum_pool",
    "to_device",
]


def __getattr__(name: str) -> ModuleType:
    """Imports the packages that have dependencies of their own, on first use."""
    if name in ("onnx", "torch"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
