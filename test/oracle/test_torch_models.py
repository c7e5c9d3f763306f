"""Converted models: functional calls, tracing, exporting, compiling and reverting."""

import copy
import functools
import inspect
import io
import itertools
import pickle
import subprocess
import sys
from types import MethodType

import onnxruntime
import pytest
import torch
from torch import nn
from torch.autograd import forward_ad
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

import mlir_pool as mp

pytestmark = [
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),
    pytest.mark.filterwarnings("ignore::FutureWarning"),
]


def halve(x):
    return functional.max_pool2d(x.relu(), kernel_size=3, stride=2, padding=1)


class Block(nn.Module):
    def forward(self, x, size=2):
        return functional.adaptive_avg_pool2d(torch.max_pool2d(x, 2), size)


class Network(nn.Module):
    def __init__(self, checkpoints=False):
        super().__init__()
        self.convolve, self.pool, self.block = nn.Conv2d(3, 16, 3), nn.AvgPool2d(2, 1), Block()
        self.checkpoints = checkpoints

    def forward(self, x):
        x = self.convolve(x)
        if self.checkpoints:
            x = checkpoint(lambda x: self.block(self.pool(halve(x)), 4), x, use_reentrant=False)
            return x.flatten(1)
        return self.block(self.pool(halve(x)), size=5).flatten(1)


X = torch.randn(2, 3, 24, 24, generator=torch.manual_seed(0))


@pytest.fixture
def kernels(monkeypatch):
    """Has an entry for each kernel that runs."""
    calls, run = [], mp.torch._tensors.Work.run
    monkeypatch.setattr(mp.torch._tensors.Work, "run", lambda *x: calls.append(x) or run(*x))
    return calls


def make_pair(**options):
    original = Network(**options)
    return original, mp.torch.convert(copy.deepcopy(original))


def train(model):
    x = X.clone().requires_grad_()
    y = model(x)
    return y, torch.autograd.grad(y.square().sum(), x)


@pytest.mark.parametrize("way", ["eager", "pickled", "compiled"])
def test_functional_calls_reach_our_kernels(way, kernels):
    original, model = make_pair()
    if way == "pickled":
        model = pickle.loads(pickle.dumps(copy.deepcopy(model)))
    if way == "compiled":
        model = torch.compile(model, backend="aot_eager", fullgraph=True)
    torch.testing.assert_close(train(model), train(original))
    assert len(kernels) == 8


def copy_for_data_parallel(model):
    return model._replicate_for_data_parallel()


@pytest.mark.parametrize(
    ("duplicate", "is_converted"),
    [
        (copy.copy, True),
        (copy.deepcopy, True),
        (lambda model: pickle.loads(pickle.dumps(model, protocol=2)), True),
        (copy_for_data_parallel, False),
    ],
)
def test_a_copy_runs_on_its_own_attributes(duplicate, is_converted, kernels):
    model = mp.torch.convert(Calling(halve))
    other = duplicate(duplicate(model))
    other.function = lambda x: halve(-x)
    assert torch.equal(other(X), halve(-X))
    assert len(kernels) == is_converted
    mp.torch.revert(other)
    assert torch.equal(model(X), halve(X))
    assert len(kernels) == is_converted + 1


def test_a_forward_that_the_user_sets_later_stays():
    model = make_pair()[1]
    model.forward = MethodType(lambda self, x: self.pool(x), model)
    assert torch.equal(copy.deepcopy(model)(X), model(X))
    assert torch.equal(copy.deepcopy(mp.torch.revert(model))(X), functional.avg_pool2d(X, 2, 1))
    assert "mlir_pool" not in str(model)


def test_instances_share_a_compilation():
    graphs = []

    def backend(graph, _):
        graphs.append(graph)
        return graph

    torch.compiler.reset()
    for _ in range(3):
        model = Network()
        model.convolve = nn.Sequential(model.convolve)
        mp.torch.convert(model).compile(backend=backend)
        model(X)
    assert len(graphs) == 1


@pytest.mark.parametrize("strict", [False, True])
def test_an_export_keeps_the_paths_of_modules(strict):
    original = Network()
    model = mp.torch.convert(copy.deepcopy(original), functional=not strict)
    nested = torch.export.unflatten(torch.export.export(model, (X,), strict=strict))
    assert [name for name, _ in nested.named_children()] == ["convolve", "pool", "block"]
    torch.testing.assert_close(nested(X), original(X))


class Selecting(nn.Module):
    def forward(self, x, mask):
        return functional.max_pool2d(x[mask], 2)


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_a_batch_whose_size_depends_on_data(layout):
    x, masks = X.contiguous(memory_format=layout), torch.tensor([[1, 0], [1, 1], [0, 0]]).bool()
    program = torch.export.export(mp.torch.convert(Selecting()), (x, masks[0]))
    assert "mlir_pool.max_pool" in str(program.graph)
    for mask in masks:
        assert torch.equal(program.module()(x, mask), Selecting()(x, mask))


class Calling(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    @torch.no_grad()
    def forward(self, x):
        return self.apply_function(x)

    def apply_function(self, x):
        return self.function(x)


class Subclass(nn.MaxPool2d):
    def forward(self, x):
        return super().forward(x)


class OnMeta(nn.Module):
    def __init__(self):
        super().__init__()
        self.block = nn.Sequential(Calling(lambda _: torch.ones(1)))

    def forward(self, x):
        with torch.device("meta"):
            return halve(x), self.block(x)


@pytest.mark.parametrize(
    "model",
    [
        Calling(halve),
        Calling(lambda x: torch.nn.functional.avg_pool2d(x, 2)),
        Calling(functools.partial(functional.max_pool2d, kernel_size=2)),
        Calling(lambda x: getattr(functional, f"max_pool{x.dim() - 2}d")(x, 2)),
        Subclass(2),
    ],
)
def test_each_way_of_naming_a_function(model, kernels):
    expected = model(X)
    torch.testing.assert_close(mp.torch.convert(model)(X), expected)
    assert len(kernels) == 1


class Static(nn.Module):
    forward = staticmethod(halve)


def test_what_stays_as_it_is(kernels):
    assert torch.equal(mp.torch.convert(Static())(X), halve(X))
    assert "forward" not in vars(mp.torch.convert(Calling(torch.relu)))
    assert type(mp.torch.convert(Calling(halve))) is Calling
    mp.torch.convert(Network(), functional=False)(X)
    assert len(kernels) == 1


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        layer = nn.TransformerEncoderLayer(24, 2, 8, batch_first=True)
        self.stages = nn.ModuleList([nn.TransformerEncoder(layer, 1)])

    def forward(self, x):
        padding = (torch.arange(24) > 9).expand(3, 24)
        return functional.avg_pool1d(self.stages[0](x, src_key_padding_mask=padding), 2)


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
def test_an_encoder_keeps_its_fast_path():
    model = Encoder().eval()
    with torch.no_grad():
        expected = model(X[0])
        torch.testing.assert_close(mp.torch.convert(model)(X[0]), expected)


def test_a_block_stays_under_the_users_own_mode():
    assert mp.torch.convert(OnMeta())(X)[1].is_meta


def test_nothing_outside_the_model_is_intercepted(kernels):
    model = make_pair()[1]
    with pytest.raises(RuntimeError):
        model(X[:, :2])
    halve(X)
    assert not kernels
    model.block(X)
    assert len(kernels) == 2


def test_activation_checkpointing():
    original, model = make_pair(checkpoints=True)
    torch.testing.assert_close(train(model), train(original))


def test_printing_and_reverting(kernels):
    original, model = make_pair()
    assert "padding=0, backend=mlir_pool)" in str(mp.torch.convert(model))
    assert inspect.signature(model.block.forward) == inspect.signature(original.block.forward)
    assert inspect.getfullargspec(model.block.forward).args == ["self", "x", "size"]
    with pytest.raises(RuntimeError, match=r"mlir_pool\.torch\.revert"):
        torch.jit.script(model)
    assert mp.torch.revert(model) is model
    assert list(map(type, model.modules())) == list(map(type, original.modules()))
    assert torch.equal(torch.jit.script(model.pool)(X), original.pool(X))
    assert torch.equal(model(X), original(X))
    assert not kernels


@pytest.mark.parametrize(
    "capture",
    [
        lambda model: str(torch.export.export(model, (X,)).graph),
        lambda model: [node.kind() for node in torch.jit.trace(model, X).inlined_graph.nodes()],
    ],
)
def test_a_graph_does_not_depend_on_gradients(capture):
    model = make_pair()[1]
    with torch.no_grad():
        without = capture(model)
    assert "max_pool" in str(without)
    assert capture(model) == without


@pytest.mark.parametrize("dynamo", [False, True])
def test_both_onnx_exporters(dynamo):
    (original, model), file = make_pair(), io.BytesIO()
    program = torch.onnx.export(
        model.eval(), (X,), None if dynamo else file, input_names=["x"], dynamo=dynamo
    )
    data = program.model_proto.SerializeToString() if dynamo else file.getvalue()
    (found,) = onnxruntime.InferenceSession(data).run(None, {"x": X.numpy()})
    torch.testing.assert_close(torch.from_numpy(found), original(X).detach())


def test_a_graph_takes_the_layout_that_arrives():
    program = torch.export.export(mp.torch.convert(nn.MaxPool2d(2)), (X,)).module()
    for layout in (torch.contiguous_format, torch.channels_last):
        found = program(X.contiguous(memory_format=layout))
        assert found.is_contiguous(memory_format=layout)
        assert torch.equal(found, functional.max_pool2d(X, 2))


@pytest.mark.parametrize("shape", [(2, 3, 4, 6), (1, 3, 4, 6), (2, 3, 1, 6), (1, 3, 4, 1)])
def test_a_graph_gives_pytorchs_layout_for_any_order_of_memory(shape):
    original = nn.AvgPool2d(3, 1, 1)
    model = mp.torch.convert(copy.deepcopy(original))
    for order in itertools.permutations(range(4)):
        x = torch.empty_permuted(shape, order).zero_()
        found = torch.export.export(model, (x,)).module()(x)
        assert found.is_contiguous() == original(x).is_contiguous(), order


def test_an_exported_result_that_pytorch_makes_contiguous():
    model = nn.Sequential(nn.MaxPool1d(2), Calling(lambda y: y.view(-1)))
    program = torch.export.export(mp.torch.convert(copy.deepcopy(model)), (X[0],)).module()
    assert torch.equal(program(X[0].mT), model(X[0].mT))


def test_inductor_hands_over_channels_last(kernels):
    original, model = make_pair()
    with torch.no_grad():
        torch.testing.assert_close(torch.compile(model, fullgraph=True)(X), original(X))
    assert [channels_last for _, channels_last, *_ in kernels] == [True] * 4


@pytest.mark.parametrize("is_dual", [False, True])
def test_a_backward_pass_inside_a_dual_level(is_dual):
    def derive(model):
        x = X.clone().requires_grad_()
        y = model(x)
        with forward_ad.dual_level():
            dy = forward_ad.make_dual(y.detach(), y.detach() + 1) if is_dual else y.detach()
            return tuple(forward_ad.unpack_dual(torch.autograd.grad(y, x, dy)[0]))

    torch.testing.assert_close(*map(derive, make_pair()))


def test_writing_through_out_raises_the_version():
    out = torch.zeros(2, 3, 12, 12)
    product = (torch.ones(1, requires_grad=True) * out).sum()
    mp.max_pool(X, 2, out=out)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()


@pytest.mark.parametrize(
    "name",
    [
        "_are_functorch_transforms_active",
        "_dispatch_keys",
        "_dispatch_tls_local_include_set",
    ],
)
def test_a_missing_private_api(name):
    script = f"""if True:
    import torch, torch._dynamo
    del torch._C.{name}
    import mlir_pool.torch
    x = torch.randn(1, 2, 4, 4)
    assert torch.equal(mlir_pool.torch.max_pool2d(x, 2), torch.max_pool2d(x, 2))
    """
    subprocess.run([sys.executable, "-c", script], check=True)
