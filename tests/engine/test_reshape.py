"""Grids, indicator columns and covariances, against plain Python."""

import math
import statistics

import pyarrow as pa
import pytest

from colonnade import _core as core


def table_of(context, arrays):
    return core.table_create(context, [core.column_import(context, each) for each in arrays])


def lists_of(table):
    return [column.to_arrow().to_pylist() for column in table.columns]


@pytest.mark.parametrize(
    "grid", [(0, 3, 1, 1, 0), (3, 0, 1, 1, 0), (70, 49, 1, 70, 0), (5, 7, -(2**33), 3, 2**40)]
)
@pytest.mark.sanitize
def test_grid_sequence(strained, grid):
    outer, inner, outer_step, inner_step, start = grid
    expected = [start + o * outer_step + i * inner_step for o in range(outer) for i in range(inner)]
    assert core.grid_sequence(strained, *grid).to_arrow().to_pylist() == expected


@pytest.mark.parametrize("kind", ["bool", "uint8", "int64", "float32"])
@pytest.mark.parametrize("rows", [0, pytest.param(65, marks=pytest.mark.sanitize), 4200])
def test_one_hot(strained, rng, kind, rows):
    codes = [[rng.choice([None, -1, 0, 1, 2, 3]) for _ in range(rows + 3)] for _ in range(2)]
    table = table_of(
        strained, [pa.array(codes[0], pa.int8())[3:], pa.array(codes[1], pa.int64())[3:]]
    )
    ranges = [(0, 3), (2, 5)]
    expected = [
        [code == wanted for code in column[3:]]
        for column, span in zip(codes, ranges, strict=True)
        for wanted in range(*span)
    ]
    result = core.one_hot(strained, table, ranges, kind)
    assert (result.kinds, lists_of(result)) == ([kind] * 6, expected)


def expected_of_pair(left, right, correlation):
    pairs = [(x, y) for x, y in zip(left, right, strict=True) if x is not None and y is not None]
    function = statistics.correlation if correlation else statistics.covariance
    try:
        return function([x for x, _ in pairs], [y for _, y in pairs])
    except statistics.StatisticsError:
        return math.nan


@pytest.mark.parametrize("correlation", [False, True])
@pytest.mark.parametrize("missing", [0, 0.4])
@pytest.mark.parametrize("rows", [0, 1, pytest.param(9, marks=pytest.mark.sanitize), 2100])
def test_covariance(strained, rng, correlation, missing, rows):
    draws = [rng.random, lambda: 1e9 + rng.random(), lambda: rng.randrange(-9, 9), lambda: 0.5]
    draws += [lambda: rng.random() < 0.5, lambda: rng.gauss(0, 1e-9)]
    columns = [
        [None if rng.random() < missing else draw() for _ in range(rows + 1)] for draw in draws
    ]
    table = table_of(strained, [pa.array(column)[1:] for column in columns])
    result = lists_of(core.covariance(strained, table, correlation=correlation, ddof=1))
    for left, found in zip(columns, result, strict=True):
        expected = [expected_of_pair(left[1:], right[1:], correlation) for right in columns]
        assert found == pytest.approx(expected, rel=1e-4, abs=1e-7, nan_ok=True)


def test_a_pair_is_measured_about_its_own_rows(strained):
    far = pa.array([1e15, 1.0, 2.0, 4.0, math.inf])
    near = pa.array([None, 2.0, 4.0, 8.0, 0.0])
    table = table_of(strained, [far, near])
    assert lists_of(core.covariance(strained, table, skip_infinite=True))[0][1] == pytest.approx(
        28 / 9
    )
    assert math.isnan(lists_of(core.covariance(strained, table))[0][1])
    assert math.isnan(
        lists_of(core.covariance(strained, table, skip_infinite=True, min_count=4))[0][1]
    )


def test_refusals(context):
    numbers, text = table_of(context, [pa.array([1])]), table_of(context, [pa.array(["a"])])
    for error, call in [
        (ValueError, lambda: core.grid_sequence(context, -1, 1, 1, 1)),
        (OverflowError, lambda: core.grid_sequence(context, 3, 1, 2**62, 1)),
        (NotImplementedError, lambda: core.grid_sequence(context, 2**40, 2**40, 0, 0)),
        (TypeError, lambda: core.one_hot(context, text, [(0, 1)], "bool")),
        (TypeError, lambda: core.one_hot(context, numbers, [(0, 1)], "string")),
        (ValueError, lambda: core.one_hot(context, numbers, [(2, 1)], "bool")),
        (NotImplementedError, lambda: core.one_hot(context, numbers, [(0, 2**62)], "bool")),
        (TypeError, lambda: core.covariance(context, text)),
    ]:
        with pytest.raises(error):
            call()
