"""Semi joins, anti joins, NOT IN and contains on every plan, against Python's sets."""

import itertools
import math
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pyarrow as pa
import pytest

from colonnade import _core
from support import data, plans
from support.data import array_of, random_values, read, table_of
from support.oracles import is_missing, is_nan, key_of

FLAGS = ["nulls_match", "nans_differ", "nan_is_null"]


def random_options(rng):
    return {flag: rng.random() < 0.4 for flag in FLAGS}


def rows_of(arrays):
    columns = [data.plain(array) for array in arrays]
    for values, array in zip(columns, arrays, strict=True):
        if pa.types.is_temporal(array.type):
            values[:] = [value and value * data.nanoseconds(array.type) for value in values]
    return list(zip(*columns, strict=True))


def contained(left, right, nulls_match=False, nans_differ=False, nan_is_null=False):
    def can_match(value):
        return (
            nulls_match if is_missing(value, nan_is_null) else not (nans_differ and is_nan(value))
        )

    keys = {key_of(row, nan_is_null) for row in right}
    return [all(map(can_match, row)) and key_of(row, nan_is_null) in keys for row in left]


def not_in(left, right, nulls_match=False, nans_differ=False, nan_is_null=False):
    """A row must differ from every build row in some column where neither is null."""

    def known(row):
        return [None if is_missing(v, nan_is_null) else key_of(v, nan_is_null) for v in row]

    def differ(a, b):
        return a and b and (a != b or (nans_differ and a == key_of(math.nan)))

    build = {tuple(known(row)) for row in right}
    return [all(any(map(differ, row, other)) for other in build) for row in map(known, left)]


def check_membership(context, left, right, choices=plans.PLANS, **options):
    left_rows, right_rows = rows_of(left), rows_of(right)
    found = contained(left_rows, right_rows, **options)
    masks = {"semi": found, "anti": [not hit for hit in found]}
    if not options.get("nulls_match"):
        masks["not_in"] = not_in(left_rows, right_rows, **options)
    chosen = {kind: list(itertools.compress(itertools.count(), masks[kind])) for kind in masks}
    probe, build = table_of(context, *left), table_of(context, *right)
    for _ in plans.each(context, choices):
        kept = _core.KeySet(context, build, **options)
        assert read(_core.table_contains(context, build, probe, **options)) == found, options
        assert read(kept.contains(probe)) == found, options
        for kind, rows in chosen.items():
            got = _core.membership_join(context, probe, build, kind, **options)
            assert read(got) == rows, (kind, options)
            assert read(kept.join(probe, kind)) == rows, (kind, options)


def overlapping_sides(rng, types, left_rows, right_rows, **shape):
    """Two tables whose rows come from one pool, so that some match and some do not."""
    size = max(right_rows, 4)
    pool = list(zip(*(random_values(rng, type, size, **shape) for type in types), strict=True))
    sides = rng.choices(pool, k=left_rows), rng.choices(pool[: size // 2], k=right_rows)
    return [
        [array_of(rng, type, [row[i] for row in rows]) for i, type in enumerate(types)]
        for rows in sides
    ]


@pytest.mark.parametrize("type", data.ALL_TYPES, ids=str)
def test_every_key_type(context, rng, type):
    for nulls, tame in [(0, True), (0, False), (0.2, False)]:
        sides = overlapping_sides(rng, [type], 100, 40, nulls=nulls, tame=tame)
        check_membership(context, *sides, **random_options(rng))


@pytest.mark.parametrize("types", [*data.KEY_FORMS, [pa.float64()], data.DICTIONARIES[:1]], ids=str)
def test_few_rows_against_many(context, rng, types):
    for _ in range(4):
        sides = overlapping_sides(rng, types, 8, 300, nulls=0.1)
        check_membership(context, *sides, plans.STRAINS, **random_options(rng))


@pytest.mark.parametrize("case", range(30))
def test_several_keys(context, rng, case):
    types = [data.random_type(rng, 1 + case % 3) for _ in range(rng.choice([2, 2, 3, 4, 9]))]
    shape = {"distinct": 4, "tame": case % 2, "nulls": rng.choice([0, 0.1, 0.3])}
    check_membership(
        context, *overlapping_sides(rng, types, 60, 20, **shape), **random_options(rng)
    )


@pytest.mark.parametrize("columns", [2, 3, 6])
def test_not_in_with_nulls_in_any_column(context, rng, columns):
    for left_nulls, right_nulls in [(0, 0.15), (0.3, 0), (0.3, 0.15)]:
        left, right = (
            [
                data.random_array(rng, type, rows, nulls=nulls, tame=True)
                for type in [pa.int32(), pa.float64(), pa.int8()][:columns] * (1 + columns // 6)
            ]
            for rows, nulls in [(120, left_nulls), (8, right_nulls)]
        )
        check_membership(context, left, right, **random_options(rng) | {"nulls_match": False})


@pytest.mark.parametrize("left_rows", data.EDGE_ROWS)
def test_few_rows(context, rng, left_rows):
    for right_rows, nulls in [(0, 0.3), (1, 0), (33, 0.3), (5, 1)]:
        types = rng.choice([[pa.int32()], [pa.int64()], [pa.string()], [pa.int8(), pa.float32()]])
        sides = overlapping_sides(rng, types, left_rows, right_rows, nulls=nulls)
        check_membership(context, *sides, **random_options(rng))


@pytest.mark.parametrize("flags", list(itertools.product([False, True], repeat=3)), ids=str)
def test_every_option(context, rng, flags):
    values = [1.0, -0.0, 0.0, math.nan, data.OTHER_NAN, None, 2.0]
    for type, build in itertools.product(
        [pa.float32(), data.DICTIONARIES[1]], [[0.0, math.nan], [1.0, None], [-0.0]]
    ):
        left, right = array_of(rng, type, values), array_of(rng, type, build)
        check_membership(context, [left], [right], **dict(zip(FLAGS, flags, strict=True)))


def test_not_in_states_its_limit_of_nullable_keys(context):
    nullable, full = pa.array([1, None, 1]), pa.array([5, 5, 6])
    left = table_of(context, *[nullable] * 32, *[full] * 8)
    right = table_of(context, *[nullable[:1]] * 32, *[full[:1]] * 8)
    assert read(_core.membership_join(context, left, right, "not_in")) == [2]
    wide = table_of(context, *[nullable] * 33)
    with pytest.raises(NotImplementedError, match="at most 32"):
        _core.membership_join(context, wide, wide, "not_in")


@pytest.mark.parametrize("type", data.INTEGERS, ids=str)
def test_every_bit_pattern_is_a_key(context, rng, type):
    low, high = data.stored_range(type)
    pool = [0, 1, max(low, -1), low, low + 1, high - 1, high]
    left = array_of(rng, type, pool * 5)
    for build in ([0], [pool[2]], [low], [high], [low, high], [high - 1, high], pool):
        check_membership(context, [left], [array_of(rng, type, build)], plans.UNSTRAINED)


LANDMARKS = [0, 1, -1, 100, 255, 256, 1200, 2**24 + 1, 2**32, 2**53, 2**53 + 1, 2**60, 2**60 + 1]
LANDMARKS += [2**63 - 1, 2**63, -(2**63), 2**64 - 1, Decimal("0.1"), Decimal("0.5"), 10**22, 10**23]


def landmarks_in(type):
    """The values of a type that lie on or next to numbers where types part ways."""
    type = data.value_type(type)
    if pa.types.is_boolean(type):
        return [False, True]
    if pa.types.is_floating(type):
        return [*map(float, LANDMARKS), -0.0, math.nan, math.inf]
    low, high = data.stored_range(type)
    stored = (int(Decimal(value).scaleb(getattr(type, "scale", 0))) for value in LANDMARKS)
    return [data.from_stored(type, value) for value in stored if low <= value <= high]


@pytest.mark.parametrize("left_type", data.NUMBERS + data.DICTIONARIES[1:], ids=str)
def test_numbers_of_any_two_types_match_exactly(context, rng, left_type):
    left = array_of(rng, left_type, [*landmarks_in(left_type), None])
    for right_type in [*data.NUMBERS, data.DICTIONARIES[1], pa.null()]:
        values = [None] if right_type == pa.null() else [*landmarks_in(right_type), None]
        right = array_of(rng, right_type, [value for value in values if rng.random() < 0.8])
        print(left_type, "in", right_type)
        check_membership(context, [left], [right], plans.some(rng, 2), **random_options(rng))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (pa.timestamp("s"), pa.timestamp("ns")),
        (pa.timestamp("s"), pa.date32()),
        (pa.date32(), pa.date64()),
        (pa.duration("ns"), pa.duration("ms")),
        (pa.time32("s"), pa.time32("ms")),
        (pa.string(), pa.large_string()),
        (pa.string(), data.DICTIONARIES[0]),
        (data.DICTIONARIES[0], pa.string()),
        (pa.list_(pa.int8()), pa.large_list(pa.float64())),
        (pa.struct({"a": pa.uint64()}), pa.struct({"a": pa.int8()})),
    ],
    ids=str,
)
def test_related_types_match(context, rng, left, right):
    sides = []
    for type, rows in [(left, 60), (right, 12)]:
        values = random_values(rng, type, rows, nulls=0.1)
        if pa.types.is_temporal(type):
            step = 10**9 if pa.types.is_time(type) else data.DAY
            values += [count * step // data.nanoseconds(type) for count in (1, 77, rows)]
        sides.append([array_of(rng, type, values)])
    check_membership(context, *sides)
    check_membership(context, *sides, nulls_match=True)


@pytest.mark.sanitize
@pytest.mark.parametrize("types", data.KEY_FORMS, ids=lambda types: str(types[0]))
def test_each_form_of_key_over_several_blocks(context, rng, types):
    narrow = types[0] != pa.uint64()
    left, right = overlapping_sides(rng, types, 2500, 600, nulls=0.02, distinct=200, tame=narrow)
    check_membership(context, left, right, nulls_match=len(types) == 1)


@pytest.mark.parametrize("count", [2, 5])
def test_keys_that_pack_once_they_are_narrowed(context, rng, count):
    left, right = overlapping_sides(rng, [pa.int64()] * count, 300, 200, nulls=0.1, tame=True)
    left = [pa.concat_arrays([array, pa.array([-5, 10, 2**62])]) for array in left]
    for nulls_match in (False, True):
        check_membership(context, left, right, nulls_match=nulls_match)


@pytest.mark.sanitize
def test_mixed_types_over_several_blocks(context, rng):
    left = [data.random_array(rng, type, 600, tame=True) for type in (pa.float64(), pa.int8())]
    types = (data.DICTIONARIES[3], pa.uint64())
    right = [data.random_array(rng, type, 20, nulls=0.05, tame=True) for type in types]
    check_membership(context, left, right, plans.STRAINS)


def test_known_answers(planned):
    def contains(needles, haystack, **options):
        columns = [_core.column_import(planned, pa.array(side)) for side in (haystack, needles)]
        return read(_core.column_contains(planned, *columns, **options))

    def join(left, kind, right, **options):
        tables = [table_of(planned, pa.array(side)) for side in (left, right)]
        return read(_core.membership_join(planned, *tables, kind, **options))

    assert contains([math.nan], [4, math.nan]) == [True]
    assert contains([math.nan], [4, math.nan], nans_differ=True) == [False]
    assert contains([2**60 + 1], pa.array([2**60], pa.uint64())) == [False]
    for null in (pa.nulls(1), pa.nulls(1, pa.int64())):
        assert contains([-1, 8], null) == [False, False]
        assert join([3, None], "semi", null) == []
        assert join([3, None], "semi", null, nulls_match=True) == [1]
    assert join([5, 6], "not_in", [5, None]) == []
    assert join([5, None], "not_in", pa.array([], pa.int64())) == [0, 1]
    required = pa.struct([pa.field(name, pa.int64(), nullable=False) for name in "ab"])
    structs = [{"a": 5, "b": 6}, {"a": None, "b": 7}]
    assert join(structs, "anti", pa.array(structs[:1], required)) == [1]


@pytest.mark.parametrize("type", data.FLAT + data.DICTIONARIES, ids=str)
def test_a_scalar_is_looked_up(context, rng, type):
    needles = [*random_values(rng, type, 8, nulls=0), None]
    for rows in (0, 33, 700):
        values = rng.choices(needles[1:4], k=rows) + rng.sample(needles, 2)[:rows]
        haystack = data.column_of(context, rng, type, values)
        for needle in needles:
            options = random_options(rng)
            scalar = pa.scalar(needle, data.value_type(type))
            got = _core.scalar_contains(context, haystack, scalar, **options)
            assert [got] == contained([(needle,)], zip(values), **options), (needle, options)


@pytest.mark.sanitize
def test_a_scalar_of_another_type_is_looked_up_exactly(context):
    haystack = _core.column_import(context, pa.array([2**60, 3, 2**64 - 1], pa.uint64()))
    needles = {2**60: True, 2**60 + 1: False, -1: False, 3.0: True, 3.5: False, None: False}
    assert {n: _core.scalar_contains(context, haystack, n) for n in needles} == needles


def test_a_kept_set_outlives_its_table_and_serves_many_threads(planned):
    kept = _core.KeySet(planned, table_of(planned, pa.array(map(str, range(0, 300, 3)))))

    def probe(start):
        words = pa.array(map(str, range(start, start + 90)))
        return read(kept.contains(table_of(planned, words.dictionary_encode())))

    with ThreadPoolExecutor(4) as pool:
        got = list(pool.map(probe, range(8)))
    assert got == [[n % 3 == 0 for n in range(start, start + 90)] for start in range(8)]


def test_bad_input(context):
    numbers, words = table_of(context, pa.array([1])), table_of(context, pa.array(["a"]))
    with pytest.raises(TypeError, match="string"):
        _core.membership_join(context, numbers, words, "semi")
    with pytest.raises(TypeError, match="string"):
        _core.KeySet(context, words).contains(numbers)
    with pytest.raises(TypeError, match="string"):
        _core.scalar_contains(context, numbers.column(0), "a")
    with pytest.raises(ValueError, match="key"):
        _core.table_contains(context, numbers, _core.table_select(context, numbers, [0, 0]))
    with pytest.raises(ValueError, match="key"):
        _core.KeySet(context, _core.table_select(context, numbers, []))
    unrelated = [
        (pa.timestamp("s"), pa.duration("s")),
        (pa.timestamp("s"), pa.timestamp("s", "UTC")),
        (pa.list_(pa.int8()), pa.list_(pa.string())),
        (pa.struct({"a": pa.int8()}), pa.struct({"a": pa.int8(), "b": pa.int8()})),
    ]
    for types in unrelated:
        with pytest.raises(TypeError):
            _core.table_contains(context, *(table_of(context, pa.nulls(1, t)) for t in types))


@pytest.mark.parametrize(("kind", "expected"), [("semi", [0]), ("not_in", [3])])
def test_failed_allocations(planned, kind, expected):
    left = table_of(planned, pa.array([1, None, 2, 7]), pa.array(["a", "a", "c", None]))
    right = table_of(planned, pa.array([1.0, 2.0]), pa.array(["a", None]).dictionary_encode())
    rows = plans.survive_allocation_failures(
        planned, lambda: _core.membership_join(planned, left, right, kind)
    )
    assert read(rows) == expected
