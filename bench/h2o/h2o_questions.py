"""The benchmark's ten groupby and five join questions, in the pandas API, in SQL and in Polars.

The pandas and Polars forms take the tables by name. Answers may come in any order.
"""

from collections.abc import Callable
from typing import Any, NamedTuple


class Question(NamedTuple):
    pandas: Callable[[Any], Any]
    sql: str
    polars: Callable[[Any, Any], Any]  # Takes the module too, and lazy frames.


def grouped(tables: Any, keys: list[str]) -> Any:
    return tables["x"].groupby(keys, as_index=False, sort=False, observed=True, dropna=False)


def aggregates(keys: list[str], **named: tuple[str, str]) -> Question:
    """Each result has a column and an aggregate."""
    sql_names = {"mean": "avg", "std": "stddev", "size": "count"}
    terms = [f"{sql_names.get(op, op)}({column}) AS {name}" for name, (column, op) in named.items()]
    return Question(
        lambda tables: grouped(tables, keys).agg(**named),
        f"SELECT {', '.join(keys + terms)} FROM x GROUP BY {', '.join(keys)}",
        lambda pl, tables: (
            tables["x"]
            .group_by(keys)
            .agg(
                getattr(pl.col(column), "len" if op == "size" else op)().alias(name)
                for name, (column, op) in named.items()
            )
        ),
    )


def ranges(tables: Any) -> Any:
    ends = grouped(tables, ["id3"]).agg({"v1": "max", "v2": "min"})
    return ends.assign(range=ends["v1"] - ends["v2"])[["id3", "range"]]


def largest_two(tables: Any) -> Any:
    return tables["x"].groupby("id6")["v3"].nlargest(2).reset_index(level=0)


def squared_correlations(tables: Any) -> Any:
    x = tables["x"]
    return (x.groupby(["id2", "id4"])["v1"].corr(x["v2"]) ** 2).reset_index(name="r2")


GROUPBY = [
    aggregates(["id1"], v1=("v1", "sum")),
    aggregates(["id1", "id2"], v1=("v1", "sum")),
    aggregates(["id3"], v1=("v1", "sum"), v3=("v3", "mean")),
    aggregates(["id4"], v1=("v1", "mean"), v2=("v2", "mean"), v3=("v3", "mean")),
    aggregates(["id6"], v1=("v1", "sum"), v2=("v2", "sum"), v3=("v3", "sum")),
    aggregates(["id4", "id5"], median=("v3", "median"), sd=("v3", "std")),
    Question(
        ranges,
        "SELECT id3, max(v1) - min(v2) AS range FROM x GROUP BY id3",
        lambda pl, tables: tables["x"].group_by("id3").agg(range=pl.max("v1") - pl.min("v2")),
    ),
    Question(
        largest_two,
        "SELECT id6, unnest(max(v3, 2)) AS v3 FROM x GROUP BY id6",
        lambda pl, tables: tables["x"].group_by("id6").agg(pl.col("v3").top_k(2)).explode("v3"),
    ),
    Question(
        squared_correlations,
        "SELECT id2, id4, pow(corr(v1, v2), 2) AS r2 FROM x GROUP BY id2, id4",
        lambda pl, tables: tables["x"].group_by("id2", "id4").agg(r2=pl.corr("v1", "v2") ** 2),
    ),
    aggregates([f"id{i}" for i in range(1, 7)], v3=("v3", "sum"), count=("v1", "size")),
]


def join(right: str, others: list[str], key: str, how: str) -> Question:
    """`others` are the right table's columns whose names the left table has too."""
    terms = [f"{right}.{name} AS {name}_right" for name in others]
    return Question(
        lambda tables: tables["x"].merge(tables[right], how=how, on=key, suffixes=("", "_right")),
        f"SELECT x.*, {', '.join(terms)}, v2 FROM x {how} JOIN {right} USING ({key})",
        lambda pl, tables: tables["x"].join(tables[right], on=key, how=how),
    )


JOIN = [
    join("small", ["id4"], "id1", "inner"),
    join("medium", ["id1", "id4", "id5"], "id2", "inner"),
    join("medium", ["id1", "id4", "id5"], "id2", "left"),
    join("medium", ["id1", "id2", "id4"], "id5", "inner"),
    join("big", ["id1", "id2", "id4", "id5", "id6"], "id3", "inner"),
]
