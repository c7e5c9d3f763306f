"""The ONNX backend, on the installed package's test cases and against onnxruntime."""

import re
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.backend.test.loader import load_model_tests

import mlir_pool as mp
from mlir_pool.onnx._graph import CONVERTERS

Backend = mp.onnx.Backend
#: This case reads the indices against the default output shape and then pads the result, though
#: the operator's text says that they refer to `output_shape`.
DISPUTED = "test_maxunpool_export_with_output_shape"

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    CASES = [
        case
        for kind in ("node", "pytorch-converted", "pytorch-operator")
        for case in load_model_tests(kind=kind)
        if "pool" in case.name.lower()
    ]
    #: The cases of the operators that exporters write around a pooling.
    OTHER_CASES = [
        case
        for case in load_model_tests(kind="node")
        if "pool" not in case.name and "expanded" not in case.name
    ]


def load(case):
    if case.model is not None:
        return case.model, *case.data_sets[0]
    folder = Path(case.model_dir)
    inputs, outputs = (
        [
            numpy_helper.to_array(onnx.load_tensor(path))
            for path in sorted(folder.glob(f"*_0/{role}_*.pb"))
        ]
        for role in ("input", "output")
    )
    return onnx.load(folder / "model.onnx"), inputs, outputs


def test_the_package_has_its_cases():
    assert len(CASES) >= 69


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case_of_the_package(case):
    model, inputs, expected = load(case)
    if case.name == DISPUTED:
        expected = [np.zeros_like(expected[0])]
        expected[0].flat[inputs[1].ravel()] = inputs[0].ravel()
    for found, wanted in zip(Backend.run_model(model, inputs), expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=case.rtol, atol=case.atol, strict=True)


@pytest.mark.parametrize("op", sorted(op for op in CONVERTERS if "pool" not in op.lower()))
def test_the_packages_cases_of_another_operator(op):
    """A case may be refused, but not one of them all, and none may give a wrong result."""
    passed = 0
    for case in OTHER_CASES:
        model = case.model or onnx.load(Path(case.model_dir) / "model.onnx")
        if [node.op_type for node in model.graph.node] != [op] or not model.graph.output[
            0
        ].type.HasField("tensor_type"):
            continue
        _, inputs, expected = load(case)
        inputs, expected = ([as_array(x) for x in arrays] for arrays in (inputs, expected))
        try:
            (found,) = Backend.run_node(
                model.graph.node[0], inputs, opset_version=model.opset_import[0].version
            )
        except NotImplementedError:
            continue
        except (mp.CompileError, TypeError) as error:
            assert re.search("element-type|at least 1", str(error)), case.name  # noqa: PT017
            continue
        np.testing.assert_allclose(
            found.astype(float),
            expected[0].astype(float),
            case.rtol,
            case.atol,
            err_msg=case.name,
            strict=True,
        )
        assert found.dtype == expected[0].dtype
        passed += 1
    # The package scatters only slices. The exported unpoolings cover that operator.
    assert passed or op == "ScatterND"


def as_array(value):
    return numpy_helper.to_array(value) if isinstance(value, TensorProto) else np.asarray(value)


def make_model(nodes, shape, outputs=("y",), opset=19, constants=()):
    graph = helper.make_graph(
        nodes,
        "graph",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [numpy_helper.from_array(np.array(value), name) for name, value in constants],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=9)


def node(op, inputs="x", outputs="y", **attributes):
    return helper.make_node(op, inputs.split(), outputs.split(), **attributes)


WINDOW = {"kernel_shape": [3, 2], "strides": [2, 2]}
MODELS = {
    "indices": make_model(
        [node("MaxPool", "x", "y i", pads=[1, 0, 0, 1], dilations=[1, 2], **WINDOW)],
        ["n", 3, "h", "w"],
        "yi",
    ),
    "column_major": make_model(
        [node("MaxPool", "x", "y i", kernel_shape=[2, 2, 3], storage_order=1)],
        ["n", 2, "d", "h", 5],
        "yi",
    ),
    "same": make_model([node("AveragePool", auto_pad="SAME_LOWER", **WINDOW)], [1, "c", "h", "w"]),
    "lp": make_model([node("LpPool", p=3, ceil_mode=1, **WINDOW)], ["n", 2, "h", 9]),
    "global_lp": make_model([node("GlobalLpPool", p=1)], ["n", 2, "h", "w"]),
    "global": make_model(
        [node("GlobalAveragePool", "x", "a"), node("Squeeze", "a")], [2, 3, 4, 5, 2]
    ),
    "unpool": make_model(
        [
            node("MaxPool", "x", "a i", kernel_shape=[2, 3], strides=[2, 3]),
            node("MaxUnpool", "a i", kernel_shape=[2, 3], strides=[2, 3]),
        ],
        ["n", 3, 8, 6],
    ),
    "one_axis": make_model(
        [
            node("Constant", "", "last", value_ints=[-1]),
            node("Unsqueeze", "x last", "a"),
            node("AveragePool", "a", "b", kernel_shape=[3, 1]),
            node("MaxPool", "b", "c", kernel_shape=[2, 1]),
            node("Squeeze", "c three"),
        ],
        ["n", 2, "length"],
        constants=[("three", [3])],
    ),
    "opset_7": make_model(
        [
            node("Unsqueeze", "x", "a", axes=[0, 2]),
            node("GlobalMaxPool", "a", "b"),
            node("Squeeze", "b", axes=[0, 2, 3]),
        ],
        [3, "length"],
        opset=7,
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_symbolic_sizes_and_chains_agree_with_onnxruntime(name):
    model = MODELS[name]
    prepared = Backend.prepare(model)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    for seed in range(3):
        generator = np.random.default_rng(seed)
        dims = model.graph.input[0].type.tensor_type.shape.dim
        x = generator.standard_normal(
            [d.dim_value or generator.integers(4, 12) for d in dims], np.float32
        )
        results = prepared.run({"x": x})
        assert results["y"] is results[0]
        for found, wanted in zip(results, session.run(None, {"x": x}), strict=True):
            np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-6, strict=True)


@pytest.mark.parametrize("opset", range(1, onnx.defs.onnx_opset_version() + 1))
def test_every_opset(opset):
    nodes = [
        node("LpPool", "x", "a", kernel_shape=[2]),
        node("MaxPool", "a", "b", kernel_shape=[2]),
    ]
    model = make_model([*nodes, node("AveragePool", "b", kernel_shape=[2])], [1, 1, 4], opset=opset)
    assert Backend.run_model(model, np.array([[[3, 4, 0, 1]]], np.float32))[0].item() == 4.5


def test_one_node():
    x = np.array([[[1, 200, 3]]], np.uint8)
    y, indices = Backend.run_node(node("MaxPool", "x", "y i", kernel_shape=[2]), [x])
    assert (y.tolist(), indices.tolist()) == ([[[200, 200]]], [[[1, 1]]])


@pytest.mark.parametrize("name", ["column_major", "global_lp", "one_axis", "unpool"])
def test_the_text_has_only_public_ops_and_every_target_agrees(name):
    model = MODELS[name]
    dims = model.graph.input[0].type.tensor_type.shape.dim
    x = np.random.default_rng(0).standard_normal([d.dim_value or 5 for d in dims], np.float32)
    expected = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": x})
    text = mp.onnx.to_mlir(model)
    assert "pool_onnx" not in text
    from_text = mp.compile(text, "reference").main(x)
    for results in (
        from_text if isinstance(from_text, tuple) else [from_text],
        Backend.prepare(model, target="reference").run(x),
        Backend.prepare(model, target="vulkan:llvmpipe").run(x),
    ):
        for found, wanted in zip(results, expected, strict=True):
            np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-6, strict=True)


def test_unpooling_to_a_shape_that_is_an_input():
    unpool = node("MaxUnpool", "x i shape", kernel_shape=[2], strides=[2])
    inputs = [np.array([[[5, 6]]], np.float32), np.array([[[1, 4]]]), np.array([1, 1, 5])]
    assert Backend.run_node(unpool, inputs)[0].tolist() == [[[0, 5, 0, 0, 6]]]
    with pytest.raises(ValueError, match=r"^cannot run a MaxUnpool node: \[index-range\]"):
        Backend.run_node(unpool, [*inputs[:2], np.array([1, 1, 4])])


@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        (node("Tanh", name="act"), NotImplementedError, "the Tanh node 'act'"),
        (node("MaxPool", domain="com.other"), NotImplementedError, "a com.other.MaxPool node"),
        (node("MaxPool"), onnx.checker.ValidationError, "kernel_shape"),
        (node("MaxPool", kernel_shape=[2]), ValueError, "needs an input of rank 3"),
        (node("MaxPool", pads=[1], **WINDOW), ValueError, "pads must have 4 entries"),
        (node("MaxPool", auto_pad="SOME", **WINDOW), ValueError, "auto_pad"),
        (node("MaxPool", kernel_shape=[9, 9]), mp.CompileError, "output-size"),
        (node("Squeeze", "x x"), NotImplementedError, "axes must be constants"),
    ],
)
def test_what_cannot_run_is_refused(bad, error, message):
    with pytest.raises(error, match=message):
        Backend.prepare(make_model([bad], [1, 1, 4, 4]))


def test_the_long_name_of_the_domain_and_a_tools_attribute():
    model = make_model([node("MaxPool", kernel_shape=[2], domain="ai.onnx", __note=1)], [1, 1, 2])
    model.opset_import[0].domain = "ai.onnx"
    assert Backend.run_model(model, np.array([[[1, 2]]], np.float32))[0].item() == 2


@pytest.mark.parametrize("size", [2, "W"])
def test_a_window_that_does_not_fit_names_its_node(size):
    nodes = [
        node("MaxPool", "x", "t", kernel_shape=[1]),
        node("LpPool", "t", kernel_shape=[3], name="wide"),
    ]
    with pytest.raises(
        (ValueError, mp.CompileError), match=r"^cannot run the LpPool node 'wide': \[output-size"
    ):
        Backend.run_model(make_model(nodes, [1, 1, size]), np.ones((1, 1, 2), np.float32))


@pytest.mark.parametrize("shape", [[1, 1, 2, 3], [1, 1, "H", "W"]])
def test_the_indices_of_an_unpool_have_the_inputs_shape(shape):
    indices = np.arange(6).reshape(1, 1, 3, 2)
    model = make_model(
        [node("MaxUnpool", "x i", kernel_shape=[2, 2])], shape, constants=[("i", indices)]
    )
    with pytest.raises(ValueError, match="the input's shape"):
        Backend.run_model(model, np.ones((1, 1, 2, 3), np.float32))


def test_unpooling_an_empty_batch():
    inputs = [np.ones((0, 1, 2), np.float32), np.ones((0, 1, 2), np.int64)]
    unpool = node("MaxUnpool", "x i", kernel_shape=[2], strides=[2])
    assert Backend.run_node(unpool, inputs)[0].shape == (0, 1, 4)
    declare = onnx.helper.make_tensor_value_info
    types = {
        "x": onnx.TensorProto.FLOAT,
        "i": onnx.TensorProto.INT64,
        unpool.output[0]: onnx.TensorProto.FLOAT,
    }
    *given, result = (declare(name, kind, ["N", 1, None]) for name, kind in types.items())
    model = Backend.prepare(
        onnx.helper.make_model(onnx.helper.make_graph([unpool], "g", given, [result]))
    )
    assert model.run(inputs)[0].shape == (0, 1, 4)
    assert model.run([np.array([[[5, 6]]], np.float32), np.array([[[1, 2]]])])[0].tolist() == [
        [[0, 5, 6, 0]]
    ]


def test_unpooling_symbolic_sizes_to_a_constant_shape():
    constants = [("i", [[[1, 4]]]), ("shape", [1, 1, 5])]
    unpool = node("MaxUnpool", "x i shape", kernel_shape=[2])
    model = make_model([unpool], ["N", 1, "W"], constants=constants)
    (y,) = Backend.run_model(model, np.array([[[5, 6]]], np.float32))
    assert y.tolist() == [[[0, 5, 0, 0, 6]]]


def test_unpooling_a_constant_empty_batch_beside_a_symbolic_size():
    constants = [("i", np.ones((0, 1, 2), np.int64))]
    model = make_model(
        [node("MaxUnpool", "x i", kernel_shape=[2])], [0, 1, "W"], constants=constants
    )
    assert Backend.run_model(model, np.ones((0, 1, 2), np.float32))[0].shape == (0, 1, 3)


@pytest.mark.parametrize("target", ["cpu", "reference"])
def test_global_pooling_after_unpooling_static_sizes(target):
    model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["": 22]>
    g (float[2, 3, 4, 6] x) => (float[2, 3, 1, 1] mean) {
      maxima, indices = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (x)
      sparse = MaxUnpool <kernel_shape = [2, 2], strides = [2, 2]> (maxima, indices)
      mean = GlobalAveragePool (sparse)
    }""")
    x = np.arange(144, dtype=np.float32).reshape(2, 3, 4, 6)
    found = mp.compile(mp.onnx.to_mlir(model), target).main(x)
    np.testing.assert_allclose(found, x[:, :, 1::2, 1::2].sum((2, 3), keepdims=True) / 24)


def test_global_pooling_refuses_an_empty_axis_beside_a_symbolic_one():
    model = make_model([node("GlobalAveragePool", "x")], [1, 2, 0, "W"])
    with pytest.raises(mp.CompileError, match=r"\[input-size\]"):
        Backend.prepare(model)
