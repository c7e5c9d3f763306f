"""Integer arithmetic on GPUs against NumPy. SwiftShader has no i64, so it tests the emulation."""

import numpy as np
import pytest

import mlir_pool as mp
from gpu_devices import DEVICES


def unsigned(function):
    def apply(*operands):
        return function(*(x.view(f"u{x.itemsize}") for x in operands)).view(operands[0].dtype)

    return apply


OPS = {
    "addi": np.add,
    "subi": np.subtract,
    "muli": np.multiply,
    "maxsi": np.maximum,
    "minui": unsigned(np.minimum),
    "divsi": lambda a, b: (a - np.fmod(a, b)) // b,
    "remsi": np.fmod,
    "floordivsi": np.floor_divide,
    "divui": unsigned(np.floor_divide),
    "remui": unsigned(np.remainder),
}
SHIFTS = {"shli": np.left_shift, "shrsi": np.right_shift, "shrui": unsigned(np.right_shift)}


def check(ops, left, right, target):
    a, b = left.repeat(len(right)), np.tile(right, len(left))
    types = ", ".join(["!t"] * len(ops))
    source = f"""!t = tensor<?xi{8 * a.itemsize}>
    func.func @f(%a: !t, %b: !t) -> ({types}) {{
      {" ".join(f"%{op} = arith.{op} %a, %b : !t" for op in ops)}
      return {", ".join(f"%{op}" for op in ops)} : {types}
    }}"""
    for (op, function), found in zip(ops.items(), mp.compile(source, target).f(a, b), strict=True):
        assert found.tolist() == function(a, b).tolist(), op


@pytest.mark.parametrize("target", DEVICES)
@pytest.mark.parametrize("dtype", [np.int16, np.int32, np.int64])
def test_arithmetic(dtype, target):
    limits = np.iinfo(dtype)
    half = 1 << (limits.bits // 2)
    values = dtype([7, -7, 3, -3, half - 1, half, -half - 1, limits.max, limits.min])
    check(OPS, values, values, target)
    check(SHIFTS, values, np.arange(limits.bits, dtype=dtype), target)


@pytest.mark.parametrize("target", DEVICES)
def test_an_integer_average_of_one_tap(target):
    x = np.int16([[[-2, 6, 100]]])
    assert mp.avg_pool(x, (6,), 1, [(5, 0)], target=target).tolist() == [[[-2, 2, 35]]]
