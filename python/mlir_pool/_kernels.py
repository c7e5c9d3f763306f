"""Decides which kernel serves a call, and keeps a bounded cache of compiled kernels.

A kernel for one shape and one window is the fastest, but takes about a twentieth of a second to
compile. So only the first shape of a layer gets one, and further shapes share a kernel with
dynamic sizes. A call that is repeated often enough on a shared kernel gets a kernel of its own.
"""

import math
import os
import threading
from collections import OrderedDict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from mlir_pool import _forms, _module
from mlir_pool._ir import Shape

MAX_KERNELS = 256
#: The kernels for one shape that a layer gets, all layers with one window, and all of one form.
SHAPES_PER_LAYER, SHAPES_PER_WINDOW, SHAPES_PER_FORM = 1, 6, 16
#: The shared kernels with a constant window that a form gets.
WINDOWS_PER_FORM = 8
#: Pooling this many input elements takes about as long as compiling a kernel.
ELEMENTS_TO_EARN_A_KERNEL = 1 << 28
#: Finding the sizes of a shared kernel's results takes as long as pooling this many elements.
_ELEMENTS_PER_CALL = 1 << 16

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


class _Counter(_Recent[int]):
    """A count for each of the keys that were used last."""

    def __init__(self) -> None:
        super().__init__(16 * MAX_KERNELS)

    def count(self, key: Hashable) -> int:
        return self.get(key) or 0

    def increment(self, key: Hashable) -> None:
        self.set(key, self.count(key) + 1)


class Form(Hashable, Protocol):
    """What all the calls that a kernel may serve have in common."""

    @property
    def op(self) -> str: ...

    @property
    def has_indices(self) -> bool: ...

    @property
    def operands_that_follow_the_shape(self) -> Collection[str]: ...

    def keep_channels(self, shape: Shape) -> Shape:
        """Returns `shape` with None for each size that varies between the calls of one layer."""

    def make_source(
        self, shape: Shape, operands: tuple[_forms.Operand, ...], run_time: Collection[str]
    ) -> str:
        """Returns the function for inputs of `shape`. The operands in `run_time` are arguments."""


def name_results(form: Form) -> list[str]:
    """Returns the names by which the caller of a pooling function knows the kernel's results."""
    return ["out[0]", "out[1]"] if form.has_indices else ["out"]


class Request(NamedTuple):
    """One call."""

    target: str
    form: Form
    operands: tuple[_forms.Operand, ...]
    shape: tuple[int, ...]


class _Scope(NamedTuple):
    """The calls that one kernel serves. With all operands and sizes, it equals that `Request`."""

    target: str
    form: Form
    constants: tuple[_forms.Operand, ...]
    shape: Shape

    def list_arguments(self, call: Request) -> list[_forms.Operand]:
        return [operand for operand in call.operands if operand not in self.constants]


def _list_scopes(call: Request) -> tuple[_Scope, _Scope, _Scope, _Scope]:
    """The scopes of the call alone, of its layer, of its window, and of its whole form."""
    own, any_shape = _Scope(*call), (None,) * len(call.shape)
    varying = call.form.operands_that_follow_the_shape
    window = tuple(operand for operand in call.operands if operand[0] not in varying)
    return (
        own,
        own._replace(constants=window, shape=call.form.keep_channels(call.shape)),
        own._replace(constants=window, shape=any_shape),
        own._replace(constants=(), shape=any_shape),
    )


@dataclass
class _Sharing:
    """The shared kernel that serves a call, and the work that it has done for that call."""

    scope: _Scope
    arguments: Sequence[object]
    elements: int = 0


#: A kernel, and the operands that it takes as arguments.
_Served = tuple[_module.Function, Sequence[object]]


class KernelCache:
    """Compiled kernels. Any number of threads may use it."""

    def __init__(self) -> None:
        self._kernels: _Recent[_module.Function] = _Recent(MAX_KERNELS)
        self._sharings: _Recent[_Sharing] = _Recent(16 * MAX_KERNELS)
        #: The kernels for one shape, by the scope of their layer, their window and their form.
        self._shapes_of_layer, self._shapes_of_window = _Counter(), _Counter()
        self._shapes_of_form, self._shared_of_form = _Counter(), _Counter()
        self.reset_locks()

    def reset_locks(self) -> None:
        """In a forked child, the old locks may be held by a thread that is gone."""
        #: Guards the fields, and is never held for long.
        self._lock = threading.Lock()
        #: Held while a kernel is found, so that threads with the same call compile it once. Each
        #: form takes one of them, by its hash.
        self._form_locks = [threading.RLock() for _ in range(16)]

    def get(self, call: Request, elements: int = 0) -> _Served:
        """`elements` is the size of the input, if that is not the product of the call's shape."""
        while not (served := self._recall(call, elements)):
            with self._form_locks[hash(call.form) % len(self._form_locks)]:
                if served := self._recall(call, elements):
                    break
                self._find(call)
        return served

    def _recall(self, call: Request, elements: int) -> _Served | None:
        with self._lock:
            if kernel := self._kernels.get(call):
                return kernel, ()
            sharing = self._sharings.get(call)
            # Only earlier calls count, so that a shape which is seen once is never compiled for.
            if not sharing or sharing.elements >= ELEMENTS_TO_EARN_A_KERNEL:
                return None
            sharing.elements += (elements or math.prod(call.shape)) + _ELEMENTS_PER_CALL
            kernel = self._kernels.get(sharing.scope)
            return (kernel, sharing.arguments) if kernel else None

    def _find(self, call: Request) -> None:
        """Loads or compiles a kernel for `call`."""
        own, layer, window, _ = scopes = _list_scopes(call)
        with self._lock:
            sharing = self._sharings.get(call)
            has_earned = sharing and sharing.elements >= ELEMENTS_TO_EARN_A_KERNEL
            scope = own if has_earned else self._choose_scope(*scopes)
        # What this or an earlier process has compiled is better than a wait.
        at_hand = (s for s in (own, layer, window) if self._add(s, call, may_compile=False))
        if has_earned or not (found := next(at_hand, None)):
            self._add(found := scope, call, may_compile=True)
        with self._lock:
            if found != own:
                arguments = [value for _, value in found.list_arguments(call)]
                self._sharings.set(call, _Sharing(found, arguments))
            elif sharing:
                sharing.elements = 0

    def _choose_scope(self, own: _Scope, layer: _Scope, window: _Scope, form: _Scope) -> _Scope:
        is_stream = self._shapes_of_layer.count(layer) >= SHAPES_PER_LAYER
        has_room = (
            self._shapes_of_window.count(window) < SHAPES_PER_WINDOW
            and self._shapes_of_form.count(form) < SHAPES_PER_FORM
        )
        if has_room and not is_stream:
            return own
        if self._shared_of_form.count(form) < WINDOWS_PER_FORM:
            return layer if is_stream else window
        return form

    def _add(self, scope: _Scope, call: Request, may_compile: bool) -> bool:
        """Brings the kernel for `scope` into memory, and returns whether that was possible."""
        with self._lock:
            if self._kernels.get(scope):
                return True
        run_time = [name for name, _ in scope.list_arguments(call)]
        source = call.form.make_source(scope.shape, call.operands, run_time)
        module = (_module.compile if may_compile else _module.load_cached)(source, call.target)
        if module is None:
            return False
        kernel = module[_forms.FUNCTION]
        kernel._label_results(name_results(call.form)[: len(kernel._results)])
        own, layer, window, form = _list_scopes(call)
        with self._lock:
            self._kernels.set(scope, kernel)
            if scope == own:
                self._shapes_of_layer.increment(layer)
                self._shapes_of_window.increment(window)
            (self._shapes_of_form if scope == own else self._shared_of_form).increment(form)
        return True


cache = KernelCache()
os.register_at_fork(after_in_child=lambda: cache.reset_locks())
