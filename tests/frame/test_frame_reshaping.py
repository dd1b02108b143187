"""Combining, reshaping, binning and summarising, beside pandas."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from beside_pandas import assert_same, check, each_call, library, sample, since_pandas_3_1

import colonnade as cl

NUMBERS = ["i", "u", "f", "h"]


def as_pandas_has_it(result):
    """pandas turns integers with missing values into floats."""
    if not isinstance(result, cl.DataFrame | cl.Series):
        return result
    result = result.to_pandas()
    if result.ndim == 1:
        return result.astype(float) if result.dtype.name.startswith(("Int", "UInt")) else result
    for i, dtype in enumerate(result.dtypes):
        if dtype.name.startswith(("Int", "UInt")):
            result.isetitem(i, result.iloc[:, i].astype(float))
    return result


def sums(d, *keys):
    return d.groupby(list(keys))[["f", "i"]].sum().astype(float)


@each_call(
    lambda d: library(d).concat([d[NUMBERS][:9], d[["f", "s", "t", "c"]][5:]]),
    lambda d: library(d).concat([d[:3], d[7:9]], keys=["x", "y"], names=["part", "row"]),
    lambda d: library(d).concat({("a", 1): d["f"][:2], ("b", 2): d["i"][:2], ("c", 3): None}),
    lambda d: library(d).concat([d[["f"]][:3], d["h"][:2]], ignore_index=True),
    lambda d: library(d).concat([library(d).DataFrame(), d.set_index("s")]),
    lambda d: library(d).concat(
        [d["f"][5:9], d[["s", "t"]][7:2:-1], d["h"].rename(None)[:2]], axis=1
    ),
    lambda d: library(d).concat(
        [d["f"][5:9], d["s"][7:2:-1]], axis=1, join="inner", keys=["x", "y"]
    ),
    lambda d: library(d).concat(
        [sums(d, "s")[::-1], sums(d[:5], "s")], axis=1, sort=True, keys=[1, 2]
    ),
    lambda d: library(d).concat([d["i"], d[["f", "s"]]], axis=1, ignore_index=True),
    lambda d: library(d).concat([d, d], verify_integrity=True),
    lambda d: library(d).concat([d, d], keys=["only"]),
)
def test_concat(call):
    check(lambda d: as_pandas_has_it(call(d)), sample())


@each_call(
    lambda d: d.melt(["s", "c"], NUMBERS, col_level=None),
    lambda d: d[["t", "f", "h"]].melt("t", var_name="what", value_name="much"),
    lambda d: d.set_index("s")[["i", "u"]].melt(ignore_index=False),
    lambda d: d.head(0).melt("s", ["i", "f"]),
    lambda d: d.assign(e=d["c"]).melt(value_vars=["c", "e"]),
    lambda d: sums(d, "u", "b").unstack().melt(),
    lambda d: d.melt("none"),
    lambda d: d.melt(value_name="i"),
    lambda d: d[NUMBERS].stack(),
    lambda d: sums(d, "c", "s").unstack().stack(),
    lambda d: sums(d, "u", "s").unstack().iloc[:, 1:].stack(0),
    lambda d: sums(d, "u", "b").unstack().stack([1, 0]),
    lambda d: d[NUMBERS][:4].unstack(),
    lambda d: d.set_index("s")[NUMBERS][:4].T,
    lambda d: sums(d, "u", "b").T,
)
def test_wide_to_long(call):
    check(call, sample())


@each_call(
    lambda d: sums(d, "s", "u")["f"].unstack(),
    lambda d: sums(d, "t", "c", "u").unstack("c"),
    lambda d: sums(d, "t", "s", "u").unstack(["u", "t"]),
    lambda d: sums(d, "s", "i")["f"].unstack(0, fill_value=-1),
    lambda d: d.groupby(["s", "i"]).size().unstack(fill_value=0),
    lambda d: d.set_index(["s", "u"])["f"].unstack(),
    lambda d: d["f"].unstack(),
    lambda d: d.groupby(["s", "t"], dropna=False)["f"].mean().unstack(),
    lambda d: d.drop_duplicates(["s", "i"]).pivot(index="s", columns="i", values="f"),
    lambda d: d.drop_duplicates(["s", "u"]).pivot(index="u", columns="s", values=["f", "i"]),
    lambda d: d[["u", "s", "t"]].pivot(columns="u"),
    lambda d: d.drop_duplicates(["i", "b", "u"]).pivot(index="i", columns=["u", "b"], values="f"),
)
def test_long_to_wide(call):
    check(call, sample())


@pytest.mark.parametrize(
    "options",
    [
        {"values": "f", "index": "s", "columns": "i"},
        {"values": ["h", "f"], "index": ["u", "b"], "columns": "c", "aggfunc": "max"},
        {"values": "f", "index": "t", "columns": ["u", "s"], "aggfunc": "sum", "fill_value": 0},
        {
            "values": "i",
            "index": "s",
            "columns": "u",
            "aggfunc": ["count", "mean"],
            "fill_value": 0,
        },
        {"index": "s", "aggfunc": {"f": ["min", "max"], "i": "mean"}},
        {"values": "f", "columns": "s"},
        {"values": "f", "index": "s"},
        {"index": "s", "columns": "u", "aggfunc": "size", "fill_value": 0},
        {"values": "f", "index": "s", "columns": "u", "aggfunc": len, "fill_value": 0},
        {"values": "f", "index": "s", "columns": "u", "sort": False},
        {"values": "f", "index": ["i", "b"], "columns": "u", "dropna": False},
        {"values": "i", "index": "c", "columns": "b", "aggfunc": "sum", "observed": False},
        {"values": "f", "index": "s", "columns": "u", "margins": True},
        {"values": ["f", "i"], "index": ["u", "s"], "columns": "b", "margins": True},
        {"values": "f", "index": "c", "margins": True, "margins_name": "Total"},
        {"values": "none", "index": "s"},
    ],
    ids=lambda options: "-".join(map(str, options.values()))[:50],
)
def test_pivot_table(options):
    check(lambda d: d.pivot_table(**options), sample(200))


@pytest.mark.parametrize("margins", [False, True])
@pytest.mark.parametrize("normalize", [False, True, "index", "columns"])
def test_crosstab(margins, normalize):
    options = {"margins": margins, "normalize": normalize}
    check(lambda d: library(d).crosstab(d["s"], d["i"], **options), sample())


@each_call(
    lambda d: library(d).crosstab([d["u"], d["b"]], d["c"][9:], colnames=["kind"]),
    lambda d: library(d).crosstab(d["u"], d["b"], d["f"], aggfunc="mean"),
    lambda d: library(d).crosstab(d["u"], d["u"].to_numpy() > 0, margins=True),
    lambda d: library(d).crosstab(d["c"].fillna("z"), d["b"], dropna=False),
    lambda d: library(d).crosstab(d["b"], d["s"], dropna=False),
    lambda d: library(d).cut(d["f"], 4),
    lambda d: library(d).cut(d["h"], [0.25, 1, 1.5], include_lowest=True),
    lambda d: library(d).cut(d["i"], [-3, 0, 3], include_lowest=True, labels=["low", "high"]),
    lambda d: library(d).cut(d["i"], [-np.inf, -1, 2, np.inf], right=False, precision=1),
    lambda d: library(d).cut(d["f"], range(-1, 3), labels=False),
    lambda d: library(d).cut(d["f"], 3, labels=["b", "a", "b"], ordered=False),
    lambda d: library(d).cut(d["f"], 3, retbins=True)[1],
    lambda d: library(d).cut(d["f"], pd.IntervalIndex.from_tuples([(-2, -1), (0, 1), (1, 2)])),
    lambda d: library(d).cut(d["t"], 2, include_lowest=True),
    lambda d: library(d).cut(d["f"], [1, 0]),
    lambda d: library(d).cut(d["f"].fillna(-np.inf), [-np.inf, 0], include_lowest=True),
    lambda d: library(d).cut(d["f"], 3).value_counts(sort=False),
    lambda d: library(d).cut(d["f"], 3).astype(str),
    lambda d: d.groupby(library(d).cut(d["f"], 3))["i"].mean(),
    lambda d: pd.Series(library(d).cut([1, 5, 9], 2)),
    lambda d: library(d).qcut(d["f"], 4),
    lambda d: library(d).qcut(d["i"], [0, 0.3, 1], labels=["few", "many"]),
    lambda d: library(d).qcut(d["u"], 9, duplicates="drop"),
    lambda d: library(d).qcut(d["u"], 9),
    lambda d: library(d).get_dummies(d),
    lambda d: library(d).get_dummies(d["s"]),
    lambda d: library(d).get_dummies(d["c"], dtype=int, drop_first=True),
    lambda d: library(d).get_dummies(d["f"], prefix="f", dummy_na=True),
    lambda d: library(d).get_dummies(d, columns=["s", "u"], prefix=["x", "y"], prefix_sep="="),
    lambda d: library(d).get_dummies(d.assign(**{f"s{i}": d["s"].str[i:] for i in range(9)})),
)
def test_counting_and_binning(call):
    check(lambda d: as_pandas_has_it(call(d)), sample())


@each_call(
    lambda d: d[NUMBERS].describe(),
    lambda d: d[[*NUMBERS, "t"]].describe(percentiles=[0.999, 0.1]),
    lambda d: d[["s", "b", "c", "f"]].describe(include="all"),
    lambda d: d[["s", "b"]].assign(**{f"s{i}": d["s"].str[i:] for i in range(9)}).describe(),
    lambda d: d[NUMBERS].head(0).describe(),
    lambda d: d["f"].describe(),
    lambda d: d["s"].describe(),
    lambda d: d["f"].describe([2]),
    lambda d: d[NUMBERS].agg("max"),
    lambda d: d[["i", "f", "h"]].agg(["min", "sum", "count"]),
    lambda d: d[["f", "f"]].agg(["min", "count"]).iloc[:, 1],
    lambda d: d[["i", "s", "t"]].agg(["min", "max"]),
    lambda d: d.agg({"i": ["sum", "median"], "f": "mean"}),
    lambda d: d.agg({"i": "sum", "f": "mean"}),
    lambda d: d.agg({"i": "sum", "s": "max"}),
    lambda d: d.agg(low=("i", "min"), high=("f", "max")),
    lambda d: d[["i", "f"]].agg(lambda each: each.max() - each.min()),
    lambda d: d[["i", "f"]].agg("sum", axis=1),
    lambda d: d[["i", "f", "b", "s"]].skew(numeric_only=True),
    since_pandas_3_1(lambda d: d[["i"]].assign(flat=0.1).skew()),
    lambda d: d[["i", "f"]].kurt(skipna=False),
    lambda d: d[["i", "f"]].sem(ddof=2),
    lambda d: d["f"][:3].agg(["sem", "skew", "kurt"]),
    lambda d: d["s"].skew(),
    lambda d: d.apply(lambda each: each.isna().sum()),
    lambda d: d[["i", "f"]].apply(lambda each, by: each / by, args=(2,)),
    lambda d: d["f"].agg(["mean", "nunique", np.max]),
    lambda d: d["i"].agg(low="min", high="max"),
    lambda d: d["f"].agg("quantile", q=0.3),
    lambda d: d[[*NUMBERS, "b"]].corr(min_periods=45),
    lambda d: d[["i", "u", "s"]].corr(numeric_only=True),
    lambda d: d[["i", "u", "b"]].corr("spearman"),
    lambda d: d[["i", "s"]].corr(),
    lambda d: d[NUMBERS].cov(),
    lambda d: d[["i", "u"]].cov(ddof=0),
    lambda d: d["f"].corr(d["h"][::-2]),
    lambda d: d["f"].cov(d["i"], ddof=2),
    lambda d: d["f"].autocorr(2),
)
def test_summaries(call):
    check(call, sample())


@pytest.mark.parametrize("zone", [None, "America/New_York"])
@pytest.mark.parametrize(
    ("rule", "options"),
    [
        *[(rule, {}) for rule in ("D", "W", "MS", "ME", "QE", "B")],
        ("36h", {"closed": "right", "offset": "1h"}),
        ("ME", {"closed": "left", "label": "left"}),
        ("2W", {"label": "left"}),
    ],
)
def test_resample(rule, options, zone):
    hours = np.random.default_rng(0).integers(0, 300, 200) * 12
    times = pd.Timestamp("2021-01-30", tz=zone) + pd.to_timedelta(hours, unit="h")
    frame = sample(200)[["i", "f"]].assign(when=times)
    check(lambda d: d.resample(rule, on="when", **options).sum(), frame)
    check(
        lambda d: d.set_index("when").resample(rule, **options)["f"].agg(["mean", "count"]), frame
    )


def test_spearman_ranks_the_rows_that_both_series_have():
    frame = cl.from_pandas(sample())
    expected = sample()[["f", "h"]].corr("spearman").iloc[0, 1]
    assert frame["f"].corr(frame["h"], "spearman") == pytest.approx(expected)
    with pytest.raises(NotImplementedError, match="spearman"):
        frame[["f", "h"]].corr("spearman")


def test_a_summary_of_mixed_types_also_has_to_pandas():
    assert_same(cl.from_pandas(sample())[["s"]].describe().to_pandas(), sample()[["s"]].describe())


def test_plots_show_the_same_data():
    pytest.importorskip("matplotlib")
    from matplotlib.figure import Figure

    def drawn(frame):
        lines, bars, dots = Figure().subplots(3)
        frame.plot(x="i", y="f", ax=lines)
        frame["f"].plot.hist(bins=4, ax=bars)
        frame.plot.scatter("i", "u", s=frame["u"] + 1, ax=dots)
        heights = [bar.get_height() for bar in bars.patches]
        return np.concatenate(
            [lines.lines[0].get_xydata().ravel(), heights, dots.collections[0].get_sizes()]
        )

    assert_same(drawn(cl.from_pandas(sample())), drawn(sample()))


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("others", ["abc", "cab", "abd", "ab"])
def test_categoricals_of_one_dtype_stay_so_whatever_their_codes(others, ordered):
    def frame(categories):
        values = pd.Categorical(["b", None, "a"], list(categories), ordered)
        return pd.DataFrame({f"c{i}": values for i in range(9)})

    left, right = frame("abc"), frame(others)
    wider = pa.Table.from_pandas(right).cast(
        pa.schema(dict.fromkeys(right, pa.dictionary(pa.int32(), pa.string(), ordered)))
    )
    for ours in (cl.from_pandas(right), cl.from_arrow(wider)):
        assert_same(cl.concat([cl.from_pandas(left), ours]), pd.concat([left, right]))
        assert cl.from_pandas(left).equals(ours) == (left.dtypes == right.dtypes).all()
