"""The code blocks of the docs, as pytest parameters."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def find_examples(language, with_peers=False):
    """Returns the code blocks in `language` of the README and the docs, as pytest parameters.

    Blocks that import PyTorch or ONNX need the virtual environment that has those libraries. With
    `with_peers`, only those blocks are returned, and otherwise only the others.
    """
    return [
        pytest.param(text, id=page.name)
        for page in PAGES
        for text in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)
        if bool(re.search("^import (torch|onnx)", text, re.M)) == with_peers
    ]
