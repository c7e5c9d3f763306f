"""Random ops keep their values through the conversions to and from linalg and TOSA."""

import subprocess

import numpy as np
import pytest

import mlir_pool as mp
from differential import as_tuple
from pool_opt import pool_opt
from pooling_cases import Case, assert_agrees, random_case
from test_front_ends import tosa

TOSA_TARGET = "profiles=pro_int,pro_fp extensions=int16,bf16,fp8e4m3,fp8e5m2 level=8k"


def stock_mlir_opt(source, *flags):
    return subprocess.run(
        ["mlir-opt", *flags], input=source, text=True, stdout=subprocess.PIPE
    ).returncode


def check(case, seed, source, *forms):
    print(source, *(form for form, _ in forms), sep="\n// -----\n")
    arguments = case.arguments(seed)
    expected = as_tuple(mp.compile(source, "reference").f(*arguments))
    for form, target in forms:
        for found, wanted in zip(
            as_tuple(mp.compile(form, target).f(*arguments)), expected, strict=True
        ):
            assert_agrees(found, wanted, None if "max" in case.op else 12)


@pytest.mark.parametrize("seed", range(80))
def test_to_linalg_and_back(seed):
    """The reference target runs the exported form as upstream's plain loops."""
    case = random_case(seed)
    exported = pool_opt(case.source(), "--pool-to-linalg").stdout
    assert stock_mlir_opt(exported) == 0
    check(case, seed, case.source(), (exported, "reference"), (exported, "cpu"))


@pytest.mark.parametrize(("batch", "channels", "dynamic"), [(0, 2, 1), (2, 0, 0)])
def test_an_empty_axis_beside_a_dynamic_one_is_exported(batch, channels, dynamic):
    shapes = {"kernel": [1, 1, 2], "stride": [1] * 3, "pad": [0] * 6}
    case = Case("avg_pool", "f32", [2, 2, 3], batch, channels, True, shapes, dynamic_dims={dynamic})
    exported = pool_opt(case.source(), "--pool-to-linalg").stdout
    check(case, 0, case.source(), (exported, "reference"), (exported, "cpu"))


def test_the_exported_mean_of_very_many_ones_is_one():
    case = Case("avg_pool_to_size", "f32", [2**25], shapes={"size": [1]})
    exported = pool_opt(case.source(), "--pool-to-linalg").stdout
    assert mp.compile(exported, "reference").f(np.ones(case.shape, np.float32)).item() == 1


@pytest.mark.parametrize("element", ["f32", "i8", "i16", "f16", "bf16"])
@pytest.mark.parametrize("op", ["max_pool", "avg_pool", "avg_pool_to_size"])
def test_to_tosa_and_back(op, element):
    exported = 0
    for seed in range(300):
        case = random_case(seed, op, element, dynamic=False)
        case.indices = False
        result = pool_opt(case.source(), "--pool-to-tosa", check=False)
        if result.returncode != 0:
            assert "cannot be expressed in TOSA: " in result.stderr
            continue
        # The inferred types take the place of the casts to `?`, which are not TOSA.
        source = pool_opt(case.source(), "--pool-infer-shapes", "--pool-to-tosa").stdout
        assert stock_mlir_opt(source, f"--tosa-attach-target={TOSA_TARGET}", "--tosa-validate") == 0
        back = pool_opt(source, "--tosa-to-pool").stdout
        assert "_pool2d" in source
        assert "_pool2d" not in back
        check(case, seed, case.source(), (back, "reference"), (source, "cpu"))
        if (exported := exported + 1) == 4:
            break
    assert exported == 4


@pytest.mark.parametrize(
    ("op", "element", "options"),
    [("max", "i8", ""), ("avg", "i8", ", acc_type = i32"), ("avg", "f32", ", acc_type = f32")],
)
def test_tosa_means_what_upstream_lowers_it_to(op, element, options):
    source = tosa(op, element, "?", options)
    upstream = pool_opt(source, "--pass-pipeline=builtin.module(func.func(tosa-to-linalg-named))")
    x = (
        np.random.default_rng(0)
        .integers(-128, 128, (2, 9, 11, 5))
        .astype(element[0] + "41"[element == "i8"])
    )
    assert_agrees(mp.compile(source).f(x), mp.compile(upstream.stdout, "reference").f(x), 128)


@pytest.mark.parametrize("channels_first", [False, True])
def test_counted_padding_and_a_dynamic_batch_in_tosa(channels_first):
    shapes = {"kernel": [3, 2], "stride": [2, 1], "pad": [1, 1, 0, 1]}
    case = Case("avg_pool", "i8", [6, 5], 2, 3, channels_first, shapes, {"input_zp": 7})
    case.flags, case.dynamic_dims = ["count_include_pad"], {0}
    source = pool_opt(case.source(), "--pool-infer-shapes", "--pool-to-tosa").stdout
    target = f"--tosa-attach-target={TOSA_TARGET} specification_version=1.1.draft"
    assert stock_mlir_opt(source, target, "--tosa-validate") == 0
    check(case, 0, case.source(), (source, "cpu"))
