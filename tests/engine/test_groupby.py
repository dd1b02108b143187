"""Groupby on every plan, against groups made in a Python dict."""

import math
from decimal import Decimal

import pyarrow as pa
import pytest

from colonnade import _core
from support import data, oracles, plans
from support.data import random_array, read, table_of
from support.oracles import is_missing, key_of

ORDERS = ["any", "key", "first_seen"]


def random_options(rng):
    flags = ["drop_null_keys", "nulls_first", "nan_is_null"]
    return {"order": rng.choice(ORDERS)} | {flag: rng.random() < 0.4 for flag in flags}


def check_groupby(context, keys, values, requests, choices=plans.PLANS, **options):
    nan_is_null = options.get("nan_is_null", False)

    def identity(key):
        return key_of(key, nan_is_null, options.get("nulls_first"))

    groups = {}
    for row, key in enumerate(zip(*map(data.plain, keys), strict=True)):
        if not (options.get("drop_null_keys") and any(is_missing(k, nan_is_null) for k in key)):
            groups.setdefault(identity(key), []).append(row)
    if options.get("order") == "key":
        groups = dict(sorted(groups.items()))
    answers = oracles.Answers(values, requests, list(groups.values()), nan_is_null)

    key_table, value_table = table_of(context, *keys), table_of(context, *values)
    for _ in plans.each(context, choices):
        got_keys, got = _core.groupby(context, key_table, value_table, answers.requests, **options)
        assert [c.type for c in got_keys.columns] == [c.type for c in key_table.columns]
        found = [identity(key) for key in zip(*map(read, got_keys.columns), strict=True)]
        places = {key: place for place, key in enumerate(found)}
        assert len(found) == len(groups)
        assert places.keys() == groups.keys()
        if options.get("order", "any") != "any":
            assert found == list(groups), options
        answers.check([column.to_arrow() for column in got.columns], [places[k] for k in groups])
        for request in answers.overflowing:
            with pytest.raises(OverflowError):
                _core.groupby(context, key_table, value_table, [request], **options)


def check_grouping(context, keys, choices=plans.PLANS, **options):
    """Sums of squared row numbers show that each row went to the right group."""
    values = pa.array([row * row for row in range(len(keys[0]))], pa.int64())
    check_groupby(context, keys, [values], [(0, "sum", {}), (0, "size", {})], choices, **options)


@pytest.mark.sanitize
@pytest.mark.parametrize("nan_is_null", [False, True])
def test_many_float_columns_into_few_groups(context, rng, nan_is_null):
    rows = 900
    keys = pa.array([rng.choice([None, 0, 0, 0, 1, 2, 5, 9]) for _ in range(rows)], pa.int32())
    odd = [[], [None], [math.nan, None], [math.inf, -0.0]]

    def column(rare, share, type):
        cells = [rng.randint(-99, 99) / 4 for _ in range(rows + 3)]
        cells = [rng.choice(rare) if rare and rng.random() < share else cell for cell in cells]
        return pa.array(cells, type)[3:]

    kinds = [(0.01, pa.float64()), (0.98, pa.float32())]
    values = [column(rare, share, type) for rare in odd for share, type in kinds]
    values.append(pa.array(range(rows)))
    requests = [(c, op, {}) for c in range(len(values)) for op in ["min", "max", "count", "mean"]]
    for drop in [False, True]:
        check_groupby(
            context, [keys], values, requests, nan_is_null=nan_is_null, drop_null_keys=drop
        )


@pytest.mark.sanitize
@pytest.mark.parametrize("share_of_large", [0, 0.002, 0.5])
def test_decimal_sums_on_both_sides_of_a_word(context, rng, share_of_large):
    small, large = [None, 1, -7, 2**63 - 1, -(2**63)], [2**63, -(2**63) - 1, 2**64, -(10**30)]
    cells = [rng.choice(large if rng.random() < share_of_large else small) for _ in range(2600)]
    values = pa.array(cells, pa.decimal128(38, 0))[5:]
    keys = pa.array([rng.randrange(3) for _ in range(len(values))])
    check_groupby(context, [keys], [values], [(0, op, {}) for op in ["sum", "count", "max"]])
    total = _core.column_reduce(context, _core.column_import(context, values), "sum")
    assert total.as_py() == sum(filter(None, cells[5:]))


@pytest.mark.parametrize("type", data.ALL_TYPES, ids=str)
def test_every_key_type(context, rng, type):
    for order, nulls in zip(ORDERS, rng.sample([0, 0.1, 0.3], 3), strict=True):
        keys = random_array(rng, type, 150, nulls=nulls, distinct=rng.choice([3, 25]))
        check_grouping(context, [keys], **random_options(rng) | {"order": order})


@pytest.mark.parametrize("case", range(30))
def test_several_keys(context, rng, case):
    count = rng.choice([2, 2, 3, 4, 9])
    types = [data.random_type(rng, 1 + case % 3) for _ in range(count)]
    shape = {"distinct": 2 if count > 4 else 4, "tame": case % 2, "nulls": rng.choice([0, 0.1])}
    keys = [random_array(rng, type, 80, **shape) for type in types]
    check_grouping(context, keys, **random_options(rng))


@pytest.mark.parametrize("distinct", [1, 3, 300])
@pytest.mark.parametrize("nulls", [0, 0.2, 1])
def test_repeated_strings_among_several_keys(context, rng, distinct, nulls):
    beside = rng.choice([pa.int8(), pa.float64(), pa.binary(), data.DICTIONARIES[0]])
    keys = [
        random_array(rng, pa.string(), 1200, distinct=distinct, nulls=nulls),
        random_array(rng, beside, 1200, distinct=3),
    ]
    for order in ORDERS:
        options = random_options(rng) | {"order": order}
        check_grouping(context, rng.sample(keys, 2), plans.some(rng, 6), **options)


@pytest.mark.sanitize
def test_common_aggregates_of_long_tiles(context, rng):
    keys = random_array(rng, pa.int16(), 2100, distinct=3, tame=True)
    kinds = [pa.float64(), pa.int8(), pa.bool_()]
    values = [random_array(rng, type, 2100, tame=True) for type in kinds]
    ops = ["sum", "min", "max", "any", "var", "count"]
    requests = [(column, op, {}) for column in range(3) for op in ops]
    check_groupby(context, [keys], values, requests, plans.STRAINS, nan_is_null=True)


@pytest.mark.parametrize("rows", data.EDGE_ROWS)
@pytest.mark.parametrize("nulls", [0, 0.5, 1])
def test_few_rows(context, rng, rows, nulls):
    for types in ([pa.int32()], [pa.string()], [pa.int8(), pa.float64()]):
        keys = [random_array(rng, type, rows, nulls=nulls, tame=True) for type in types]
        check_grouping(context, keys, **random_options(rng))


@pytest.mark.parametrize("type", data.INTEGERS, ids=str)
def test_every_bit_pattern_is_a_key(context, rng, type):
    low, high = data.stored_range(type)
    for pool in ([0, max(low, -1), low, high, None], [high, high - 1], [low, low + 1, None]):
        keys = [data.array_of(rng, type, rng.choices(pool, k=70)) for _ in range(2)]
        check_grouping(context, keys[:1], order="key")
        check_grouping(context, keys)


@pytest.mark.parametrize("groups", [254, 255, 256, 257, 1500])
def test_group_counts_around_the_width_of_an_id(context, rng, groups):
    for step in (1, 2**32):
        keys = [None, *range(0, (groups - 1) * step, step)] * 2
        rng.shuffle(keys)
        check_grouping(context, [pa.array(keys)], order=rng.choice(ORDERS))


@pytest.mark.parametrize("type", data.ALL_TYPES, ids=str)
def test_every_aggregate(context, rng, type):
    ops = oracles.ops_for(type)
    for tame, nulls in [(True, 0), (True, 0.3), (False, 0.2)]:
        keys = random_array(rng, pa.int16(), 90, nulls=0.03, distinct=16, tame=tame)
        values = random_array(rng, type, 90, nulls=nulls, tame=tame)
        chosen = oracles.ops_for(type, tame)
        requests = [(0, op, {}) for op in chosen]
        requests += [(0, op, oracles.random_options(rng)) for op in rng.choices(chosen, k=len(ops))]
        choices = plans.some(rng, 6)
        check_groupby(context, [keys], [values], requests, choices, **random_options(rng))


@pytest.mark.parametrize("op", oracles.ANY_TYPE + oracles.ORDERED + oracles.NUMERIC)
def test_an_aggregate_on_its_own(context, rng, op):
    keys = random_array(rng, pa.int32(), 400, nulls=0.01, distinct=20, tame=True)
    for type, nulls in [(pa.int32(), 0), (pa.float64(), 0.2)]:
        values = random_array(rng, type, 400, nulls=nulls, tame=True)
        check_groupby(context, [keys], [values], [(0, op, {})], **random_options(rng))


def test_many_columns_at_once(context, rng):
    keys = random_array(rng, pa.int64(), 120, distinct=9)
    values = [random_array(rng, rng.choice(data.ALL_TYPES), 120, tame=True) for _ in range(70)]
    requests = [
        (column, op, oracles.random_options(rng))
        for column, array in enumerate(values)
        for op in rng.choices(oracles.ops_for(array.type), k=2)
    ]
    rng.shuffle(requests)
    check_groupby(context, [keys], values, requests)


@pytest.mark.sanitize
@pytest.mark.parametrize("types", data.KEY_FORMS, ids=lambda types: str(types[0]))
def test_each_form_of_key_over_several_blocks(context, rng, types):
    narrow = types[0] != pa.uint64()
    keys = [random_array(rng, type, 1500, nulls=0.05, distinct=30, tame=narrow) for type in types]
    kinds = [pa.float64(), pa.int32(), pa.decimal128(20, 2), data.DICTIONARIES[0]]
    values = [random_array(rng, type, 1500, tame=True) for type in kinds]
    requests = [
        (column, op, {})
        for column, type in enumerate(kinds)
        for op in oracles.ops_for(type)
        if op != "product" or column == 0
    ]
    check_groupby(context, keys, values, requests, order=rng.choice(ORDERS))


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "pools",
    [
        [(pa.int32(), range(-400, 400))],
        [(pa.int64(), range(-(2**62), 2**62, 2**53))],
        [(pa.int64(), range(2**40, 2**40 + 30)), (pa.uint64(), range(20))],
        [(pa.int16(), range(-2, 1))] * 5,
    ],
    ids=["dense", "sparse", "narrowed", "five"],
)
def test_rows_without_nulls_can_be_partitioned(context, rng, pools):
    keys = [data.array_of(rng, type, rng.choices(pool, k=2500)) for type, pool in pools]
    types = [pa.int8(), pa.uint16(), pa.float32(), pa.int64(), pa.decimal128(20, 2)]
    values = [random_array(rng, type, 2500, nulls=0, tame=True) for type in types]
    requests = [(column, op, {}) for column in range(5) for op in ("sum", "var", "any")]
    check_groupby(context, keys, values, requests, order=rng.choice(["any", "key"]))


@pytest.mark.sanitize
@pytest.mark.parametrize("outlier", [-90, 2**30])
def test_a_key_that_the_sample_missed(context, rng, outlier):
    check_grouping(context, [pa.array([*rng.choices(range(9), k=1200), outlier, None], pa.int32())])


def grouped(context, keys, values, *ops, **options):
    tables = table_of(context, keys), table_of(context, values)
    results = _core.groupby(context, *tables, [(0, op) for op in ops], order="key", **options)
    return [read(column) for table in results for column in table.columns]


@pytest.mark.parametrize(
    ("type", "values", "op", "expected"),
    [
        (pa.int32(), [2 * 10**9] * 2, "sum", 4 * 10**9),
        (pa.int64(), [2**63 - 1, 2**63 - 1, -(2**63), -(2**63), 5], "sum", 3),
        (pa.int64(), [2**62] * 4, "mean", 2.0**62),
        (pa.int64(), [4000000000, 4000000002], "var", 2),
        (pa.int64(), [2**62 + 1, 2**62 + 3], "var", 2),
        (pa.int64(), [2**62, 2**62, 0], "product", 0),
        (pa.int64(), [2**62, -2], "product", -(2**63)),
        (pa.int64(), [2, None, 4], "mean", 3),
        (pa.float32(), [2.0**24, 1, 1], "sum", 2**24 + 2),
        (pa.float64(), [1e9 + 1, 1e9 + 3], "var", 2),
        (pa.float64(), [math.nan, math.nan], "min", math.nan),
        (pa.float64(), [math.inf, math.nan], "max", math.nan),
        (pa.uint64(), [0], "max", 0),
        (pa.uint64(), [2**64 - 1], "min", 2**64 - 1),
        (pa.decimal128(38, 0), [Decimal(10**38 - 1)] * 4 + [Decimal(1 - 10**38)] * 4, "sum", 0),
        (pa.duration("s"), [-1, -2], "mean", -1),
    ],
    ids=str,
)
def test_known_answers(context, rng, type, values, op, expected):
    keys, array = pa.array([7] * len(values)), data.array_of(rng, type, values)
    for _ in plans.each(context):
        assert key_of(grouped(context, keys, array, op)) == key_of([[7], [expected]])


def test_zeros_are_one_group_and_so_are_nans(planned):
    keys = pa.array([-0.0, math.nan, 0.0, data.OTHER_NAN, -0.0, None, math.inf])
    expected = [[0.0, math.inf, math.nan, None], [3, 1, 2, 1]]
    assert repr(grouped(planned, keys, keys, "size")) == repr(expected)
    assert grouped(planned, keys, keys, "size", nan_is_null=True) == [
        [0, math.inf, None],
        [3, 1, 3],
    ]


def test_dictionaries_group_and_aggregate_by_value(planned):
    array = pa.DictionaryArray.from_arrays([0, 1, 3, 4, 4, None], [30, 10, 99, 30, None])
    assert grouped(planned, array, array, "size", "count") == [[10, 30, None], [1, 2, 3], [1, 2, 0]]
    assert grouped(planned, pa.array([0] * 6), array, "min", "max") == [[0], [10], [30]]


def test_launches_do_not_grow_with_columns(context, rng):
    keys = table_of(context, random_array(rng, pa.int32(), 500, distinct=20))
    types = pa.float64(), pa.string(), data.DICTIONARIES[0]
    kinds = [random_array(rng, type, 500, tame=True) for type in types]

    def cost(copies):
        values = table_of(context, *kinds * copies)
        requests = [(i, op) for i in range(3 * copies) for op in ("min", "count", "last")]
        before = context.counters()
        _core.groupby(context, keys, values, requests, order="key")
        after = context.counters()
        return after.launches - before.launches, after.waits - before.waits

    assert cost(5) == cost(500)


def test_keys_alone_give_the_distinct_rows(context):
    keys = table_of(context, pa.array(["b", "a", "b"]))
    distinct, values = _core.groupby(context, keys, None, [], order="first_seen")
    assert (read(distinct.column(0)), values.column_count) == (["b", "a"], 0)
    _, sizes = _core.groupby(context, keys, None, [(0, "size")], order="first_seen")
    assert read(sizes.column(0)) == [2, 1]


def test_bad_input(context):
    numbers, words = table_of(context, pa.array([1, 1])), table_of(context, pa.array(["a", "b"]))
    with pytest.raises(TypeError, match="string"):
        _core.groupby(context, numbers, words, [(0, "sum")])
    with pytest.raises(TypeError, match="list"):
        _core.groupby(context, numbers, table_of(context, pa.array([[1], [2]])), [(0, "min")])
    for column in (-1, 1):
        with pytest.raises(IndexError):
            _core.groupby(context, numbers, numbers, [(column, "sum")])
    with pytest.raises((ValueError, IndexError)):
        _core.groupby(context, numbers, None, [(0, "sum")])
    with pytest.raises(ValueError, match="rows"):
        _core.groupby(context, numbers, table_of(context, pa.array([1])), [(0, "sum")])
    with pytest.raises(ValueError, match="key"):
        _core.groupby(context, _core.table_select(context, numbers, []), numbers, [(0, "sum")])


@pytest.mark.parametrize("type", [pa.int64(), data.DICTIONARIES[0]], ids=str)
def test_failed_allocations(planned, rng, type):
    keys = table_of(planned, random_array(rng, type, 50, distinct=5))
    values = table_of(planned, pa.array(range(50)), pa.array(map(str, range(50))))
    _, results = plans.survive_allocation_failures(
        planned, lambda: _core.groupby(planned, keys, values, [(0, "sum"), (1, "max")], order="key")
    )
    assert sum(read(results.column(0))) == sum(range(50))
