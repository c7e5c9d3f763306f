"""The matcher, on the spellings in generics/ and on seeded random disguises."""

import random
import re
from pathlib import Path

import pytest

import mlir_pool as mp
from linalg_runner import assert_same_meaning
from pool_opt import pool_opt
from test_linalg import NAMES, make_function


def read_cases(name):
    cases = (Path(__file__).parent / "generics" / name).read_text().split("// -----")
    return [pytest.param(case, id=re.search(r"@(\w+)", case)[1]) for case in cases]


def check_case(source, *forms):
    shapes = [(2, 7, 6, 3), (3, 2), (2, 3, 3, 3)] if "?" in source else None
    assert_same_meaning(source, *forms, shapes=shapes, finite="cf.assert" in source)


@pytest.mark.parametrize("source", read_cases("named.mlir"))
def test_cases_that_get_a_name(source):
    named = pool_opt(source, "--pool-specialize-linalg").stdout
    assert set(re.findall(r"linalg\.(pooling|generic|transpose|copy)", named)) == {"pooling"}
    check_case(source, named)


@pytest.mark.parametrize("source", read_cases("pooling.mlir"))
def test_cases_that_reach_the_fast_code(source):
    converted = pool_opt(source, "--linalg-to-pool").stdout
    assert "pool.reduce_window" in converted
    assert '"reduction"' not in converted
    check_case(source, converted, pool_opt(source, "--pool-specialize-linalg").stdout)


@pytest.mark.parametrize("source", read_cases("other.mlir"))
def test_look_alikes(source):
    result = pool_opt(source, "--pool-specialize-linalg=remarks", "--linalg-to-pool=remarks")
    assert not re.search(r"linalg\.pooling|pool\.reduce_window", result.stdout)
    assert re.search(r"remark: not named: \w.*remark: not a pooling: \w", result.stderr, re.S)
    if "Compile this one only" in source:
        assert list(mp.compile(source)) == ["negative_dilation"]
    else:
        check_case(source)


@pytest.mark.parametrize("kind", ["tensor", "memref"])
@pytest.mark.parametrize("name", NAMES)
def test_named_ops_survive_generalizing(name, kind):
    for seed in range(4):
        source, _, _ = make_function(name, random.Random(f"{name} {seed}"), kind, None)
        back = pool_opt(source, "--linalg-generalize-named-ops", "--pool-specialize-linalg")
        assert back.stdout == pool_opt(source).stdout


def select(compare, predicate, order, choice):
    return f"%p = arith.{compare} {predicate}, {order} : T\n%v = arith.select %p, {choice} : T"


def draw_body(draw, is_float):
    """Returns the lines that make %v of %acc and %tap, and whether they are a pooling."""
    pair = ["%acc, %tap", "%tap, %acc"]
    if draw.random() < 0.5:
        floats = ["addf", "maximumf", "minimumf", "maxnumf", "minnumf", "mulf", "subf"]
        op = draw.choice(
            floats if is_float else ["addi", "maxsi", "minsi", "maxui", "minui", "xori"]
        )
        return f"%v = arith.{op} {draw.choice(pair)} : T", op not in ("mulf", "subf", "xori")
    order, choice = draw.choice(pair), draw.choice(pair)
    if not is_float:
        predicate = draw.choice(["sgt", "sle", "uge", "ult", "ne"])
        return select("cmpi", predicate, order, choice), predicate != "ne"
    predicate = draw.choice("ou") + draw.choice(["gt", "ge", "lt", "le"])
    # A body that takes the tap whenever either is NaN forgets all that came before.
    keeps_on_nan = (predicate[0] == "u") == choice.startswith("%acc")
    return select("cmpf", predicate, order, choice), keeps_on_nan


def draw_generic(draw):
    """Returns a function, its argument shapes, and whether it must be recognised."""
    source, result, cast = draw.choice(
        [("f32", "f32", None)] * 4
        + [("i32", "i32", None), ("i8", "i8", None), ("f16", "f32", "extf")]
        + [("i8", "i32", "extsi"), ("i8", "i32", "extui"), ("i8", "f32", "uitofp")]
    )
    body, is_pooling = draw_body(draw, result == "f32")
    loops, indices, input_shape, outputs, windows = {}, [], [], [], []
    rank = draw.randint(1, 4)
    pooled = draw.sample(range(rank), draw.randint(1, min(rank, 3)))
    for dim in range(rank):
        terms, reach = [], 1
        roles = ["o"] if dim not in pooled else draw.choice([["o", "k"]] * 5 + [["k"]])
        for role in roles:
            name, size = (
                f"{role}{dim}",
                draw.randint(1, 19 if role == "o" and dim == rank - 1 else 3),
            )
            factor = draw.choice([1, 1, 2, 3]) if dim in pooled else 1
            loops[name] = size
            (outputs if role == "o" else windows).append(name)
            terms.append(draw.choice([f"{name} * {factor}", f"{factor} * {name}"]))
            reach += (size - 1) * factor
        offset = draw.choice([0] * 7 + [2]) if len(roles) == 2 else 0
        draw.shuffle(terms)
        indices.append(" + ".join(terms + [str(offset)] * bool(offset)))
        input_shape.append(reach + offset + (draw.randint(0, 1) if len(roles) == 2 else 0))

    if draw.random() < 0.08:  # A near miss: each tap counts twice, or the windows move together.
        loops["extra"] = 2
        windows.append("extra")
        if draw.random() < 0.5:
            indices[pooled[0]] += " + extra"
            input_shape[pooled[0]] += 1
        is_pooling = False
    order = draw.sample(list(loops), len(loops))
    if "cmpf" in body and [k for k in order if k in windows] != windows:
        is_pooling = False
    for names in (windows, outputs):
        if draw.random() < 0.3:
            draw.shuffle(names)

    kind, is_dynamic = draw.choice(["tensor", "tensor", "memref"]), draw.random() < 0.25
    shapes = [input_shape, [loops[k] for k in windows], [loops[o] for o in outputs]]
    operands = [
        (
            name,
            f"{kind}<{''.join('?x' if is_dynamic else f'{n}x' for n in shape)}{element}>",
            element,
        )
        for name, shape, element in zip("xwy", shapes, [source, "i16", result], strict=True)
    ]
    maps = [
        f"affine_map<({', '.join(order)}) -> ({', '.join(m)})>" for m in (indices, windows, outputs)
    ]
    signature = ", ".join(f"%{name}: {type_}" for name, type_, _ in operands)
    if draw.random() < 0.3:
        operands[:2], maps[:2] = operands[1::-1], maps[1::-1]
    (a, a_type, a_element), (b, b_type, b_element), (_, y, _) = operands
    iterators = ", ".join('"parallel"' if loop in outputs else '"reduction"' for loop in order)
    tap = f"%tap = arith.{cast} %in_x : {source} to {result}" if cast else ""
    body = body.replace(": T", f": {result}").replace("%tap", "%tap" if cast else "%in_x")
    generic = f"""linalg.generic {{indexing_maps = [{", ".join(maps)}],
      iterator_types = [{iterators}]}}
      ins(%{a}, %{b} : {a_type}, {b_type}) outs(%y : {y}) {{
      ^bb0(%in_{a}: {a_element}, %in_{b}: {b_element}, %acc: {result}):
        {tap}
        {body}
        linalg.yield %v : {result}
      }}"""
    if kind == "memref":
        return f"func.func @f({signature}) {{ {generic} return }}", shapes, is_pooling
    return (
        f"func.func @f({signature}) -> {y} {{ %r = {generic} -> {y} return %r : {y} }}",
        shapes,
        is_pooling,
    )


@pytest.mark.parametrize("seed", range(120))
def test_disguises_and_near_misses(seed):
    source, shapes, is_pooling = draw_generic(random.Random(seed))
    print(source)
    assert ("pool.reduce_window" in pool_opt(source, "--linalg-to-pool").stdout) == is_pooling
    named = pool_opt(source, "--pool-specialize-linalg").stdout
    assert is_pooling or "linalg.pooling" not in named
    assert_same_meaning(source, *[named] * ("linalg.pooling" in named), shapes=shapes)


def test_a_strided_consumer_is_converted_once():
    assert_same_meaning("""!y = tensor<1x4x1xf32>
    func.func @f(%x: tensor<1x5x1xf32>, %w: tensor<2xf32>, %init: !y) -> !y {
      %y = linalg.pooling_nwc_sum ins(%x, %w : tensor<1x5x1xf32>, tensor<2xf32>)
          outs(%init : !y) -> !y
      %ones = arith.constant dense<1.0> : tensor<1x8x1xf32>
      %z = linalg.generic {
          indexing_maps = [affine_map<(n, w, c) -> (n, 2 * w, c)>,
                           affine_map<(n, w, c) -> (n, w, c)>],
          iterator_types = ["parallel", "parallel", "parallel"]}
          ins(%ones : tensor<1x8x1xf32>) outs(%y : !y) {
      ^bb0(%one: f32, %old: f32):
        %new = arith.addf %old, %one : f32
        linalg.yield %new : f32
      } -> !y
      return %z : !y
    }""")


def test_an_output_that_views_the_input_stays_as_loops():
    view = "memref<1x40x1xi32, strided<[42, 1, 1], offset: 2>>"
    assert_same_meaning(
        f"""func.func @f(%x: memref<1x42x1xi32>, %w: memref<2xi32>) {{
      %y = memref.subview %x[0, 2, 0] [1, 40, 1] [1, 1, 1] : memref<1x42x1xi32> to {view}
      linalg.pooling_nwc_sum ins(%x, %w : memref<1x42x1xi32>, memref<2xi32>) outs(%y : {view})
      return
    }}""",
        is_sum=False,
    )
