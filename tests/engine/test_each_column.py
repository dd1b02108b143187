"""Calls that treat every column of a wide table alike, against plain Python and NumPy."""

import numpy as np
import pyarrow as pa
import pytest

from colonnade import _core
from colonnade._core import Expression as E
from support import data, plans
from support.tables import check_column, check_table, cost

OWN, OTHER = E("column", column=0), E("column", column=1)
TYPES = [
    pa.int8(),
    pa.int64(),
    pa.bool_(),
    pa.string(),
    pa.decimal128(15, 2),
    pa.timestamp("ms"),
    pa.dictionary(pa.int8(), pa.string()),
    pa.list_(pa.int32()),
    pa.null(),
]


def wide(context, rng, kinds, rows):
    arrays = [data.random_array(rng, of, rows, nulls=rng.choice([0, 0.3])) for of in kinds]
    return data.table_of(context, *arrays), [data.plain(array) for array in arrays]


def on_all(context, expression, *tables):
    return _core.evaluate_each(context, tables, [([*range(tables[0].column_count)], expression)])


@pytest.mark.parametrize(("rows", "other_rows"), [(0, 0), (70, 70), (70, 1), (600, 600)])
def test_each_column_reads_its_own_operands(strained, rng, rows, other_rows):
    kinds = TYPES * 6
    left, mine = wide(strained, rng, kinds, rows)
    right, theirs = wide(strained, rng, kinds, other_rows)
    pairs = [
        list(zip(x, y if other_rows == rows else y * rows, strict=True))
        for x, y in zip(mine, theirs, strict=True)
    ]
    filled = [[y if x is None else x for x, y in column] for column in pairs]
    check_table(on_all(strained, E("coalesce", OWN, OTHER), left, right), filled)
    missing = [[y is None for _, y in column] for column in pairs]
    check_table(on_all(strained, E("is_null", OTHER), left, right), missing)
    check_table(on_all(strained, OWN, left, right), mine)


def test_columns_of_one_type_may_have_different_expressions(context):
    table = data.table_of(context, *[pa.array([i, None]) for i in range(300)])
    steps = [([*range(k, 300, 100)], E("add", OWN, k)) for k in range(100)]
    result = _core.evaluate_each(context, [table], steps)
    check_table(result, [[i + i % 100, None] for i in range(300)])
    printed = E("equal", E("cast", OWN, type="string"), "7")
    check_table(on_all(context, printed, table), [[i == 7, None] for i in range(300)])
    assert cost(context, lambda: _core.evaluate_each(context, [table], steps)) == (1, 1)


def test_a_failure_names_its_column(context):
    table = data.table_of(context, *[pa.array(["1", "x" if i == 5 else "2"]) for i in range(9)])
    with pytest.raises(ValueError, match=r"column 5: .*x"):
        on_all(context, E("cast", OWN, type="int8"), table)
    with pytest.raises(ValueError, match="another shape"):
        on_all(context, OWN, table, data.table_of(context, pa.array([1, 2])))
    with pytest.raises(ValueError, match="NULL"):
        _core.evaluate_each(context, [table], [([0], OWN)])


def test_a_wide_result_survives_failed_allocations(context):
    table = data.table_of(context, *[pa.array([i, None]) for i in range(150)])
    result = plans.survive_allocation_failures(
        context, lambda: on_all(context, E("negate", OWN), table)
    )
    check_table(result, [[-i, None] for i in range(150)])


def test_one_column_of_a_wide_result_keeps_little_else(context):
    table = _core.unstack_column(context, _core.sequence(context, 0, 1, 10**6), 1000)
    before = context.counters().bytes_in_use
    kept = on_all(context, E("negate", OWN), table).column(900)
    assert context.counters().bytes_in_use - before <= 256 << 10
    check_column(kept, [-i for i in range(900_000, 901_000)])


@pytest.mark.parametrize("rows", [0, 1, 777, 70_000])
def test_a_table_reaches_the_host_in_one_type(strained, rows):
    numbers = np.arange(rows + 3) % 100
    arrays = [
        pa.array(numbers.astype(of), mask=numbers % 7 == 0 if holes else None)[3:]
        for of in ("int8", "float64", "bool", "uint32") * 2
        for holes in (False, True)
    ]
    out = np.empty((len(arrays), rows))
    _core.table_to_host(strained, data.table_of(strained, *arrays), -1.0, out.ctypes.data)
    np.testing.assert_array_equal(out, [each.cast("float64").fill_null(-1) for each in arrays])


def test_the_host_takes_only_fixed_widths(context):
    table = data.table_of(context, pa.array([300]))
    out = np.empty(1)
    with pytest.raises(TypeError, match="fixed width"):
        _core.table_to_host(context, table, "", out.ctypes.data)
    with pytest.raises(OverflowError):
        _core.table_to_host(context, table, _core.Scalar(0, "int8"), out.ctypes.data)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(0, 3), (5, 0), (130, 1), (130, 19), (70_000, 2)])
@pytest.mark.parametrize("kind", ["int8", "uint16", "float32", "int64", "float64"])
def test_a_host_array_becomes_a_table(strained, kind, shape, order):
    values = np.array(np.random.default_rng(0).integers(0, 9, shape), kind, order=order)
    mark = values.dtype.type(np.nan if values.dtype.kind == "f" else 7).item()
    absent = values == 7
    values[absent] = mark
    for missing, mask in ((mark, absent), (None, np.zeros(shape, bool))):
        table = _core.table_from_host(
            strained, _core.Scalar(missing, kind), *shape, values.ctypes.data, by_row=order == "C"
        )
        assert (table.rows, table.null_counts) == (shape[0], mask.sum(axis=0).tolist())
        for i, column in enumerate(table.columns):
            array = column.to_arrow()
            np.testing.assert_array_equal(array.is_null(), mask[:, i])
            np.testing.assert_array_equal(array.drop_null(), values[~mask[:, i], i], strict=True)


def test_rows_of_decimals_become_columns(context):
    of = pa.decimal128(38, 0)
    numbers = [i * 10**30 for i in range(-3, 3)]
    rows = pa.array(numbers, of)
    address = rows.buffers()[1].address
    table = _core.table_from_host(context, _core.Scalar(None, of), 3, 2, address, by_row=True)
    assert [each.to_arrow().to_pylist() for each in table.columns] == [numbers[::2], numbers[1::2]]
