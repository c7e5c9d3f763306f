"""Places arrays next to inaccessible memory pages, so that an out-of-bounds access crashes."""

import ctypes
import math
import mmap

import numpy as np

_libc = ctypes.CDLL(None, use_errno=True)
_libc.mprotect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
SIDES = ("start", "end")


def _protect(address, size, protection):
    if _libc.mprotect(address, size, protection) != 0:
        raise OSError(ctypes.get_errno(), "mprotect failed")


def guarded(values, side, writable=False):
    """Returns a copy of `values` with a guard page right at its `side`, "start" or "end".

    Unless it is `writable`, a write to the copy itself crashes too.
    """
    inner = math.ceil(values.nbytes / mmap.PAGESIZE) * mmap.PAGESIZE
    memory = mmap.mmap(-1, inner + 2 * mmap.PAGESIZE)
    address = np.frombuffer(memory, np.uint8).ctypes.data
    offset = mmap.PAGESIZE + (inner - values.nbytes if side == "end" else 0)
    array = np.ndarray(values.shape, values.dtype, memory, offset)
    array[...] = values
    _protect(address, mmap.PAGESIZE, 0)
    _protect(address + mmap.PAGESIZE + inner, mmap.PAGESIZE, 0)
    if not writable:
        _protect(address + mmap.PAGESIZE, inner, mmap.PROT_READ)
    return array


def junk_like(array, side):
    """Returns a guarded output like `array`, filled with 0x5A so that a missed write shows."""
    junk = np.full(array.nbytes, 0x5A, np.uint8).view(array.dtype).reshape(array.shape)
    return guarded(junk, side, writable=True)
