"""What each engine runs for each case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as replace_fields
from itertools import product
from math import isqrt
from typing import Any

import inputs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Query = Callable[..., Any]


@dataclass
class Case:
    """Each query takes the engine's own copies of the tables. A Polars query takes that module
    first, and may be given eager or lazy frames. SQL knows the tables as t0 and t1."""

    tables: list[pa.Table]
    colonnade: Query
    polars: Query | None = None
    duckdb: str | None = None
    pyarrow: Query | None = None
    expected: Query | None = None  # From the Arrow tables, where pyarrow's query is not it.
    keys: Sequence[int] = field(default_factory=list)  # Order the answer, if no order is promised.
    sql_keys: Sequence[int] = field(default_factory=list)  # The same for DuckDB alone.


def join_keys(*shape: str) -> list[pa.Array]:
    rows, right_rows = map(int, shape[-2:])
    sides = [inputs.left_keys(rows, right_rows), inputs.right_keys(right_rows)]
    if shape[0] in ("str", "longstr"):
        return [inputs.words(keys, shape[0]) for keys in sides]
    if shape[0] == "dup":
        sides = [
            inputs.left_keys(rows, right_rows // 8),
            inputs.below(5, right_rows, right_rows // 8),
        ]
    width, density, percent = ("i64", "sparse", "0") if shape[0] == "dup" else shape[:3]
    stored = [inputs.spread(keys) if density == "sparse" else keys for keys in sides]
    return [
        inputs.with_nulls(keys.astype(f"int{width[1:]}"), int(percent), number)
        for keys, number in zip(stored, (3, 4), strict=True)
    ]


def membership(how: str, *shape: str) -> Case:
    columns = join_keys(*shape)
    # As in pandas, a null key would match a null key, so Colonnade drops those of the right side.
    drops_nulls = columns[1].null_count > 0
    return Case(
        [pa.table({"k": column}) for column in columns],
        lambda a, b: a.merge(b.dropna() if drops_nulls else b, on="k", how=f"left{how}"),
        lambda pl, a, b: a.join(b, on="k", how=how),
        f"SELECT k FROM t0 {how} JOIN t1 USING (k)",
        lambda a, b: a.join(b, "k", join_type=f"left {how}"),
        keys=[0],
    )


def contains(kind: str, size: str) -> Case:
    sides = [inputs.left_keys(int(size), 1000), inputs.right_keys(1000)]
    if kind == "list":
        columns = [inputs.counting_lists(keys) for keys in sides]
    else:
        needles, haystack = (inputs.spread(keys).astype(np.int32) for keys in sides)
        columns = [inputs.with_nulls(needles, 10 if kind == "nulls" else 0, 3), pa.array(haystack)]
    return Case(
        [pa.table({"k": column}) for column in columns],
        lambda a, b: a["k"].isin(b["k"]),
        lambda pl, a, b: a.select(
            pl.col("k").is_in(b.lazy().collect()["k"].implode()).fill_null(False)
        ),
        "SELECT coalesce(k IN (SELECT k FROM t1), false) FROM t0",
        None if kind == "list" else lambda a, b: pc.is_in(a["k"], b["k"]),
        lambda a, b: np.isin(sides[0], sides[1]) & a["k"].is_valid().to_numpy(),
        sql_keys=[0],
    )


def grouped(keys: dict[str, Any], values: dict[str, Any], aggregates: list[str]) -> Case:
    by = list(keys)
    pairs = list(product(values, aggregates))
    # Only Colonnade must order its groups: by key, or for strings as they were first seen.
    sort = isinstance(keys[by[0]], np.ndarray)
    listed = ", ".join(by)
    selected = ", ".join(f"{aggregate}({column})" for column, aggregate in pairs)
    return Case(
        [pa.table(keys | values)],
        lambda a: a.groupby(by, sort=sort).agg(aggregates),
        lambda pl, a: a.group_by(by).agg(
            getattr(pl.col(column), aggregate)().alias(column + aggregate)
            for column, aggregate in pairs
        ),
        f"SELECT {listed}, {selected} FROM t0 GROUP BY {listed}",
        lambda a: a.group_by(by).aggregate(pairs),
        keys=range(len(by)),
    )


def group_medians(key: Any, values: dict[str, Any]) -> Case:
    """pyarrow's median is approximate, so pandas gives the expected one."""
    return replace_fields(
        grouped({"k": key}, values, ["median"]),
        pyarrow=None,
        expected=lambda a: pa.table(a.to_pandas().groupby("k", as_index=False).median()),
    )


def wide_groupby(aggregates: str, size: str = "2592001") -> Case:
    rows = int(size)
    key = (inputs.below(1, rows, 151) + inputs.below(2, rows, 151)).astype(np.int64) + 850
    values = {f"c{i}": 2 * inputs.uniform(10 + i, rows) - 1 for i in range(260)}
    wanted = ["mean"] if aggregates == "mean" else ["min", "max", "count", "mean"]
    return grouped({"k": key}, values, wanted)


def groupby(kind: str, size: str, groups: str = "1000000") -> Case:
    if kind == "wide":
        return wide_groupby(size, groups)
    rows = int(size)
    values = {"v": inputs.uniform(2, rows)}
    if kind == "two":
        pair = {f"k{n}": inputs.below(n, rows, isqrt(int(groups))).astype(np.int32) for n in (1, 3)}
        return grouped(pair, values, ["sum", "mean", "max"])
    key = inputs.below(1, rows, int(groups))
    if kind == "median":
        return group_medians(key.astype(np.int32), values)
    if kind == "skew":
        key *= inputs.below(3, rows, 2)
    if kind in ("str", "longstr"):
        stored = inputs.words(key, kind)
    else:
        stored = key.astype(np.int32) if kind == "dense" else inputs.spread(key).view(np.int64)
    return grouped({"k": stored}, values, ["sum"])


def dictionary_reduce(name: str, rows: int) -> Case:
    codes = inputs.below(1, rows, 99).astype(np.int32) + 1
    column = pa.DictionaryArray.from_arrays(
        codes if name == "all" else codes * 0, np.arange(100, dtype=np.int32)
    )
    # Polars and DuckDB decode a dictionary of integers as they load it.
    return Case(
        [pa.table({"v": column})],
        lambda a: getattr(a["v"], name)(),
        lambda pl, a: a.select(getattr(pl.col("v") != 0, name)()),
        f"SELECT bool_{'and' if name == 'all' else 'or'}(v <> 0) FROM t0",
        lambda a: getattr(pc, name)(a["v"].cast(pa.int32()).cast(pa.bool_())),
    )


def reduce(name: str, size: str) -> Case:
    if name.startswith("dict_"):
        return dictionary_reduce(name.removeprefix("dict_"), int(size))
    return Case(
        [pa.table({"v": inputs.with_nulls(inputs.uniform(1, int(size)), 10, 2)})],
        lambda a: getattr(a["v"], name)(),
        lambda pl, a: a.select(getattr(pl.col("v"), name)()),
        f"SELECT {'stddev' if name == 'std' else name}(v) FROM t0",
        lambda a: pc.stddev(a["v"], ddof=1) if name == "std" else getattr(pc, name)(a["v"]),
    )


def explode(kind: str, size: str) -> Case:
    rows = int(size)
    lists = inputs.random_lists(rows, 20 if kind == "narrow" else 8)
    others = {"i": np.arange(rows)} if kind == "narrow" else inputs.nested_columns(rows)

    def outer_explode(table: pa.Table) -> pa.Table:
        filled = pc.if_else(
            pc.equal(pc.list_value_length(table["l"]), 0), pa.scalar([None], lists.type), table["l"]
        )
        repeated = table.drop_columns("l").take(pc.list_parent_indices(filled))
        return repeated.add_column(0, "l", pc.list_flatten(filled))

    # As in pandas, an empty list gives one null row.
    return Case(
        [pa.table({"l": lists} | others)],
        lambda a: a.explode("l", ignore_index=True),
        lambda pl, a: a.explode("l", empty_as_null=True),
        "SELECT unnest(if(len(l) = 0, [NULL], l)), * EXCLUDE (l) FROM t0",
        outer_explode,
    )


def split(size: str, parts: str) -> Case:
    step = int(size) // int(parts)
    starts = range(0, int(size), step)

    def null_counts(array: pa.Array) -> list[int]:
        fields = array.flatten() if pa.types.is_struct(array.type) else []
        return [array.null_count, *(count for child in fields for count in null_counts(child))]

    def counted_slices(table: pa.Table) -> list[pa.Table]:
        """pyarrow counts a slice's nulls only when asked."""
        slices = [table.slice(start, step) for start in starts]
        for piece in slices:
            for column in piece.columns:
                null_counts(column.chunk(0))
        return slices

    return Case(
        [pa.table(inputs.nested_columns(int(size)))],
        lambda a: [a.iloc[start : start + step] for start in starts],
        lambda pl, a: [a.slice(start, step) for start in starts],
        pyarrow=counted_slices,
    )


def filter_rows(size: str) -> Case:
    mask = inputs.below(5, int(size), 2) == 0
    return Case(
        [pa.table(inputs.four_columns(int(size))), pa.table({"m": mask})],
        lambda a, b: a[b["m"]],
        lambda pl, a, b: a.filter(b.lazy().collect()["m"]),
        "SELECT t0.* FROM t0 POSITIONAL JOIN t1 WHERE m",
        lambda a, b: a.filter(b["m"]),
    )


def gather(size: str) -> Case:
    rows = int(size)
    places = inputs.below(5, rows, rows).astype(np.int32)
    return Case(
        [pa.table(inputs.four_columns(rows)), pa.table({"m": places})],
        lambda a, b: a.take(b["m"]),
        lambda pl, a, b: a.select(pl.all().gather(b.lazy().collect()["m"])),
        pyarrow=lambda a, b: a.take(b["m"]),
    )


# In an order that gives the same answer whether they are applied in turn or at once.
REPLACEMENTS = {
    "drop": {"+": ""},
    "skew": {"+": ""},
    "grow": {"ab": "<tag>"},
    "multi": {"ab": "<tag>", "+": "", " ": "_"},
}


def replace(kind: str, size: str, longest: str = "32") -> Case:
    lengths = inputs.text_lengths(int(size), int(longest))
    if kind == "skew":
        lengths[::10000] = 100000
    pairs = REPLACEMENTS[kind]
    old, new = list(pairs), list(pairs.values())
    sql = "s"
    for target, replacement in pairs.items():
        sql = f"replace({sql}, '{target}', '{replacement}')"

    def in_turn(table: pa.Table) -> pa.ChunkedArray:
        column = table["s"]
        for pair in pairs.items():
            column = pc.replace_substring(column, *pair)
        return column

    many = len(pairs) > 1
    return Case(
        [pa.table({"s": inputs.text(lengths)})],
        lambda a: a["s"].str.replace(old, new) if many else a["s"].str.replace(*old, *new),
        lambda pl, a: a.select(
            pl.col("s").str.replace_many(old, new)
            if many
            else pl.col("s").str.replace_all(*old, *new, literal=True)
        ),
        f"SELECT {sql} FROM t0",
        in_turn,
    )


def text_table(size: str, longest: str) -> list[pa.Table]:
    return [pa.table({"s": inputs.text(inputs.text_lengths(int(size), int(longest)))})]


def find(*shape: str) -> Case:
    return Case(
        text_table(*shape),
        lambda a: a["s"].str.contains("abc", regex=False),
        lambda pl, a: a.select(pl.col("s").str.contains("abc", literal=True)),
        "SELECT contains(s, 'abc') FROM t0",
        lambda a: pc.match_substring(a["s"], "abc"),
    )


def upper(*shape: str) -> Case:
    return Case(
        text_table(*shape),
        lambda a: a["s"].str.upper(),
        lambda pl, a: a.select(pl.col("s").str.to_uppercase()),
        "SELECT upper(s) FROM t0",
        lambda a: pc.utf8_upper(a["s"]),
    )
