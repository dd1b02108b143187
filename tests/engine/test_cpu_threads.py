"""The CPU back end on inputs large enough for its real tiles, with few threads and with many."""

import numpy as np
import pyarrow as pa
import pytest

from colonnade import _core as core

ROWS = 300_007
KEYS = {
    "equal": lambda random: np.full(ROWS, 7),
    "few": lambda random: random.integers(-50, 50, ROWS),
    "dense": lambda random: random.integers(0, ROWS, ROWS),
    "high_bits": lambda random: random.integers(-ROWS, ROWS, ROWS) << 32,
    "skewed": lambda random: random.integers(0, 2**62, ROWS) * random.integers(0, 2, ROWS),
}


@pytest.fixture(scope="module", params=[1, 3, 16])
def threaded(request):
    return core.Context("cpu", threads=request.param)


@pytest.fixture(params=KEYS)
def keys(request):
    return KEYS[request.param](np.random.default_rng(1))


def table_of(context, values):
    return core.table_import(context, pa.table({"c": values}))


def test_groups(threaded, keys):
    values = np.arange(ROWS)
    aggregates = [(0, "sum"), (0, "argmin")]
    found, folded = core.groupby(
        threaded, table_of(threaded, keys), table_of(threaded, values), aggregates, order="key"
    )
    distinct, first, group = np.unique(keys, return_index=True, return_inverse=True)
    np.testing.assert_array_equal(found.column(0).to_arrow(), distinct)
    np.testing.assert_array_equal(folded.column(0).to_arrow(), np.bincount(group, values))
    np.testing.assert_array_equal(folded.column(1).to_arrow(), first)


def test_membership(threaded, keys):
    needles = np.concatenate([keys[::2], keys[::3] + 1])
    build, probe = table_of(threaded, keys[: ROWS // 2]), table_of(threaded, needles)
    rows = core.membership_join(threaded, probe, build, "semi")
    expected = np.flatnonzero(np.isin(needles, keys[: ROWS // 2]))
    np.testing.assert_array_equal(rows.to_arrow(), expected)


def test_sort_and_gather(threaded, keys):
    table = table_of(threaded, keys)
    order = core.sorted_order(threaded, table)
    np.testing.assert_array_equal(order.to_arrow(), np.argsort(keys, kind="stable"))
    gathered = core.gather(threaded, table, order)
    np.testing.assert_array_equal(gathered.column(0).to_arrow(), np.sort(keys))


@pytest.mark.parametrize("late", [0, 40, 99])
def test_a_late_dictionary_code_counts(threaded, late):
    codes = np.resize(np.setdiff1d(np.arange(100, dtype=np.int32), [late]), ROWS)
    codes[-2] = late
    entries = np.where(np.arange(100) == late, -1, 5)
    column = pa.DictionaryArray.from_arrays(pa.array(codes, mask=np.arange(ROWS) % 7 == 3), entries)
    least, count = core.reduce(threaded, table_of(threaded, column), [(0, "min"), (0, "count")])
    assert (least.as_py(), count.as_py()) == (-1, ROWS - column.null_count)


def sum_on(threads, values):
    context = core.Context("cpu", threads=threads)
    return core.reduce(context, table_of(context, values), [(0, "sum")])[0].as_py()


def test_a_float_sum_does_not_depend_on_the_threads():
    values = np.random.default_rng(2).standard_normal(ROWS)
    assert sum_on(1, values) == sum_on(16, values) == pytest.approx(values.sum())


@pytest.mark.parametrize("type", [pa.int32(), pa.float64(), pa.decimal128(20, 0)])
def test_results_larger_than_the_cache(threaded, type):
    random = np.random.default_rng(3)
    values = pa.array(random.integers(0, 100, ROWS)).cast(type)
    table = pa.table({str(i): values for i in range(20)})
    rows = pa.array(random.integers(0, ROWS, ROWS))
    imported = core.table_import(threaded, table)
    gathered = core.gather(threaded, imported, core.column_import(threaded, rows))
    assert gathered.column(19).to_arrow().equals(values.take(rows))
