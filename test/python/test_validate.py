"""`--pool-validate` at each limit of each level, and on each row of TOSA's type table."""

import re

import pytest

from pool_opt import pool_opt
from pooling_cases import Case

ALL = "specification_version=1.1.draft profiles=pro_int,pro_fp"
LEVELS = {"8k": (8192, 31), "none": (2**31 - 1, 63)}
WINDOWED = ["max_pool", "avg_pool", "lp_pool"]


def validate(cases, options):
    """The violations of each case, which gets a line of its own in one module."""
    sources = [
        case.source().replace("@f", f"@f{i}").replace("\n", " ") for i, case in enumerate(cases)
    ]
    result = pool_opt("\n".join(sources), f"--pool-validate={options}", check=False)
    violations = [[] for _ in cases]
    for line, text in re.findall(r"^<stdin>:(\d+):\d+: error: '.*?' op (.*)", result.stderr, re.M):
        violations[int(line) - 1].append(text)
    assert result.returncode == any(violations), result.stderr
    return violations


def level_failures(cases, level):
    found = validate(cases, f"{ALL} level={level}")
    return [
        [text.split("check: ")[1] for text in texts if "level check" in text] for texts in found
    ]


def unit_window(op, element="f32", rank=2, **settings):
    shapes = {"kernel": [1] * rank, "stride": [1] * rank, "pad": [0] * 2 * rank}
    return Case(
        op, element, [1] * rank, shapes=shapes, p=2 if op == "lp_pool" else None, **settings
    )


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("op", WINDOWED)
def test_window_limits(op, rank, level):
    limit = LEVELS[level][0]
    cases, expected = [], []
    for name, rule in [("kernel", "MAX_KERNEL"), ("stride", "MAX_STRIDE"), ("pad", "MAX_KERNEL")]:
        per_axis = 2 if name == "pad" else 1
        for position in range(rank * per_axis):
            for value in (limit, limit + 1):
                case = unit_window(op, rank=rank, flags=["allow_empty_windows"])
                case.dynamic_dims = set(range(rank + 2))
                case.shapes[name][position] = value
                cases.append(case)
                message = f"{name} <= {rule} ({limit}), got {value} on spatial axis "
                expected.append([message + str(position // per_axis)] * (value > limit))
    assert level_failures(cases, level) == expected


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("op", ["max_pool_to_size", "avg_pool_to_size"])
def test_bins_count_as_windows(op, rank, level):
    limit = LEVELS[level][0]
    cases, expected = [], []
    for axis in range(rank):
        for value in (limit, limit + 1):
            case = Case(op, "f32", [1] * rank, shapes={"size": [1] * rank})
            case.spatial[axis], case.shapes["size"][axis] = 2 * value, 2
            cases.append(case)
            rules = ["kernel <= MAX_KERNEL", "stride <= MAX_STRIDE"] * (value > limit)
            expected.append([f"{r} ({limit}), got {value} on spatial axis {axis}" for r in rules])
    assert level_failures(cases, level) == expected


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("op", [*WINDOWED, "max_pool_to_size", "avg_pool_to_size", "max_unpool"])
def test_size_limit(op, level):
    """One-byte elements reach the limit exactly. The indices of an unpool take 8 bytes."""
    limit = 2 ** LEVELS[level][1] - 1
    most = limit // 8 if op == "max_unpool" else limit
    cases = []
    for batch, channels in [(most, 1), ((most + 1) // 2, 2)]:
        case = unit_window(op, "f8E5M2", batch=batch, channels=channels)
        if op not in WINDOWED:
            case.shapes = {"size": [1, 1]}
        cases.append(case)
    rule = f"tensor size (in bytes) <= (1 << MAX_LOG2_SIZE) - 1 ({limit}), got {limit + 1}"
    roles = ["operand"] if op == "max_unpool" else ["operand", "result"]
    assert level_failures(cases, level) == [[], [f"{role} {rule}" for role in roles]]


@pytest.mark.parametrize("op", ["max_pool", "avg_pool"])
@pytest.mark.parametrize(
    ("element", "accumulators", "kind", "need"),
    [
        ("i8", ["i32"], "profile", "pro_int"),
        ("i16", ["i32"], "extension", "int16"),
        ("f16", ["f16", "f32"], "profile", "pro_fp"),
        ("f32", ["f32"], "profile", "pro_fp"),
        ("bf16", ["f32"], "extension", "bf16"),
        ("f8E4M3FN", ["f16"], "extension", "fp8e4m3"),
        ("f8E5M2", ["f16"], "extension", "fp8e5m2"),
    ],
)
def test_type_table(op, element, accumulators, kind, need):
    flags = [[]] + [[f"acc_type {type_}"] for type_ in accumulators if op == "avg_pool"]
    cases = [unit_window(op, element, flags=flag) for flag in flags]
    version = "specification_version=1.1.draft"
    profile = "pro_int" if element[0] == "i" else "pro_fp"
    extension = f"extensions={need}" * (kind == "extension")
    assert validate(cases, f"{version} profiles={profile} {extension}") == [[]] * len(cases)
    message = f"[tosa-profile] requires the profile {profile} for {element}, which the target lacks"
    other = "pro_fp" if profile == "pro_int" else "pro_int"
    assert validate(cases, f"{version} profiles={other} {extension}") == [[message]] * len(cases)

    everything = "profiles=pro_int,pro_fp extensions=int16,bf16,fp8e4m3,fp8e5m2"
    all_others = everything.replace(f"{need},", "").replace(f",{need}", "")
    message = f"[tosa-{kind}] requires the {kind} {need} for {element}, which the target lacks"
    assert validate(cases, f"{version} {all_others}") == [[message]] * len(cases)


@pytest.mark.parametrize(
    ("case", "feature"),
    [
        *((unit_window("max_pool", t), f"pooling of {t}") for t in ("f64", "ui8", "i32")),
        *((unit_window("max_pool", rank=rank), f"{rank}-D pooling") for rank in (1, 3)),
        (unit_window("max_pool", batch=None), "pooling without a batch axis"),
        (unit_window("max_pool", channels_first=True), "channels_first"),
        (unit_window("max_pool", indices=True), "indices"),
        (unit_window("max_pool", flags=["ceil_mode"]), "ceil_mode"),
        (unit_window("avg_pool", flags=["count_include_pad"]), "count_include_pad"),
        (unit_window("avg_pool", flags=["divisor 2"]), "divisor"),
        (unit_window("avg_pool", flags=["acc_type f64"]), "f64 accumulator for f32"),
        (unit_window("lp_pool"), "such op"),
        (Case("avg_pool_to_size", "f32", [2, 2], shapes={"size": [1, 1]}), "such op"),
    ],
)
def test_what_tosa_lacks(case, feature):
    assert validate([case], ALL) == [[f"[tosa-feature] TOSA has no {feature}"]]


@pytest.mark.parametrize("name", ["kernel", "stride", "pad", "input_zp", "output_zp"])
def test_operands_are_constants_without_the_dynamic_extension(name):
    case = unit_window(
        "avg_pool", "i8", zero_points={"input_zp": 3, "output_zp": 4}, run_time={name}
    )
    [[violation]] = validate([case], ALL)
    position = [*case.shapes, *case.zero_points].index(name) + 1
    assert violation.startswith(f"[tosa-constant] expected operand {position} ")
    assert validate([case], f"{ALL} extensions=dynamic") == [[]]
