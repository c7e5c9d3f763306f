"""`linalg.pack` and `linalg.unpack`, which data-tiling compilers put around a pooling."""

import numpy as np
import pytest

import mlir_pool as mp
from gpu_devices import LAVAPIPE

X = np.arange(1, 61, dtype=np.int32).reshape(3, 4, 5)


def pack(x, dims, tiles, outer):
    packed = np.full(
        [-(-n // dict(zip(dims, tiles, strict=True)).get(d, 1)) for d, n in enumerate(x.shape)]
        + tiles,
        -1,
        x.dtype,
    )
    for place in np.ndindex(x.shape):
        tile, inside = list(place), []
        for dim, size in zip(dims, tiles, strict=True):
            tile[dim], rest = divmod(place[dim], size)
            inside.append(rest)
        packed[(*tile, *inside)] = x[place]
    return packed.transpose(*outer, *range(x.ndim, packed.ndim))


def tensor(shape):
    return f"tensor<{'x'.join(map(str, shape))}xi32>"


@pytest.mark.parametrize("target", ["cpu", "reference"])
@pytest.mark.parametrize("dynamic", ["nothing", "sizes", "tiles"])
@pytest.mark.parametrize(
    ("dims", "tiles", "outer"),
    [
        ([1], [2], [0, 1, 2]),
        ([2, 0], [2, 2], [0, 1, 2]),
        ([1, 2], [4, 8], [2, 0, 1]),
        ([2, 1, 0], [5, 4, 3], [1, 2, 0]),
    ],
)
def test_there_and_back(dims, tiles, outer, dynamic, target):
    expected = pack(X, dims, tiles, outer)
    known = {"nothing": 0, "sizes": 3, "tiles": 6}[dynamic]
    plain, packed = (
        tensor("?" if i < known else n for i, n in enumerate(x.shape)) for x in (X, expected)
    )
    names = [f"%t{i}" for i in range(len(tiles))]
    layout = f"""outer_dims_perm = {outer} inner_dims_pos = {dims}
        inner_tiles = [{", ".join(names if dynamic == "tiles" else map(str, tiles))}]"""
    source = f"""func.func @f(%x: {plain}, %into: {packed}, %back: {plain},
        {", ".join(f"{name}: index" for name in names)}) -> ({packed}, {plain}) {{
      %pad = arith.constant -1 : i32
      %y = linalg.pack %x padding_value(%pad : i32) {layout} into %into : {plain} -> {packed}
      %twice = linalg.add ins(%y, %y : {packed}, {packed}) outs(%into : {packed}) -> {packed}
      %z = linalg.unpack %twice {layout} into %back : {packed} -> {plain}
      return %y, %z : {packed}, {plain}
    }}"""
    y, z = mp.compile(source, target).f(X, np.zeros_like(expected), np.zeros_like(X), *tiles)
    assert np.array_equal(y, expected)
    assert np.array_equal(z, 2 * X)


@pytest.mark.parametrize("target", ["cpu", "reference", LAVAPIPE])
def test_after_a_pooling(target):
    source = """func.func @f(%x: tensor<3x4x5xi32>) -> tensor<3x1x5x2xi32> {
      %k = pool.const_shape [2] : !pool.shape<1>
      %p = pool.const_shape [0, 0] : !pool.shape<2>
      %y = pool.max_pool %x, %k, %k, %p : (tensor<3x4x5xi32>, !pool.shape<1>, !pool.shape<1>,
          !pool.shape<2>) -> tensor<3x2x5xi32>
      %empty = tensor.empty() : tensor<3x1x5x2xi32>
      %z = linalg.pack %y inner_dims_pos = [1] inner_tiles = [2] into %empty
          : tensor<3x2x5xi32> -> tensor<3x1x5x2xi32>
      return %z : tensor<3x1x5x2xi32>
    }"""
    assert np.array_equal(mp.compile(source, target).f(X), pack(X[:, 1::2], [1], [2], [0, 1, 2]))


def test_tiles_that_do_not_divide_need_a_padding_value():
    function = mp.compile("""
    func.func @f(%x: tensor<?xi32>, %y: tensor<?x2xi32>) -> tensor<?x2xi32> {
      %z = linalg.pack %x inner_dims_pos = [0] inner_tiles = [2] into %y
          : tensor<?xi32> -> tensor<?x2xi32>
      return %z : tensor<?x2xi32>
    }""").f
    tiles = np.zeros((2, 2), np.int32)
    assert function(X.ravel()[:4], tiles).tolist() == [[1, 2], [3, 4]]
    with pytest.raises(ValueError, match="sizes"):
        function(X.ravel()[:3], tiles)


@pytest.mark.parametrize("target", ["cpu", "reference"])
def test_a_constant_keeps_its_padding(target):
    source = """func.func @f(%pad: i32) -> tensor<2x2xi32> {
      %ones = arith.constant dense<1> : tensor<3xi32>
      %empty = tensor.empty() : tensor<2x2xi32>
      %y = linalg.pack %ones padding_value(%pad : i32) inner_dims_pos = [0] inner_tiles = [2]
          into %empty : tensor<3xi32> -> tensor<2x2xi32>
      return %y : tensor<2x2xi32>
    }"""
    assert mp.compile(source, target).f(7).tolist() == [[1, 1], [1, 7]]
