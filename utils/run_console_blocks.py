"""Prints a page of the docs with the real output under the command of each `console` block."""

import argparse
import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run_block(folder: str, block: re.Match[str]) -> str:
    """The block again, with what its command prints when it runs in `folder`."""
    command = block["command"]
    output = subprocess.check_output(
        ["bash", "-e", "-o", "pipefail", "-c", command],
        cwd=folder,
        stderr=subprocess.STDOUT,
        text=True,
    )
    lines = "\n".join(line.rstrip() for line in output.rstrip().splitlines())
    return f"```console\n$ {command}\n{lines}\n```"


def main() -> None:
    """Runs the blocks in order and in one folder, so that each can read the files of the last."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    text = parser.parse_args().page.read_text()
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "examples").symlink_to(ROOT / "examples")
        block = re.compile(r"^```console\n\$ (?P<command>.*?(?<!\\))\n.*?^```", re.M | re.S)
        print(block.sub(partial(run_block, folder), text), end="")


if __name__ == "__main__":
    main()
