"""`pool-run`: compiles an MLIR file and runs one of its functions."""

import argparse
import functools
import os
import re
import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import numpy as np

import mlir_pool
from mlir_pool import _arrays, _compare, _module, _values
from mlir_pool._arrays import Array

_BENCHMARK_SECONDS = 0.5


class _Parser(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__("pool-run", description="Compiles an MLIR file and runs a function.")
        # By itself, argparse takes -1e-3 and -inf for options.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf|nan)")

    def error(self, message: str) -> NoReturn:
        self.exit(1, f"{self.format_usage()}{self.prog}: error: {message}\n")


def _parse_options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser()
    add = parser.add_argument
    add("file", help="MLIR text or bytecode, or - for standard input")
    add("--entry", metavar="NAME", help="the function, if there are several")
    add(
        "--input",
        action="extend",
        nargs="+",
        metavar="VALUE",
        help="one for each argument: a .npy file, `random`, a number, or a shape "
        "such as 3,3 (default: random arrays)",
    )
    add(
        "--output",
        action="extend",
        nargs="+",
        default=[],
        metavar="FILE",
        help="a .npy file for each result, or for each of the last memref arguments "
        "of a function without results",
    )
    add("--target", default="cpu", help="cpu, vulkan, vulkan:DEVICE or reference")
    add("--threads", type=int, metavar="N", help="default: one for each processor")
    add("--check", action="store_true", help="compare with the reference interpreter")
    add("--benchmark", action="store_true", help="print the time of a call")
    return parser.parse_args(arguments)


def _choose_function(module: mlir_pool.Module, name: str | None) -> mlir_pool.Function:
    names = list(module)
    if not names:
        raise ValueError("the file has no public function")
    if name is None and len(names) == 1:
        return module[names[0]]
    if name is None or name not in names:
        problem = "there are several functions" if name is None else f"there is no '{name}'"
        raise ValueError(f"{problem}; give --entry one of: {', '.join(names)}")
    return module[name]


def _get_inputs(function: mlir_pool.Function, given: list[str] | None) -> list[Array]:
    parameters = function._arguments
    texts = given or ["random"] * len(parameters)
    if len(texts) != len(parameters):
        raise ValueError(
            f"'{function.name}' takes {len(parameters)} arguments, but --input gives {len(texts)}"
        )
    random = np.random.default_rng(0)
    return [
        _values.make_up(parameter, random) if text == "random" else _values.read(text, parameter)
        for text, parameter in zip(texts, parameters, strict=True)
    ]


def _call(function: mlir_pool.Function, inputs: list[Array]) -> dict[str, Array]:
    """Returns the results, then the memref arguments, by name. `inputs` stay as they are."""
    arguments = [x.copy() if i in function._memrefs else x for i, x in enumerate(inputs)]
    returned = function(*arguments)
    results = [returned] if len(function._results) == 1 else returned or []
    return {f"result {i}": np.asarray(x) for i, x in enumerate(results)} | {
        f"argument {i}": arguments[i] for i in function._memrefs
    }


def _check(
    reference: mlir_pool.Function, inputs: list[Array], outputs: dict[str, Array], target: str
) -> None:
    verdicts = _compare.judge(reference, inputs, list(outputs.values()), target)
    for (name, array), verdict in zip(outputs.items(), verdicts, strict=True):
        if verdict.wrong:
            where = tuple(map(int, np.unravel_index(verdict.first_wrong, array.shape)))
            raise ValueError(
                f"{name} differs from the reference in {verdict.wrong} elements; "
                f"at {where} it is {array[where]} instead of {verdict.expected}"
            )
        print(f"check: {name} {_describe_agreement(verdict, array.size)}")


def _describe_agreement(verdict: _compare.Verdict, size: int) -> str:
    if verdict.unequal and verdict.unbounded:
        return (
            f"differs from the reference in {verdict.unequal} of {size} elements, and is not "
            f"known to be wrong: {verdict.unbounded} have no useful error bound"
        )
    text = f"equals the reference in all {size} elements"
    if verdict.unequal:
        text += f", but for rounding in {verdict.unequal}"
    if verdict.unequal and verdict.tolerance:
        text += f" (the error bounds are at most {verdict.tolerance:.2g})"
    if verdict.unbounded:
        text += f"; {verdict.unbounded} have no useful error bound"
    return text


def _benchmark(function: mlir_pool.Function, inputs: list[Array], target: str) -> None:
    arrays = [
        _arrays.plain_copy(parameter.to_input(x), parameter.dtype)
        for x, parameter in zip(inputs, function._arguments, strict=True)
    ]
    outputs = function._allocate_results(arrays)
    times: list[float] = []
    end = time.perf_counter() + _BENCHMARK_SECONDS
    while len(times) < 3 or time.perf_counter() < end:
        start = time.perf_counter()
        function._native.run(arrays, outputs)
        times.append(1e6 * (time.perf_counter() - start))
    note = f"threads: {mlir_pool.get_num_threads()}"
    if target.startswith("vulkan"):
        note = "with the transfers to and from the device"
    print(
        f"time: {statistics.median(times):.1f} us median, {min(times):.1f} us least, "
        f"over {len(times)} calls, {note}"
    )


def _run(options: argparse.Namespace) -> None:
    if options.threads is not None:
        mlir_pool.set_num_threads(options.threads)
    # The source is kept, since --check compiles it again and a pipe can be read only once.
    source = sys.stdin.buffer.read() if options.file == "-" else Path(options.file).read_bytes()
    compile_for = functools.partial(_module.compile_bytes, source, os.fsencode(options.file))
    function = _choose_function(compile_for(options.target), options.entry)
    count, results = len(options.output), len(function._results)
    if count and (count != results if results else count > len(function._memrefs)):
        raise ValueError(f"'{function.name}' has {results} results, but --output gives {count}")
    if len(set(map(os.path.realpath, options.output))) < count:
        raise ValueError("--output names one file twice")

    inputs = _get_inputs(function, options.input)
    outputs = _call(function, inputs)
    for name, array in outputs.items():
        print(f"{name}: {array.dtype} of shape {array.shape}")
        if not options.output and array.size <= 64:
            print(array)
    if options.check:
        _check(compile_for("reference")[function.name], inputs, outputs, options.target)
    if options.benchmark:
        _benchmark(function, inputs, options.target)
    arrays = list(outputs.values())
    saved = arrays[:count] if results else arrays[len(arrays) - count :]
    _values.write(dict(zip(options.output, saved, strict=True)))


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    options = _parse_options(arguments)
    try:
        _run(options)
    except mlir_pool.CompileError as error:
        print(error, file=sys.stderr)
    except (OSError, ValueError, TypeError, MemoryError) as error:
        print(f"pool-run: error: {error}", file=sys.stderr)
    else:
        return 0
    return 1
