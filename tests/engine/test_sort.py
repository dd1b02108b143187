"""Sorted order."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from colonnade import _core
from support import data, plans
from support.data import read, table_of
from support.oracles import key_of
from support.tables import ROWS, random_table


def check_order(context, rng, kinds, rows, distinct):
    table, columns = random_table(context, rng, kinds, rows, distinct=distinct)
    order = [(rng.random() < 0.5, rng.random() < 0.5) for _ in kinds]
    nan_is_null = rng.random() < 0.5
    expected = list(range(rows))
    for values, (descending, nulls_first) in reversed([*zip(columns, order, strict=True)]):
        keys = [key_of(value, nan_is_null, nulls_first != descending) for value in values]
        expected.sort(key=keys.__getitem__, reverse=descending)
    got = _core.sorted_order(context, table, order, nan_is_null=nan_is_null)
    assert read(got) == expected, (kinds, order, nan_is_null)


def test_one_key_of_each_type(strained, rng):
    for type in data.ALL_TYPES:
        check_order(strained, rng, [type], 100, distinct=40)


@pytest.mark.sanitize
def test_several_keys(strained, rng):
    for rows in ROWS:
        check_order(strained, rng, rng.choices(data.NUMBERS, k=rng.randint(2, 5)), rows, 3)
        check_order(strained, rng, [data.random_type(rng) for _ in range(3)], min(rows, 257), 3)


def test_zeros_tie_and_nan_is_greatest(strained):
    table = table_of(strained, pa.array([math.nan, 0.0, None, math.inf, -0.0, -math.nan, -1.0]))
    assert read(_core.sorted_order(strained, table)) == [6, 1, 4, 3, 0, 5, 2]


@pytest.mark.parametrize("names", ["a", "b", "c", "ab", "ac", "ca"])
def test_long_inputs(context, names):
    random, rows = np.random.default_rng(3), 100_000
    small = pa.array(random.integers(-50, 50, rows), mask=random.random(rows) < 0.1)
    words = pc.binary_join_element_wise(
        "shared ", pc.cast(random.integers(0, 999, rows), "str"), ""
    )
    table = pa.table({"a": small, "b": random.normal(size=rows), "c": words}).select([*names])
    got = _core.sorted_order(context, _core.table_import(context, table)).to_arrow()
    assert got == pc.sort_indices(table, [(name, "ascending") for name in names]).cast("int32")


def test_failed_allocations(context):
    table = table_of(context, pa.array(["b", "a", "b"]).dictionary_encode(), pa.array([2, 3, 1]))
    got = plans.survive_allocation_failures(context, lambda: _core.sorted_order(context, table))
    assert read(got) == [1, 2, 0]
