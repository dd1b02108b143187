"""Grouping by stretches of time, interpolating, and dates as spreadsheets spell them."""

import itertools

import numpy as np
import pandas as pd
import pytest
from beside_pandas import check, each_call, library, sample

import colonnade as cl

DAYS = cl.Grouper(key="when", freq="D")
HOURS = np.random.default_rng(0).choice([*range(40), *range(100, 900, 9)], 60, replace=False)
EVENTS = sample()[["i", "f", "s"]].assign(
    when=pd.Timestamp("2024-01-20") + HOURS * pd.Timedelta("1h")
)
EVENTS.loc[7, "when"] = pd.NaT


@each_call(
    lambda d: d.groupby(DAYS)[["i", "f"]].sum(),
    lambda d: d.groupby(DAYS, sort=False, dropna=False).size(),
    lambda d: d.groupby(DAYS, as_index=False).count(),
    lambda d: d.groupby(DAYS)["f"].agg(["first", "last", "median"]),
    lambda d: d.groupby([DAYS])["f"].first(),
    lambda d: d.groupby(DAYS)["f"].cumsum(),
    lambda d: d.groupby(DAYS)["f"].transform("mean"),
    lambda d: d.dropna().groupby(DAYS).head(1),
    lambda d: d.groupby(["s", cl.Grouper(key="when", freq="ME")]).mean(),
    lambda d: d.groupby([cl.Grouper(key="when", freq="W-MON", label="left"), "i"])["f"].first(),
    lambda d: d.set_index("when")["f"].groupby(cl.Grouper(freq="2D")).max(),
    lambda d: d.set_index(["s", "when"]).groupby(cl.Grouper(level="when", freq="MS")).sum(),
    lambda d: d.pivot_table("f", cl.Grouper(key="when", freq="W"), "s"),
    lambda d: d.pivot_table("f", DAYS, aggfunc="sum"),
    lambda d: d.groupby(cl.Grouper(key="i", freq="D")).size(),
    lambda d: d.resample("D", on="when")["f"].first(),
    lambda d: d.resample("W", on="when")["f"].quantile(0.3),
    lambda d: d.resample("W", on="when")["f"].sem(),
)
def test_groups_of_unsorted_times(call):
    check(call, EVENTS)


@pytest.mark.parametrize("method", ["linear", "index", "time"])
def test_interpolate(method):
    frame = sample()[["i", "f", "h"]].assign(none=np.nan, g=lambda d: d["f"].where(d["i"] > 1))
    frame.iloc[[0, 1, -2, -1], 1] = np.nan
    frame.index = pd.to_datetime(np.sort(HOURS), unit="s")
    for limit, direction, area in itertools.product(
        (None, 1, 3), (None, "backward", "both"), (None, "inside")
    ):
        options = {"limit": limit, "limit_direction": direction, "limit_area": area}
        check(lambda d, options=options: d.interpolate(method, **options), frame)


@each_call(
    lambda d: d["f"].interpolate(),
    lambda d: d["f"].head(0).interpolate(),
    lambda d: d["f"].replace({1: np.inf, -1: -np.inf, 0.5: np.inf}).interpolate(),
    lambda d: d["f"].interpolate("time"),
    lambda d: d["f"].interpolate(limit=0),
    lambda d: d[["f", "s"]].interpolate(),
)
def test_interpolate_edges(call):
    check(call, sample())


@pytest.mark.filterwarnings("ignore:Could not infer format")
@pytest.mark.parametrize("dayfirst", [False, True])
@pytest.mark.parametrize(
    "texts",
    [
        ["1/5/24", None, "12/11/99"],
        ["05.01.24 9:30", "03.02.24 23:05"],
        ["05-Jan-24", "13-feb-24"],
        ["1/5/2024 3:04 PM", "1/6/2024 12:04 AM"],
        ["1/5/24 3:04:05 pm", "1/5/24 11:04:06 am"],
    ],
)
def test_dates_as_spreadsheets_spell_them(texts, dayfirst):
    check(lambda s: library(s).to_datetime(s, dayfirst=dayfirst), pd.Series(texts))


@pytest.mark.parametrize("texts", [["1/5/24", "13/5/24"], ["1/5/24", "1/5/70"], ["10:30"]])
def test_dates_that_pandas_reads_one_by_one_are_refused(texts):
    with pytest.raises(NotImplementedError, match="format"):
        cl.to_datetime(cl.Series(texts), errors="coerce")


def test_integers_that_spell_dates():
    check(lambda s: library(s).to_datetime(s, format="%Y%m%d"), pd.Series([20240105, 19991231]))
