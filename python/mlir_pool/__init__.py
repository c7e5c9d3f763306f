"""Pooling, compiled through MLIR. Only the names in `__all__` are public."""

from mlir_pool._functions import (
    avg_pool,
    avg_pool_to_size,
    global_avg_pool,
    global_max_pool,
    lp_pool,
    max_pool,
    max_pool_to_size,
    max_unpool,
)
from mlir_pool._module import CompileError, Function, Module, compile
from mlir_pool._threads import get_num_threads, set_num_threads

__all__ = [
    "CompileError",
    "Function",
    "Module",
    "avg_pool",
    "avg_pool_to_size",
    "compile",
    "get_num_threads",
    "global_avg_pool",
    "global_max_pool",
    "lp_pool",
    "max_pool",
    "max_pool_to_size",
    "max_unpool",
    "set_num_threads",
]
