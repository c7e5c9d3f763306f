"""Kernels suit the host's threads: their stacks, their floating-point modes, and their end."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gpu_devices import LAVAPIPE, pool_compile
from object_runner import MACHINES
from pooling_cases import Case


def run_script(script, *arguments):
    """Runs Python, with this folder's modules at hand, and returns what it printed."""
    command = [sys.executable, "-c", script, *map(str, arguments)]
    result = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def prepare(source, folder, way):
    (folder / "f.mlir").write_text(source)
    if way == "jit":
        return
    pool_compile(source, folder, "cpu", "--cpu=native")
    link = "clang -shared kernels.o -lm -o kernels.so"
    subprocess.run(link.split(), cwd=folder, check=True)


ON_A_SMALL_STACK = """if True:
    import ctypes, pathlib, sys, numpy as np, mlir_pool as mp
    folder, way = pathlib.Path(sys.argv[1]), sys.argv[2]
    x, expected = np.load(folder / "x.npy"), np.load(folder / "y.npy")
    y = np.zeros_like(expected)

    @ctypes.CFUNCTYPE(None, ctypes.c_void_p)
    def work(_):
        if way == "jit":
            mp.compile(folder / "f.mlir").f(x, out=y)
        else:
            assert ctypes.CDLL(folder / "kernels.so").pool_f(x.ctypes, y.ctypes, None) == 0

    libc, attributes, thread = ctypes.CDLL(None), (ctypes.c_long * 16)(), ctypes.c_ulong()
    libc.pthread_attr_init(attributes)
    assert libc.pthread_attr_setstacksize(attributes, ctypes.c_size_t(128 << 10)) == 0
    # No frame reaches past a guard of this size, so each overflow is a crash.
    assert libc.pthread_attr_setguardsize(attributes, ctypes.c_size_t(16 << 20)) == 0
    assert libc.pthread_create(ctypes.byref(thread), attributes, work, None) == 0
    libc.pthread_join(thread, None)
    np.testing.assert_array_equal(y, expected)
"""


def max_pool(kernel, spatial, channels, schedule=""):
    shapes = {"kernel": kernel, "stride": [1, 1], "pad": [0, 0, 0, 0]}
    return Case("max_pool", "f32", spatial, 1, channels, shapes=shapes, schedule=schedule)


def along_channels(strategy, lanes, rows):
    return f"strategy = {strategy}, along = channels, lanes = {lanes}, tile = [{rows}, 0, 0]"


#: Each takes over 200 KiB of scratch memory.
LARGE_SCRATCH = {
    "chosen": max_pool([500, 3], [600, 512], 1),
    "wide": max_pool(
        [255, 255],
        [260, 512],
        1,
        "strategy = rolling, along = columns, lanes = 16, tile = [0, 0, 0], unroll = 8",
    ),
    "separable": max_pool([9, 9], [40, 200], 16, along_channels("separable", 16, 9)),
    "rolling": max_pool([999, 2], [1010, 3], 32, along_channels("rolling", 32, 0)),
}


@pytest.mark.parametrize("way", ["jit", "object"])
@pytest.mark.parametrize("name", LARGE_SCRATCH)
def test_a_kernel_compiles_and_runs_on_a_128_kib_stack(name, way, tmp_path):
    case = LARGE_SCRATCH[name]
    y = x = np.random.default_rng(0).standard_normal(case.shape, np.float32)
    for axis, size in enumerate(case.shapes["kernel"], 1):
        y = np.lib.stride_tricks.sliding_window_view(y, size, axis).max(-1)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", y)
    prepare(case.source(), tmp_path, way)
    run_script(ON_A_SMALL_STACK, tmp_path, way)


def test_the_compiler_does_not_need_its_caller_s_stack():
    run_script("""if True:
    import threading, numpy as np, pytest, mlir_pool as mp
    from concurrent.futures import ThreadPoolExecutor
    depth = 200
    source = "func.func @f(%c: i1, %m: memref<i1>) {" + "scf.if %c {" * depth
    source += "memref.store %c, %m[] : memref<i1>" + "}" * depth + "return }"
    threading.stack_size(128 << 10)
    with ThreadPoolExecutor(1) as thread:
        stored = np.array(False)
        thread.submit(lambda: mp.compile(source).f(True, stored)).result()
        assert stored
        with pytest.raises(mp.CompileError, match="expected"):
            thread.submit(mp.compile, source[:-1]).result()
    """)


def test_no_memory_for_scratch_is_an_error(tmp_path):
    pool_compile(LARGE_SCRATCH["separable"].source(), tmp_path, "cpu", "--cpu=native")
    (tmp_path / "main.c").write_text("""#include "kernels.h"
    #include <stdio.h>
    void *__wrap_malloc(size_t bytes) { return NULL; }
    static float x[40 * 200 * 16], y[32 * 192 * 16];
    int main(void) {
      PoolContext context = {0};
      int status = pool_f(x, y, &context);
      printf("%d: %s", status, context.message);
    }""")
    subprocess.run(["clang", "main.c", "kernels.o", "-Wl,--wrap=malloc"], cwd=tmp_path, check=True)
    printed = subprocess.check_output(tmp_path / "a.out", text=True)
    assert printed == "1: out of memory for scratch rows"


@pytest.mark.parametrize(
    ("triple", "probe"),
    [
        ("x86_64-linux-gnu", r"subq\t\$0x1000, %rsp.*\n.*movq\t\$0x0, \(%rsp\)"),
        ("aarch64-linux-gnu", r"sub\tsp, sp, #0x1, lsl #12.*\n(.*\n){0,2}.*\txzr, \[sp\]"),
        ("x86_64-pc-windows-msvc", "__chkstk"),
    ],
    ids=["x86_64", "aarch64", "windows"],
)
def test_a_frame_of_several_pages_is_probed(triple, probe, tmp_path):
    case = max_pool([9, 9], [40, 200], 4, along_channels("separable", 4, 4))
    pool_compile(case.source(), tmp_path, "cpu", f"--triple={triple}")
    listing = subprocess.check_output(["llvm-objdump", "-dr", tmp_path / "kernels.o"], text=True)
    assert re.search(probe, listing)
    assert "inline-asm" not in listing


IN_OTHER_MODES = """if True:
    import ctypes, pathlib, sys, threading, numpy as np, mlir_pool as mp
    from pool_opt import BUILD
    from test_object_files import Context, ParallelFor
    folder, way = pathlib.Path(sys.argv[1]), sys.argv[2]
    modes = ctypes.CDLL(folder / "modes.so")
    runtime = ctypes.CDLL(BUILD / "lib/libpool_runtime.so")
    generator = np.random.default_rng(0)
    x = generator.standard_normal((1, 512, 512, 1), np.float32)
    x[:, ::2] *= np.float32(1e-39)
    expected = x[:, :, ::2] + x[:, :, 1::2]
    changed = []

    @ParallelFor
    def on_a_new_thread(pool, count, task, captures):
        def work():
            modes.spoil()
            before = modes.get()
            task(0, count, captures)
            changed.append(modes.get() != before)
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()

    def run(pool):
        y = np.zeros_like(expected)
        if way == "jit":
            runtime.poolSetThreadPool(pool, None)
            return function(x, out=y)
        context = ctypes.byref(Context(pool))
        assert ctypes.CDLL(folder / "kernels.so").pool_f(x.ctypes, y.ctypes, context) == 0
        return y

    function = mp.compile(folder / "f.mlir").f
    pools = [ParallelFor(), ParallelFor(("poolRunOnThreads", runtime)), on_a_new_thread]
    # The runtime's workers start, and take their mode, in the first call.
    for set_mode in (modes.spoil, modes.reset):
        set_mode()
        before = modes.get()
        results = [run(pool) for pool in pools for _ in range(3)]
        changed.append(modes.get() != before)
        modes.reset()
        for y in results:
            np.testing.assert_array_equal(y.view(np.int32), expected.view(np.int32))
    assert changed == [False] * 8
"""

#: Rounds up, and flushes subnormals.
MODES = """#include <fenv.h>
#ifdef __x86_64__
#include <xmmintrin.h>
int get(void) { return _mm_getcsr() >> 6 | fegetround() << 16; }
void spoil(void) { fesetround(FE_UPWARD); _mm_setcsr(_mm_getcsr() | 0x8040); }
#else
int get(void) { return __builtin_arm_rsr64("fpcr"); }
void spoil(void) { fesetround(FE_UPWARD); __builtin_arm_wsr64("fpcr", get() | 1 << 24); }
#endif
void reset(void) { fesetenv(FE_DFL_ENV); }
"""
PAIRS = {"kernel": [1, 2], "stride": [1, 2], "pad": [0, 0, 0, 0]}
SUM_OF_PAIRS = Case("avg_pool", "f32", [512, 512], shapes=PAIRS, flags=["divisor 1"]).source()


@pytest.fixture
def modes(tmp_path):
    command = ["clang", "-shared", "-fPIC", "-xc", "-", "-lm", "-o", tmp_path / "modes.so"]
    subprocess.run(command, input=MODES, text=True, check=True)
    return tmp_path / "modes.so"


@pytest.mark.parametrize("way", ["jit", "object"])
def test_no_thread_s_floating_point_mode_reaches_a_kernel(way, modes, tmp_path):
    prepare(SUM_OF_PAIRS, tmp_path, way)
    run_script(IN_OTHER_MODES, tmp_path, way)


def test_an_aarch64_object_sets_and_restores_the_mode(tmp_path):
    pool_compile(SUM_OF_PAIRS, tmp_path, "cpu", "--triple=aarch64-linux-gnu")
    (tmp_path / "main.c").write_text(f"""{MODES}
    #include "kernels.h"
    #include <stdio.h>
    static float x[512 * 512] = {{1, 0x1p-30, 0x1p-140, 0x1p-140}}, y[512 * 256];
    static void runSpoilt(void *pool, int64_t count, void (*task)(int64_t, int64_t, void *),
                          void *captures) {{
      spoil();
      task(0, count, captures);
      reset();
    }}
    int main(void) {{
      PoolContext contexts[] = {{{{NULL}}, {{runSpoilt}}}};
      for (int i = 0; i < 2; ++i) {{
        spoil();
        int before = get(), status = pool_f(x, y, &contexts[i]), kept = get() == before;
        reset();
        printf("%d %d %a %a,", status, kept, y[0], y[1]);
      }}
    }}""")
    link = "clang --target=aarch64-linux-gnu -fuse-ld=lld main.c kernels.o -lm"
    subprocess.run(link.split(), cwd=tmp_path, check=True)
    printed = subprocess.check_output([*MACHINES["aarch64"], tmp_path / "a.out"], text=True)
    assert printed == "0 1 0x1p+0 0x1p-139," * 2


@pytest.mark.parametrize("target", ["cpu", "reference"])
def test_the_mode_reaches_neither_the_compiler_nor_other_ops(target, modes):
    script = """if True:
    import ctypes, sys, numpy as np, mlir_pool as mp
    source = '''!t = tensor<2xf32>
    func.func @f(%x: !t) -> (!t, !t) {
      %c = arith.constant dense<[-100.0, 1.0]> : !t
      %folded = math.exp %c : !t
      %square = arith.mulf %x, %x : !t
      return %folded, %square : !t, !t
    }'''
    modes, x = ctypes.CDLL(sys.argv[1]), np.array([1e-20, 1.1], np.float32)
    modes.spoil()
    before = modes.get()
    folded, square = mp.compile(source, sys.argv[2]).f(x)
    assert modes.get() == before
    modes.reset()
    np.testing.assert_array_equal(folded, np.exp([-100.0, 1.0]).astype(np.float32))
    np.testing.assert_array_equal(square, x * x)
    """
    run_script(script, modes, target)


WITH_BUSY_DAEMONS = """if True:
    import sys, threading, time, numpy as np, mlir_pool as mp
    x, job = np.ones((1, 8, 256, 256), np.float32), sys.argv[1]
    source = open("../../examples/stem.mlir").read()
    started = threading.Semaphore(0)

    def work():
        while True:
            mp.compile(source) if job == "compile" else mp.max_pool(x, 3, target=job)
            started.release()

    class Slow:
        # Keeps Python shutting down for long enough that threads ask for the GIL.
        def __del__(self, sleep=time.sleep, seconds=float(sys.argv[2])):
            sleep(seconds)

    sys.slow = Slow()
    for _ in range(3):
        threading.Thread(target=work, daemon=True).start()
    for _ in range(3):
        started.acquire()
    print("done")
"""


@pytest.mark.parametrize("seconds_to_shut_down", [0, 0.5])
@pytest.mark.parametrize("job", ["cpu", "compile", "reference", LAVAPIPE])
def test_python_exits_while_daemon_threads_work(job, seconds_to_shut_down):
    assert run_script(WITH_BUSY_DAEMONS, job, seconds_to_shut_down) == "done\n"


def test_a_forked_child_does_not_wait_for_the_calls_of_its_parent():
    run_script("""if True:
    import os, signal, sys, threading, warnings, numpy as np, mlir_pool as mp
    warnings.simplefilter("ignore", DeprecationWarning)
    source = '''func.func @f(%flags: memref<2xi32>) {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %started = arith.constant 0 : index
      %released = arith.constant 1 : index
      memref.atomic_rmw addi %one, %flags[%started] : (i32, memref<2xi32>) -> i32
      scf.while : () -> () {
        %flag = memref.atomic_rmw addi %zero, %flags[%released] : (i32, memref<2xi32>) -> i32
        %waits = arith.cmpi eq, %flag, %zero : i32
        scf.condition(%waits)
      } do { scf.yield }
      return
    }'''
    flags = np.zeros(2, np.int32)
    threading.Thread(target=mp.compile(source).f, args=[flags], daemon=True).start()
    while not flags[0]:
        pass
    if os.fork() == 0:
        signal.alarm(60)
        sys.exit(0)
    _, status = os.wait()
    flags[1] = 1
    assert status == 0
    """)
