"""Pooling, compiled through MLIR. Only the names in `__all__` are public."""

from mlir_pool._module import CompileError, Function, Module, compile
from mlir_pool._threads import get_num_threads, set_num_threads

__all__ = [
    "CompileError",
    "Function",
    "Module",
    "compile",
    "get_num_threads",
    "set_num_threads",
]
