"""An object file runs on every CPU that it promises, and needs only the C library."""

import itertools
import platform
import re
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import mlir_pool as mp
from gpu_devices import pool_compile
from object_runner import EMULATORS, build_caller, run_object
from pool_opt import ROOT
from pooling_cases import Case

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="runs x86-64 programs")

WINDOW = {"kernel": [3, 3], "stride": [2, 2], "pad": [0, 0, 0, 0]}
VARIANTS = ["x86-64", "x86-64-v3", "x86-64-v4"]


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def callers(tmp_path_factory):
    """What starts the test program on an emulated CPU of a machine."""
    programs = {m: build_caller(m, tmp_path_factory.mktemp(m)) for m in ("x86_64", "aarch64")}

    def caller(machine, cpu):
        return [*EMULATORS[machine], "-cpu", cpu, programs[machine][-1]]

    return caller


def pool_on(caller, machine, element, *flags):
    case = Case("max_pool", element, [9, 11], 1, 32, shapes=WINDOW)
    x = np.random.default_rng(0).standard_normal(case.shape).astype(f"float{element[1:]}")
    windows = np.lib.stride_tricks.sliding_window_view(x, (3, 3), (1, 2))
    expected = windows[:, ::2, ::2].max((4, 5))
    (found,) = run_object(machine, caller, case.source(), [x], [expected], flags)
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    ("cpu", "element"), [("Opteron_G1", "f32"), ("Nehalem", "f16"), ("Haswell", "f32")]
)
def test_the_default_object_runs_on_old_cpus(cpu, element, callers):
    pool_on(callers("x86_64", cpu), "x86_64", element)


@pytest.mark.parametrize(
    ("machine", "wanted", "lacking", "having"),
    [
        ("x86_64", "x86-64-v3", "Nehalem", "Haswell"),
        ("x86_64", "haswell", "Haswell,-bmi2", "Haswell"),
        ("x86_64", "x86-64-v2", "core2duo", "Nehalem"),
        ("aarch64", "neoverse-n1", "cortex-a53", "neoverse-n1"),
        ("aarch64", "neoverse-v2", "neoverse-n1", "max"),
    ],
)
def test_a_cpu_that_lacks_features_gets_a_status(machine, wanted, lacking, having, callers):
    with pytest.raises(ValueError, match=f"(?s)status 1: .*CPU lacks instructions of {wanted},"):
        pool_on(callers(machine, lacking), machine, "f16", "--cpu", wanted)
    pool_on(callers(machine, having), machine, "f16", "--cpu", wanted)


def disassemble(path):
    """The address and the text of each instruction, by function."""
    listing = output_of("llvm-objdump", "-d", "--no-show-raw-insn", path)
    functions = re.findall(r"^\w+ <(.*)>:\n((?:.+\n)*)", listing, re.M)
    return {
        name: [(int(at, 16), text) for at, text in re.findall(r"(\w+):\s+(.*)", code)]
        for name, code in functions
    }


@pytest.fixture(scope="module")
def choose(tmp_path_factory):
    """Runs a default object whose variants only say which they are, and returns that name.

    QEMU has no AVX-512, so the object can also be given made-up answers to `cpuid`.
    """
    folder = tmp_path_factory.mktemp("choice")
    source = """func.func private @rand() -> i32
    func.func @f() { %x = call @rand() : () -> i32 return }"""
    pool_compile(source, folder, "cpu")
    path = folder / "program"
    output_of("clang", ROOT / "test/Inputs/FakeCpu.c", folder / "kernels.o", "-o", path)
    image, functions = bytearray(path.read_bytes()), disassemble(path)
    text = re.search(r"\.text +\w+ +(\w+) (\w+)", output_of("llvm-readelf", "-S", path))

    def patch(address, code):
        offset = address - int(text[1], 16) + int(text[2], 16)
        image[offset : offset + len(code)] = code

    def save(name):
        (folder / name).write_bytes(image)
        (folder / name).chmod(0o755)

    for status, variant in enumerate(VARIANTS, 10):
        # mov $status, %edi; mov $SYS_exit, %eax; syscall
        leave = bytes.fromhex(f"bf{status:02x}000000 b83c000000 0f05")
        patch(functions[f"pool.run.0.{variant}"][0][0], leave)
    save("asks")
    traps = {"cpuid": b"\xcc\x90", "xgetbv": b"\x0f\x0b\x90"}
    for address, instruction in itertools.chain(*functions.values()):
        if instruction in traps:
            patch(address, traps[instruction])
    save("is_told")

    def run(emulator=(), answers=()):
        command = [*emulator, folder / ("is_told" if answers else "asks"), *map(str, answers)]
        status = subprocess.run(command, capture_output=True).returncode
        return dict(enumerate(VARIANTS, 10))[status]

    return run


def test_the_best_variant_is_chosen(choose):
    assert choose([*EMULATORS["x86_64"], "-cpu", "Nehalem"]) == "x86-64"
    assert choose([*EMULATORS["x86_64"], "-cpu", "SandyBridge"]) == "x86-64"
    assert choose([*EMULATORS["x86_64"], "-cpu", "Haswell"]) == "x86-64-v3"
    flags = Path("/proc/cpuinfo").read_text().split()
    assert choose() == VARIANTS[("avx2" in flags) + ("avx512bw" in flags)]


#: The bits that Intel's manual gives. ECX of leaf 1 has all up to F16C.
LEAF_1, OSXSAVE, LZCNT = 2**30 - 1, 1 << 27, 1 << 5
BMI_AND_AVX2 = 1 << 3 | 1 << 5 | 1 << 8
AVX512_F_CD, AVX512_DQ_BW_VL = 1 << 16 | 1 << 28, 1 << 17 | 1 << 30 | 1 << 31
SKYLAKE = BMI_AND_AVX2 | AVX512_F_CD | AVX512_DQ_BW_VL


@pytest.mark.parametrize(
    ("answers", "variant"),
    [
        pytest.param((22, LEAF_1, SKYLAKE, LZCNT, 0xE7), "x86-64-v4", id="AVX-512"),
        pytest.param((22, LEAF_1, SKYLAKE, LZCNT, 0x07), "x86-64-v3", id="no zmm in the OS"),
        pytest.param((22, LEAF_1, SKYLAKE, LZCNT, 0x03), "x86-64", id="no ymm in the OS"),
        pytest.param((22, LEAF_1 - OSXSAVE, SKYLAKE, LZCNT, 0xE7), "x86-64", id="no xgetbv"),
        pytest.param((6, LEAF_1, SKYLAKE, LZCNT, 0xE7), "x86-64", id="no leaf 7"),
        pytest.param((13, LEAF_1, SKYLAKE - AVX512_DQ_BW_VL, LZCNT, 0xE7), "x86-64-v3", id="Phi"),
    ],
)
def test_avx512_is_chosen_where_the_cpu_and_the_system_have_it(answers, variant, choose):
    assert choose(answers=answers) == variant


def elementwise(name, op, source, result, size):
    x, y = f"tensor<{size}x{source}>", f"tensor<{size}x{result}>"
    types = x if op.startswith("math") or "%x," in op else f"{x} to {y}"
    return f"func.func @{name}(%x: {x}) -> {y} {{ %y = {op} %x : {types}\n return %y : {y} }}\n"


def every_use_of(element):
    ops = [("arith.extf", element, wide) for wide in ("f32", "f64")]
    ops += [("arith.truncf", wide, element) for wide in ("f32", "f64")]
    ops += [("arith.sitofp", "i32", element), ("arith.uitofp", "i64", element)]
    ops += [("arith.fptosi", element, "i64"), ("arith.fptoui", element, "i8")]
    ops += [(f"arith.{op} %x,", element, element) for op in ("addf", "divf", "remf")]
    ops += [(f"math.{op}", element, element) for op in ("exp", "sqrt", "roundeven")]
    source = "".join(elementwise(f"e{i}", *op, 3) for i, op in enumerate(ops))
    for op, p in [("max_pool", None), ("avg_pool", None), ("lp_pool", 3.0)]:
        case = Case(op, element, [3, 3], 1, 2, shapes=WINDOW, p=p)
        source += case.source().replace("@f", f"@{op}")
    return source


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
@pytest.mark.parametrize("element", ["f16", "bf16", "f8E4M3FN", "f8E5M2"])
def test_narrow_floats_need_only_the_c_library(element, machine, tmp_path):
    pool_compile(every_use_of(element), tmp_path, "cpu", f"--triple={machine}-linux-gnu")
    link = f"clang --target={machine}-linux-gnu -fuse-ld=lld -shared -nostdlib -Wl,--no-undefined"
    subprocess.run([*link.split(), "kernels.o", "-lc", "-lm"], cwd=tmp_path, check=True)
    exported = output_of("llvm-nm", "--extern-only", "--defined-only", "-j", tmp_path / "kernels.o")
    assert all(name.startswith("pool_") for name in exported.split())


def convert(callers, op, x, source, result, dtype):
    """Converts in an object file, on a CPU without F16C, and in the JIT."""
    text = elementwise("f", op, source, result, x.size)
    like = [np.empty(x.size, dtype)]
    yield run_object("x86_64", callers("x86_64", "Nehalem"), text, [x], like, ["--cpu=x86-64"])[0]
    yield mp.compile(text, isa="sse4.2").f(x)


def assert_same_floats(found, expected):
    with np.errstate(invalid="ignore"):  # Signalling NaNs
        found, expected = found.astype(np.float64), expected.astype(np.float64)
    np.testing.assert_array_equal(found, expected)
    np.testing.assert_array_equal(np.signbit(found), np.signbit(expected))


@pytest.mark.parametrize("wide", ["f32", "f64"])
def test_every_f16_is_extended_exactly(wide, callers):
    x = np.arange(2**16, dtype=np.uint16).view(np.float16)
    for found in convert(callers, "arith.extf", x, "f16", wide, f"float{wide[1:]}"):
        assert_same_floats(found, x)


@pytest.mark.parametrize(("wide", "narrow"), [("f32", "f16"), ("f64", "f16"), ("f64", "bf16")])
def test_truncation_rounds_once_and_ties_to_even(wide, narrow, callers):
    dtype = np.dtype(np.float16 if narrow == "f16" else ml_dtypes.bfloat16)
    infinity = int(np.array(np.inf, dtype).view(np.uint16))
    bits = np.arange(infinity, dtype=np.uint16)
    numbers = bits.view(dtype).astype(f"float{wide[1:]}")
    steps = np.diff(numbers)
    ties = numbers + np.append(steps, steps[-1]) / 2
    limits = np.finfo(numbers.dtype)
    extremes = np.array([limits.smallest_subnormal, limits.max, np.inf, np.nan], numbers.dtype)
    x = np.concatenate([numbers, np.nextafter(ties, 0), ties, np.nextafter(ties, np.inf), extremes])
    rounded = [bits, bits, bits + bits % 2, bits + 1, [0, infinity, infinity, 0x7FFF]]
    expected = np.concatenate(rounded).astype(np.uint16)
    x, expected = np.append(x, -x), np.append(expected, expected | 0x8000)
    for found in convert(callers, "arith.truncf", x, wide, narrow, dtype):
        assert_same_floats(found, expected.view(dtype))
