"""Gives valid and nearly valid IR to the passes. Each must answer with valid IR or a diagnostic."""

import contextlib
import functools
import os
import random
import re
import subprocess

import mlir_pool as mp
from generic_cases import draw_generic
from gpu_devices import use_software_drivers
from isolation import as_comment, isolate, make_parser, run_all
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
    "--pool-to-core --pool-choose-gpu-schedule",
    "--pool-to-core --pool-lower-types --pool-bufferize --pool-insert-checks --pool-lower-checks",
    "any pass",
    # These compile in this process instead of running pool-opt. That also covers the passes that
    # build entry points and bundles, and the back ends.
    "jit cpu",
    "jit reference",
    "jit vulkan",
]
#: The number of consecutive seeds that share one pipeline and one run of pool-opt, which is slow to
#: start.
BATCH = 20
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
TYPES += ["f128", "i3", "i128"]
FLAGS = ["channels_first", "ceil_mode", "allow_empty_windows", "count_include_pad", "ignore_nan"]
DIVISIONS = [f"{op} {n}" for op in ("mod", "floordiv", "ceildiv") for n in (2, 0, -1)]
SECONDS = 60


@functools.cache
def read_examples():
    """Returns the functions in the lit tests that stand alone: they use no alias and no callee."""
    paths = sorted((ROOT / "test").rglob("*.mlir"))
    text = re.sub(r"//.*", "", "\n".join(path.read_text() for path in paths))
    functions = re.findall(r"^func\.func .*?^}$", text, re.M | re.S)
    return [f for f in functions if not re.search(r"[#!](?!pool|tosa|linalg)|call @", f)]


def draw_source(draw):
    kind, seed = draw.random(), draw.getrandbits(32)
    if kind < 0.5:
        return draw.choice(read_examples())
    if kind < 0.8:
        return random_case(seed).source()
    if kind < 0.92:
        return draw_generic(draw)[0]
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
        """Changes the shape of one tensor or memref type, everywhere that the type occurs.

        Changing a single occurrence would nearly always give IR that does not even parse.
        """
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
            lambda: replace(r"(?<=\w)(?=(,[^()<>]*)?\)>)", f" {draw.choice(DIVISIONS)}"),
            lambda: replace(r"\s(?=: \()", f" {draw.choice(FLAGS)} "),
            lambda: replace(r", -?\d+", ""),
            lambda: replace(r"\b[a-z_]+\b(?![.<])", ""),
        ]
    )()


@functools.cache
def list_passes():
    text = "".join(page.read_text() for page in sorted((ROOT / "docs").glob("*passes.md")))
    return [f"-{name}" for name in re.findall(r"^### `(-[\w-]+)`", text, re.M)]


def draw_input(seed):
    draw = random.Random(seed)
    source = draw_source(draw)
    for _ in range(draw.choice([0, 1, 1, 1, 2, 3])):
        source = mutate(draw, source)
    return source


def choose_pipeline(batch):
    turn, position = divmod(batch, len(PIPELINES))
    flags = PIPELINES[position]
    return list_passes()[turn % len(list_passes())] if flags == "any pass" else flags


def run(source, flags):
    """Runs pool-opt on `source`, and returns the finished process, or None if it times out."""
    leaks = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=1"
    environment = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1", "ASAN_OPTIONS": leaks}
    command = [TOOLS / "pool-opt", "--mlir-disable-threading", *flags.split()]
    with contextlib.suppress(subprocess.TimeoutExpired):
        return subprocess.run(
            command, input=source, capture_output=True, text=True, timeout=SECONDS, env=environment
        )


def has_crashed(result):
    return "Sanitizer" in result.stderr or result.returncode not in (0, 1)


def judge_refusal(source, messages):
    """Decides whether the diagnostics `messages` are a proper way to reject `source`.

    Returns a label for the outcome, and a description of the bug or None. It is a bug to fail
    without a diagnostic, or because a pass has created invalid IR.
    """
    if "error:" not in messages:
        return "silent failure", "no diagnostic"
    # A verifier error names the invalid op. If the input has no op of that name, a pass has created
    # it, which is a bug in the pass.
    culprit = re.search(r"error: '((?!pool\.)\w+\.[\w.]+)' op (?!cannot run|has no low)", messages)
    # Two cases are the input's fault after all. The parser adds implicit ops, so the input must
    # verify by itself. And upstream verifies the sizes of an `expand_shape` only on memrefs, so a
    # bad one on tensors shows only after bufferization.
    is_new = culprit and culprit[1] not in source and "invalid output shape" not in messages
    if is_new and run(source, "").returncode == 0:
        return "invalid IR", messages[:3000]
    return "refused", None


def compile_in_process(source, target):
    try:
        mp.compile(source, target)
    except mp.CompileError as error:
        return judge_refusal(source, str(error))
    return "accepted", None


def judge(source, flags):
    if flags.startswith("jit"):
        kind, outcome = isolate(functools.partial(compile_in_process, source, flags[4:]), SECONDS)
        return outcome if kind == "ok" else (kind, outcome)
    if (result := run(source, flags)) is None:
        return "hang", f"no answer in {SECONDS} s"
    if has_crashed(result):
        return "crash", result.stderr[:3000] or "no message"
    return judge_refusal(source, result.stderr) if result.returncode else ("accepted", None)


@functools.lru_cache(1)
def screen(batch):
    """Runs all the inputs of a batch through one pool-opt process, as a fast first check.

    Returns the label of each seed that clearly passed. The caller runs any other seed by itself.
    """
    flags, separator = choose_pipeline(batch), "\n// -----\n"
    sources = {seed: draw_input(seed) for seed in range(batch * BATCH, (batch + 1) * BATCH)}
    if flags.startswith("jit"):
        return {}
    result = run(separator.join(sources.values()), f"--split-input-file {flags}")
    if result is None or has_crashed(result):
        return {}
    labels, line = {}, 1
    for (seed, source), output in zip(
        sources.items(), result.stdout.split("// -----"), strict=True
    ):
        # With --split-input-file, a diagnostic starts with the line number of the separator that
        # precedes its input. That tells which input it belongs to.
        messages = "\n".join(
            re.findall(rf"^within split at <stdin>:{line} .*", result.stderr, re.M)
        )
        label, fault = ("accepted", None) if output.strip() else judge_refusal(source, messages)
        labels |= {} if fault else {seed: label}
        line += source.count("\n") + 1 + (line > 1)
    return labels


def run_trial(seed):
    if label := screen(seed // BATCH).get(seed):
        return label, None
    source, flags = draw_input(seed), choose_pipeline(seed // BATCH)
    label, fault = judge(source, flags)
    return label, fault and as_comment(f"{flags}\n{fault}") + source + "\n"


if __name__ == "__main__":
    use_software_drivers()
    run_all(make_parser(__doc__).parse_args(), run_trial, BATCH)
