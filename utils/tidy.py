"""Runs clang-tidy on the translation units that were recompiled since they last passed."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("examples", "include", "lib", "python", "test", "tools", "unittests")


def get_object_file(build: Path, entry: dict[str, str]) -> Path:
    """Returns what an entry of the compilation database makes."""
    words = shlex.split(entry["command"])
    return build / words[words.index("-o") + 1]


def check(build: Path, entry: dict[str, str]) -> bool:
    """Checks one entry of the compilation database. Returns whether it is clean."""
    object_file = get_object_file(build, entry)
    stamp = object_file.with_suffix(".tidy")
    changed = max(path.stat().st_mtime for path in (object_file, ROOT / ".clang-tidy"))
    if stamp.exists() and stamp.stat().st_mtime > changed:
        return True
    headers = f"--header-filter=^{ROOT}/({'|'.join(FOLDERS)})/"
    result = subprocess.run(
        ["clang-tidy", "--quiet", headers, "-p", build, entry["file"]],
        capture_output=True,
        text=True,
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> None:
    """Exits with status 1 on any finding."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    build = parser.parse_args().build
    entries = [
        entry
        for entry in json.loads((build / "compile_commands.json").read_bytes())
        if not re.search(
            "cmake_pch|PoolPrecompiled|nanobind-static", str(get_object_file(build, entry))
        )
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(partial(check, build), entries))
    print(f"clang-tidy: {sum(results)} of {len(results)} translation units are clean")
    sys.exit(0 if results and all(results) else 1)


if __name__ == "__main__":
    main()
