"""Whole functions on Vulkan: several ops, linalg and TOSA, and what is refused."""

import numpy as np
import pytest

import mlir_pool as mp
from differential import as_tuple
from gpu_devices import DEVICES, LAVAPIPE, SWIFTSHADER
from linalg_runner import make_arguments, only_function, run
from mlir_pool import _run
from pool_opt import ROOT
from pooling_cases import assert_agrees

CHAIN = """
!s = !pool.shape<2>
!t = tensor<?x?x?x3xf16>
#all = affine_map<(n, h, w, c) -> (n, h, w, c)>
func.func @f(%x: !t, %scale: f16) -> (!t, !t, !t, !t, index) {
  %two = pool.const_shape [2, 2] : !s
  %one = pool.const_shape [1, 1] : !s
  %pad = pool.const_shape [0, 1, 0, 1] : !pool.shape<4>
  %bias = arith.constant dense<[1.0, -0.5, 0.25]> : tensor<3xf16>
  %a = pool.max_pool %x, %two, %one, %pad : (!t, !s, !s, !pool.shape<4>) -> !t
  %b = linalg.generic {indexing_maps = [affine_map<(n, h, w, c) -> (c)>, #all],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%bias : tensor<3xf16>) outs(%a : !t) {
  ^bb0(%offset: f16, %old: f16):
    %zero = arith.constant 0.0 : f16
    %sum = arith.addf %old, %offset : f16
    %positive = arith.maximumf %sum, %zero : f16
    %scaled = arith.mulf %positive, %scale : f16
    linalg.yield %scaled : f16
  } -> !t
  %c = pool.avg_pool %b, %two, %two, %pad : (!t, !s, !s, !pool.shape<4>) -> !t
  %d = arith.subf %x, %a : !t
  %axis = arith.constant 1 : index
  %height = tensor.dim %c, %axis : !t
  return %c, %d, %c, %x, %height : !t, !t, !t, !t, index
}"""

TOSA = """func.func @f(%x: tensor<1x9x9x5xi8>) -> tensor<1x20x1x1xi8> {
  %zp = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %a = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>,
      pad = array<i64: 0, 0, 0, 0>} : (tensor<1x9x9x5xi8>) -> tensor<1x4x4x5xi8>
  %b = tosa.clamp %a {min_val = -20 : i8, max_val = 110 : i8}
      : (tensor<1x4x4x5xi8>) -> tensor<1x4x4x5xi8>
  %c = tosa.avg_pool2d %b, %zp, %zp {acc_type = i32, kernel = array<i64: 2, 2>,
      stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x4x4x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x5xi8>
  %shape = tosa.const_shape {values = dense<[1, 20, 1, 1]> : tensor<4xindex>}
      : () -> !tosa.shape<4>
  %d = tosa.reshape %c, %shape : (tensor<1x2x2x5xi8>, !tosa.shape<4>) -> tensor<1x20x1x1xi8>
  return %d : tensor<1x20x1x1xi8>
}"""

MEMREFS = """func.func @f(%x: memref<1x9x3x{0}>, %w: memref<3x{0}>, %y: memref<1x4x3x{1}>) {{
  linalg.pooling_nwc_{2} {{strides = dense<2> : tensor<1xi64>}}
      ins(%x, %w : memref<1x9x3x{0}>, memref<3x{0}>) outs(%y : memref<1x4x3x{1}>)
  return
}}"""

BYTES = """!t = tensor<1001xi8>
func.func @f(%a: !t, %b: !t) -> (!t, !t, !t, !t, tensor<1001xf32>, tensor<1001xi1>) {
  %one = arith.constant dense<1> : !t
  %odd = arith.ori %b, %one : !t
  %product = arith.muli %a, %b : !t
  %least = arith.minsi %product, %a : !t
  %quotient = arith.divui %product, %odd : !t
  %shifted = arith.shrui %product, %one : !t
  %most = arith.maxui %product, %b : !t
  %real = arith.uitofp %product : !t to tensor<1001xf32>
  %less = arith.cmpi ult, %product, %a : !t
  return %least, %quotient, %shifted, %most, %real, %less
      : !t, !t, !t, !t, tensor<1001xf32>, tensor<1001xi1>
}"""


@pytest.mark.parametrize("device", DEVICES)
def test_poolings_with_elementwise_ops_between_them(device):
    x = np.random.default_rng(0).standard_normal((2, 7, 9, 3)).astype(np.float16)
    found, expected = (mp.compile(CHAIN, target).f(x, 1.5) for target in (device, "reference"))
    assert found[-1] == expected[-1] == 4
    for y, wanted in zip(found[:-1], expected[:-1], strict=True):
        assert_agrees(y, wanted, summed=1)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    "source",
    [
        TOSA,
        BYTES,
        MEMREFS.format("i8", "i8", "sum"),
        MEMREFS.format("i8", "i16", "min_unsigned"),
        MEMREFS.format("f16", "f32", "min"),
    ],
    ids=["tosa", "bytes", "wrapping", "unsigned", "widening"],
)
def test_other_ways_in(source, device):
    reference, function = only_function(source, "reference"), only_function(source, device)
    for seed in range(4):
        arrays = make_arguments(reference, np.random.default_rng(seed))
        np.testing.assert_equal(run(function, arrays, "end"), run(reference, arrays, "end"))


@pytest.mark.parametrize(
    ("op", "name"),
    [
        ("linalg.matmul ins(%x, %x : !t, !t) outs(%x : !t) -> !t", "linalg.matmul"),
        ("scf.if %c -> !t { scf.yield %x : !t } else { func.call @g() : () -> () "
         "scf.yield %x : !t }", "scf.if"),
    ],
)  # fmt: skip
def test_any_other_op_is_refused_by_name(op, name):
    source = f"""!t = tensor<4x4xf32>
    func.func private @g()
    func.func @f(%x: !t, %c: i1) -> !t {{
      %y = {op}
      return %y : !t
    }}"""
    with pytest.raises(mp.CompileError, match=f"'{name}' op cannot run on a GPU"):
        mp.compile(source, LAVAPIPE)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("index", [4, -2, 2**32 + 1])
def test_an_index_out_of_range_is_an_error(index, device):
    with pytest.raises(ValueError, match=rf"\[index-range\] .* found {index}$"):
        mp.max_unpool(np.ones((1, 1, 2), np.float32), [[[0, index]]], 4, target=device)


@pytest.mark.parametrize("device", DEVICES)
def test_a_failed_check_in_an_elementwise_op_is_an_error(device):
    source = """!t = tensor<?xi32>
    func.func @f(%x: !t, %y: !t) -> !t {
      %z = arith.divsi %x, %y : !t
      return %z : !t
    }"""
    divide, x = mp.compile(source, device).f, np.array([6, 4, -2, 8, 10], np.int32)
    assert divide(x, x // 2).tolist() == [2] * 5
    with pytest.raises(ValueError, match="division by zero"):
        divide(x, x // 5)
    with pytest.raises(ValueError, match="size"):
        divide(x, x[:4])


FILL_OF_ANY_SIZE = """func.func @f(%size: index, %value: i8) -> tensor<?xi8> {
  %empty = tensor.empty(%size) : tensor<?xi8>
  %y = linalg.fill ins(%value : i8) outs(%empty : tensor<?xi8>) -> tensor<?xi8>
  return %y : tensor<?xi8>
}"""


def test_limits_are_errors():
    x = np.ones((1, 1, 40), np.float32)
    with pytest.raises(ValueError, match=r"\[gpu-limit\] .* 2\^28"):
        mp.max_pool(x, 2, 2**39, target=LAVAPIPE)
    with pytest.raises(ValueError, match=r"134217744 bytes in one binding .*, but llvmpipe"):
        mp.compile(FILL_OF_ANY_SIZE, LAVAPIPE).f(2**27 + 1, 7)


def test_a_loop_that_the_driver_would_cut_short_is_an_error():
    source = """func.func @f(%x: tensor<?x1xi32>) -> tensor<1x1xi32> {
      %size = pool.const_shape [1] : !pool.shape<1>
      %y = pool.max_pool_to_size %x, %size
          {pool.gpu_schedule = #pool.gpu_schedule<strategy = direct>}
          : (tensor<?x1xi32>, !pool.shape<1>) -> tensor<1x1xi32>
      return %y : tensor<1x1xi32>
    }"""
    x = np.arange(70_000, dtype=np.int32).reshape(-1, 1)
    limited = mp.compile(source, LAVAPIPE).f
    assert as_tuple(limited(x[:65_000]))[0].item() == 64_999
    with pytest.raises(ValueError, match="the device stops after 65535"):
        limited(x)
    assert mp.compile(source, SWIFTSHADER).f(x).item() == 69_999


def test_pool_run(capsys):
    assert _run.main([str(ROOT / "examples/stem.mlir"), "--target", "vulkan", "--check"]) == 0
    assert "equals the reference" in capsys.readouterr().out


@pytest.mark.parametrize("device", DEVICES)
def test_slices_with_steps_and_permuted_outputs(device):
    source = """func.func @f(%x: tensor<6x9xi8>) -> tensor<3x3xi8> {
      %picked = tensor.extract_slice %x[1, 0] [3, 3] [2, 3] : tensor<6x9xi8> to tensor<3x3xi8>
      %empty = tensor.empty() : tensor<3x3xi8>
      %y = linalg.generic {iterator_types = ["parallel", "parallel"],
          indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>]}
          ins(%picked : tensor<3x3xi8>) outs(%empty : tensor<3x3xi8>) {
      ^bb0(%element: i8, %unused: i8):
        %row = linalg.index 0 : index
        %narrow = arith.index_cast %row : index to i8
        %sum = arith.addi %element, %narrow : i8
        linalg.yield %sum : i8
      } -> tensor<3x3xi8>
      return %y : tensor<3x3xi8>
    }"""
    x = np.arange(54, dtype=np.int8).reshape(6, 9)
    np.testing.assert_array_equal(mp.compile(source, device).f(x), x[1::2, ::3].T + np.arange(3))


@pytest.mark.parametrize("device", DEVICES)
def test_a_pad_value_is_computed_from_a_float_argument(device):
    source = """func.func @f(%x: tensor<1x2x1xf32>, %a: f32) -> tensor<1x2x1xi32> {
      %square = arith.mulf %a, %a : f32
      %value = arith.addf %square, %a : f32
      %padded = tensor.pad %x low[0, 0, 0] high[0, 1, 0] {
      ^bb0(%i: index, %j: index, %k: index):
        tensor.yield %value : f32
      } : tensor<1x2x1xf32> to tensor<1x3x1xf32>
      %whole = arith.fptosi %padded : tensor<1x3x1xf32> to tensor<1x3x1xi32>
      %one = pool.const_shape [1] : !pool.shape<1>
      %two = pool.const_shape [2] : !pool.shape<1>
      %pad = pool.const_shape [0, 0] : !pool.shape<2>
      %y = pool.max_pool %whole, %one, %two, %pad
          : (tensor<1x3x1xi32>, !pool.shape<1>, !pool.shape<1>, !pool.shape<2>) -> tensor<1x2x1xi32>
      return %y : tensor<1x2x1xi32>
    }"""
    x = np.float32([6, 0]).reshape(1, 2, 1)
    assert mp.compile(source, device).f(x, 2.5).ravel().tolist() == [6, 8]
