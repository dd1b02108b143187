"""Groupby and reductions."""

import numpy as np
import pandas as pd
import pytest
from beside_pandas import assert_same, check, each_call, sample

import colonnade as cl

COLUMNS_FOR = {
    "sum": "ifhbd",
    "prod": "fh",
    "mean": "iufhbtd",
    "var": "iufhb",
    "std": "iufhb",
    "min": "iufhbsctd",
    "max": "iufhbsctd",
    "count": "iufhbsctd",
    "any": "iufhb",
    "all": "iufhb",
    "idxmin": "iufbtc",
    "idxmax": "iufbtc",
}
GROUP_COLUMNS_FOR = COLUMNS_FOR | {"first": "iufhbsctd", "last": "iufhbsctd"}


@pytest.mark.parametrize("name", GROUP_COLUMNS_FOR)
def test_each_group_aggregate(name):
    frame = sample(200).assign(key=np.arange(200) % 7).set_index(np.arange(200) * 3)
    if name == "mean":  # Means of times are exact here, and rounded as floats by pandas.
        frame = frame.groupby("key").head(4)
        frame[["t", "d"]] = frame[["t", "d"]].ffill().bfill()
    columns = list(GROUP_COLUMNS_FOR[name])
    check(lambda d: getattr(d.groupby("key")[columns], name)(), frame)
    check(lambda d: d.groupby("key")["f"].agg(name), frame)


@pytest.mark.parametrize("by", [*"iufbsctd", ["c", "s"], ["f", "c", "b"], ["c", "k"]], ids=str)
@pytest.mark.parametrize("sort", [True, False])
@pytest.mark.parametrize("dropna", [True, False])
def test_keys_and_options(by, sort, dropna):
    frame = sample(40).assign(v=np.arange(40.0), k=lambda d: d["u"].astype("category"))
    for as_index in (True, False):
        for observed in (True, False) if sort or len(by) == 1 else (True,):
            options = {"sort": sort, "dropna": dropna, "as_index": as_index, "observed": observed}
            check(lambda d, o=options: d.groupby(by, **o)["v"].agg(["sum", "max", "count"]), frame)
            check(lambda d, o=options: d.groupby(by, **o).size(), frame)


@pytest.mark.parametrize("rows", [0, 50])
@pytest.mark.parametrize("as_index", [True, False])
@each_call(
    lambda g: g[["f", "i"]].agg(["min", "max", "count", "mean"]),
    lambda g: g.agg({"f": "sum", "c": "max"}),
    lambda g: g.agg({"f": ["sum", ("top", "max")], "t": "min"}),
    lambda g: g.agg({"nope": "sum"}),
    lambda g: g.agg(total=("f", "sum"), n=pd.NamedAgg("i", "size"), key=("s", "count")),
    lambda g: g["f"].agg(low="min", high="max"),
    lambda g: g.f.agg("sum", min_count=9),
    lambda g: g["f"].size(),
    lambda g: g["f"].max(min_count=9),
    lambda g: g["f"].var(ddof=0),
    lambda g: g[["f", "t"]].first(skipna=False),
    lambda g: g[["f", "i"]].sum(skipna=False),
    lambda g: g.max(numeric_only=True),
    lambda g: g.count(),
    lambda g: g["nope"],
    lambda g: g.ngroups,
)
def test_ways_to_ask(rows, as_index, call):
    check(lambda d: call(d.groupby("s", as_index=as_index)), sample(rows))


@each_call(
    lambda d: d.groupby(d["i"] > 0)["f"].sum(),
    lambda d: d.groupby(d["i"]).count(),
    lambda d: d.groupby([d["b"], "s"], as_index=False)["f"].sum(),
    lambda d: d.groupby(np.arange(60) % 3)["f"].sum(),
    lambda d: d.groupby([0, 1] * 30)["f"].sum(),
    lambda d: d.set_index(["i", "s"]).groupby("s")["f"].sum(),
    lambda d: d.set_index(["i", "s"]).groupby(level=[1, 0])["f"].sum(),
    lambda d: d["f"].groupby(d["c"]).mean(),
    lambda d: d["f"].groupby([d["c"], d["b"]]).agg(["min"]),
    lambda d: d.groupby("i")["s"].mean(),
    lambda d: d.groupby("nope"),
    lambda d: d.groupby([]),
    lambda d: d.groupby("c", observed=False)["f"].idxmax(),
    lambda d: d[["i"]].groupby("i").sum(),
)
def test_kinds_of_key(call):
    check(call, sample())


def test_many_columns_share_one_grouping(context):
    launches = []
    for width in (5, 260):
        dtypes = {f"c{i}": float for i in range(width)} | {"id": int}
        frame = cl.datasets.timeseries(
            start="2000", end="2000-01-01 00:30", freq="1s", dtypes=dtypes, seed=1
        ).reset_index(drop=True)
        before = context.counters().launches
        result = frame.groupby("id").agg(["min", "max", "count", "mean"])
        launches.append(context.counters().launches - before)
        assert_same(result, frame.to_pandas().groupby("id").agg(["min", "max", "count", "mean"]))
    assert launches[0] == launches[1]


@pytest.mark.parametrize("name", COLUMNS_FOR)
@pytest.mark.parametrize("rows", [0, 1, 12])
def test_each_reduction(name, rows):
    frame = sample(rows, seed=2).set_index(np.arange(rows) * 3)
    for column in COLUMNS_FOR[name]:
        if not (name == "mean" and column in "td" and rows > 1):
            check(lambda d, column=column: getattr(d[column], name)(), frame)
    if rows:
        for columns in (["i", "f"], ["u", "i"], ["h"], ["b"]):
            exact = not (name in ("sum", "prod") and columns == ["u", "i"])
            check(lambda d, columns=columns: getattr(d[columns], name)(), frame, exact_dtypes=exact)


@each_call(
    lambda d: d.count(),
    lambda d: d.mean(numeric_only=True),
    lambda d: d.sum(numeric_only=True, min_count=55),
    lambda d: d.any(bool_only=True),
    lambda d: d[["f", "i"]].max(skipna=False),
    lambda d: d[["s"]].min(),
    lambda d: d.max(),
    lambda d: d[["i", "b"]].min(),
    lambda d: d[["f", "d"]].sum(),
    lambda d: d[["c"]].max(),
    lambda d: d[[]].count(),
    lambda d: d[["t", "t"]].max(),
    lambda d: d["f"].std(ddof=0),
    lambda d: d["f"].sum(skipna=False),
    lambda d: d["f"].idxmax(skipna=False),
    lambda d: d["f"].argmin(),
    lambda d: d.set_index(["s", "c"])["i"].idxmax(),
    lambda d: d["s"].mean(),
    lambda d: d["t"].sum(),
    lambda d: np.sum(d["i"]),
)
def test_reduction_options(call):
    check(call, sample())


def test_integer_sums_are_wide_and_never_wrap():
    frame = cl.DataFrame({"k": [1, 1], "v": np.array([2e9, 2e9], "int32"), "big": [2**62] * 2})
    assert_same(
        frame.groupby("k")["v"].sum(), pd.Series([4 * 10**9], pd.Index([1], name="k"), name="v")
    )
    assert frame["v"].sum_of_squares() == 8 * 10**18
    assert frame["big"].mean() == 2.0**62
    with pytest.raises(OverflowError):
        frame["big"].sum()


def test_categoricals_reduce_by_their_used_values():
    ours = cl.from_pandas(pd.Series(pd.Categorical([30, 10, None, 20], [30, 10, 0, 20])))
    assert (ours.sum(), ours.mean(), ours.all(), ours.min(), ours.max()) == (60, 20, True, 30, 20)
