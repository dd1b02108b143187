"""Arrow import and export, with pyarrow as the oracle."""

import ctypes

import numpy as np
import pyarrow as pa
import pytest

from colonnade import _core
from support import data


def assert_holds(column, array):
    assert column.to_arrow().type == array.type
    assert data.spelled(data.read(column)) == data.spelled(data.plain(array))


def assert_counts(column):
    """Every node's null count is that of its own rows."""
    array = column.to_arrow()
    rows = array.indices if column.kind == "dictionary" else array
    assert column.null_count == data.plain(rows).count(None)
    for index in range(len(column.type.children)):
        assert_counts(column.child(index))


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize("type", [*data.ALL_TYPES, pa.large_binary()], ids=str)
def test_round_trip(context, rng, type, copy):
    for rows in data.EDGE_ROWS:
        array = data.random_array(rng, type, rows)
        assert_holds(_core.column_import(context, array, copy=copy), array)


@pytest.mark.sanitize
@pytest.mark.parametrize("seed", range(12))
def test_random_schemas_through_views_and_devices(strained, rng, seed):
    array = data.random_array(rng, data.random_type(rng, 4), 70)
    column = _core.column_import(strained, array, copy=seed % 2 == 0, trusted=seed % 3 == 0)
    assert_counts(column)
    begin, end = sorted(rng.choices(range(71), k=2))
    view = _core.column_slice(strained, column, begin, end)
    for copy in [False, True]:
        assert_holds(_core.column_import_device(strained, view, copy=copy), array[begin:end])
    on_cpu = _core.column_import_device(_core.Context("cpu"), view)
    assert_holds(on_cpu, array[begin:end])
    assert_holds(_core.column_import_device(strained, on_cpu), array[begin:end])


@pytest.mark.parametrize("wide", [0, 1])
def test_the_schema_does_not_depend_on_the_width_of_offsets(context, wide):
    context.force("wide_offsets", wide)
    rows = [["a", None], None, [], ["bc", "", "def"]]
    table = pa.table(
        [pa.array(rows, pa.list_(pa.string())), pa.array(rows, pa.large_list(pa.large_string()))],
        names=["small", "large"],
    )
    order = pa.array([3, 1, 0, 3])
    imported = _core.table_import(context, table)
    gathered = _core.gather(context, imported, _core.column_import(context, order))
    [view] = _core.slice(context, gathered, [(2, 4)])
    assert view.to_arrow().equals(table.take(order).slice(2))


def test_names_flags_and_metadata_survive(context):
    item = pa.field("élément", pa.int8(), nullable=False, metadata={"unit": "m\0s"})
    fields = [
        pa.field("", pa.list_(item), metadata={"": ""}),
        pa.field("twice", pa.map_(pa.string(), pa.timestamp("ms", "Asia/Tokyo"), keys_sorted=True)),
        pa.field("twice", pa.dictionary(pa.uint8(), pa.string(), ordered=True), nullable=False),
        pa.field("id", pa.json_()),
    ]
    schema = pa.schema(fields, metadata={"source": "test"})
    table = pa.Table.from_batches([], schema)
    assert _core.table_import(context, table).to_arrow().schema.equals(schema, check_metadata=True)


@pytest.mark.parametrize("view", [pa.string_view(), pa.binary_view()], ids=str)
def test_views_become_strings(strained, rng, view):
    plain = pa.string() if view == pa.string_view() else pa.binary()
    values = data.random_values(rng, plain, 90)
    array = pa.concat_arrays([pa.array(values[:40], view), pa.array(values[40:], view)])
    for begin, end in [(0, 90), (11, 77), (5, 5)]:
        column = _core.column_import(strained, array[begin:end])
        assert_holds(column, pa.array(values[begin:end], plain))
    lists = pa.ListArray.from_arrays([0, 30, 50, 90], array)[1:]
    assert data.read(_core.column_import(strained, lists)) == [values[30:50], values[50:]]


@pytest.mark.parametrize(
    ("type", "name"),
    [
        (pa.float16(), "float16"),
        (pa.decimal256(40, 2), "decimal256"),
        (pa.binary(3), "fixed-size binary"),
        (pa.month_day_nano_interval(), "interval"),
        (pa.list_view(pa.int8()), "list view"),
        (pa.dense_union([pa.field("a", pa.int8())]), "dense union"),
        (pa.run_end_encoded(pa.int32(), pa.int8()), "run-end encoded"),
    ],
)
def test_other_types_are_refused_by_name(context, type, name):
    with pytest.raises(NotImplementedError, match=name):
        _core.column_import(context, pa.nulls(2, pa.struct({"a": pa.list_(type)})))


def test_the_stated_depth_is_the_limit(context):
    array = pa.array([7])
    for _ in range(31):
        array = pa.ListArray.from_arrays([0, 1], array)
    table = pa.table({"deep": array})
    assert _core.table_import(context, table).to_arrow().equals(table)
    with pytest.raises(NotImplementedError, match="32 levels"):
        _core.column_import(context, pa.ListArray.from_arrays([0, 1], array))


def test_a_table_is_a_struct_without_nulls(context):
    structs = pa.array([None, {"a": 1}, {"a": 2}])
    assert _core.table_import(context, structs[1:]).to_arrow().to_pydict() == {"a": [1, 2]}
    with pytest.raises(ValueError, match="null rows"):
        _core.table_import(context, structs)
    with pytest.raises(TypeError, match="struct"):
        _core.table_import(context, pa.array([1]))


def test_a_table_without_columns_keeps_its_rows(context):
    batch = pa.record_batch({"a": [1, 2, 3]}).select([])
    table = _core.table_import(context, pa.Table.from_batches([batch, batch]))
    assert table.rows == table.to_arrow().num_rows == 6


@pytest.mark.parametrize("sizes", [[], [0], [9], [3, 0, 40, 1]], ids=str)
def test_a_streams_batches_become_one_table(strained, rng, sizes):
    schema = pa.schema((str(type), type) for type in data.ALL_TYPES)
    batches = [
        pa.record_batch([data.random_array(rng, type, rows) for type in schema.types], schema)
        for rows in sizes
    ]
    reader = pa.RecordBatchReader.from_batches(schema, batches)
    table = _core.table_import_stream(strained, reader)
    assert table.names == schema.names
    whole = pa.Table.from_batches(batches, schema)
    for column, chunks in zip(table.columns, whole.columns, strict=True):
        found, expected = repr(data.read(column)), repr(data.plain(chunks))
        if "dictionary" in str(chunks.type):  # Unified keys count -0.0 and 0.0 as one.
            found, expected = found.replace("-0.0", "0.0"), expected.replace("-0.0", "0.0")
        assert found == expected


def test_a_stream_is_never_held_twice(context):
    batch = pa.record_batch({str(i): np.arange(2**17) for i in range(16)})
    context.trim()
    table = _core.table_import(context, pa.Table.from_batches([batch] * 8), copy=True)
    assert table.rows == 2**20
    assert context.counters().peak_bytes < 1.4 * 8 * batch.nbytes


def test_batches_that_share_a_dictionary_import_it_once(context):
    keys = pa.array(np.arange(2**17))
    indices = pa.array([5, None, 0], pa.int32())

    def batch(dictionary):
        codes = pa.DictionaryArray.from_arrays(indices, dictionary)
        return pa.record_batch({"a": pa.ListArray.from_arrays([0, 3], codes)})

    context.trim()
    table = _core.table_import(context, pa.Table.from_batches([batch(keys)] * 50), copy=True)
    assert context.counters().peak_bytes < 2 * keys.nbytes
    assert data.read(table.column(0)) == [[5, None, 0]] * 50
    shifted = pa.Table.from_batches([batch(keys[start:][:9]) for start in [0, 0, 1, 1]])
    found = data.read(_core.table_import(context, shifted).column(0))
    assert found == [[5, None, 0]] * 2 + [[6, None, 1]] * 2


def test_memory_on_the_same_device_is_shared(context):
    array = pa.array(["a", None, "bc"] * 9)[10:]
    column = _core.column_import(context, array)
    assert (column.buffers.values == array.buffers()[2].address) == (context.device == "cpu")
    assert _core.column_import_device(context, column).buffers == column.buffers
    assert _core.column_import_device(context, column, copy=True).buffers != column.buffers


def test_a_copy_does_not_follow_its_source(context):
    values = np.arange(5)
    column = _core.column_import(context, pa.array(values), copy=True)
    values[:] = 9
    assert data.read(column) == [0, 1, 2, 3, 4]


def test_copying_a_slice_costs_its_own_rows(context):
    strings = pa.array(np.arange(100_000)).cast(pa.string())
    array = pa.ListArray.from_arrays(np.arange(0, 100_001, 10, dtype=np.int32), strings)[5000:5003]
    before = context.counters().bytes_in_use
    column = _core.column_import(context, array, copy=True)
    assert context.counters().bytes_in_use - before < 2048
    assert_holds(column, array)


def test_an_import_of_many_columns_waits_as_often_as_one_of_few(context, rng):
    arrays = [data.random_array(rng, type, 40) for type in data.ALL_TYPES]

    def cost(copies):
        batch = pa.record_batch(arrays * copies, names=["a"] * len(arrays) * copies)
        before = context.counters()
        _core.table_import(context, batch, copy=True)
        after = context.counters()
        return after.launches - before.launches, after.waits - before.waits

    assert cost(1) == cost(30)


def test_a_stream_cuts_what_32_bit_offsets_cannot_hold(context):
    """Lists of the null type reach 2^31 elements without any memory."""
    size = 2**30
    elements = pa.Array.from_buffers(pa.null(), size, [None])
    part = pa.table({"a": pa.ListArray.from_arrays([0, size], elements)})
    table = _core.table_import(context, pa.concat_tables([part] * 3))
    with pytest.raises(OverflowError, match="32-bit"):
        table.column(0).__arrow_c_array__()
    batches = list(pa.RecordBatchReader.from_stream(table))
    assert [batch[0].value_lengths().to_pylist() for batch in batches] == [[size]] * 3


@pytest.mark.parametrize("type", data.FLAT + data.DICTIONARIES, ids=str)
def test_scalars_are_read_and_repeated(context, rng, type):
    array = data.random_array(rng, type, 12)
    column = _core.column_import(context, array)
    for row, value in enumerate(data.plain(array)):
        length = [0, 1, 67][row % 3]
        repeated = _core.column_from_scalar(context, _core.column_get(context, column, row), length)
        assert data.spelled(data.read(repeated)) == data.spelled([value] * length)


@pytest.mark.parametrize("type", data.NUMBERS + data.TIMES, ids=str)
def test_flat_columns_pass_through_host_arrays(context, rng, type):
    array = data.random_array(rng, type, 140)[5:]
    values, validity = ctypes.create_string_buffer(135 * 16), ctypes.create_string_buffer(17)
    addresses = ctypes.addressof(values), ctypes.addressof(validity)
    _core.column_to_host(context, _core.column_import(context, array), *addresses)
    filled = pa.Array.from_buffers(type, 135, [pa.py_buffer(validity), pa.py_buffer(values)])
    assert data.spelled(data.plain(filled)) == data.spelled(data.plain(array))
    assert_holds(_core.column_from_host(context, type, 135, *addresses), array)


def test_sequence(context):
    assert data.read(_core.sequence(context, 5, -3, 4)) == [5, 2, -1, -4]
