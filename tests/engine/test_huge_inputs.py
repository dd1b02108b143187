"""More than 2^31 rows and 4 GB of text on a GPU with 56 GB free, and a small rehearsal on the CPU.

An input repeats one tile, whose length is a prime, so an index that wraps at a power of two lands
on other values. NumPy or Python gives the tile's answer, and the device compares every row with it.
"""

import itertools

import numpy as np
import pyarrow as pa
import pytest

from colonnade import _core
from support.data import read, table_of

TILE = 100_003
RANDOM = np.random.default_rng(31)
NUMBERS = RANDOM.integers(-30_000, 30_000, TILE, dtype=np.int16)
MISSING = RANDOM.random(TILE) < 0.1
KEPT = RANDOM.random(TILE) < 0.97
VALUES = pa.array(NUMBERS, mask=MISSING)


@pytest.fixture
def copies(context):
    context.trim()
    if context.device == "cpu":
        yield 3
        return
    try:
        _core.sequence(context, 0, 0, 7 * 10**9)
    except MemoryError:
        context.synchronize()  # A device that has failed must not pass for a small one.
        pytest.skip("needs 56 GB on the GPU")
    assert KEPT.sum() * 23_000 > 2**31
    yield 23_000
    context.trim()


def tiled(context, copies, *arrays):
    return _core.concatenate(context, [table_of(context, *map(pa.array, arrays))] * copies)


def total(context, column, op="sum"):
    return _core.column_reduce(context, column, op).as_py()


def assert_same(context, found, expected):
    assert (len(found), found.null_count) == (len(expected), expected.null_count)
    equal = _core.compare(context, found, "equal", expected)
    assert total(context, equal) == len(expected) - expected.null_count


def assert_tiles(context, found, copies, array):
    """The last tile is also read on the host, so that the check does not rest on the device."""
    last = _core.column_slice(context, found, len(found) - len(array), len(found))
    assert last.to_arrow().equals(array)
    assert_same(context, found, tiled(context, copies, array).column(0))


def test_filter(context, copies):
    mask = tiled(context, copies, KEPT).column(0)
    found = _core.filter(context, tiled(context, copies, VALUES), mask)
    assert_tiles(context, found.column(0), copies, VALUES.filter(KEPT))


def test_gather(context, copies):
    rows = copies * TILE
    backwards = _core.sequence(context, rows - 1, -1, rows)
    found = _core.gather(context, tiled(context, copies, VALUES), backwards)
    assert_tiles(context, found.column(0), copies, VALUES[::-1])


def test_reductions(context, copies):
    last = table_of(context, pa.array([32_000], pa.int16()))
    column = _core.concatenate(context, [tiled(context, copies, VALUES), last]).column(0)
    assert total(context, column) == int(NUMBERS[~MISSING].sum()) * copies + 32_000
    assert total(context, column, "count") == int((~MISSING).sum()) * copies + 1
    assert total(context, column, "argmax") == TILE * copies


@pytest.mark.parametrize(("groups", "step"), [(1, 1), (100, 1), (30_000, 70_001)])
def test_groupby(context, copies, groups, step):
    ids = np.arange(TILE) * 7919 % groups
    keys = tiled(context, copies, (ids * step).astype(np.int32))
    requests = [(0, "size"), (0, _core.Aggregate("sum", or_identity=True))]
    found_keys, found = _core.groupby(
        context, keys, tiled(context, copies, VALUES), requests, order="key"
    )
    assert read(found_keys.column(0)) == list(range(0, groups * step, step))
    assert read(found.column(0)) == list(np.bincount(ids) * copies)
    assert read(found.column(1)) == list(np.bincount(ids, NUMBERS * ~MISSING) * copies)


def test_semi_join(context, copies):
    keys = RANDOM.permutation(TILE).astype(np.int32) * 20_011
    probes = tiled(context, copies, keys)
    rows = _core.membership_join(context, probes, table_of(context, pa.array(keys[KEPT])), "semi")
    places, starts = np.flatnonzero(KEPT), range(0, copies * TILE, TILE)
    assert len(rows) == len(places) * copies
    assert total(context, rows) == int(places.sum()) * copies + sum(starts) * len(places)
    last = _core.column_slice(context, rows, len(rows) - len(places), len(rows))
    assert np.array_equal(last.to_arrow(), places + starts[-1])
    found = _core.gather(context, probes, rows).column(0)
    del probes, rows, last
    assert_tiles(context, found, copies, pa.array(keys[KEPT]))


def test_explode(context, copies):
    lengths = RANDOM.integers(0, 3, TILE)
    elements = pa.array(RANDOM.integers(-99, 99, lengths.sum(), dtype=np.int8))
    lists = pa.ListArray.from_arrays(np.append(0, lengths.cumsum()), elements)
    found = _core.explode(context, tiled(context, copies, lists, VALUES), 0)
    assert_tiles(context, found.column(0), copies, elements)
    assert_tiles(context, found.column(1), copies, VALUES.take(np.arange(TILE).repeat(lengths)))


@pytest.mark.parametrize(("target", "replacement"), [("ab", "é€"), ("c", "")])
def test_replace(context, copies, target, replacement):
    letters = "".join(RANDOM.choice(list("abcdefgh"), 2 * TILE + 60))
    cuts = np.append(0, RANDOM.integers(0, 60, TILE // 14).cumsum())
    texts = [letters[begin:end] for begin, end in itertools.pairwise(cuts)]
    column = tiled(context, copies, texts).column(0)
    size = total(context, _core.text_byte_length(context, column))
    assert size > 2**32 or context.device == "cpu"
    found = _core.text_replace(context, column, target, replacement)
    expected = pa.array([text.replace(target, replacement) for text in texts])
    assert_tiles(context, found, copies, expected)


def test_inner_join(context, copies):
    distinct = np.unique(NUMBERS[KEPT])
    probes = tiled(context, copies, NUMBERS)
    left, right = _core.join(
        context, probes, table_of(context, pa.array(distinct)), "inner", ordered=True
    )
    expected = pa.array(NUMBERS[np.isin(NUMBERS, distinct)])
    assert_tiles(context, _core.gather(context, probes, left).column(0), copies, expected)
    found = _core.gather(context, table_of(context, pa.array(distinct)), right)
    assert_tiles(context, found.column(0), copies, expected)


def test_expression(context, copies):
    column = _core.Expression("column")
    found = _core.evaluate_column(
        context, tiled(context, copies, VALUES), _core.Expression("negate", column)
    )
    assert_tiles(context, found, copies, pa.array(-NUMBERS, mask=MISSING))


def test_partition(context, copies):
    numbers = tiled(context, copies, KEPT.astype(np.int8)).column(0)
    found, starts = _core.partition(context, tiled(context, copies, VALUES), numbers, 2)
    assert starts == [0, (~KEPT).sum() * copies, TILE * copies]
    kept = _core.column_slice(context, found.column(0), *starts[1:])
    assert_tiles(context, kept, copies, VALUES.filter(KEPT))


def test_sort(context, copies):
    table = tiled(context, copies, NUMBERS)
    found = _core.sort(context, table, table)
    assert _core.is_sorted(context, found)
    assert total(context, found.column(0)) == int(NUMBERS.sum()) * copies
    places = _core.search_sorted(context, found, table_of(context, pa.array(NUMBERS[:99])))
    assert read(places) == list(np.sort(NUMBERS).searchsorted(NUMBERS[:99]) * copies)


def test_distinct_and_top_rows(context, copies):
    table = tiled(context, copies, NUMBERS)
    _, from_the_end = np.unique(NUMBERS[::-1], return_index=True)
    found = _core.distinct(context, table, table, "last")
    assert read(found.column(0)) == list(NUMBERS[np.sort(TILE - 1 - from_the_end)])
    last_least = copies * TILE - 1 - NUMBERS[::-1].argmin()
    assert read(_core.top_k(context, table, 1, ties="last")) == [last_least]


def test_cumulative_sum(context, copies):
    balanced = np.append(NUMBERS[: TILE // 2], [0, *-NUMBERS[: TILE // 2]]).astype(np.int16)
    functions = [(0, _core.Window("cumulative", "sum"))]
    found = _core.window(context, None, tiled(context, copies, balanced), functions)
    assert_tiles(context, found.column(0), copies, pa.array(balanced.cumsum()))
