"""The size of the thread pool."""

import operator
import sys

from mlir_pool import _native


def set_num_threads(count: int) -> None:
    """Sets the most threads that a kernel uses. Results do not depend on it.

    The default is one for each processor, and no more than that are ever used.
    """
    if operator.index(count) < 1:
        raise ValueError(f"expected at least 1 thread, found {count}")
    _native.set_num_threads(min(operator.index(count), sys.maxsize))


def get_num_threads() -> int:
    """Returns the most threads that a kernel uses."""
    return _native.get_num_threads()
