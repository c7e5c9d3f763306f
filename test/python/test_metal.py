"""Metal source, compiled as C++ against a stand-in header, and launched from its manifest."""

import ctypes
import json
import re
import subprocess

import numpy as np
import pytest

import mlir_pool as mp
from differential import as_tuple
from gpu_devices import pool_compile
from manifest_runner import run_function
from pool_opt import ROOT
from pooling_cases import Case, assert_agrees

WINDOW = {"kernel": [3, 3], "stride": [1, 2], "pad": [1, 1, 1, 0]}
BINS = {"size": [2, 1]}


def make_case(strategy, op, element, shapes, channels_first=False, **options):
    schedule = f"strategy = {strategy}" if strategy else ""
    return Case(
        op, element, [7, 16], 1, 4, channels_first, shapes, gpu_schedule=schedule, **options
    )


CASES = {
    "direct": make_case("direct", "max_pool", "f32", WINDOW, indices=True),
    "direct_columns": make_case("direct", "avg_pool", "f16", WINDOW, True),
    "direct_run_time": make_case(
        "direct", "avg_pool", "i8", WINDOW, run_time=set(WINDOW), dynamic_dims={0, 1, 2, 3}
    ),
    "tiled": make_case("tiled", "max_pool", "bf16", WINDOW, True),
    "tiled_power": make_case("tiled", "lp_pool", "f32", WINDOW, p=1.5),
    "subgroup_sum": make_case("subgroup", "avg_pool_to_size", "f32", BINS, True),
    "subgroup_max": make_case("subgroup", "max_pool_to_size", "f32", BINS, True),
    "workgroup": make_case("workgroup", "max_pool_to_size", "i64", BINS, indices=True),
    "scatter": make_case("", "max_unpool", "ui8", {"size": [9, 9]}),
}


class Transforms:
    """Passes, Bluestein's method and a product with a matrix."""

    op = "transforms"

    def source(self):
        x, half, y = "tensor<2x37x24xf32>", "tensor<2x37x13x2xf32>", "tensor<2x37x5xf32>"
        return f"""func.func @f(%x: {x}) -> ({half}, {y}) {{
          %size = pool.const_shape [5] : !pool.shape<1>
          %0 = pool.rfft %x axes [1, 2] scaling root : ({x}) -> {half}
          %1 = pool.spectral_pool %x, %size channels_first : ({x}, !pool.shape<1>) -> {y}
          return %0, %1 : {half}, {y}
        }}"""

    def arguments(self, seed):
        return [np.random.default_rng(seed).standard_normal((2, 37, 24), np.float32)]


CASES["transforms"] = Transforms()


def wrap_kernel(name, source, threads):
    """The source in a namespace, and a C function that dispatches it."""
    entry, parameters = re.search(r"kernel void (\w+)\((.*)\)\n", source).groups()
    arguments = []
    for parameter in parameters.split(", "):
        if slot := re.search(r"(\w+)& \w+ \[\[buffer\((\d+)\)", parameter):
            arguments.append(f"*static_cast<{slot[1]} *>(slots[{slot[2]}])")
        else:
            arguments.append("place." + re.search(r"\[\[(\w+)\]\]", parameter)[1])
    return f"""namespace {name}_source {{
        {re.sub(r"#include <(metal_|simd/).*>", "", source)}
        extern "C" void {name}(const uint *groups, void **slots) {{
          dispatch(groups, {threads}, [&] {{ {entry}({", ".join(arguments)}); }});
        }} }}"""


@pytest.fixture(scope="module")
def bundles(tmp_path_factory):
    """The manifest of each case, and one library with all the kernels."""
    folder, manifests, sources = tmp_path_factory.mktemp("metal"), {}, []
    for name, case in CASES.items():
        pool_compile(case.source(), folder / name, "metal")
        manifests[name] = json.loads((folder / name / "manifest.json").read_bytes())
        for i, kernel in enumerate(manifests[name]["kernels"]):
            source = (folder / name / kernel["file"]).read_text()
            sources.append(wrap_kernel(f"{name}{i}", source, kernel["workgroup_size"][0]))
    flags = "-std=c++20 -w -shared -fPIC -fno-strict-aliasing -xc++ -"
    header, library = ROOT / "test/Inputs/MetalStandIn.h", folder / "kernels.so"
    command = ["clang++", *flags.split(), "-include", header, "-o", library]
    subprocess.run(command, input="\n".join(sources), text=True, check=True)
    return manifests, ctypes.CDLL(library)


@pytest.mark.parametrize("name", CASES)
def test_metal_source_gives_the_reference_values(name, bundles):
    manifests, library = bundles

    def launch(kernel, workgroups, buffers, pushed):
        slots = (ctypes.c_void_p * 31)(*(buffer.ctypes.data for buffer in buffers))
        slots[30] = pushed.ctypes.data
        library[f"{name}{kernel}"](np.array(workgroups, np.uint32).ctypes, slots)

    case = CASES[name]
    reference = mp.compile(case.source(), "reference").f
    for seed in range(3):
        arguments = case.arguments(seed)
        found = run_function(manifests[name]["functions"][0], arguments, launch)
        for y, expected in zip(found, as_tuple(reference(*arguments)), strict=True):
            assert_agrees(y, expected, None if "max" in case.op else 3)
