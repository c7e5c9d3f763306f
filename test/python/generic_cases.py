"""Seeded random generics: poolings written in unusual ways, and ops that are almost poolings."""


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

    # An extra loop makes it no pooling: each tap counts twice, or two loops share one dimension.
    if draw.random() < 0.08:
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
