"""Comparisons, logic and nulls."""

import itertools
import math
import operator
from decimal import Decimal

import pyarrow as pa
import pytest

from colonnade import _core
from support import data, plans
from support.data import column_of, random_values, read
from support.oracles import is_missing, key_of

COMPARISONS = {
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}
LOGIC = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}


def pairs_of(left, right):
    rows = len(right) if len(left) == 1 else len(left)
    return [(left[row % len(left)], right[row % len(right)]) for row in range(rows)]


def check_comparisons(context, rng, left_type, left, right_type, right):
    columns = column_of(context, rng, left_type, left), column_of(context, rng, right_type, right)
    pairs = pairs_of(left, right)
    if pa.types.is_temporal(left_type):
        steps = data.nanoseconds(left_type), data.nanoseconds(right_type)
        pairs = [(a and a * steps[0], b and b * steps[1]) for a, b in pairs]
    keys = [(key_of(a), key_of(b)) for a, b in pairs]
    for lenient in (False, True):
        gaps = [is_missing(a, lenient) or is_missing(b, lenient) for a, b in pairs]
        for name, holds in COMPARISONS.items():
            filler = name == "not_equal" if lenient else None
            expected = [filler if gap else holds(*k) for gap, k in zip(gaps, keys, strict=True)]
            got = _core.compare(context, columns[0], name, columns[1], missing_is_false=lenient)
            assert read(got) == expected, (left_type, name, right_type, lenient)


@pytest.mark.parametrize("left_type", data.NUMBERS, ids=str)
def test_numbers_of_any_two_types_compare_exactly(context, rng, left_type):
    left = random_values(rng, left_type, 100, nulls=0.1)
    for right_type in [*data.NUMBERS, pa.decimal128(38, 38), pa.null()]:
        right = random_values(rng, right_type, 100, nulls=0.1)
        # Half the rows hold the nearest value that the other type has.
        column = column_of(context, rng, left_type, left[:50])
        if right_type != pa.null():
            right[:50] = read(_core.cast(context, column, right_type, null_on_error=True))
        check_comparisons(context, rng, left_type, left, right_type, right)


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("left", "right", "order"),
    [
        (pa.array([2**60 + 1]), pa.array([2**60], pa.uint64()), "greater"),
        (pa.array([-1]), pa.array([2**64 - 1], pa.uint64()), "less"),
        (pa.array([2**53 + 1]), pa.array([2.0**53]), "greater"),
        (pa.array([2**63 - 1]), pa.array([2.0**63]), "less"),
        (pa.array([Decimal("0.1")]), pa.array([0.1]), "less"),
        (pa.array([Decimal("0.50")]), pa.array([0.5]), "equal"),
        (pa.array([0.1], pa.float32()), pa.array([0.1]), "greater"),
        (pa.array([-0.0]), pa.array([0]), "equal"),
        (pa.array([math.nan]), pa.array([math.inf]), "greater"),
    ],
)
def test_close_numbers(context, left, right, order):
    left, right = _core.column_import(context, left), _core.column_import(context, right)
    assert read(_core.compare(context, left, order, right)) == [True]


@pytest.mark.parametrize(
    "family",
    [
        [pa.date32(), pa.date64(), pa.timestamp("s"), pa.timestamp("ns")],
        [pa.timestamp("s", "UTC"), pa.timestamp("us", "Asia/Tokyo")],
        [pa.time32("s"), pa.time32("ms"), pa.time64("ns")],
        [pa.duration("s"), pa.duration("ns")],
    ],
    ids=lambda family: str(family[0]),
)
def test_times_compare_across_units(context, rng, family):
    for sides in itertools.product(family, repeat=2):
        instant = data.DAY if not pa.types.is_time(sides[0]) else 10**9
        left, right = (
            [instant // data.nanoseconds(type), *random_values(rng, type, 40)] for type in sides
        )
        check_comparisons(context, rng, sides[0], left, sides[1], right)


@pytest.mark.parametrize("type", [pa.int16(), *data.TEXTS, *data.DICTIONARIES], ids=str)
def test_columns_compare_with_columns_and_single_values(strained, rng, type):
    other = data.value_type(type)
    for rows in (0, 33, 300):
        left = random_values(rng, type, rows, distinct=8)
        check_comparisons(strained, rng, type, left, type, rng.sample(left, rows))
        for single in (left[:1] or [None], [None]):
            check_comparisons(strained, rng, type, left, other, single)
            check_comparisons(strained, rng, other, single, type, left)


def three_valued(op, a, b):
    """Null unless every value that a null could stand for gives the same answer."""
    choices = [[False, True] if value is None else [value] for value in (a, b)]
    outcomes = set(itertools.starmap(op, itertools.product(*choices)))
    return outcomes.pop() if len(outcomes) == 1 else None


@pytest.mark.parametrize("rows", [*data.EDGE_ROWS, pytest.param(700, marks=pytest.mark.sanitize)])
def test_logic(strained, rng, rows):
    for type, nulls in [(pa.bool_(), 0), (pa.bool_(), 0.3), (pa.null(), 1)]:
        left = random_values(rng, type, rows, nulls)
        column = column_of(strained, rng, type, left)
        negated = [None if value is None else not value for value in left]
        assert read(_core.logic(strained, column, "not")) == negated
        for right in (random_values(rng, pa.bool_(), rows, nulls), [True], [False], [None]):
            other = column_of(strained, rng, pa.bool_(), right)
            for name, op in LOGIC.items():
                expected = [three_valued(op, a, b) for a, b in pairs_of(left, right)]
                assert read(_core.logic(strained, column, name, other)) == expected
                assert read(_core.logic(strained, other, name, column)) == expected


def check_nulls(context, rng, type, rows):
    values = random_values(rng, type, rows, nulls=rng.choice([0, 0.3, 0.3, 1]), distinct=10)
    column = column_of(context, rng, type, values)
    for nan_is_null in (False, True):
        missing = [is_missing(value, nan_is_null) for value in values]
        assert read(_core.is_null(context, column, nan_is_null=nan_is_null)) == missing
        for fill in (random_values(rng, type, rows), random_values(rng, type, 1, nulls=0), [None]):
            filler = column_of(context, rng, type, fill)
            got = _core.fill_null(context, column, filler, nan_is_null=nan_is_null)
            expected = [b if is_missing(a, nan_is_null) else a for a, b in pairs_of(values, fill)]
            assert got.type == column.type
            assert list(map(key_of, read(got))) == list(map(key_of, expected))


@pytest.mark.parametrize("type", data.ALL_TYPES, ids=str)
def test_nulls_are_found_and_filled(context, rng, type):
    for _ in plans.each(context, plans.STRAINS):
        check_nulls(context, rng, type, rng.choice(data.EDGE_ROWS))
        check_nulls(context, rng, type, 130)


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "type", [pa.bool_(), pa.float32(), pa.string(), data.DICTIONARIES[1]], ids=str
)
def test_nulls_over_several_blocks(context, rng, type):
    check_nulls(context, rng, type, 600)
    values = random_values(rng, type, 600)
    check_comparisons(context, rng, type, values, type, random_values(rng, type, 1, nulls=0))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (pa.int32(), pa.string()),
        (pa.int64(), pa.timestamp("s")),
        (pa.duration("s"), pa.timestamp("s")),
        (pa.timestamp("s", "UTC"), pa.timestamp("s")),
        (pa.list_(pa.int8()), pa.list_(pa.string())),
    ],
    ids=str,
)
def test_unrelated_types_do_not_compare(context, left, right):
    left, right = (_core.column_import(context, pa.nulls(2, type)) for type in (left, right))
    with pytest.raises(TypeError, match="cannot compare"):
        _core.compare(context, left, "equal", right)


def test_bad_operands(context):
    def column(*values):
        return _core.column_import(context, pa.array(values))

    with pytest.raises(ValueError, match="2 and 3"):
        _core.compare(context, column(1, 2), "less", column(1, 2, 3))
    with pytest.raises(TypeError, match="int64"):
        _core.logic(context, column(True), "and", column(1))
    with pytest.raises(ValueError, match="NULL"):
        _core.logic(context, column(True), "and")
    with pytest.raises(TypeError, match="type"):
        _core.fill_null(context, column(1, None), column(1.5))
    with pytest.raises(ValueError, match="1 and 2"):
        _core.fill_null(context, column(1), column(1, 2))


def test_failed_allocations(context, rng):
    words = column_of(context, rng, data.DICTIONARIES[0], ["a", None, "b"] * 9)
    word = column_of(context, rng, data.DICTIONARIES[0], ["b"])
    filled = plans.survive_allocation_failures(
        context, lambda: _core.fill_null(context, words, word)
    )
    assert read(filled) == ["a", "b", "b"] * 9
    equal = plans.survive_allocation_failures(
        context, lambda: _core.compare(context, words, "equal", word, missing_is_false=True)
    )
    assert read(equal) == [False, False, True] * 9
