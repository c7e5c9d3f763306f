"""What is an error by itself stays one inside a pooling's kernel, and on a GPU."""

import numpy as np
import pytest

import mlir_pool as mp
from gpu_devices import LAVAPIPE

TARGETS = ["cpu", "reference", LAVAPIPE]
X = np.array([6, 12, 0, 18, 24], np.int32).reshape(1, 5, 1)
DIVISORS = {
    "argument": "%d = arith.index_cast %n : index to i32",
    "position": """%i = linalg.index 1 : index
        %product = arith.muli %i, %n : index
        %less = arith.maxsi %product, %n : index
        %d = arith.index_cast %less : index to i32""",
    "affine": """%same = affine.apply affine_map<()[s] -> (9 floordiv s)>()[%n]
        %d = arith.index_cast %same : index to i32""",
}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("divisor", DIVISORS)
def test_a_division_by_a_size_after_a_pooling(divisor, target):
    source = f"""!y = tensor<1x2x1xi32>
    func.func @f(%x: tensor<1x5x1xi32>, %n: index) -> !y {{
      %w = tensor.empty() : tensor<2xi32>
      %zeros = arith.constant dense<0> : !y
      %sums = linalg.pooling_nwc_sum {{strides = dense<3> : tensor<1xi64>}}
          ins(%x, %w : tensor<1x5x1xi32>, tensor<2xi32>) outs(%zeros : !y) -> !y
      %y = linalg.map ins(%sums : !y) outs(%zeros : !y) (%sum: i32, %old: i32) {{
        {DIVISORS[divisor]}
        %mean = arith.divsi %sum, %d : i32
        linalg.yield %mean : i32
      }}
      return %y : !y
    }}"""
    function = mp.compile(source, target).f
    assert function(X, 3).ravel().tolist() == [6, 14]
    with pytest.raises(ValueError, match="division by zero"):
        function(X, 0)


def core_op(regions, kind="tensor", flags=""):
    """Sums the pairs at 0 and at 3, so no window holds the element between them."""
    x, y, table = (f"{kind}<{shape}xi32>" for shape in ("1x5x1", "1x2x1", "?"))
    results = f"-> {y}" if kind == "tensor" else ""
    return f"""func.func @f(%x: {x}, %y: {y}, %table: {table}, %n: i32) {results} {{
      {"%z =" if results else ""} pool.reduce_window <addi> ins(%x : {x}) outs(%y : {y}) dims [1]
          window [2] strides [3] dilations [1] pads [0, 0] {flags} {regions} {results}
      return {f"%z : {y}" if results else ""}
    }}"""


def call(function, x=X, table=(0, 0), n=1):
    y = np.full((1, 2, 1), 6, np.int32)
    z = function(x.copy(), y, np.array(table, np.int32), n)
    return (y if z is None else z).ravel().tolist()


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("kind", ["tensor", "memref"])
def test_a_division_in_a_prologue(kind, target):
    prologue = """prologue { ^bb0(%tap: i32):
      %quotient = arith.divsi %n, %tap : i32
      pool.yield %quotient : i32
    }"""
    function = mp.compile(core_op(prologue, kind), target).f
    assert call(function, n=72) == [18, 7]
    with pytest.raises(ValueError, match="division by zero"):
        call(function, X[:, ::-1] - 6)
    with pytest.raises(ValueError, match="overflow"):
        call(function, X - 7, n=-(2**31))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("kind", ["tensor", "memref"])
@pytest.mark.parametrize(("flags", "expected"), [("", [6, 14]), ("accumulate", [8, 16])])
def test_a_division_in_an_epilogue(flags, expected, kind, target):
    epilogue = """epilogue { ^bb0(%sum: i32, %taps: index):
      %quotient = arith.divsi %sum, %n : i32
      pool.yield %quotient : i32
    }"""
    function = mp.compile(core_op(epilogue, kind, flags), target).f
    assert call(function, n=3) == expected
    with pytest.raises(ValueError, match="division by zero"):
        call(function, n=0)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("kind", "read"), [("tensor", "extract"), ("memref", "load")])
def test_a_table_that_is_too_short_for_an_epilogue(kind, read, target):
    epilogue = f"""epilogue {{ ^bb0(%sum: i32, %taps: index):
      %i = pool.position 1
      %factor = {kind}.{read} %table[%i] : {kind}<?xi32>
      %product = arith.muli %sum, %factor : i32
      pool.yield %product : i32
    }}"""
    function = mp.compile(core_op(epilogue, kind), target).f
    assert call(function, table=[2, 3]) == [36, 126]
    with pytest.raises(ValueError, match=r"out.of.(bounds|range)|outside"):
        call(function, table=[2])


def test_a_pad_that_no_window_reads_is_not_a_divisor():
    source = """!y = tensor<2xi32>
    func.func @f(%x: tensor<4xi32>, %n: i32) -> !y {
      %w = tensor.empty() : tensor<2xi32>
      %zero = arith.constant 0 : i32
      %zeros = arith.constant dense<0> : !y
      %padded = tensor.pad %x low[0] high[1] { ^bb0(%i: index):
        tensor.yield %zero : i32
      } : tensor<4xi32> to tensor<5xi32>
      %y = linalg.generic {iterator_types = ["parallel", "reduction"], indexing_maps = [
          affine_map<(i, k) -> (2 * i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}
          ins(%padded, %w : tensor<5xi32>, tensor<2xi32>) outs(%zeros : !y) {
      ^bb0(%tap: i32, %unused: i32, %old: i32):
        %quotient = arith.divsi %n, %tap : i32
        %sum = arith.addi %old, %quotient : i32
        linalg.yield %sum : i32
      } -> !y
      return %y : !y
    }"""
    function = mp.compile(source).f
    assert function(np.array([1, 2, 3, 4], np.int32), 12).tolist() == [18, 7]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("index", "expected"),
    [
        ("(i + j) mod 4", [[0, 1, 2], [1, 2, 3], [2, 3, 0]]),
        ("(2 * i + 2 * j) mod 6", [[0, 2, 4], [2, 4, 0], [4, 0, 2]]),
        ("i mod 2 * 7 + i floordiv 2", [[0] * 3, [7] * 3, [1] * 3]),
    ],
)
def test_an_irregular_index_that_leaves_its_array(index, expected, target):
    source = f"""!y = tensor<3x3xi32>
    func.func @f(%x: tensor<?xi32>) -> !y {{
      %empty = tensor.empty() : !y
      %y = linalg.generic {{iterator_types = ["parallel", "parallel"],
          indexing_maps = [affine_map<(i, j) -> ({index})>, affine_map<(i, j) -> (i, j)>]}}
          ins(%x : tensor<?xi32>) outs(%empty : !y) {{
      ^bb0(%element: i32, %old: i32):
        linalg.yield %element : i32
      }} -> !y
      return %y : !y
    }}"""
    function, x = mp.compile(source, target).f, np.arange(np.max(expected) + 1, dtype=np.int32)
    assert function(x).tolist() == expected
    with pytest.raises(ValueError, match="reaches outside"):
        function(x[:-1])
