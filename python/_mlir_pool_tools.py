"""Starts the tools that lie in the package `mlir_pool`. Importing that would slow each start."""

import importlib.util
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def find(name: str) -> Path:
    """Returns the path of a tool or a library of the package."""
    package = importlib.util.find_spec("mlir_pool")
    assert package is not None
    assert package.origin is not None
    return Path(package.origin).with_name(name)


def _start(name: str) -> NoReturn:
    # Python ignores this signal, and the tool would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    tool = find(name)
    # In a root without /proc, an executable cannot find the libraries beside it by itself.
    folders = filter(None, [str(tool.parent), os.environ.get("LD_LIBRARY_PATH")])
    environment = {"POOL_PYTHON": sys.executable, **os.environ}
    os.execve(tool, [name, *sys.argv[1:]], environment | {"LD_LIBRARY_PATH": ":".join(folders)})


def pool_opt() -> NoReturn:
    _start("pool-opt")


def pool_compile() -> NoReturn:
    _start("pool-compile")
