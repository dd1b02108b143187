"""Joins that give pairs of rows, on every plan, against nested loops in Python."""

import collections
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from test_membership import overlapping_sides, random_options, rows_of

from colonnade import _core
from support import data, plans
from support.data import read, table_of
from support.oracles import is_missing, is_nan, key_of
from support.tables import check_null_counts, cost

KINDS = ["inner", "left", "right", "full", "semi", "anti"]


def equal_pairs(left, right, nulls_match=False, nans_differ=False, nan_is_null=False):
    def can_match(value):
        missing = is_missing(value, nan_is_null)
        return nulls_match if missing else not (nans_differ and is_nan(value))

    places = collections.defaultdict(list)
    for j, row in enumerate(right):
        places[key_of(row, nan_is_null)].append(j)
    return [
        (i, j)
        for i, row in enumerate(left)
        if all(map(can_match, row))
        for j in places.get(key_of(row, nan_is_null), ())
    ]


def in_order(pairs, kind):
    def place(pair):
        return [(row is None, row) for row in (pair[::-1] if kind == "right" else pair)]

    return sorted(pairs, key=place)


def expected_rows(pairs, kind, left_rows, right_rows):
    lefts, rights = {i for i, _ in pairs}, {j for _, j in pairs}
    if kind in ("semi", "anti"):
        return [(i, None) for i in range(left_rows) if (i in lefts) == (kind == "semi")]
    rows = list(pairs)
    if kind in ("left", "full"):
        rows += [(i, None) for i in range(left_rows) if i not in lefts]
    if kind in ("right", "full"):
        rows += [(None, j) for j in range(right_rows) if j not in rights]
    return in_order(rows, kind)


def listed(maps):
    left, right = maps
    check_null_counts(left)
    if right is None:
        return [(i, None) for i in read(left)]
    check_null_counts(right)
    assert left.type == right.type
    return list(zip(read(left), read(right), strict=True))


def check_joins(context, left, right, pairs, choices, match, kinds=KINDS, **options):
    expected = {kind: expected_rows(pairs, kind, left.rows, right.rows) for kind in kinds}
    for _ in plans.each(context, choices):
        index = _core.JoinIndex(context, right, **match) if right.column_count else None
        for kind, rows in expected.items():
            both = options | match
            assert listed(_core.join(context, left, right, kind, ordered=True, **both)) == rows, (
                kind
            )
            assert in_order(listed(_core.join(context, left, right, kind, **both)), kind) == rows
            assert _core.join_size(context, left, right, kind, **both) == len(rows), kind
            if index:
                assert listed(index.join(left, kind, ordered=True, **options)) == rows, kind
                assert index.size(left, kind, **options) == len(rows), kind


def check_sides(context, left, right, choices, kinds=KINDS, **match):
    pairs = equal_pairs(rows_of(left), rows_of(right), **match)
    tables = table_of(context, *left), table_of(context, *right)
    check_joins(context, *tables, pairs, choices, match, kinds)


@pytest.mark.parametrize("type", data.ALL_TYPES, ids=str)
def test_every_key_type(context, rng, type):
    for sizes, nulls, tame in [((70, 30), 0, True), ((9, 50), 0.2, False)]:
        sides = overlapping_sides(rng, [type], *sizes, nulls=nulls, tame=tame)
        check_sides(context, *sides, plans.some(rng, 2), **random_options(rng))


@pytest.mark.parametrize("case", range(20))
def test_several_keys(context, rng, case):
    types = [data.random_type(rng, 1 + case % 3) for _ in range(rng.choice([2, 2, 3, 5]))]
    shape = {"distinct": 4, "tame": case % 2, "nulls": rng.choice([0, 0.1, 0.3])}
    sides = overlapping_sides(rng, types, *rng.sample([10, 40, 60], 2), **shape)
    check_sides(context, *sides, plans.some(rng, 3), **random_options(rng))


@pytest.mark.parametrize("types", data.KEY_FORMS, ids=str)
def test_every_form_on_every_plan(context, rng, types):
    sides = overlapping_sides(rng, types, 300, 90, nulls=0.05, tame=rng.random() < 0.5)
    check_sides(context, *sides, plans.PLANS, ["inner", "full"], nulls_match=True)


@pytest.mark.parametrize("type", [pa.int32(), pa.int64()], ids=str)
@pytest.mark.parametrize("step", [1, 3, 7_000_003])
def test_unique_keys(context, rng, type, step):
    keys = [step * key for key in range(-100, 200)]
    right = rng.sample(keys, 300 if step == 1 else 150)
    sides = [pa.array(rng.choices(keys, k=700), type)], [pa.array(right, type)]
    check_sides(context, *sides, plans.PLANS, ["inner", "left"])
    assert _core.JoinIndex(context, table_of(context, *sides[1])).is_unique


@pytest.mark.parametrize("left_rows", data.EDGE_ROWS)
def test_edge_sizes(strained, rng, left_rows):
    for right_rows in (0, 1, 33):
        sides = overlapping_sides(rng, [pa.int64()], left_rows, right_rows, tame=True)
        check_sides(strained, *sides, {"": {}}, **random_options(rng))


def test_keys_of_different_types_compare_exactly(context):
    left = [pa.array([2**60 + 1, -1, 7, 2**60], pa.int64())]
    right = [pa.array([2.0**60, 7.5, 7.0, 7.0, float("nan")])]
    check_sides(context, left, right, plans.UNSTRAINED)
    check_sides(context, right, left, plans.UNSTRAINED)


@pytest.mark.parametrize(("nulls_match", "unique"), [(False, True), (True, False)])
def test_null_keys_repeat_only_if_they_match(context, nulls_match, unique):
    keys = table_of(context, pa.array([1, None, 2, None]))
    assert _core.JoinIndex(context, keys, nulls_match=nulls_match).is_unique == unique


@pytest.mark.parametrize("sizes", [(0, 3), (3, 0), (1, 1), (7, 150), (150, 1)])
def test_cross_join(context, sizes):
    left, right = (table_of(context, pa.nulls(rows)) for rows in sizes)
    pairs = [(i, j) for i in range(sizes[0]) for j in range(sizes[1])]
    check_joins(context, left, right, pairs, plans.STRAINS, {}, ["cross"])


def values_beside(context, rng, rows):
    values = [rng.choice([None, *range(5)]) for _ in range(rows)]
    return values, table_of(context, pa.array(values, pa.int16()))


@pytest.mark.parametrize("keys", ["repeated", "unique", "none"])
@pytest.mark.parametrize("sizes", [(60, 25), (6, 70), (0, 4), (4, 0)])
def test_condition(context, rng, keys, sizes):
    (mine, left_values), (theirs, right_values) = (values_beside(context, rng, n) for n in sizes)
    left, right = (
        rng.sample(range(80), rows) if keys == "unique" else rng.choices(range(4), k=rows)
        for rows in sizes
    )
    pairs = [
        (i, j)
        for i, a in enumerate(mine)
        for j, b in enumerate(theirs)
        if (keys == "none" or left[i] == right[j]) and None not in (a, b) and a < b
    ]
    tables = [table_of(context, pa.array(side, pa.int32())) for side in (left, right)]
    if keys == "none":
        tables = [_core.table_select(context, table, ()) for table in tables]
    less = _core.Expression(
        "less", _core.Expression("column", column=0), _core.Expression("column", column=1)
    )
    options = {"condition": less, "left_values": left_values, "right_values": right_values}
    check_joins(context, *tables, pairs, plans.STRAINS, {}, **options)


@pytest.mark.sanitize
@pytest.mark.parametrize("types", [*data.KEY_FORMS, data.DICTIONARIES[:1]], ids=str)
def test_each_kernel_once(context, rng, types):
    left, right = overlapping_sides(rng, types, 300, 60, nulls=0.05, tame=True)
    pairs = equal_pairs(rows_of(left), rows_of(right), nulls_match=True)
    tables = table_of(context, *left), table_of(context, *right)
    choices = {
        name: plans.PLANS[name] for name in ("auto-plain", "direct-tiny", "partitions-harsh")
    }
    for name in plans.each(context, choices):
        condition = _core.Expression("literal", True) if name == "direct-tiny" else None
        maps = _core.join(
            context, *tables, "full", ordered=True, nulls_match=True, condition=condition
        )
        assert listed(maps) == expected_rows(pairs, "full", 300, 60)


def test_identity_maps_may_be_skipped(context):
    left, right = table_of(context, pa.array([3, 1, 9])), table_of(context, pa.array([1, 3]))
    same, found = _core.join(context, left, right, "left", ordered=True, skip_identity=True)
    assert (same, read(found)) == (None, [1, 0, None])
    rows, _ = _core.join(context, left, right, "inner", ordered=True, skip_identity=True)
    assert read(rows) == [0, 1]


@pytest.mark.parametrize("sizes", [(900_000, 1_200_000), (2_000_000, 200_000)])
@pytest.mark.parametrize("shape", ["dense", "sparse", "skewed"])
def test_large_inputs(context, shape, sizes):
    random = np.random.default_rng(5)
    left, right = random.integers(0, 2 * sizes[1], sizes[0]), random.permutation(sizes[1])
    if shape == "skewed":
        right[::2], left[:3] = 5, 5
        right[1::4] //= 8
    counts = np.bincount(right, minlength=2 * sizes[1])[left]
    scale = 1 if shape == "dense" else 0x1234567891
    tables = [table_of(context, pa.array(side * scale)) for side in (left, right)]
    maps = _core.join(context, *tables, "inner", ordered=True)
    mine, theirs = (side.to_arrow().to_numpy().astype("int64") for side in maps)
    assert np.array_equal(mine, np.repeat(np.arange(sizes[0]), counts))
    assert np.array_equal(left[mine], right[theirs])
    assert (np.diff(mine * sizes[1] + theirs) > 0).all()


def test_a_result_too_large_is_counted_but_not_written(context):
    keys = table_of(context, pa.array(np.zeros(3_000_000, "int32")))
    for kind in ("inner", "cross"):
        assert _core.join_size(context, keys, keys, kind) == 9 * 10**12
        with pytest.raises(MemoryError, match="9000000000000 rows"):
            _core.join(context, keys, keys, kind)


def test_unique_keys_wait_once(context):
    keys = table_of(context, pa.array(range(0, 3000, 3)))
    left = table_of(context, pa.array(range(2000)))
    _, waits = cost(context, lambda: _core.join(context, left, keys, "inner", ordered=True))
    assert waits <= 1


def test_threads_share_an_index(context, rng):
    right = [rng.randrange(50) for _ in range(200)]
    index = _core.JoinIndex(context, table_of(context, pa.array(right)))

    def matches(key):
        return read(index.join(table_of(context, pa.array([key])), "inner", ordered=True)[1])

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(matches, range(50)))
    assert found == [[j for j, key in enumerate(right) if key == wanted] for wanted in range(50)]


@pytest.mark.parametrize("conditional", [False, True])
def test_failed_allocations_leak_nothing(context, conditional):
    left = table_of(context, pa.array([1, 5, 2], pa.int8()), pa.array([0, 0, 0], pa.int8()))
    right = table_of(context, pa.array([2, 1, 2, 7] * 4), pa.array([0] * 16))
    options = {"condition": _core.Expression("literal", True)} if conditional else {}
    maps = plans.survive_allocation_failures(
        context, lambda: _core.join(context, right, left, "full", ordered=True, **options)
    )
    assert len(maps[0]) == 17


def test_bad_arguments(context):
    numbers, text = table_of(context, pa.array([1])), table_of(context, pa.array(["a"]))
    longer, no_keys = table_of(context, pa.array([1, 2])), _core.table_select(context, text, ())
    first = _core.Expression("column", column=0)
    with pytest.raises(TypeError, match="cannot compare"):
        _core.join(context, numbers, text, "left")
    with pytest.raises(ValueError, match="key columns"):
        _core.join(context, numbers, no_keys, "inner")
    with pytest.raises(ValueError, match="a key column or a condition"):
        _core.join(context, no_keys, no_keys, "inner")
    with pytest.raises(TypeError, match="must be bool"):
        _core.join(context, numbers, numbers, "inner", condition=first, left_values=numbers)
    with pytest.raises(ValueError, match="rows of keys"):
        _core.join(context, numbers, numbers, "semi", condition=first, right_values=longer)
