"""Runs the programs of `tosa-tools`: the translator, the reference model and the verifier."""

import json
import subprocess
from pathlib import Path

import numpy as np
import tosa_tools

# The commands on the path are Python wrappers around these, and take longer to start.
_PROGRAMS = Path(tosa_tools.__path__[0]) / "bin"
_NOT_COMPLIANT = 2


def _run(program, *arguments, check=True):
    command = [_PROGRAMS / program, *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    if check and result.returncode:
        raise RuntimeError(f"{program} failed: {result.stderr}")
    return result


def translate(folder):
    """The test's graph as MLIR, in the generic form, which every version of MLIR reads."""
    flags = ("--deserialize", "--mlir-print-op-generic")
    return _run("tosa-translate", *flags, folder / "test.tosa").stdout


def read_graph(folder):
    """The test's graph as a dictionary, whether or not it is valid."""
    flags = ("--json", "--strict-json", "--defaults-json", "--raw-binary", "-o", folder)
    _run("flatc", *flags, _PROGRAMS / "tosa.fbs", "--", folder / "test.tosa")
    return json.loads((folder / "test.json").read_bytes())["regions"][0]["blocks"][0]


def run_reference_model(folder):
    """Writes the exact result to `folder`, with the bounds on its error if it has any."""
    _run("tosa_reference_model", "--test_desc", folder / "desc.json", "--precise_mode=1")


def find_inaccuracy(folder, description, result):
    """Why `result` breaks TOSA's rules for accuracy, or None. Needs `run_reference_model`."""
    [expected] = description["ofm_file"]
    np.save(folder / "ours.npy", result)
    flags = ["--test_desc", folder / "desc.json", "--imp_result_file", folder / "ours.npy"]
    flags += ["--ref_result_file", folder / expected]
    if description["test_requirements"]["bounds_file_required"]:
        flags += ["--bnd_result_file", folder / f"bounds_{expected}"]
    verdict = _run("tosa_verify", *flags, check=False)
    if verdict.returncode not in (0, _NOT_COMPLIANT):
        raise RuntimeError(f"tosa_verify failed: {verdict.stdout}{verdict.stderr}")
    return verdict.stdout + verdict.stderr if verdict.returncode else None
