"""The operations of floor.py in Polars, pyarrow and DuckDB, where they have them.

Each works on a table with the column under test `v`, its shuffled copy `w`, group numbers `g`, row
numbers `n`, a mask `m` and a shuffle `s`.
`few` has the distinct values of `v` in order. Results stay in the engine.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from columns import best_seconds

v, w = pl.col("v"), pl.col("w")

SELECTIONS = {
    "filter": v.filter("m"),
    "gather": v.gather("s"),
    "hash": v.hash(),
    "add": v + w,
    "compare": v < w,
    "if_else": pl.when("m").then(v).otherwise(w),
    "to text": v.cast(pl.String),
    "argmax": v.arg_max(),
    **{op: getattr(v, op)() for op in ["sum", "min", "var", "median"]},
    "distinct": v.unique(maintain_order=True),
    "sort": pl.arg_sort_by(v, maintain_order=True),
    "top_k": v.top_k(100),
    "rank": v.rank(),
    "cumsum": v.cum_sum(),
    "rolling": v.rolling_mean(20),
    "group cumsum": v.cum_sum().over("g"),
}
BY_GROUP = {op: getattr(v, op)() for op in ["sum", "min", "var", "first", "median"]}
BY_GROUP["count_distinct"] = v.n_unique()

POLARS: dict[str, Callable[..., Any]] = {
    **{name: lambda t, few, e=e: t.select(e) for name, e in SELECTIONS.items()},
    **{f"group {op}": lambda t, few, e=e: t.group_by("g").agg(e) for op, e in BY_GROUP.items()},
    "concatenate": lambda t, few: pl.concat([t["v"][:1000], t["v"][1000:]], rechunk=True),
    "shift": lambda t, few: t["v"].shift().rechunk(),
    "scatter": lambda t, few: (
        t["v"].clone().scatter(t["s"][: len(t) // 10], t["v"][: len(t) // 10])
    ),
    "group key": lambda t, few: t.group_by("v").agg(pl.sum("n")),
    "semi": lambda t, few: t.select(v).join(few, on="v", how="semi"),
    "join": lambda t, few: t.select(v).join(few, on="v"),
    "search": lambda t, few: few["v"].search_sorted(t["v"]),
}

PYARROW: dict[str, Callable[..., Any]] = {
    "filter": lambda t, few: t["v"].filter(t["m"]),
    "gather": lambda t, few: t["v"].take(t["s"]),
    "add": lambda t, few: pc.add_checked(t["v"], t["w"]),
    "compare": lambda t, few: pc.less(t["v"], t["w"]),
    "if_else": lambda t, few: pc.if_else(t["m"], t["v"], t["w"]),
    "sum": lambda t, few: pc.sum(t["v"]),
    "min": lambda t, few: pc.min(t["v"]),
    "var": lambda t, few: pc.variance(t["v"]),
    "median": lambda t, few: pc.quantile(t["v"]),
    "group key": lambda t, few: t.group_by("v").aggregate([("n", "sum")]),
    **{
        f"group {op}": lambda t, few, op=op: t.group_by("g").aggregate([("v", op)])
        for op in ["sum", "min", "count_distinct"]
    },
    "distinct": lambda t, few: pc.unique(t["v"]),
    "encode": lambda t, few: pc.dictionary_encode(t["v"]),
    "sort": lambda t, few: pc.sort_indices(t["v"]),
    "rank": lambda t, few: pc.rank(t["v"]),
    "cumsum": lambda t, few: pc.cumulative_sum_checked(t["v"]),
}

SQL_AGGREGATES = {"sum": "sum(v)", "min": "min(v)", "var": "var_samp(v)", "median": "median(v)"}
SQL = {
    **{op: f"SELECT {term} FROM t" for op, term in SQL_AGGREGATES.items()},
    **{f"group {op}": f"SELECT {term} FROM t GROUP BY g" for op, term in SQL_AGGREGATES.items()},
    "argmax": "SELECT arg_max(n, v) FROM t",
    "group key": "SELECT v, sum(n) FROM t GROUP BY v",
    "semi": "SELECT n FROM t SEMI JOIN few USING (v)",
    "join": "SELECT n FROM t JOIN few USING (v)",
    "distinct": "SELECT DISTINCT v FROM t",
    "top_k": "SELECT n FROM t ORDER BY v LIMIT 100",
}

REFUSALS = (TypeError, pa.ArrowException, duckdb.Error)
POLARS_REFUSALS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)


class Peers:
    def __init__(self, table: pa.Table, few: pa.Table) -> None:
        self.tables = table, few
        self.frames = pl.DataFrame(table), pl.DataFrame(few)
        self.database = duckdb.connect()
        self.database.from_arrow(table).create("t")
        self.database.from_arrow(few).create("few")

    def least_seconds(self, operation: str) -> float:
        """Infinite if no engine has the operation for this kind of column."""
        if operation == "encode" and pa.types.is_dictionary(self.tables[0]["v"].type):
            return float("inf")  # pyarrow would hand its input back.
        runs: list[Callable[[], Any]] = []
        if operation in POLARS:
            runs.append(partial(POLARS[operation], *self.frames))
        if operation in PYARROW:
            runs.append(partial(PYARROW[operation], *self.tables))
        if operation in SQL:
            runs.append(lambda: self.database.sql(SQL[operation]).to_arrow_table())
        least = float("inf")
        for run in runs:
            with suppress(*REFUSALS, *POLARS_REFUSALS):
                least = min(least, best_seconds(run, 2))
        return least
