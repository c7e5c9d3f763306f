"""The examples in the docs that need PyTorch or ONNX."""

import pytest

from doc_examples import find_examples


@pytest.mark.parametrize("code", find_examples("python", with_peers=True))
def test_python_examples(code):
    assert "assert " in code
    exec(code, {})
