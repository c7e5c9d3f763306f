"""The reference target on whole programs, against values from NumPy."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mlir_pool as mp
from differential import as_tuple
from guard_pages import guarded

X = np.array([[1, -2, 3, 4], [5, 6, -7, 8], [9, 10, 11, -12]], np.float32)
PRELUDE = """
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %zero = arith.constant 0.0 : f32
    %one = arith.constant 1.0 : f32"""
MLIR_TYPES = {"float32": "f32", "int64": "i64", "int32": "i32"}


def spell(array):
    return f"tensor<{''.join(f'{n}x' for n in array.shape)}{MLIR_TYPES[array.dtype.name]}>"


def compile_body(body, arguments, results="", declarations=""):
    """`body` defines `%r0`, `%r1` and so on, one for each of the types in `results`."""
    values = ", ".join(f"%r{i}" for i in range(len(results)))
    types = ", ".join(results)
    source = f"""!x = tensor<3x4xf32>
    {declarations}
    func.func @f({arguments}) -> ({types}) {{ {PRELUDE}
      {body}
      return {values} {":" if results else ""} {types}
    }}"""
    return mp.compile(source, "reference").f


def with_element(array, position, value):
    changed = array.copy()
    changed[position] = value
    return changed


TENSOR_PROGRAMS = {
    "shared init": (
        """%init = tensor.splat %one : tensor<3xf32>
        %r0 = linalg.reduce {arith.mulf} ins(%x : !x) outs(%init : tensor<3xf32>) dimensions = [1]
        %r1 = linalg.reduce {arith.addf} ins(%x : !x) outs(%init : tensor<3xf32>) dimensions = [1]
        %r2 = tensor.cast %init : tensor<3xf32> to tensor<3xf32>""",
        [X.prod(1), X.sum(1) + 1, np.ones(3, np.float32)],
    ),
    "updated result": (
        """%r0 = arith.addf %x, %x : !x
        %r1 = tensor.insert %zero into %r0[%c1, %c2] : !x""",
        [2 * X, with_element(2 * X, (1, 2), 0)],
    ),
    "slices": (
        """%r0 = tensor.extract_slice %x[1, 0] [1, 2] [1, 2] : !x to tensor<2xf32>
        %r1 = tensor.insert_slice %r0 into %x[0, 3] [2, 1] [2, 1] : tensor<2xf32> into !x
        %r2 = tensor.concat dim(0) %r1, %x : (!x, !x) -> tensor<6x4xf32>""",
        [X[1, ::2], y := with_element(X, (slice(0, 3, 2), 3), X[1, ::2]), np.vstack([y, X])],
    ),
    "reshapes": (
        """%r0 = tensor.collapse_shape %x [[0, 1]] : !x into tensor<12xf32>
        %r1 = tensor.expand_shape %r0 [[0, 1, 2]] output_shape [2, 3, 2]
            : tensor<12xf32> into tensor<2x3x2xf32>
        %empty = tensor.empty() : tensor<3x2x2xf32>
        %r2 = linalg.transpose ins(%r1 : tensor<2x3x2xf32>) outs(%empty : tensor<3x2x2xf32>)
            permutation = [1, 2, 0]""",
        [X.ravel(), X.reshape(2, 3, 2), X.reshape(2, 3, 2).transpose(1, 2, 0)],
    ),
    "pack": (
        """%empty = tensor.empty() : tensor<2x2x2x2xf32>
        %r0 = linalg.pack %x padding_value(%zero : f32) outer_dims_perm = [1, 0]
            inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %empty : !x -> tensor<2x2x2x2xf32>
        %plain = tensor.empty() : !x
        %r1 = linalg.unpack %r0 outer_dims_perm = [1, 0] inner_dims_pos = [0, 1]
            inner_tiles = [2, 2] into %plain : tensor<2x2x2x2xf32> -> !x""",
        [np.pad(X, [(0, 1), (0, 0)]).reshape(2, 2, 2, 2).transpose(2, 0, 1, 3), X],
    ),
    "loop that swaps": (
        """%twice = arith.addf %x, %x : !x
        %r0, %r1 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %x, %b = %twice) -> (!x, !x) {
          %sum = arith.addf %a, %b : !x
          scf.yield %b, %sum : !x, !x
        }""",
        [5 * X, 8 * X],
    ),
    "while and switch": (
        """%n, %r0 = scf.while (%i = %c0, %a = %x) : (index, !x) -> (index, !x) {
          %goes = arith.cmpi slt, %i, %c3 : index
          scf.condition(%goes) %i, %a : index, !x
        } do {
        ^bb0(%i: index, %a: !x):
          %next = scf.index_switch %i -> !x
          case 1 {
            %square = arith.mulf %a, %a : !x
            scf.yield %square : !x
          }
          default {
            %sum = arith.addf %a, %x : !x
            scf.yield %sum : !x
          }
          %j = index.add %i, %c1
          scf.yield %j, %next : index, !x
        }""",
        [4 * X * X + X],
    ),
    "forall": (
        """%r0 = scf.forall (%i) in (3) shared_outs(%out = %x) -> !x {
          %j = affine.apply affine_map<(i) -> (2 - i)>(%i)
          %row = tensor.extract_slice %x[%j, 0] [1, 4] [1, 1] : !x to tensor<4xf32>
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %row into %out[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into !x
          }
        }""",
        [X[::-1]],
    ),
    "parallel and branches": (
        """%sum = scf.parallel (%i) = (%c0) to (%c3) step (%c2) init (%one) -> f32 {
          %term = tensor.extract %x[%i, %c1] : !x
          scf.reduce(%term : f32) {
          ^bb0(%a: f32, %b: f32):
            %c = arith.addf %a, %b : f32
            scf.reduce.return %c : f32
          }
        }
        %isSmall = arith.cmpf olt, %sum, %one : f32
        cf.cond_br %isSmall, ^done(%zero : f32), ^done(%sum : f32)
      ^done(%chosen: f32):
        %r0 = tensor.from_elements %chosen : tensor<f32>""",
        [np.array(9, np.float32)],
    ),
    "vectors": (
        """%v = vector.transfer_read %x[%c1, %c2], %one : !x, vector<2x3xf32>
        %t = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
        %r0 = vector.transfer_write %t, %x[%c0, %c0] : vector<3x2xf32>, !x
        %row = vector.extract %v[1] : vector<3xf32> from vector<2x3xf32>
        %mixed = vector.shuffle %row, %row [5, 0] : vector<3xf32>, vector<3xf32>
        %sum = vector.reduction <add>, %mixed : vector<2xf32> into f32
        %r1 = tensor.from_elements %sum : tensor<f32>""",
        [
            with_element(X, np.s_[:, :2], [[-7, 11], [8, -12], [1, 1]]),
            np.array(12, np.float32),
        ],
    ),
    "masks and lanes": (
        """%m = bufferization.to_buffer %x : !x to memref<3x4xf32>
        %mask = vector.create_mask %c2 : vector<4xi1>
        %ones = vector.broadcast %one : f32 to vector<4xf32>
        %v = vector.maskedload %m[%c0, %c2], %mask, %ones
            : memref<3x4xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
        %w = vector.insert %zero, %v[3] : f32 into vector<4xf32>
        vector.store %w, %m[%c1, %c0] : memref<3x4xf32>, vector<4xf32>
        %row = vector.load %m[%c2, %c0] : memref<3x4xf32>, vector<4xf32>
        %sum = vector.fma %row, %w, %ones : vector<4xf32>
        vector.maskedstore %m[%c2, %c1], %mask, %sum : memref<3x4xf32>, vector<4xi1>, vector<4xf32>
        %r0 = bufferization.to_tensor %m restrict : memref<3x4xf32> to !x""",
        [np.array([X[0], [3, 4, 1, 0], [9, 28, 41, -12]], np.float32)],
    ),
    "views": (
        """%m = bufferization.to_buffer %x : !x to memref<3x4xf32>
        %t = memref.transpose %m (i, j) -> (j, i)
            : memref<3x4xf32> to memref<4x3xf32, strided<[1, 4]>>
        %r0 = bufferization.to_tensor %t restrict
            : memref<4x3xf32, strided<[1, 4]>> to tensor<4x3xf32>
        %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
            : memref<3x4xf32> -> memref<f32>, index, index, index, index, index
        %step = index.add %strides#0, %strides#1
        %d = memref.reinterpret_cast %base to offset: [0], sizes: [3], strides: [%step]
            : memref<f32> to memref<3xf32, strided<[?]>>
        %copy = memref.alloc() : memref<3xf32>
        memref.copy %d, %copy : memref<3xf32, strided<[?]>> to memref<3xf32>
        %short = memref.realloc %copy : memref<3xf32> to memref<2xf32>
        %r1 = bufferization.to_tensor %short restrict : memref<2xf32> to tensor<2xf32>""",
        [X.T, X.diagonal()[:2]],
    ),
    "wide numbers": (
        """%wide = arith.extf %x : !x to tensor<3x4xf128>
        %large = arith.constant dense<1.0e20> : tensor<3x4xf128>
        %sum = arith.addf %wide, %large : tensor<3x4xf128>
        %n = arith.fptosi %sum : tensor<3x4xf128> to tensor<3x4xi128>
        %m = arith.fptosi %large : tensor<3x4xf128> to tensor<3x4xi128>
        %rest = arith.subi %n, %m : tensor<3x4xi128>
        %r0 = arith.sitofp %rest : tensor<3x4xi128> to !x""",
        [X],
    ),
    "complex": (
        """%a = tensor.extract %x[%c0, %c2] : !x
        %z = complex.create %a, %one : complex<f32>
        %square = complex.mul %z, %z : complex<f32>
        %re = complex.re %square : complex<f32>
        %im = complex.im %square : complex<f32>
        %r0 = tensor.from_elements %re, %im : tensor<2xf32>""",
        [np.array([8, 6], np.float32)],
    ),
    "affine": (
        """%r0 = affine.for %i = 0 to 12 step 5 iter_args(%a = %x) -> !x {
          %row, %column = affine.delinearize_index %i into (3, 4) : index, index
          %b = tensor.insert %zero into %a[%row, %column] : !x
          affine.yield %b : !x
        }""",
        [np.where(np.eye(3, 4), 0, X)],
    ),
    "tosa": (
        """%r0 = tosa.reduce_sum %x {axis = 0 : i32} : (!x) -> tensor<1x4xf32>
        %r1 = tosa.sub %x, %r0 : (!x, tensor<1x4xf32>) -> !x""",
        [X.sum(0, keepdims=True), X - X.sum(0)],
    ),
    "integers": (
        """%n = arith.fptosi %x : !x to tensor<3x4xi32>
        %five = arith.constant dense<5> : tensor<3x4xi32>
        %r0 = arith.floordivsi %n, %five : tensor<3x4xi32>
        %r1 = arith.remsi %n, %five : tensor<3x4xi32>
        %r2 = math.ipowi %n, %five : tensor<3x4xi32>
        %r3 = arith.maxui %n, %five : tensor<3x4xi32>""",
        [(n := X.astype(np.int32)) // 5, np.fmod(n, 5), n**5, np.where((n >= 0) & (n < 5), 5, n)],
    ),
    "core maximum": (
        """%y = tensor.empty() : tensor<3x2xf32>
        %i = tensor.empty() : tensor<3x2xi64>
        %r0, %r1 = pool.reduce_window <maximumf> ins(%x : !x)
            outs(%y, %i : tensor<3x2xf32>, tensor<3x2xi64>) dims [1]
            window [3] strides [2] dilations [1] pads [1, 0] -> tensor<3x2xf32>, tensor<3x2xi64>
        %r2 = pool.scatter ins(%r0, %r1 : tensor<3x2xf32>, tensor<3x2xi64>) outs(%x : !x)
            dims [1] -> !x""",
        [
            np.array([[1, 4], [6, 8], [10, 11]], np.float32),
            np.array([[0, 3], [1, 3], [1, 2]]),
            X * np.array([[1, 0, 0, 1], [0, 1, 0, 1], [0, 1, 1, 0]], np.float32),
        ],
    ),
    "core sum": (
        """%r0 = pool.reduce_window <addf> ins(%x : !x) outs(%x : !x) dims [0]
            window [2] strides [1] dilations [1] pads [0, 1] pad_value(%one : f32) accumulate
            -> !x""",
        [2 * X + np.vstack([X[1:], np.ones(4, np.float32)])],
    ),
}


@pytest.mark.parametrize(("body", "expected"), TENSOR_PROGRAMS.values(), ids=TENSOR_PROGRAMS)
def test_programs_on_tensors(body, expected):
    function = compile_body(body, "%x: !x", [spell(y) for y in expected])
    for found, wanted in zip(as_tuple(function(guarded(X, "end"))), expected, strict=True):
        np.testing.assert_array_equal(found, wanted, strict=True)


def test_views_share_their_buffer_through_a_select():
    view = "memref<11xf32, strided<[1], offset: ?>>"
    function = compile_body(
        f"""%flat = memref.collapse_shape %m [[0, 1]] : memref<3x4xf32> into memref<12xf32>
        %head = memref.subview %flat[%c0] [11] [1] : memref<12xf32> to {view}
        %tail = memref.subview %flat[%c1] [11] [1] : memref<12xf32> to {view}
        %out = arith.select %shifts, %tail, %head : {view}
        linalg.add ins(%head, %tail : {view}, {view}) outs(%out : {view})""",
        "%m: memref<3x4xf32>, %shifts: i1",
    )
    function(m := X.copy(), True)
    np.testing.assert_array_equal(m.ravel(), X.cumsum())


def test_a_tensor_keeps_what_its_memref_held():
    function = compile_body(
        """%r0 = bufferization.to_tensor %m restrict : memref<3x4xf32> to !x
        linalg.fill ins(%one : f32) outs(%m : memref<3x4xf32>)""",
        "%m: memref<3x4xf32>",
        ["!x"],
    )
    np.testing.assert_array_equal(function(m := X.copy()), X)
    assert (m == 1).all()


def test_a_global_keeps_its_value_between_calls():
    function = compile_body(
        """%m = memref.get_global @count : memref<f32>
        %r0 = memref.atomic_rmw addf %one, %m[] : (f32, memref<f32>) -> f32""",
        "",
        ["f32"],
        'memref.global "private" @count : memref<f32> = dense<5.0>',
    )
    assert [function(), function()] == [5, 6]


def test_a_constant_in_a_resource():
    function = compile_body(
        "%r0 = arith.constant dense_resource<weights> : tensor<2xf32>",
        "",
        ["tensor<2xf32>"],
        '{-# dialect_resources: {builtin: {weights: "0x040000000000803F00000040"}} #-}',
    )
    assert function().tolist() == [1, 2]


def test_external_functions():
    function = compile_body(
        """%r0 = func.call @ldexpf(%x, %n) : (f32, i32) -> f32
        %r1 = func.call @lround(%y) : (f64) -> i64""",
        "%x: f32, %n: i32, %y: f64",
        ["f32", "i64"],
        "func.func private @ldexpf(f32, i32) -> f32 func.func private @lround(f64) -> i64",
    )
    assert function(3, -2, -6.5) == (0.75, -7)


@pytest.mark.parametrize("name", ["exp", "erf", "log1p", "sin", "tanh", "sqrt", "floor"])
def test_math(name):
    function = compile_body(f"%r0 = math.{name} %x : f64", "%x: f64", ["f64"])
    assert function(1.25) == pytest.approx(getattr(math, name)(1.25), rel=1e-15)


def test_sizes_that_depend_on_elements_from_several_threads():
    function = compile_body(
        """%y = arith.addi %n, %n : tensor<index>
        %size = tensor.extract %y[] : tensor<index>
        %r0 = tensor.extract_slice %x[0, 1] [%size, 2] [1, 1] : !x to tensor<?x2xf32>""",
        "%x: !x, %n: tensor<index>",
        ["tensor<?x2xf32>"],
    )
    with ThreadPoolExecutor(2) as pool:
        for found in pool.map(lambda _: function(X, np.array(1)), range(8)):
            np.testing.assert_array_equal(found, X[:2, 1:3])


#: Each is defined where `%n` is 1, and not where it is 3.
UNDEFINED = [
    ("%r0 = tensor.extract %x[%n, %c0] : !x", "f32", "tensor.extract at line .* out-of-bounds"),
    ("%r0 = tensor.insert %one into %x[%n, %c0] : !x", "!x", "out-of-bounds"),
    ("%r0 = tensor.dim %x, %n : !x", "index", "out of bounds"),
    (
        "%r0 = tensor.extract_slice %x[%n, 0] [1, 4] [1, 1] : !x to tensor<4xf32>",
        "tensor<4xf32>",
        "out-of-bounds along dimension 0",
    ),
    ("%d = index.sub %n, %c3  %r0 = index.divu %c1, %d", "index", "division by zero"),
    (
        """%d = index.sub %c3, %n
        %r0 = scf.for %i = %c0 to %c3 step %d iter_args(%last = %c0) -> index {
          scf.yield %i : index
        }""",
        "index",
        "step is not positive",
    ),
    (
        "%d = index.sub %c2, %n  %r0 = tensor.splat %one[%d] : tensor<?xf32>",
        "tensor<?xf32>",
        "negative size",
    ),
    (
        """%y = tensor.splat %one[%n] : tensor<?xf32>
        %r0 = tensor.cast %y : tensor<?xf32> to tensor<1xf32>""",
        "tensor<1xf32>",
        "size mismatch of dim 0",
    ),
    (
        """%a = tensor.splat %one[%n] : tensor<?xf32>
        %b = tensor.empty() : tensor<1xf32>
        %r0 = linalg.exp ins(%a : tensor<?xf32>) outs(%b : tensor<1xf32>) -> tensor<1xf32>""",
        "tensor<1xf32>",
        "incompatible with its loop",
    ),
    (
        """%m = memref.alloc() : memref<2xf32>
        %v = memref.reinterpret_cast %m to offset: [0], sizes: [%n], strides: [1]
            : memref<2xf32> to memref<?xf32>
        %r0 = memref.load %v[%c0] : memref<?xf32>""",
        "f32",
        "out-of-bounds of its buffer",
    ),
]


@pytest.mark.parametrize(("body", "result", "message"), UNDEFINED, ids=range(len(UNDEFINED)))
def test_what_is_undefined_is_an_error(body, result, message):
    function = compile_body(body, "%x: !x, %n: index", [result])
    function(X, 1)
    with pytest.raises(ValueError, match=message):
        function(X, 3)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("gpu.barrier", "'gpu.barrier' op cannot run on the reference"),
        (
            "%v = arith.constant dense<0> : vector<[2]xi8>  vector.print %v : vector<[2]xi8>",
            "does not know the type",
        ),
        ("func.call @f() : () -> ()", "recursion is not supported"),
    ],
)
def test_what_it_cannot_run_does_not_compile(body, message):
    with pytest.raises(mp.CompileError, match=message):
        compile_body(body, "")


def test_vector_ops_that_are_made_of_simpler_ones():
    source = """!v = vector<2xi32>
    !m = vector<2x2xi32>
    func.func @f(%x: tensor<2x2xi32>, %table: memref<4xi32>) -> (tensor<2xi32>) {
      %0 = arith.constant 0 : index
      %zero = arith.constant 0 : i32
      %zeros = arith.constant dense<0> : !v
      %places = arith.constant dense<[3, 1]> : !v
      %all = arith.constant dense<true> : vector<2xi1>
      %matrix = vector.transfer_read %x[%0, %0], %zero : tensor<2x2xi32>, !m
      %picked = vector.gather %table[%0] [%places], %all, %zeros
          : memref<4xi32>, !v, vector<2xi1>, !v into !v
      %product = vector.contract {iterator_types = ["parallel", "reduction"], indexing_maps = [
          affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}
          %matrix, %picked, %zeros : !m, !v into !v
      %outer = vector.outerproduct %product, %places : !v, !v
      %sums = vector.multi_reduction <add>, %outer, %zeros [1] : !m to !v
      %empty = tensor.empty() : tensor<2xi32>
      %last = vector.extract_strided_slice %sums {offsets = [1], sizes = [1], strides = [1]}
          : !v to vector<1xi32>
      %both = vector.insert_strided_slice %last, %outer {offsets = [0, 1], strides = [1]}
          : vector<1xi32> into !m
      %row = vector.extract %both[0] : !v from !m
      %y = vector.transfer_write %row, %empty[%0] : !v, tensor<2xi32>
      return %y : tensor<2xi32>
    }"""
    found = mp.compile(source, "reference").f(np.int32([[1, 2], [3, 4]]), np.int32([5, 6, 7, 8]))
    assert found.tolist() == [3 * (8 + 12), 4 * (24 + 24)]


def test_an_allocation_has_the_layout_of_its_type():
    source = """!m = memref<2x3xf32, strided<[?, 2], offset: 5>>
    func.func @f(%stride: index, %x: f32) -> (index, index, index, f32) {
      %c1 = arith.constant 1 : index
      %m = memref.alloc()[%stride] : !m
      memref.store %x, %m[%c1, %c1] : !m
      %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
          : !m -> memref<f32>, index, index, index, index, index
      %one = memref.reinterpret_cast %base to offset: [17], sizes: [], strides: []
          : memref<f32> to memref<f32, strided<[], offset: 17>>
      %y = memref.load %one[] : memref<f32, strided<[], offset: 17>>
      return %offset, %strides#0, %strides#1, %y : index, index, index, f32
    }"""
    assert mp.compile(source, "reference").f(10, 7.0) == (5, 10, 2, 7.0)
