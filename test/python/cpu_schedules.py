"""Asks `pool-opt` which CPU strategies exist, and which path the compiler takes for an op."""

import functools
import re

from pool_opt import pool_opt

_SIMPLE_OP = """func.func @f(%x: memref<9xf32>, %y: memref<7xf32>) {{
  pool.reduce_window <addf> ins(%x : memref<9xf32>) outs(%y : memref<7xf32>)
      dims [0] window [3] strides [1] dilations [1] pads [0, 0]
      {{pool.schedule = #pool.cpu_schedule<strategy = {}>}}
  return
}}"""


@functools.cache
def cpu_strategies() -> list[str]:
    """The cases of the dialect's enum, which the parser lists when it meets another word."""
    error = pool_opt(_SIMPLE_OP.format("unknown"), check=False).stderr
    (names,) = re.findall(r"expected one of \[(.*?)\]", error)
    return names.split(", ")


@functools.cache
def is_supported(schedule: str) -> bool:
    """Whether a simple op takes `schedule`: a strategy's name, and then any other fields."""
    run = pool_opt(_SIMPLE_OP.format(schedule), "--pool-choose-cpu-schedule", check=False)
    assert run.returncode == 0 or "cannot run with" in run.stderr, run.stderr
    return run.returncode == 0


def chosen_schedules(source: str, isa: str = "host") -> list[str]:
    """The fields of the schedule of each op in `source`, or of each of an op's versions."""
    remarks = pool_opt(source, f"--pool-lower-to-cpu=isa={isa} remarks").stderr
    return re.findall(r"remark: #pool\.cpu_schedule<(.*?)>", remarks)


def vector_code(source: str, isa: str = "host") -> str:
    """The IR of `source` as `--pool-to-vector` leaves it."""
    flags = f"--pool-lower-to-cpu=isa={isa}", "--mlir-print-ir-after=pool-to-vector"
    return pool_opt(source, *flags).stderr
