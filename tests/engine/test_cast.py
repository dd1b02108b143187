"""Casts, against Python's own int, float, Decimal and Fraction."""

import itertools
import math
import re
import struct
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import types

from colonnade import _core
from support import data, plans
from support.data import column_of, random_values, read, spelled
from support.oracles import is_missing

NUMBERS = [*data.NUMBERS, pa.decimal128(38, 38), pa.decimal128(38, 0), pa.decimal64(3, -12)]


def nearest_float32(number):
    """Rounds once, where going through a double would round twice."""
    size = abs(Fraction(number))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    place = Fraction(2) ** max(exponent - 23, -149)
    rounded = round(size / place) * place
    return math.copysign(float(rounded) if rounded < 2**128 else math.inf, number)


def converted(value, type):
    if types.is_boolean(type):
        return bool(value)
    if types.is_floating(type):
        if type == pa.float64() or not math.isfinite(value):
            return float(value)
        if math.isinf(nearest := nearest_float32(value)):
            raise OverflowError
        return nearest
    if not math.isfinite(value):
        raise OverflowError
    stored = Fraction(value) * Fraction(10) ** getattr(type, "scale", 0)
    if types.is_decimal(type):
        stored += Fraction(1 if stored > 0 else -1, 2)
    low, high = data.stored_range(type)
    if not low <= int(stored) <= high:
        raise OverflowError
    return data.from_stored(type, int(stored))


def parsed(text, type):
    if types.is_boolean(type):
        return ["false", "true", "0", "1"].index(text.strip().lower()) % 2 == 1
    if types.is_integer(type):
        return converted(int(text), type)
    value = float(text)
    if types.is_decimal(type):
        if "n" in text.lower():
            raise ValueError
        return converted(Decimal(text) if 0 < abs(value) < math.inf else value, type)
    exact = type == pa.float64() or not 0 < abs(value) < math.inf
    return value if exact else nearest_float32(Decimal(text))


def check_cast(context, rng, source, values, type, oracle, nan_is_null=False):
    expected, errors = [], {}
    for row, value in enumerate(values):
        try:
            expected.append(None if is_missing(value, nan_is_null) else oracle(value, type))
        except (OverflowError, ValueError) as error:
            expected.append(None)
            errors[row] = error.__class__
    column = column_of(context, rng, source, values)
    got = _core.cast(context, column, type, null_on_error=True, nan_is_null=nan_is_null)
    assert got.type.to_arrow() == type
    got = read(got)
    if types.is_floating(type):
        got, expected = spelled(got), spelled(expected)
    rows = zip(values, got, expected, strict=True)
    assert [row for row in rows if row[1] != row[2]] == [], (source, type)
    if errors:
        with pytest.raises(errors[min(errors)], match=f"row {min(errors)}:"):
            _core.cast(context, column, type, nan_is_null=nan_is_null)
    else:
        strict = read(_core.cast(context, column, type, nan_is_null=nan_is_null))
        assert (spelled(strict) if types.is_floating(type) else strict) == expected


@pytest.mark.parametrize("source", NUMBERS + data.DICTIONARIES[1:], ids=str)
def test_between_numbers(context, rng, source):
    values = random_values(rng, source, 120, nulls=0.1)
    if source == pa.float64():
        values += [0.125, -0.125, 2.675, 127.9, -128.9, -0.9, 2.0**63, -(2.0**63), 2.0**64, 1e38]
    if source == pa.int64():
        values.append(2**60 + 2**36 + 1)  # Rounds down to float32 if it goes through a double.
    for type in NUMBERS:
        check_cast(context, rng, source, values, type, converted, rng.random() < 0.5)


@pytest.mark.parametrize(
    "family",
    [
        [pa.date32(), pa.date64(), pa.timestamp("s"), pa.timestamp("us"), pa.timestamp("ns")],
        [pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")],
        [pa.duration("s"), pa.duration("ms"), pa.duration("ns")],
    ],
    ids=lambda family: str(family[0]),
)
def test_time_units_round_down(context, rng, family):
    for source, target in itertools.product(family, repeat=2):

        def rescaled(value, type, source=source):
            instant = value * data.nanoseconds(source)
            instant -= instant % data.DAY if types.is_date(type) else 0
            return converted(instant // data.nanoseconds(type), type)

        check_cast(context, rng, source, random_values(rng, source, 60), target, rescaled)
        check_cast(context, rng, source, random_values(rng, source, 9), pa.int64(), converted)


def hard_doubles(rng):
    powers = [2.0**n for n in range(-1074, 1024)] + [float(f"1e{n}") for n in range(-323, 309)]
    around = [math.nextafter(power, side) for power in powers for side in (0, math.inf)]
    short = [float(f"{rng.randrange(10 ** rng.randint(1, 17))}e{n}") for n in range(-330, 290)]
    scattered = list(struct.unpack("<4000d", rng.randbytes(32000)))
    return powers + around + short + scattered + [n * 5e-324 for n in range(40)]


def test_doubles_print_as_repr_and_read_back(context, rng):
    values = hard_doubles(rng) + data.SPECIAL_FLOATS
    text = _core.cast(context, column_of(context, rng, pa.float64(), values), pa.string())
    assert read(text) == spelled(values)
    assert spelled(read(_core.cast(context, text, pa.float64()))) == spelled(values)


def test_singles_print_their_shortest_digits_and_read_back(context, rng):
    powers = np.arange(256, dtype=np.uint32) << 23
    bits = [
        powers,
        powers + 1,
        powers - 1,
        np.arange(40),
        np.frombuffer(rng.randbytes(16000), "u4"),
    ]
    values = np.concatenate(bits).astype(np.uint32).view(np.float32)
    text = _core.cast(context, _core.column_import(context, pa.array(values)), pa.string())
    assert read(text) == [repr(float(np.format_float_scientific(value))) for value in values]
    assert spelled(read(_core.cast(context, text, pa.float32()))) == spelled(values.tolist())


@pytest.mark.parametrize("source", [t for t in NUMBERS if t != pa.float32()], ids=str)
def test_numbers_print_as_str_and_read_back(strained, rng, source):
    for rows in (rng.choice(data.EDGE_ROWS), 200):
        values = random_values(rng, source, rows)
        type = rng.choice([pa.string(), pa.large_string()])
        check_cast(strained, rng, source, values, type, lambda v, _: str(v), rng.random() < 0.5)
        text = _core.cast(strained, column_of(strained, rng, source, values), type)
        assert spelled(read(_core.cast(strained, text, source))) == spelled(values)


def halfway_numerals(low, high):
    """The exact middle of two floats, and numerals that miss it by a digit far to the right."""
    middle = data.EXACT.divide(data.EXACT.add(Decimal(low), Decimal(high)), 2)
    nudges = [Decimal(1).scaleb(middle.adjusted() - places) for places in (18, 25, 766, 900)]
    nudged = [move(middle, n) for n in nudges for move in (data.EXACT.add, data.EXACT.subtract)]
    return [format(middle, "f"), *map(str, nudged)]


@pytest.mark.parametrize("type", data.FLOATS, ids=str)
def test_halfway_numerals_round_correctly(context, rng, type):
    number = type.to_pandas_dtype()
    limits = np.finfo(number)
    lows = [0, limits.smallest_subnormal, limits.tiny, 2.0**53, 2.0**24, 1]
    lows += [abs(v) for v in random_values(rng, type, 150, nulls=0) if abs(v) < limits.max]
    texts = halfway_numerals(float(limits.max), 2**limits.maxexp)
    for low in map(number, lows):
        texts += halfway_numerals(float(low), float(np.nextafter(low, number(math.inf))))
    check_cast(context, rng, pa.string(), texts, type, parsed)


ODD_TEXTS = [
    *["", " ", "+", "-", ".", "-.", "e5", "1e", "1e+", ".e1", "1.2.3", "1 2", "--1", "0x10", "1,0"],
    *["1.", ".5", "+.5e-0", " 12\t\n", "-0", "007", "1_000", "1__0", "_1", "1_", "1_.0", "1e1_0"],
    *["inf", "-Infinity", "NaN", "infinit", "nan0", "1\0", "ñ", "True", "FALSE", " true ", "truee"],
    *[
        "0",
        "1",
        "127",
        "128",
        "-128",
        "-129",
        str(2**63),
        str(-(2**63)),
        str(2**64 - 1),
        str(2**64),
    ],
    *["9" * 38, "9" * 39, "0." + "9" * 39, "0.005", "-0.005", "0.00499", "99999.995", "5e11"],
    *["1e999", "1e-999", "0e999", "1e" + "9" * 30, "1e-" + "9" * 30, "2.4703282292062328e-324"],
    *["0" * 2000 + "1", "1" + "0" * 2000 + "e-2000", "0." + "0" * 2000 + "1e2001", None],
]


@pytest.mark.parametrize("type", NUMBERS, ids=str)
def test_text_parses_as_in_python(context, rng, type):
    texts = ["".join(rng.choices("0011223456789.e-+_ ", k=rng.randint(1, 7))) for _ in range(300)]
    for _ in range(150):
        digits = str(rng.randrange(10 ** rng.randint(1, 45)))
        point = rng.randint(0, len(digits))
        texts.append(f"{digits[:point]}.{digits[point:]}e{rng.randint(-45, 30)}")
    check_cast(context, rng, pa.string(), ODD_TEXTS + texts, type, parsed)


@pytest.mark.parametrize("type", [pa.int64(), pa.float64(), pa.decimal128(38, 9)], ids=str)
def test_long_numerals_parse_as_in_python(context, rng, type):
    def run():
        return "".join(rng.choices(rng.choice(["0", "0", "0123456789"]), k=rng.randint(0, 300)))

    marks = ["", "", "1", ".", "_", "/", ":", "é"]
    texts = [run() + rng.choice(marks) + run() + rng.choice(marks) + run() for _ in range(300)]
    texts += [f"{run()}.{run()}e{rng.randint(-300, 300)}" for _ in range(100)]
    check_cast(context, rng, pa.string(), texts, type, parsed)


@pytest.mark.sanitize
@pytest.mark.parametrize("type", [pa.bool_(), pa.int8(), *data.FLOATS, data.DECIMALS[3]], ids=str)
def test_text_to_numbers_and_back(context, rng, type):
    texts = ODD_TEXTS + halfway_numerals(0, 5e-324) + halfway_numerals(1, 1 + 2**-23)
    check_cast(context, rng, data.DICTIONARIES[0], texts * 4, type, parsed)
    values = random_values(rng, type, 300)
    text = _core.cast(context, column_of(context, rng, type, values), pa.string())
    assert spelled(read(_core.cast(context, text, type))) == spelled(values)
    check_cast(context, rng, type, values, pa.decimal64(18, 3), converted)


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("12x", ValueError, 'row 2: "12x" does not parse as int8'),
        ("", ValueError, 'row 2: "" does not parse as int8'),
        ("300", OverflowError, 'row 2: "300" does not fit int8'),
        ("€" * 500, ValueError, f'row 2: "{"€" * 26}..." does not parse'),
    ],
    ids=["malformed", "empty", "too large", "long"],
)
def test_an_error_names_the_row_and_its_text(context, rng, text, error, message):
    for type in (pa.string(), data.DICTIONARIES[0]):
        column = column_of(context, rng, type, ["1", None, text, "?"] * 5)
        with pytest.raises(error, match=re.escape(message)):
            _core.cast(context, column, pa.int8())


def test_a_bad_key_that_no_row_uses_is_no_error(context):
    array = pa.DictionaryArray.from_arrays([2, 0, None, 2], ["1", "bad", "3"])
    assert read(_core.cast(context, _core.column_import(context, array), "int8")) == [3, 1, None, 3]


@pytest.mark.parametrize("type", data.ALL_TYPES, ids=str)
def test_null_and_a_type_itself_cast_to_any_type(context, rng, type):
    assert read(_core.cast(context, _core.column_import(context, pa.nulls(3)), type)) == [None] * 3
    array = data.random_array(rng, type, 9)
    same = _core.cast(context, _core.column_import(context, array), type)
    assert spelled(read(same)) == spelled(data.plain(array))


@pytest.mark.parametrize(
    ("source", "type"),
    [
        (pa.list_(pa.int8()), pa.int8()),
        (pa.float64(), pa.timestamp("s")),
        (pa.duration("s"), pa.timestamp("s")),
        (pa.timestamp("s", "Asia/Tokyo"), pa.date32()),
        (pa.binary(), pa.string()),
    ],
    ids=str,
)
def test_casts_without_a_meaning(context, source, type):
    with pytest.raises(TypeError, match="cannot cast"):
        _core.cast(context, _core.column_import(context, pa.nulls(2, source)), type)


def test_failed_allocations(context, rng):
    column = column_of(context, rng, data.DICTIONARIES[1], [1.5, None, -2.0] * 9)
    result = plans.survive_allocation_failures(
        context, lambda: _core.cast(context, _core.cast(context, column, "string"), "float32")
    )
    assert read(result) == [1.5, None, -2.0] * 9
