"""Times other ways to write each workload, relative to a pool op with static sizes.

The forms are dynamic sizes, a run-time window, and linalg. This needs none of the libraries that we
compare with, so run it with .venv/bin/python.
"""

import argparse
import functools
import math
import re
import statistics
from collections.abc import Callable
from dataclasses import dataclass

import agreement
import mlir_pool as mp
from timing import compare_in_turns, format_table
from workloads import OTHER_WORKLOADS, WORKLOADS, Case, Runner, read_cases, shaped_type

#: One way to write a case: its MLIR text, and the arguments that its function takes after the
#: input. It is None if the case cannot be written that way.
Form = tuple[str, list[list[int]]] | None


def _hide_sizes(case: Case) -> str:
    element = case.workload.dtype
    static = shaped_type("tensor", case.input.shape, element)
    return case.source().replace(static, shaped_type("tensor", "?" * case.input.ndim, element))


def _pass_shapes(source: str) -> tuple[str, list[list[int]]]:
    shapes = re.findall(r"  %(\w+) = pool.const_shape \[(.*)\] : (.*)\n", source)
    arguments = "".join(f", %{name}: {type_}" for name, _, type_ in shapes)
    source = re.sub(r".*const_shape.*\n", "", source).replace(") ->", f"{arguments}) ->", 1)
    return source, [[int(x) for x in values.split(",")] for _, values, _ in shapes]


def write_fully_dynamic(case: Case) -> str:
    return _pass_shapes(_hide_sizes(case))[0]


def in_linalg(case: Case) -> Form:
    """Writes `case` as a front end would in linalg: a pad, a fill and a `linalg.generic`.

    An average gets a second generic, which divides by the number of taps.
    """
    w, window = case.workload, case.window()
    if not window or w.op not in ("max", "avg") or w.dtype != "f32" or w.dilation:
        return None
    kernel, stride, low, high = window
    dims = range(1, len(kernel) + 1) if case.channels_last else range(2, len(kernel) + 2)
    lows, highs = (
        [dict(zip(dims, pads, strict=True)).get(d, 0) for d in range(len(w.shape))]
        for pads in (low, high)
    )
    padded_shape = map(sum, zip(case.input.shape, lows, highs, strict=True))
    x, padded, k, y = (
        shaped_type("tensor", list(shape), "f32")
        for shape in (case.input.shape, padded_shape, kernel, case.expected[0].shape)
    )
    outer = [f"o{d}" for d in range(len(w.shape))]
    inner = [f"k{d}" for d in dims]
    taps = [
        f"o{d} * {stride[d - dims[0]]} + k{d}" if d in dims else f"o{d}" for d in range(len(outer))
    ]
    maps = [
        f"affine_map<({', '.join(outer + inner)}) -> ({', '.join(m)})>"
        for m in (taps, inner, outer)
    ]
    iterators = ['"parallel"'] * len(outer) + ['"reduction"'] * len(inner)

    count = [f"%count0 = arith.constant {math.prod(kernel) if w.count_include_pad else 1} : index"]
    for i, d in enumerate(() if w.count_include_pad else dims):
        start, size = f"(o * {stride[i]} - {low[i]})", w.spatial[i]
        count += [
            f"%o{i} = linalg.index {d} : index",
            f"%first{i} = affine.max affine_map<(o) -> ({start}, 0)>(%o{i})",
            f"%end{i} = affine.min affine_map<(o) -> ({start} + {kernel[i]}, {size})>(%o{i})",
            f"%size{i} = arith.subi %end{i}, %first{i} : index",
            f"%count{i + 1} = arith.muli %count{i}, %size{i} : index",
        ]
    each = f"affine_map<({', '.join(outer)}) -> ({', '.join(outer)})>"
    divide = f"""%mean = linalg.generic {{indexing_maps = [{each}, {each}],
          iterator_types = [{", ".join(iterators[: len(outer)])}]}}
          ins(%pooled : {y}) outs(%empty : {y}) {{
      ^bb0(%sum: f32, %old: f32):
        {" ".join(count)}
        %narrow = arith.index_cast {count[-1].split()[0]} : index to i32
        %divisor = arith.sitofp %narrow : i32 to f32
        %quotient = arith.divf %sum, %divisor : f32
        linalg.yield %quotient : f32
      }} -> {y}"""
    source = f"""func.func @pool(%x: {x}) -> {y} {{
      %start = arith.constant {"0xFF800000" if w.is_max else "0.0"} : f32
      %padded = tensor.pad %x low{lows} high{highs} {{
      ^bb0({", ".join(f"%{name}: index" for name in outer)}):
        tensor.yield %start : f32
      }} : {x} to {padded}
      %window = tensor.empty() : {k}
      %empty = tensor.empty() : {y}
      %init = linalg.fill ins(%start : f32) outs(%empty : {y}) -> {y}
      %pooled = linalg.generic {{indexing_maps = [{", ".join(maps)}],
          iterator_types = [{", ".join(iterators)}]}}
          ins(%padded, %window : {padded}, {k}) outs(%init : {y}) {{
      ^bb0(%tap: f32, %unused: f32, %old: f32):
        %new = arith.{"maximumf" if w.is_max else "addf"} %old, %tap : f32
        linalg.yield %new : f32
      }} -> {y}
      {"" if w.is_max else divide}
      return {"%pooled" if w.is_max else "%mean"} : {y}
    }}"""
    return source, []


FORMS: dict[str, Callable[[Case], Form]] = {
    "static": lambda case: (case.source(), []),
    "dynamic": lambda case: (_hide_sizes(case), []),
    "run-time": lambda case: _pass_shapes(case.source()),
    "linalg": in_linalg,
}


def measure(case: Case) -> dict[str, float]:
    runners = {}
    for name, write in FORMS.items():
        if form := write(case):
            outputs = tuple(case.new_output(i) for i in range(len(case.expected)))
            run = functools.partial(mp.compile(form[0]).pool, case.input, *form[1], out=outputs)
            run()
            if agreement.compare(outputs[0], case.expected[0]).wrong:
                raise SystemExit(
                    f"{case.workload.name}: the {name} form differs from the reference"
                )
            runners[name] = Runner(run, None)
    return compare_in_turns(runners, "static")


@dataclass(frozen=True)
class Row:
    name: str
    layout: str
    #: For each form, its time divided by that of the static pool op.
    ratios: dict[str, float]


def measure_all(only: str, threads: int) -> list[Row]:
    mp.set_num_threads(threads)
    entries = (entry for path in (WORKLOADS, OTHER_WORKLOADS) for entry in read_cases(path, only))
    cases = (Case(*entry) for entry in entries)
    return [Row(case.workload.name, case.layout, measure(case)) for case in cases]


def format_rows(rows: list[Row]) -> str:
    names = list(FORMS)[1:]
    cells = (
        [row.name, row.layout, *(f"{row.ratios[n]:.2f}" if n in row.ratios else "" for n in names)]
        for row in rows
    )
    return format_table(["workload", "channels", *names], cells)


def summarize(rows: list[Row]) -> str:
    cells = []
    for name in list(FORMS)[1:]:
        if ratios := {f"{r.name}, {r.layout}": r.ratios[name] for r in rows if name in r.ratios}:
            worst = max(ratios, key=ratios.__getitem__)
            mean = statistics.geometric_mean(ratios.values())
            cells.append([name, f"{mean:.2f}", f"{ratios[worst]:.2f}", worst])
    return format_table(["form", "geometric mean", "most", "on"], cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="of workload names")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    rows = measure_all(options.only, options.threads)
    print(format_rows(rows), summarize(rows), sep="\n\n")


if __name__ == "__main__":
    main()
