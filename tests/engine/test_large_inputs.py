"""A million rows against NumPy, in shapes that reach the automatic plans or mislead a sample."""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from colonnade import _core
from support import plans
from support.data import read, table_of

ROWS = 1_000_003
SCATTER = 0x1E3779B97F4A7C15
SHAPES = {
    "distinct": lambda random: random.permutation(ROWS),
    "distinct and sparse": lambda random: random.permutation(ROWS) * SCATTER,
    "equal": lambda random: np.full(ROWS, -1),
    "sorted": lambda random: np.arange(ROWS) // 7 - 1000,
    "few": lambda random: random.integers(-50, 50, ROWS),
    "some and sparse": lambda random: random.integers(0, 3000, ROWS) * SCATTER,
    "one hot key": lambda random: random.integers(0, ROWS, ROWS) * (random.random(ROWS) < 0.1),
    "multiples of 2^32": lambda random: random.integers(0, 70_000, ROWS) << 32,
    "unlike its start": lambda random: np.maximum(np.arange(ROWS), 900_000) * SCATTER,
    "rare outliers": lambda random: np.where(
        np.arange(ROWS) % 333_331 == 77_777, -(2**40), random.integers(0, 100, ROWS)
    ),
}
FORMS = {
    "int64": lambda keys: [pa.array(keys)],
    "two int32": lambda keys: [pa.array(keys >> 32, pa.int32()), pa.array(keys.astype(np.int32))],
    "string": lambda keys: [pa.array(keys).cast(pa.string())],
}
CASES = [(shape, "int64") for shape in SHAPES]
CASES += [("distinct", "two int32"), ("few", "two int32"), ("one hot key", "string")]
CASES += [("unlike its start", "string")]


@pytest.fixture
def random(rng):
    return np.random.default_rng(rng.getrandbits(32))


def arrays_of(table):
    return [column.to_arrow().to_numpy(zero_copy_only=False) for column in table.columns]


@pytest.mark.parametrize(("shape", "form"), CASES)
def test_groupby(context, random, shape, form):
    keys = SHAPES[shape](random)
    numbers, missing = random.integers(-1000, 1000, ROWS), random.random(ROWS) < 0.1
    distinct, ids = np.unique(keys, return_inverse=True)
    firsts, peaks = np.full(len(distinct), ROWS), np.full(len(distinct), -1000)
    np.minimum.at(firsts, ids, np.arange(ROWS))
    np.maximum.at(peaks, ids, numbers)
    sizes, sums = np.bincount(ids), np.bincount(ids, numbers)
    expected = [firsts, sizes, sums, peaks, np.bincount(ids, ~missing), sums / 8 / sizes]

    columns = [np.arange(ROWS), numbers, numbers / 8]
    values = table_of(context, *map(pa.array, columns), pa.array(numbers, mask=missing))
    requests = [(0, "min"), (0, "size"), (1, "sum"), (1, "max"), (3, "count"), (2, "mean")]
    key_table = table_of(context, *FORMS[form](keys))
    for order in ("any", "key" if form == "int64" else "first_seen"):
        got_keys, got = _core.groupby(context, key_table, values, requests, order=order)
        got = arrays_of(got)
        groups = ids[got[0]]
        assert len(groups) == len(distinct)
        assert np.bincount(groups).max() == 1
        assert [c.to_arrow() for c in got_keys.columns] == FORMS[form](distinct[groups])
        for result, right in zip(got, expected, strict=True):
            assert np.array_equal(result, right[groups])
        if order != "any":
            assert (np.diff(groups if order == "key" else got[0]) > 0).all()


@pytest.mark.parametrize(("shape", "form"), CASES)
def test_membership(context, random, shape, form):
    keys = SHAPES[shape](random)
    probes = keys[::-1] + random.integers(0, 2, ROWS)
    left = table_of(context, *FORMS[form](probes))
    for build in (keys[: ROWS - 5000], keys[::997]):
        ranks = np.argsort(probes)
        ordered = np.sort(build)
        found = np.empty(ROWS, bool)
        nearest = ordered.take(np.searchsorted(ordered, probes[ranks]), mode="clip")
        found[ranks] = nearest == probes[ranks]
        right = table_of(context, *FORMS[form](build))
        for kind, mask in [("semi", found), ("anti", ~found)]:
            rows = _core.membership_join(context, left, right, kind).to_arrow()
            assert np.array_equal(rows, np.flatnonzero(mask))


def test_decimal_sums_are_exact_in_every_column(context):
    cents = pa.repeat(pa.scalar(Decimal("0.01"), pa.decimal128(20, 2)), 10**6)
    keys = table_of(context, pa.array(np.arange(10**6) % 4))
    values = table_of(context, cents, cents, cents)
    for _ in plans.each(context, plans.UNSTRAINED):
        _, sums = _core.groupby(context, keys, values, [(i, "sum") for i in range(3)])
        assert list(map(read, sums.columns)) == [[Decimal("2500.00")] * 4] * 3


@pytest.mark.parametrize("dtype", ["int8", "int32", "uint64", "float32", "float64"])
@pytest.mark.parametrize("encoded", [False, True])
def test_reductions(context, random, dtype, encoded):
    numbers = random.integers(1, 100, ROWS).astype(dtype)
    numbers[[-1, ROWS // 3]] = 0, 101
    missing = (random.random(ROWS) < 0.1 * encoded) & (numbers % 101 != 0)
    array = pa.array(numbers, mask=missing)
    table = table_of(context, (array.dictionary_encode() if encoded else array)[3:])
    kept = numbers[3:][~missing[3:]].astype(float)
    expected = {op: getattr(kept, op)() for op in ["sum", "mean", "min", "max", "any", "all"]}
    expected |= {"var": kept.var(ddof=1), "count": len(kept), "sum_of_squares": kept @ kept}
    expected |= {"argmin": ROWS - 4, "argmax": ROWS // 3 - 3}
    together = _core.reduce(context, table, [(0, op) for op in expected])
    for (op, value), scalar in zip(expected.items(), together, strict=True):
        alone = _core.column_reduce(context, table.column(0), op)
        assert [float(scalar.as_py()), float(alone.as_py())] == pytest.approx(
            [float(value)] * 2, 1e-10
        )


def test_one_long_segment_among_short_ones(context, random):
    numbers = random.integers(-1000, 1000, ROWS)
    offsets = np.concatenate([[0], np.sort(random.integers(0, 99_999, 50_000)), [ROWS - 9, ROWS]])
    bounds = _core.column_import(context, pa.array(offsets))
    requests = [(0, _core.Aggregate("sum", or_identity=True)), (0, "size")]
    got = _core.segmented_reduce(context, table_of(context, pa.array(numbers)), bounds, requests)
    sums, sizes = arrays_of(got)
    assert np.array_equal(sums, np.diff(np.concatenate([[0], numbers.cumsum()])[offsets]))
    assert np.array_equal(sizes, np.diff(offsets))


def test_variance_survives_a_far_outlier_and_a_large_mean(context, random):
    numbers = 1e9 + random.random(ROWS)
    for first in (numbers[0], 0):
        numbers[0] = first
        values = table_of(context, pa.array(numbers))
        _, grouped = _core.groupby(
            context, table_of(context, pa.repeat(1, ROWS)), values, [(0, "var")]
        )
        whole = _core.column_reduce(context, values.column(0), "var").as_py()
        assert [whole, *read(grouped.column(0))] == pytest.approx([numbers.var(ddof=1)] * 2, 1e-7)
