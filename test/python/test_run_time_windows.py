"""One kernel for every window, and the checks that it makes."""

import itertools

import numpy as np
import pytest

import mlir_pool as mp
from differential import run_guarded
from pooling_cases import Case, assert_agrees, random_case

WINDOW = {"kernel": [2, 2], "stride": [1, 1], "pad": [0, 0, 0, 0], "dilation": [1, 1]}


def most_general(op, element="f32", channels_first=False, **settings):
    case = Case(op, element, [4, 4], 1, 1, channels_first, **settings)
    case.run_time, case.dynamic_dims = {*case.shapes, *case.zero_points}, {0, 1, 2, 3}
    return case


@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize("op", ["max_pool", "avg_pool"])
def test_one_kernel_serves_every_window(op, channels_first):
    flags = ["ceil_mode", "allow_empty_windows"]
    source = most_general(op, "f32", channels_first, shapes=WINDOW, flags=flags).source()
    compiled, reference = (mp.compile(source, target).f for target in ("cpu", "reference"))
    cases = (random_case(seed, op, "f32", dynamic=False) for seed in itertools.count())
    for seed, case in enumerate(itertools.islice((c for c in cases if len(c.spatial) == 2), 150)):
        case.batch, case.channels_first = case.batch or 1, channels_first
        arguments = [*case.arguments(seed), *(WINDOW | case.shapes).values()]
        expected = reference(*arguments)
        for (found,) in run_guarded(compiled, arguments, [expected]):
            assert_agrees(found, expected, summed=1 if op == "avg_pool" else None)


@pytest.mark.parametrize("dynamic_dims", [set(), {0, 1, 2, 3}])
@pytest.mark.parametrize("op", ["max_pool", "avg_pool"])
def test_common_windows_and_their_neighbours(op, dynamic_dims):
    """Each common window has a version of its own, which no other window may reach."""
    case = Case(op, "f32", [9, 22], 2, 12, shapes=WINDOW, flags=["allow_empty_windows"])
    case.run_time, case.dynamic_dims = set(WINDOW), dynamic_dims
    compiled, reference = (mp.compile(case.source(), target).f for target in ("cpu", "reference"))
    for channels, k, s, p in itertools.product(
        [1, 3, 8, 12] if dynamic_dims else [12], (1, 2, 3), (1, 2), (0, 1)
    ):
        case.channels = channels
        common = [[k, k], [s, s], [p] * 4, [1, 1]]
        windows = [common]
        for operand, place in ((0, 0), (1, 1), (2, 0), (2, 3), (3, 1)):
            windows.append([list(values) for values in common])
            windows[-1][operand][place] += 1
        x = case.arguments(seed=2)[0]
        for window in windows:
            assert_agrees(compiled(x, *window), reference(x, *window), case.summed)


@pytest.fixture(scope="module", params=["cpu", "reference"])
def average(request):
    case = most_general("avg_pool", "i16", shapes=WINDOW, zero_points={"input_zp": 0})
    return mp.compile(case.source(), request.param).f


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"stride": [1, 0]},
            r"\[stride\] expected a stride of at least 1 on spatial axis 1, found 0",
        ),
        ({"stride": [-(2**63), 1]}, r"\[stride\]"),
        ({"kernel": [0, 1]}, r"\[kernel\]"),
        ({"dilation": [0, 1]}, r"\[dilation\]"),
        ({"pad": [0, 0, -1, 0]}, r"\[pad\]"),
        ({"pad": [0, 2, 0, 0]}, r"\[empty-window\]"),
        ({"kernel": [5, 1]}, r"\[output-size\] .* extent 5 over a padded input of 4"),
        ({"kernel": [2**63 - 1, 1]}, r"\[overflow\]"),
        ({"kernel": [2**40, 1], "dilation": [2**40, 1]}, r"\[overflow\]"),
        ({"kernel": [2**40] * 2, "pad": [2**39] * 4}, r"\[overflow\] expected the product"),
        ({"kernel": [2**17] * 2, "pad": [2**16] * 4}, r"\[accumulator-overflow\]"),
        ({"zp": 40000}, r"\[zero-point\]"),
        ({"x": np.zeros((1, 0, 4, 1), np.int16)}, r"\[input-size\]"),
        ({"pad": [0, 0]}, "argument 3 of 'f' must be 4xi64, but is 2xi64"),
    ],
)
def test_checks_come_back_as_errors(average, changes, message):
    good = {"x": np.ones((1, 4, 4, 1), np.int16)} | WINDOW | {"zp": 0}
    with pytest.raises(ValueError, match=message):
        average(*(good | changes).values())
    assert average(*good.values()).tolist() == [[[[1]] * 3] * 3]


def test_a_static_result_type_is_checked():
    source = """func.func @f(%x: tensor<?x1xf32>) -> tensor<4x1xf32> {
      %one = pool.const_shape [1] : !pool.shape<1>
      %pad = pool.const_shape [0, 0] : !pool.shape<2>
      %y = pool.max_pool %x, %one, %one, %pad
          : (tensor<?x1xf32>, !pool.shape<1>, !pool.shape<1>, !pool.shape<2>) -> tensor<4x1xf32>
      return %y : tensor<4x1xf32>
    }"""
    with pytest.raises(ValueError, match=r"\[result-shape\] expected size 3 .* found 4"):
        mp.compile(source).f(np.ones((3, 1), np.float32))


def test_a_huge_window_takes_only_the_time_of_its_taps_in_the_input():
    x = np.arange(40, dtype=np.float32).reshape(1, 1, 40)
    assert mp.max_pool(x, 2**47, 2**46, 2**46).tolist() == [[[39]]]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("add", (9, 9)),
        ("sub", (5, -3)),
        ("mul", (14, 18)),
        ("div_floor", (3, 0)),
        ("div_ceil", (4, 1)),
        ("mod", (1, 3)),
        ("min", (2, 3)),
        ("max", (7, 6)),
    ],
)
def test_shape_arithmetic_folded_and_at_run_time(name, expected):
    module = mp.compile(f"""
    !s = !pool.shape<2>
    func.func @f(%a: !s, %b: !s) -> !s {{
      %c = pool.{name}_shape %a, %b : !s
      return %c : !s
    }}
    func.func @folded() -> !s {{
      %a = pool.const_shape [7, 3] : !s
      %b = pool.const_shape [2, 6] : !s
      %c = call @f(%a, %b) : (!s, !s) -> !s
      return %c : !s
    }}""")
    assert module.f((7, 3), (2, 6)) == module.folded() == expected
    with pytest.raises(ValueError, match=r"\[overflow\]"):
        module.f((2**60, 1), (1, 1))
    if name in ("div_floor", "div_ceil", "mod"):
        with pytest.raises(ValueError, match=r"\[shape-division\] .* found 7 and 0"):
            module.f((7, 1), (0, 1))


@pytest.mark.parametrize("lower", [False, True])
def test_same_padding(lower):
    same_pad = mp.compile(f"""!s = !pool.shape<1>
    func.func @f(%n: !s, %k: !s, %s: !s, %d: !s) -> !pool.shape<2> {{
      %pad = pool.same_pad %n, %k, %s dilation %d {"lower" * lower}
          : (!s, !s, !s, !s) -> !pool.shape<2>
      return %pad : !pool.shape<2>
    }}""").f
    for n, k, s, d in itertools.product(range(1, 12), range(1, 6), range(1, 5), range(1, 4)):
        low, high = same_pad([n], [k], [s], [d])
        # The least padding under which a window starts at every `s`th input.
        last_tap = max(range(0, n, s)) + (k - 1) * d
        assert low + high == max(last_tap - (n - 1), 0)
        assert (low - high if lower else high - low) in (0, 1)
