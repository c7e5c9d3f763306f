"""The `pool-run` command."""

import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from mlir_pool import _run
from spectral_cases import SpectralCase

SOURCE = """
func.func @bins(%x: tensor<?x1xbf16>, %size: !pool.shape<1>)
    -> (tensor<?x1xbf16>, tensor<?x1xi64>) {
  %y, %i = pool.max_pool_to_size %x, %size
      : (tensor<?x1xbf16>, !pool.shape<1>) -> (tensor<?x1xbf16>, tensor<?x1xi64>)
  return %y, %i : tensor<?x1xbf16>, tensor<?x1xi64>
}
func.func @sums(%x: memref<1x3x2xf32>, %y: memref<1x2x2xf32>) {
  %w = memref.alloca() : memref<2xf32>
  linalg.pooling_nwc_sum ins(%x, %w : memref<1x3x2xf32>, memref<2xf32>) outs(%y : memref<1x2x2xf32>)
  return
}"""
X = np.arange(6, dtype=np.float32).reshape(1, 3, 2)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("f.mlir").write_text(SOURCE)
    Path("bad.mlir").write_text("func.func @f(")
    np.save("x.npy", np.asfortranarray(X).astype(">f4"))
    np.save("ones.npy", np.ones((1, 2, 2), np.float32))
    np.save("doubles.npy", X.astype(np.float64))
    Path("cut.npy").write_bytes(Path("x.npy").read_bytes()[:-5])
    Path("torn.npy").write_bytes(Path("x.npy").read_bytes().replace(b"}", b"("))


def test_the_readme_example():
    examples = Path(__file__).parents[2] / "examples"
    subprocess.check_call([sys.executable, examples / "stem_input.py", "in.npy"])
    command = [Path(sys.executable).with_name("pool-run"), examples / "stem.mlir"]
    options = "--input in.npy --output out.npy --check --benchmark --threads 1"
    printed = subprocess.check_output(command + options.split(), text=True)
    assert "equals the reference in all 200704 elements\n" in printed
    assert " us median" in printed
    x = np.load("in.npy")
    np.testing.assert_array_equal(np.load("out.npy")[0, 1, 2], x[0, 1:4, 3:6].max(axis=(0, 1)))


@pytest.mark.parametrize("target", ["cpu", "reference"])
def test_memrefs(target):
    command = f"f.mlir --entry sums --input x.npy ones.npy --output y.npy --target {target} --check"
    assert _run.main(command.split()) == 0
    np.testing.assert_array_equal(np.load("y.npy"), 1 + X[:, :2] + X[:, 1:])


def test_shapes_narrow_floats_and_two_results():
    np.save("b.npy", np.array([[1], [5], [3], [2]], ml_dtypes.bfloat16))
    command = "f.mlir --entry bins --input b.npy --input 2 --output y.npy --output i.npy"
    assert _run.main(command.split()) == 0
    assert np.load("y.npy").view(ml_dtypes.bfloat16).tolist() == [[5], [3]]
    assert np.load("i.npy").tolist() == [[1], [2]]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("wide.mlir", "wide.mlir is text in UTF-16"),
        ("both.npz", "both.npz is a ZIP archive, such as an .npz file"),
        ("x.npy", "x.npy is a NumPy array"),
        ("f.mlir --entry sums --input both.npz random", "an .npz file; save each array by itself"),
        ("f.mlir --entry sums --input wide.mlir random", "it is text in UTF-16"),
    ],
)
def test_a_file_of_another_format_is_named(command, message, capsys):
    np.savez("both.npz", X, X)
    Path("wide.mlir").write_text(Path("f.mlir").read_text(), "utf-16")
    assert _run.main(command.split()) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("tool", ["pool-opt", "pool-compile"])
def test_the_packages_scripts_start_the_tools(tool):
    script = Path(sys.executable).with_name(tool)
    assert f"USAGE: {tool} " in subprocess.check_output([script, "--help"], text=True)


def test_random_inputs(capsys):
    assert _run.main(["f.mlir", "--entry", "sums", "--check"]) == 0
    assert "argument 1 equals the reference" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("missing.mlir", "No such file or directory: 'missing.mlir'"),
        ("bad.mlir", "bad.mlir:1:13: error"),
        ("f.mlir", "give --entry one of: bins, sums"),
        ("f.mlir --entry bins --output y.npy i.npy", "argument 1 of 'bins' is a shape"),
        ("f.mlir --entry bins", "'bins' has 2 results, but --output gives 1"),
        ("f.mlir --entry sums --threads 0", "at least 1 thread"),
        ("f.mlir --entry sums --input x.npy", "takes 2 arguments, but --input gives 1"),
        ("f.mlir --entry sums --input missing.npy random", "'missing.npy'"),
        ("f.mlir --entry sums --input f.mlir random", "f.mlir is not a readable .npy file"),
        ("f.mlir --entry sums --input cut.npy random", "cut.npy is not a readable .npy file"),
        ("f.mlir --entry sums --input torn.npy random", "torn.npy is not a readable .npy file"),
        ("f.mlir --entry sums --input doubles.npy random", "float32, but has float64"),
        ("f.mlir --entry sums --input ones.npy random", "must be 1x3x2xf32, but is 1x2x2xf32"),
        ("f.mlir --entry sums --output missing/y.npy", "cannot write missing/y.npy"),
        ("f.mlir --entry sums --output y.npy missing/z.npy", "cannot write missing/z.npy"),
        ("f.mlir --entry sums --output new/", "cannot write new/"),
        ("f.mlir --entry sums --output y.npy ./y.npy", "names one file twice"),
    ],
)
def test_errors_name_the_cause_and_spare_the_output(command, message, capsys):
    Path("y.npy").write_text("precious")
    assert _run.main((command + " --output y.npy" * ("--output" not in command)).split()) == 1
    assert message in capsys.readouterr().err
    assert Path("y.npy").read_text() == "precious"


def test_a_failed_check_names_the_element_and_spares_the_output(monkeypatch, capsys):
    call = _run._call

    def call_with_a_fault(function, inputs):
        outputs = call(function, inputs)
        outputs["argument 1"][0, 1, 0] += 0.5
        return outputs

    monkeypatch.setattr(_run, "_call", call_with_a_fault)
    command = "f.mlir --entry sums --input x.npy ones.npy --output y.npy --check"
    assert _run.main(command.split()) == 1
    assert "at (0, 1, 0) it is 7.5 instead of 7 (from 6.99999" in capsys.readouterr().err
    assert not Path("y.npy").exists()


@pytest.mark.parametrize(
    ("taps", "report"), [(9, "(the error bounds are at most 0.0"), (900, "no useful error bound")]
)
def test_the_check_says_how_much_it_allowed(taps, report, capsys):
    x, y, w = f"tensor<1x{taps + 29}x3xf16>", "tensor<1x30x3xf16>", f"tensor<{taps}xf16>"
    Path("f.mlir").write_text(f"""func.func @f(%x: {x}, %w: {w}, %y: {y}) -> {y} {{
      %z = linalg.pooling_nwc_sum ins(%x, %w : {x}, {w}) outs(%y : {y}) -> {y}
      return %z : {y}
    }}""")
    assert _run.main(["f.mlir", "--check"]) == 0
    assert report in capsys.readouterr().out


@pytest.mark.parametrize("outlier", [1, np.inf])
def test_the_check_of_a_sparse_spectrum(outlier):
    x = np.ones((4, 64), np.float32)
    x[0, 5] = outlier
    np.save("x.npy", x)
    Path("f.mlir").write_text(SpectralCase("rfft", "f32", [4, 64], [1], []).source())
    assert _run.main(["f.mlir", "--input", "x.npy", "--check"]) == 0


def test_a_file_of_complex_numbers():
    np.save("x.npy", np.array([1, 2j], np.complex64))
    Path("f.mlir").write_text(SpectralCase("fft", "f32", [2], [0], []).source())
    assert _run.main(["f.mlir", "--input", "x.npy", "--output", "y.npy"]) == 0
    assert np.load("y.npy").tolist() == [[1, 2], [1, -2]]


def test_the_source_may_be_a_pipe():
    command = [Path(sys.executable).with_name("pool-run"), "/dev/stdin", "--entry=sums", "--check"]
    assert "equals the reference" in subprocess.check_output(command, input=SOURCE, text=True)


@pytest.mark.parametrize("text", ["-1e-3", "-inf", "-.5"])
def test_a_negative_input_is_no_option(text):
    Path("f.mlir").write_text("func.func @f(%x: f64) -> f64 { return %x : f64 }")
    assert _run.main(["f.mlir", "--input", text, "--output", "y.npy"]) == 0
    assert np.load("y.npy") == float(text)


@pytest.mark.parametrize(
    ("piped", "file", "x"), [("f.mlir", "-", "x.npy"), ("x.npy", "f.mlir", "/dev/stdin")]
)
def test_pipes(piped, file, x):
    command = [Path(sys.executable).with_name("pool-run"), file, "--entry", "sums"]
    command += ["--input", x, "ones.npy", "--output", "y.npy"]
    subprocess.run(command, input=Path(piped).read_bytes(), check=True)
    np.testing.assert_array_equal(np.load("y.npy"), 1 + X[:, :2] + X[:, 1:])
