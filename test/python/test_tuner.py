"""`pool-run --tune`. A stand-in clock decides which schedule is the fastest."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import mlir_pool as mp
from gpu_devices import LAVAPIPE
from mlir_pool import _module, _native, _run, _tuner
from pooling_cases import Case

FRONT = """func.func @f(%x: tensor<1x6x6x4xf32>) -> tensor<1x3x3x4xf32> {
  %two = pool.const_shape [2, 2] : !pool.shape<2>
  %pad = pool.const_shape [0, 0, 0, 0] : !pool.shape<4>
  %y = pool.max_pool %x, %two, %two, %pad
      : (tensor<1x6x6x4xf32>, !pool.shape<2>, !pool.shape<2>, !pool.shape<4>) -> tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}"""
TOSA = """func.func @f(%x: tensor<1x6x6x4xf32>) -> tensor<1x3x3x4xf32> {
  %y = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>,
      pad = array<i64: 0, 0, 0, 0>} : (tensor<1x6x6x4xf32>) -> tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}"""
LINALG = """func.func @f(%x: tensor<1x6x6x4xf32>) -> tensor<1x3x3x4xf32> {
  %least = arith.constant 0xFF800000 : f32
  %window = tensor.empty() : tensor<2x2xf32>
  %empty = tensor.empty() : tensor<1x3x3x4xf32>
  %init = linalg.fill ins(%least : f32) outs(%empty : tensor<1x3x3x4xf32>) -> tensor<1x3x3x4xf32>
  %y = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>}
      ins(%x, %window : tensor<1x6x6x4xf32>, tensor<2x2xf32>)
      outs(%init : tensor<1x3x3x4xf32>) -> tensor<1x3x3x4xf32>
  return %y : tensor<1x3x3x4xf32>
}"""
X = np.random.default_rng(0).standard_normal((1, 6, 6, 4), np.float32)


@pytest.fixture(autouse=True)
def _one_schedule_of_each_strategy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_tuner, "_LEAST_OF_A_STRATEGY", 1)
    monkeypatch.setattr(_tuner, "_MOST_CANDIDATES", 5)


def favour(strategy, monkeypatch):
    """Makes a call take half the time if its source asks for `strategy`."""
    prepare = _tuner.Tuner._prepare

    def prepare_clock(tuner):
        prepare(tuner)
        seconds = 1 if f"strategy = {strategy}".encode() in tuner.get_source() else 2
        return lambda: seconds

    monkeypatch.setattr(_tuner.Tuner, "_prepare", prepare_clock)
    monkeypatch.setattr(_tuner, "_time_turn", lambda call: call())


@pytest.mark.parametrize("source", [FRONT, TOSA, LINALG], ids=["front", "tosa", "linalg"])
@pytest.mark.parametrize(("target", "strategy"), [("cpu", "separable"), (LAVAPIPE, "workgroup")])
def test_the_fastest_schedule_is_written(source, target, strategy, monkeypatch, capsys):
    favour(strategy, monkeypatch)
    Path("f.mlir").write_text(source)
    assert _run.main(["f.mlir", "--tune", "--target", target, "--output", "tuned.mlir"]) == 0
    progress = capsys.readouterr().err
    assert re.search(r"on line \d \[1/\d\] #pool\.", progress)
    assert "2.00 times as fast" in progress
    assert Path("tuned.mlir").read_text().count(f"_schedule<strategy = {strategy}") == 1
    found = mp.compile(Path("tuned.mlir"), target).f(X)
    np.testing.assert_array_equal(found, X.reshape(1, 3, 2, 3, 2, 4).max(axis=(2, 4)))


def test_an_op_that_gains_nothing_gets_no_attribute(monkeypatch, capsys):
    favour("none", monkeypatch)
    Path("f.mlir").write_text(FRONT)
    assert _run.main(["f.mlir", "--tune"]) == 0
    printed = capsys.readouterr()
    assert "pool.max_pool on line 4: stays as it is" in printed.err
    assert "pool.max_pool" in printed.out
    assert "schedule" not in printed.out


def test_a_wrong_result_stops_the_tuner(monkeypatch, capsys):
    compile_ = _module.compile

    def miscompile(source, target):
        is_faulty = b"strategy = separable" in source
        return compile_(source.replace(b"max_pool", b"min_pool") if is_faulty else source, target)

    monkeypatch.setattr(_module, "compile", miscompile)
    Path("f.mlir").write_text(FRONT)
    assert _run.main(["f.mlir", "--tune", "--output", "tuned.mlir"]) == 1
    assert re.search("separable.*: 36 elements differ from the reference", capsys.readouterr().err)
    assert not Path("tuned.mlir").exists()


def test_only_the_ops_that_the_entry_runs_are_tuned(monkeypatch, capsys):
    favour("separable", monkeypatch)
    Path("f.mlir").write_text(TOSA.replace("@f", "@other") + "\n" + FRONT)
    assert _run.main(["f.mlir", "--tune", "--entry", "f"]) == 0
    other, entry = capsys.readouterr().out.split("@f(")
    assert "schedule" not in other
    assert "separable" in entry


def test_no_schedule_is_offered_that_another_window_could_fail():
    shapes = {"kernel": [3], "stride": [1], "pad": [0, 0]}
    source = Case("max_pool", "f32", [200_000], shapes=shapes, run_time=set(shapes)).source()
    (op,) = json.loads(_native.list_schedules(source.encode(), "f", "cpu"))
    x = np.arange(200_000, dtype=np.float32).reshape(1, -1, 1)
    assert op["schedules"]
    for schedule in _tuner._choose_candidates(op["schedules"]):
        function = mp.compile(_native.apply_schedules(source.encode(), [schedule])).f
        assert function(x, [199_999], [1], [0, 0]).ravel().tolist() == [199_998, 199_999]


@pytest.mark.parametrize("output", ["y.npy", "missing/tuned.mlir", "."])
def test_a_wrong_output_is_refused_before_tuning(output, capsys):
    Path("f.mlir").write_text(FRONT)
    with pytest.raises(SystemExit):
        _run.main(["f.mlir", "--tune", "--output", output])
    assert f"cannot write that to {output}" in capsys.readouterr().err
