"""Reads the file that a tool is given. `pool-compile` runs this module for an ONNX model."""

import sys
from pathlib import Path

from mlir_pool._module import CompileError

#: The first bytes of files that users may pass by mistake.
_FORMATS = {
    b"PK\x03\x04": "a ZIP archive, such as an .npz file",
    b"\xff\xfe": "text in UTF-16",
    b"\xfe\xff": "text in UTF-16",
}


def name_format(start: bytes) -> str | None:
    return next((name for magic, name in _FORMATS.items() if start.startswith(magic)), None)


def read(path: str) -> bytes:
    """Returns MLIR text or bytecode. `path` may be - for standard input, or an ONNX model."""
    if path == "-":
        return sys.stdin.buffer.read()
    if not path.lower().endswith(".onnx"):
        return Path(path).read_bytes()
    try:
        from mlir_pool.onnx import to_mlir

        return to_mlir(Path(path)).encode()
    except (ImportError, NotImplementedError) as error:
        raise ValueError(str(error)) from None


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(read(sys.argv[1]))
    except (CompileError, OSError, ValueError) as problem:
        print(f"error: {problem}", file=sys.stderr)
        # `pool-compile` tells this status from that of a Python without the package.
        sys.exit(3)
