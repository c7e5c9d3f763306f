"""Checks that several forms of one function give the same results on random arguments."""

import numpy as np

import mlir_pool as mp
from differential import as_tuple
from guard_pages import guarded
from mlir_pool._arrays import ELEMENTS, is_float
from pooling_cases import assert_agrees, random_array


def only_function(source, target="cpu"):
    module = mp.compile(source, target)
    (name,) = module
    return module[name]


def run(function, arrays, side):
    """Calls `function` on guarded copies of `arrays`.

    Returns its results, followed by its memref arguments as the call left them.
    """
    memrefs = function._memrefs
    copies = [guarded(x, side, writable=i in memrefs) for i, x in enumerate(arrays)]
    results = function(*copies)
    return [*(() if results is None else as_tuple(results)), *(copies[i] for i in memrefs)]


def make_arguments(function, generator, shapes=None):
    shapes = shapes or [[max(n, 2) if n < 0 else n for n in p.shape] for p in function._arguments]
    return [
        np.asarray(
            generator.random(shape) < 0.5
            if p.dtype == bool
            else random_array(generator, shape, ELEMENTS[p.dtype])
        )
        for p, shape in zip(function._arguments, shapes, strict=True)
    ]


def assert_same_meaning(original, *others, shapes=None, is_sum=None, finite=False, target="cpu"):
    """Asserts that `original` and `others`, compiled for `target`, agree with the reference.

    The expected results are those of the reference interpreter on `original`. With `is_sum`, floats
    may differ by rounding. With `finite`, the inputs hold no NaN or infinity.
    """
    print(original, *others, sep="\n// -----\n")
    reference = only_function(original, "reference")
    functions = [only_function(source, target) for source in (original, *others)]
    is_sum = ("addf" in original or "_sum" in original) if is_sum is None else is_sum
    for seed in range(8):
        arrays = make_arguments(reference, np.random.default_rng(seed), shapes)
        if finite:
            arrays = [np.nan_to_num(x, posinf=9, neginf=-9) for x in arrays]
        side = ("start", "end")[seed % 2]
        expected = run(reference, arrays, side)
        for function in functions:
            for found, wanted in zip(run(function, arrays, side), expected, strict=True):
                assert_agrees(found, wanted, summed=20 if is_sum else None)
                if is_float(wanted.dtype) and not is_sum and "numf" not in original:
                    zeros = wanted == 0
                    assert np.array_equal(np.signbit(found[zeros]), np.signbit(wanted[zeros]))
