"""The loops of the CPU that work a vector or a block at a time, on every width and at edges."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from colonnade import _core as core

ROWS = 140_003
TYPES = ["bool", "int8", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64"]
TYPES += ["decimal", "string", "dictionary"]


@pytest.fixture(scope="module")
def cpu():
    return core.Context("cpu", threads=3)


def make(kind, nulls, rows=ROWS):
    """A slice that starts inside a byte of its bitmap."""
    random = np.random.default_rng(len(kind))
    lowest = 0 if kind[0] in "ub" else -120
    numbers = random.integers(lowest, 2 if kind == "bool" else 120, rows + 5)
    array = pa.array(numbers, mask=random.random(rows + 5) < 0.2 if nulls else None)
    if kind == "dictionary":
        return array.cast("string").dictionary_encode()[5:]
    return array.cast(pa.decimal128(22, 2) if kind == "decimal" else kind)[5:]


def table_of(context, *arrays):
    return core.table_import(context, pa.table({str(i): a for i, a in enumerate(arrays)}))


def assert_holds(table, arrays):
    for column, expected in zip(table.columns, arrays, strict=True):
        assert column.null_count == expected.null_count
        assert column.to_arrow().equals(expected)


@pytest.fixture(scope="module")
def every_type():
    return [make(kind, nulls) for kind in TYPES for nulls in (False, True)]


@pytest.mark.parametrize("share", [0.01, 0.1, 0.5, 0.999])
def test_filter_and_rising_gather(cpu, every_type, share):
    chosen = np.random.default_rng(1).random(ROWS) < share
    chosen[20_000:30_000], chosen[-1] = False, True
    table, expected = table_of(cpu, *every_type), [a.filter(chosen) for a in every_type]
    mask = core.column_import(cpu, pa.array([True, *chosen])[1:])
    assert_holds(core.filter(cpu, table, mask), expected)
    rows = core.true_rows(cpu, mask)
    np.testing.assert_array_equal(rows.to_arrow(), np.flatnonzero(chosen))
    assert_holds(core.gather(cpu, table, rows), expected)
    assert_holds(core.gather(cpu, table, core.cast(cpu, rows, "int32")), expected)


@pytest.mark.parametrize("place", [300, 32_768, ROWS - 1])
def test_gather_that_stops_rising(cpu, every_type, place):
    table, rows = table_of(cpu, *every_type), np.arange(ROWS)
    rows[place] -= 1
    found = core.gather(cpu, table, core.column_import(cpu, pa.array(rows)))
    assert_holds(found, [array.take(rows) for array in every_type])
    rows[place:] += ROWS
    with pytest.raises(IndexError, match=f"position {place} "):
        core.gather(cpu, table, core.column_import(cpu, pa.array(rows)))


@pytest.mark.parametrize("nulls", [False, True])
@pytest.mark.parametrize("kind", TYPES)
def test_reductions(cpu, kind, nulls):
    array = make(kind, nulls)
    column, values = core.column_import(cpu, array), array.to_pylist()
    present = [value for value in values if value is not None]

    def reduced(op):
        return core.column_reduce(cpu, column, op).as_py()

    assert (reduced("min"), reduced("max")) == (min(present), max(present))
    assert reduced("argmin") == values.index(min(present))
    assert reduced("argmax") == values.index(max(present))
    if not isinstance(present[0], str):
        assert reduced("sum") == sum(present)
        assert reduced("var") == pytest.approx(np.var(np.array(present, float), ddof=1))
        assert reduced("median") == np.median(np.array(present, float))


def test_variance_of_integers_that_outgrow_a_double(cpu):
    values = (1 << 53) + np.arange(-3000, 3000)
    found = core.column_reduce(cpu, core.column_import(cpu, pa.array(values)), "var").as_py()
    assert found == pytest.approx(np.var(np.arange(6000), ddof=1), rel=1e-12)


@pytest.mark.parametrize("nulls", [False, True])
@pytest.mark.parametrize("kind", TYPES[:-1])
def test_orders(cpu, kind, nulls):
    array = make(kind, nulls)
    keys, order = table_of(cpu, array), pc.sort_indices(array).to_numpy()
    np.testing.assert_array_equal(core.sorted_order(cpu, keys).to_arrow(), order)
    np.testing.assert_array_equal(core.top_k(cpu, keys, 700).to_arrow(), order[:700])
    places = core.search_sorted(cpu, table_of(cpu, array.take(order)), keys)
    np.testing.assert_array_equal(
        places.to_arrow(), pc.rank(array, tiebreaker="min").to_numpy() - 1
    )


def test_keys_that_differ_in_size_or_in_one_byte(cpu):
    keys = [b"\0" * size for size in range(40)]
    keys += [
        b"\0" * at + b"x" + b"\0" * (size - at - 1) for size in range(40) for at in range(size)
    ]
    for values, kind in [(keys, pa.binary()), ([list(key) for key in keys], pa.list_(pa.int16()))]:
        twice = table_of(cpu, pa.array(values * 2, kind))
        assert core.distinct(cpu, twice, twice).column(0).to_arrow().to_pylist() == values


@pytest.mark.parametrize("extra", [[], [[None, 1]]])
def test_lists_match_whatever_their_layout(cpu, extra):
    pairs = [[i, i + 1] for i in range(600)]
    fixed = table_of(cpu, pa.array(pairs + extra, pa.list_(pa.int32(), 2)))
    free = table_of(cpu, pa.array([[7], *pairs[::2]], pa.list_(pa.int64())))
    assert core.membership_join(cpu, fixed, free, "semi").to_arrow().to_pylist() == [
        *range(0, 600, 2)
    ]
    assert core.membership_join(cpu, free, fixed, "anti").to_arrow().to_pylist() == [0]


@pytest.mark.parametrize("groups", [1, 3, 31])
def test_few_groups(cpu, groups):
    key, values = np.random.default_rng(2).integers(0, groups, ROWS), make("int32", True)
    ops = ["count", "sum", "min", "first", "last", "var"]
    found = core.groupby(
        cpu, table_of(cpu, key), table_of(cpu, values), [(0, op) for op in ops], order="key"
    )[1]
    expected = values.to_pandas().groupby(key).agg(ops)
    for op, column in zip(ops, found.columns, strict=True):
        np.testing.assert_allclose(column.to_arrow(), expected[op])


@pytest.mark.parametrize("length", [1, 2, 7, 64, 255, 512, 513])
@pytest.mark.parametrize("kind", ["int32", "float64"])
def test_rolling_floats(cpu, kind, length):
    values, ops = make(kind, True), ["sum", "mean", "min", "max", "var"]
    rules = [core.Aggregate(op, min_count=1) for op in ops]
    requests = [
        (0, core.Window("rolling", rule, rows=length, lead=(length - 1) // 2, finite_floats=True))
        for rule in rules
    ]
    found = core.window(cpu, None, table_of(cpu, values), requests)
    windows = values.to_pandas().rolling(length, min_periods=1, center=True)
    for op, column in zip(ops, found.columns, strict=True):
        expected = windows.agg(op)
        assert column.null_count == expected.isna().sum()
        np.testing.assert_allclose(column.to_arrow().to_pandas(), expected, atol=1e-6)


def test_group_sums_that_overflow_on_the_way(cpu):
    steps = np.repeat([2**62, -(2**62), -(2**62), 2**62], 30_000)
    key = np.arange(len(steps)) % 3
    values = steps + key - 1
    found = core.groupby(cpu, table_of(cpu, key), table_of(cpu, values), [(0, "sum")], order="key")
    assert found[1].column(0).to_arrow().to_pylist() == [-40_000, 0, 40_000]


@pytest.mark.parametrize("longest", [3, 40, 150])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.95])
def test_filter_strings_of_mixed_lengths(cpu, longest, share):
    random = np.random.default_rng(3)
    sizes = random.integers(0, longest, 40_000)
    texts = pa.array([(f"{i}," * size)[:size] for i, size in enumerate(sizes)])[7:]
    chosen = random.random(len(texts)) < share
    found = core.filter(cpu, table_of(cpu, texts), core.column_import(cpu, pa.array(chosen)))
    assert_holds(found, [texts.filter(chosen)])


def test_results_too_large_for_the_cache(cpu, every_type):
    arrays, random = every_type * 4, np.random.default_rng(4)
    table, chosen = table_of(cpu, *arrays), random.random(ROWS) < 0.8
    found = core.filter(cpu, table, core.column_import(cpu, pa.array(chosen)))
    assert_holds(found, [array.filter(chosen) for array in arrays])
    short, rows = (
        [make("string", True, 999), make("int64", True, 999)],
        random.integers(0, 999, 2_200_001),
    )
    found = core.gather(cpu, table_of(cpu, *short), core.column_import(cpu, pa.array(rows)))
    assert_holds(found, [array.take(rows) for array in short])


@pytest.mark.parametrize("kind", TYPES[:-2])
def test_scatter(cpu, kind):
    places = np.random.default_rng(5).integers(0, ROWS, 90_000)
    target, source = make(kind, False), make(kind, True, len(places))
    rows = np.arange(ROWS)
    np.maximum.at(rows, places, ROWS + np.arange(len(places)))
    found = core.scatter(
        cpu, table_of(cpu, target), core.column_import(cpu, pa.array(places)), table_of(cpu, source)
    )
    assert_holds(found, [pa.concat_arrays([target, source]).take(rows)])
