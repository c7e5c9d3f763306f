"""Dynamic sizes that do not agree are an error, whatever fusion and bufferization make of an op."""

import numpy as np
import pytest

import mlir_pool as mp
from gpu_devices import LAVAPIPE
from guard_pages import guarded

#: With %a = [1, 2, 3], each gives %y for one value of %n, and is invalid for any other.
PROGRAMS = {
    "insert": (
        "%y = tensor.insert_slice %a into %zeros[1] [%n] [1] : !any into !six",
        3,
        [0, 1, 2, 3, 0, 0],
    ),
    "parallel insert": (
        """%y = scf.forall (%i) in (2) shared_outs(%shared = %zeros) -> !six {
          %start = affine.apply affine_map<(i) -> (3 * i)>(%i)
          %own = linalg.abs ins(%x : !any) outs(%like : !any) -> !any
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %own into %shared[%start] [%n] [1] : !any into !six
          }
        }""",
        3,
        [1, 2, 3, 1, 2, 3],
    ),
    "concat": (
        """%tail = tensor.splat %zero[%n] : !any
        %y = tensor.concat dim(0) %a, %tail : (!any, !any) -> !six""",
        3,
        [1, 2, 3, 0, 0, 0],
    ),
    "pad": (
        """%y = tensor.pad %a low[%n] high[0] { ^bb0(%i: index):
          tensor.yield %zero : f32
        } : !any to !six""",
        3,
        [0, 0, 0, 1, 2, 3],
    ),
    "copy": (
        """%into = tensor.empty(%n) : !any
        %copy = bufferization.materialize_in_destination %a in %into : (!any, !any) -> !any
        %y = tensor.insert_slice %copy into %zeros[0] [%n] [1] : !any into !six""",
        3,
        [1, 2, 3, 0, 0, 0],
    ),
    "unpack": (
        """%tiles = tensor.expand_shape %a [[0, 1]] output_shape [1, %size]
            : !any into tensor<1x?xf32>
        %into = tensor.empty() : tensor<2xf32>
        %two = linalg.unpack %tiles inner_dims_pos = [0] inner_tiles = [%n] into %into
            : tensor<1x?xf32> -> tensor<2xf32>
        %y = tensor.insert_slice %two into %zeros[0] [2] [1] : tensor<2xf32> into !six""",
        3,
        [1, 2, 0, 0, 0, 0],
    ),
    "fused": (
        """%w = tensor.empty() : tensor<2xf32>
        %init = arith.constant dense<0.0> : tensor<2xf32>
        %sums = linalg.generic {iterator_types = ["parallel", "reduction"], indexing_maps = [
            affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}
            ins(%a, %w : !any, tensor<2xf32>) outs(%init : tensor<2xf32>) {
        ^bb0(%tap: f32, %unused: f32, %old: f32):
          %sum = arith.addf %old, %tap : f32
          linalg.yield %sum : f32
        } -> tensor<2xf32>
        %into = tensor.empty(%n) : !any
        %negated = linalg.negf ins(%sums : tensor<2xf32>) outs(%into : !any) -> !any
        %y = tensor.insert_slice %negated into %zeros[0] [%n] [1] : !any into !six""",
        2,
        [-3, -5, 0, 0, 0, 0],
    ),
}


@pytest.mark.parametrize("target", ["cpu", "reference"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_only_one_size_is_right(name, target):
    body, size, expected = PROGRAMS[name]
    source = f"""!any = tensor<?xf32>
    !six = tensor<6xf32>
    func.func @f(%x: !any, %n: index) -> !six {{
      %first = arith.constant 0 : index
      %zero = arith.constant 0.0 : f32
      %empty = tensor.empty() : !six
      %zeros = linalg.fill ins(%zero : f32) outs(%empty : !six) -> !six
      %size = tensor.dim %x, %first : !any
      %like = tensor.empty(%size) : !any
      %a = linalg.abs ins(%x : !any) outs(%like : !any) -> !any
      {body}
      return %y : !six
    }}"""
    function, x = mp.compile(source, target).f, np.float32([1, -2, 3])
    out = guarded(np.ones(6, np.float32), "end", writable=True)
    assert function(x, size, out=out).tolist() == expected
    for wrong in (size - 1, size + 1):
        with pytest.raises(ValueError, match="at line"):
            function(x, wrong, out=out)


#: Each claims that %a has 4 elements.
CLAIMS = {
    "cast": "%y = tensor.cast %a : !any to !four",
    "operand": "%y = linalg.max ins(%a, %zeros : !any, !four) outs(%zeros : !four) -> !four",
    "concat": "%y = tensor.concat dim(0) %a : (!any) -> !four",
    "slice": """%n = tensor.dim %zeros, %first : !four
        %y = tensor.insert_slice %a into %zeros[0] [%n] [1] : !any into !four""",
    "pack": """%into = tensor.empty() : tensor<2x2xf32>
        %tiles = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %into
            : !any -> tensor<2x2xf32>
        %y = tensor.collapse_shape %tiles [[0, 1]] : tensor<2x2xf32> into !four""",
}
PRODUCERS = {
    "elementwise": "%a = linalg.abs ins(%x : !any) outs(%like : !any) -> !any",
    "pooling": """%a = pool.reduce_window <maximumf> ins(%x : !any) outs(%like : !any) dims [0]
        window [1] strides [1] dilations [1] pads [0, 0] -> !any""",
}


@pytest.mark.parametrize("producer", PRODUCERS)
@pytest.mark.parametrize("claim", CLAIMS)
def test_no_op_trusts_a_size_that_a_later_one_claims(claim, producer):
    function = mp.compile(f"""!any = tensor<?xf32>
    !four = tensor<4xf32>
    func.func @f(%x: !any) -> !four {{
      %first = arith.constant 0 : index
      %zeros = arith.constant dense<0.0> : !four
      %size = tensor.dim %x, %first : !any
      %like = tensor.empty(%size) : !any
      {PRODUCERS[producer]}
      {CLAIMS[claim]}
      return %y : !four
    }}""").f
    out = guarded(np.zeros(4, np.float32), "end", writable=True)
    assert function(np.float32([1, 2, 3, 4]), out=out).tolist() == [1, 2, 3, 4]
    for size in (2, 5, 40_000):
        with pytest.raises(ValueError, match=r"at line|\[[a-z-]+\]"):
            function(guarded(np.ones(size, np.float32), "end"), out=out)


@pytest.mark.parametrize("target", ["cpu", "reference", LAVAPIPE])
def test_an_index_of_more_than_32_bits(target):
    source = """!t = tensor<2xi64>
    func.func @f(%places: !t, %table: !t, %shift: index) -> !t {
      %y = linalg.map ins(%places : !t) outs(%places : !t) (%place: i64, %old: i64) {
        %i = arith.index_cast %place : i64 to index
        %shifted = arith.addi %i, %shift : index
        %element = tensor.extract %table[%shifted] : !t
        linalg.yield %element : i64
      }
      return %y : !t
    }"""
    function, table = mp.compile(source, target).f, np.int64([7, 8])
    assert function(np.int64([2, 1]), table, -1).tolist() == [8, 7]
    for places, shift in [([0, 2**32], 0), ([0, 1], 2**32)]:
        with pytest.raises(ValueError, match="at line"):
            function(np.int64(places), table, shift)
