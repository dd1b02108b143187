"""Encoding, decoding and unifying dictionaries."""

import pyarrow as pa
import pytest

from colonnade import _core
from support import data, plans
from support.data import column_of, random_values, read, table_of
from support.oracles import is_missing, key_of
from support.tables import check_column


def keys_of(values):
    return [key_of(value) for value in values]


def distinct(values):
    return list(dict.fromkeys(key_of(value) for value in values if value is not None))


def numbered(values, index):
    return pa.DictionaryArray.from_arrays(pa.array(range(len(values)), index), values)


@pytest.mark.sanitize
def test_encode_then_decode(strained, rng):
    for type in data.ALL_TYPES:
        values = random_values(rng, type, rng.choice(data.EDGE_ROWS), distinct=20)
        nan_is_null = rng.random() < 0.5 and not pa.types.is_nested(type)
        index = rng.choice([None, *data.INTEGERS])
        column = column_of(strained, rng, type, values)
        encoded = _core.dictionary_encode(strained, column, index, nan_is_null=nan_is_null)
        expected = [None if is_missing(value, nan_is_null) else value for value in values]
        assert encoded.to_arrow().type.index_type == (index or pa.int8())
        assert keys_of(read(encoded.child(0))) == sorted(distinct(expected)), type
        assert keys_of(read(encoded)) == keys_of(expected), type
        assert keys_of(read(_core.dictionary_decode(strained, encoded))) == keys_of(expected)


@pytest.mark.parametrize(("keys", "index"), [(128, "int8"), (129, "int16"), (32_769, "int32")])
def test_the_narrowest_index(context, keys, index):
    encoded = _core.dictionary_encode(context, _core.sequence(context, 0, 1, keys))
    indices = _core.dictionary_indices(context, encoded)
    assert indices.kind == index
    assert read(indices) == list(range(keys))


@pytest.mark.sanitize
@pytest.mark.parametrize("type", data.DICTIONARIES, ids=str)
def test_decode_and_unify(strained, rng, type):
    arrays = [data.random_array(rng, type, rows, distinct=9) for rows in (40, 0, 70)]
    columns = table_of(strained, arrays[0]).columns * 2
    columns += [_core.column_import(strained, array) for array in arrays[1:]]
    arrays.insert(0, arrays[0])
    check_column(_core.dictionary_decode(strained, columns[0]), data.plain(arrays[0]))
    keys = distinct(key for array in arrays for key in data.plain(array.dictionary))
    for got, array in zip(_core.dictionary_unify(strained, columns), arrays, strict=True):
        assert keys_of(read(got)) == keys_of(data.plain(array))
        assert keys_of(read(got.child(0))) == keys


def test_codes_of_a_null_key_are_missing(context):
    array = pa.DictionaryArray.from_arrays([1, 0, 1], ["a", None])
    decoded = _core.dictionary_decode(context, _core.column_import(context, array))
    check_column(decoded, [None, "a", None])


def test_concatenation_widens_nested_indices(context):
    parts = [numbered(list(range(first, first + 100)), pa.int8()) for first in (0, 90)]
    tables = [table_of(context, pa.ListArray.from_arrays([0, 100], part)) for part in parts]
    got = _core.concatenate(context, tables).column(0)
    assert got.to_arrow().type == pa.list_(pa.dictionary(pa.int16(), pa.int64()))
    assert read(got) == [part.to_pylist() for part in parts]


def test_create(context, rng):
    keys = _core.column_import(context, pa.array(["b", "a"]))
    indices = column_of(context, rng, pa.uint8(), [1, None, 0])
    made = _core.dictionary_create(context, indices, keys, ordered=True)
    assert read(made) == ["a", None, "b"]
    assert made.type.ordered
    assert read(_core.dictionary_indices(context, made)) == [1, None, 0]
    for bad in (2, -1):
        with pytest.raises(IndexError, match="position 1"):
            _core.dictionary_create(context, column_of(context, rng, pa.int8(), [0, bad]), keys)


@pytest.mark.parametrize("kind", [pa.float32(), pa.float64()])
def test_unifying_keeps_the_sign_of_a_zero(context, kind):
    arrays = [pa.DictionaryArray.from_arrays([0], pa.array([zero], kind)) for zero in (-0.0, 0.0)]
    columns = [_core.column_import(context, array) for array in arrays]
    unified = _core.dictionary_unify(context, columns)
    assert [str(read(column)) for column in unified] == ["[-0.0]", "[0.0]"]


def test_bad_input(context):
    numbers = _core.sequence(context, 0, 1, 200)
    words = _core.column_import(context, numbered(["a"], pa.int8()))
    with pytest.raises(OverflowError, match="200 keys"):
        _core.dictionary_encode(context, numbers, "int8")
    with pytest.raises(TypeError, match="integers"):
        _core.dictionary_encode(context, numbers, "float32")
    with pytest.raises(TypeError, match="integers"):
        _core.dictionary_create(context, words, numbers)
    with pytest.raises(TypeError, match="dictionary"):
        _core.dictionary_decode(context, numbers)
    with pytest.raises(TypeError, match="string"):
        _core.dictionary_unify(context, [words, _core.dictionary_encode(context, numbers)])


def test_failed_allocations(context):
    columns = [_core.column_import(context, numbered(keys, pa.int8())) for keys in (["b"], ["a"])]
    unified = plans.survive_allocation_failures(
        context, lambda: _core.dictionary_unify(context, columns)
    )
    assert [read(column) for column in unified] == [["b"], ["a"]]
