"""Window functions and aggregates across rows, against plain Python."""

import itertools
import math
import operator
from functools import partial

import numpy as np
import pyarrow as pa
import pytest

from colonnade import _core
from colonnade._core import Aggregate, Window
from support import data, oracles, plans, tables
from support.data import random_array, read, table_of
from support.oracles import is_missing, key_of

SLIDING_TYPES = [pa.bool_(), pa.int8(), pa.int64(), pa.uint64(), *data.FLOATS, data.DECIMALS[3]]
SLIDING_TYPES += [pa.duration("ms"), pa.string(), data.DICTIONARIES[1], pa.null()]


def random_keys(context, rng, rows):
    """The keys or None, the options, and the rows of each group."""
    options = {"nan_is_null": rng.random() < 0.5, "drop_null_keys": rng.random() < 0.5}
    if rng.random() < 0.4:
        return None, options, [list(range(rows))]
    type = rng.choice([pa.int8(), pa.int64(), pa.string()])
    keys = random_array(rng, type, rows, distinct=rng.choice([1, 3, 40]), nulls=0.1)
    groups = {}
    for row, key in enumerate(data.plain(keys)):
        if key is not None or not options["drop_null_keys"]:
            groups.setdefault(key, []).append(row)
    return table_of(context, keys), options, list(groups.values())


def windows_of(groups, rows, length, lead):
    windows = [None] * rows
    for group in groups:
        for place, row in enumerate(group):
            windows[row] = group[max(0, place + lead + 1 - length) : max(0, place + lead + 1)]
    return windows


@pytest.mark.sanitize
@pytest.mark.parametrize("type", SLIDING_TYPES, ids=str)
def test_rolling_and_cumulative_aggregates(context, rng, type):
    ops = [op for op in oracles.ops_for(type) if not op.startswith("arg")]
    for op in ops:
        rows = rng.choice([0, 1, 8, 9, 33, 100])
        array = random_array(rng, type, rows, nulls=rng.choice([0, 0.2]), tame=True)
        keys, options, groups = random_keys(context, rng, rows)
        kind = rng.choice(["rolling", "rolling", "cumulative"])
        length = rng.choice([0, 1, 2, 8, 9, 16, 17, 30, 2**63 - 1]) if kind == "rolling" else rows
        lead = rng.choice([0, -1, 3, -20, 11, 200]) if kind == "rolling" and not keys else 0
        windows = windows_of(groups, rows, length, lead)
        if kind == "cumulative" and op != "size":
            reads = op not in ("first", "last")
            rule = oracles.random_options(rng) | ({} if reads else {"keep_nulls": False})
            own = zip(windows, data.plain(array), strict=True)
            windows = [None if is_missing(x, options["nan_is_null"]) else w for w, x in own]
        else:
            rule = oracles.random_options(rng)
        cells = data.plain(array)
        request = [(0, Window(kind, Aggregate(op, **rule), rows=length, lead=lead))]
        values = table_of(context, array)
        try:
            expected = [
                None
                if window is None
                else oracles.aggregate(
                    op, type, [(i, cells[i]) for i in window], options["nan_is_null"], **rule
                )
                for window in windows
            ]
        except OverflowError:
            with pytest.raises(OverflowError):
                _core.window(context, keys, values, request, **options)
            continue
        for _ in plans.each(context, plans.STRAINS):
            got = read(_core.window(context, keys, values, request, **options).column(0))
            if got != expected:
                assert list(map(key_of, got)) == list(map(key_of, expected)), (op, kind, length)


@pytest.mark.parametrize("length", [3, 9, 24, 25, 73, 600, 5000, 70_000])
@pytest.mark.parametrize("lead", [0, -5, 301])
def test_long_columns_use_every_level(context, length, lead):
    values = np.random.default_rng(length).integers(-1000, 1000, 50_000)
    totals, ends = np.r_[0, values.cumsum()], np.arange(len(values)) + lead + 1
    expected = totals[ends.clip(0, len(values))] - totals[(ends - length).clip(0, len(values))]
    window = Window("rolling", Aggregate("sum", or_identity=True), rows=length, lead=lead)
    got = _core.window(context, None, table_of(context, pa.array(values)), [(0, window)])
    np.testing.assert_array_equal(got.column(0).to_arrow(), expected)


@pytest.mark.sanitize
@pytest.mark.parametrize("type", [pa.int64(), pa.int16(), pa.float64(), pa.duration("s")], ids=str)
def test_cumulative_aggregates_over_many_stretches(context, rng, type):
    rows = 3501
    array = random_array(rng, type, rows, nulls=0.1, tame=True)
    keys, options, groups = random_keys(context, rng, rows)
    values, table = data.plain(array), table_of(context, array)
    steps = {"sum": operator.add, "min": partial(min, key=key_of), "max": partial(max, key=key_of)}
    for op, step in steps.items():
        expected = [None] * rows
        for group in groups:
            present = [row for row in group if not is_missing(values[row], options["nan_is_null"])]
            totals = itertools.accumulate((values[row] for row in present), step)
            for row, total in zip(present, totals, strict=True):
                expected[row] = total
        got = _core.window(context, keys, table, [(0, Window("cumulative", op))], **options)
        assert list(map(key_of, read(got.column(0)))) == list(map(key_of, expected))


def test_a_running_sum_that_leaves_int64_is_an_error(context):
    table = table_of(context, pa.array([2**62, *[0] * 2000, 2**62, -(2**62)]))
    with pytest.raises(OverflowError, match="sum of column 0"):
        _core.window(context, None, table, [(0, Window("cumulative"))])


def test_groups_that_span_levels(strained):
    random = np.random.default_rng(1)
    keys, values = random.geometric(0.3, 20_000), random.integers(-99, 99, 20_000)
    requests = [(0, Window("cumulative")), (0, Window("rolling", rows=700))]
    got = _core.window(
        strained, table_of(strained, pa.array(keys)), table_of(strained, pa.array(values)), requests
    )
    running, rolling = (column.to_arrow().to_numpy() for column in got.columns)
    for key in np.unique(keys):
        totals = values[keys == key].cumsum()
        np.testing.assert_array_equal(running[keys == key], totals)
        before = np.r_[np.zeros(700, int), totals][: len(totals)]
        np.testing.assert_array_equal(rolling[keys == key], totals - before)


@pytest.mark.parametrize("length", [3, 40])
def test_a_value_that_has_left_the_window_leaves_no_error(context, length):
    values = table_of(context, pa.array([1e300, *[1e9 + 0.5] * 99]))
    requests = [(0, Window("rolling", op, rows=length)) for op in ("mean", "var")]
    means, variances = map(read, _core.window(context, None, values, requests).columns)
    assert set(means[length:]) == {1e9 + 0.5}
    assert set(variances[length:]) == {0.0}


def test_finite_floats(context):
    values = table_of(context, pa.array([1, None, 2**62, 2**62]), pa.array([1, math.inf, 2, 3.0]))
    window = Window("rolling", rows=2, finite_floats=True)
    got = _core.window(context, None, values, [(0, window), (1, window)])
    assert list(map(read, got.columns)) == [[1.0, 1.0, 2.0**62, 2.0**63], [1.0, 1.0, 2.0, 5.0]]


@pytest.mark.sanitize
@pytest.mark.parametrize("type", [*SLIDING_TYPES[::2], pa.float64(), data.NESTED[4]], ids=str)
def test_shifts_fills_and_row_counts(strained, rng, type):
    for rows in rng.sample([0, 1, 64, 65, 200, 900], 3):
        array = random_array(rng, type, rows, nulls=rng.choice([0, 0.3, 0.99]))
        keys, options, groups = random_keys(strained, rng, rows)
        values, nan_is_null = data.plain(array), options["nan_is_null"]
        step, limit = rng.choice([0, 1, -1, 7, -70, -(2**63)]), rng.choice([-1, -1, 0, 1, 70])
        expected = [[None] * rows for _ in range(5)]
        for group in groups:
            for place, row in enumerate(group):
                if 0 <= place - step < len(group):
                    expected[0][row] = values[group[place - step]]
                expected[3][row], expected[4][row] = place, len(group) - 1 - place
            for filled, walk in (expected[1], group), (expected[2], group[::-1]):
                latest = None
                for place, row in enumerate(walk):
                    latest = latest if is_missing(values[row], nan_is_null) else place
                    if latest is not None and (limit < 0 or place - latest <= limit):
                        filled[row] = values[walk[latest]]
        functions = [Window("shift", rows=step)]
        functions += [Window(op, rows=limit) for op in ("fill_forward", "fill_backward")]
        functions += [Window("rows_before"), Window("rows_after")]
        got = _core.window(
            strained, keys, table_of(strained, array), [(0, f) for f in functions], **options
        )
        tables.check_table(got, expected)
        twice = table_of(strained, array, array)
        got = _core.window(strained, keys, twice, [(0, functions[0]), (1, functions[0])], **options)
        tables.check_table(got, expected[:1] * 2)


@pytest.mark.sanitize
def test_transform(planned, rng):
    keys = None
    while keys is None:
        keys, options, groups = random_keys(planned, rng, 90)
    array = random_array(rng, pa.int32(), 90)
    owners = [next((group for group in groups if row in group), None) for row in range(90)]
    answers = oracles.Answers([array], [(0, op, {}) for op in ("sum", "last", "size")], owners)
    got = _core.transform(planned, keys, table_of(planned, array), answers.requests, **options)
    answers.check([column.to_arrow() for column in got.columns])


@pytest.mark.sanitize
@pytest.mark.parametrize("type", SLIDING_TYPES, ids=str)
def test_across_columns_of_one_type(strained, rng, type):
    count, rows, nan_is_null = rng.choice([1, 2, 5]), rng.choice([0, 20, 65]), rng.random() < 0.5
    arrays = [random_array(rng, type, rows, tame=True) for _ in range(count)]
    cells = [list(enumerate(row)) for row in zip(*map(data.plain, arrays), strict=True)]
    table = table_of(strained, *arrays)
    for op in oracles.ops_for(type):
        rule = oracles.random_options(rng)
        try:
            expected = [oracles.aggregate(op, type, row, nan_is_null, **rule) for row in cells]
        except OverflowError:
            continue
        how = Aggregate(op, **rule)
        got = read(_core.reduce_rows(strained, table, how, nan_is_null=nan_is_null))
        if got != expected:
            assert list(map(key_of, got)) == list(map(key_of, expected)), op


def test_across_columns_of_several_types(context):
    def across(op, *arrays):
        return read(_core.reduce_rows(context, table_of(context, *arrays), op))

    small, flags = pa.array([-1, 5], pa.int8()), pa.array([True, None])
    assert across("sum", small, flags, pa.array([2**62 + 1, 0])) == [2**62 + 1, 5]
    assert across("max", small, pa.array([0.5, 0.5], pa.float32())) == [0.5, 5.0]
    assert across("median", small, flags, pa.array([0.25, 6.0])) == [0.25, 5.5]
    assert across("count", flags, pa.array(["a", None]), pa.nulls(2)) == [2, 0]
    with pytest.raises(TypeError, match="column 1 is string"):
        across("sum", small, pa.array(["a", "b"]))
    with pytest.raises(OverflowError, match="row 1"):
        across("sum", small, pa.array([0, 2**63 - 1]))


@pytest.mark.sanitize
def test_a_mean_never_overflows(planned):
    huge = 1.5e308
    for values in (
        pa.array([0.0, None, huge, huge, 1e-310, 3e-310, math.inf, 1.0])[1:],
        pa.array([None, huge, huge, 1e-310, 3e-310, math.inf, 1.0]).dictionary_encode(),
    ):
        table, keys = table_of(planned, values), table_of(planned, pa.array([0, 0, 0, 1, 1, 2, 2]))
        means = _core.groupby(planned, keys, table, [(0, "mean")], order="key")[1]
        assert read(means.column(0)) == [huge, (1e-310 + 3e-310) / 2, math.inf]
    table = table_of(planned, pa.array([huge] * 2), pa.array([huge] * 2))
    assert _core.reduce(planned, table, [(1, "mean")])[0].value == huge
    assert read(_core.reduce_rows(planned, table, "mean")) == [huge] * 2
    running = _core.window(planned, None, table, [(0, Window("cumulative", "mean"))])
    assert read(running.column(0)) == [huge] * 2
    keys = table_of(planned, pa.array([7, 7]))
    assert read(_core.groupby(planned, keys, table, [(0, "mean")])[1].column(0)) == [huge]


def every_function(columns):
    functions = [Window("cumulative"), Window("rolling", "std", rows=40), Window("shift", rows=1)]
    functions += [Window("fill_forward", rows=-1), Window("rows_after")]
    return [(i, function) for function in functions for i in range(columns)]


def test_launches_do_not_grow_with_the_columns(context, rng):
    keys = table_of(context, random_array(rng, pa.int32(), 300, distinct=5))
    arrays = [random_array(rng, pa.float64(), 300, tame=True), pa.array(range(300))]

    def cost(copies):
        table, requests = table_of(context, *arrays * copies), every_function(2 * copies)
        return tables.cost(context, lambda: _core.window(context, keys, table, requests))

    assert cost(2) == cost(9)


def test_failed_allocations(context, rng):
    keys = table_of(context, random_array(rng, pa.int32(), 100, distinct=5))
    table = table_of(context, random_array(rng, pa.float64(), 100, tame=True))
    for operation in (
        lambda: _core.window(context, keys, table, every_function(1)).rows,
        lambda: _core.transform(context, keys, table, [(0, "median"), (0, "mean")]).rows,
        lambda: len(_core.reduce_rows(context, table, "count_distinct")),
    ):
        assert plans.survive_allocation_failures(context, operation) == 100


def test_bad_requests(context):
    table, short = table_of(context, pa.array([1, 2])), table_of(context, pa.array([1]))
    for error, keys, values, request in [
        (ValueError, None, None, (0, Window("rows_before"))),
        (ValueError, short, table, (0, Window("shift"))),
        (ValueError, table, None, (0, Window("shift"))),
        (ValueError, None, table, (0, Window("rolling", rows=-1))),
        (IndexError, None, table, (1, Window("shift"))),
        (NotImplementedError, None, table, (0, Window("rolling", "median", rows=2))),
        (NotImplementedError, table, table, (0, Window("rolling", rows=2, lead=1))),
        (TypeError, None, table_of(context, pa.array(["a"])), (0, Window("cumulative"))),
    ]:
        with pytest.raises(error):
            _core.window(context, keys, values, [request])
