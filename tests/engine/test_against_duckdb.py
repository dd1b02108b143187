"""The same questions put to DuckDB, as a second opinion on SQL's rules for nulls and NaN."""

import pyarrow as pa
import pytest

from colonnade import _core
from support import data, plans
from support.data import random_array, read, table_of
from support.oracles import Near, key_of

duckdb = pytest.importorskip("duckdb")

KEY_TYPES = [pa.int8(), pa.uint64(), pa.float64(), pa.decimal128(20, 2), pa.string(), pa.bool_()]
SQL_AGGREGATES = {
    "sum": "sum(v)",
    "mean": "avg(v)",
    "var": "var_samp(v)",
    "min": "min(v)",
    "max": "max(v)",
    "count": "count(v)",
    "size": "count(*)",
    "any": "bool_or(v <> 0)",
    "all": "bool_and(v <> 0)",
    "argmin": "first(n ORDER BY v, n) FILTER (v IS NOT NULL)",
    "last": "last(v ORDER BY n) FILTER (v IS NOT NULL)",
}


@pytest.fixture(scope="module")
def query():
    """Runs SQL on tables given as dicts of arrays. Each also has its row numbers, as n."""
    with duckdb.connect(config={"threads": 1}) as database:

        def run(sql, **tables):
            for name, columns in tables.items():
                table = pa.table({k: pa.array(data.plain(a), a.type) for k, a in columns.items()})
                database.register(name, table.append_column("n", [range(len(table))]))
            return database.execute(sql).fetchall()

        yield run


@pytest.mark.parametrize("type", KEY_TYPES, ids=str)
def test_groupby(context, rng, query, type):
    keys = {"a": random_array(rng, type, 500, distinct=20), "b": random_array(rng, pa.bool_(), 500)}
    values = random_array(rng, pa.int32(), 500, nulls=0.3)
    sql = f"SELECT a, b, {', '.join(SQL_AGGREGATES.values())} FROM t GROUP BY a, b ORDER BY a, b"
    expected = [
        key_of([*row[:3], *(x and Near(x) for x in row[3:5]), *row[5:]])
        for row in query(sql, t=keys | {"v": values})
    ]
    tables = table_of(context, *keys.values()), table_of(context, values)
    for _ in plans.each(context, plans.UNSTRAINED):
        results = _core.groupby(context, *tables, [(0, op) for op in SQL_AGGREGATES], order="key")
        columns = [read(column) for table in results for column in table.columns]
        assert list(map(key_of, zip(*columns, strict=True))) == expected


@pytest.mark.parametrize("type", KEY_TYPES, ids=str)
@pytest.mark.parametrize("names", ["a", "ab"])
def test_membership(context, rng, query, type, names):
    left, right = (
        {name: random_array(rng, type, rows, nulls=nulls, tame=True) for name in names}
        for rows, nulls in [(200, 0.2), (8, rng.choice([0, 0.15]))]
    )
    tables = table_of(context, *left.values()), table_of(context, *right.values())
    for kind, nulls_match, condition in [
        ("semi", False, "l.# = r.#"),
        ("semi", True, "l.# IS NOT DISTINCT FROM r.#"),
        ("anti", False, "l.# = r.#"),
        ("not_in", False, "(l.# = r.#) IS NOT FALSE"),
    ]:
        matches = " AND ".join(condition.replace("#", name) for name in names)
        join = "SEMI" if kind == "semi" else "ANTI"
        expected = query(f"SELECT n FROM l {join} JOIN r ON {matches} ORDER BY n", l=left, r=right)
        got = _core.membership_join(context, *tables, kind, nulls_match=nulls_match)
        assert list(zip(read(got))) == expected, kind
