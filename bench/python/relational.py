"""What each engine runs for joins, sorts, distinct rows, partitions and expressions."""

from typing import Any

import inputs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from cases import Case, join_keys

from colonnade import _core as core


def inner(*shape: str) -> Case:
    """Each side has a column of row numbers, so that every engine has to pair the rows."""
    left, right = join_keys(*shape)
    drops_nulls = right.null_count > 0  # As in pandas, a null key would match a null key.
    return Case(
        [
            pa.table({"k": keys, name: np.arange(len(keys), dtype=np.int32)})
            for keys, name in ((left, "i"), (right, "j"))
        ],
        lambda a, b: a.merge(b.dropna() if drops_nulls else b, on="k"),
        lambda pl, a, b: a.join(b, on="k"),
        "SELECT k, i, j FROM t0 JOIN t1 USING (k)",
        lambda a, b: a.join(b, "k", join_type="inner"),
        keys=[1, 2],
    )


def sort_keys(kind: str, rows: int) -> dict[str, Any]:
    if kind == "two":
        return {"k": inputs.below(1, rows, 1000).astype(np.int32), "v": inputs.uniform(2, rows)}
    if kind == "str":
        return {"k": inputs.text(inputs.text_lengths(rows, 32))}
    return {
        "k": inputs.uniform(1, rows) if kind == "f64" else inputs.stream(1, rows).view(np.int64)
    }


def sort(kind: str, size: str) -> Case:
    """The row numbers in order. Only the strings have ties, which the others must then keep."""
    keys = sort_keys(kind, int(size))
    by, ties = list(keys), kind == "str"
    return Case(
        [pa.table(keys)],
        lambda a: a["k"].argsort() if len(by) == 1 else a.sort_values(by)[[]].reset_index(),
        lambda pl, a: a.select(pl.arg_sort_by(by, maintain_order=ties)),
        f"SELECT rowid FROM t0 ORDER BY {', '.join(by + ['rowid'] * ties)}",
        lambda a: pc.sort_indices(a, [(name, "ascending") for name in by]),
    )


def top(size: str, count: str) -> Case:
    k = int(count)
    return Case(
        [pa.table(sort_keys("i64", int(size)))],
        lambda a: a.nlargest(k, "k"),
        lambda pl, a: a.top_k(k, by="k"),
        f"SELECT k FROM t0 ORDER BY k DESC LIMIT {k}",
        lambda a: a.take(pc.select_k_unstable(a, k, [("k", "descending")])),
        keys=[0],
    )


def rank(size: str) -> Case:
    return Case(
        [pa.table(sort_keys("f64", int(size)))],
        lambda a: a["k"].rank(method="min"),
        lambda pl, a: a.select(pl.col("k").rank("min")),
        "SELECT rank() OVER (ORDER BY k) FROM t0",
        lambda a: pc.rank(a["k"], tiebreaker="min"),
        sql_keys=[0],
    )


def distinct(size: str, groups: str) -> Case:
    """Only Colonnade must keep the first rows, in their order."""
    keys = inputs.spread(inputs.below(1, int(size), int(groups))).view(np.int64)
    return Case(
        [pa.table({"k": keys})],
        lambda a: a.drop_duplicates(ignore_index=True),
        lambda pl, a: a.unique(),
        "SELECT DISTINCT k FROM t0",
        lambda a: pc.unique(a["k"]),
        keys=[0],
    )


def partition(size: str, count: str) -> Case:
    """The engines hash differently, so only their rows are compared."""
    parts = int(count)

    def by_polars(pl: Any, frame: Any) -> Any:
        marked = frame.lazy().with_columns(part=pl.col("a").hash() % parts).collect()
        return marked.partition_by("part", include_key=False, maintain_order=False)

    return Case(
        [pa.table(inputs.four_columns(int(size)))],
        lambda a: core.hash_partition(a._table.context, a._table, a[["a"]]._table, parts)[0],
        by_polars,
        f"SELECT * FROM t0 ORDER BY hash(a) % {parts}",
        expected=lambda a: a,
        keys=[0],
    )


def expression(size: str) -> Case:
    columns = {name: inputs.uniform(i + 1, int(size)) for i, name in enumerate("abc")}
    return Case(
        [pa.table(columns)],
        lambda a: a.eval("a * (1 - b) * (1 + c)"),
        lambda pl, a: a.select(pl.col("a") * (1 - pl.col("b")) * (1 + pl.col("c"))),
        "SELECT a * (1 - b) * (1 + c) FROM t0",
        lambda a: pc.multiply(pc.multiply(a["a"], pc.subtract(1, a["b"])), pc.add(1, a["c"])),
    )
