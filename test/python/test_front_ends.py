"""Poolings as TOSA, StableHLO and torch-mlir lower them keep their values as core ops."""

import numpy as np
import pytest

import mlir_pool as mp
from linalg_runner import assert_same_meaning
from pool_opt import pool_opt


def check_conversion(source):
    """Checks the values. lit checks what is absorbed, in test/Conversion/LinalgToPool."""
    converted = pool_opt(source, "--linalg-to-pool").stdout
    assert "pool.reduce_window" in converted
    assert_same_meaning(source, converted)


def tosa(op, element, batch, options):
    x, y = (f"tensor<{batch}x{size}x{size + 2}x5x{element}>" for size in (9, 5))
    y = y.replace("x7x", "x6x")
    zero = f"tensor<1x{element}>"
    window = "kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad = array<i64: 1, 1, 0, 2>"
    operands, types = ("%x, %zp, %zp", f"{x}, {zero}, {zero}") if op == "avg" else ("%x", x)
    return f"""func.func @f(%x: {x}) -> {y} {{
      %zp = "tosa.const"() <{{values = dense<{-3 if element == "i8" else 0.0}> : {zero}}}>
          : () -> {zero}
      %y = tosa.{op}_pool2d {operands} {{{window}{options}}} : ({types}) -> {y}
      return %y : {y}
    }}"""


@pytest.mark.parametrize(
    "passes",
    [
        "",
        ",linalg-generalize-named-ops",
        ",linalg-generalize-named-ops,linalg-fold-unit-extent-dims,canonicalize",
    ],
)
@pytest.mark.parametrize("batch", ["1", "?"])
@pytest.mark.parametrize(
    ("op", "element", "options"),
    [
        ("max", "f32", ""),
        ("max", "f32", ", nan_mode = IGNORE"),
        ("max", "i8", ""),
        ("avg", "f32", ", acc_type = f32"),
        ("avg", "i8", ", acc_type = i32"),
    ],
)
def test_upstream_tosa_lowering(op, element, options, batch, passes):
    pipeline = f"--pass-pipeline=builtin.module(func.func(tosa-to-linalg-named{passes}))"
    check_conversion(pool_opt(tosa(op, element, batch, options), pipeline).stdout)


def pad(name, source, shape, low, high, value):
    """Returns the line that pads `source` to `name`, and the padded type."""
    before, after = (
        "tensor<" + "".join(f"{n}x" for n in sizes) + "f32>"
        for sizes in (shape, map(sum, zip(shape, low, high, strict=True)))
    )
    indices = ", ".join(f"%i{i}: index" for i in range(len(shape)))
    body = f"{{ ^bb0({indices}): tensor.yield {value} : f32 }}"
    return f"{name} = tensor.pad {source} low{low} high{high} {body} : {before} to {after}", after


@pytest.mark.parametrize("value", ["%least", "%zero", "%scalar"])
@pytest.mark.parametrize(
    ("combiner", "start"), [("maximumf", "0xFF800000"), ("addf", "0.0"), ("addf", "1.5")]
)
def test_stablehlo_reduce_window(combiner, start, value):
    """It broadcasts a 0-D start, and may pad any axis with any value."""
    padding, padded = pad("%padded", "%x", [2, 6, 7, 3], [0, 1, 4, 1], [0, 1, 0, 0], value)
    check_conversion(f"""!y = tensor<2x3x9x4xf32>
    func.func @f(%x: tensor<2x6x7x3xf32>, %scalar: f32) -> !y {{
      %least = arith.constant 0xFF800000 : f32
      %zero = arith.constant 0.0 : f32
      %start = arith.constant dense<{start}> : tensor<f32>
      %empty = tensor.empty() : !y
      %init = linalg.broadcast ins(%start : tensor<f32>) outs(%empty : !y) dimensions = [0, 1, 2, 3]
      {padding}
      %window = tensor.empty() : tensor<3x3xf32>
      %y = linalg.generic {{
          indexing_maps = [affine_map<(n, h, w, c, i, j) -> (n, h * 2 + i, w + j, c)>,
                           affine_map<(n, h, w, c, i, j) -> (i, j)>,
                           affine_map<(n, h, w, c, i, j) -> (n, h, w, c)>],
          iterator_types = [{'"parallel", ' * 4} "reduction", "reduction"]}}
          ins(%padded, %window : {padded}, tensor<3x3xf32>) outs(%init : !y) {{
      ^bb0(%tap: f32, %unused: f32, %old: f32):
        %new = arith.{combiner} %old, %tap : f32
        linalg.yield %new : f32
      }} -> !y
      return %y : !y
    }}""")


def test_torch_mlir_average_in_3d():
    """It pads, transposes to channels last and back, and divides."""
    padding, padded = pad(
        "%padded", "%x", [1, 4, 5, 5, 7], [0, 0, 1, 1, 1], [0, 0, 1, 1, 1], "%zero"
    )
    check_conversion(f"""!y = tensor<1x4x3x3x4xf32>
    !last = tensor<1x3x3x4x4xf32>
    !moved = tensor<1x7x7x9x4xf32>
    func.func @f(%x: tensor<1x4x5x5x7xf32>) -> !y {{
      %zero = arith.constant 0.0 : f32
      %count = arith.constant dense<27.0> : !y
      {padding}
      %0 = tensor.empty() : !moved
      %moved = linalg.transpose ins(%padded : {padded}) outs(%0 : !moved)
          permutation = [0, 2, 3, 4, 1]
      %1 = tensor.empty() : !last
      %init = linalg.fill ins(%zero : f32) outs(%1 : !last) -> !last
      %window = tensor.empty() : tensor<3x3x3xf32>
      %sum = linalg.pooling_ndhwc_sum {{strides = dense<2> : vector<3xi64>}}
          ins(%moved, %window : !moved, tensor<3x3x3xf32>) outs(%init : !last) -> !last
      %2 = tensor.empty() : !y
      %back = linalg.transpose ins(%sum : !last) outs(%2 : !y) permutation = [0, 4, 1, 2, 3]
      %y = linalg.div ins(%back, %count : !y, !y) outs(%2 : !y) -> !y
      return %y : !y
    }}""")


def adaptive_average(height, width):
    """Returns an average over 3 by 4 bins, as torch-mlir writes it."""
    padding, padded = pad("%padded", "%x", [2, 3, height, width], [0] * 4, [0, 0, 1, 1], "%zero")
    axes = "".join(
        f"""%o{a} = linalg.index {dim} : index
        %k{a} = linalg.index {dim + 2} : index
        %first{a} = affine.apply affine_map<(o) -> (o * {n} floordiv {m})>(%o{a})
        %end{a} = affine.apply
            affine_map<(o) -> (((o + 1) * {n} - 1) floordiv {m} + 1)>(%o{a})
        %at{a} = arith.addi %first{a}, %k{a} : index
        %in{a} = arith.cmpi ult, %at{a}, %end{a} : index
        %size{a} = arith.subi %end{a}, %first{a} : index
        """
        for a, dim, n, m in (("h", 2, height, 3), ("w", 3, width, 4))
    )
    window = f"tensor<{(height - 2) // 3 + 2}x{(width - 2) // 4 + 2}xi1>"
    return f"""!y = tensor<2x3x3x4xf32>
    !counts = tensor<3x4xf32>
    func.func @f(%x: tensor<2x3x{height}x{width}xf32>) -> !y {{
      %zero = arith.constant 0.0 : f32
      {padding}
      %window = tensor.empty() : {window}
      %0 = tensor.empty() : !counts
      %1 = tensor.empty() : !y
      %init = linalg.fill ins(%zero : f32) outs(%1 : !y) -> !y
      %sum, %counts = linalg.generic {{
          indexing_maps = [affine_map<(n, c, h, w, i, j) -> (i, j)>,
                           affine_map<(n, c, h, w, i, j) -> (n, c, h, w)>,
                           affine_map<(n, c, h, w, i, j) -> (h, w)>],
          iterator_types = [{'"parallel", ' * 4} "reduction", "reduction"]}}
          ins(%window : {window}) outs(%init, %0 : !y, !counts) {{
      ^bb0(%unused: i1, %old: f32, %no_count: f32):
        %n = linalg.index 0 : index
        %c = linalg.index 1 : index
        {axes}
        %tap = tensor.extract %padded[%n, %c, %ath, %atw] : {padded}
        %in_rows = arith.select %inh, %tap, %zero : f32
        %in_bin = arith.select %inw, %in_rows, %zero : f32
        %new = arith.addf %in_bin, %old : f32
        %area = arith.muli %sizeh, %sizew : index
        %wide = arith.index_cast %area : index to i64
        %count = arith.sitofp %wide : i64 to f32
        linalg.yield %new, %count : f32, f32
      }} -> (!y, !counts)
      %y = linalg.generic {{
          indexing_maps = [affine_map<(n, c, h, w) -> (h, w)>,
                           affine_map<(n, c, h, w) -> (n, c, h, w)>],
          iterator_types = [{'"parallel", ' * 3} "parallel"]}}
          ins(%counts : !counts) outs(%sum : !y) {{
      ^bb0(%count: f32, %total: f32):
        %mean = arith.divf %total, %count : f32
        linalg.yield %mean : f32
      }} -> !y
      return %y : !y
    }}"""


@pytest.mark.parametrize(("height", "width"), [(10, 10), (7, 21), (6, 8)])
def test_torch_mlir_adaptive_average(height, width):
    source = adaptive_average(height, width)
    check_conversion(source)
    x = np.random.default_rng(0).standard_normal((2, 3, height, width), np.float32)
    np.testing.assert_allclose(mp.compile(source).f(x), mp.avg_pool_to_size(x, (3, 4)), atol=1e-6)


@pytest.mark.parametrize("channels", [3, 21])
@pytest.mark.parametrize("layout", ["nwc", "ncw"])
def test_requantization_for_each_channel(channels, layout):
    x, y = (f"2x{n}x{channels}" if layout == "nwc" else f"2x{channels}x{n}" for n in (23, 21))
    check_conversion(f"""!y = tensor<{y}xi8>
    !sums = tensor<{y}xi32>
    !table = tensor<{channels}xi32>
    #each = affine_map<(a, b, c) -> (a, b, c)>
    func.func @f(%x: tensor<{x}xi8>, %divisors: !table) -> !y {{
      %init = arith.constant dense<0> : !sums
      %window = tensor.empty() : tensor<3xi8>
      %sums = linalg.pooling_{layout}_sum ins(%x, %window : tensor<{x}xi8>, tensor<3xi8>)
          outs(%init : !sums) -> !sums
      %empty = tensor.empty() : !y
      %y = linalg.generic {{
          indexing_maps = [#each, affine_map<(a, b, c) -> ({"abc"[layout.index("c")]})>, #each],
          iterator_types = ["parallel", "parallel", "parallel"]}}
          ins(%sums, %divisors : !sums, !table) outs(%empty : !y) {{
      ^bb0(%sum: i32, %bits: i32, %old: i8):
        %seven = arith.constant 7 : i32
        %one = arith.constant 1 : i32
        %low = arith.andi %bits, %seven : i32
        %divisor = arith.addi %low, %one : i32
        %quotient = arith.divsi %sum, %divisor : i32
        %narrow = arith.trunci %quotient : i32 to i8
        linalg.yield %narrow : i8
      }} -> !y
      return %y : !y
    }}""")
