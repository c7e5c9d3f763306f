"""Decides which kernel serves a call, and keeps a bounded cache of compiled kernels.

A kernel for one shape and one window is the fastest, but takes about a tenth of a
second to compile. So each form of op gets a few of those. Further shapes share a
kernel for their window, and further windows share one that takes any. A call that
is repeated often enough on a shared kernel gets a kernel of its own.
"""

import math
import os
import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from mlir_pool import _forms, _module

MAX_KERNELS = 256
SHAPES_PER_FORM = 16
WINDOWS_PER_FORM = 8
#: Pooling this many input elements takes about as long as compiling a kernel.
ELEMENTS_TO_EARN_A_KERNEL = 1 << 29

Value = TypeVar("Value")


class _Recent(Generic[Value]):
    """A mapping of bounded size, which drops the entry that was least recently used."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._items: OrderedDict[Hashable, Value] = OrderedDict()

    def get(self, key: Hashable) -> Value | None:
        value = self._items.get(key)
        if value is not None:
            self._items.move_to_end(key)
        return value

    def set(self, key: Hashable, value: Value) -> None:
        self._items[key] = value
        self._items.move_to_end(key)
        if len(self._items) > self._capacity:
            self._items.popitem(last=False)


class Form(Hashable, Protocol):
    """What all the calls that a kernel may serve have in common."""

    @property
    def op(self) -> str: ...

    @property
    def has_indices(self) -> bool: ...

    def make_source(
        self, shape: tuple[int, ...] | None, operands: tuple[_forms.Operand, ...], constant: bool
    ) -> str:
        """Returns the function for inputs of `shape`, or of any shape if that is None."""


def name_results(form: Form) -> list[str]:
    """Returns the names by which the caller of a pooling function knows the kernel's results."""
    return ["out[0]", "out[1]"] if form.has_indices else ["out"]


class Request(NamedTuple):
    """One call, or the set of calls that a kernel serves.

    In a set, `operands` or `shape` is None if the kernel takes any.
    """

    target: str
    form: Form
    operands: tuple[_forms.Operand, ...] | None
    shape: tuple[int, ...] | None


class _Counter(_Recent[int]):
    """A count for each of the keys that were used last."""

    def __init__(self) -> None:
        super().__init__(16 * MAX_KERNELS)

    def count(self, key: Hashable) -> int:
        return self.get(key) or 0

    def add(self, key: Hashable, amount: int) -> None:
        self.set(key, self.count(key) + amount)


class KernelCache:
    """Compiled kernels. Any number of threads may use it."""

    def __init__(self) -> None:
        self._kernels: _Recent[_module.Function] = _Recent(MAX_KERNELS)
        #: For each target and form, the number of kernels for one shape, and for any shape.
        self._fixed_shape_kernels = _Counter()
        self._any_shape_kernels = _Counter()
        #: For each call without a kernel of its own, the elements that it has pooled so far.
        self._elements_pooled = _Counter()
        self.reset_lock()

    def reset_lock(self) -> None:
        """Makes a new lock. In a forked child, the old one may be held by a thread that is gone."""
        self._lock = threading.Lock()

    def get(self, call: Request, elements: int = 0) -> tuple[_module.Function, Sequence[object]]:
        """Returns a kernel for `call`, and the operands that it takes as arguments.

        `elements` is the size of the input, if that is not the product of the call's shape.
        """
        assert call.operands is not None
        assert call.shape is not None
        with self._lock:
            if kernel := self._kernels.get(call):
                return kernel, ()
            request = self._generalize(call, elements or math.prod(call.shape))
            kernel = self._kernels.get(request)
        is_constant = request.operands is not None
        if kernel is None:
            source = call.form.make_source(request.shape, call.operands, is_constant)
            kernel = _module.compile(source, call.target)[_forms.FUNCTION]
            kernel._label_results(name_results(call.form)[: len(kernel._results)])
            with self._lock:
                self._kernels.set(request, kernel)
                compiled = (
                    self._any_shape_kernels if request.shape is None else self._fixed_shape_kernels
                )
                compiled.add((call.target, call.form), 1)
        return kernel, () if is_constant else [value for _, value in call.operands]

    def _generalize(self, call: Request, elements: int) -> Request:
        """Returns the set of calls whose kernel is to serve `call`, which has no kernel yet."""
        if self._fixed_shape_kernels.count((call.target, call.form)) < SHAPES_PER_FORM:
            return call
        # Only earlier calls count, so that a shape which is seen once is never compiled for.
        if self._elements_pooled.count(call) >= ELEMENTS_TO_EARN_A_KERNEL:
            self._elements_pooled.set(call, 0)
            return call
        self._elements_pooled.add(call, elements)
        any_shape = call._replace(shape=None)
        has_room = self._any_shape_kernels.count((call.target, call.form)) < WINDOWS_PER_FORM
        return (
            any_shape
            if has_room or self._kernels.get(any_shape)
            else any_shape._replace(operands=None)
        )


cache = KernelCache()
os.register_at_fork(after_in_child=lambda: cache.reset_lock())
