"""Upstream's ops around a pooling: what is undefined is an error, and arguments stay apart."""

import numpy as np
import pytest

import mlir_pool as mp
from gpu_devices import LAVAPIPE
from guard_pages import guarded

TARGETS = ["cpu", "reference", LAVAPIPE]


@pytest.mark.parametrize("target", TARGETS)
def test_a_division_after_a_pooling_keeps_its_check(target):
    source = """!y = tensor<1x2x1xi32>
    func.func @f(%x: tensor<1x3x1xi32>, %d: i32) -> !y {
      %w = tensor.empty() : tensor<2xi32>
      %zeros = arith.constant dense<0> : !y
      %sums = linalg.pooling_nwc_sum ins(%x, %w : tensor<1x3x1xi32>, tensor<2xi32>)
          outs(%zeros : !y) -> !y
      %y = linalg.map ins(%sums : !y) outs(%zeros : !y) (%sum: i32, %old: i32) {
        %mean = arith.divsi %sum, %d : i32
        linalg.yield %mean : i32
      }
      return %y : !y
    }"""
    function, x = mp.compile(source, target).f, np.array([[[2], [4], [8]]], np.int32)
    assert function(x, 2).ravel().tolist() == [3, 6]
    with pytest.raises(ValueError, match="division by zero"):
        function(x, 0)


def make_generic(index, body="linalg.yield %tap : i32"):
    return f"""!t = tensor<?xi32>
    func.func @f(%x: !t, %w: !t, %y: !t) -> !t {{
      %z = linalg.generic {{
          indexing_maps = [affine_map<(i, j) -> ({index})>, affine_map<(i, j) -> (j)>,
                           affine_map<(i, j) -> (i)>],
          iterator_types = ["parallel", "reduction"]}}
          ins(%x, %w : !t, !t) outs(%y : !t) {{
      ^bb0(%tap: i32, %unused: i32, %old: i32):
        {body}
      }} -> !t
      return %z : !t
    }}"""


def test_a_division_in_a_tap_keeps_its_check():
    body = """%one = arith.divsi %tap, %tap : i32
        %new = arith.addi %old, %one : i32
        linalg.yield %new : i32"""
    function = mp.compile(make_generic("i + j", body)).f
    x, two = np.array([5, 6, 7], np.int32), np.zeros(2, np.int32)
    assert function(x, two, two).tolist() == [2, 2]
    with pytest.raises(ValueError, match="division by zero"):
        function(x - 6, two, two)


@pytest.mark.parametrize(
    ("index", "least_size", "expected"),
    [
        ("i - j + 4", 9, [0, 1, 2, 3, 4]),
        ("(i mod 4) * 3", 10, [0, 3, 6, 9, 0]),
        ("(i - j) floordiv 3 + 2", 4, [0, 1, 1, 1, 2]),
        ("(i - j) ceildiv 3 + 1", 4, [0, 0, 1, 1, 1]),
        # These stay inside what the bounds of their parts add up to.
        ("i - i floordiv 2 + i mod 2", 4, [0, 2, 1, 3, 2]),
        ("(i * 2 + j * 4) mod 8", 7, [0, 2, 4, 6, 0]),
    ],
)
def test_an_index_may_have_its_extremes_in_the_middle(index, least_size, expected):
    function, five = mp.compile(make_generic(index)).f, np.zeros(5, np.int32)
    x = np.arange(least_size, dtype=np.int32)
    assert function(guarded(x, "end"), five, five).tolist() == expected
    with pytest.raises(ValueError, match="reaches outside"):
        function(guarded(x[:-1], "end"), five, five)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("sizes", [("6", "7"), ("?", "?")])
def test_an_index_that_uses_a_loop_twice_may_just_fit(sizes, target):
    y, x = (f"tensor<{size}xi32>" for size in sizes)
    source = f"""func.func @f(%x: {x}, %y: {y}) -> {y} {{
      %z = linalg.generic {{iterator_types = ["parallel"], indexing_maps = [
          affine_map<(i) -> (i floordiv 4 * 5 + i mod 4)>, affine_map<(i) -> (i)>]}}
          ins(%x : {x}) outs(%y : {y}) {{
      ^bb0(%element: i32, %old: i32):
        linalg.yield %element : i32
      }} -> {y}
      return %z : {y}
    }}"""
    found = mp.compile(source, target).f(np.arange(7, dtype=np.int32), np.zeros(6, np.int32))
    assert found.tolist() == [0, 1, 2, 3, 5, 6]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("index", ["i floordiv 0", "i ceildiv -1", "1 + i mod 0"])
def test_an_indexing_map_needs_a_positive_divisor(index, target):
    source = f"""!t = tensor<?xi32>
    func.func @f(%x: !t, %y: !t) -> !t {{
      %z = linalg.generic {{iterator_types = ["parallel"],
          indexing_maps = [affine_map<(i) -> ({index})>, affine_map<(i) -> (i)>]}}
          ins(%x : !t) outs(%y : !t) {{
      ^bb0(%element: i32, %old: i32):
        linalg.yield %element : i32
      }} -> !t
      return %z : !t
    }}"""
    with pytest.raises(mp.CompileError, match="non-positive"):
        mp.compile(source, target)


DIVISIONS = {
    "index": "%y = index.divs %x, %x",
    "vector": """%v = vector.broadcast %x : index to vector<2x2xindex>
        %w = arith.divui %v, %v : vector<2x2xindex>
        %y = vector.extract %w[1, 1] : index from vector<2x2xindex>""",
    "affine": "%y = affine.apply affine_map<()[a] -> (4 floordiv a)>()[%x]",
    "modulo": "%y = affine.apply affine_map<()[a] -> (4 mod a)>()[%x]",
    "delinearize": """%4 = arith.constant 4 : index
        %y, %rest = affine.delinearize_index %4 into (%x) : index, index""",
    "wide": """%narrow = arith.index_cast %x : index to i128
        %shift = arith.constant 70 : i128
        %wide = arith.shli %narrow, %shift : i128
        %big = arith.constant 4722366482869645213696 : i128
        %quotient = arith.divsi %big, %wide : i128
        %y = arith.index_cast %quotient : i128 to index""",
}


@pytest.mark.parametrize("body", DIVISIONS.values(), ids=DIVISIONS)
def test_a_division_by_zero(body):
    function = mp.compile(f"func.func @f(%x: index) -> index {{ {body}\nreturn %y : index }}").f
    assert function(3) == 1
    with pytest.raises(ValueError, match="division by zero"):
        function(0)


def test_a_division_of_shapes_in_a_file_without_vector_ops():
    function = mp.compile("""!v = vector<2xindex>
    func.func @f(%x: !v, %y: !v) -> !v {
      %z = arith.divsi %x, %y : !v
      return %z : !v
    }""").f
    assert function((6, 9), (2, 3)) == (3, 3)
    with pytest.raises(ValueError, match="division by zero"):
        function((6, 9), (2, 0))


@pytest.mark.parametrize(
    "loop",
    [
        "scf.for %i = %0 to %4 step %x",
        "scf.for unsigned %i = %0 to %4 step %x",
        "scf.parallel (%i, %j) = (%0, %0) to (%4, %4) step (%x, %4)",
        "scf.forall (%i) = (0) to (4) step (%x)",
    ],
)
def test_a_step_of_zero(loop):
    function = mp.compile(f"""func.func @f(%x: index, %m: memref<4xindex>) {{
      %0 = arith.constant 0 : index
      %4 = arith.constant 4 : index
      {loop} {{ memref.store %x, %m[%i] : memref<4xindex> }}
      return
    }}""").f
    function(3, m := np.zeros(4, np.int64))
    assert m.tolist() == [3, 0, 0, 3]
    with pytest.raises(ValueError, match="the step is not positive"):
        function(0, m)


@pytest.mark.parametrize(("wide", "expected"), [("f80", 2.0**-60), ("f128", 2.0**-60), ("i128", 3)])
def test_numbers_of_more_than_64_bits(wide, expected):
    widen, narrow = ("fptosi", "sitofp") if wide == "i128" else ("extf", "truncf")
    source = f"""!t = tensor<1xf32>
    func.func @f(%x: !t, %y: !t) -> !t {{
      %a = arith.{widen} %x : !t to tensor<1x{wide}>
      %b = arith.{widen} %y : !t to tensor<1x{wide}>
      %sum = arith.add{wide[0]} %a, %b : tensor<1x{wide}>
      %rest = arith.sub{wide[0]} %sum, %a : tensor<1x{wide}>
      %z = arith.{narrow} %rest : tensor<1x{wide}> to !t
      return %z : !t
    }}"""
    assert mp.compile(source).f(*np.array([[1], [expected]], np.float32)).item() == expected
    with pytest.raises(mp.CompileError, match=f"cannot run on a GPU with '{wide}'"):
        mp.compile(source, LAVAPIPE)


@pytest.mark.parametrize(
    ("visibility", "message"),
    [("private", "has no initial value"), ("public", "neither the module nor the process has it")],
)
def test_a_global_that_is_never_defined(visibility, message):
    source = f"""memref.global "{visibility}" @weights : memref<f32>
    func.func @f() -> f32 {{
      %m = memref.get_global @weights : memref<f32>
      %y = memref.load %m[] : memref<f32>
      return %y : f32
    }}"""
    with pytest.raises(mp.CompileError, match=f"'weights' is used, but {message}"):
        mp.compile(source)


STORE = """%0 = arith.constant 0 : index
    %nine = arith.constant 9.0 : f32
    memref.store %nine, %m[%0] : memref<4xf32>"""


def test_a_tensor_keeps_its_values_beside_a_memref_of_the_same_array():
    source = f"""func.func @f(%x: tensor<4xf32>, %m: memref<4xf32>) -> f32 {{
      {STORE}
      %y = tensor.extract %x[%0] : tensor<4xf32>
      return %y : f32
    }}"""
    function, x = mp.compile(source).f, np.zeros(4, np.float32)
    assert (function(x, x), x[0]) == (0, 9)
    with pytest.raises(ValueError, match="overlaps a memref"):
        function._native.run([x, x], [np.zeros((), np.float32)])


def test_the_buffer_of_a_tensor_argument_is_a_copy():
    source = f"""func.func @f(%x: tensor<4xf32>) -> f32 {{
      %m = bufferization.to_buffer %x : tensor<4xf32> to memref<4xf32>
      {STORE}
      %y = memref.atomic_rmw addf %nine, %m[%0] : (f32, memref<4xf32>) -> f32
      return %y : f32
    }}"""
    assert mp.compile(source).f(guarded(np.zeros(4, np.float32), "end")) == 9


def test_state_would_change_more_than_once_where_sizes_are_dynamic():
    source = f"""memref.global "private" @state : memref<4xf32> = dense<0.0>
    func.func @f(%n: index) -> tensor<?xf32> {{
      %m = memref.get_global @state : memref<4xf32>
      {STORE}
      %y = tensor.splat %nine[%n] : tensor<?xf32>
      return %y : tensor<?xf32>
    }}"""
    with pytest.raises(mp.CompileError, match="mutable global"):
        mp.compile(source)


def test_any_byte_but_0_is_true():
    source = """func.func @f(%x: tensor<4xi1>) -> tensor<4xi8> {
      %y = arith.extui %x : tensor<4xi1> to tensor<4xi8>
      return %y : tensor<4xi8>
    }"""
    assert mp.compile(source).f(np.array([0, 2, 1, 254], np.uint8).view(bool)).tolist() == [
        0,
        1,
        1,
        1,
    ]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("op", "expected"), [("xori", 0), ("subi", 0), ("cmpi eq,", 1)])
def test_an_op_that_folds_to_a_constant_of_a_dynamic_size(op, expected, target):
    result = "tensor<?xi1>" if expected else "tensor<?xi32>"
    source = f"""func.func @f(%x: tensor<?xi32>) -> {result} {{
      %y = arith.{op} %x, %x : tensor<?xi32>
      return %y : {result}
    }}"""
    assert mp.compile(source, target).f(np.int32([4, 5, 6])).tolist() == [expected] * 3


@pytest.mark.parametrize("target", TARGETS[:2])
def test_a_slice_with_dynamic_sizes_is_not_row_major(target):
    source = """!x = tensor<1x?x?xf32>
    !i = tensor<1x?x?xi64>
    func.func @f(%x: !x, %i: !i, %n: index, %size: !pool.shape<1>) -> (!x, !x) {
      %values = tensor.extract_slice %x[0, 0, 0] [1, %n, %n] [1, 1, 1] : !x to !x
      %indices = tensor.extract_slice %i[0, 0, 0] [1, %n, %n] [1, 1, 1] : !i to !i
      %y = pool.max_unpool %values, %indices, %size : (!x, !i, !pool.shape<1>) -> !x
      %flat = tensor.from_elements %n, %n : tensor<2xindex>
      %square = tensor.reshape %values(%flat) : (!x, tensor<2xindex>) -> tensor<?x?xf32>
      %z = tensor.expand_shape %square [[0, 1], [2]] output_shape [1, %n, %n]
          : tensor<?x?xf32> into !x
      return %y, %z : !x, !x
    }"""
    x = np.float32([[[1, 2, 3], [4, 5, 6], [7, 8, 9]]])
    indices = np.int64([[[0, 1, 0], [2, 0, 0], [0, 0, 0]]])
    y, z = mp.compile(source, target).f(x, indices, 2, (3,))
    assert (y.tolist(), z.tolist()) == ([[[1, 5], [0, 2], [4, 0]]], [[[1, 2], [4, 5]]])


@pytest.mark.parametrize("target", TARGETS[:2])
def test_slices_that_skip_elements_and_drop_one_of_two_unit_dimensions(target):
    source = """!x = tensor<1x5x1xi32>
    !part = tensor<3x1xi32>
    !view = memref<2x1xi32, strided<[2, 1], offset: 1>>
    func.func @f(%x: !x, %m: memref<1x5x1xi32>) -> (!part, !x) {
      %part = tensor.extract_slice %x[0, 0, 0] [1, 3, 1] [1, 2, 1] : !x to !part
      %twice = arith.addi %part, %part : !part
      %y = tensor.insert_slice %twice into %x[0, 0, 0] [1, 3, 1] [1, 2, 1] : !part into !x
      %view = memref.subview %m[0, 1, 0] [1, 2, 1] [1, 2, 1] : memref<1x5x1xi32> to !view
      %nine = arith.constant 9 : i32
      linalg.fill ins(%nine : i32) outs(%view : !view)
      return %part, %y : !part, !x
    }"""
    x = np.arange(1, 6, dtype=np.int32).reshape(1, 5, 1)
    found = [*mp.compile(source, target).f(x, memory := x.copy()), memory]
    assert [y.ravel().tolist() for y in found] == [[1, 3, 5], [2, 2, 6, 4, 10], [1, 9, 3, 9, 5]]


@pytest.mark.parametrize("target", TARGETS[:2])
def test_a_callee_with_affine_ops_in_a_loop(target):
    source = """func.func private @next(%x: index) -> index {
      %y = affine.apply affine_map<(x) -> (2 * x + 1)>(%x)
      return %y : index
    }
    func.func @f(%n: index) -> index {
      %0 = arith.constant 0 : index
      %1 = arith.constant 1 : index
      %y = scf.for %i = %0 to %n step %1 iter_args(%x = %0) -> index {
        %next = func.call @next(%x) : (index) -> index
        scf.yield %next : index
      }
      return %y : index
    }"""
    assert mp.compile(source, target).f(4) == 15
