"""Test cases for the front ops: `Case` describes one op, and `random_case` draws one."""

import math
import random
from dataclasses import dataclass, field

import ml_dtypes
import numpy as np

from mlir_pool._arrays import DTYPES, is_float

FLOATS = ["f64", "f32", "f16", "bf16", "f8E4M3FN", "f8E5M2"]
INTEGERS = [f"{sign}i{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
TYPES = {
    "max_pool": FLOATS + INTEGERS,
    "avg_pool": FLOATS + INTEGERS,
    "lp_pool": FLOATS,
    "max_pool_to_size": FLOATS + INTEGERS,
    "avg_pool_to_size": FLOATS + INTEGERS,
    "max_unpool": FLOATS + INTEGERS,
    "min_pool": FLOATS + INTEGERS,
    "sum_pool": FLOATS + INTEGERS,
}


def tensor_type(shape, element):
    return "tensor<" + "".join(f"{size}x" for size in shape) + element + ">"


@dataclass
class Case:
    """One front op with all its settings, which can write its own IR and random arguments."""

    op: str
    element: str
    spatial: list
    batch: int | None = 1
    channels: int = 1
    channels_first: bool = False
    #: The `!pool.shape` operands by name: "kernel", "stride", "pad" and perhaps "dilation" for an
    #: op with a window, and otherwise "size".
    shapes: dict = field(default_factory=dict)
    #: The zero points that the op has, by name: "input_zp" and "output_zp".
    zero_points: dict = field(default_factory=dict)
    flags: list = field(default_factory=list)
    p: float | None = None
    indices: bool = False
    #: `run_time` names the shapes and zero points that are function arguments instead of constants.
    #: `dynamic_dims` numbers the dimensions of the input that are written as `?`.
    run_time: set = field(default_factory=set)
    dynamic_dims: set = field(default_factory=set)
    schedule: str = ""
    gpu_schedule: str = ""
    #: The result's element type, where a sum of integers makes it differ from the input's.
    widened: str | None = None
    index_type: str = "i64"

    def arrange(self, batch, channels, spatial):
        rest = [channels, *spatial] if self.channels_first else [*spatial, channels]
        return rest if self.batch is None else [batch, *rest]

    @property
    def shape(self):
        return self.arrange(self.batch, self.channels, self.spatial)

    def source(self):
        """Returns the IR of a function @f that holds the op.

        All sizes of its results are written as `?`, so that shape inference has to find them.
        """
        dims = ["?" if i in self.dynamic_dims else size for i, size in enumerate(self.shape)]
        types = {"x": tensor_type(dims, self.element)}
        if self.op == "max_unpool":
            types["indices"] = tensor_type(dims, self.index_type)
        arguments, body = list(types), []
        for name, value in (self.shapes | self.zero_points).items():
            is_shape = name in self.shapes
            types[name] = f"!pool.shape<{len(value)}>" if is_shape else "i32"
            maker = "pool.const_shape" if is_shape else "arith.constant"
            if name in self.run_time:
                arguments.append(name)
            else:
                body.append(f"%{name} = {maker} {value} : {types[name]}")

        named = ("dilation", "input_zp", "output_zp")
        words = [", ".join(f"%{name}" for name in types if name not in named)]
        words += [f"{name} %{name}" for name in named if name in types]
        words += [f"p({self.p:.17e})"] if self.p else []
        words += self.flags + ["channels_first"] * self.channels_first
        if self.schedule:
            words.append(f"{{pool.schedule = #pool.cpu_schedule<{self.schedule}>}}")
        elif self.gpu_schedule:
            words.append(f"{{pool.gpu_schedule = #pool.gpu_schedule<{self.gpu_schedule}>}}")
        elements = [self.widened or self.element] + [self.index_type] * self.indices
        results = ", ".join(tensor_type(["?"] * len(dims), element) for element in elements)
        names = ", ".join(["%y", "%i"][: len(elements)])
        body.append(
            f"{names} = pool.{self.op} {' '.join(words)} "
            f": ({', '.join(types.values())}) -> ({results})"
        )
        signature = ", ".join(f"%{name}: {types[name]}" for name in arguments)
        lines = "\n  ".join([*body, f"return {names} : {results}"])
        return f"func.func @f({signature}) -> ({results}) {{\n  {lines}\n}}\n"

    @property
    def only_selects(self):
        """Whether the op adds nothing up, so that its results must match exactly."""
        return self.op.startswith(("max", "min"))

    @property
    def summed(self):
        """A rough size of a float result, which scales the comparison's tolerance.

        It is None for an op that only selects.
        """
        if self.only_selects:
            return None
        if self.op != "sum_pool" and not any("divisor" in flag for flag in self.flags):
            return 1
        return math.sqrt(math.prod(map(min, self.shapes["kernel"], self.spatial)))

    def arguments(self, seed):
        generator = np.random.default_rng(seed)
        arrays = [random_array(generator, self.shape, self.element, self.only_selects)]
        if self.op == "max_unpool":
            places = generator.integers(-1, math.prod(self.shapes["size"]), self.shape)
            arrays.append(places.astype(DTYPES[self.index_type]))
        values = self.shapes | self.zero_points
        return arrays + [value for name, value in values.items() if name in self.run_time]


def random_array(generator, shape, element, any_bits=False):
    """Returns a random array that often has ties, zeros of both signs, NaNs and infinities.

    With `any_bits`, a float array sometimes holds arbitrary bit patterns instead.
    """
    dtype = DTYPES[element]
    style = generator.integers(4)
    if not is_float(dtype) or (any_bits and style == 0):
        size = math.prod(shape) * dtype.itemsize
        values = generator.integers(0, 256, size, np.uint8).view(dtype).reshape(shape)
        if style == 1:
            values = generator.choice(
                np.array([np.iinfo(dtype).min, 1, np.iinfo(dtype).max], dtype), shape
            )
        return values
    values = np.asarray(generator.standard_normal(shape))
    if style == 1:
        values = -np.abs(np.round(values)) * generator.choice([1, 1, 1, -0.0], shape)
    if style != 2:
        specials = generator.choice([np.nan, -np.nan, np.inf, -np.inf, -np.inf], shape)
        share = generator.choice([0.003, 0.03, 0.8])
        values = np.where(generator.random(shape) < share, specials, values)
    return np.asarray(values, dtype)


def _add_window(case, draw):
    """Gives `case` a random window and an input size that fits it, on each spatial axis.

    The last axis can be much longer than the others, so that it fills several vectors.
    """
    rank = len(case.spatial)
    allow_empty, ceil_mode, dilated = draw.random() < 0.2, draw.random() < 0.4, draw.random() < 0.3
    shapes = {"kernel": [], "stride": [], "pad": [], "dilation": []}
    for axis in range(rank):
        is_large = draw.random() < (0.3, 0.25, 0.08)[rank - 1]
        kernel = draw.randint(5, 40 if rank == 1 else 15) if is_large else draw.randint(1, 4)
        stride = draw.choice([1, 1, 1, 2, 2, 3, 4, 7, kernel])
        dilation = draw.randint(1, 3) if dilated else 1
        extent = dilation * (kernel - 1) + 1
        most = draw.choice([0, extent // 2, extent - 1]) + 3 * allow_empty
        low, high = draw.randint(0, most), draw.randint(0, most)
        least = max(1, extent - low - high - (stride - 1) * ceil_mode)
        longest = draw.choice([0, 6, 40, 150]) if axis == rank - 1 else (0, 20, 5)[rank - 1]
        case.spatial[axis] = least + draw.randint(0, longest)
        for name, values in zip(shapes, ([kernel], [stride], [low, high], [dilation]), strict=True):
            shapes[name] += values
    if not dilated:
        del shapes["dilation"]
    case.shapes = shapes
    case.flags += ["allow_empty_windows"] * allow_empty + ["ceil_mode"] * ceil_mode


def _widen(case, draw):
    """Gives a sum of integers random zero points, and a result type that holds every sum."""
    limits = np.iinfo(DTYPES[case.element])
    if draw.random() < 0.4:
        case.zero_points["input_zp"] = draw.randint(max(limits.min, -999), min(limits.max, 999))
    if draw.random() < 0.4:
        case.zero_points["output_zp"] = draw.randint(-999 * (limits.min < 0), 999)
    if limits.bits == 64:
        return
    largest = math.prod(case.shapes["kernel"]) * 2**limits.bits + 999
    bits = draw.choice([bits for bits in (16, 32) if largest < 2 ** (bits - 1)] + [64])
    may_be_unsigned = limits.min == 0 and "input_zp" not in case.zero_points
    case.widened = "u" * (may_be_unsigned and draw.random() < 0.6) + f"i{bits}"


def random_case(seed, op=None, element=None, dynamic=None):
    """Returns a valid case, fixed by `seed`. Each setting that is None is drawn at random."""
    draw = random.Random(f"{seed} {op} {element} {dynamic}")
    op = op or draw.choice([*TYPES, "max_pool", "max_pool", "avg_pool", "avg_pool"])
    case = Case(
        op,
        element or draw.choice(TYPES[op]),
        [0] * draw.choice([1, 2, 2, 3]),
        batch=draw.choices([None, 0, 1, 2, 3], [3, 1, 8, 6, 3])[0],
        channels=draw.choices([0, 1, 2, 3, 5, 8, 16, 19, 35, 64], [1, *[4] * 8, 2])[0],
        channels_first=draw.random() < 0.5,
    )
    if case.channels_first:
        case.channels = min(case.channels, 3)
    if op.endswith("_pool"):
        _add_window(case, draw)
    else:
        case.spatial = [draw.randint(1, (150, 24, 9)[len(case.spatial) - 1]) for _ in case.spatial]
        is_global = draw.random() < 0.3
        case.shapes["size"] = [
            1 if is_global else draw.choice([1, n, n // 2 + 1, draw.randint(1, 9)])
            for n in case.spatial
        ]

    dtype = DTYPES[case.element]
    if op.startswith(("max_pool", "min_pool")):
        case.indices = draw.random() < 0.35
        case.flags += ["ignore_nan"] * (draw.random() < 0.3)
    if op == "avg_pool":
        divisors = ["divisor 1", "divisor 7", "divisor -3" if is_float(dtype) else "divisor 3"]
        case.flags += draw.choice([[], [], ["count_include_pad"], [draw.choice(divisors)]])
    if op.startswith("avg") and not is_float(dtype) and dtype.itemsize <= 2:
        limits = np.iinfo(dtype)
        for name in ("input_zp", "output_zp"):
            if draw.random() < 0.6:
                case.zero_points[name] = draw.randint(limits.min, limits.max)
    if op == "sum_pool" and not is_float(dtype):
        _widen(case, draw)
    if op == "lp_pool":
        case.p = draw.choice([1, 2, 2, 3, 1.5])

    if draw.random() < 0.35 if dynamic is None else dynamic:
        share = draw.choice([0, 0.5, 1])
        case.run_time = {name for name in case.shapes | case.zero_points if draw.random() < share}
        case.dynamic_dims = {i for i in range(len(case.shape)) if draw.random() < 0.7}
    case.index_type = draw.choice(["i64", "i64", "i32"])
    return case


def stretch(case, draw):
    """Gives one axis of a windowed case a huge kernel, stride, dilation or pad."""
    axis, bits = draw.randrange(len(case.spatial)), draw.choice([12, 20, 27, 31, 32, 33, 40, 44])

    def draw_size():
        return draw.choice([1, 2, 3, 2**bits - 1, 2**bits, draw.randint(1, 2**bits)])

    kernel, stride, dilation = draw_size(), draw_size(), draw_size()
    dilation = min(dilation, max(2 ** (bits + 2) // kernel, 1))
    extent, size = dilation * (kernel - 1) + 1, case.spatial[axis]
    padding = max(extent + stride * draw.choice([0, 1, 4]) + draw.randrange(stride) - size, 0)
    # Choose the low pad so that one tap of one of the first two windows usually lands inside the
    # input. Otherwise nearly every window would hold only padding.
    tap = (
        draw.choice([0, kernel - 1, draw.randrange(kernel)]) * dilation
        + draw.randint(0, 1) * stride
    )
    low = min(max(tap - draw.randrange(size), 0), padding)
    case.shapes.setdefault("dilation", [1] * len(case.spatial))[axis] = dilation
    case.shapes["kernel"][axis], case.shapes["stride"][axis] = kernel, stride
    case.shapes["pad"][2 * axis : 2 * axis + 2] = low, padding - low
    case.flags = list(dict.fromkeys([*case.flags, "allow_empty_windows"]))
    return case


def enlarge(case, draw, taps=4_000_000):
    """Grows the input of `case` until its size times that of a window is about `taps`.

    The compiled kernel then has several tiles, and work for several threads.
    """
    case.batch, case.channels = case.batch and 1, case.channels or 1
    volume = math.prod(case.shapes.get("kernel", [4]))
    while math.prod(n or 1 for n in case.shape) * volume * 2 < taps:
        axis = draw.randrange(len(case.spatial) + 1)
        if axis == len(case.spatial):
            case.channels += draw.choice([case.channels, 1])
        else:
            case.spatial[axis] += draw.randint(1, case.spatial[axis])
    return case


def get_tolerances(dtype, summed):
    """Returns the relative and the absolute error that `assert_agrees` allows in floats."""
    if summed is None:
        return 0, 0
    # Allow one ulp for the rounding to the result type, and 32 ulps of the accumulator, which is at
    # least f32, for the order of the additions.
    limits = ml_dtypes.finfo(dtype)
    noise = 32 * min(float(limits.eps), 2**-23)
    return float(limits.eps) + noise, noise * summed + float(limits.smallest_subnormal)


def assert_agrees(found, expected, summed=None):
    """Asserts that `found` equals `expected`, or is close to it if the results are float sums.

    `summed` is None for results that must be exact. Otherwise it is the rough size of the sums,
    which scales the absolute tolerance, since a sum that cancels keeps the error of its terms.
    """
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    if not is_float(expected.dtype):
        np.testing.assert_array_equal(found, expected)
        return
    relative, absolute = get_tolerances(expected.dtype, summed)
    # Converting a signalling NaN would raise NumPy's "invalid value" warning.
    with np.errstate(invalid="ignore"):
        found, expected = found.astype(np.float64), expected.astype(np.float64)
    np.testing.assert_allclose(found, expected, rtol=relative, atol=absolute)
