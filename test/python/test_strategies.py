"""The paths of the strategies that small random cases do not reach."""

import itertools
import re

import numpy as np
import pytest

import mlir_pool as mp
from cpu_schedules import chosen_schedules, vector_code
from differential import check_case, host_isas, run_guarded
from pooling_cases import Case


def window(kernel, stride, pad):
    return {"kernel": kernel, "stride": stride, "pad": pad}


@pytest.mark.parametrize("op", ["max_pool", "avg_pool"])
@pytest.mark.parametrize("is_run_time", [False, True])
@pytest.mark.parametrize(
    ("spatial", "shapes"),
    [
        ([70, 9], window([31, 3], [1, 1], [15, 15, 1, 1])),
        ([75, 30], window([45, 21], [2, 3], [44, 0, 0, 20])),
        ([190, 3], window([141, 2], [1, 1], [3, 70, 0, 0])),
        ([3, 40, 5], window([2, 14, 2], [1, 1, 2], [1, 0, 0, 0, 0, 0])),
    ],
)
@pytest.mark.parametrize("tile", ["", ", tile = [19, 4, 0]"])
def test_blocked_windows_that_span_several_blocks(op, is_run_time, spatial, shapes, tile):
    case = Case(op, "f32", spatial, 1, 5, shapes=shapes, schedule=f"strategy = blocked{tile}")
    case.run_time = set(shapes) if is_run_time else set()
    # Only the blocked strategy takes its scratch memory from the heap.
    assert "out of memory for scratch rows" in vector_code(case.source())
    check_case(case, seed=2)


@pytest.mark.parametrize(("op", "element"), [("max_pool", "i8"), ("avg_pool", "f32")])
@pytest.mark.parametrize("is_run_time", [False, True])
@pytest.mark.parametrize(
    ("length", "shapes"),
    [
        (90, window([9], [2], [8, 3])),
        (1500, window([1100], [1], [70, 5])),
        (17000, window([16500], [1], [0, 0])),
    ],
)
def test_blocked_windows_on_a_single_axis(length, shapes, is_run_time, op, element):
    case = Case(op, element, [length], 1, 3, shapes=shapes, schedule="strategy = blocked")
    case.run_time = set(shapes) if is_run_time else set()
    check_case(case, seed=2)


@pytest.mark.parametrize(("element", "indices"), [("f32", False), ("i8", True)])
@pytest.mark.parametrize(
    ("schedule", "channels", "dynamic_dims"),
    [("reduce, lanes = 96", 24, set()), ("direct, along = channels, lanes = 112", 177, {3})],
)
def test_long_masks_are_cut_into_powers_of_two(schedule, channels, dynamic_dims, element, indices):
    case = Case("max_pool_to_size", element, [5, 37], 1, channels, shapes={"size": [2, 8]})
    case.indices, case.dynamic_dims, case.schedule = indices, dynamic_dims, f"strategy = {schedule}"
    if "avx512" in host_isas():
        masks = re.findall(r"maskedload .*vector<(\d+)xi1>", vector_code(case.source(), "avx512"))
        assert max(map(int, masks)) == 64
    check_case(case, seed=2)


@pytest.mark.parametrize(("op", "element"), [("max_pool", "f32"), ("lp_pool", "f64")])
@pytest.mark.parametrize("channels", [1, 24, 100])
@pytest.mark.parametrize("kernel", [300, 10_000])
def test_a_long_window_shares_work_on_a_dynamic_length(kernel, channels, op, element):
    shapes = window([kernel], [1], [kernel // 2] * 2)
    case = Case(op, element, [20_000], 1, channels, shapes=shapes, dynamic_dims={0, 1})
    case.p = 1.5 if op == "lp_pool" else None
    assert not re.search("direct|reduce", str(chosen_schedules(case.source())))


def has_ring(case):
    """Whether the kernel stores to its stack at a loop counter modulo a constant."""
    index_arithmetic = r"(?:.*arith\.(?:constant|muli|addi) .*\n)+"
    ring = rf"arith\.remui %arg\d+, %c.*\n{index_arithmetic}.*vector\.store \S+ %alloca"
    return re.search(ring, vector_code(case.source())) is not None


def test_rolling_with_its_history_in_registers():
    case = Case("max_pool", "f32", [70, 150], 1, 1, True, window([3, 3], [1, 1], [1, 1, 1, 1]))
    case.schedule = "strategy = rolling, along = columns, unroll = 3"
    assert not has_ring(case)
    check_case(case, seed=2)


@pytest.mark.parametrize("op", ["max_pool", "avg_pool"])
@pytest.mark.parametrize("dynamic_dims", [set(), {0, 1, 2, 3}])
@pytest.mark.parametrize(
    "shapes",
    [
        window([37, 3], [1, 1], [18, 18, 1, 1]),
        window([30, 41], [3, 1], [0, 29, 20, 20]),
        window([11, 5], [4, 2], [5, 5, 2, 2]) | {"dilation": [6, 3]},
    ],
)
def test_rolling_with_its_history_in_a_ring(op, dynamic_dims, shapes):
    case = Case(op, "f32", [70, 150], 1, 1, True, shapes, dynamic_dims=dynamic_dims)
    case.schedule = "strategy = rolling, along = columns, unroll = 3"
    assert has_ring(case)
    check_case(case, seed=2)


@pytest.mark.parametrize("isa", host_isas())
@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.parametrize(("element", "channels"), [("f32", 3), ("f32", 7), ("ui8", 3), ("f16", 6)])
def test_few_channels_lie_along_the_columns(element, channels, stride, isa):
    shapes = window([3, 3], [stride] * 2, [1, 1, 1, 1])
    case = Case("avg_pool", element, [9, 77], 1, channels, shapes=shapes)
    case.schedule = "strategy = rolling, along = columns"
    assert "vector.shuffle" in vector_code(case.source(), isa)
    check_case(case, seed=2, isa=isa)


def is_streamed(case, element, isa):
    """Whether the kernel has a non-temporal store of a vector of `element`."""
    store = rf"nontemporal = true.*, vector<\d+x{element}>"
    return re.search(store, vector_code(case.source(), isa)) is not None


@pytest.mark.parametrize("isa", host_isas())
@pytest.mark.parametrize(
    ("channels", "channels_first", "schedule"),
    [(16, False, ""), (5, False, "strategy = direct, along = columns, lanes = 40"), (4, True, "")],
)
def test_indices_that_stream_past_the_cache(channels, channels_first, schedule, isa):
    """Guard pages put the arrays on a cache line's start in one run, and may not in the other."""
    shapes = window([2, 2], [1, 1], [0, 0, 0, 0])
    case = Case("max_pool", "f32", [2**14 // channels, 41], 1, channels, channels_first, shapes)
    case.indices, case.schedule = True, schedule
    assert is_streamed(case, "i64", isa)
    check_case(case, seed=2, isa=isa)


@pytest.mark.parametrize("misalignment", [0, 1])
def test_an_output_that_streams_past_the_cache(misalignment):
    """A named instruction set has fixed cache sizes, and each vector here is a cache line."""
    isa = host_isas()[-1]
    case = Case("max_pool", "i32", [2**20 + 1], 1, 16, shapes=window([2], [1], [0, 0]))
    case.schedule = "strategy = direct, along = channels, lanes = 16"
    assert is_streamed(case, "i32", isa)
    x = np.arange(2**24 + 16, dtype=np.int32).reshape(1, -1, 16)
    memory = np.empty(2**24 + 64, np.int32)
    first = -memory.ctypes.data % 64 // 4 + misalignment
    out = memory[first : first + 2**24].reshape(1, -1, 16)
    assert np.array_equal(mp.compile(case.source(), isa=isa).f(x, out=out), x[:, 1:])


@pytest.mark.parametrize(("op", "element"), [("max_pool", "ui8"), ("avg_pool", "f32")])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(
    ("spatial", "shapes"),
    [
        ([3000], window([96], [1], [50, 0])),
        ([9000], window([4001], [3], [0, 4000])),
        ([4, 700], window([2, 130], [1, 7], [1, 0, 9, 9]) | {"dilation": [1, 2]}),
    ],
)
def test_separable_scans_of_long_windows(spatial, shapes, channels, op, element):
    case = Case(op, element, spatial, 1, channels, shapes=shapes)
    case.schedule = "strategy = separable, along = columns"
    check_case(case, seed=2)


@pytest.mark.parametrize(
    ("op", "element"), [("max_pool_to_size", "f32"), ("avg_pool_to_size", "ui8")]
)
@pytest.mark.parametrize(("channels", "dynamic_dims"), [(1, set()), (3, set()), (5, {1, 2, 3})])
@pytest.mark.parametrize("size", [[5, 44], [19, 150], [2, 3]])
def test_separable_picks_uneven_bins(size, channels, dynamic_dims, op, element):
    case = Case(op, element, [13, 101], 2, channels, shapes={"size": size})
    case.dynamic_dims, case.schedule = dynamic_dims, "strategy = separable, along = columns"
    check_case(case, seed=2)


@pytest.mark.parametrize("indices", [False, True])
@pytest.mark.parametrize("channels", [2, 3, 7])
def test_reduce_keeps_few_channels_apart(channels, indices):
    case = Case("max_pool_to_size", "f32", [9, 131], 2, channels, shapes={"size": [1, 2]})
    case.indices, case.schedule = indices, "strategy = reduce"
    check_case(case, seed=1)


@pytest.mark.parametrize("isa", host_isas())
@pytest.mark.parametrize(("dtype", "element"), [(np.float32, "f32"), (np.float64, "f64")])
@pytest.mark.parametrize("p", [0.5, 1.5, 2.7])
def test_the_norm_of_one_tap_is_its_magnitude(p, dtype, element, isa):
    """That takes a power and its inverse, over all magnitudes for which the first is normal."""
    reach = np.log2(np.finfo(dtype).max) / max(p, 1) - 3
    x = np.append(-(2 ** np.linspace(-reach, reach, 4001)), [0, np.inf, np.nan]).astype(dtype)
    case = Case("lp_pool", element, [x.size], 1, 1, True, window([1], [1], [0, 0]), p=p)
    found = mp.compile(case.source(), isa=isa).f(x.reshape(case.shape)).ravel()
    # The exponents are rounded to the type, and that error grows with the logarithm.
    np.testing.assert_allclose(found, abs(x), rtol=2 * reach * np.finfo(dtype).eps)


@pytest.mark.parametrize("channels", [1, 2, 3, 20])
@pytest.mark.parametrize("size", [[1, 1], [1, 2], [3, 2], [6, 12], [3, 6], [2, 4], [12, 24]])
def test_each_copy_that_the_run_time_picks_among(channels, size, most_general_bins):
    compiled, reference = most_general_bins
    x = np.random.default_rng(0).standard_normal((2, 6, 12, channels), np.float32)
    expected = reference(x, size)
    for found in run_guarded(compiled, [x, size], expected):
        np.testing.assert_equal(found, expected)


@pytest.fixture(scope="module")
def most_general_bins():
    case = Case("max_pool_to_size", "f32", [1, 1], shapes={"size": [1, 1]}, indices=True)
    case.run_time, case.dynamic_dims = {"size"}, {0, 1, 2, 3}
    assert len(chosen_schedules(case.source())) > 4
    return [mp.compile(case.source(), target).f for target in ("cpu", "reference")]


@pytest.mark.parametrize(
    ("strategy", "changes", "message"),
    [
        ("separable", {"kernel": [10**6], "pad": [10**6 - 1, 0]}, "too wide for the scratch"),
        ("blocked", {"dilation": [2]}, "takes no dilation"),
    ],
)
def test_a_run_time_window_that_a_forced_strategy_cannot_take(strategy, changes, message):
    shapes = window([2], [1], [0, 0]) | {"dilation": [1]}
    case = Case("max_pool", "f32", [9], shapes=shapes, run_time=set(shapes))
    x = np.arange(9, dtype=np.float32).reshape(case.shape)
    unforced = mp.compile(case.source()).f
    case.schedule = f"strategy = {strategy}"
    with pytest.raises(ValueError, match=message):
        mp.compile(case.source()).f(x, *(shapes | changes).values())
    assert unforced(x, *(shapes | changes).values()).max() == 8


def divide_as_tosa(sums, count):
    shift = (count - 1).bit_length()
    return (sums * ((2**30 + 1 << shift) // count) + 2 ** (29 + shift)) >> 30 + shift


@pytest.mark.parametrize("count", [1, 2, 3, 6, 9, 49, 128, 129, 1000, 1023, 1024, 1025])
@pytest.mark.parametrize("run_time", [set(), {"kernel"}])
def test_an_integer_average_rounds_the_sums_next_to_every_half(count, run_time):
    """Sums of up to 1024 bytes are divided in f32, which is least exact for the greatest."""
    steps = itertools.product(range(-255, 1), (-1, 0, 1))
    sums = np.clip([mean * count + count // 2 + step for mean, step in steps], -255 * count, 0)
    x = (sums[:, None] + np.arange(count)) // count + 127
    case = Case("avg_pool", "i8", [count], len(sums), 1, True, window([count], [1], [0, 0]))
    case.zero_points, case.run_time = {"input_zp": 127, "output_zp": 127}, run_time
    arguments = [x.astype(np.int8).reshape(case.shape)] + [[count]] * len(run_time)
    found = mp.compile(case.source()).f(*arguments).ravel()
    np.testing.assert_array_equal(found, divide_as_tosa(sums, count) + 127)


@pytest.mark.parametrize("run_time", [set(), {"kernel", "stride", "pad"}])
def test_taps_that_meet_the_input_in_no_column_take_no_time(run_time):
    shapes = window([2**40], [2**35], [2**40 - 1, 2**40 - 1])
    case = Case("max_pool", "f32", [9], 1, 1, True, shapes, run_time=run_time)
    case.schedule = "strategy = direct, along = columns"
    x = np.arange(9, dtype=np.float32).reshape(case.shape)
    found = mp.compile(case.source()).f(x, *(shapes[name] for name in shapes if run_time))
    assert found.ravel().tolist() == [0] + [8] * 32


def test_an_epilogue_that_reads_the_output_runs_once_for_each_element():
    module = mp.compile("""func.func @f(%x: memref<4x100xf32>, %y: memref<4x100xf32>) {
      pool.reduce_window <addf> ins(%x : memref<4x100xf32>) outs(%y : memref<4x100xf32>)
          dims [0] window [2] strides [1] dilations [1] pads [0, 1]
          epilogue {
      ^bb0(%sum: f32, %taps: index):
        %row = pool.position 0
        %column = pool.position 1
        %old = memref.load %y[%row, %column] : memref<4x100xf32>
        %new = arith.addf %sum, %old : f32
        pool.yield %new : f32
      }
      return
    }""")
    y = np.full((4, 100), 10, np.float32)
    module.f(np.ones_like(y), y)
    np.testing.assert_array_equal(y, np.broadcast_to([[12], [12], [12], [11]], y.shape))
