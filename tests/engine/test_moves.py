"""Scatter, row hashes, partitions and packing."""

import collections
import itertools
import math
import struct
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from colonnade import _core
from support import data, plans
from support.data import column_of, read, table_of
from support.tables import ROWS, check_table, cost, random_table, random_types, taken


def hashes(context, *arrays, seed=0):
    return read(_core.hash_rows(context, table_of(context, *arrays), seed=seed))


def check_parts(result, columns, numbers, parts):
    table, starts = result
    check_table(table, taken(columns, sorted(range(len(numbers)), key=numbers.__getitem__)))
    sizes = collections.Counter(numbers)
    assert starts == [0, *itertools.accumulate(sizes[part] for part in range(parts))]


@pytest.mark.sanitize
def test_scatter(strained, rng):
    for rows in ROWS:
        kinds = random_types(rng)
        target, expected = random_table(strained, rng, kinds, rows)
        places = rng.choices([*range(min(rows, 127)), None], k=rng.choice(ROWS))
        source, values = random_table(strained, rng, kinds, rng.choice([1, *[len(places)] * 3]))
        for column, new in zip(expected, values, strict=True):
            for place, value in zip(places, itertools.cycle(new)):
                if place is not None:
                    column[place] = value
        map = column_of(strained, rng, rng.choice(data.INTEGERS), places)
        check_table(_core.scatter(strained, target, map, source), expected)


def test_scatter_gives_a_place_to_its_last_claim(context):
    rows = 300_000
    target, source = table_of(context, pa.array([-1] * 4)), table_of(context, pa.array(range(rows)))
    map = _core.column_import(context, pa.array(np.arange(rows) % 3))
    assert read(_core.scatter(context, target, map, source).column(0)) == [*range(rows)[-3:], -1]


@pytest.mark.parametrize(
    ("places", "source", "error", "words"),
    [
        ([0, 3], [1, 2], IndexError, "position 1 "),
        ([-1, 0], [1, 2], IndexError, "position 0 "),
        ([0, 1, 2], [1, 2], ValueError, "2 rows"),
        ([0.0], [1], TypeError, "integers"),
        ([0], ["a"], TypeError, "column 0"),
    ],
)
def test_scatter_refusals(context, places, source, error, words):
    map = _core.column_import(context, pa.array(places))
    target = table_of(context, pa.array([7, 8, 9]))
    with pytest.raises(error, match=words):
        _core.scatter(context, target, map, table_of(context, pa.array(source)))


SIGNED = [pa.int8(), pa.int64(), pa.float32(), pa.float64(), *data.DICTIONARIES[1:3]]
SCALED = [pa.decimal32(9, 3), pa.decimal64(18, 9), pa.decimal128(38, 25)]


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("values", "types"),
    [
        ([0, 1, -1, -6, 100, None], SIGNED + SCALED),
        ([0, 300, -1200], [pa.int16(), pa.decimal128(12, -2), pa.float32()]),
        ([2**63, 2**64 - 2**11], [pa.uint64(), pa.float64(), pa.decimal128(30, 5)]),
        ([2**64, -(2**70), 3 * 2**100], [pa.float32(), pa.float64(), pa.decimal128(38, 2)]),
        ([0.5, -2.25, 0.125], [*data.FLOATS, *SCALED]),
        (["0.1", "-0.2", "12.345"], SCALED),
    ],
)
def test_equal_numbers_hash_alike_in_any_type(context, rng, values, types):
    def held(type):
        plain = data.value_type(type)
        make = Decimal if pa.types.is_decimal(plain) else float if plain in data.FLOATS else int
        return data.array_of(rng, type, [v if v is None else make(v) for v in values])

    (found,) = {tuple(hashes(context, held(type))) for type in types}
    assert len(set(found)) == len(values)


def test_other_equal_keys_hash_alike(context):
    lists = [[1, None], None, [2, 3]]
    for alike in [
        [pa.array([0.0, math.nan]), pa.array([-0.0, None]), pa.array([False, None])],
        [pa.nulls(1), pa.array([None], pa.string()), pa.array([None], data.NESTED[3])],
        [
            pa.array([-3], pa.date32()),
            pa.array([-3 * 86_400], pa.timestamp("s")),
            pa.array([-3 * data.DAY], pa.timestamp("ns")),
        ],
        [
            pa.array(["é", ""]),
            pa.array(["é", ""]).dictionary_encode(),
            pa.array(["é".encode(), b""]),
        ],
        [
            pa.array(lists, pa.list_(pa.int8(), 2)),
            pa.array(lists, pa.large_list(pa.float64())),
            pa.array(lists, pa.list_(pa.dictionary(pa.int8(), pa.int64()))),
        ],
    ]:
        assert len({tuple(hashes(context, array)) for array in alike}) == 1


@pytest.mark.sanitize
def test_hashes_depend_on_values_alone_and_agree_with_the_cpu(strained, rng):
    cpu = _core.Context("cpu")
    for kinds in [[type] for type in data.ALL_TYPES] + [random_types(rng) for _ in range(10)]:
        values = [data.random_values(rng, type, 70) for type in kinds]
        found, expected = (
            hashes(context, *map(data.array_of, itertools.repeat(rng), kinds, values))
            for context in (strained, cpu)
        )
        assert found == expected


def test_hashes_tell_rows_apart(context):
    lists = [[], [[]], [[], []], [[1], [2]], [[1, 2]], [[1], [], [2]], [None], None]
    assert len(set(hashes(context, pa.array(lists)))) == len(lists)
    texts = pa.array(["", "a", "ab", None, ""]), pa.array(["ab", "b", "", "", None])
    assert len(set(hashes(context, *texts))) == 5
    numbers = pa.array([1, 2]), pa.array([2, 1])
    assert len({*hashes(context, *numbers), *hashes(context, *numbers, seed=1)}) == 4


@pytest.mark.parametrize("step", [1, 2**32, 1000003, 0.1])
def test_parts_are_even_and_split_again_under_another_seed(context, step):
    table = table_of(context, pa.array(np.arange(64_000) * step))
    for seed, size in enumerate([8000, 1000]):
        table, starts = _core.hash_partition(context, table, table, 8, seed=seed)
        assert np.abs(np.diff(starts) - size).max() < 6 * size**0.5
        (table,) = _core.slice(context, table, [starts[:2]])


@pytest.mark.sanitize
def test_hash_partition(strained, rng):
    for rows in [*ROWS, 1500]:
        table, columns = random_table(strained, rng, [*random_types(rng), pa.int16()], rows)
        key = data.random_array(rng, rng.choice(data.INTEGERS), rows, nulls=0)
        keys = rng.choice([table, table_of(strained, key)])
        parts, seed = rng.choice([1, 2, 7, 64, 256, 257, 5000]), rng.getrandbits(64)
        numbers = [h * parts >> 64 for h in read(_core.hash_rows(strained, keys, seed=seed))]
        result = _core.hash_partition(strained, table, keys, parts, seed=seed)
        check_parts(result, columns, numbers, parts)


@pytest.mark.sanitize
@pytest.mark.parametrize("parts", [3, 200, 70_000])
def test_partition_every_type_at_once(strained, rng, parts):
    table, columns = random_table(strained, rng, data.ALL_TYPES, 70)
    numbers = rng.choices([0, parts - 1, *rng.sample(range(parts), 3)], k=70)
    column = column_of(strained, rng, rng.choice([pa.int32(), pa.uint64()]), numbers)
    check_parts(_core.partition(strained, table, column, parts), columns, numbers, parts)


@pytest.mark.parametrize("parts", [2, 100, 256, 1000])
def test_many_tiles_keep_their_order(context, parts):
    numbers = np.random.default_rng(parts).zipf(1.3, 300_001) % parts
    table = table_of(context, pa.array(np.arange(len(numbers))))
    moved, starts = _core.partition(
        context, table, _core.column_import(context, pa.array(numbers)), parts
    )
    assert np.array_equal(moved.column(0).to_arrow(), np.argsort(numbers, kind="stable"))
    assert np.array_equal(np.diff(starts), np.bincount(numbers, minlength=parts))


@pytest.mark.parametrize(
    ("numbers", "parts", "error", "words"),
    [
        ([0, 2], 2, IndexError, "row 1 "),
        ([-1, 0], 2, IndexError, "row 0 "),
        ([0, None], 2, ValueError, "null"),
        ([0], 2, ValueError, "2 rows"),
        ([0, 0], 0, ValueError, "at least one"),
        ([0, 0], 2**40, NotImplementedError, "limit"),
        ([0.0, 1.0], 2, TypeError, "integers"),
    ],
)
def test_partition_refusals(context, numbers, parts, error, words):
    column = _core.column_import(context, pa.array(numbers))
    with pytest.raises(error, match=words):
        _core.partition(context, table_of(context, pa.array([7, 8])), column, parts)


def packed_bytes(table):
    return _core.pack(table.context, table).to_arrow().to_numpy().tobytes()


def unpacked(context, buffer, skip=0):
    array = pa.array(np.frombuffer(bytes(skip) + buffer, np.uint8))
    column = _core.column_import(context, array)
    return _core.unpack(context, _core.column_slice(context, column, skip, len(column)))


@pytest.mark.sanitize
def test_pack_and_unpack_on_either_device(strained, rng):
    cpu = _core.Context("cpu")
    for rows in ROWS:
        kinds = data.ALL_TYPES if rows == 33 else random_types(rng)
        table, columns = random_table(strained, rng, kinds, rows)
        begin, end = sorted(rng.choices(range(rows + 1), k=2))
        buffer = packed_bytes(_core.slice(strained, table, [(begin, end)])[0])
        for context in (strained, cpu):
            again = unpacked(context, buffer, rng.choice([0, 3, 8]))
            check_table(again, taken(columns, range(begin, end)))
            assert again.types == table.types


def labelled_table(context):
    schema = pa.schema(
        [
            pa.field("é", pa.list_(pa.field("x", pa.large_string())), False, {"k": "v"}),
            pa.field("t", pa.timestamp("us", "UTC")),
            pa.field("d", pa.dictionary(pa.int8(), pa.string(), ordered=True)),
            pa.field("f", pa.struct({"g": pa.list_(pa.bool_(), 1)})),
        ],
        {"about": "it"},
    )
    columns = [[["a", None], ["bc"]], [1, None], ["p", "q"], [{"g": [True]}, None]]
    source = pa.table(columns, schema=schema)
    return source, _core.table_import_stream(context, source)


def test_pack_keeps_fields_and_rows(context):
    source, table = labelled_table(context)
    assert unpacked(context, packed_bytes(table)).to_arrow().equals(source, check_metadata=True)
    assert unpacked(context, packed_bytes(_core.table_select(context, table, []))).rows == 2


def test_a_view_packs_its_own_rows_only(context):
    table = table_of(context, pa.array([["text"] * 10] * 1000))
    assert len(packed_bytes(_core.slice(context, table, [(500, 501)])[0])) < 1000


def test_a_damaged_buffer_is_refused_or_harmless(context, rng):
    buffer = packed_bytes(labelled_table(context)[1])
    for cut in (0, 8, 64, len(buffer) - 64, len(buffer) - 1):
        with pytest.raises(ValueError, match="packed"):
            unpacked(context, buffer[:cut])
    refused = 0
    for at in range(len(buffer) - 3):
        number = struct.pack("<i", rng.choice([-1, 0, 1, 2, 3, 64, 2**31 - 1, -(2**31)]))
        try:
            table = unpacked(context, buffer[:at] + number + buffer[at + 4 :])
        except ValueError:
            refused += 1
        else:
            every_row = _core.sequence(context, 0, 1, table.rows)
            assert _core.gather(context, table, every_row).rows == 2
            assert len(_core.hash_rows(context, table)) == 2
    assert refused > len(buffer) // 4


def operations_on(context, table):
    rows = _core.sequence(context, 0, 1, table.rows)
    packed = _core.pack(context, table)
    return [
        lambda: _core.scatter(context, table, rows, table),
        lambda: _core.hash_partition(context, table, table, 5),
        lambda: _core.partition(context, table, rows, 300),
        lambda: _core.pack(context, table),
        lambda: _core.unpack(context, packed),
    ]


def test_launches_do_not_grow_with_the_columns(context):
    arrays = [pa.array([1, None]), pa.array(["a", None]), pa.array([[{"x": 1.5}], None])]
    narrow, wide = (operations_on(context, table_of(context, *arrays * n)) for n in (1, 20))
    assert [cost(context, run) for run in narrow] == [cost(context, run) for run in wide]


def test_failed_allocations(context):
    for operation in operations_on(context, labelled_table(context)[1]):
        plans.survive_allocation_failures(context, operation)
