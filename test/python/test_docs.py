"""The docs tell the truth."""

import re

import pytest

from doc_examples import find_examples
from pool_opt import ROOT, pool_opt


@pytest.mark.parametrize("code", find_examples("python"))
def test_python_examples(code, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert "assert " in code
    exec(code, {})


@pytest.mark.parametrize("source", [x for x in find_examples("mlir") if "func.func" in x.values[0]])
def test_mlir_examples(source):
    assert "llvm.func" in pool_opt(source, "--pool-lower-to-cpu").stdout


@pytest.mark.parametrize("code", find_examples("cpp"))
def test_cpp_examples_are_from_programs_that_run(code):
    assert code in read_all("examples", "*.cpp")


def test_the_readme_repeats_the_headline_of_the_benchmark():
    headline = (ROOT / "docs/performance.md").read_text().split("\n\n")[1]
    assert headline in (ROOT / "README.md").read_text()


def read_all(folder, *patterns):
    return "".join(path.read_text() for glob in patterns for path in (ROOT / folder).rglob(glob))


def test_the_spec_the_code_and_the_tests_have_the_same_labels():
    constraints = (ROOT / "docs/spec.md").read_text().split("## Constraints")[1]
    labels = set(re.findall(r"^\| `([a-z-]+)` \|", constraints, re.M))
    in_code = re.findall(
        r'"\[([a-z-]+)\] |emitExpected\([^,]+,\s+"([a-z-]+)"|,\s+"([a-z-]+)",\s+(?:what|")',
        read_all("lib/Dialect", "*.cpp") + read_all("lib/Conversion/PoolToCore", "*.cpp"),
    )
    assert {"".join(groups) for groups in in_code} == labels
    tests = read_all("test", "*.mlir", "test_*.py").replace("\\]", "]")
    assert {label for label in labels if f"[{label}]" not in tests} == set()
