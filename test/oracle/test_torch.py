"""`mlir_pool.torch` against `torch.nn.functional`."""

import copy
import inspect
import os
import pickle
import random
import re
import subprocess
import sys

import pytest
import scipy.signal
import torch
from torch import nn
from torch.nn import functional

import mlir_pool as mp

FUNCTIONS = [
    name for name in mp.torch.__all__ if name not in ("convert", "revert", "spectral_pool")
]
SEEDS = range(int(os.environ.get("POOL_TORCH_SEEDS", "6")))


def test_every_pooling_function_is_there_with_its_parameters():
    theirs = [name for name in dir(functional) if "pool" in name and name[0] != "_"]
    assert [name for name in theirs if "fractional" not in name] == FUNCTIONS
    for name in FUNCTIONS:
        function = getattr(functional, f"{name}_with_indices", getattr(functional, name))
        if inspect.isfunction(function):
            ours, wanted = (
                [(p.name, p.default) for p in inspect.signature(f).parameters.values()]
                for f in (getattr(mp.torch, name), function)
            )
            assert ours == wanted


def draw_input(draw, axes):
    shape = [
        draw.choice([1, 2]),
        draw.choice([1, 3, 16]),
        *(draw.choice([1, 4, 7, 10, 13]) for _ in range(axes)),
    ]
    x = torch.randn(shape, dtype=draw.choice([torch.float32, torch.float32, torch.float64]))
    layout = draw.choice(["first", "last", "last", "strided", "unbatched"])
    if layout == "last":
        return x.movedim(1, -1).contiguous().movedim(-1, 1)
    if layout == "strided":
        return x.repeat_interleave(2, -1)[..., ::2]
    return x[0] if layout == "unbatched" else x


def draw_arguments(draw, name, x, axes):
    """Draws arguments that are often valid, so that both results and errors are compared."""

    def per_axis(*choices):
        return draw.choice([draw.choice(choices), tuple(draw.choices(choices, k=axes))])

    window = [per_axis(1, 2, 2, 3, 3), draw.choice([None, per_axis(1, 2, 3)])]
    ceil_mode = draw.random() < 0.4
    if name.startswith("adaptive"):
        return [per_axis(1, 1, 2, 5, 8), *[draw.random() < 0.5] * ("max" in name)]
    if name.startswith("max_pool"):
        return [*window, per_axis(0, 0, 1), per_axis(1, 1, 1, 2), ceil_mode, draw.random() < 0.5]
    if name.startswith("lp"):
        return [draw.choice([1, 2, 3, 1.5]), draw.choice([1, 2, 3]), window[1], ceil_mode]
    if name.startswith("avg"):
        divisor = [draw.choice([None, None, 5, -2])] * (axes > 1)
        return [
            window[0],
            window[1] or (),
            per_axis(0, 0, 1),
            ceil_mode,
            draw.random() < 0.5,
            *divisor,
        ]
    # The indices are distinct, since which duplicate PyTorch keeps depends on its threads.
    places = x.shape[-axes:]
    return [torch.randperm(places.numel()).reshape(places).expand(x.shape), *window]


def evaluate(function, x, arguments, seed):
    """The results, and the gradient if `x` asks for one."""
    results = function(x, *arguments)
    results = list(results) if isinstance(results, tuple) else [results]
    if x.requires_grad:
        dy = torch.randn(results[0].shape, dtype=x.dtype, generator=torch.manual_seed(seed))
        return results, torch.autograd.grad(results[0], x, dy)
    return results, ()


def significant_strides(tensor):
    return [stride for stride, size in zip(tensor.stride(), tensor.shape, strict=True) if size > 1]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_values_gradients_layouts_and_errors(name, seed):
    draw, axes = random.Random(f"{name} {seed}"), int(name.removesuffix("_with_indices")[-2])
    torch.manual_seed(seed)
    x = draw_input(draw, axes)
    arguments = draw_arguments(draw, name, x, axes)
    print(x.shape, x.stride(), arguments)
    theirs, ours = getattr(functional, name), getattr(mp.torch, name)
    try:
        y = evaluate(theirs, x, arguments, seed)[0][0]
    except RuntimeError as error:
        with pytest.raises(RuntimeError, match=re.escape(str(error))):
            ours(x, *arguments)
        return
    if name.startswith("max_pool") and y.isinf().any():
        # PyTorch's index for an empty window is outside it, and its gradient goes there.
        assert torch.equal(evaluate(ours, x, arguments, seed)[0][0], y)
        return
    x.requires_grad_(seed % 3 != 0)
    expected, found = (evaluate(function, x, arguments, seed) for function in (theirs, ours))
    torch.testing.assert_close(found, expected, equal_nan=True, rtol=2e-4, atol=1e-5)
    assert list(map(significant_strides, found[0])) == list(map(significant_strides, expected[0]))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.uint8, torch.int64])
@pytest.mark.parametrize("name", ["max_pool2d", "avg_pool2d", "adaptive_avg_pool2d"])
def test_other_types(name, dtype):
    x = (
        (torch.arange(72) * 7 % 11)
        .reshape(1, 2, 6, 6)
        .to(dtype)
        .requires_grad_(dtype.is_floating_point)
    )
    try:
        expected = evaluate(getattr(functional, name), x, [3], 0)
    except RuntimeError as error:
        with pytest.raises(type(error)):
            getattr(mp.torch, name)(x, 3)
    else:
        torch.testing.assert_close(evaluate(getattr(mp.torch, name), x, [3], 0), expected)


X = torch.ones(1, 2, 4, 4)
INDICES = torch.zeros(1, 2, 4, 4, dtype=torch.int64)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("max_pool2d", (X, 2.0)),
        ("max_pool2d", (X, (2, 2, 2))),
        ("max_pool2d", (X, 2, 0)),
        ("max_pool2d", (X[0, 0], 2)),
        ("max_pool2d", (X.bool(), 2)),
        ("max_pool2d", (X.numpy(), 2)),
        ("avg_pool2d", (X, 2, 2, 2)),
        ("avg_pool2d", (X, 2, 2, 0, False, True, 0)),
        ("avg_pool2d", (X[:, :0], 2)),
        ("adaptive_avg_pool2d", (X, -1)),
        ("adaptive_max_pool2d", (X, (1, 1, 1))),
        ("max_unpool2d", (X, INDICES - 1, 2)),
        ("max_unpool2d", (X, INDICES + 64, 2)),
        ("max_unpool2d", (X, INDICES.int(), 2)),
        ("max_unpool2d", (X, INDICES, 2, 2, 0, (20, 20))),
    ],
)
def test_bad_arguments_give_pytorchs_error(name, arguments):
    errors = []
    for module in (functional, mp.torch):
        with pytest.raises((RuntimeError, TypeError, ValueError, IndexError)) as error:
            getattr(module, name)(*arguments)
        errors.append((error.type, str(error.value)[:30]))
    assert errors[0] == errors[1]


WINDOW = ([3, 2], [2, 2], [1, 0])
OPS = {
    "max_pool": (*WINDOW, [1, 1], False),
    "max_pool_with_indices": (*WINDOW, [1, 1], True),
    "max_pool_with_positions": (*WINDOW, [1, 2], True),
    "max_pool_from_positions": (
        (torch.arange(120).reshape(2, 3, 4, 5) % 4 + 2).to(torch.int8),
        [8, 10],
        *WINDOW,
        [1, 1],
        False,
    ),
    "avg_pool": (*WINDOW, True, False, None),
    "avg_pool_backward": ([8, 10], *WINDOW, False, True, 3),
    "adaptive_max_pool": ([3, 2],),
    "adaptive_avg_pool": ([3, 2],),
    "adaptive_avg_pool_backward": ([7, 6],),
    "max_pool_backward": (torch.arange(120).reshape(2, 3, 4, 5) % 7, [3, 3]),
    "spectral_pool": ([2, 8],),
    "spectral_pool_backward": ([6, 4],),
    "max_unpool": (torch.arange(120).reshape(2, 3, 4, 5) % 20, [5, 5]),
    "max_unpool_backward": (torch.arange(24).reshape(2, 3, 2, 2) % 20, [2, 2]),
}


@pytest.mark.parametrize(("number", "name"), list(enumerate(OPS)))
def test_opcheck_and_two_derivatives(number, name):
    op = getattr(torch.ops.mlir_pool, name).default
    x = torch.randn(
        2, 3, 4, 5, dtype=torch.float64, generator=torch.manual_seed(0), requires_grad=True
    )
    arguments = (*OPS[name], number % 2 == 1)
    assert set(torch.library.opcheck(op, (x, *arguments)).values()) == {"SUCCESS"}
    assert torch.autograd.gradcheck(lambda x: op(x, *arguments), x, fast_mode=True)
    assert torch.autograd.gradgradcheck(lambda x: op(x, *arguments), x, fast_mode=True)


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_training_keeps_one_byte_for_each_window(layout):
    saved = []
    x = torch.randn(2, 4, 8, 8).contiguous(memory_format=layout).requires_grad_()
    with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t) or t, lambda t: t):
        y = mp.torch.max_pool2d(x, 3, 2, 1)
    assert [(t.dtype, t.shape) for t in saved] == [(torch.int8, y.shape)]


@pytest.mark.parametrize("name", ["max_pool2d", "avg_pool2d", "adaptive_max_pool2d"])
def test_a_repeated_call_reads_its_own_tensors(name):
    """From the second call on, a kernel gets only addresses."""
    wide = torch.randn(2, 4, 8, 16)
    dense = wide[..., :8].contiguous()
    last = dense.flip(0).contiguous(memory_format=torch.channels_last)
    memory = bytearray(b"0" + dense.numpy().tobytes())
    unaligned = torch.frombuffer(memory, dtype=dense.dtype, offset=1).view(dense.shape)
    for x in (dense, dense + 1, unaligned, wide[..., ::2], last, -last, dense.double(), dense[1:]):
        x = x.detach().requires_grad_()
        found, expected = (evaluate(getattr(m, name), x, [3], 0) for m in (mp.torch, nn.functional))
        torch.testing.assert_close(found, expected)


@pytest.mark.parametrize("size", [[8, 10], [2, 2]])
def test_positions_that_do_not_fit_are_an_error(size):
    positions = torch.zeros(2, 3, 4, 5 if size == [2, 2] else 2, dtype=torch.int8)
    with pytest.raises(RuntimeError):
        torch.ops.mlir_pool.max_pool_from_positions(
            torch.ones(2, 3, 4, 5), positions, size, *WINDOW, [1, 1], False, False
        )


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.convolve = nn.Conv2d(3, 8, 3)
        self.pool, self.unpool = nn.MaxPool2d(2, return_indices=True), nn.MaxUnpool2d(2)
        self.rest = nn.Sequential(
            nn.MaxPool2d(3, 2, 1),
            nn.AvgPool2d(3, 1, 1, count_include_pad=False),
            nn.LPPool2d(2, 2),
            nn.AdaptiveMaxPool2d((None, 3)),
            nn.AdaptiveAvgPool2d(2),
            nn.Flatten(2),
            nn.AvgPool1d(2),
        )

    def forward(self, x):
        return self.rest(self.unpool(*self.pool(self.convolve(x))))


@pytest.mark.parametrize("way", ["eager", "compile", "export"])
def test_a_converted_model_trains_like_the_original(way):
    torch.manual_seed(0)
    original = Network()
    model = pickle.loads(pickle.dumps(mp.torch.convert(copy.deepcopy(original))))
    if way == "compile":
        model = torch.compile(model, backend="aot_eager", fullgraph=True, dynamic=True)
    if way == "export":
        shapes = [{0: torch.export.Dim.DYNAMIC, 2: torch.export.Dim.DYNAMIC}]
        program = torch.export.export(model, (torch.randn(2, 3, 34, 30),), dynamic_shapes=shapes)
        assert "mlir_pool.avg_pool" in str(program.graph)
        model = program.module()
    for shape in ((2, 3, 34, 30), (3, 3, 42, 30)):
        x = torch.randn(shape, requires_grad=True)
        with torch.profiler.profile() as profile:
            found = evaluate(model, x, [], 0)
        assert "mlir_pool::avg_pool_backward" in {event.name for event in profile.events()}
        torch.testing.assert_close(found, evaluate(original, x, [], 0))


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_dense_tensors_are_not_copied(layout, monkeypatch):
    x = torch.randn(2, 4, 8, 8).contiguous(memory_format=layout).requires_grad_()
    dy = torch.ones(2, 4, 4, 4).contiguous(memory_format=layout)
    monkeypatch.delattr(mp._arrays, "plain_copy")
    with torch.profiler.profile() as profile:
        (dx,) = torch.autograd.grad(mp.torch.max_pool2d(x, 2), x, dy)
    assert "aten::copy_" not in {event.name for event in profile.events()}
    assert dx.stride() == x.stride()
    assert x.untyped_storage().resizable()


def test_kernels_run_on_pytorchs_threads():
    script = """if True:
    import os, torch, mlir_pool as mp
    torch.set_num_threads(2)
    x = torch.ones(8, 64, 64, 64).relu()
    before = len(os.listdir("/proc/self/task"))
    mp.torch.max_pool2d(x, 2)
    assert len(os.listdir("/proc/self/task")) == before
    """
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.filterwarnings("ignore:`torch.jit.script` is deprecated")
def test_function_transforms_and_forward_derivatives():
    x, tangent = torch.randn(2, 3, 2, 4, 6, 6, generator=torch.manual_seed(0))

    def transform(library):
        def pool(x):
            return library.max_pool2d(library.avg_pool2d(x, 2, 1), 2)

        with torch.autograd.forward_ad.dual_level():
            dual = pool(torch.autograd.forward_ad.make_dual(x[0], tangent[0]))
            slope = torch.autograd.forward_ad.unpack_dual(dual).tangent
        jacobian = torch.autograd.functional.jacobian(pool, x[0], vectorize=True)
        return torch.vmap(pool)(x), torch.func.grad(lambda x: pool(x).sum())(x[0]), slope, jacobian

    torch.testing.assert_close(transform(mp.torch), transform(functional))


def test_a_lazily_negated_tensor():
    x = torch.randn(2, 3, 4, 4, dtype=torch.complex64).conj().imag
    assert x.is_neg()
    assert torch.equal(mp.torch.max_pool2d(x, 2), functional.max_pool2d(x, 2))


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_spectral_pool(layout):
    x = torch.randn(2, 3, 12, 9, dtype=torch.float64).contiguous(memory_format=layout)
    y = mp.torch.spectral_pool(x, (6, 14))
    expected = scipy.signal.resample(scipy.signal.resample(x.numpy(), 6, axis=2), 14, axis=3)
    torch.testing.assert_close(y, torch.from_numpy(expected))
    assert y.is_contiguous(memory_format=layout)


@pytest.mark.filterwarnings("ignore:`torch.jit.script` is deprecated")
def test_a_forward_derivative_that_an_op_lacks_is_an_error():
    x = torch.ones(1, 1, 8, 8)
    exported = torch.export.export(mp.torch.convert(nn.AvgPool2d(4)), (x,)).module()
    for function in (exported, lambda x: mp.torch.spectral_pool(x, 2)):
        with pytest.raises(NotImplementedError, match="no forward-mode derivative"):
            torch.func.jvp(function, (x,), (x,))


def test_spectral_pool_keeps_sizes_symbolic():
    class Halve(nn.Module):
        def forward(self, x):
            return mp.torch.spectral_pool(x, (x.shape[2] // 2,))

    shapes = [{2: torch.export.Dim.DYNAMIC}]
    program = torch.export.export(Halve(), (torch.ones(1, 2, 20),), dynamic_shapes=shapes)
    torch.testing.assert_close(program.module()(torch.ones(1, 2, 12)), torch.ones(1, 2, 6))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_autocast_gives_pytorchs_types(name):
    axes = int(name.removesuffix("_with_indices")[-2])
    x = torch.ones(1, 1, *[2] * axes, dtype=torch.bfloat16)
    arguments = [torch.zeros_like(x, dtype=torch.int64)] * ("unpool" in name) + [2] * (
        1 + ("lp" in name)
    )
    with torch.autocast("cpu"):
        found, expected = (
            evaluate(getattr(module, name), x, arguments, 0)[0] for module in (mp.torch, functional)
        )
    assert found[0].dtype == expected[0].dtype


def test_importing_us_first_leaves_condas_packages_their_library():
    subprocess.run([sys.executable, "-c", "import mlir_pool, scipy.fft"], check=True)
