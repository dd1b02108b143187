"""Random tables of nested columns, kept beside their plain values."""

import pyarrow as pa

from colonnade import _core
from support import data

ROWS = [*data.EDGE_ROWS, 255, 256, 257, 700]
ODD_TYPES = [pa.struct({}), pa.list_(pa.int8(), 0), pa.struct({"a": pa.null(), "b": pa.bool_()})]


def random_types(rng):
    kinds = [data.random_type(rng, 4) for _ in range(rng.randint(1, 3))]
    return [*kinds, rng.choice(data.ALL_TYPES + ODD_TYPES)]


def random_table(context, rng, kinds, rows, **shape):
    """The table, and the values of each column."""
    arrays = [
        data.random_array(rng, type, rows, nulls=rng.choice([0, 0.2, 0.2, 0.9, 1]), **shape)
        for type in kinds
    ]
    return data.table_of(context, *arrays), [data.plain(array) for array in arrays]


def check_null_counts(column):
    """Every node's count, as stored, against the bits of its own mask."""
    assert column.null_count == _core.count_nulls(column.context, column, [(0, len(column))])[0]
    array = column.to_arrow()
    if pa.types.is_dictionary(array.type):
        array = array.indices
    if not pa.types.is_null(array.type):
        mask = array.buffers()[0]
        bits = int.from_bytes(mask.to_pybytes(), "little") if mask else -1
        valid = (bits >> array.offset) & (2 ** len(array) - 1)
        assert column.null_count == len(array) - valid.bit_count()
    for index in range(len(column.type.children)):
        check_null_counts(column.child(index))


def check_column(column, values):
    assert data.spelled(data.read(column)) == data.spelled(values)
    check_null_counts(column)


def check_table(table, columns):
    assert table.rows == len(columns[0])
    for column, values in zip(table.columns, columns, strict=True):
        check_column(column, values)


def taken(columns, rows):
    return [[None if row is None else values[row] for row in rows] for values in columns]


def cost(context, operation):
    """Launches and waits."""
    before = context.counters()
    operation()
    after = context.counters()
    return after.launches - before.launches, after.waits - before.waits
