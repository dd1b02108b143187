"""Reductions of columns, tables, segments and lists."""

import itertools
import math

import pyarrow as pa
import pytest

from colonnade import _core
from support import data, oracles, plans
from support.data import random_array, read, table_of

SCALAR_TYPES = data.FLAT + data.DICTIONARIES


def requests_for(rng, arrays, tame=True):
    return [
        (column, op, options)
        for column, array in enumerate(arrays)
        for op in oracles.ops_for(array.type, tame)
        for options in ({}, oracles.random_options(rng))
    ]


def check(context, answers, reduce):
    for _ in plans.each(context, plans.STRAINS):
        answers.check(reduce(answers.requests))
        for request in answers.overflowing:
            with pytest.raises(OverflowError):
                reduce([request])


def check_columns(context, rng, arrays, tame=True):
    nan_is_null = rng.random() < 0.5
    requests = requests_for(rng, arrays, tame)
    answers = oracles.Answers(arrays, requests, [range(len(arrays[0]))], nan_is_null)
    table = table_of(context, *arrays)

    def reduce(requests):
        scalars = _core.reduce(context, table, requests, nan_is_null=nan_is_null)
        return [pa.repeat(scalar.to_arrow(), 1) for scalar in scalars]

    check(context, answers, reduce)


def check_segments(context, rng, arrays, offsets, tame=True):
    nan_is_null = rng.random() < 0.5
    segments = list(itertools.starmap(range, itertools.pairwise(offsets)))
    requests = requests_for(rng, arrays, tame)
    answers = oracles.Answers(arrays, requests, segments, nan_is_null, from_start=True)
    table = table_of(context, *arrays)
    bounds = data.column_of(context, rng, rng.choice([pa.int32(), pa.int64()]), offsets)

    def reduce(requests):
        results = _core.segmented_reduce(context, table, bounds, requests, nan_is_null=nan_is_null)
        return [column.to_arrow() for column in results.columns]

    check(context, answers, reduce)


def check_lists(context, rng, lists):
    nan_is_null = rng.random() < 0.5
    values = data.plain(lists)
    elements = data.array_of(rng, lists.type.value_type, [x for row in values for x in row or []])
    ends = itertools.accumulate(len(row or []) for row in values)
    segments = [
        None if row is None else range(end - len(row), end)
        for row, end in zip(values, ends, strict=True)
    ]
    requests = requests_for(rng, [elements])
    answers = oracles.Answers([elements], requests, segments, nan_is_null, from_start=True)
    column = _core.column_import(context, lists)

    def reduce(requests):
        results = _core.list_reduce(context, column, requests, nan_is_null=nan_is_null)
        return [column.to_arrow() for column in results.columns]

    check(context, answers, reduce)


@pytest.mark.parametrize("type", SCALAR_TYPES, ids=str)
def test_a_column_of_every_type(context, rng, type):
    for rows, nulls, tame in [(0, 0, True), (1, 0, False), (5, 1, True), (33, 0.2, False)]:
        check_columns(context, rng, [random_array(rng, type, rows, nulls=nulls, tame=tame)], tame)
    for rows in (31, 32, 130):
        array = random_array(rng, type, rows, nulls=rng.choice([0, 0.2]), tame=True)
        check_columns(context, rng, [array])


def test_every_column_of_a_table(context, rng):
    check_columns(context, rng, [random_array(rng, type, 70, tame=True) for type in SCALAR_TYPES])


@pytest.mark.parametrize("type", data.ALL_TYPES, ids=str)
def test_segments_of_every_type(context, rng, type):
    for tame in (True, False):
        array = random_array(rng, type, 100, nulls=rng.choice([0, 0.3]), tame=tame)
        offsets = sorted([*rng.choices(range(50), k=12), 20, 20, rng.choice([99, 100])])
        check_segments(context, rng, [array], offsets, tame)


@pytest.mark.parametrize("offsets", [[0], [4], [0, 0], [9, 9, 9], [0, 9], list(range(10))], ids=str)
def test_few_segments(context, rng, offsets):
    check_segments(context, rng, [random_array(rng, pa.int32(), 9, tame=True)], offsets)


@pytest.mark.parametrize("type", data.ALL_TYPES, ids=str)
def test_lists_of_every_type(context, rng, type):
    shape = rng.choice([pa.list_(type), pa.large_list(type), pa.list_(type, 3)])
    check_lists(context, rng, random_array(rng, shape, rng.choice(data.EDGE_ROWS), tame=True))


@pytest.mark.sanitize
def test_several_blocks(context, rng):
    types = [pa.float32(), pa.int8(), pa.bool_(), pa.decimal128(20, 2), pa.string()]
    arrays = [random_array(rng, type, 1200, tame=True) for type in types + data.DICTIONARIES[:3]]
    check_columns(context, rng, arrays, tame=False)
    check_segments(context, rng, arrays, [3, 3, 5, 40, 1100, 1101, 1190], tame=False)
    check_lists(context, rng, random_array(rng, pa.list_(pa.float64()), 300, tame=True))


@pytest.mark.sanitize
def test_each_aggregate_alone_over_several_tiles(strained, rng):
    for type in (pa.int8(), pa.uint64(), pa.float32()):
        values = [None if rng.random() < 0.2 else rng.randrange(3, 90) for _ in range(1700)]
        values[600] = values[1300] = 2
        values[511] = values[1699] = 99
        present = [value for value in values if value is not None]
        for array in (pa.array(values, type), pa.array(values, type).dictionary_encode()):
            found = reduced(strained, array, "sum", "count", "min", "max", "argmin", "argmax")
            assert found == [sum(present), len(present), 2, 99, 600, 511]


def reduced(context, array, *ops):
    column = _core.column_import(context, array)
    return [_core.column_reduce(context, column, op).as_py() for op in ops]


def test_known_answers(strained):
    assert reduced(strained, pa.array([2 * 10**9] * 2, pa.int32()), "sum") == [4 * 10**9]
    assert reduced(strained, pa.array([2**62] * 4), "mean") == [2**62]
    assert reduced(strained, pa.array([4000000000, 4000000002]), "var") == [2]
    batches = _core.table_import_stream(
        strained, pa.table([pa.chunked_array([[2, None], [4]])], ["a"])
    )
    assert _core.column_reduce(strained, batches.column(0), "mean").as_py() == 3
    extremes = pa.array([1 - 10**38, 10**38 - 1], pa.decimal128(38, 0))
    assert reduced(strained, extremes, "var") == [pytest.approx(2e76)]
    assert math.isnan(*reduced(strained, pa.array([math.nan] * 2), "min"))


def test_only_the_keys_in_use_count(strained):
    array = pa.DictionaryArray.from_arrays([0, 1, 3], [30, 10, 99, 20])
    assert reduced(strained, array, "min", "max", "sum", "argmin") == [10, 30, 60, 1]
    array = pa.DictionaryArray.from_arrays([1, 1, 2], [0, None, 5])
    assert reduced(strained, array, "count", "all", "product") == [1, True, 5]
    array = pa.DictionaryArray.from_arrays(pa.nulls(2, pa.int8()), pa.array([], pa.int64()))
    assert reduced(strained, array, "count", "any", "min") == [0, None, None]


def test_a_table_is_reduced_in_one_launch(context):
    table = table_of(context, *[pa.array([1.5, None]), pa.array([1, 2])] * 100)
    before = context.counters().launches
    sums = _core.reduce(context, table, [(column, "sum") for column in range(200)])
    assert context.counters().launches - before == 1
    assert [scalar.as_py() for scalar in sums] == [1.5, 3] * 100


def test_picked_results_share_their_downloads(context):
    words = pa.array(["b", None, "", "ab"])
    kinds = [words, words.dictionary_encode(), pa.array([None, True, False, None])]

    def costs(copies):
        table = table_of(context, *kinds * copies)
        asked = [(i, op) for i in range(3 * copies) for op in ("min", "first", "last")]
        before = context.counters()
        found = [scalar.as_py() for scalar in _core.reduce(context, table, asked)]
        after = context.counters()
        assert found == ["", "b", "ab", "", "b", "ab", False, True, False] * copies
        return [getattr(after, n) - getattr(before, n) for n in ("launches", "waits", "copies")]

    # A GPU sends a few jobs with the launch, and any more in one copy.
    assert costs(10) == costs(50)


@pytest.mark.parametrize("offsets", [[0, 2, 1], [-1, 2], [0, 4], [0, None], []], ids=str)
def test_bad_offsets(context, offsets):
    table = table_of(context, pa.array([1, 2, 3]))
    bounds = _core.column_import(context, pa.array(offsets, pa.int32()))
    with pytest.raises((ValueError, IndexError), match="offset"):
        _core.segmented_reduce(context, table, bounds, [(0, "sum")])


def test_bad_input(context):
    table = table_of(context, pa.array([0.5]), pa.array(["a"]), pa.array([[1]]))
    for column, op in [(1, "mean"), (1, "any"), (2, "max")]:
        with pytest.raises(TypeError, match=table.kinds[column]):
            _core.reduce(context, table, [(0, "sum"), (column, op)])
    with pytest.raises((TypeError, NotImplementedError), match="list"):
        _core.reduce(context, table, [(2, "first")])
    with pytest.raises(IndexError):
        _core.reduce(context, table, [(3, "sum")])
    with pytest.raises(TypeError, match="int32"):
        _core.segmented_reduce(context, table, table.column(0), [(0, "sum")])
    with pytest.raises(TypeError, match="float64"):
        _core.list_reduce(context, table.column(0), [(0, "sum")])


def test_failed_allocations(context):
    table = table_of(context, pa.array(["b", "a"]), pa.array([[1, 2], None]))
    scalars = plans.survive_allocation_failures(
        context, lambda: _core.reduce(context, table, [(0, "min"), (0, "max")])
    )
    assert [scalar.as_py() for scalar in scalars] == ["a", "b"]
    sums = plans.survive_allocation_failures(
        context, lambda: _core.list_reduce(context, table.column(1), [(0, "sum")])
    )
    assert read(sums.column(0)) == [3, None]
