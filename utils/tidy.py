"""Runs clang-tidy on the targets that were recompiled since they last passed.

Most of a run goes to MLIR's headers, so each target's sources are checked as one translation
unit. Names that are local to a file must therefore be unique in their library.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("examples", "include", "lib", "python", "test", "tools")


def find_groups(build: Path) -> list[dict[Path, Path]]:
    """Returns the sources of each target that share their flags, with their object files."""
    groups: dict[tuple[str, ...], dict[Path, Path]] = defaultdict(dict)
    for entry in json.loads((build / "compile_commands.json").read_bytes()):
        source, words = Path(entry["file"]).resolve(), shlex.split(entry["command"])
        if any(source.is_relative_to(ROOT / folder) for folder in FOLDERS):
            *flags, _, output = words[: words.index("-o") + 2]
            groups[output.partition(".dir/")[0], *flags][source] = build / output
    return sorted(groups.values(), key=len, reverse=True)


def check(build: Path, group: dict[Path, Path]) -> bool:
    """Returns whether the sources in `group` are clean."""
    *others, last = group
    stamp = group[last].with_suffix(".tidy")
    changed = max(path.stat().st_mtime for path in (*group.values(), ROOT / ".clang-tidy"))
    if stamp.exists() and stamp.stat().st_mtime > changed:
        return True
    includes = [word for path in others for word in ("-Xclang", "-include", "-Xclang", path)]
    command = ["clang-tidy", "--quiet", f"--header-filter=^{ROOT}/({'|'.join(FOLDERS)})/"]
    command += [*(f"--extra-arg={word}" for word in includes), "-p", str(build), str(last)]
    result = subprocess.run(command, capture_output=True, text=True)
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
    groups = find_groups(build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda group: check(build, group), groups))
    clean = sum(len(group) for group, is_clean in zip(groups, results, strict=True) if is_clean)
    print(f"clang-tidy: {clean} of {sum(map(len, groups))} files are in clean targets")
    sys.exit(0 if results and all(results) else 1)


if __name__ == "__main__":
    main()
