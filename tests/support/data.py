"""Seeded Arrow data, and its values in plain Python.

A plain value is what `to_pylist` gives, except that dates, times and durations are their stored
counts, so nothing is rounded or out of Python's range.
"""

import decimal
import itertools
import math
import struct

import pyarrow as pa
from pyarrow import types

from colonnade import _core

EXACT = decimal.Context(prec=2000, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)
EDGE_ROWS = [0, 1, 31, 32, 33, 64, 65]

INTEGERS = [pa.int8(), pa.int16(), pa.int32(), pa.int64()]
INTEGERS += [pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()]
FLOATS = [pa.float32(), pa.float64()]
DECIMALS = [pa.decimal32(7, 2), pa.decimal64(18, 0), pa.decimal128(12, -2), pa.decimal128(38, 10)]
NUMBERS = [pa.bool_(), *INTEGERS, *FLOATS, *DECIMALS]
TIMES = [pa.date32(), pa.date64(), pa.time32("s"), pa.time64("ns"), pa.timestamp("s")]
TIMES += [pa.timestamp("ns"), pa.timestamp("us", "UTC"), pa.duration("ms"), pa.duration("ns")]
TEXTS = [pa.string(), pa.large_string(), pa.binary()]
FLAT = [pa.null(), *NUMBERS, *TIMES, *TEXTS]
DICTIONARIES = [
    pa.dictionary(pa.int8(), pa.string()),
    pa.dictionary(pa.uint16(), pa.float64()),
    pa.dictionary(pa.int32(), pa.int32()),
    pa.dictionary(pa.uint64(), pa.decimal128(20, 2)),
]
NESTED = [
    pa.list_(pa.int32()),
    pa.large_list(pa.list_(pa.string())),
    pa.list_(pa.float32(), 2),
    pa.struct({"a": pa.int64(), "b": pa.string()}),
    pa.struct({"a": pa.list_(pa.struct({"b": pa.float64(), "c": DICTIONARIES[0]}))}),
    pa.map_(pa.string(), pa.bool_()),
]
ALL_TYPES = FLAT + DICTIONARIES + NESTED

# One for each form that the key encoder has.
KEY_FORMS = [[pa.int32()], [pa.uint64()], [pa.int8(), pa.bool_()], [pa.string()], [NESTED[4]]]

DAY = 86_400 * 10**9
UNIT_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
OTHER_NAN = struct.unpack("<d", struct.pack("<Q", 0xFFF8_1234_0000_0000))[0]
SPECIAL_FLOATS = [0.0, -0.0, math.nan, OTHER_NAN, math.inf, -math.inf]


def nanoseconds(type):
    """In one step of a date, time, timestamp or duration."""
    return DAY if type == pa.date32() else UNIT_NANOSECONDS[getattr(type, "unit", "ms")]


def value_type(type):
    return type.value_type if types.is_dictionary(type) else type


def stored_range(type):
    """The least and the greatest integer that a type may store."""
    if types.is_decimal(type):
        return 1 - 10**type.precision, 10**type.precision - 1
    if types.is_time(type):
        return 0, DAY // nanoseconds(type) - 1
    if types.is_unsigned_integer(type):
        return 0, 2**type.bit_width - 1
    return -(2 ** (type.bit_width - 1)), 2 ** (type.bit_width - 1) - 1


def from_stored(type, stored):
    return decimal.Decimal(stored).scaleb(-type.scale, EXACT) if types.is_decimal(type) else stored


def random_type(rng, depth=3):
    """Any type, nested at most `depth` levels."""
    shape = rng.randrange(6) if depth > 1 else 0
    if shape < 2:
        return rng.choice(FLAT + DICTIONARIES)
    if shape == 2:
        return pa.struct({f"f{i}": random_type(rng, depth - 1) for i in range(rng.randint(1, 3))})
    child = random_type(rng, depth - 1)
    if shape == 3:
        return rng.choice([pa.list_, pa.large_list])(child)
    return pa.list_(child, rng.randint(1, 3)) if shape == 4 else pa.map_(pa.string(), child)


def random_float(rng, type, tame):
    if rng.random() < (0.03 if tame else 0.25):
        return rng.choice(SPECIAL_FLOATS)
    if tame or rng.random() < 0.4:
        return rng.choice([-1, 1]) * rng.randint(4, 16) / 8
    code = "<f" if type == pa.float32() else "<d"
    return struct.unpack(code, rng.randbytes(type.byte_width))[0]


def random_stored(rng, type, tame):
    low, high = stored_range(type)
    if tame or rng.random() < 0.3:
        stored = rng.randint(-4, 9)
    elif rng.random() < 0.4:
        stored = rng.choice([0, -1, low, low + 1, high, high - 1, high // 2 + 1])
    else:
        stored = rng.randint(low, high) >> rng.choice([0, rng.randrange(type.bit_width)])
    stored = min(max(stored, low), high)
    if type == pa.date64():
        return (stored if abs(stored) < 2**30 else stored >> 33) * 86_400_000
    return from_stored(type, stored)


def random_value(rng, type, nulls=0.2, tame=False):
    """Often an extreme of its type. A tame number is small enough to add up in any order."""
    type = value_type(type)
    if types.is_null(type) or rng.random() < nulls:
        return None
    if types.is_boolean(type):
        return rng.random() < 0.5
    if types.is_floating(type):
        return random_float(rng, type, tame)
    if types.is_struct(type):
        return {field.name: random_value(rng, field.type, nulls, tame) for field in type}
    if types.is_nested(type):
        size = getattr(type, "list_size", rng.choice([0, 1, 1, 2, 4]))
        if not types.is_map(type):
            return [random_value(rng, type.value_type, nulls, tame) for _ in range(size)]
        keys = [random_value(rng, type.key_type, 0) for _ in range(size)]
        return [(key, random_value(rng, type.item_type, nulls, tame)) for key in keys]
    if type in TEXTS or type == pa.large_binary():
        text = "x" * rng.choice([0, 0, 0, 6, 7, 15, 40])
        text += "".join(rng.choices("ab\0ñ€", k=rng.randrange(4)))
        return text if type in TEXTS[:2] else text.encode()
    return random_stored(rng, type, tame)


def random_values(rng, type, rows, nulls=0.2, distinct=None, tame=False):
    """Drawn from at most `distinct` values, and from few enough for a dictionary's indices."""
    if "dictionary" in str(type):
        distinct = min(distinct or 12, 12 if types.is_nested(type) else 60)
    if distinct is None:
        return [random_value(rng, type, nulls, tame) for _ in range(rows)]
    pool = [random_value(rng, type, nulls * types.is_nested(type), tame) for _ in range(distinct)]
    return [None if rng.random() < nulls else value for value in rng.choices(pool, k=rows)]


def dictionary_of(rng, type, values):
    """Keys come in no order, and include a repeat, a null and one that no row uses."""
    keys = list({repr(value): value for value in [*values, None]}.values())
    keys += [rng.choice(keys), random_value(rng, type, 0)]
    rng.shuffle(keys)
    places = {}
    for place, key in enumerate(keys):
        places.setdefault(repr(key), []).append(place)
    places["None"] += [None, None]
    indices = [rng.choice(places[repr(value)]) for value in values]
    return pa.DictionaryArray.from_arrays(
        array_of(rng, type.index_type, indices),
        array_of(rng, type.value_type, keys),
        ordered=type.ordered,
    )


def layout_of(rng, type, values):
    """The buffers after the validity, and the children, for values that are not null."""
    if types.is_struct(type):
        return [], [array_of(rng, f.type, [value[f.name] for value in values]) for f in type]
    if not types.is_nested(type):
        return pa.array(values, type).buffers()[1:], None
    elements = [element for value in values for element in value]
    if types.is_map(type):
        keys = pa.array([key for key, _ in elements], type.key_type)
        items = array_of(rng, type.item_type, [item for _, item in elements])
        child = pa.StructArray.from_arrays([keys, items], fields=[type.key_field, type.item_field])
    else:
        child = array_of(rng, type.value_type, elements)
    if types.is_fixed_size_list(type):
        return [], [child]
    offsets = itertools.accumulate(map(len, values), initial=0)
    width = pa.int64() if types.is_large_list(type) else pa.int32()
    return pa.array(offsets, width).buffers()[1:], [child]


def array_of(rng, type, values):
    """Holds `values` awkwardly: every node is a slice, and nulls lie over junk."""
    if types.is_null(type):
        return pa.nulls(len(values))
    if types.is_dictionary(type):
        return dictionary_of(rng, type, values)
    junk = random_values(rng, type, 3, nulls=0, distinct=3)
    spare = junk if None not in values else [*junk, None]
    lead = rng.choice([0, 0, 1, 3, 8, 13])
    padded = [*rng.choices(spare, k=lead), *values, *rng.choices(spare, k=rng.randrange(3))]
    valid = [value is not None for value in padded]
    validity = None if all(valid) else pa.array(valid).buffers()[1]
    filled = [rng.choice(junk) if value is None else value for value in padded]
    buffers, children = layout_of(rng, type, filled)
    whole = pa.Array.from_buffers(type, len(padded), [validity, *buffers], children=children)
    return whole.slice(lead, len(values))


def random_array(rng, type, rows, **shape):
    return array_of(rng, type, random_values(rng, type, rows, **shape))


def plain(array):
    type = array.type
    if isinstance(array, pa.ChunkedArray):
        return [value for chunk in array.chunks for value in plain(chunk)]
    if types.is_dictionary(type):
        keys = plain(array.dictionary)
        return [None if index is None else keys[index] for index in array.indices.to_pylist()]
    if types.is_temporal(type):
        return array.view(pa.int32() if type.bit_width == 32 else pa.int64()).to_pylist()
    if not types.is_nested(type) or not len(array):
        return array.to_pylist()
    if types.is_struct(type):
        fields = {field.name: plain(array.field(i)) for i, field in enumerate(type)}
        values = [{name: fields[name][row] for name in fields} for row in range(len(array))]
    else:
        elements = plain(array.values)
        if types.is_map(type):
            elements = [entry and tuple(entry.values()) for entry in elements]
        if types.is_fixed_size_list(type):
            offsets = [(array.offset + row) * type.list_size for row in range(len(array) + 1)]
        else:
            offsets = array.offsets.to_pylist()
        values = [elements[begin:end] for begin, end in itertools.pairwise(offsets)]
    if not array.null_count:
        return values
    return [
        value if valid else None
        for value, valid in zip(values, array.is_valid().to_pylist(), strict=True)
    ]


def spelled(values):
    """A form in which NaN equals NaN, and -0.0 differs from 0.0."""
    return list(map(repr, values))


def column_of(context, rng, type, values):
    return _core.column_import(context, array_of(rng, type, values))


def table_of(context, *arrays):
    return _core.table_create(context, [_core.column_import(context, array) for array in arrays])


def read(column):
    """A column's plain values, once Arrow has checked its layout and null counts."""
    array = column.to_arrow()
    array.validate(full=True)
    assert column.null_count == array.null_count
    return plain(array)
