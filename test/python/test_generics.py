"""The rewrites keep the values of the generics in generics/, and of random ones.

test/Conversion/LinalgToPool/spellings.mlir checks what each file in generics/ is rewritten to.
"""

import random
import re
from pathlib import Path

import pytest

import mlir_pool as mp
from generic_cases import draw_generic
from linalg_runner import assert_same_meaning
from pool_opt import pool_opt
from test_linalg import NAMES, make_function


def read_cases(name):
    cases = (Path(__file__).parent / "generics" / name).read_text().split("// -----")
    return [pytest.param(case, id=re.search(r"@(\w+)", case)[1]) for case in cases]


def check_case(source, *forms):
    shapes = [(2, 7, 6, 3), (3, 2), (2, 3, 3, 3)] if "?" in source else None
    assert_same_meaning(source, *forms, shapes=shapes, finite="cf.assert" in source)


@pytest.mark.parametrize("source", read_cases("named.mlir"))
def test_generics_that_become_named_ops(source):
    named = pool_opt(source, "--pool-specialize-linalg").stdout
    assert "linalg.pooling" in named
    check_case(source, named)


@pytest.mark.parametrize("source", read_cases("pooling.mlir"))
def test_generics_that_become_core_ops(source):
    converted = pool_opt(source, "--linalg-to-pool").stdout
    assert "pool.reduce_window" in converted
    check_case(source, converted, pool_opt(source, "--pool-specialize-linalg").stdout)


@pytest.mark.parametrize("source", read_cases("other.mlir"))
def test_generics_that_only_look_like_poolings(source):
    if "Compile this one only" in source:
        assert list(mp.compile(source)) == ["negative_dilation"]
    else:
        check_case(source)


@pytest.mark.parametrize("kind", ["tensor", "memref"])
@pytest.mark.parametrize("name", NAMES)
def test_named_ops_survive_generalizing(name, kind):
    """Covers random windows, types and dynamic sizes; named-ops.mlir has one of each op."""
    for seed in range(4):
        source, _, _ = make_function(name, random.Random(f"{name} {seed}"), kind, None)
        back = pool_opt(source, "--linalg-generalize-named-ops", "--pool-specialize-linalg")
        assert back.stdout == pool_opt(source).stdout


@pytest.mark.parametrize("seed", range(120))
def test_random_generics_are_recognized_and_keep_their_values(seed):
    source, shapes, is_pooling = draw_generic(random.Random(seed))
    print(source)
    assert ("pool.reduce_window" in pool_opt(source, "--linalg-to-pool").stdout) == is_pooling
    named = pool_opt(source, "--pool-specialize-linalg").stdout
    assert is_pooling or "linalg.pooling" not in named
    assert_same_meaning(source, *[named] * ("linalg.pooling" in named), shapes=shapes)


def test_a_strided_consumer_is_converted_once():
    assert_same_meaning("""!y = tensor<1x4x1xf32>
    func.func @f(%x: tensor<1x5x1xf32>, %w: tensor<2xf32>, %init: !y) -> !y {
      %y = linalg.pooling_nwc_sum ins(%x, %w : tensor<1x5x1xf32>, tensor<2xf32>)
          outs(%init : !y) -> !y
      %ones = arith.constant dense<1.0> : tensor<1x8x1xf32>
      %z = linalg.generic {
          indexing_maps = [affine_map<(n, w, c) -> (n, 2 * w, c)>,
                           affine_map<(n, w, c) -> (n, w, c)>],
          iterator_types = ["parallel", "parallel", "parallel"]}
          ins(%ones : tensor<1x8x1xf32>) outs(%y : !y) {
      ^bb0(%one: f32, %old: f32):
        %new = arith.addf %old, %one : f32
        linalg.yield %new : f32
      } -> !y
      return %z : !y
    }""")


def test_an_output_that_views_the_input_stays_as_loops():
    view = "memref<1x40x1xi32, strided<[42, 1, 1], offset: 2>>"
    assert_same_meaning(
        f"""func.func @f(%x: memref<1x42x1xi32>, %w: memref<2xi32>) {{
      %y = memref.subview %x[0, 2, 0] [1, 40, 1] [1, 1, 1] : memref<1x42x1xi32> to {view}
      linalg.pooling_nwc_sum ins(%x, %w : memref<1x42x1xi32>, memref<2xi32>) outs(%y : {view})
      return
    }}""",
        is_sum=False,
    )
