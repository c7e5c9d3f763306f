"""Compiles Metal source as C++ against a stand-in header, and launches it from its manifest."""

import ctypes
import json
import re
import subprocess
from functools import partial

import numpy as np

from gpu_devices import pool_compile
from manifest_runner import run_function
from pool_opt import ROOT


def _wrap_kernel(name, source, threads):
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


def _launch(library, name, kernel, workgroups, buffers, pushed):
    slots = (ctypes.c_void_p * 31)(*(buffer.ctypes.data for buffer in buffers))
    slots[30] = pushed.ctypes.data
    library[f"{name}{kernel}"](np.array(workgroups, np.uint32).ctypes, slots)


def compile_for_metal(sources, folder):
    """Returns a function of a list of arguments for each of `sources`, a dict."""
    manifests, kernels = {}, []
    for name, source in sources.items():
        pool_compile(source, folder / name, "metal")
        manifests[name] = json.loads((folder / name / "manifest.json").read_bytes())
        for i, kernel in enumerate(manifests[name]["kernels"]):
            text = (folder / name / kernel["file"]).read_text()
            kernels.append(_wrap_kernel(f"{name}{i}", text, kernel["workgroup_size"][0]))
    # As in Metal, math is fast by default, and there are no doubles.
    flags = "-std=c++20 -w -shared -fPIC -fno-strict-aliasing -O1 -ffast-math -xc++ -"
    flags += " -Xclang -cl-single-precision-constant"
    header, path = ROOT / "test/Inputs/MetalStandIn.h", folder / "kernels.so"
    command = ["clang++", *flags.split(), "-include", header, "-o", path]
    subprocess.run(command, input="\n".join(kernels), text=True, check=True)
    library = ctypes.CDLL(path)
    return {
        name: partial(
            run_function, manifest["functions"][0], launch=partial(_launch, library, name)
        )
        for name, manifest in manifests.items()
    }
