"""Gives valid and nearly valid IR to the passes. Each must answer with valid IR or a diagnostic."""

import functools
import os
import random
import re
import subprocess

from isolation import as_comment, make_parser, run_all
from pool_opt import ROOT, TOOLS
from pooling_cases import random_case
from spectral_cases import OPS, TOLERANCES, random_spectral_case

PIPELINES = [
    "",
    "--canonicalize --cse",
    "--pool-infer-shapes",
    "--pool-validate",
    "--tosa-to-pool --pool-validate",
    "--pool-to-tosa",
    "--pool-to-linalg",
    "--pool-specialize-linalg",
    "--linalg-to-pool --canonicalize",
    "--pool-to-core --canonicalize",
    "--pool-to-core --pool-choose-cpu-schedule --pool-to-vector",
    "--pool-lower-to-cpu",
    "--pool-lower-to-cpu=isa=sse4.2",
    "--pool-lower-to-spirv",
]
NUMBERS = [
    0,
    1,
    1,
    2,
    3,
    -1,
    7,
    64,
    65,
    8193,
    2**31 - 1,
    2**31,
    2**48,
    2**48 + 1,
    2**63 - 1,
    -(2**63),
]
TYPES = ["f64", "f32", "f16", "bf16", "f8E5M2", "i1", "i8", "ui8", "i16", "i32", "i64", "index"]
FLAGS = ["channels_first", "ceil_mode", "allow_empty_windows", "count_include_pad", "ignore_nan"]
SECONDS = 120


@functools.cache
def read_examples():
    """Each function of the tests that needs no other part of its file."""
    paths = sorted((ROOT / "test").rglob("*.mlir"))
    text = re.sub(r"//.*", "", "\n".join(path.read_text() for path in paths))
    functions = re.findall(r"^func\.func .*?^}$", text, re.M | re.S)
    return [f for f in functions if not re.search(r"[#!](?!pool|tosa|linalg)|call @", f)]


def draw_source(draw):
    kind, seed = draw.random(), draw.getrandbits(32)
    if kind < 0.55:
        return draw.choice(read_examples())
    if kind < 0.9:
        return random_case(seed).source()
    return random_spectral_case(seed, draw.choice(OPS), list(TOLERANCES)).source()


def mutate(draw, text):
    def pick(pattern):
        return draw.choice(list(re.finditer(pattern, text, re.M)) or [re.match("", text)])

    def replace(pattern, new, everywhere=False):
        found = pick(pattern)
        if everywhere and found[0]:
            return text.replace(found[0], str(new))
        return f"{text[: found.start()]}{new}{text[found.end() :]}"

    def retype():
        """A change to one type wherever it stands is far more often valid."""
        old = pick(r"(tensor|memref)<[^>]*>")[0]
        sizes = re.findall(r"[\d?]+x", old)
        new = draw.choice(["?x", "?x", "", "*x", "1x1x", f"{abs(draw.choice(NUMBERS))}x"])
        changed = old.replace(draw.choice(sizes or ["<"]), new if sizes else f"<{new}", 1)
        return text.replace(old, changed) if old else text

    return draw.choice(
        [
            retype,
            retype,
            lambda: replace(r"(?<![\w%.<])-?\d+(?![\w.])", draw.choice(NUMBERS)),
            lambda: replace(r"(?<![\w%.<])-?\d+(?![\w.])", draw.choice(NUMBERS[:5])),
            lambda: replace(r"(?<=[x <])(b?f|u?i)\d+\b", draw.choice(TYPES), everywhere=True),
            lambda: replace(r"%\w+(?!\w| =|:)", pick(r"%\w+")[0]),
            lambda: replace(r"(?<=pool\.)\w+(?= %)", pick(r"(?<=pool\.)\w+")[0]),
            lambda: replace(r"\bd\d\b", draw.choice(["d0", "d1", "d2", "0", "d0 + d1", "d1 * 2"])),
            lambda: replace(r"\s(?=: \()", f" {draw.choice(FLAGS)} "),
            lambda: replace(r", -?\d+", ""),
            lambda: replace(r"\b[a-z_]+\b(?![.<])", ""),
        ]
    )()


def run(source, flags):
    environment = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    command = [TOOLS / "pool-opt", "--mlir-disable-threading", *flags.split()]
    return subprocess.run(
        command, input=source, capture_output=True, text=True, timeout=SECONDS, env=environment
    )


def judge(source, flags):
    """Returns what the outcome counts as, and a description if it is a fault."""
    try:
        result = run(source, flags)
    except subprocess.TimeoutExpired:
        return "hang", f"no answer in {SECONDS} s"
    if "Sanitizer" in result.stderr or result.returncode not in (0, 1):
        return "crash", result.stderr[:3000] or "no message"
    if result.returncode == 0:
        return "accepted", None
    if "error:" not in result.stderr:
        return "silent failure", "no diagnostic"
    # The verifier names the op. If that is not in the input, a pass has made it.
    culprit = re.search(r"error: '((?!pool\.)\w+\.[\w.]+)' op (?!cannot run)", result.stderr)
    if culprit and culprit[1] not in source:
        return "invalid IR", result.stderr[:3000]
    return "refused", None


def run_trial(seed):
    draw = random.Random(seed)
    source, flags = draw_source(draw), draw.choice(PIPELINES)
    for _ in range(draw.choice([0, 1, 1, 1, 2, 3])):
        source = mutate(draw, source)
    label, fault = judge(source, flags)
    return label, fault and as_comment(f"pool-opt {flags}\n{fault}") + source + "\n"


if __name__ == "__main__":
    run_all(make_parser(__doc__).parse_args(), run_trial)
