"""The trials of compare.py. Each compiles one op in one way, and checks its results.

A trial can also list simpler variants of itself, which are used to shrink a failure.
"""

import copy
import dataclasses
import math
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import mlir_pool as mp
from cpu_schedules import cpu_strategies
from differential import as_tuple, run_guarded
from gradient_cases import Gradient
from linalg_runner import assert_same_meaning
from metal_runner import compile_for_metal
from mlir_pool._arrays import DTYPES
from object_runner import run_object
from pool_opt import pool_opt, tile
from pooling_cases import assert_agrees
from spectral_cases import TOLERANCES, SpectralCase, assert_close

#: Fragments of the error messages for documented limits. A case that is rejected with one of them
#: does not count as a failure.
_REFUSALS = (
    "cannot run with",
    *(f"the {name} strategy" for name in cpu_strategies()),
    "cannot be expressed in TOSA",
    "needs f64",
    "arrays must be row-major",
    "[gpu-limit]",
    "[accumulator-overflow]",
    "the device stops after",
)


@dataclasses.dataclass
class Trial:
    seed: int
    case: object
    is_gradient: bool
    #: How the op reaches the compiler: as it is ("pool"), after a rewrite ("linalg", "tosa",
    #: "tiled"), through an API ("python", "onnx"), or through pool-compile ("object", "metal").
    way: str
    #: Where the op runs: "cpu", a Vulkan device, or the architecture of an object file.
    target: str
    isa: str
    label: str

    def source(self):
        return self._gradient().source if self.is_gradient else self.case.source()

    def _gradient(self):
        return Gradient(self.seed, self.case.op, case=copy.deepcopy(self.case))

    def expect(self):
        """Returns the arguments, the expected results, and a function that compares two results.

        That function is called as `compare(found, expected)`, and raises if they disagree.
        """
        case = self.case
        if isinstance(case, SpectralCase):
            x = case.input(self.seed)
            truth, tolerance = case.truth(x), TOLERANCES[case.element]
            # The tolerance is relative to the norm of the output, but the rounding errors follow
            # that of the input. An output of few elements may be much smaller by chance.
            tolerance *= 1 if truth.size > 16 else 30
            return [x], [truth.astype(x.dtype)], lambda y, _: assert_close(y, truth, tolerance)
        if self.is_gradient:
            arguments, summed = (gradient := self._gradient()).arguments, gradient.summed
        else:
            arguments, summed = case.arguments(self.seed), case.summed
        expected = as_tuple(mp.compile(self.source(), "reference").f(*arguments))
        return arguments, expected, lambda found, wanted: assert_agrees(found, wanted, summed)

    def validate(self):
        self.expect()

    def _make_function(self):
        if self.way == "python":
            return lambda *arguments, out: _call_python(self.case, arguments, out, self.target)
        source = self.source()
        if self.way == "tiled":
            sizes = [(self.seed >> 2 * dim) % 4 for dim in range(len(self.case.shape))]
            core = pool_opt(
                source, "--pool-infer-shapes", "--pool-to-core", "--canonicalize"
            ).stdout
            source = tile(core, "pool.reduce_window", [*sizes[:-1], 3], "tile_using_for")
        elif self.way != "pool":
            result = pool_opt(source, f"--pool-to-{self.way}", check=False)
            if result.returncode != 0:
                raise mp.CompileError(result.stderr)
            source = result.stdout
        return mp.compile(source, self.target, isa=self.isa).f

    def check(self, callers):
        """Runs the trial. Returns True if its results are right, and raises if they are wrong.

        Returns False if the compiler rejects the case because of a documented limit.
        """
        try:
            arguments, expected, compare = self.expect()
            if self.way == "object":
                caller = callers[self.target]
                runs = [run_object(self.target, caller, self.source(), arguments, expected)]
            elif self.way == "onnx":
                runs = [_call_onnx(self.case, arguments[0])]
            elif self.way == "metal":
                with tempfile.TemporaryDirectory() as folder:
                    runs = [compile_for_metal({"f": self.source()}, Path(folder))["f"](arguments)]
            else:
                runs = list(run_guarded(self._make_function(), arguments, expected))
        except (mp.CompileError, ValueError, subprocess.CalledProcessError) as error:
            if any(refusal in str(getattr(error, "stderr", error)) for refusal in _REFUSALS):
                return False
            raise
        for results in runs:
            for found, wanted in zip(results, expected, strict=True):
                compare(found, wanted)
        return True

    def simplify(self):
        """Yields variants of this trial that each have one simpler setting. Some are invalid."""
        if self.way in ("linalg", "tosa", "tiled", "python", "onnx"):
            yield dataclasses.replace(self, way="pool")
        for name, value in vars(self.case).items():
            if name not in ("op", "element", "axes", "p", "scaling", "flag"):
                for simpler in _simplify(value):
                    case = dataclasses.replace(self.case, **{name: simpler})
                    yield dataclasses.replace(self, case=case)


@dataclasses.dataclass
class GenericTrial:
    """A trial of a random `linalg.generic`. It is small already, so it is never shrunk."""

    text: str = dataclasses.field(repr=False)
    shapes: list
    target: str
    label = "generic"

    def source(self):
        return self.text

    def check(self, _):
        try:
            assert_same_meaning(self.text, shapes=self.shapes, target=self.target)
        except mp.CompileError as error:
            if "cannot run on a GPU" in str(error):
                return False
            raise
        return True

    def simplify(self):
        return []


@dataclasses.dataclass
class TorchTrial:
    """Compares values, gradients, layouts and errors with PyTorch's."""

    seed: int
    label = "torch"

    def source(self):
        return ""

    def check(self, _):
        # Imported here, because loading PyTorch takes seconds and most trials do not need it.
        import test_torch

        name = test_torch.FUNCTIONS[self.seed // 1000 % len(test_torch.FUNCTIONS)]
        test_torch.test_values_gradients_layouts_and_errors(name, self.seed)
        return True

    def simplify(self):
        return []


def _simplify(value):
    if value is True or (isinstance(value, str | set | frozenset) and value):
        yield type(value)()
    elif type(value) is int:
        yield from (n for n in sorted({0, 1, value // 2, min(value - 1, 64)}) if 0 <= n < value)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from (value | {key: simpler} for simpler in _simplify(item))
    elif isinstance(value, list):
        for i, item in enumerate(value):
            simpler = [[]] if isinstance(item, str) else [[n] for n in _simplify(item)]
            yield from (value[:i] + middle + value[i + 1 :] for middle in simpler)


def _call_python(case, arguments, out, target):
    arrays = [x for x in arguments if isinstance(x, np.ndarray)]
    options = {name: value for name, value in case.shapes.items() if name != "pad"}
    if "pad" in case.shapes:
        options["padding"] = np.reshape(case.shapes["pad"], (-1, 2)).tolist()
    options |= {f"{name[:-2]}zero_point": value for name, value in case.zero_points.items()}
    for flag in case.flags:
        if flag.startswith("divisor"):
            options["divisor"] = int(flag.split()[1])
        elif flag == "ignore_nan":
            options["nan_mode"] = "ignore"
        elif flag != "allow_empty_windows":
            options[flag] = True
    if case.indices:
        options |= {"return_indices": True, "index_dtype": DTYPES[case.index_type]}
    return getattr(mp, case.op)(
        *arrays,
        *[case.p] * bool(case.p),
        **options,
        channels_last=not case.channels_first,
        out=out,
        target=target,
    )


def _call_onnx(case, x):
    import onnx.helper

    shapes = case.shapes
    attributes = {
        "kernel_shape": shapes["kernel"],
        "strides": shapes["stride"],
        "pads": shapes["pad"][::2] + shapes["pad"][1::2],
        "dilations": shapes.get("dilation"),
        "p": case.p,
    } | {flag: 1 for flag in case.flags if flag != "allow_empty_windows"}
    op = {"max_pool": "MaxPool", "avg_pool": "AveragePool", "lp_pool": "LpPool"}[case.op]
    node = onnx.helper.make_node(op, ["x"], ["y", "i"][: 1 + case.indices], **attributes)
    y, *indices = mp.onnx.Backend.run_node(node, [x])
    # ONNX's indices are positions in the whole input, and ours are positions in one plane. So
    # subtract the start of each plane.
    plane = math.prod(case.spatial)
    starts = np.arange(math.prod(x.shape[:2])).reshape(*x.shape[:2], *[1] * (x.ndim - 2)) * plane
    return [y, *(np.where(i < 0, i, i - starts) for i in indices)]
