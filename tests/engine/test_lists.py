"""Explode, and the functions of lists and structs."""

import itertools
import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from colonnade import _core
from support import data, plans
from support.data import column_of, read, table_of
from support.tables import ROWS, check_column, check_table, random_table, random_types, taken


def random_list_type(rng):
    child = data.random_type(rng)
    fixed = pa.list_(child, rng.randrange(4))
    return rng.choice([pa.list_(child), pa.large_list(child), fixed, pa.map_(pa.string(), child)])


def elements_of(value):
    """A map's entries come out as structs."""
    return [
        dict(zip(["key", "value"], element, strict=True)) if isinstance(element, tuple) else element
        for element in value or []
    ]


def random_lists(context, rng, rows):
    table, [values] = random_table(context, rng, [random_list_type(rng)], rows)
    return table.column(0), values


def exploded(columns, at, outer, positions):
    cells = [
        (row, *cell)
        for row, value in enumerate(columns[at])
        for cell in [*enumerate(elements_of(value))] or [(None, None)] * outer
    ]
    result = taken(columns, [row for row, _, _ in cells])
    places, elements = [cell[1] for cell in cells], [cell[2] for cell in cells]
    result[at : at + 1] = [places, elements] if positions else [elements]
    return result


@pytest.mark.sanitize
@pytest.mark.parametrize("outer", [False, True])
def test_explode(strained, rng, outer):
    for rows in ROWS[:-1]:
        kinds, positions = random_types(rng)[-2:], rng.random() < 0.5
        at = rng.randrange(3)
        kinds.insert(at, random_list_type(rng))
        table, columns = random_table(strained, rng, kinds, rows)
        got = _core.explode(strained, table, at, outer=outer, positions=positions)
        check_table(got, exploded(columns, at, outer, positions))


@pytest.mark.parametrize(
    ("lists", "places", "elements"),
    [
        ([None, [], None], [None] * 3, [None] * 3),
        ([[None], []], [0, None], [None, None]),
        ([[{"a": 1}], [{"a": 2}, None]], [0, 0, 1], [{"a": 1}, {"a": 2}, None]),
        ([[]], [None], [None]),
    ],
)
def test_outer_explode_of_structs(strained, rng, lists, places, elements):
    column = column_of(strained, rng, pa.list_(pa.struct({"a": pa.int8()})), lists)
    table = _core.table_create(strained, [column], ["x"])
    got = _core.explode(strained, table, 0, outer=True, positions=True)
    check_table(got, [places, elements])
    assert got.names == ["pos", "x"]
    stored = read(got.column(1).child(0))
    assert all(stored[row] is None for row, place in enumerate(places) if place is None)


def test_a_null_list_that_hides_one_element(context):
    lists = pa.ListArray.from_arrays([0, 1, 2], [7, 8], mask=pa.array([True, False]))
    assert read(_core.explode(context, table_of(context, lists), 0).column(0)) == [8]
    got = _core.explode(context, table_of(context, lists), 0, outer=True)
    assert read(got.column(0)) == [None, 8]


@pytest.mark.parametrize(
    "lengths",
    [[0, 100_000, 1], [0] * 50_000 + [3] + [0] * 70_000 + [2, 0], [1] * 9_000, [0, 0, 5] * 9_000],
    ids=["long", "sparse", "single", "short"],
)
def test_explode_uneven_lists(strained, lengths):
    offsets = np.cumsum([0, *lengths], dtype=np.int32)
    lists = pa.ListArray.from_arrays(offsets, np.arange(offsets[-1]))
    rows = np.arange(len(lengths))
    beside = pa.array(rows, mask=rows % 7 == 0)
    got = _core.explode(strained, table_of(strained, lists, beside), 0, positions=True)
    parents = pc.list_parent_indices(lists)
    places = pa.array(np.arange(offsets[-1]) - offsets[parents])
    assert [c.to_arrow() for c in got.columns] == [places, lists.flatten(), beside.take(parents)]
    assert got.null_counts == [0, 0, beside.take(parents).null_count]


def test_explode_shares_the_child(context):
    table = table_of(context, pa.array([[1], [2, 3], None, [], [4]]))
    [view] = _core.slice(context, table, [(1, 4)])
    got = _core.explode(context, view, 0).column(0)
    assert read(got) == [2, 3]
    assert got.buffers.values == table.column(0).child(0).buffers.values


@pytest.mark.sanitize
def test_length_and_get(strained, rng):
    for rows in ROWS[:-1]:
        column, values = random_lists(strained, rng, rows)
        lengths = [None if value is None else len(value) for value in values]
        check_column(_core.list_length(strained, column), lengths)
        index = rng.choice([0, 1, 3, -1, -2, 2**63 - 1, -(2**63)])
        expected = [
            e[index] if -len(e) <= index < len(e) else None for e in map(elements_of, values)
        ]
        check_column(_core.list_get(strained, column, index), expected)


@pytest.mark.sanitize
def test_leaves(strained, rng):
    for rows in ROWS[:-1]:
        column, values = random_lists(strained, rng, rows)
        type = column.type.to_arrow()
        while pa.types.is_nested(type) and not pa.types.is_struct(type):
            values = [element for value in values for element in elements_of(value)]
            type = type.field(0).type
        check_column(_core.list_leaves(strained, column), values)


@pytest.mark.sanitize
@pytest.mark.parametrize("type", [pa.int16(), pa.string(), data.DICTIONARIES[0]], ids=str)
def test_contains(strained, rng, type):
    pool = data.random_values(rng, type, 40, distinct=30)
    values = [rng.choices(pool, k=rng.choice([0, 1, 3, 70])) for _ in range(60)] + [None]
    rng.shuffle(values)
    column = column_of(strained, rng, pa.list_(type), values)
    for needle, nulls_match in itertools.product([*pool[:2], None], [False, True]):
        scalar = pa.scalar(needle, data.value_type(type))
        can_match = nulls_match or needle is not None
        expected = [None if value is None else can_match and needle in value for value in values]
        assert (
            read(_core.list_contains(strained, column, scalar, nulls_match=nulls_match)) == expected
        )


def test_contains_nan(context):
    column = _core.column_import(context, pa.array([[4, math.nan], [-0.0]]))
    assert read(_core.list_contains(context, column, math.nan)) == [True, False]
    assert read(_core.list_contains(context, column, math.nan, nans_differ=True)) == [False, False]
    assert read(_core.list_contains(context, column, 0)) == [False, True]


@pytest.mark.sanitize
def test_struct_fields(strained, rng):
    for rows in ROWS[:-1]:
        type = pa.struct({f"f{i}": kind for i, kind in enumerate(random_types(rng))})
        table, [values] = random_table(strained, rng, [type], rows)
        expected = [[value and value[field.name] for value in values] for field in type]
        in_order = _core.gather(strained, table, _core.sequence(strained, 0, 1, rows))
        for source in (table, in_order):
            got = _core.struct_fields(strained, source.column(0))
            check_table(got, expected)
            assert got.names == type.names


def test_bad_input(context):
    table = table_of(context, pa.array([1]))
    for function in (_core.list_length, _core.list_leaves, _core.struct_fields):
        with pytest.raises(TypeError, match="int64"):
            function(context, table.column(0))
    with pytest.raises(TypeError, match="int64"):
        _core.explode(context, table, 0)
    with pytest.raises(IndexError):
        _core.explode(context, table, 1)


def test_failed_allocations(context, rng):
    lists, structs = (
        _core.column_import(context, data.random_array(rng, type, 30))
        for type in data.NESTED[1:4:2]
    )
    for run in (
        lambda: _core.list_get(context, lists, 0),
        lambda: _core.list_leaves(context, lists),
        lambda: _core.struct_fields(context, structs).column(1),
    ):
        assert read(plans.survive_allocation_failures(context, run)) == read(run())
