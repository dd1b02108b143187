"""Quantiles, distinct counts, nth values and lists, against sorting in Python and NumPy."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest

from colonnade import _core
from colonnade._core import Aggregate
from support import data, oracles, plans, tables
from support.data import random_array, read, table_of
from support.oracles import Near, is_missing, key_of

INTERPOLATIONS = ["linear", "lower", "higher", "midpoint", "nearest"]
TYPES = [pa.bool_(), pa.int8(), pa.int64(), pa.uint64(), *data.FLOATS, *data.DECIMALS[::3]]
TYPES += [pa.timestamp("s"), pa.string(), data.DICTIONARIES[1], data.NESTED[4], pa.null()]


def quantile_of(type, values, quantile, interpolation):
    values = sorted(values, key=key_of)
    position = quantile * (len(values) - 1)
    choices = {"lower": math.floor, "higher": math.ceil, "nearest": round}
    if interpolation in choices:
        position = choices[interpolation](position)
    lower, upper = values[math.floor(position)], values[math.ceil(position)]
    part = 0.5 if interpolation == "midpoint" else position % 1
    if pa.types.is_temporal(type):
        return lower + int((upper - lower) * part)
    if lower == upper or position % 1 == 0:
        return lower if pa.types.is_integer(type) and interpolation in choices else Near(lower)
    if not (math.isfinite(lower) and math.isfinite(upper)):
        return Near(lower + upper)
    lower, upper = Fraction(lower), Fraction(upper)
    return Near(lower + (upper - lower) * Fraction(part), max(abs(lower), abs(upper)))


def expected_of(type, values, op, rule, nan_is_null):
    present = [value for value in values if not is_missing(value, nan_is_null)]
    if op == "collect":
        return values
    if op == "nth":
        return values[rule["nth"]] if -len(values) <= rule["nth"] < len(values) else None
    if op == "count_distinct":
        return len({key_of(x, nan_is_null) for x in (values if rule["keep_nulls"] else present)})
    if len(present) < max(1, rule["min_count"], len(values) * rule["keep_nulls"]):
        return None
    if op == "nth_least":
        place = min(max(rule["nth"], -len(present)), len(present) - 1)
        value = sorted(present, key=key_of)[place]
        return Near(value) if isinstance(value, float) else value
    asked = (0.5, "midpoint") if op == "median" else (rule["quantile"], rule["interpolation"])
    return quantile_of(data.value_type(type), present, *asked)


def random_requests(rng, type):
    ops = ["count_distinct", "nth", "collect"]
    if "mean" in oracles.ops_for(type):
        ops += ["median", "quantile", "quantile", "quantile"]
    if data.value_type(type) in data.INTEGERS + data.FLOATS + data.TIMES:
        ops.append("nth_least")
    return [
        (
            op,
            {
                "keep_nulls": rng.random() < 0.25,
                "min_count": rng.choice([0, 0, 3]),
                "quantile": rng.choice([0, 1, 0.5, 0.25, rng.random()]),
                "interpolation": rng.choice(INTERPOLATIONS),
                "nth": rng.choice([0, -1, 2, -5, 2**63 - 1, -(2**63)]),
            },
        )
        for op in ops
    ]


def asked(requests):
    return [(0, Aggregate(op, **rule)) for op, rule in requests]


def answers(type, groups, requests, nan_is_null):
    return [
        [None if g is None else expected_of(type, g, op, rule, nan_is_null) for g in groups]
        for op, rule in requests
    ]


def check(columns, expected):
    for got, wanted in zip(map(read, columns), expected, strict=True):
        if got != wanted:
            assert data.spelled(got) == data.spelled(wanted)


def some_values(rng, type, rows):
    shape = {"nulls": rng.choice([0, 0.2]), "distinct": rng.choice([None, None, 4])}
    return random_array(rng, type, rows, tame=pa.types.is_temporal(type), **shape)


@pytest.mark.sanitize
@pytest.mark.parametrize("type", TYPES, ids=str)
def test_groups(context, rng, type):
    for rows, distinct in (0, 1), (60, 25), (400, 4):
        array, nan_is_null, drop = some_values(rng, type, rows), *rng.choices([False, True], k=2)
        key_type = rng.choice([pa.int8(), pa.int64(), pa.string()])
        keys = random_array(rng, key_type, rows, distinct=distinct, nulls=rng.choice([0, 0.1]))
        groups = {}
        for key, value in zip(data.plain(keys), data.plain(array), strict=True):
            if key is not None or not drop:
                groups.setdefault(key_of(key), []).append(value)
        order = rng.choice(["key", "first_seen"])
        ordered = [groups[key] for key in (sorted(groups) if order == "key" else groups)]
        requests = random_requests(rng, type)
        expected = [*answers(type, ordered, requests, nan_is_null), list(map(len, ordered))]
        inputs = table_of(context, keys), table_of(context, array), [*asked(requests), (0, "size")]
        for _ in plans.each(context, plans.some(rng, 4)):
            options = {"order": order, "drop_null_keys": drop, "nan_is_null": nan_is_null}
            check(_core.groupby(context, *inputs, **options)[1].columns, expected)


@pytest.mark.sanitize
@pytest.mark.parametrize("type", TYPES, ids=str)
def test_lists_and_whole_columns(strained, rng, type):
    sizes = [rng.choice([0, 1, 2, 16, 17, 70, 150]) for _ in range(6)]
    array, nan_is_null = some_values(rng, type, sum(sizes)), rng.random() < 0.5
    values, requests = data.plain(array), random_requests(rng, type)
    offsets = list(itertools.accumulate(sizes, initial=0))
    groups = [values[begin:end] for begin, end in itertools.pairwise(offsets)]
    groups[3] = None
    mask = pa.array([group is None for group in groups])
    lists = pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), array, mask=mask)[1:]
    got = _core.list_reduce(
        strained, _core.column_import(strained, lists), asked(requests), nan_is_null=nan_is_null
    )
    check(got.columns, answers(type, groups[1:], requests, nan_is_null))

    requests = [request for request in requests if request[0] not in ("collect", "nth")]
    scalars = _core.reduce(
        strained, table_of(strained, array), asked(requests), nan_is_null=nan_is_null
    )
    columns = [_core.column_from_scalar(strained, scalar, 1) for scalar in scalars]
    check(columns, answers(type, [values], requests, nan_is_null))


SHAPES = {
    "normal": lambda random, rows: random.normal(size=rows),
    "few": lambda random, rows: random.integers(0, 3, rows) / 7,
    "all bits": lambda random, rows: random.integers(-(2**63), 2**63, rows),
    "nested clusters": lambda random, rows: (
        random.integers(0, 2**62, rows) >> random.integers(0, 63, rows)
    ),
    "one outlier": lambda random, rows: np.r_[2**63 - 1, -(2**63), np.arange(rows - 2)],
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("groups", [1, 30])
def test_long_segments(context, shape, groups):
    random, rows = np.random.default_rng(groups), 200_000
    values, keys = SHAPES[shape](random, rows), random.geometric(0.4, rows) % groups
    requests = [(q, way) for q in (0, 0.3, 0.5, 0.999) for way in ("lower", "higher")]
    aggregates = [(0, Aggregate("quantile", quantile=q, interpolation=way)) for q, way in requests]
    inputs = [table_of(context, pa.array(column)) for column in (keys, values)]
    got = _core.groupby(context, *inputs, [*aggregates, (0, "median")], order="key")[1].columns
    parts = [np.sort(values[keys == key]) for key in np.unique(keys)]
    for (q, way), column in zip(requests, got, strict=False):
        assert read(column) == [np.quantile(part, q, method=way) for part in parts]
    assert read(got[-1]) == pytest.approx([np.median(part) for part in parts], rel=1e-9)


def test_partitioned_folds_keep_their_plan_beside_ordered_aggregates(context):
    keys, values = np.arange(500) * 7919 % 50, np.arange(500.0)
    inputs = [table_of(context, pa.array(column)) for column in (keys, values)]
    plans.force(context, plans.PLANS["partitions-plain"])
    got = _core.groupby(context, *inputs, [(0, "sum"), (0, "collect")], order="key")[1]
    lists = [values[keys == key].tolist() for key in range(50)]
    assert list(map(read, got.columns)) == [list(map(sum, lists)), lists]


@pytest.mark.parametrize("late", [[], [-5, 77]], ids=["early", "late"])
def test_groups_that_are_first_seen_near_the_end(context, late):
    keys = np.r_[np.random.default_rng(0).integers(0, 50, 100_000), late].astype("int64")
    got = _core.groupby(context, table_of(context, pa.array(keys)), None, (), order="first_seen")
    assert read(got[0].column(0)) == list(dict.fromkeys(keys.tolist()))


def test_the_median_of_huge_floats(context):
    for values, median in ([1.5e308, 1.7e308], 1.6e308), ([-1.5e308, 1.5e308], 0.0):
        column = _core.column_import(context, pa.array(values))
        assert _core.column_reduce(context, column, "median").value == pytest.approx(median)


def test_launches_do_not_grow_with_the_columns(context):
    keys = table_of(context, pa.array(np.arange(200) % 7))

    def cost(columns):
        table = table_of(context, *[pa.array(np.arange(200.0) * 1e9)] * columns)
        ops = ["median", "count_distinct", "nth", "collect"]
        requests = [(i, op) for i in range(columns) for op in ops]
        return tables.cost(context, lambda: _core.groupby(context, keys, table, requests))

    assert cost(2) == cost(20)


def test_failed_allocations(context, rng):
    keys = table_of(context, pa.array([i % 5 for i in range(100)]))
    table = table_of(context, random_array(rng, pa.float64(), 100))
    requests = asked(random_requests(rng, pa.float64()))
    rows = plans.survive_allocation_failures(
        context, lambda: _core.groupby(context, keys, table, requests)[1].rows
    )
    assert rows == 5


@pytest.mark.parametrize("quantile", [-0.1, 1.5, math.nan])
def test_a_quantile_outside_0_to_1_is_refused(context, quantile):
    table = table_of(context, pa.array([1.0]))
    with pytest.raises(ValueError, match="from 0 to 1"):
        _core.reduce(context, table, [(0, Aggregate("quantile", quantile=quantile))])
