"""Arrays that touch a page on which any access is a crash."""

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
    """A copy of `values` whose first or last byte is next to a guard page."""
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
    """A guarded destination whose bytes are all 0x5A."""
    junk = np.full(array.nbytes, 0x5A, np.uint8).view(array.dtype).reshape(array.shape)
    return guarded(junk, side, writable=True)
