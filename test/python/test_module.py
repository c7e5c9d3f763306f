"""`mlir_pool.compile`, and calls of what it returns."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest

import mlir_pool as mp
from pool_opt import MLIR_VERSION, ROOT, TOOLS

STEM = ROOT / "examples/stem.mlir"
PAIRS = """
func.func @pairs(%x: tensor<?x4x2xf32>) -> tensor<?x2x2xf32> {
  %two = pool.const_shape [2] : !pool.shape<1>
  %y = pool.max_pool_to_size %x, %two : (tensor<?x4x2xf32>, !pool.shape<1>) -> tensor<?x2x2xf32>
  return %y : tensor<?x2x2xf32>
}"""
X = np.random.default_rng(0).standard_normal((3, 4, 2), np.float32)
Y = X.reshape(3, 2, 2, 2).max(axis=2)


@pytest.fixture(scope="module")
def pairs():
    return mp.compile(PAIRS).pairs


def misaligned(array):
    copy = np.ndarray(array.shape, array.dtype, bytearray(array.nbytes + 1), 1)
    copy[...] = array
    return copy


FORMS = {
    "plain": np.copy,
    "fortran": np.asfortranarray,
    "byte-swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "reversed": lambda x: x[::-1].copy()[::-1],
    "misaligned": misaligned,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_arrays_as_users_have_them(pairs, form):
    np.testing.assert_array_equal(pairs(form(X)), Y)
    out = form(np.zeros_like(Y))
    assert pairs(X, out=out) is out
    np.testing.assert_array_equal(out, Y)


def test_out_may_overlap_the_input(pairs):
    x = X.copy()
    np.testing.assert_array_equal(pairs(x, out=x.reshape(6, 2, 2)[2:5]), Y)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda f: f(), TypeError, "'pairs' takes 1 arguments, but got 0"),
        (lambda f: f(X.astype("f8")), TypeError, "of type float32, but has float64"),
        (lambda f: f("x"), TypeError, "argument 0 of 'pairs' must have elements of type"),
        (lambda f: f(X[:, :3]), ValueError, r"must be \?x4x2xf32, but is 3x3x2xf32"),
        (lambda f: f(X[0]), ValueError, r"must be \?x4x2xf32, but is 4x2xf32"),
        (lambda f: f(X, out=Y[:2].copy()), ValueError, "must be 3x2x2xf32, but is 2x2x2xf32"),
        (lambda f: f(X, out=Y.astype("f2")), TypeError, "result 0 of 'pairs' must have"),
        (lambda f: f(X, out=np.broadcast_to(Y, Y.shape)), ValueError, "is read-only"),
        (lambda f: f(X, out=(Y, Y)), TypeError, "has 1 results, but out holds 2"),
    ],
)
def test_bad_calls(pairs, call, error, message):
    with pytest.raises(error, match=message):
        call(pairs)


def test_sources(tmp_path):
    windows = tmp_path / "saved on windows.mlir"
    windows.write_text(PAIRS, encoding="utf-8-sig", newline="\r\n")
    bytecode = subprocess.check_output(
        [TOOLS / "pool-opt", "--emit-bytecode"], input=PAIRS.encode()
    )
    for source in (windows, bytecode):
        np.testing.assert_array_equal(mp.compile(source).pairs(X), Y)
    with pytest.raises(FileNotFoundError):
        mp.compile(tmp_path / "missing.mlir")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("func.func @f(", "<source>:1:13: error: expected"),
        (PAIRS.replace("[2]", "[0]"), r"\[output-size\]"),
        (b"ML\xefR\x00\xff", "error"),
        ("func.func @f(%x: tensor<*xf32>) { return }", r"cannot be called with a 'tensor<\*xf32>'"),
        ("func.func @f() { call @f() : () -> () return }", "recursion is not supported"),
        (
            "func.func private @nowhere() func.func @f() { call @nowhere() : () -> () return }",
            "'nowhere' is called, but neither the module nor the process has it",
        ),
        ("func.func @f() { gpu.barrier return }", "'gpu.barrier' op has no lowering"),
    ],
)
def test_ir_that_does_not_compile(source, message):
    with pytest.raises(mp.CompileError, match=message):
        mp.compile(source)


def test_names_stay_text():
    names = ["malloc", "pool.run.0", "a b;é"]
    source = "".join(PAIRS.replace("@pairs", f'@"{name}"') for name in names)
    module = mp.compile(source + PAIRS.replace("@pairs", "private @hidden"))
    assert list(module) == names
    for name in names:
        np.testing.assert_array_equal(module[name](X), Y)
    with pytest.raises(AttributeError, match="no public function 'hidden'"):
        _ = module.hidden


@pytest.mark.parametrize("target", ["cpu", "reference"])
def test_a_whole_function(target):
    source = (
        PAIRS.replace("@pairs", "private @pairs")
        + """
    !t = tensor<3x4x2xf32>
    func.func @f(%x: !t, %bias: f32, %s: !pool.shape<2>)
        -> (tensor<?x2x2xf32>, !t, f32, !pool.shape<2>) {
      %c0 = arith.constant 0 : index
      %marked = tensor.insert %bias into %x[%c0, %c0, %c0] : !t
      %padded = tensor.pad %marked low[1, 0, 0] high[0, 0, 0] {
      ^bb0(%i: index, %j: index, %k: index):
        tensor.yield %bias : f32
      } : !t to tensor<4x4x2xf32>
      %square = arith.mulf %padded, %padded : tensor<4x4x2xf32>
      %dynamic = tensor.cast %square : tensor<4x4x2xf32> to tensor<?x4x2xf32>
      %y = call @pairs(%dynamic) : (tensor<?x4x2xf32>) -> tensor<?x2x2xf32>
      %first = tensor.extract %x[%c0, %c0, %c0] : !t
      %twice = pool.add_shape %s, %s : !pool.shape<2>
      return %y, %x, %first, %twice : tensor<?x2x2xf32>, !t, f32, !pool.shape<2>
    }"""
    )
    x = X.copy()
    y, same, first, twice = mp.compile(source, target).f(x, 9, (2, -3))
    padded = np.concatenate([np.full((1, 4, 2), 9, np.float32), X])
    padded[1, 0, 0] = 9
    np.testing.assert_array_equal(y, (padded**2).reshape(4, 2, 2, 2).max(axis=2))
    np.testing.assert_array_equal(x, X)
    np.testing.assert_array_equal(same, X)
    assert (first, twice) == (X[0, 0, 0], (4, -6))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((4, 4, 1), r"tensor.extract at line 8, column \d+: out-of-bounds"),
        ((4, 0, 0), "division by zero"),
        ((2**47, 0, 1), "out of memory"),
        ((2**62, 0, 1), r"more than 2\^48 elements"),
    ],
)
def test_failures_in_other_ops_come_back(arguments, message):
    source = """
    func.func @f(%n: index, %i: index, %divisor: index) -> index {
      %t = tensor.generate %n {
      ^bb0(%j: index):
        tensor.yield %j : index
      } : tensor<?xindex>
      %u = tensor.insert %n into %t[%divisor] : tensor<?xindex>
      %value = tensor.extract %u[%i] : tensor<?xindex>
      %quotient = arith.divsi %value, %divisor : index
      return %quotient : index
    }"""
    function = mp.compile(source).f
    with pytest.raises(ValueError, match=message):
        function(*arguments)
    assert function(9, 8, 2) == 4


def test_elementwise_ops_check_their_shapes():
    add = mp.compile("""func.func @f(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
      %sum = arith.addf %a, %b : tensor<?xf32>
      return %sum : tensor<?xf32>
    }""").f
    with pytest.raises(ValueError, match="at line 2"):
        add(np.ones(9, np.float32), np.ones(2, np.float32))


def test_threads():
    stem = mp.compile(STEM).stem
    x = np.random.default_rng(0).standard_normal((1, 112, 112, 64), np.float32)
    mp.set_num_threads(1)
    assert mp.get_num_threads() == 1
    expected = stem(x)
    mp.set_num_threads(10**30)
    assert mp.get_num_threads() == len(os.sched_getaffinity(0))
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(y, expected) for y in pool.map(stem, [x] * 16))
    with pytest.raises(ValueError, match="at least 1 thread, found 0"):
        mp.set_num_threads(0)


def test_compiling_starts_no_thread_and_a_forked_child_works():
    script = f"""
import os, pathlib, numpy as np, mlir_pool as mp
threads = lambda: len(os.listdir("/proc/self/task"))
before = threads()
stem = mp.compile(pathlib.Path({str(STEM)!r})).stem
assert threads() == before
x = np.ones((1, 112, 112, 64), np.float32)
stem(x)
if os.fork() == 0:
    os._exit(7 * int(stem(x).min()))
assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0


@pytest.mark.parametrize(
    "body",
    [
        "%r = tensor.insert_slice %b into %a[3, 0] [%n, 4] [1, 1] : tensor<?x4xf32> into !t",
        "%r = tensor.concat dim(1) %a, %c : (!t, !t) -> !t",
        """%shape = tensor.from_elements %n, %n : tensor<2xindex>
           %r = tensor.reshape %a(%shape) : (!t, tensor<2xindex>) -> !t""",
        """%e = tensor.expand_shape %a [[0], [1, 2]] output_shape [%n, %n, %n]
               : !t into tensor<?x?x?xf32>
           %r = tensor.collapse_shape %e [[0, 1], [2]] : tensor<?x?x?xf32> into !t""",
        """%zero = arith.constant 0.0 : f32
           %less = arith.subi %c0, %n : index
           %r = tensor.pad %a low[%less, 0] high[%n, 0] {
           ^bb0(%i: index, %j: index):
             tensor.yield %zero : f32
           } : !t to !t""",
    ],
    ids=["insert", "concat", "reshape", "expand", "pad"],
)
def test_views_and_copies_are_checked(body):
    function = mp.compile(f"""!t = tensor<?x?xf32>
    func.func @f(%a: !t, %b: tensor<?x4xf32>) -> !t {{
      %c0 = arith.constant 0 : index
      %n = tensor.dim %b, %c0 : tensor<?x4xf32>
      %c = tensor.cast %b : tensor<?x4xf32> to !t
      {body}
      return %r : !t
    }}""").f
    with pytest.raises(ValueError, match="at line"):
        function(np.ones((4, 4), np.float32), np.ones((9, 4), np.float32))


def test_softmax_libm_and_unsigned_constants():
    module = mp.compile("""
    !t = tensor<4xf32>
    memref.global "private" constant @table : memref<2xui8> = dense<[3, 200]>
    func.func @f(%x: !t) -> (!t, tensor<2xui8>, memref<2xui8>) {
      %erf = math.erf %x : !t
      %y = linalg.softmax dimension(0) ins(%erf : !t) outs(%x : !t) -> !t
      %bytes = "tosa.const"() {values = dense<250> : tensor<2xui8>} : () -> tensor<2xui8>
      %table = memref.get_global @table : memref<2xui8>
      return %y, %bytes, %table : !t, tensor<2xui8>, memref<2xui8>
    }""")
    y, constant, table = module.f(np.array([0, 9, -9, 0], np.float32))
    np.testing.assert_allclose(y, np.exp([0, 1, -1, 0]) / np.exp([0, 1, -1, 0]).sum(), 1e-6)
    assert (constant.tolist(), table.tolist()) == ([250, 250], [3, 200])


@pytest.mark.skipif(MLIR_VERSION > 22, reason="does not verify from MLIR 23 on")
def test_an_unsigned_arith_constant():
    module = mp.compile("""func.func @f() -> tensor<2xui8> {
      %bytes = arith.constant dense<250> : tensor<2xui8>
      return %bytes : tensor<2xui8>
    }""")
    assert module.f().tolist() == [250, 250]


def test_memrefs_that_overlap_lose_no_write():
    function = mp.compile("func.func @f(%a: memref<2xf32>, %b: memref<2xf32>) { return }").f
    view = np.zeros(4, np.float32)[::2]
    with pytest.raises(ValueError, match="overlap"):
        function(view, view)


@pytest.mark.parametrize("target", ["cpu", "reference"])
@pytest.mark.parametrize(("rows", "columns"), [(0, 0), (0, 3), (2, 0)])
def test_padding_an_empty_tensor(rows, columns, target):
    x, y = f"tensor<{rows}x{columns}x?xf32>", f"tensor<{rows}x{columns + 2}x?xf32>"
    source = f"""func.func @f(%x: {x}, %value: f32) -> {y} {{
      %y = tensor.pad %x low[0, 2, 0] high[0, 0, 1] {{
      ^bb0(%i: index, %j: index, %k: index):
        tensor.yield %value : f32
      }} : {x} to {y}
      return %y : {y}
    }}"""
    found = mp.compile(source, target).f(np.empty((rows, columns, 4), np.float32), 7)
    np.testing.assert_array_equal(
        found, np.full((rows, columns + 2, 5), 7, np.float32), strict=True
    )


def test_a_scalar_is_a_real_number_and_an_i1_is_0_or_1():
    function = mp.compile(
        "func.func @f(%x: f32, %b: i1) -> (f32, i1) { return %x, %b : f32, i1 }"
    ).f
    assert function(ml_dtypes.bfloat16(1.5), np.True_) == function(np.array(1.5), 1) == (1.5, True)
    for value in (np.complex64(1 + 2j), np.str_("1.5"), np.ones(2)):
        with pytest.raises(TypeError, match="must be a real number"):
            function(value, True)
    with pytest.raises(ValueError, match="must be 0 or 1"):
        function(1.5, 0.5)


def test_a_global_that_memory_cannot_hold_is_an_error():
    source = """!huge = memref<100000000000000xi32>
    memref.global "private" @huge : !huge = uninitialized
    func.func @f(%i: index, %j: index, %x: i32) -> i32 {
      %huge = memref.get_global @huge : !huge
      memref.store %x, %huge[%i] : !huge
      %y = memref.load %huge[%j] : !huge
      return %y : i32
    }"""
    with pytest.raises(mp.CompileError, match="out of memory"):
        mp.compile(source)
