"""Gather, filter, slices and concatenation."""

import itertools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from colonnade import _core
from support import data, plans
from support.data import column_of, read, table_of
from support.oracles import key_of
from support.tables import ROWS, check_column, check_table, cost, random_table, random_types, taken


def imported(context, array):
    return _core.column_import(context, pa.array(array))


def random_ranges(rng, rows, count):
    return [tuple(sorted(rng.choices(range(rows + 1), k=2))) for _ in range(count)]


@pytest.mark.sanitize
def test_gather(strained, rng):
    for rows in ROWS:
        kinds = rng.choice([random_types(rng), [pa.int32(), pa.float64(), data.DICTIONARIES[2]]])
        table, columns = random_table(strained, rng, kinds, rows)
        type = rng.choice(data.INTEGERS)
        choices = [*range(min(rows, data.stored_range(type)[1]))]
        choices += [None] * (rng.choice([0, 5]) if rows else 1)
        picks = rng.choices(choices, k=rng.choice(ROWS))
        got = _core.gather(strained, table, column_of(strained, rng, type, picks))
        check_table(got, taken(columns, picks))
        assert [c.type for c in got.columns] == [c.type for c in table.columns]


@pytest.mark.sanitize
def test_gather_every_type_at_once(strained, rng):
    table, columns = random_table(strained, rng, data.ALL_TYPES, 70)
    picks = rng.choices(range(70), k=300)
    check_table(_core.gather(strained, table, imported(strained, picks)), taken(columns, picks))


@pytest.mark.sanitize
@pytest.mark.parametrize("index", [pa.int8(), pa.int32(), pa.int64(), pa.uint64()], ids=str)
def test_gather_names_the_first_bad_index(strained, rng, index):
    low, high = data.stored_range(index)
    for kinds in ([pa.null()], [pa.int64(), pa.int32()], data.NESTED):
        table, _ = random_table(strained, rng, kinds, 9)
        for bad in {9, high, low or 10, max(low, -1) or 11}:
            picks = pa.array([1] * 300 + [bad, 2] * 300, index)
            with pytest.raises(IndexError, match="position 300 "):
                _core.gather(strained, table, imported(strained, picks))


@pytest.mark.sanitize
def test_filter(strained, rng):
    for rows in ROWS:
        fixed_width = rng.random() < 0.4
        kinds = rng.sample(data.NUMBERS, 3) if fixed_width else random_types(rng)
        kinds.append(pa.struct({"a": pa.null(), "b": pa.int16()}))
        table, columns = random_table(strained, rng, kinds, rows)
        weights = rng.choice([(1, 1, 1), (1, 1, 0), (1, 50, 0), (50, 1, 0), (1, 0, 0), (0, 1, 1)])
        mask = rng.choices([True, False, None], weights, k=rows)
        column = column_of(strained, rng, pa.bool_(), mask)
        kept = [row for row, keep in enumerate(mask) if keep]
        check_table(_core.filter(strained, table, column), taken(columns, kept))
        assert _core.true_rows(strained, column).to_arrow() == pa.array(kept, pa.int64())


@pytest.mark.parametrize("rows", [2**15 - 1, 2**15, 2**15 + 1])
def test_filter_at_the_limit_of_short_masks(context, rows):
    mask = np.random.default_rng(rows).random(rows) < 0.9
    mask[-1] = True
    table = _core.table_create(context, [_core.sequence(context, 0, 1, rows)])
    column, kept = imported(context, mask), np.flatnonzero(mask).tolist()
    assert read(_core.filter(context, table, column).column(0)) == kept
    assert read(_core.true_rows(context, column)) == kept


@pytest.fixture(scope="module")
def long_table():
    random = np.random.default_rng(1)
    rows = 150_000
    numbers = pa.array(random.integers(0, 2**62, rows), mask=random.random(rows) < 0.1)
    words = ["", "", "a", "some longer text " * 3, "z" * 70_000]
    picks = random.choice(5, rows, p=[0.3, 0.3, 0.2, 0.1999, 0.0001])
    offsets = np.cumsum([0, *random.integers(0, 4, rows)], dtype=np.int32)
    lists = pa.ListArray.from_arrays(offsets, random.random(offsets[-1]))
    columns = [numbers, pa.array(words).take(picks), lists, pa.array(picks < 2)]
    return pa.table(columns, names=list("abcd")).slice(3)


def test_long_inputs(strained, long_table):
    random, rows = np.random.default_rng(2), len(long_table)
    table = _core.table_import(strained, long_table)
    picks = random.integers(0, rows, rows + 7)
    got = _core.gather(strained, table, imported(strained, picks))
    assert got.to_arrow() == long_table.take(picks)
    far_apart = np.arange(rows) % 70_000 < 300
    for mask in (random.random(rows) < 0.5, random.random(rows) < 0.001, far_apart):
        got = _core.filter(strained, table, imported(strained, mask))
        assert got.to_arrow() == long_table.filter(mask)
        assert got.null_counts[0] == long_table["a"].filter(mask).null_count
    parts = _core.split(strained, table, [5, 77, 100_001])
    assert _core.concatenate(strained, parts).to_arrow() == long_table
    ranges = [(0, rows), (1, 2), (9, 40_000), (rows, rows), (70_001, 71_000)]
    expected = [pc.count(long_table["a"][begin:end]).as_py() for begin, end in ranges]
    assert _core.count_valid(strained, table.column(0), ranges) == expected


@pytest.mark.sanitize
def test_slices_and_their_slices(strained, rng):
    for rows in ROWS[::2]:
        table, columns = random_table(strained, rng, random_types(rng), rows)
        ranges = [*random_ranges(rng, rows, 3), (0, rows)]
        views = _core.slice(strained, table, ranges)
        del table
        for view, (begin, end) in zip(views, ranges, strict=True):
            check_table(view, [values[begin:end] for values in columns])
        inner = random_ranges(rng, views[0].rows, 1)[0]
        column = _core.column_slice(strained, views[0].column(0), *inner)
        del views, view
        expected = columns[0][slice(*ranges[0])][slice(*inner)]
        assert data.spelled(read(column)) == data.spelled(expected)


@pytest.mark.sanitize
def test_split_then_concatenate(strained, rng):
    for rows in ROWS[1::2]:
        table, columns = random_table(strained, rng, random_types(rng), rows)
        cuts = sorted(rng.choices(range(rows + 1), k=rng.randrange(6)))
        parts = _core.split(strained, table, cuts)
        for part, (begin, end) in zip(parts, itertools.pairwise([0, *cuts, rows]), strict=True):
            check_table(part, [values[begin:end] for values in columns])
        check_table(_core.concatenate(strained, parts), columns)


@pytest.mark.sanitize
def test_concatenate(strained, rng):
    for _ in range(8):
        kinds = random_types(rng)
        made = [random_table(strained, rng, kinds, rows) for rows in rng.choices(ROWS[:8], k=3)]
        expected = [[*itertools.chain(*parts)] for parts in zip(*(c for _, c in made), strict=True)]
        got = _core.concatenate(strained, [table for table, _ in made])
        for column, type, values in zip(got.columns, kinds, expected, strict=True):
            if "dictionary" in str(
                type
            ):  # Unified keys compare by value, so zeros lose their sign.
                assert list(map(key_of, read(column))) == list(map(key_of, values))
            else:
                check_column(column, values)


@pytest.mark.sanitize
def test_counts_by_range(strained, rng):
    for type, nulls in itertools.product([pa.int8(), pa.null()], [0, 0.3, 1]):
        values = data.random_values(rng, type, 900, nulls=nulls)
        column, ranges = column_of(strained, rng, type, values), random_ranges(rng, 900, 70)
        expected = [values[begin:end].count(None) for begin, end in ranges]
        assert _core.count_nulls(strained, column, ranges) == expected
        valid = [end - begin - count for (begin, end), count in zip(ranges, expected, strict=True)]
        assert _core.count_valid(strained, column, ranges) == valid


def test_views_know_their_own_rows(context):
    rest = _core.column_slice(context, imported(context, [None, 1, 2, 3]), 1, 4)
    assert _core.column_slice(context, rest, 0, 2).null_count == 0
    structs = table_of(context, pa.array([{"a": 4}, {"a": 5}, {"a": 6}]))
    [view] = _core.slice(context, structs, [(1, 3)])
    assert read(_core.gather(context, view, imported(context, [0])).column(0)) == [{"a": 5}]


def test_a_view_keeps_only_its_own_column(context):
    table = _core.table_create(context, [_core.sequence(context, 0, 1, 10**5) for _ in range(2)])
    both = context.counters().bytes_in_use
    kept = _core.slice(context, table, [(1, 3)])[0].column(0)
    del table
    assert context.counters().bytes_in_use <= both - 8 * 10**5
    assert read(kept) == [1, 2]


def test_slices_of_slices_form_no_chain(context):
    column = _core.sequence(context, 0, 1, 200_001)
    for _ in range(200_000):
        column = _core.column_slice(context, column, 1, len(column))
    assert read(column) == [200_000]


def test_a_table_without_columns_keeps_its_rows(context):
    table = _core.table_select(context, table_of(context, pa.array([1, 2, 3])), [])
    assert _core.gather(context, table, imported(context, [0, 0])).rows == 2
    assert _core.filter(context, table, imported(context, [True, None, False])).rows == 1
    assert [part.rows for part in _core.split(context, table, [1])] == [1, 2]
    assert _core.concatenate(context, [table, table]).rows == 6
    with pytest.raises(IndexError):
        _core.gather(context, table, imported(context, [3]))


def test_bad_input(context):
    table, words = table_of(context, pa.array([1, 2])), table_of(context, pa.array(["a"]))
    with pytest.raises(TypeError, match="integers"):
        _core.gather(context, table, imported(context, [0.0]))
    with pytest.raises(TypeError, match="bool"):
        _core.filter(context, table, imported(context, [0, 1]))
    with pytest.raises(ValueError, match="1 rows"):
        _core.filter(context, table, imported(context, [True]))
    for bad in [(-1, 1), (0, 3), (2, 1)]:
        with pytest.raises(IndexError):
            _core.slice(context, table, [(0, 1), bad])
        with pytest.raises(IndexError):
            _core.count_nulls(context, table.column(0), [bad])
    with pytest.raises(IndexError):
        _core.split(context, table, [2, 1])
    with pytest.raises(TypeError, match="string"):
        _core.concatenate(context, [table, words])
    with pytest.raises(ValueError, match="columns"):
        _core.concatenate(context, [table, _core.table_select(context, table, [0, 0])])
    with pytest.raises(ValueError, match="no table"):
        _core.concatenate(context, [])


def operations(context, rng, rows):
    picks = imported(context, pa.array(rng.choices(range(rows), k=rows), pa.int32()))
    mask = imported(context, [row % 3 > 0 for row in range(rows)])
    return {
        "gather": lambda table: _core.gather(context, table, picks),
        "filter": lambda table: _core.filter(context, table, mask),
        "split": lambda table: _core.split(context, table, [7, 20])[1],
        "concatenate": lambda table: _core.concatenate(context, [table, table]),
        "explode": lambda table: _core.explode(context, table, 0),
        "outer": lambda table: _core.explode(context, table, 0, outer=True, positions=True),
    }


def test_launches_and_waits_do_not_grow_with_columns(context, rng):
    kinds = [*data.NESTED, pa.int64(), pa.string(), pa.bool_(), data.DICTIONARIES[0]]
    one = table_of(context, *(data.random_array(rng, type, 40) for type in kinds))
    few, many = (_core.table_select(context, one, [*range(len(kinds))] * n) for n in (5, 500))
    for name, run in operations(context, rng, 40).items():
        assert cost(context, lambda f=run: f(few)) == cost(context, lambda f=run: f(many)), name


def test_small_operations_wait_once(context, rng):
    table = table_of(context, *(data.random_array(rng, type, 1000) for type in data.NUMBERS))
    run = operations(context, rng, 1000)
    assert cost(context, lambda: run["gather"](table)) == (1, 1)
    assert cost(context, lambda: run["split"](table)) == (1, 1)
    assert cost(context, lambda: run["filter"](table))[1] == 1
    result = run["gather"](table)
    assert cost(context, lambda: result.null_counts) == (0, 0)


def test_failed_allocations(context, rng):
    table = table_of(context, *(data.random_array(rng, type, 30) for type in data.NESTED))
    for run in operations(context, rng, 30).values():
        got = plans.survive_allocation_failures(context, lambda f=run: f(table))
        check_table(got, [read(column) for column in run(table).columns])
