"""A pooling on overlapping memrefs gives the result of running its linalg loops in order."""

import numpy as np
import pytest

import mlir_pool as mp
from gpu_devices import LAVAPIPE
from pool_opt import pool_opt

#: Ways for %source to be %m if %c holds, and otherwise %n.
ROUTES = {
    "select": "%source = arith.select %c, %m, %n : !m",
    "if": "%source = scf.if %c -> !m { scf.yield %m : !m } else { scf.yield %n : !m }",
    "for": """%0 = arith.constant 0 : index
      %1 = arith.constant 1 : index
      %turns = arith.select %c, %1, %0 : index
      %source, %other = scf.for %i = %0 to %turns step %1 iter_args(%a = %n, %b = %m) -> (!m, !m) {
        scf.yield %b, %a : !m, !m
      }""",
    "branch": "cf.cond_br %c, ^next(%m : !m), ^next(%n : !m)\n^next(%source: !m):",
    "call": "%source = func.call @pick(%m, %n, %c) : (!m, !m, i1) -> !m",
}
PASSES = [[], ["--linalg-to-pool"], ["--linalg-to-pool", "--canonicalize", "--linalg-to-pool"]]


def shifted_sum(route):
    """Adds each element of %source to the next one of %m."""
    return f"""!m = memref<1x8x1xi32>
    !in = memref<1x7x1xi32, strided<[8, 1, 1]>>
    !out = memref<1x7x1xi32, strided<[8, 1, 1], offset: 1>>
    func.func private @pick(%m: !m, %n: !m, %c: i1) -> !m {{
      %picked = arith.select %c, %m, %n : !m
      return %picked : !m
    }}
    func.func @f(%m: !m, %n: !m, %c: i1) {{
      {route}
      %w = memref.alloca() : memref<1xi32>
      %in = memref.subview %source[0, 0, 0] [1, 7, 1] [1, 1, 1] : !m to !in
      %out = memref.subview %m[0, 1, 0] [1, 7, 1] [1, 1, 1] : !m to !out
      linalg.pooling_nwc_sum ins(%in, %w : !in, memref<1xi32>) outs(%out : !out)
      return
    }}"""


def ones():
    return np.ones((1, 8, 1), np.int32)


@pytest.mark.parametrize("passes", PASSES, ids=len)
@pytest.mark.parametrize("route", ROUTES)
def test_views_that_pass_through_control_flow(route, passes):
    function = mp.compile(pool_opt(shifted_sum(ROUTES[route]), *passes).stdout).f
    function(same := ones(), ones(), True)
    assert same.ravel().tolist() == [1, 2, 3, 4, 5, 6, 7, 8]
    function(apart := ones(), ones(), False)
    assert apart.ravel().tolist() == [1, 2, 2, 2, 2, 2, 2, 2]
    function(twice := ones(), twice, False)
    assert twice.ravel().tolist() == [1, 2, 3, 4, 5, 6, 7, 8]


WINDOW_FIRST = """func.func @f(%x: memref<8xi32>, %y: memref<6xi32>) {
  %w = memref.alloca() : memref<3xi32>
  linalg.generic {iterator_types = ["reduction", "parallel"], indexing_maps = [
      affine_map<(k, i) -> (i + k)>, affine_map<(k, i) -> (k)>, affine_map<(k, i) -> (i)>]}
      ins(%x, %w : memref<8xi32>, memref<3xi32>) outs(%y : memref<6xi32>) {
  ^bb0(%tap: i32, %unused: i32, %old: i32):
    %sum = arith.addi %old, %tap : i32
    linalg.yield %sum : i32
  }
  return
}"""


@pytest.mark.parametrize("passes", [[], ["--pool-specialize-linalg"]], ids=len)
def test_arguments_at_every_distance(passes):
    function = mp.compile(pool_opt(WINDOW_FIRST, *passes).stdout).f
    for start in range(19):
        found, expected = np.arange(24, dtype=np.int32), list(range(24))
        for k in range(3):
            for i in range(6):
                expected[start + i] += expected[8 + i + k]
        function(found[8:16], found[start : start + 6])
        assert found.tolist() == expected, start


def test_typed_views_of_one_arena():
    function = mp.compile("""!v = memref<1x4x1xi32>
    func.func @f(%arena: memref<64xi8>, %other: !v, %c: i1, %from: index, %to: index) {
      %view = memref.view %arena[%from][] : memref<64xi8> to !v
      %in = arith.select %c, %view, %other : !v
      %out = memref.view %arena[%to][] : memref<64xi8> to !v
      %w = memref.alloca() : memref<1xi32>
      linalg.pooling_nwc_sum ins(%in, %w : !v, memref<1xi32>) outs(%out : !v)
      return
    }""").f
    words = np.ones(16, np.int32)
    function(words.view(np.int8), ones()[:, :4], True, 32, 36)
    assert words[8:13].tolist() == [1, 2, 3, 4, 5]


def test_outputs_that_overlap_one_another():
    function = mp.compile("""!y = memref<1x16x1xi32, strided<[0, ?, 1]>>
    func.func @f(%x: memref<1x17x1xi32>, %m: memref<16xi32>, %step: index) {
      %y = memref.reinterpret_cast %m to offset: [0], sizes: [1, 16, 1], strides: [0, %step, 1]
          : memref<16xi32> to !y
      %w = memref.alloca() : memref<2xi32>
      linalg.pooling_nwc_sum ins(%x, %w : memref<1x17x1xi32>, memref<2xi32>) outs(%y : !y)
      return
    }""").f
    for step, expected in [(0, [32] + [0] * 15), (1, [2] * 16)]:
        function(np.ones((1, 17, 1), np.int32), m := np.zeros(16, np.int32), step)
        assert m.tolist() == expected


@pytest.mark.parametrize("passes", PASSES, ids=len)
def test_a_gpu_takes_only_arguments_that_are_apart(passes):
    function = mp.compile(pool_opt(WINDOW_FIRST, *passes).stdout, LAVAPIPE).f
    memory = np.ones(14, np.int32)
    function(memory[:8], memory[8:])
    assert memory.tolist() == [1] * 8 + [4] * 6
    with pytest.raises(ValueError, match=r"argument 1 is written.* must not overlap argument 0"):
        function(memory[:8], memory[7:13])


def test_a_gpu_reads_one_array_through_two_arguments():
    source = """!m = memref<2xi32>
    func.func @f(%a: !m, %b: !m, %y: !m) {
      linalg.mul ins(%a, %b : !m, !m) outs(%y : !m)
      return
    }"""
    x, y = np.array([3, 4], np.int32), np.zeros(2, np.int32)
    mp.compile(source, LAVAPIPE).f(x, x, y)
    assert y.tolist() == [9, 16]


def test_a_gpu_refuses_a_transpose_in_place():
    source = """!m = memref<4x4xi32>
    func.func @f(%m: !m) {
      linalg.transpose ins(%m : !m) outs(%m : !m) permutation = [1, 0]
      return
    }"""
    with pytest.raises(mp.CompileError, match="reads other elements of the buffer that it writes"):
        mp.compile(source, LAVAPIPE)
