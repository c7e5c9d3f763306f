"""All that this package asks of PyTorch without a public API.

A later PyTorch may lack any of it. Each answer then errs on the side of PyTorch's own code.
"""

import ctypes
import functools
from collections.abc import Callable

import torch
from torch import Tensor

#: Whether a transform of `torch.func` may be active. Custom ops do not support those.
is_in_torch_func: Callable[[], bool] = getattr(
    torch._C, "_are_functorch_transforms_active", lambda: True
)

#: The method with which `nn.DataParallel` makes a shallow copy of a module.
REPLICATE_METHOD = "_replicate_for_data_parallel"


def _find_plain_keys() -> int:
    """The dispatch keys of an ordinary eager call on CPU tensors, as a bit mask."""
    names = ("AutogradCPU", "AutocastCPU", "ADInplaceOrView", "BackendSelect")
    keys = [getattr(torch._C.DispatchKey, name) for name in names]
    cpu = torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)
    return int(functools.reduce(torch._C.DispatchKeySet.add, keys, cpu).raw_repr())


try:
    _PLAIN_KEYS = _find_plain_keys()
except AttributeError:
    _PLAIN_KEYS = 0


def may_skip_dispatcher(tensors: tuple[Tensor, ...]) -> bool:
    """Whether nothing traces, profiles or overrides a call on `tensors`."""
    if torch.compiler.is_compiling() or torch.overrides.has_torch_function(tensors):
        return False
    try:
        keys = torch._C._dispatch_tls_local_include_set().raw_repr()
        for tensor in tensors:
            keys |= torch._C._dispatch_keys(tensor).raw_repr()
        return not (keys & ~_PLAIN_KEYS or torch.autograd.profiler._is_profiler_enabled)
    except AttributeError:
        return False


def _find_parallel_for() -> int:
    """The address of a function of PyTorch's stable C interface, or 0 for our own threads."""
    try:
        function = ctypes.CDLL(torch._C.__file__).torch_parallel_for
    except (AttributeError, OSError):
        return 0
    return ctypes.cast(function, ctypes.c_void_p).value or 0


# Kernels run on PyTorch's thread pool. Its workers spin between its ops, so they would compete for
# the cores with a pool of our own.
PARALLEL_FOR = _find_parallel_for()
