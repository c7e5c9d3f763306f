"""The code blocks of the docs, as pytest parameters."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def find_examples(language, with_peers=False):
    """Those that import PyTorch or ONNX need the peers' environment."""
    return [
        pytest.param(text, id=page.name)
        for page in PAGES
        for text in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)
        if bool(re.search("^import (torch|onnx)", text, re.M)) == with_peers
    ]
