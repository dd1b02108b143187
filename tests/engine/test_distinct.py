"""Distinct rows, duplicates, counts and codes, against Python's dicts."""

import collections

import numpy as np
import pyarrow as pa
import pytest

from colonnade import _core
from support import data, plans
from support.data import read, table_of
from support.oracles import is_missing, key_of
from support.tables import check_table, random_table, taken


def random_groups(context, rng, rows, nan_is_null):
    """A table, its values, and the rows of each distinct key in order of first appearance."""
    kinds = rng.choice([[rng.choice(data.NUMBERS)], [data.random_type(rng, 2) for _ in range(2)]])
    table, columns = random_table(context, rng, kinds, rows, distinct=rng.choice([3, 15, 200]))
    groups = collections.defaultdict(list)
    for row, cells in enumerate(zip(*columns, strict=True)):
        groups[key_of(cells, nan_is_null)].append(row)
    return table, columns, list(groups.values())


def keys_of(columns, nan_is_null):
    return [key_of(cells, nan_is_null) for cells in zip(*columns, strict=True)]


@pytest.mark.sanitize
def test_kept_rows(planned, rng):
    for rows in (0, 1, 65, 300):
        rules = {"nan_is_null": rng.random() < 0.5}
        table, columns, groups = random_groups(planned, rng, rows, **rules)
        for keep, kept in {
            "first": {group[0] for group in groups},
            "last": {group[-1] for group in groups},
            "none": {group[0] for group in groups if len(group) == 1},
        }.items():
            dropped = _core.duplicated(planned, table, keep, **rules)
            assert read(dropped) == [row not in kept for row in range(rows)]
            got = _core.distinct(planned, table, table, keep, **rules)
            check_table(got, taken(columns, sorted(kept)))
        dropped = read(_core.duplicated(planned, table, "any", **rules))
        assert all(sum(not dropped[row] for row in group) == 1 for group in groups)


def test_counts_and_codes(strained, rng):
    for rows in (0, 1, 65, 300, 300):
        nan_is_null, drop = rng.random() < 0.5, rng.random() < 0.5
        rules = {"nan_is_null": nan_is_null, "drop_null_keys": drop}
        table, columns, groups = random_groups(strained, rng, rows, nan_is_null)
        if drop:
            groups = [
                g for g in groups if not any(is_missing(c[g[0]], nan_is_null) for c in columns)
            ]
        keys = keys_of(columns, nan_is_null)
        for by_count, sign in {"commonest": -1, "rarest": 1, "unsorted": 0}.items():
            ordered = sorted(groups, key=lambda group, sign=sign: sign * len(group))
            values, counts = _core.value_counts(strained, table, by_count, **rules)
            assert read(counts) == [len(group) for group in ordered]
            assert keys_of(map(read, values.columns), nan_is_null) == [keys[g[0]] for g in ordered]
        codes, values = _core.factorize(strained, table, **rules)
        expected = {row: code for code, group in enumerate(groups) for row in group}
        assert read(codes) == [expected.get(row) for row in range(rows)]
        assert keys_of(map(read, values.columns), nan_is_null) == [keys[g[0]] for g in groups]


@pytest.mark.parametrize("values", [50, 200_000])
@pytest.mark.parametrize("step", [1, 2**40 + 1])
def test_long_inputs(context, values, step):
    keys = np.random.default_rng(values).integers(0, values, 300_000) * step
    table = table_of(context, pa.array(keys))
    first = np.sort(np.unique(keys, return_index=True)[1])
    assert _core.distinct(context, table, table).column(0).to_arrow() == pa.array(keys[first])
    anyone = _core.distinct(context, table, table, "any").column(0).to_arrow()
    assert np.array_equal(np.sort(anyone), np.unique(keys))


def test_failed_allocations(context):
    table = table_of(context, pa.array(["b", "a", "a", "c"]))
    survive = plans.survive_allocation_failures
    kept = survive(context, lambda: _core.distinct(context, table, table, "none"))
    assert read(kept.column(0)) == ["b", "c"]
    assert read(survive(context, lambda: _core.value_counts(context, table))[1]) == [2, 1, 1]
    assert read(survive(context, lambda: _core.factorize(context, table))[0]) == [0, 1, 1, 2]
