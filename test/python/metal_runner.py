"""Runs generated Metal kernels on the CPU, for tests on machines that have no Metal.

The source is compiled as C++ against test/Inputs/MetalStandIn.h, which imitates Metal's library.
"""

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
    """Returns C++ that holds one kernel's `source`, and a C function `name` that launches it.

    The source goes in a namespace of its own, so that many kernels can share one library.
    """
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
    """Compiles each MLIR text in the dict `sources` to Metal, and loads the kernels.

    Returns a dict with the same keys. Each value takes a list of arguments, runs the first function
    of its module, and returns the results.
    """
    manifests, kernels = {}, []
    for name, source in sources.items():
        pool_compile(source, folder / name, "metal")
        manifests[name] = json.loads((folder / name / "manifest.json").read_bytes())
        for i, kernel in enumerate(manifests[name]["kernels"]):
            text = (folder / name / kernel["file"]).read_text()
            kernels.append(_wrap_kernel(f"{name}{i}", text, kernel["workgroup_size"][0]))
    # Imitate Metal's compiler, which uses fast math by default and takes literals as f32.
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
