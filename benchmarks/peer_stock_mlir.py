"""Runs a benchmark case with upstream MLIR alone, as a baseline.

The input is copied into a padded buffer and pooled by a named linalg op, which is lowered to plain
loops, compiled with `-O3` and run on one thread.
"""

import ctypes
import functools
import math
import subprocess
import tempfile
from collections.abc import Iterator

from mlir_pool import _arrays
from workloads import Case, Runner, shaped_type

_COMMANDS = (
    "mlir-opt --convert-linalg-to-loops --expand-strided-metadata --lower-affine "
    "--convert-scf-to-cf --convert-func-to-llvm=use-bare-ptr-memref-call-conv "
    "--convert-to-llvm --reconcile-unrealized-casts",
    "mlir-translate --mlir-to-llvmir",
    "clang -x ir - -O3 -march=native -shared -fPIC -Wno-override-module -o stock.so",
)
_LAYOUTS = {False: ("ncw", "nchw", None), True: ("nwc", "nhwc", "ndhwc")}


def prepare(case: Case, threads: int) -> Iterator[Runner]:
    w, window = case.workload, case.window()
    layout = _LAYOUTS[case.channels_last][len(w.spatial) - 1]
    has_one_divisor = w.is_max or w.count_include_pad or not any(w.pad)
    is_plain = w.dtype == "f32" and not w.has_indices and not w.dilation
    if not (window and layout and has_one_divisor and is_plain and threads == 1):
        return
    kernel, stride, low, high = window

    def arrange(spatial: list[int]) -> list[int]:
        return [0, *spatial, 0] if case.channels_last else [0, 0, *spatial]

    sizes = zip(case.input.shape, arrange(low), arrange(high), strict=True)
    padded = _arrays.empty([sum(parts) for parts in sizes], case.input.dtype)
    arrays = (case.input, padded, _arrays.empty(kernel, padded.dtype), case.new_output())
    x, p, k, y = (shaped_type("memref", array.shape, "f32") for array in arrays)
    steps = [step // padded.itemsize for step in padded.strides]
    offset = sum(step * first for step, first in zip(steps, arrange(low), strict=True))
    inside = f"{x[:-1]}, strided<{steps}, offset: {offset}>>"
    pad = f"""
      linalg.fill ins(%identity : f32) outs(%p : {p})
      %inside = memref.subview %p{arrange(low)} {list(case.input.shape)} {[1] * len(steps)}
          : {p} to {inside}
      linalg.copy ins(%x : {x}) outs(%inside : {inside})"""
    divide = f"""
      %scale = arith.constant {1 / math.prod(kernel):e} : f32
      linalg.map ins(%y : {y}) outs(%y : {y}) (%sum: f32, %old: f32) {{
        %mean = arith.mulf %sum, %scale : f32
        linalg.yield %mean : f32
      }}"""
    is_padded = p != x
    text = f"""
    func.func @pool(%x: {x}, %p: {p}, %k: {k}, %y: {y}) {{
      %identity = arith.constant {"0xFF800000" if w.is_max else "0.0"} : f32
      {pad if is_padded else ""}
      linalg.fill ins(%identity : f32) outs(%y : {y})
      linalg.pooling_{layout}_{"max" if w.is_max else "sum"}
          {{strides = dense<{stride}> : vector<{len(stride)}xi64>}}
          ins({"%p" if is_padded else "%x"}, %k : {p}, {k}) outs(%y : {y})
      {"" if w.is_max else divide}
      return
    }}""".encode()
    with tempfile.TemporaryDirectory() as folder:
        for command in _COMMANDS:
            text = subprocess.check_output(command.split(), input=text, cwd=folder)
        function = ctypes.CDLL(f"{folder}/stock.so").pool
    pointers = [array.ctypes.data_as(ctypes.c_void_p) for array in arrays]
    yield Runner(functools.partial(function, *pointers), arrays[-1].copy)
