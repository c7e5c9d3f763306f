"""Runs compiled code between guard pages, and compares it with the reference."""

import functools

import numpy as np

import mlir_pool as mp
from guard_pages import SIDES, guarded, junk_like
from pooling_cases import assert_agrees


@functools.cache
def host_isas():
    """The instruction sets that this CPU runs."""
    isas = []
    for isa in ("sse4.2", "avx2", "avx512", "neon"):
        try:
            mp.compile("", isa=isa)
        except mp.CompileError:
            continue
        isas.append(isa)
    return isas or ["host"]


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


def run_guarded(function, arguments, like):
    """Yields the results on one thread and on two, with guard pages on either side."""
    for threads, side in enumerate(SIDES, start=1):
        mp.set_num_threads(threads)
        inputs = [guarded(x, side) if isinstance(x, np.ndarray) else x for x in arguments]
        yield as_tuple(function(*inputs, out=tuple(junk_like(x, side) for x in like)))


def check_case(case, seed, isa="host", target="cpu"):
    source = case.source()
    print(f"// seed {seed}, {target}, isa {isa}\n{source}// {case}")
    arguments = case.arguments(seed)
    expected = as_tuple(mp.compile(source, "reference").f(*arguments))
    for results in run_guarded(mp.compile(source, target, isa=isa).f, arguments, expected):
        for found, wanted in zip(results, expected, strict=True):
            assert_agrees(found, wanted, case.summed)
