"""Canonicalization keeps the values. test/Dialect/IR shows where each rewrite applies."""

import re

import numpy as np
import pytest

import mlir_pool as mp
from differential import as_tuple
from pool_opt import pool_opt
from pooling_cases import TYPES, Case, assert_agrees, random_case, tensor_type


def window(kernel, stride=1, pad=(0, 0), **more):
    return {"kernel": [kernel], "stride": [stride], "pad": list(pad)} | more


def check(source, arguments, summed):
    """Returns the canonical source, once both targets agree on it with the original."""
    canonical = pool_opt(source, "--canonicalize").stdout
    print(source, canonical)
    expected = as_tuple(mp.compile(source, "reference").f(*arguments))
    for target in ("reference", "cpu"):
        results = as_tuple(mp.compile(canonical, target).f(*arguments))
        for found, wanted in zip(results, expected, strict=True):
            assert_agrees(found, wanted, summed)
    return canonical


def find_ops(source):
    return re.findall(r"pool\.(\w*pool\w*)", source)


@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize(
    ("op", "element", "shapes", "settings", "becomes"),
    [
        ("max_pool", "f32", window(1, dilation=[3]), {}, None),
        ("max_pool", "f32", window(1), {"dynamic_dims": {0, 1, 2}}, None),
        ("avg_pool", "bf16", window(1), {}, None),
        ("min_pool", "ui8", window(1), {}, None),
        ("sum_pool", "f16", window(1), {}, None),
        ("sum_pool", "i64", window(1), {"zero_points": {"input_zp": 5}}, "sum_pool"),
        ("sum_pool", "i8", window(1), {"widened": "i32"}, "sum_pool"),
        ("avg_pool", "i16", window(1), {"zero_points": {"input_zp": 5, "output_zp": 5}}, None),
        ("avg_pool_to_size", "f32", {"size": [12]}, {}, None),
        (
            "max_pool",
            "f32",
            window(12),
            {"indices": True, "flags": ["ignore_nan"]},
            "max_pool_to_size",
        ),
        ("max_pool", "ui8", window(15, 9, (2, 1)), {}, "max_pool_to_size"),
        ("avg_pool", "i8", window(12), {"zero_points": {"output_zp": 9}}, "avg_pool_to_size"),
        ("avg_pool", "f32", window(14, 1, (1, 1)), {"flags": ["acc_type f64"]}, "avg_pool_to_size"),
        (
            "avg_pool",
            "f32",
            window(14, 5),
            {"flags": ["ceil_mode count_include_pad"]},
            "avg_pool_to_size",
        ),
        ("max_pool_to_size", "f32", {"size": [4]}, {"indices": True}, "max_pool"),
        ("avg_pool_to_size", "ui8", {"size": [3]}, {"zero_points": {"input_zp": 7}}, "avg_pool"),
    ],
)
def test_rewrites(op, element, shapes, settings, becomes, channels_first):
    case = Case(op, element, [12], 2, 3, channels_first, shapes, **settings)
    canonical = check(case.source(), case.arguments(3), None if case.only_selects else 1)
    assert find_ops(canonical) == [becomes] * bool(becomes)


@pytest.mark.parametrize(
    ("op", "shapes"), [("max_pool", window(3)), ("max_pool_to_size", {"size": [5]})]
)
def test_unused_indices_are_dropped(op, shapes):
    case = Case(op, "f32", [12], 2, 3, shapes=shapes, flags=["ignore_nan"], indices=True)
    source = case.source().replace(", tensor<?x?x?xi64>) {", ") {")
    source = re.sub("return .*", "return %y : tensor<?x?x?xf32>", source)
    assert "i64" not in check(source, case.arguments(3), None)


def with_constant_inputs(case, arrays):
    source = re.sub(r"@f\(.*?\) ->", "@f() ->", case.source(), count=1)
    for name, array, element in zip(
        ["x", "indices"], arrays, [case.element, case.index_type], strict=False
    ):
        tensor = tensor_type(array.shape, element)
        constant = f'  %{name} = arith.constant dense<"0x{array.tobytes().hex()}"> : {tensor}\n'
        source = source.replace("{\n", "{\n" + constant, 1)
    return source


@pytest.mark.parametrize("op", TYPES)
def test_small_constants_fold(op):
    folded = 0
    for seed in range(200):
        case = random_case(seed, op, dynamic=False)
        if "ui" not in case.element and 0 < np.prod(case.shape) <= 100 and folded < 5:
            source = with_constant_inputs(case, case.arguments(seed))
            folded += not find_ops(check(source, [], None if case.only_selects else 8))
    assert folded == 5
