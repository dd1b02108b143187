"""The cases by name. A case's name gives its family and then its sizes."""

from collections.abc import Callable
from itertools import product
from typing import Any

import cases
import relational
from cases import Case

FAMILIES: dict[str, Callable[..., Case]] = {
    "semi": lambda *shape: cases.membership("semi", *shape),
    "anti": lambda *shape: cases.membership("anti", *shape),
    "contains": cases.contains,
    "groupby": cases.groupby,
    "reduce": cases.reduce,
    "explode": cases.explode,
    "split": cases.split,
    "filter": cases.filter_rows,
    "gather": cases.gather,
    "replace": cases.replace,
    "find": cases.find,
    "upper": cases.upper,
    "inner": relational.inner,
    "sort": relational.sort,
    "top": relational.top,
    "rank": relational.rank,
    "distinct": relational.distinct,
    "partition": relational.partition,
    "expr": relational.expression,
}


def build(name: str) -> Case:
    family, *shape = name.split("/")
    return FAMILIES[family](*shape)


def names(*parts: Any) -> list[str]:
    choices = (part if isinstance(part, list) else [part] for part in parts)
    return ["/".join(map(str, choice)) for choice in product(*choices)]


LARGE = 10_000_000
JOIN_SIZES = [f"{a}/{b}" for a, b in product([1000, 100_000, LARGE], repeat=2) if a >= b]
TEXT_SIZES = ["4096/32", "4096/8192", "32768/8192", "262144/128", "262144/2048"]
TEXT_SIZES += ["2097152/32", "2097152/512", f"{LARGE}/32"]

# The cases of colonnade-bench, cut to 10 million rows and about 1 GB.
STANDARD = [
    *names(["semi", "anti"], ["i32", "i64"], ["dense", "sparse"], [0, 75], JOIN_SIZES),
    *names("semi", ["str", "longstr"], LARGE, [100_000, LARGE]),
    *names("contains", ["i32/10000", "list/1000000"]),
    *names("contains", ["i32", "nulls", "list"], LARGE),
    *names("groupby/wide", ["mean", "four"], 480_000),
    *names("groupby", ["dense", "sparse"], "10000/100"),
    *names("groupby", ["dense", "sparse"], LARGE, [100, 10_000, 1_000_000, 5_000_000]),
    *names("groupby/str", LARGE, [100, 1_000_000]),
    *names("groupby", [f"longstr/{LARGE}/1000000", f"two/{LARGE}/10000", f"skew/{LARGE}"]),
    *names("reduce", ["dict_any", "dict_all"], [1_000_000, LARGE]),
    *names("reduce", ["sum", "min", "mean", "std"], [10_000, LARGE]),
    *names("explode", ["narrow/1000000", "nested/10000", "nested/400000"]),
    "split/1000000/1000",
    *names(["filter", "gather"], [10_000, LARGE]),
    *names("replace", ["drop", "grow", "multi"], TEXT_SIZES),
    "replace/skew/2097152",
    *names(["find", "upper"], ["262144/2048", f"{LARGE}/32"]),
    *names("inner", ["i32", "i64"], ["dense", "sparse"], 0, JOIN_SIZES),
    f"inner/dup/{LARGE}/1000000",
    *names("sort", ["i64", "f64", "two", "str"], [10_000, LARGE]),
    f"top/{LARGE}/100",
    f"rank/{LARGE}",
    f"distinct/{LARGE}/1000000",
    f"groupby/median/{LARGE}/10000",
    f"partition/{LARGE}/64",
    *names("expr", [10_000, LARGE]),
]
