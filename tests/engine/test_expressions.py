"""Fused expressions, against Python's own exact arithmetic."""

import math
import operator
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import types

from colonnade import _core
from colonnade._core import Expression as E
from support import data, plans
from support.data import column_of, random_values, read
from support.oracles import key_of
from support.tables import check_null_counts, cost

EXACT_TYPES = [*data.INTEGERS, *data.DECIMALS, pa.decimal128(15, 2)]


def cut(x, y):
    return math.trunc(Fraction(x) / y)


ARITHMETIC = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "floor_divide": operator.floordiv,
    "modulo": operator.mod,
    "quotient": cut,
    "remainder": lambda x, y: x - cut(x, y) * y,
}
ROUNDINGS = {
    "floor": math.floor,
    "ceil": math.ceil,
    "truncate": math.trunc,
    "round": lambda x: math.floor(abs(x) + Fraction(1, 2)) * (1 if x > 0 else -1),
    "round_even": round,
}


def rows_of(context, rows):
    return _core.table_create(context, [_core.sequence(context, 0, 1, rows)])


def evaluate(context, rows, expression):
    return _core.evaluate_column(context, rows_of(context, rows), expression)


def values(context, *items, type=None):
    return _core.column_import(context, pa.array(items, type))


def exact(value):
    return None if value is None else Fraction(value)


def attempt(function, *operands):
    try:
        return None if None in operands else function(*operands)
    except ZeroDivisionError:
        return None


def check_exact(context, expression, expected):
    """Rows that the result's type cannot hold are null under `try`, and otherwise an error."""
    got = evaluate(context, len(expected), E("try", expression))
    type = got.type.to_arrow()
    assert _core.expression_type(context, None, expression) == got.type
    low, high = (Fraction(data.from_stored(type, end)) for end in data.stored_range(type))
    failed = [x is not None and not low <= x <= high for x in expected]
    kept = [None if bad else x for x, bad in zip(expected, failed, strict=True)]
    assert list(map(exact, data.plain(got.to_arrow()))) == kept
    assert got.null_count == kept.count(None)
    if any(failed):
        with pytest.raises(OverflowError, match=f"row {failed.index(True)}\\b"):
            evaluate(context, len(expected), expression)
    else:
        evaluate(context, len(expected), expression)


@pytest.mark.parametrize("left_type", EXACT_TYPES, ids=str)
def test_exact_arithmetic(context, rng, left_type):
    for right_type in rng.sample(EXACT_TYPES, 6):
        left, right = (random_values(rng, each, 70, 0.1) for each in (left_type, right_type))
        columns = (
            column_of(context, rng, left_type, left),
            column_of(context, rng, right_type, right),
        )
        for name, function in ARITHMETIC.items():
            expected = [
                attempt(function, exact(x), exact(y)) for x, y in zip(left, right, strict=True)
            ]
            check_exact(context, E(name, *columns), expected)
            y = rng.choice(right)
            expected = [attempt(function, exact(x), exact(y)) for x in left]
            check_exact(context, E(name, columns[0], pa.scalar(y, right_type)), expected)


@pytest.mark.sanitize
@pytest.mark.parametrize("type", EXACT_TYPES, ids=str)
def test_exact_rounding_and_signs(context, rng, type):
    items = random_values(rng, type, 130)
    column = column_of(context, rng, type, items)
    unary = {"negate": operator.neg, "abs": abs, "sign": lambda x: (x > 0) - (x < 0)}
    for name, function in unary.items():
        check_exact(context, E(name, column), [attempt(function, exact(x)) for x in items])
    for name, function in ROUNDINGS.items():
        digits = rng.choice([-3, -1, 0, 1])
        step = Fraction(10) ** -digits
        expected = [x and function(exact(x) / step) * step for x in items]
        check_exact(context, E(name, column, digits=digits), expected)


@pytest.mark.parametrize("type", data.INTEGERS, ids=str)
def test_bits_and_powers(context, rng, type):
    left, right = (random_values(rng, type, 90) for _ in range(2))
    counts = [rng.choice([0, 1, 2, 3, 7, 31, 63, 64, 65, 100]) for _ in left]
    x, y, n = (column_of(context, rng, type, each) for each in (left, right, counts))
    for name, function, column, others in [
        ("and", operator.and_, y, right),
        ("or", operator.or_, y, right),
        ("xor", operator.xor, y, right),
        ("shift_left", operator.lshift, n, counts),
        ("shift_right", operator.rshift, n, counts),
        ("power", operator.pow, n, counts),
    ]:
        expected = [attempt(function, *pair) for pair in zip(left, others, strict=True)]
        check_exact(context, E(name, x, column), expected)
    check_exact(
        context, E("not", x), [attempt(sum(data.stored_range(type)).__sub__, v) for v in left]
    )
    for name in ("power", "shift_left", "shift_right"):
        with pytest.raises(OverflowError):
            evaluate(context, 1, E(name, 2, -1))


def test_result_types(context):
    price = pa.decimal128(15, 2)
    for op, left, right, expected in [
        ("add", pa.int8(), pa.uint8(), pa.int16()),
        ("add", pa.int64(), pa.uint64(), pa.int64()),
        ("add", pa.int16(), pa.float32(), pa.float32()),
        ("add", pa.int32(), pa.float32(), pa.float64()),
        ("add", pa.null(), pa.uint8(), pa.uint8()),
        ("divide", pa.int8(), pa.int8(), pa.float64()),
        ("add", price, price, pa.decimal128(16, 2)),
        ("multiply", price, price, pa.decimal128(31, 4)),
        ("multiply", pa.decimal32(9, 2), pa.decimal32(4, 1), pa.decimal64(14, 3)),
        ("divide", price, price, pa.float64()),
        ("add", pa.date32(), pa.int32(), pa.date32()),
        ("add", pa.date32(), pa.duration("ms"), pa.timestamp("ms")),
        ("add", pa.duration("ns"), pa.timestamp("s", "UTC"), pa.timestamp("ns", "UTC")),
        ("subtract", pa.date32(), pa.date32(), pa.duration("s")),
        ("coalesce", pa.timestamp("s"), pa.timestamp("us"), pa.timestamp("us")),
    ]:
        columns = [_core.column_import(context, pa.nulls(3, each)) for each in (left, right)]
        assert evaluate(context, 3, E(op, *columns)).type.to_arrow() == expected


@pytest.mark.sanitize
@pytest.mark.parametrize("type", data.FLOATS, ids=str)
def test_floats_follow_numpy(strained, rng, type):
    sides = [random_values(rng, type, 300, nulls=0) for _ in range(2)]
    columns = [column_of(strained, rng, type, side) for side in sides]
    arrays = [np.array(side, type.to_pandas_dtype()) for side in sides]
    renamed = {"negate": "negative", "truncate": "trunc", "round_even": "rint"}
    renamed |= {"modulo": "remainder", "remainder": "fmod"}
    same = "add subtract multiply divide modulo remainder copysign negate abs sign floor ceil"
    same += " truncate round_even sqrt"
    close = "floor_divide power atan2 hypot cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan"
    close += " asin acos atan sinh cosh tanh asinh acosh atanh"
    for name in f"{same} {close}".split():
        function = getattr(np, renamed.get(name, name))
        with np.errstate(all="ignore"):
            expected = function(*arrays[: function.nin])
        got = evaluate(strained, 300, E(name, *columns[: function.nin])).to_arrow()
        assert got.type == type
        if name in same.split():
            assert data.spelled(got.to_pylist()) == data.spelled(expected.tolist()), name
        else:
            limits = np.finfo(expected.dtype)
            np.testing.assert_allclose(got, expected, 8 * limits.eps, limits.tiny, err_msg=name)


def test_floats_round(context):
    column = values(context, 0.5, 1.5, -2.5, 0.49999999999999994, 1234.567, 1e308)
    assert read(evaluate(context, 6, E("round", column))) == [1, 2, -3, 0, 1235, 1e308]
    assert read(evaluate(context, 6, E("round_even", column, digits=2)))[4:] == [1234.57, 1e308]
    assert read(evaluate(context, 6, E("floor", column, digits=-2)))[:5] == [0, 0, -100, 0, 1200]


def test_times_across_units(context, rng):
    points = [pa.date32(), pa.date64(), pa.timestamp("s"), pa.timestamp("ns")]
    spans = [pa.duration(unit) for unit in ("s", "us", "ns")]
    cases = [("subtract", a, b) for a in points for b in points]
    cases += [(op, a, b) for op in ("add", "subtract") for a in points + spans for b in spans]
    cases += [("modulo", a, b) for a in spans for b in spans]
    cases += [("add", pa.time32("s"), each) for each in spans]
    for op, *kinds in cases:
        sides = [random_values(rng, each, 40) for each in kinds]
        pairs = list(zip(kinds, sides, strict=True))
        expression = E(op, *(column_of(context, rng, *pair) for pair in pairs))
        step = data.nanoseconds(_core.expression_type(context, None, expression).to_arrow())
        steps = [[x and x * data.nanoseconds(of) // step for x in side] for of, side in pairs]
        check_exact(
            context, expression, [attempt(ARITHMETIC[op], *x) for x in zip(*steps, strict=True)]
        )


def test_durations_and_numbers(context):
    span = values(context, 7, -7, None, type=pa.duration("s"))
    half = pa.scalar(2000, pa.duration("ms"))
    for expression, expected in [
        (E("multiply", 3, span), [21, -21, None]),
        (E("multiply", span, 0.5), [3, -3, None]),
        (E("multiply", span, math.nan), [None] * 3),
        (E("divide", span, 2), [3, -3, None]),
        (E("divide", span, 0.0), [None] * 3),
        (E("divide", span, half), [3.5, -3.5, None]),
        (E("floor_divide", span, half), [3, -4, None]),
        (E("abs", span), [7, 7, None]),
    ]:
        assert read(evaluate(context, 3, expression)) == expected


@pytest.mark.parametrize("type", data.NUMBERS, ids=str)
def test_comparing_with_any_literal(context, rng, type):
    items = random_values(rng, type, 70, nulls=0)
    column = column_of(context, rng, type, items)
    tests = {"equal": operator.eq, "less": operator.lt, "less_equal": operator.le}
    tests |= {"not_equal": operator.ne, "greater": operator.gt, "greater_equal": operator.ge}
    for of in data.NUMBERS * 2:
        value = data.random_value(rng, of, 0, tame=rng.random() < 0.5)
        expressions = [E(name, pa.scalar(value, of), column) for name in tests]
        got = _core.evaluate(context, rows_of(context, 70), expressions).columns
        for holds, result in zip(tests.values(), got, strict=True):
            assert read(result) == [holds(key_of(value), key_of(x)) for x in items], (of, value)


@pytest.mark.sanitize
@pytest.mark.parametrize("type", data.ALL_TYPES, ids=str)
def test_choices_of_any_type(strained, rng, type):
    rows = rng.choice([0, 1, 65, 129, 600 if type in data.FLAT else 33])
    sides = [random_values(rng, type, rows, distinct=6) for _ in range(3)]
    tests = random_values(rng, pa.bool_(), rows)
    x, y, z = (column_of(strained, rng, type, side) for side in sides)
    mask = column_of(strained, rng, pa.bool_(), tests)
    one = random_values(rng, type, 1, nulls=0)

    def first(*items):
        return next((item for item in items if item is not None), None)

    def least(*items):
        return min((item for item in items if item is not None), key=key_of, default=None)

    def greatest(*items):
        return max((item for item in items if item is not None), key=key_of, default=None)

    def less(a, b):
        return attempt(lambda a, b: key_of(a) < key_of(b), a, b)

    cases = [
        (E("if_else", mask, x, E("coalesce", y, z)), lambda t, a, b, c: a if t else first(b, c)),
        (E("if_else", mask, None, x), lambda t, a, b, c: None if t else a),
        (E("coalesce", x, column_of(strained, rng, type, one)), lambda t, a, b, c: first(a, *one)),
        (E("least", E("least", x, y), z), lambda t, a, b, c: least(a, b, c)),
        (E("greatest", x, y), lambda t, a, b, c: greatest(a, b)),
        (E("less", E("coalesce", x, y), z), lambda t, a, b, c: less(first(a, b), c)),
        (E("is_null", E("if_else", mask, x, y)), lambda t, a, b, c: (a if t else b) is None),
    ]
    got = _core.evaluate(strained, rows_of(strained, rows), [case for case, _ in cases]).columns
    for (_, oracle), column in zip(cases, got, strict=True):
        expected = [oracle(*row) for row in zip(tests, *sides, strict=True)]
        assert list(map(key_of, read(column))) == list(map(key_of, expected))
        check_null_counts(column)
    assert types.is_dictionary(got[0].type.to_arrow()) == types.is_dictionary(type)


@pytest.mark.sanitize
def test_strings_and_dictionaries_with_literals(strained, rng):
    items = rng.choices(["AIR", "AIR\0", "a much ", "RAIL", "", "a much longer word", None], k=200)
    for type in (pa.large_string(), data.DICTIONARIES[0]):
        column = column_of(strained, rng, type, items)
        chosen = E("if_else", E("equal", column, "AIR"), "sky", E("coalesce", column, "?"))
        expected = [{"AIR": "sky", None: "?"}.get(x, x) for x in items]
        assert read(evaluate(strained, 200, chosen)) == expected
        assert read(evaluate(strained, 200, E("less", chosen, "b"))) == [x < "b" for x in expected]
        for word in ("a much longer word", "a much ", ""):
            other = E("not_equal", word, column, missing_is_false=True)
            assert read(evaluate(strained, 200, other)) == [x != word for x in items]


@pytest.mark.sanitize
def test_an_error_counts_only_if_it_reaches_the_result(context):
    x = values(context, 1, 2**62, None)
    small, large = E("less", x, 10), E("multiply", x, 4)
    text = values(context, "12", "twelve", "3")
    number = E("cast", text, type="int8")
    printed = E("cast", large, type="string")
    for expression, expected in [
        (E("if_else", small, large, 0), [4, 0, 0]),
        (E("coalesce", x, large), [1, 2**62, None]),
        (E("and", E("greater", large, 0), small), [True, False, None]),
        (E("or", E("not", small), E("greater", large, 9)), [False, True, None]),
        (E("if_else", small, number, -1), [12, -1, -1]),
        (E("if_else", small, printed, text), ["4", "twelve", "3"]),
        (E("try", printed), ["4", None, None]),
    ]:
        assert read(evaluate(context, 3, expression)) == expected
    for expression in [E("is_null", large), E("coalesce", large, 0), E("least", large, 0), printed]:
        with pytest.raises(OverflowError, match="row 1 "):
            evaluate(context, 3, expression)
    with pytest.raises(ValueError, match='row 1: "twelve"'):
        evaluate(context, 3, number)


def test_text_that_does_not_parse_is_named_at_any_depth(context):
    def number(*texts):
        return E("cast", values(context, *texts), type="int8")

    x = values(context, 1, 2**62)
    good, bad, unused = number("1", "2"), number("1", "two"), number("1", "unused")
    small, large = E("less", x, 10), E("multiply", x, 4)
    chosen = E("cast", E("if_else", small, "1", "two"), type="float64")
    for expression in [
        E("add", bad, 1),
        E("greater", E("add", E("add", good, good), E("add", bad, good)), 0),
        E("if_else", small, unused, bad),
        E("add", E("try", unused), bad),
        E("cast", E("cast", bad, type="string"), type="int64"),
        chosen,
        E("least", good, E("greatest", bad, good)),
        E("not", E("cast", values(context, "true", "two"), type="bool")),
        E("if_else", E("less", bad, 5), "few", "many"),
    ]:
        with pytest.raises(ValueError, match='row 1: "two" does not parse'):
            evaluate(context, 2, expression)
    for expression, message in [
        (E("add", number("1", "300"), 1), '"300" does not fit int8'),
        (E("if_else", small, bad, large), "row 1 of"),
        (E("cast", E("cast", large, type="string"), type="int64"), "row 1 of"),
    ]:
        with pytest.raises(OverflowError, match=message):
            evaluate(context, 2, expression)


def test_random_trees(strained, rng):
    rows = 530
    inputs = [random_values(rng, pa.int64(), rows, 0.1, tame=True) for _ in range(3)]
    table = data.table_of(strained, *(data.array_of(rng, pa.int64(), each) for each in inputs))

    def grow(depth):
        if not depth or rng.random() < 0.1:
            i = rng.randrange(4)
            return (E("column", column=i), inputs[i]) if i < 3 else (3, [3] * rows)
        (x, xs), (y, ys) = grow(depth - 1), grow(rng.randrange(depth))
        if rng.random() < 0.5:
            x, xs, y, ys = y, ys, x, xs
        op = rng.choice(["add", "subtract", "modulo", "quotient", "if_else"])
        if op != "if_else":
            return E(op, x, y), [attempt(ARITHMETIC[op], *p) for p in zip(xs, ys, strict=True)]
        z, zs = grow(depth - 1)
        picked = [b if a and a > 0 else c for a, b, c in zip(xs, ys, zs, strict=True)]
        return E(op, E("greater", x, 0), y, z), picked

    trees = [grow(5) for _ in range(6)]
    got = _core.evaluate(strained, table, [tree for tree, _ in trees])
    assert [read(column) for column in got.columns] == [expected for _, expected in trees]


def test_cost_does_not_grow_with_the_expressions(context):
    table = data.table_of(context, pa.array([1, None, 3]), pa.array(["a", None, "b"]))
    number, text = E("column", column=0), E("column", column=1)

    def cost_of(expressions):
        return cost(context, lambda: _core.evaluate(context, table, expressions))

    assert cost_of([E("add", number, i) for i in range(2000)]) == (1, 1)
    mixed = [E("coalesce", text, "x"), E("cast", number, type="string"), E("less", text, "b")]
    assert cost_of(mixed * 50) == cost_of(mixed)
    copies = context.counters().copies
    cost_of([E("and", E("equal", text, "a"), E("less", number, Decimal("1.5")))])
    assert context.counters().copies == copies


def test_limits(context):
    deep = E("literal", 0)
    for _ in range(999):
        deep = E("add", 1, deep)
    assert read(evaluate(context, 1, deep)) == [999]
    with pytest.raises(NotImplementedError, match="1000 levels"):
        E("abs", deep)
    shared = E("values", values(context, Decimal(1), type=pa.decimal128(38, 0)))
    for _ in range(12):
        shared = E("add", shared, shared)
    assert read(evaluate(context, 1, shared)) == [4096]
    with pytest.raises(NotImplementedError, match="10000 nodes"):
        E("add", shared, shared)


def test_bad_expressions(context):
    for expression, error in [
        (E("column", column=1), IndexError),
        (E("add", "a", 1), TypeError),
        (E("and", 1.5, 1), TypeError),
        (E("if_else", 1, 2, 3), TypeError),
        (E("coalesce", "a", 1), TypeError),
        (E("add", *[pa.scalar(0, pa.timestamp("s"))] * 2), TypeError),
        (E("abs", values(context, 1, 2)), ValueError),
        (E("abs", _core.Scalar(300, "int8")), OverflowError),
    ]:
        with pytest.raises(error):
            evaluate(context, 3, expression)


def test_failed_allocations(context):
    lists, price = values(context, [1], [2], None), values(context, *map(Decimal, "123"))
    table = rows_of(context, 3)
    text = E(
        "if_else", E("less", lists, values(context, [2])), E("cast", price, type="string"), "-"
    )
    expressions = [text, E("multiply", price, price)] * 20
    got = plans.survive_allocation_failures(
        context, lambda: _core.evaluate(context, table, expressions)
    )
    assert [read(column) for column in got.columns[-2:]] == [["1", "-", "-"], [1, 4, 9]]
