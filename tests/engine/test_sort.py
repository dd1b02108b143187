"""Sorted order, top-k, ranks and searches, against Python's own sort."""

import bisect
import collections
import itertools
import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from colonnade import _core
from support import data, plans
from support.data import read, table_of
from support.oracles import is_missing, key_of
from support.tables import ODD_TYPES, ROWS, check_table, cost, random_table, taken

GENERIC = 5  # The plan in which repeated values are not ranked first.


class Keys:
    """Random key columns with random directions, and each row as a tuple that sorts alike."""

    def __init__(self, context, rng, kinds, rows, distinct):
        self.table, self.columns = random_table(context, rng, kinds, rows, distinct=distinct)
        self.order = [(rng.random() < 0.5, rng.random() < 0.5) for _ in kinds]
        self.nan_is_null = rng.random() < 0.5
        self.rules = {"order": self.order, "nan_is_null": self.nan_is_null}
        print(kinds, rows, self.rules)
        places = map(self.places, self.columns, self.order)
        self.rows = list(zip(*places, strict=True))
        self.sorted = sorted(range(rows), key=self.rows.__getitem__)

    def places(self, values, order):
        descending, nulls_first = order
        keys = [key_of(value, self.nan_is_null, nulls_first != descending) for value in values]
        places = {key: place for place, key in enumerate(sorted(set(keys), reverse=descending))}
        return [places[key] for key in keys]


def any_keys(context, rng, rows):
    kinds = [data.random_type(rng, 2) for _ in range(rng.randint(1, 2))]
    return Keys(context, rng, kinds, rows, rng.choice([3, 40]))


def check_order(context, rng, kinds, rows, distinct):
    keys = Keys(context, rng, kinds, rows, distinct)
    for plan in (0, GENERIC):
        context.force("plan", plan)
        assert read(_core.sorted_order(context, keys.table, **keys.rules)) == keys.sorted


def check_against_arrow(context, *arrays):
    table = pa.table({str(i): array for i, array in enumerate(arrays)})
    expected = pc.sort_indices(table, [(name, "ascending") for name in table.column_names])
    for plan in (0, GENERIC):
        context.force("plan", plan)
        got = _core.sorted_order(context, _core.table_import(context, table)).to_arrow()
        assert got.equals(expected.cast(got.type))


def test_one_key_of_each_type(strained, rng):
    for type in data.ALL_TYPES + ODD_TYPES:
        check_order(strained, rng, [type], 100, distinct=40)


def test_repeated_values_of_each_type(context, rng):
    plans.force(context, plans.TINY)
    for type in data.ALL_TYPES + ODD_TYPES:
        check_order(context, rng, [type, pa.int8()], 700, distinct=4)


@pytest.mark.sanitize
def test_several_keys(strained, rng):
    for rows in ROWS:
        check_order(strained, rng, rng.choices(data.NUMBERS, k=rng.randint(2, 5)), rows, 3)
        check_order(strained, rng, [data.random_type(rng) for _ in range(3)], min(rows, 257), 3)


@pytest.mark.parametrize("repeats", [1, 10])
def test_zeros_tie_and_nan_is_greatest(strained, repeats):
    values = [math.nan, 0.0, math.inf, -0.0, -math.nan, -1.0] * repeats
    for descending, nulls_first, nan_is_null in itertools.product([False, True], repeat=3):
        keys = [key_of(value, nan_is_null, nulls_first != descending) for value in values]
        table, order = table_of(strained, pa.array(values)), [(descending, nulls_first)]
        got = _core.sorted_order(strained, table, order, nan_is_null=nan_is_null)
        assert read(got) == sorted(range(len(keys)), key=keys.__getitem__, reverse=descending)


@pytest.mark.sanitize
def test_strings_that_share_prefixes(strained, rng):
    stems = ["", "a", "a\0", "a\0\0", "ab" * 20, "ab" * 20 + "\0", "ab" * 300]
    shapes = [
        lambda: rng.choice(stems) + rng.choice(stems),
        lambda: "x" * rng.randrange(200),
        lambda: "https://example.org/" + str(rng.randrange(10 ** rng.randrange(1, 12))),
        lambda: "the same long string",
    ]
    for shape in shapes:
        words = pa.array([shape() for _ in range(600)])
        numbers = pa.array([rng.randrange(3) << rng.choice([0, 60]) for _ in words])
        check_against_arrow(strained, words)
        check_against_arrow(strained, words, numbers)
        check_against_arrow(strained, numbers, words, words[::-1])


SHAPES = {
    "uniform": lambda random, rows: random.integers(-(2**63), 2**63, rows),
    "normal": lambda random, rows: random.normal(size=rows),
    "equal": lambda random, rows: np.full(rows, 7),
    "few": lambda random, rows: random.integers(0, 5, rows) << 60,
    "repeats": lambda random, rows: random.choice(random.integers(0, 2**63, rows // 200), rows),
    "reversed": lambda random, rows: np.arange(rows, 0, -1),
    "scales": lambda random, rows: random.integers(0, 2**63, rows) >> random.integers(0, 63, rows),
    "nulls": lambda random, rows: pa.array(
        random.integers(-(2**63), 2**63, rows), mask=random.random(rows) < 0.3
    ),
    "words": lambda random, rows: pc.binary_join_element_wise(
        "shared ", pc.cast(random.integers(0, 999, rows), "str"), ""
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_long_inputs(context, shape):
    random = np.random.default_rng(3)
    check_against_arrow(context, SHAPES[shape](random, 450_000))
    check_against_arrow(context, SHAPES[shape](random, 30_000), random.normal(size=30_000))


@pytest.mark.sanitize
def test_buckets_of_full_size(context):
    random = np.random.default_rng(4)
    for shape in ("uniform", "repeats"):
        check_against_arrow(context, SHAPES[shape](random, 25_000))


@pytest.mark.parametrize("distinct", [2, 255, 256, 300])
def test_keys_of_a_byte_or_two(strained, rng, distinct):
    numbers = [rng.randrange(distinct) for _ in range(20_000)]
    words = pa.array([f"a long shared prefix {number}" for number in numbers])
    check_against_arrow(strained, words)
    check_against_arrow(strained, pa.array(numbers, pa.int16()))
    check_against_arrow(strained, pa.array([n % 2 == 0 for n in numbers]), words)


def test_a_small_sort_takes_two_launches(context):
    for rows in (100, 10_000):
        table = table_of(context, pa.array(np.random.default_rng(rows).normal(size=rows)))
        launches, waits = cost(context, lambda table=table: _core.sorted_order(context, table))
        assert launches <= 2
        assert waits <= 1


def test_sorting_a_table(strained, rng):
    keys = any_keys(strained, rng, 257)
    table, columns = random_table(strained, rng, [pa.string(), data.random_type(rng)], 257)
    check_table(_core.sort(strained, table, keys.table, **keys.rules), taken(columns, keys.sorted))


@pytest.mark.sanitize
def test_top_k(strained, rng):
    for rows in (0, 1, 33, 700, 700, 700):
        keys = any_keys(strained, rng, rows)
        backwards = sorted(range(rows - 1, -1, -1), key=keys.rows.__getitem__)
        for k in (0, 1, 7, rows // 5, rows + 1):
            chosen = {keys.rows[row] for row in keys.sorted[:k]}
            every = [row for row in keys.sorted if keys.rows[row] in chosen]
            expected = {"first": keys.sorted[:k], "last": backwards[:k], "all": every}
            for ties, top in expected.items():
                assert read(_core.top_k(strained, keys.table, k, ties=ties, **keys.rules)) == top


@pytest.mark.parametrize("type", [pa.int32(), pa.int64(), pa.float64()])
def test_top_k_of_numbers(strained, rng, type):
    for _ in range(12):
        keys = Keys(strained, rng, [type], 700, 200)
        assert read(_core.top_k(strained, keys.table, 9, **keys.rules)) == keys.sorted[:9]


@pytest.mark.parametrize("shape", ["uniform", "equal", "reversed"])
def test_top_k_sorts_few_rows(context, shape):
    values = SHAPES[shape](np.random.default_rng(5), 400_000)
    table = table_of(context, pa.array(values))
    context.trim()
    assert read(_core.top_k(context, table, 50)) == list(np.argsort(values, kind="stable")[:50])
    counters = context.counters()
    assert counters.peak_bytes - counters.bytes_in_use < values.nbytes


def ranks_of(values, method):
    ordered, distinct = sorted(values), sorted(set(values))
    seen = collections.Counter()
    for value in values:
        low, high = bisect.bisect_left(ordered, value), bisect.bisect_right(ordered, value)
        seen[value] += 1
        yield {
            "average": (low + 1 + high) / 2,
            "min": low + 1,
            "max": high,
            "first": low + seen[value],
            "dense": bisect.bisect_right(distinct, value),
        }[method]


@pytest.mark.sanitize
@pytest.mark.parametrize("method", ["average", "min", "max", "first", "dense"])
def test_rank(strained, rng, method):
    for rows, key_count in itertools.product((0, 12, 300), (0, 1, 1, 2)):
        kinds = [data.random_type(rng, 2) for _ in range(key_count + 1)]
        keys = Keys(strained, rng, kinds, rows, rng.choice([3, 20]))
        rules = {name: rng.random() < 0.5 for name in ("rank_nulls", "fraction", "drop_null_keys")}
        groups, expected = collections.defaultdict(list), [None] * rows
        for row, cells in enumerate(zip(*keys.columns, strict=True)):
            *no_key, no_value = (is_missing(cell, keys.nan_is_null) for cell in cells)
            if not (rules["drop_null_keys"] and any(no_key)) and rules["rank_nulls"] >= no_value:
                groups[keys.rows[row][:-1]].append(row)
        rules["descending"], nulls_first = keys.order[-1]
        rules["nulls_first"] = nulls_first
        for members in groups.values():
            ranks = list(ranks_of([keys.rows[row][-1] for row in members], method))
            whole = max(ranks) if method == "dense" else len(ranks)
            for row, rank in zip(members, ranks, strict=True):
                expected[row] = rank / whole if rules["fraction"] else rank
        values = _core.table_select(strained, keys.table, [key_count])
        by = _core.table_select(strained, keys.table, range(key_count)) if key_count else None
        got = _core.rank(strained, values, by, method=method, nan_is_null=keys.nan_is_null, **rules)
        check_table(got, [expected])


@pytest.mark.sanitize
def test_searching_and_checking_order(strained, rng):
    for rows in (0, 1, 2, 65, 300):
        keys = any_keys(strained, rng, rows)
        ordered = _core.sort(strained, keys.table, keys.table, **keys.rules)
        assert _core.is_sorted(strained, ordered, **keys.rules)
        assert _core.is_sorted(strained, keys.table, **keys.rules) == (
            keys.rows == sorted(keys.rows)
        )
        part = _core.slice(strained, ordered, [(rows // 4, rows // 2)])[0]
        haystack = sorted(keys.rows)[rows // 4 : rows // 2]
        for after, find in enumerate((bisect.bisect_left, bisect.bisect_right)):
            got = _core.search_sorted(strained, part, keys.table, after_equal=after, **keys.rules)
            assert read(got) == [find(haystack, row) for row in keys.rows]


def test_bad_arguments(context):
    three, two = table_of(context, pa.array([1, 2, 3])), table_of(context, pa.array([1.0, 2.0]))
    with pytest.raises(ValueError, match="the keys have 2 rows"):
        _core.sort(context, three, two)
    with pytest.raises(ValueError, match="the keys have 2 rows"):
        _core.rank(context, three, two)
    with pytest.raises(ValueError, match="must not be negative"):
        _core.top_k(context, three, -1)
    with pytest.raises(TypeError, match="differ in type"):
        _core.search_sorted(context, three, two)
    with pytest.raises(ValueError, match="at least one key"):
        _core.top_k(context, _core.table_select(context, three, []), 1)


@pytest.mark.parametrize(
    "operation",
    [
        _core.sorted_order,
        lambda context, table: _core.top_k(context, table, 2, ties="all"),
        lambda context, table: _core.rank(context, table, table).column(0),
        lambda context, table: _core.search_sorted(context, table, table),
    ],
)
def test_failed_allocations(context, operation):
    words = pa.array(["b", "a", "b"] * 20).dictionary_encode()
    table = table_of(context, words, pa.array([[1, 2, 3, i % 7] for i in range(60)]))
    expected = read(operation(context, table))
    plans.force(context, plans.TINY)
    got = plans.survive_allocation_failures(context, lambda: operation(context, table))
    assert read(got) == expected
