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
from mlir_pool import _compare, _module, _repeats, _sources, _tuner, _values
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
    add("file", help="MLIR text or bytecode, an .onnx file, or - for standard input")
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
    add(
        "--tune",
        action="store_true",
        help="time the schedules of each pooling, and write the IR with the best to standard "
        "output, or to the one file of --output",
    )
    options = parser.parse_args(arguments)
    if options.tune and (options.target == "reference" or options.benchmark):
        parser.error("--tune takes a CPU or a Vulkan device, and no --benchmark")
    if options.tune and len(options.output) > 1:
        parser.error("--tune writes one file")
    if options.tune and options.output:
        # Tuning takes long, so a wrong path should not come out only at its end.
        path = Path(options.output[0])
        if path.suffix == ".npy" or path.is_dir() or not path.parent.is_dir():
            parser.error(f"--tune writes MLIR text, and cannot write that to {path}")
    return options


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
    names = [f"result {i}" for i in range(len(function._results))]
    names += [f"argument {i}" for i in function._memrefs]
    return dict(zip(names, _repeats.call_on_copies(function, inputs), strict=True))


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
    arrays, outputs = _repeats.make_host_buffers(function, inputs)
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


def _tune(source: bytes, name: str, inputs: list[Array], options: argparse.Namespace) -> None:
    report = functools.partial(print, file=sys.stderr, flush=True)
    tuner, count = _tuner.Tuner(source, name, inputs, options.target), 0
    for op in tuner.tune(report):
        count += 1
        outcome = f"{op.gain:.2f} times as fast with {op.best}" if op.best else "stays as it is"
        report(f"{op.label}: {outcome}")
    if not count:
        report("there is no pooling that takes a schedule")
    if options.output:
        _values.write({options.output[0]: tuner.get_source()})
    else:
        sys.stdout.buffer.write(tuner.get_source())


def _run(options: argparse.Namespace) -> None:
    if options.threads is not None:
        mlir_pool.set_num_threads(options.threads)
    # The source is kept, since --check compiles it again and a pipe can be read only once.
    source = _sources.read(options.file)
    compile_for = functools.partial(_module.compile_bytes, source, os.fsencode(options.file))
    function = _choose_function(compile_for(options.target), options.entry)
    if options.tune:
        _tune(source, function.name, _get_inputs(function, options.input), options)
        return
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
