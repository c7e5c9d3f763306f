"""Compiled named linalg ops give the values that the reference interpreter gives."""

import random

import numpy as np
import pytest

import mlir_pool as mp
from differential import host_isas
from guard_pages import guarded
from mlir_pool._arrays import DTYPES, is_float
from pool_opt import pool_opt
from pooling_cases import assert_agrees, random_array

NAMES = [
    *(f"{layout}_{kind}" for layout in ("ncw", "nchw") for kind in ("sum", "max")),
    *(f"{layout}_{kind}" for layout in ("nwc", "nhwc", "ndhwc") for kind in ("sum", "max", "min")),
    *(f"{layout}_{kind}_unsigned" for layout in ("nwc", "nhwc") for kind in ("max", "min")),
]
INTEGER_TYPES = [("i8", "i8"), ("i8", "i32"), ("i32", "i16"), ("i64", "i64")]
FLOAT_TYPES = [("f32", "f32"), ("f32", "f32"), ("f64", "f64"), ("f16", "f32"), ("i8", "f32")]


def make_function(name, draw, kind, strategy):
    """Returns the source of @f, and the shapes and element types of its arguments."""
    layout = name.split("_")[0]
    rank = len(layout) - 2
    window = [draw.randint(2 if strategy else 1, 4 if rank == 3 else 9) for _ in range(rank)]
    strides = [draw.randint(1, 3) for _ in range(rank)]
    dilations = [1 if strategy == "reduce" else draw.randint(1, 2) for _ in range(rank)]
    outputs = [draw.randint(1, 5) for _ in range(rank - 1)] + [draw.randint(1, 40)]
    axes = zip(outputs, strides, window, dilations, strict=True)
    inputs = [(o - 1) * s + (k - 1) * d + 1 + draw.randint(0, 2) for o, s, k, d in axes]
    channels = 1 if strategy == "reduce" else draw.choice([2, 3, 17])
    shapes = [
        [2, channels, *spatial] if layout[1] == "c" else [2, *spatial, channels]
        for spatial in (inputs, outputs)
    ]
    shapes.insert(1, window)
    narrow_floats = [("bf16", "bf16"), ("f16", "f16")] * ("sum" not in name)
    source, result = draw.choice(
        INTEGER_TYPES + (FLOAT_TYPES + narrow_floats) * ("unsigned" not in name)
    )
    elements = [source, "f32", result]

    is_dynamic = not strategy and draw.random() < 0.5
    x, w, y = (
        f"{kind}<{''.join('?x' if is_dynamic else f'{n}x' for n in shape)}{element}>"
        for shape, element in zip(shapes, elements, strict=True)
    )
    attributes = [
        f"strides = dense<{strides}> : tensor<{rank}xi64>",
        f"dilations = dense<{dilations}> : tensor<{rank}xi64>",
    ] + [f"pool.schedule = #pool.cpu_schedule<strategy = {strategy}>"] * bool(strategy)
    op = f"linalg.pooling_{name} {{{', '.join(attributes)}}} ins(%x, %w : {x}, {w}) outs(%y : {y})"
    body = (
        f"{{ {op} return }}"
        if kind == "memref"
        else f"-> {y} {{ %r = {op} -> {y} return %r : {y} }}"
    )
    return f"func.func @f(%x: {x}, %w: {w}, %y: {y}) {body}", shapes, elements


def run(function, arrays, kind, side):
    x, w, y = arrays
    y = guarded(y, side, writable=kind == "memref")
    result = function(guarded(x, side, writable=kind == "memref"), w, y)
    return y if result is None else result


@pytest.mark.parametrize("strategy", [None, "direct", "separable", "reduce"])
@pytest.mark.parametrize("kind", ["tensor", "memref"])
@pytest.mark.parametrize("name", NAMES)
def test_keeps_its_meaning(name, kind, strategy):
    draw = random.Random(f"{name} {kind} {strategy}")
    source, shapes, elements = make_function(name, draw, kind, strategy)
    print(source)
    converted = pool_opt(source, "--linalg-to-pool").stdout
    assert "pool.reduce_window" in converted

    compiled = mp.compile(source, isa=draw.choice(host_isas())).f
    reference = mp.compile(source, "reference").f
    for side in ("start", "end") * 2:
        generator = np.random.default_rng(draw.getrandbits(32))
        arrays = [random_array(generator, *pair) for pair in zip(shapes, elements, strict=True)]
        found, expected = (run(f, arrays, kind, side) for f in (compiled, reference))
        is_sum = "sum" in name
        assert_agrees(found, expected, summed=10 if is_sum else None)
        if is_float(DTYPES[elements[2]]) and not is_sum:
            zeros = expected == 0
            np.testing.assert_array_equal(np.signbit(found[zeros]), np.signbit(expected[zeros]))


@pytest.mark.parametrize("target", ["cpu", "reference"])
@pytest.mark.parametrize(("kind", "negative"), [("max", [0, 0, 0, 1]), ("min", [1, 1, 1, 0])])
def test_the_sign_of_zero(target, kind, negative):
    x = "tensor<1x2x4xf32>"
    y = "tensor<1x1x4xf32>"
    source = f"""func.func @f(%x: {x}, %w: tensor<2xf32>, %y: {y}) -> {y} {{
      %r = linalg.pooling_nwc_{kind} ins(%x, %w : {x}, tensor<2xf32>) outs(%y : {y}) -> {y}
      return %r : {y}
    }}"""
    # In each channel but the last, one of the three zeros has the winning sign.
    zeros = np.where(np.eye(3, 4) != (kind == "min"), 0.0, -0.0).astype(np.float32)[np.newaxis]
    result = mp.compile(source, target).f(zeros[:, :2], np.empty(2, np.float32), zeros[:, 2:])
    assert np.signbit(result).ravel().tolist() == negative


def test_there_are_17():
    assert len(set(NAMES)) == 17


@pytest.mark.parametrize("steps", [(1, 1), (2, 1), (1, 2)])
def test_strided_views(steps):
    rows, channels = steps
    view = f"memref<1x6x10xf32, strided<[320, {20 * rows}, {channels}], offset: 20>>"
    out = f"memref<1x4x10xf32, strided<[320, {20 * rows}, {channels}], offset: 20>>"
    source = f"""
    func.func @f(%x: memref<1x16x20xf32>, %w: memref<3xf32>, %y: memref<1x16x20xf32>) {{
      %a = memref.subview %x[0, 1, 0] [1, 6, 10] [1, {rows}, {channels}]
          : memref<1x16x20xf32> to {view}
      %b = memref.subview %y[0, 1, 0] [1, 4, 10] [1, {rows}, {channels}]
          : memref<1x16x20xf32> to {out}
      linalg.pooling_nwc_max ins(%a, %w : {view}, memref<3xf32>) outs(%b : {out})
      return
    }}"""
    x, y = np.random.default_rng(0).standard_normal((2, 1, 16, 20), np.float32)
    expected = y.copy()
    a, b = (array[0, 1::rows, ::channels][:, :10] for array in (x, expected))
    b[:4] = np.max([b[:4], a[0:4], a[1:5], a[2:6]], axis=0)
    mp.compile(source).f(x, np.empty(3, np.float32), y)
    np.testing.assert_array_equal(y, expected)


DYNAMIC = """
func.func @f(%x: tensor<1x?x2xf32>, %w: tensor<?xf32>, %y: tensor<1x?x2xf32>) -> tensor<1x?x2xf32> {
  %r = linalg.pooling_nwc_sum ins(%x, %w : tensor<1x?x2xf32>, tensor<?xf32>)
      outs(%y : tensor<1x?x2xf32>) -> tensor<1x?x2xf32>
  return %r : tensor<1x?x2xf32>
}"""


def test_an_input_that_is_too_small_is_an_error():
    x, w, y = (np.ones(shape, np.float32) for shape in [(1, 4, 2), 3, (1, 3, 2)])
    with pytest.raises(ValueError, match=r"at line 3.*at most 2 windows"):
        mp.compile(DYNAMIC).f(x, w, y)


def test_a_window_without_taps_leaves_the_output_alone():
    x, w, y = (np.full(shape, -0.0, np.float32) for shape in [(1, 4, 2), 0, (1, 3, 2)])
    assert mp.compile(DYNAMIC).f(x, w, y).tobytes() == y.tobytes()
