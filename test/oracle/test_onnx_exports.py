"""What PyTorch's default exporter makes of each pooling module, and models as files."""

import io
import os
import subprocess
import sys

import numpy as np
import onnx
import onnx.reference
import pytest
import torch
from onnx import helper, numpy_helper
from test_onnx import make_model, node
from torch import nn

import mlir_pool as mp
from mlir_pool import _run
from pool_opt import TOOLS

pytestmark = [
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),
    pytest.mark.filterwarnings("ignore::FutureWarning"),
]


class Unpool(nn.Module):
    def __init__(self, axes):
        super().__init__()
        self.pool = getattr(nn, f"MaxPool{axes}d")(2, return_indices=True)
        self.unpool = getattr(nn, f"MaxUnpool{axes}d")(2)

    def forward(self, x):
        return self.unpool(*self.pool(x))


def list_modules(axes):
    def make(family, *arguments, **options):
        return getattr(nn, f"{family}{axes}d")(*arguments, **options)

    yield make("MaxPool", 3, 2, 1, return_indices=True)
    yield make("AvgPool", 3, 2, 1, ceil_mode=True)
    yield make("LPPool", 1.5 if axes == 1 else 2, 3, 2)
    yield make("AdaptiveAvgPool", 1)
    yield make("AdaptiveMaxPool", 1, return_indices=True)
    yield make("AdaptiveMaxPool", 4, return_indices=True)
    yield Unpool(axes)
    # The exporter refuses other uneven bins.
    if axes < 3:
        yield make("AdaptiveAvgPool", 5)


@pytest.mark.parametrize(
    ("axes", "form", "module"),
    [
        pytest.param(axes, form, module, id=f"{axes}-{form}-{type(module).__name__}-{number}")
        for axes, form in [(1, "static"), (2, "dynamic"), (2, "unbatched"), (3, "static")]
        for number, module in enumerate(list_modules(axes))
    ],
)
def test_an_exported_module(axes, form, module):
    shape = (2, 3, *[12] * axes)[form == "unbatched" :]
    sizes = [{0: "n", 2: "h"}] if form == "dynamic" else None
    program = torch.onnx.export(module.eval(), (torch.ones(shape),), dynamic_shapes=sizes)
    prepared = mp.onnx.Backend.prepare(program.model_proto)
    # The exporter fixes the window of even bins.
    shape = (3, *shape[1:]) if form == "dynamic" else shape
    x = torch.randn(shape, generator=torch.manual_seed(0)) + 3 * (axes == 1)
    expected = module(x)
    expected = expected if isinstance(expected, tuple) else (expected,)
    for found, wanted in zip(prepared.run(x.numpy()), expected, strict=True):
        np.testing.assert_allclose(found, wanted.numpy(), rtol=1e-5, atol=1e-6, strict=True)


@pytest.mark.parametrize("opset", [9, 18])
@pytest.mark.parametrize("value", [0.0, -1.5])
def test_a_pad_before_a_pooling(opset, value):
    pads, x = [0, 0, 1, 2, 0, 0, 0, 3], torch.randn(2, 3, 9, 8, generator=torch.manual_seed(0))
    constants = {"p": pads, "v": np.float32(value)} if opset > 10 else {}
    attributes = {} if constants else {"pads": pads, "value": value}
    nodes = [
        node("Pad", " ".join(["x", *constants]), "padded", **attributes),
        node("AveragePool", "padded", kernel_shape=[3, 3]),
    ]
    model = make_model(nodes, [2, 3, "h", 8], opset=opset, constants=constants.items())
    expected = nn.AvgPool2d(3, 1)(nn.ConstantPad2d((2, 3, 1, 0), value)(x))
    (found,) = mp.onnx.Backend.run_model(model, x.numpy())
    np.testing.assert_allclose(found, expected.numpy(), atol=1e-6, strict=True)


@pytest.mark.filterwarnings("ignore:Constant folding")
def test_pads_that_the_older_exporter_computes():
    model, file = nn.Sequential(nn.ZeroPad2d((0, 1, 2, 3)), nn.MaxPool2d(3, 2)), io.BytesIO()
    x = torch.randn(2, 3, 9, 8, generator=torch.manual_seed(0))
    torch.onnx.export(model, (x,), file, dynamo=False)
    exported = onnx.load_from_string(file.getvalue())
    assert "Transpose" in [node.op_type for node in exported.graph.node]
    np.testing.assert_array_equal(mp.onnx.Backend.run_model(exported, x.numpy())[0], model(x))


def test_pads_that_depend_on_an_input():
    nodes = [node("Cast", "x", "pads", to=onnx.TensorProto.INT64), node("Pad", "x pads")]
    with pytest.raises(NotImplementedError, match="its pads must be constants"):
        mp.onnx.to_mlir(make_model(nodes, [2]))


SPARSE = [numpy_helper.from_array(np.array(x)) for x in ([7, 8], [1, 5], [[0, 1], [1, 2]])]


@pytest.mark.parametrize(
    ("attribute", "expected"),
    [
        ({"value_float": 1.5}, np.float32(1.5)),
        ({"value_floats": [1.5, 2.0]}, np.float32([1.5, 2])),
        ({"value_int": 3}, np.int64(3)),
        ({"value": numpy_helper.from_array(np.array([True, False]))}, np.array([True, False])),
        *(
            (
                {"sparse_value": helper.make_sparse_tensor(SPARSE[0], indices, [2, 3])},
                np.array([[0, 7, 0], [0, 0, 8]]),
            )
            for indices in SPARSE[1:]
        ),
    ],
)
def test_each_form_of_a_constant(attribute, expected):
    nodes = [node("Constant", "", "unused", value_strings=["a"]), node("Constant", "", **attribute)]
    (found,) = mp.onnx.Backend.run_model(make_model(nodes, [1]), np.ones(1, np.float32))
    np.testing.assert_array_equal(found, expected, strict=True)


def test_squeeze_with_an_empty_attribute_follows_the_reference():
    squeeze, x = node("Squeeze"), np.ones((1, 3, 1), np.float32)
    squeeze.attribute.add(name="axes", type=onnx.AttributeProto.INTS)
    model = make_model([squeeze], x.shape, opset=11)
    (expected,) = onnx.reference.ReferenceEvaluator(model).run(None, {"x": x})
    assert mp.onnx.Backend.run_model(model, x)[0].shape == expected.shape == (3,)


@pytest.mark.parametrize(
    ("bad", "constants", "message"),
    [
        (node("Cast", to=99), {}, "99 is not one of ONNX's element types"),
        (helper.make_node("Max", ["x", ""], ["y"]), {}, "has no name"),
        (node("Slice", "x a a"), {"a": [1.0]}, "starts must be integers"),
        (node("Gather", "x a"), {"a": [4]}, "cannot run a Gather node"),
        (node("Pad", "x a"), {"a": [1]}, "two pads for each of 1 axes"),
        (node("Pad", "x a"), {"a": [1, 1 << 62]}, "more than 2.48 elements"),
        (node("Reshape", "x a"), {"a": [3]}, "as many elements"),
        (node("ScatterND", "x a x"), {"a": [[0], [1], [2], [-5]]}, "cannot run a ScatterND node"),
    ],
)
def test_a_bad_node_is_named(bad, constants, message):
    model = make_model([bad], [4], constants=constants.items())
    with pytest.raises((ValueError, mp.CompileError), match=message):
        mp.onnx.Backend.run_model(model, np.ones(4, np.float32))


def test_the_tools_take_a_file(tmp_path, capsys):
    path = tmp_path / "a model.onnx"
    onnx.save(make_model([node("ReduceMax", axes=[1])], [2, 5], opset=13), path)
    assert mp.onnx.Backend.prepare(path).run(np.ones((2, 5), np.float32))[0].shape == (2, 1)
    assert _run.main([str(path), "--check"]) == 0
    assert "equals the reference in all 2 elements" in capsys.readouterr().out
    command = [TOOLS / "pool-compile", path, "--target=cpu", "-o", tmp_path]
    subprocess.run(command, env=os.environ | {"POOL_PYTHON": sys.executable}, check=True)
    assert "pool_main(" in (tmp_path / "a model.h").read_text()


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"PK\x03\x04", ".npz file"),
        ("model".encode("utf-16"), "UTF-16"),
        (b"\x0a\x09", "not a readable"),
    ],
)
def test_a_file_that_is_no_model(contents, cause, tmp_path, capsys):
    (path := tmp_path / "model.onnx").write_bytes(contents)
    assert _run.main([str(path)]) == 1
    assert cause in capsys.readouterr().err
