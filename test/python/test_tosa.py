"""Whole TOSA programs, against NumPy: windows from shape ops, and quantized types."""

import numpy as np
import pytest

import mlir_pool as mp
from gpu_devices import LAVAPIPE
from pool_opt import HAS_ADAPTIVE_TOSA, ROOT, pool_opt, stock_mlir_opt

NEEDS_MLIR_23 = pytest.mark.skipif(not HAS_ADAPTIVE_TOSA, reason="needs MLIR 23")
TARGETS = ["cpu", LAVAPIPE, "reference"]
S1, S2, S4 = (f"!tosa.shape<{length}>" for length in (1, 2, 4))


def const_shape(*extents):
    values = f"dense<{list(extents)}> : tensor<{len(extents)}xindex>"
    return f"tosa.const_shape {{values = {values}}} : () -> !tosa.shape<{len(extents)}>"


def const(value, element):
    kind = f"tensor<1x{element}>"
    return f'"tosa.const"() {{values = dense<{value}> : {kind}}} : () -> {kind}'


def pool_in_numpy(x, kernel, stride, pad, reduce):
    """Applies `reduce` to the part of each window that lies in the NHWC array `x`."""

    def windows(size, axis):
        low, high = pad[2 * axis : 2 * axis + 2]
        starts = range(-low, size + high - kernel[axis] + 1, stride[axis])
        return [slice(max(start, 0), start + kernel[axis]) for start in starts]

    rows, columns = windows(x.shape[1], 0), windows(x.shape[2], 1)
    pooled = [[reduce(x[:, row, column]) for column in columns] for row in rows]
    return np.moveaxis(np.array(pooled), 2, 0)


def maximum(window):
    return window.max((1, 2))


def integer_mean(input_zp, output_zp, dtype):
    def reduce(window):
        total = (window.astype(np.int64) - input_zp).sum((1, 2))
        count = window.shape[1] * window.shape[2]
        # On windows this small, TOSA's fixed-point division rounds halves away from zero.
        mean = np.sign(total) * ((2 * np.abs(total) + count) // (2 * count))
        return np.clip(mean + output_zp, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)

    return reduce


def adaptive_program(op, element, attributes="", zero_points=()):
    """Takes the window from the sizes of an array, so that a test can choose any.

    Its sizes are the kernel, the stride, and 2 more than each pad.
    """
    image, sizes = f"tensor<?x?x?x5x{element}>", f"tensor<{'?x' * 4}i8>"
    lines = [f"%zp{i} = {const(value, element)}" for i, value in enumerate(zero_points)]
    for name in ("window", "pads"):
        for axis in range(4):
            dim = f"tosa.dim %{name} {{axis = {axis} : i32}} : ({sizes}) -> {S1}"
            lines.append(f"%{name}{axis} = {dim}")
        parts = ", ".join(f"%{name}{axis}" for axis in range(4))
        lines.append(f"%all_{name} = tosa.concat_shape {parts} : ({', '.join([S1] * 4)}) -> {S4}")
    zps = "".join(f"%zp{i}, " for i in range(len(zero_points)))
    zp_types = f"tensor<1x{element}>, " * len(zero_points)
    slice_type = f"({S4}, tensor<1xi32>, tensor<1xi32>) -> {S2}"
    body = "\n".join(lines)
    return f"""func.func @f(%x: {image}, %window: {sizes}, %pads: {sizes}) -> {image} {{
      {body}
      %c0 = {const(0, "i32")}
      %c2 = {const(2, "i32")}
      %kernel = tosa.slice_shape %all_window, %c0, %c2 : {slice_type}
      %stride = tosa.slice_shape %all_window, %c2, %c2 : {slice_type}
      %two = {const_shape(2, 2, 2, 2)}
      %pad = tosa.sub_shape %all_pads, %two : ({S4}, {S4}) -> {S4}
      %y = tosa.{op}_pool2d_adaptive %x, {zps}%kernel, %stride, %pad {attributes}
          : ({image}, {zp_types}{S2}, {S2}, {S4}) -> {image}
      return %y : {image}
    }}"""


def call(function, x, kernel, stride, pad):
    return function(x, np.zeros([*kernel, *stride], np.int8), np.zeros(np.add(pad, 2), np.int8))


ADAPTIVE = {
    "max": (("max", "f32"), maximum),
    "max-ignoring-nan": (
        ("max", "f32", "{nan_mode = IGNORE}"),
        lambda window: np.fmax.reduce(window, (1, 2)),
    ),
    "avg": (("avg", "f32", "{acc_type = f32}", (0.0, 0.0)), lambda window: window.mean((1, 2))),
    "avg-i8": (("avg", "i8", "{acc_type = i32}", (-7, 100)), integer_mean(-7, 100, np.int8)),
}


def compile_for(source, route):
    if route == "linalg":
        # The reference runs linalg as plain loops, whereas the compiler would find the pooling.
        exported = pool_opt(source, "--tosa-to-pool", "--pool-to-linalg").stdout
        return mp.compile(stock_mlir_opt(exported), "reference")
    if route == "round-trip":
        return mp.compile(pool_opt(source, "--tosa-to-pool", "--pool-to-tosa").stdout)
    return mp.compile(source, route)


@NEEDS_MLIR_23
@pytest.mark.parametrize("route", [*TARGETS, "linalg", "round-trip"])
@pytest.mark.parametrize("kind", ADAPTIVE)
def test_one_function_takes_any_window(kind, route):
    program, reduce = ADAPTIVE[kind]
    function = compile_for(adaptive_program(*program), route).f
    generator = np.random.default_rng(0)
    for _ in range(30):
        kernel, stride, outputs = generator.integers(1, [[7], [4], [9]], (3, 2))
        pad = generator.integers(0, np.repeat(kernel, 2))
        size = (outputs - 1) * stride + kernel - pad[::2] - pad[1::2]
        if size.min() < 1:
            continue
        x = generator.integers(-128, 128, (2, *size, 5)).astype(np.int8)
        if program[1] == "f32":
            x = np.where(x < -120, np.nan, x).astype(np.float32)
        expected = pool_in_numpy(x, kernel, stride, pad, reduce)
        np.testing.assert_array_equal(call(function, x, kernel, stride, pad), expected, strict=True)


@NEEDS_MLIR_23
@pytest.mark.parametrize("target", TARGETS)
def test_a_bad_window_is_an_error_of_the_call(target):
    function = mp.compile(adaptive_program("max", "f32"), target).f
    x = np.ones((1, 6, 6, 5), np.float32)
    for label, window in {
        "kernel": ((0, 2), (1, 1), (0, 0, 0, 0)),
        "stride": ((2, 2), (1, 0), (0, 0, 0, 0)),
        "pad": ((2, 2), (1, 1), (0, 0, -1, 0)),
        "empty-window": ((2, 2), (1, 1), (0, 2, 0, 0)),
        "output-size": ((7, 2), (1, 1), (0, 0, 0, 0)),
        "exact-fit": ((2, 2), (2, 3), (0, 0, 0, 0)),
    }.items():
        with pytest.raises(ValueError, match=rf"\[{label}\]"):
            call(function, x, *window)
    assert call(function, x, (2, 2), (2, 4), (0, 0, 0, 0)).shape == (1, 3, 2, 5)


@NEEDS_MLIR_23
@pytest.mark.parametrize("target", TARGETS)
def test_the_example(target):
    function = mp.compile(ROOT / "examples/tosa-adaptive.mlir", target).quarters
    for height, width in [(4, 4), (8, 200), (224, 36)]:
        x = np.random.default_rng(0).random((1, height, width, 8), np.float32)
        expected = x.reshape(1, 4, height // 4, 4, width // 4, 8).max((2, 4))
        np.testing.assert_array_equal(function(x), expected)


@NEEDS_MLIR_23
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("broadcast", [False, True])
def test_assert_equal_shape(broadcast, target):
    source = f"""func.func @f(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {{
      %height = tosa.dim %x {{axis = 0 : i32}} : (tensor<?x?xf32>) -> {S1}
      %width = tosa.dim %x {{axis = 1 : i32}} : (tensor<?x?xf32>) -> {S1}
      tosa.assert_equal_shape %height, %width {{allow_broadcast = {str(broadcast).lower()}}}
          : ({S1}, {S1}) -> ()
      return %x : tensor<?x?xf32>
    }}"""
    function = mp.compile(source, target).f
    for shape, is_valid in {
        (3, 3): True,
        (1, 3): broadcast,
        (3, 1): broadcast,
        (2, 3): False,
    }.items():
        if is_valid:
            assert function(np.ones(shape, np.float32)).shape == shape
        else:
            with pytest.raises(ValueError, match=r"\[shape-equal\]"):
                function(np.ones(shape, np.float32))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("op", "oracle", "valid", "invalid"),
    [
        ("exp2", lambda n: 2**n, range(49), [-1, 49]),
        ("log2_floor", lambda n: n.bit_length() - 1, None, [0, 2**48 + 1]),
        ("log2_ceil", lambda n: (n - 1).bit_length(), None, [0, 2**48 + 1]),
    ],
)
def test_powers_and_logarithms(op, oracle, valid, invalid, target):
    source = f"""func.func @f(%n: !pool.shape<1>) -> index {{
      %shape = pool.{op}_shape %n : !pool.shape<1>
      %result = pool.extent %shape[0] : !pool.shape<1>
      return %result : index
    }}"""
    function = mp.compile(source, target).f
    for n in valid or [1, 2**48, *(2**i + j for i in range(1, 48) for j in (-1, 0, 1))]:
        assert function((n,)) == oracle(n)
    for n in invalid:
        with pytest.raises(ValueError, match=r"\[shape-exponent\]"):
            function((n,))


@pytest.mark.parametrize("target", ["cpu", "reference"])
def test_slice_pad_and_reshape_by_computed_shapes(target):
    source = f"""func.func @f(%x: tensor<?x6xf32>, %value: tensor<1xf32>) -> tensor<?x?xf32> {{
      %n = tosa.dim %x {{axis = 0 : i32}} : (tensor<?x6xf32>) -> {S1}
      %two = {const_shape(2)}
      %rest = {const_shape(-1)}
      %fewer = tosa.sub_shape %n, %two : ({S1}, {S1}) -> {S1}
      %size = tosa.concat_shape %fewer, %rest : ({S1}, {S1}) -> {S2}
      %start = {const_shape(1, 1)}
      %slice = tosa.slice %x, %start, %size : (tensor<?x6xf32>, {S2}, {S2}) -> tensor<?x5xf32>
      %others = {const_shape(2, 0, 1)}
      %pads = tosa.concat_shape %n, %others : ({S1}, !tosa.shape<3>) -> {S4}
      %padded = tosa.pad %slice, %pads, %value
          : (tensor<?x5xf32>, {S4}, tensor<1xf32>) -> tensor<?x6xf32>
      %y = tosa.reshape %padded, %size : (tensor<?x6xf32>, {S2}) -> tensor<?x?xf32>
      return %y : tensor<?x?xf32>
    }}"""
    if not HAS_ADAPTIVE_TOSA:
        with pytest.raises(mp.CompileError, match="padding is computed, which needs MLIR 23"):
            mp.compile(source, target)
        return
    function, value = mp.compile(source, target).f, np.array([9], np.float32)
    for n in (3, 4, 6, 8):
        x = np.arange(6 * n, dtype=np.float32).reshape(n, 6)
        expected = np.pad(x[1:-1, 1:], [(n, 2), (0, 1)], constant_values=9).reshape(n - 2, -1)
        np.testing.assert_array_equal(function(x, value), expected)
    for n, message in {1: "expected extents from 0", 7: "sizes do not agree"}.items():
        with pytest.raises(ValueError, match=message):
            function(np.ones((n, 6), np.float32), value)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("storage", "element", "dtype", "zero_point"),
    [("i8", "i8", np.int8, -20), ("u8", "ui8", np.uint8, 140), ("i16", "i16", np.int16, 0)],
)
def test_a_quantized_program(storage, element, dtype, zero_point, target):
    def tensor(*sizes):
        return (
            f"tensor<{'x'.join(map(str, sizes))}x!quant.uniform<{storage}:f32, 0.25:{zero_point}>>"
        )

    window = "kernel = array<i64: 3, 2>, stride = array<i64: 2, 1>, pad = array<i64: 1, 1, 0, 1>"
    first, last, once, twice = (
        tensor(2, 3, 9, 7),
        tensor(2, 9, 7, 3),
        tensor(2, 5, 7, 3),
        tensor(2, 3, 7, 3),
    )
    source = f"""func.func @f(%x: {first}) -> ({once}, tensor<2x3x7x3xf32>) {{
      %last = tosa.transpose %x {{perms = array<i32: 0, 2, 3, 1>}} : ({first}) -> {last}
      %max = tosa.max_pool2d %last {{{window}}} : ({last}) -> {once}
      %zp = {const(zero_point, element)}
      %mean = tosa.avg_pool2d %max, %zp, %zp {{{window}, acc_type = i32}}
          : ({once}, tensor<1x{element}>, tensor<1x{element}>) -> {twice}
      %real = quant.dcast %mean : {twice} to tensor<2x3x7x3xf32>
      return %max, %real : {once}, tensor<2x3x7x3xf32>
    }}"""
    limits = np.iinfo(dtype)
    x = np.random.default_rng(0).integers(limits.min, limits.max, (2, 3, 9, 7), dtype, True)
    geometry = (3, 2), (2, 1), (1, 1, 0, 1)
    greatest = pool_in_numpy(x.transpose(0, 2, 3, 1), *geometry, maximum)
    mean = pool_in_numpy(greatest, *geometry, integer_mean(zero_point, zero_point, dtype))
    found, real = mp.compile(source, target).f(x)
    np.testing.assert_array_equal(found, greatest, strict=True)
    np.testing.assert_array_equal(real, 0.25 * (mean.astype(np.float32) - zero_point))
    assert "llvm.func @f" in pool_opt(source, "--pool-lower-to-cpu").stdout


@NEEDS_MLIR_23
def test_a_long_sum_of_i16_that_fits():
    function = mp.compile(adaptive_program("avg", "i16", "{acc_type = i32}", (0, 0))).f
    x = np.full((1, 300, 300, 5), 7, np.int16)
    assert (call(function, x, x.shape[1:3], (1, 1), (0, 0, 0, 0)) == 7).all()


U8 = "tensor<?x4x!quant.uniform<u8:f32, 0.5:128>>"


@pytest.mark.parametrize("target", ["cpu", "reference"])
@pytest.mark.parametrize(
    ("op", "result", "oracle"),
    [
        ("clamp %x {min_val = 128 : ui8, max_val = 255 : ui8}", U8, lambda x, y: x.clip(128, 255)),
        ("clamp %x {min_val = 100 : ui8, max_val = 200 : ui8}", U8, lambda x, y: x.clip(100, 200)),
        ("maximum %x, %y", U8, np.maximum),
        ("minimum %x, %y", U8, np.minimum),
        ("add %x, %y", U8, np.add),
        ("greater %x, %y", "tensor<?x4xi1>", np.greater),
        ("greater_equal %x, %y", "tensor<?x4xi1>", np.greater_equal),
        ("concat %x, %y {axis = 0 : i32}", U8, lambda x, y: np.concatenate([x, y])),
        ("reduce_max %x {axis = 1 : i32}", U8.replace("4", "1"), lambda x, y: x.max(1)[:, None]),
        ("reduce_min %x {axis = 1 : i32}", U8.replace("4", "1"), lambda x, y: x.min(1)[:, None]),
        ("argmax %x {axis = 1 : i32}", "tensor<?xi32>", lambda x, y: x.argmax(1).astype(np.int32)),
        ("cast %x", "tensor<?x4xi32>", lambda x, y: x.astype(np.int32)),
        ("cast %x", "tensor<?x4xf32>", lambda x, y: x.astype(np.float32)),
        ("cast %x", "tensor<?x4xi1>", lambda x, y: x.astype(bool)),
    ],
)
def test_other_ops_on_unsigned_storage(op, result, oracle, target):
    operands = ", ".join([U8] * op.count("%"))
    source = f"""func.func @f(%x: {U8}, %y: {U8}) -> {result} {{
      %z = tosa.{op} : ({operands}) -> {result}
      return %z : {result}
    }}"""
    x, y = np.random.default_rng(0).permuted([np.arange(256, dtype=np.uint8)] * 2, axis=1)
    x, y = x.reshape(-1, 4), y.reshape(-1, 4)
    np.testing.assert_array_equal(mp.compile(source, target).f(x, y), oracle(x, y), strict=True)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("storage", "expected"),
    [
        ("i8", [12, 8, 10, 127, -128, 127, -128]),
        ("u8", [12, 8, 10, 210, 0, 255, 0]),
        ("i8<-127:100>", [12, 8, 10, 100, -127, 100, -127]),
    ],
)
def test_quantizing_rounds_and_saturates(storage, expected, target):
    quantized = f"tensor<7x!quant.uniform<{storage}:f32, 0.5:10>>"
    source = f"""func.func @f(%x: tensor<7xf32>) -> {quantized} {{
      %y = quant.qcast %x : tensor<7xf32> to {quantized}
      return %y : {quantized}
    }}"""
    x = np.array([0.9, -0.9, 0.25, 100, -100, np.inf, -1e30], np.float32)
    assert mp.compile(source, target).f(x).tolist() == expected


@pytest.mark.parametrize("target", ["cpu", "reference"])
def test_a_pooling_under_tosas_control_flow(target):
    image = "tensor<1x3x3x1xf32>"
    source = f"""func.func @f(%x: {image}, %pools: tensor<i1>) -> {image} {{
      %y = tosa.cond_if %pools : tensor<i1> -> {image} {{
        %max = tosa.max_pool2d %x {{kernel = array<i64: 2, 2>, stride = array<i64: 1, 1>,
            pad = array<i64: 0, 1, 0, 1>}} : ({image}) -> {image}
        tosa.yield %max : {image}
      }} else {{
        %magnitude = tosa.abs %x : ({image}) -> {image}
        tosa.yield %magnitude : {image}
      }}
      return %y : {image}
    }}"""
    function = mp.compile(source, target).f
    x = np.random.default_rng(0).standard_normal((1, 3, 3, 1), np.float32)
    pooled = pool_in_numpy(x, (2, 2), (1, 1), (0, 1, 0, 1), maximum)
    np.testing.assert_array_equal(function(x, np.array(True)), pooled)
    np.testing.assert_array_equal(function(x, np.array(False)), np.abs(x))


def test_a_quantized_type_without_storage_is_an_error():
    calibrated = "tensor<4x!quant.calibrated<f32<-1.0:1.0>>>"
    source = f"""func.func @f(%x: {calibrated}) {{
      %y = tosa.abs %x : ({calibrated}) -> {calibrated}
      return
    }}"""
    with pytest.raises(mp.CompileError, match="quantized type without a storage type"):
        mp.compile(source)
