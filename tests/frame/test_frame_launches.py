"""No method's launches grow with the column count, and wide frames give pandas' results.

Each call is Python text, in which `d` is a frame whose columns are all of one kind, `e` is another
like it, `v` is one of their values, `k` is a series of keys, and `pd` is the library.
"""

import io
import re
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from beside_pandas import assert_same

import colonnade as cl

sys.path.append(str(Path(__file__).parents[2] / "bench" / "python"))

from method_cases import FRAMES, Inputs
from methods import launches

ROWS = 24
WORDS = np.array(["ant", "bee", "cat", "", "ñu", "owl"])
VALUES = {
    "float": 1.0,
    "int": 1,
    "numbers": 1,
    "text": "bee",
    "own categories": "bee",
    "same categories": "bee",
    "time": pd.Timestamp(1970, 1, 2),
}
REDUCTIONS = "sum prod mean median var std sem min max count nunique any all idxmin idxmax quantile"
ALONG_ROWS = "cumsum cumprod cummin cummax shift diff pct_change ffill bfill rank"
ACROSS = "sum mean max count nunique median idxmax"
COMPARISONS = "eq ne lt le gt ge"
OPERATORS = "add sub mul div truediv floordiv mod pow"

CALLS = [
    *[f"d.{name}()" for name in f"{REDUCTIONS} {ALONG_ROWS} skew kurt describe".split()],
    *[f"d.{name}(axis=1)" for name in ACROSS.split()],
    *[f"d.groupby(k).{name}()" for name in f"{REDUCTIONS} {ALONG_ROWS} first last".split()],
    *[f"d.{side}{name}(e)" for side in ("", "r") for name in OPERATORS.split()],
    *[f"d.{name}({other})" for name in COMPARISONS.split() for other in "dv"],
    *"""
    pd.DataFrame(d.to_dict("list"))
    pd.DataFrame.from_dict(d.to_dict("list"))
    pd.DataFrame.from_records(list(d.itertuples(index=False, name=None)))
    d.to_numpy().shape
    d.to_string()
    d.to_html()
    d.to_csv()
    d.to_json(orient="records", lines=True, date_format="iso")
    pd.read_parquet(io.BytesIO(d.to_parquet()))
    d.to_feather(io.BytesIO())
    d.info(buf=io.StringIO())
    d.memory_usage().size
    d.equals(d.take(range(len(d)))), d.equals(e)
    len(list(d.iterrows()))
    d.head(20).tail(15).copy().squeeze().pipe(len)
    d.sample(5, random_state=0)
    d[k > 0]
    d.loc[[3, 1]]
    d.iloc[3]
    d.xs(3)
    d.first_valid_index(), d.last_valid_index()
    d.drop([2, 3]).rename(columns=str.upper).add_prefix("a").add_suffix("z").filter(like="C")
    d.set_axis(range(1, 25)).rename_axis("row").reset_index()
    d.set_index([k, "c0"]).swaplevel().reorder_levels([1, 0]).droplevel(1).sort_index(kind="stable")
    d.set_index(list(d)).reset_index()
    d.reindex([3, 99]).reindex_like(d)
    d.align(e[2:])[1]
    d.assign(new=k).select_dtypes(exclude="bool")
    d.sort_values(list(d))
    d.nlargest(3, list(d)[::-1]).shape
    d.nsmallest(3, "c0")
    d.duplicated()
    d.drop_duplicates()
    d.value_counts(["c0", "c1"]).sum()
    d.groupby(list(d), dropna=False).size().size
    d.groupby(k).agg(["min", "count"])
    d.groupby(k).transform("max")
    d.groupby(k).describe()
    d.groupby(k).head(2)
    d.groupby(k).rolling(2).sum()
    d.set_axis(pd.date_range("2024", periods=24, freq="h")).resample("6h").max()
    d.interpolate()
    d.rolling(3).mean()
    d.expanding().max()
    d.shift(fill_value=v)
    d.abs().round()
    (d + v) * d - d.head(20)
    d.astype("str")
    d.astype("float32")
    d.astype("category")
    d.isna()
    d.notna()
    d.isin([v])
    d.isin({label: [v] for label in d})
    d.dropna(thresh=3)
    d.dropna(axis=1)
    d.fillna(v)
    d.replace(v, v)
    d.where(d == v)
    d.mask(d != v, v)
    d.clip(upper=v)
    d.quantile([0.25, 0.5])
    d.agg(["count", "max"])
    d.mode()
    d.mode(dropna=False)
    d.corr()
    d.fillna(v).corr("spearman")
    d.cov()
    d.eval("c0 == c1")
    d.query("c0 == c0")
    d.explode("c0")
    d.merge(d)
    d.merge(e, on="c0", how="left")
    d.merge(e, how="outer").shape
    d.join(e[2:], rsuffix="e")
    pd.concat([d, d])
    pd.concat([d, d.take([2, 1])])
    pd.concat([d, e])
    pd.concat([d, e.astype("float64")])
    pd.concat([d, e.iloc[:, 1:]])
    pd.concat([d, e[2:]], axis=1)
    d.melt("c0")
    d.stack()
    d.transpose()
    d.set_index([k, d.index]).unstack(0)
    d.assign(k=k).pivot(columns="k")
    d.assign(k=k).pivot_table(index="k", aggfunc="count")
    d.assign(k=k, j=k.index % 2).pivot_table(index="k", columns="j", fill_value=0, margins=True)
    pd.get_dummies(d, columns=list(d), dummy_na=True)
    """.strip().split("\n    "),
]
# Other names for those above, methods of one column, and methods that hand the data on.
LEFT_OUT = """aggregate divide isnull kurtosis multiply notnull product subtract sum_of_squares
    apply get insert items keys pop boxplot hist to_arrow to_pandas"""

# These take a step for each column, which has its own argument, pair of key types or text layout.
STEPWISE = {"": r"isin\(\{", "numbers": "outer", "time": r'astype\("str'}


def column(kind, seed):
    random = np.random.default_rng(seed)
    codes = random.integers(1, 6, ROWS)
    codes[:2] = 1
    if kind == "numbers":
        return column("float" if seed % 3 else "int", seed).astype(
            ["int64", "float32", "float64"][seed % 3]
        )
    if kind == "int":
        return pd.Series(codes)
    values = {"float": codes / 1, "time": codes.astype("M8[D]")}.get(kind, WORDS[codes])
    holed = pd.Series(values).mask(np.arange(ROWS) == 2 + seed % 20)
    if kind.endswith("categories"):
        own = seed % 3 if kind == "own categories" else 0
        unused = f"unused {own}"
        return holed.astype(pd.CategoricalDtype(np.roll([*WORDS, unused], own), ordered=True))
    return holed


@cache
def frame(kind, width, seed):
    return pd.DataFrame({f"c{i}": column(kind, seed + i) for i in range(width)})


def inputs(library, kind, width):
    objects = [frame(kind, width, 0), frame(kind, width, 100), pd.Series(np.arange(ROWS) % 3)]
    loaded = objects if library is pd else map(cl.from_pandas, objects)
    return dict(zip("dek", loaded, strict=True), v=VALUES[kind], pd=library, io=io)


@pytest.mark.parametrize("kind", VALUES)
@pytest.mark.parametrize("call", CALLS)
def test_width_adds_no_launches(call, kind, context):
    counts = []
    for width in (40, 24):
        names = inputs(cl, kind, width)
        before = context.counters().launches
        try:
            result = eval(call, names)
        except (TypeError, ValueError, NotImplementedError, pd.errors.DataError):
            assert kind != "float"
            return
        counts.append(context.counters().launches - before)
    if not any(kind.endswith(end) and re.search(calls, call) for end, calls in STEPWISE.items()):
        assert counts[0] <= counts[1] + 2
    if kind == "time" and "margins" in call and pd.__version__.startswith("3.0."):
        pytest.skip("pandas 3.0 cannot add margins to times")
    if call == "d.rank()":  # pandas' frames forget the order of categories.
        call = "d.apply(pd.Series.rank)"
    try:
        expected = eval(call, inputs(pd, kind, 24))
    except (TypeError, NotImplementedError):
        assert kind not in ("float", "int", "numbers")  # The others have more methods here.
    else:
        assert_same(result, expected, exact_dtypes=False)


def test_every_method_is_called():
    methods = {name for name in dir(cl.DataFrame) if callable(getattr(cl.DataFrame, name))}
    called = {*re.findall(r"\.(\w+)\(", "\n".join(CALLS)), *LEFT_OUT.split()}
    assert not {name for name in methods - called if not name.startswith("_")}


@pytest.mark.parametrize("name", FRAMES)
def test_width_adds_no_launches_to_the_timed_cases(name):
    case, counts = FRAMES[name], []
    for columns in (80, 200):
        frames = Inputs(cl, 100, columns)
        case(frames)  # This makes the inputs.
        counts.append(launches(case, frames))
    assert counts[1] <= counts[0] + 2
