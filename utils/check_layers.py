"""Checks that each library uses only what it links, and that some never link certain others.

The build cannot show either. All sources have one include path, and where MLIR is a shared
library, every one of its symbols is at hand.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

#: For a library, a pattern for those that it must not link, directly or through others.
FORBIDDEN = {
    "MLIRPoolDialect": "Pool|Linalg|SCF|Vector",
    "MLIRPoolCpuPipeline": "SPIRV|PoolCodegenGPU",
    # The oracle shares no code generation with what it checks.
    "MLIRPoolReference": "Pool",
    "MLIRPoolInterpreter": "PoolCodegen[CG]PU",
    "PoolRuntime": "MLIR|LLVM",
    "PoolVulkan": "MLIR|LLVM",
}
#: Plain C types, which need no library.
FREE_HEADERS = {"pool-c/Array.h"}


@dataclass
class Library:
    """A line of layers.tsv, which cmake/Layers.cmake writes."""

    #: The folder of one of ours, or the file of one of MLIR's.
    path: Path
    public_headers: list[str]
    links: list[str]


def read_libraries(build: Path) -> dict[str, Library]:
    """Our libraries and MLIR's, by name."""
    rows = (line.split("\t") for line in (build / "layers.tsv").read_text().splitlines())
    return {
        name: Library(Path(path).resolve(), headers.split(";"), re.findall(r"\w+", links))
        for name, path, headers, links in rows
    }


def find_linked(name: str, libraries: dict[str, Library]) -> set[str]:
    """The library `name`, and all that it links directly or through others."""
    found, pending = set(), [name]
    while pending:
        if (other := pending.pop()) in libraries and other not in found:
            found.add(other)
            pending += libraries[other].links
    return found


def find_owner(file: Path, libraries: dict[str, Library]) -> str | None:
    """The library whose folder is the nearest above `file`."""
    by_folder = {library.path: name for name, library in libraries.items()}
    return next((by_folder[folder] for folder in file.parents if folder in by_folder), None)


def list_includes(file: Path) -> list[str]:
    """The headers that `file` includes. A generated one counts as the header that wraps it."""
    return re.findall(r'^#include "([^"]+\.h)(?:\.inc)?"', file.read_text(), re.M)


def check_includes(libraries: dict[str, Library]) -> Iterator[str]:
    """Reports each of our headers that a library includes without linking its owner."""
    for file in sorted((ROOT / "lib").rglob("*.[ch]*")):
        name = find_owner(file, libraries)
        if name is None:
            yield f"{file} belongs to no library"
            continue
        linked = find_linked(name, libraries)
        visible = FREE_HEADERS.union(*(libraries[other].public_headers for other in linked))
        for header in list_includes(file):
            if (ROOT / "lib" / header).exists():
                is_visible = find_owner(ROOT / "lib" / header, libraries) in linked
            else:
                is_visible = header in visible or not (ROOT / "include" / header).exists()
            if not is_visible:
                yield f"{file} includes {header}, which is in nothing that {name} links"
    for file in sorted((ROOT / "include").rglob("*.h")):
        for header in list_includes(file):
            if (ROOT / "lib" / header).exists():
                yield f"{file} is installed, but includes {header}, which is not"


def list_symbols(archive: Path, option: str) -> set[str]:
    """The symbols of a static library that `llvm-nm` lists with `option`."""
    command = ["llvm-nm", "--just-symbol-name", "--extern-only", "--quiet", option, str(archive)]
    return set(subprocess.check_output(command, text=True).split())


def check_symbols(build: Path, libraries: dict[str, Library]) -> Iterator[str]:
    """Reports the libraries that define what one of ours needs, but that it does not link."""
    archives = {
        name: library.path if library.path.is_file() else build / "lib" / f"lib{name}.a"
        for name, library in libraries.items()
    }
    defined = {
        name: list_symbols(file, "--defined-only")
        for name, file in archives.items()
        if file.suffix == ".a" and file.exists()
    }
    for name in defined:
        if libraries[name].path.is_file():
            continue
        missing = list_symbols(archives[name], "--undefined-only")
        for other in find_linked(name, libraries) & defined.keys():
            missing -= defined[other]
        for other, symbols in defined.items():
            if needed := missing & symbols:
                yield f"{name} needs {min(needed)}, but does not link {other}"
                missing -= needed


def check_forbidden(libraries: dict[str, Library]) -> Iterator[str]:
    """Reports the links that FORBIDDEN rules out."""
    for name, pattern in FORBIDDEN.items():
        for other in sorted(find_linked(name, libraries) - {name}):
            if re.search(pattern, other):
                yield f"{name} must not link {other}"


def main() -> None:
    """Exits with status 1 on any finding."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a finished build, with the JIT")
    build = parser.parse_args().build
    libraries = read_libraries(build)
    expected = [*FORBIDDEN, "MLIRSPIRVDialect"]
    findings = [f"there is no library {name}" for name in expected if name not in libraries]
    findings += [
        *check_includes(libraries),
        *check_symbols(build, libraries),
        *check_forbidden(libraries),
    ]
    print(*findings, f"Layers: {len(findings)} findings", sep="\n")
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()
