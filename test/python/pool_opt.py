"""Runs `pool-opt`."""

import re
import subprocess
from pathlib import Path

import mlir_pool

ROOT = Path(__file__).parents[2]
#: The build directory that `mlir_pool` was imported from, so that the tools match the package.
BUILD = Path(mlir_pool.__file__).parents[2]
#: The package has the tools and the runtimes, so the random tests can run from the wheel too.
TOOLS = Path(mlir_pool.__file__).parent


def pool_opt(source, *flags, check=True):
    command = [TOOLS / "pool-opt", *flags]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=check)


MLIR_VERSION = int(re.search(r"LLVM version (\d+)", pool_opt("", "--version").stdout)[1])
HAS_ADAPTIVE_TOSA = MLIR_VERSION >= 23


def stock_mlir_opt(source, *flags):
    """Returns what upstream's `mlir-opt` makes of `source`, which it must accept."""
    command = ["mlir-opt", *flags]
    return subprocess.run(
        command, input=source, text=True, stdout=subprocess.PIPE, check=True
    ).stdout


def tile(source, op, sizes, script="fuse"):
    """Returns `source` with each op named `op` tiled by `sizes`, using the transform dialect.

    `script` names the op of `transform.structured` that does the tiling.
    """
    loops = ", ".join(["!transform.any_op"] * (1 + sum(size != 0 for size in sizes)))
    module = f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op) {{
        %op = transform.structured.match ops{{["{op}"]}} in %root
            : (!transform.any_op) -> !transform.any_op
        %r:{loops.count("!")} = transform.structured.{script} %op tile_sizes {sizes}
            : (!transform.any_op) -> ({loops})
        transform.yield
      }}
    }}"""
    erase = "--pass-pipeline=builtin.module(transform-interpreter)"
    text = pool_opt(source.replace("module {", "module {\n" + module, 1), erase).stdout
    start = text.index("  module attributes")
    return text[:start] + text[text.index("\n  }\n", start) + 5 :]
