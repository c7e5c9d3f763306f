"""Test cases for the gradient ops: the IR of one op, and arguments to call it with."""

import math

import numpy as np

import mlir_pool as mp
from differential import as_tuple
from mlir_pool._arrays import DTYPES
from pooling_cases import FLOATS, random_case, tensor_type

GRADIENTS = {
    "max_pool": "max_pool_grad",
    "max_pool_to_size": "max_pool_grad",
    "avg_pool": "avg_pool_grad",
    "avg_pool_to_size": "avg_pool_to_size_grad",
    "lp_pool": "lp_pool_grad",
    "max_unpool": "max_unpool_grad",
}

WINDOW = ("kernel", "stride", "pad", "dilation")


class Gradient:
    """The gradient of a forward `Case`, which is drawn from `seed` unless it is given.

    `source` is the IR of a function @f that holds the gradient op, and `arguments` are random
    arguments for it. With `has_window`, the gradient of a `max_pool` is told its window.
    """

    def __init__(self, seed, op, element=None, case=None, has_window=False):
        case = self.case = case or random_case(seed, op, element or FLOATS[seed % len(FLOATS)])
        case.indices = op.startswith("max_pool")
        generator = np.random.default_rng(seed)
        self.x = generator.standard_normal(case.shape).astype(DTYPES[case.element])
        self.x[generator.random(case.shape) < 0.1] = 0
        self.others = case.arguments(seed)[1:]
        y = self.forward(self.x)
        arrays = {"dy": generator.standard_normal(y[0].shape).astype(self.x.dtype)}
        if "max" in op:
            arrays["indices"] = y[1] if case.indices else self.others[0]
        shapes = dict(case.shapes) if op in ("avg_pool", "lp_pool") else {}
        if op == "lp_pool":
            arrays["at"] = self.x
        else:
            shapes["size"] = case.spatial
        self._window = [name for name in WINDOW if has_window and name in case.shapes]
        shapes |= {name: case.shapes[name] for name in self._window}
        self.dy = arrays["dy"]
        run_time = [name for name in shapes if name in case.run_time]
        self.arguments = [*arrays.values(), *(shapes[name] for name in run_time)]
        self.source = self._write(arrays, shapes, run_time)

    def forward(self, x):
        return as_tuple(mp.compile(self.case.source(), "reference").f(x, *self.others))

    def _write(self, arrays, shapes, run_time):
        case, types = self.case, {}
        for name, array in arrays.items():
            dims = ["?" if i in case.dynamic_dims else n for i, n in enumerate(array.shape)]
            types[name] = tensor_type(dims, case.index_type if name == "indices" else case.element)
        types |= {name: f"!pool.shape<{len(value)}>" for name, value in shapes.items()}
        has_kernel = "kernel" in types and not self._window
        keyed = [name for name in ("dilation", "size", "at") if name in types and has_kernel]
        plain = [name for name in types if name not in keyed + self._window]
        words = [", ".join(f"%{name}" for name in plain), *(f"{name} %{name}" for name in keyed)]
        if self._window:
            words.append(f"window(%{', %'.join(self._window)})")
        words += [f"p({case.p:.17e})"] if case.p else []
        words += case.flags * has_kernel + ["channels_first"] * case.channels_first
        result = tensor_type(["?"] * self.x.ndim, case.element)
        signature = ", ".join(f"%{name}: {types[name]}" for name in [*arrays, *run_time])
        lines = [
            f"func.func @f({signature}) -> {result} {{",
            *(
                f"%{name} = pool.const_shape {value} : {types[name]}"
                for name, value in shapes.items()
                if name not in run_time
            ),
            f"%dx = pool.{GRADIENTS[case.op]} {' '.join(words)}",
            f": ({', '.join(types[name] for name in plain + keyed + self._window)}) -> {result}",
            f"return %dx : {result}",
        ]
        return "\n  ".join(lines) + "\n}\n"

    @property
    def summed(self):
        """A rough size of the sums in this gradient, which scales the comparison's tolerance."""
        return 4 * math.sqrt(math.prod(self.case.shapes.get("kernel", [16])))
