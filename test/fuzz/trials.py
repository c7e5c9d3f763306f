"""A random op on a random way through the compiler, and smaller ones like it."""

import copy
import dataclasses
import math
import random

import numpy as np

import mlir_pool as mp
from differential import as_tuple, host_isas, run_guarded
from gpu_devices import LAVAPIPE, SWIFTSHADER
from gradient_cases import GRADIENTS, Gradient
from object_runner import run_object
from pool_opt import pool_opt
from pooling_cases import FLOATS, assert_agrees, random_case
from spectral_cases import OPS, TOLERANCES, SpectralCase, assert_close, random_spectral_case

#: What a case may be turned down with.
_REFUSALS = (
    "cannot run with",
    "blocked strategy takes no dilation",
    "cannot be expressed in TOSA",
    "needs f64",
    "arrays must be row-major",
)


def _draw_cpu_schedule(draw):
    strategy = draw.choice(["direct", "rolling", "blocked", "separable", "reduce"])
    fields = {
        "along": draw.choice(["channels", "columns"]),
        "lanes": draw.choice([1, 2, 3, 4, 8, 16, 24, 64]),
        "tile": [draw.choice([0, 1, 2, 5, 9, 40]) for _ in range(3)],
        "unroll": draw.randint(1, 4),
    }
    return strategy, fields


def _draw_gpu_schedule(draw):
    strategy = draw.choice(["direct", "tiled", "subgroup", "workgroup"])
    fields = {
        "block": [draw.choice([1, 1, 2, 3, 4]) for _ in range(3)],
        "threads": draw.choice([1, 20, 32, 64, 128]),
    }
    return strategy, fields


@dataclasses.dataclass
class Trial:
    seed: int
    case: object
    is_gradient: bool
    #: "pool", "linalg", "tosa", "python" or "object".
    way: str
    #: "cpu", a Vulkan device, or for an object file its machine.
    target: str
    isa: str = "host"

    @property
    def label(self):
        is_spectral = isinstance(self.case, SpectralCase)
        return "spectral" if is_spectral else "gradient" if self.is_gradient else self.way

    def source(self):
        return self._gradient().source if self.is_gradient else self.case.source()

    def _gradient(self):
        return Gradient(self.seed, self.case.op, case=copy.deepcopy(self.case))

    def expect(self):
        """The arguments, the right results, and the test of a result against one of those."""
        case = self.case
        if isinstance(case, SpectralCase):
            x = case.input(self.seed)
            truth, tolerance = case.truth(x), TOLERANCES[case.element]
            # The rounding errors are those of the input's size, which a few outputs may not have.
            tolerance *= 1 if truth.size > 16 else 30
            return [x], [truth.astype(x.dtype)], lambda y, _: assert_close(y, truth, tolerance)
        if self.is_gradient:
            arguments, summed = (gradient := self._gradient()).arguments, gradient.summed
        else:
            arguments, summed = case.arguments(self.seed), None if "max" in case.op else 1
            if any("divisor" in flag for flag in case.flags):
                summed = math.sqrt(math.prod(case.shapes["kernel"]))
        expected = as_tuple(mp.compile(self.source(), "reference").f(*arguments))
        return arguments, expected, lambda found, wanted: assert_agrees(found, wanted, summed)

    def _make_function(self):
        if self.way == "python":
            return lambda *arguments, out: _call_python(self.case, arguments, out, self.target)
        source = self.source()
        if self.way != "pool":
            result = pool_opt(source, f"--pool-to-{self.way}", check=False)
            if result.returncode != 0:
                raise mp.CompileError(result.stderr)
            source = result.stdout
        return mp.compile(source, self.target, isa=self.isa).f

    def check(self, callers):
        """Returns False if the compiler has a right to turn the case down, and does."""
        arguments, expected, compare = self.expect()
        try:
            if self.way == "object":
                caller = callers[self.target]
                runs = [run_object(self.target, caller, self.source(), arguments, expected)]
            else:
                runs = list(run_guarded(self._make_function(), arguments, expected))
        except (mp.CompileError, ValueError) as error:
            if any(refusal in str(error) for refusal in _REFUSALS):
                return False
            raise
        for results in runs:
            for found, wanted in zip(results, expected, strict=True):
                compare(found, wanted)
        return True

    def simplify(self):
        """Yields trials that are simpler in one way. Not all are valid."""
        if self.way in ("linalg", "tosa", "python"):
            yield dataclasses.replace(self, way="pool")
        for name, value in vars(self.case).items():
            if name not in ("op", "element", "axes", "p", "scaling", "flag"):
                for simpler in _simplify(value):
                    case = dataclasses.replace(self.case, **{name: simpler})
                    yield dataclasses.replace(self, case=case)


def _simplify(value):
    if value is True or (isinstance(value, str | set | frozenset) and value):
        yield type(value)()
    elif type(value) is int:
        yield from (n for n in sorted({0, 1, value // 2, value - 1}) if 0 <= n < value)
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
    options |= {"return_indices": True} if case.indices else {}
    return getattr(mp, case.op)(
        *arrays,
        *[case.p] * bool(case.p),
        **options,
        channels_last=not case.channels_first,
        out=out,
        target=target,
    )


def draw_trial(seed, machine, attempt):
    """`machine` is "cpu", "vulkan" or "aarch64"."""
    draw = random.Random(f"{machine} {seed}")
    kind = draw.choices(
        ["pool", "forced", "linalg", "tosa", "python", "object", "gradient", "spectral"],
        [6, 6, 2 * (machine == "cpu"), machine != "aarch64", 1, machine == "cpu", 2, 1],
    )[0]
    # A refused case gives way to another of its kind.
    number = seed * 1000 + attempt
    draw.seed(number)
    if kind == "spectral":
        case = random_spectral_case(number, draw.choice(OPS), ["f32", *TOLERANCES])
    elif kind == "gradient":
        case = random_case(number, draw.choice(list(GRADIENTS)), draw.choice(FLOATS))
    elif kind == "tosa":
        op, element = draw.choice(["max_pool", "avg_pool"]), draw.choice(["f32", "f16", "i8"])
        case = random_case(number, op, element, dynamic=False)
    else:
        case = random_case(number, element=draw.choice([None, None, "f32"]))
    if kind == "forced" and case.op != "max_unpool":
        strategy, fields = (_draw_gpu_schedule if machine == "vulkan" else _draw_cpu_schedule)(draw)
        given = [f"{name} = {value}" for name, value in fields.items() if draw.random() < 0.4]
        text = ", ".join([f"strategy = {strategy}", *given])
        setattr(case, "gpu_schedule" if machine == "vulkan" else "schedule", text)
    if kind == "python" and case.op.endswith("to_size"):
        case.flags, case.zero_points = [], {}

    way = kind if kind in ("linalg", "tosa", "python") else "pool"
    trial = Trial(number, case, kind == "gradient", way, "cpu", draw.choice(host_isas()))
    if machine == "aarch64" or kind == "object":
        trial.way, trial.target = "object", "aarch64" if machine == "aarch64" else "x86_64"
    elif machine == "vulkan":
        trial.target, trial.isa = draw.choice([LAVAPIPE, LAVAPIPE, SWIFTSHADER]), "host"
    return trial
