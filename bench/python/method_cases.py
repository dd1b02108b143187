"""One call of each pandas-style method, on inputs that pandas and Colonnade both take."""

import io
import pickle
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

import colonnade as cl

WORDS = pa.array([f"word {i}" for i in range(100)], pa.large_string())
WRITING: dict[str, dict[str, Any]] = {
    "csv": {"index": False},
    "json": {"orient": "records", "lines": True, "date_format": "iso"},
}


def column(kind: str, rows: int, seed: int) -> Any:
    """A tenth of the floats and of the text is missing."""
    random = np.random.default_rng(seed)
    codes = random.integers(0, 100, rows, dtype="int8")
    if kind == "f":
        return np.where(codes < 10, np.nan, random.random(rows))
    if kind == "s":
        return pd.array(WORDS.take(pa.array(codes, mask=codes < 10)), "str")
    if kind == "c":
        return pd.Categorical.from_codes(codes, WORDS.to_pylist())
    if kind == "t":
        return random.integers(10**9, 2 * 10**9, rows).astype("M8[s]").astype("M8[us]")
    return codes.astype("int64")


class Inputs:
    """Column i is named by its kind and i. Each input is made on first use."""

    def __init__(self, library: Any, rows: int, columns: int) -> None:
        self.lib, self.rows, self.columns = library, rows, columns

    def _arrays(self, kinds: str, seed: int = 0) -> dict[str, Any]:
        cycled = [kinds[i % len(kinds)] for i in range(self.columns)]
        return {f"{kind}{i}": column(kind, self.rows, seed + i) for i, kind in enumerate(cycled)}

    def _loaded(self, data: Any) -> Any:
        return data if self.lib is pd else cl.from_pandas(data)

    def _frame(self, kinds: str, seed: int = 0) -> Any:
        return self._loaded(pd.DataFrame(self._arrays(kinds, seed)))

    def _series(self, kind: str, seed: int = 0) -> Any:
        return self._loaded(pd.Series(column(kind, self.rows, seed), name=kind))

    mixed = cached_property(lambda self: self._frame("ifst"))
    numbers = cached_property(lambda self: self._frame("if"))
    others = cached_property(lambda self: self._frame("if", seed=7))
    twin = cached_property(lambda self: self._frame("if"))
    texts = cached_property(lambda self: self._frame("s"))
    categoricals = cached_property(lambda self: self._frame("c"))
    arrays = cached_property(lambda self: self._arrays("if"))
    host = cached_property(lambda self: pd.DataFrame(self._arrays("ifst")))
    arrow = cached_property(lambda self: pa.table(self.host))
    short = cached_property(lambda self: pd.DataFrame(self.arrays).head(400_000 // self.columns))
    lists = cached_property(lambda self: self.short.to_dict("list"))
    records = cached_property(lambda self: self.short.to_dict("records"))
    flags = cached_property(lambda self: self.numbers > 0.5)
    matrix = cached_property(lambda self: np.ones((self.rows, self.columns)))
    order = cached_property(lambda self: np.random.default_rng(0).permutation(self.rows))
    keyed = cached_property(lambda self: self.numbers.set_axis(self.order))
    rising = cached_property(lambda self: self.numbers.set_axis(np.arange(self.rows) ** 2))
    mask = cached_property(lambda self: self.i < 50)
    half = cached_property(lambda self: self.f[self.mask])
    i = cached_property(lambda self: self._series("i"))
    f = cached_property(lambda self: self._series("f", seed=1))
    s = cached_property(lambda self: self._series("s"))
    c = cached_property(lambda self: self._series("c"))
    t = cached_property(lambda self: self._series("t"))
    digits = cached_property(lambda self: self.i.astype("str"))
    dates = cached_property(lambda self: self.t.astype("str"))
    folder = cached_property(lambda self: tempfile.TemporaryDirectory())

    def path(self, name: str) -> Path:
        return Path(self.folder.name, name)

    def saved(self, kind: str) -> Path:
        """The mixed frame in a file. Colonnade writes it for both libraries, being quicker."""
        path = self.path(f"saved.{kind}")
        if not path.exists():
            ours = cl.from_pandas(self.mixed) if self.lib is pd else self.mixed
            getattr(ours, f"to_{kind}")(path, **WRITING.get(kind, {}))
        return path


def changed(frame: Any, indexer: str, key: Any, value: Any) -> Any:
    """Sets values in a shallow copy, so that the input serves again."""
    frame = frame.copy(deep=False)
    (getattr(frame, indexer) if indexer else frame)[key] = value
    return frame


Cases = dict[str, Callable[[Inputs], Any]]

FRAMES: Cases = {
    "DataFrame(dict)": lambda x: x.lib.DataFrame(x.arrays),
    "DataFrame(array)": lambda x: x.lib.DataFrame(x.matrix),
    "DataFrame(lists)": lambda x: x.lib.DataFrame(x.lists),
    "DataFrame(records)": lambda x: x.lib.DataFrame(x.records),
    # pandas' side of these three is its exchange with Arrow.
    "from_arrow": lambda x: cl.from_arrow(x.arrow) if x.lib is cl else x.arrow.to_pandas(),
    "from_pandas": lambda x: cl.from_pandas(x.host) if x.lib is cl else pa.table(x.host),
    "to_pandas": lambda x: (x.mixed if x.lib is cl else x.arrow).to_pandas(),
    "to_numpy": lambda x: x.numbers.to_numpy(),
    "to_dict": lambda x: x.numbers.head(10_000).to_dict("list"),
    "itertuples": lambda x: list(x.mixed.head(100).itertuples()),
    "iterrows": lambda x: list(x.mixed.head(100).iterrows()),
    "pickle": lambda x: pickle.loads(pickle.dumps(x.mixed, 5)),
    "shape": lambda x: x.mixed.shape,
    "columns": lambda x: x.mixed.columns,
    "index": lambda x: x.mixed.index,
    "dtypes": lambda x: x.mixed.dtypes,
    "info": lambda x: x.mixed.info(buf=io.StringIO()),
    "memory_usage": lambda x: x.mixed.memory_usage(deep=True),
    "repr": lambda x: repr(x.mixed),
    "html": lambda x: x.mixed._repr_html_(),
    "describe": lambda x: x.numbers.describe(),
    "head": lambda x: x.mixed.head(),
    "tail": lambda x: x.mixed.tail(),
    "sample": lambda x: x.mixed.sample(frac=0.1, random_state=0),
    "copy": lambda x: x.mixed.copy(),
    "T": lambda x: x.numbers.head(1000).T,
    "equals": lambda x: x.numbers.equals(x.twin),
    "[label]": lambda x: x.mixed["f1"],
    "[labels]": lambda x: x.mixed[["f1", "i0"]],
    "[mask]": lambda x: x.mixed[x.mask],
    "loc[label]": lambda x: x.keyed.loc[7],
    "loc[labels]": lambda x: x.keyed.loc[x.order[::-3]],
    "loc[slice]": lambda x: x.rising.loc[100:10_000],
    "loc[mask, label]": lambda x: x.mixed.loc[x.mask, "f1"],
    "iloc[row]": lambda x: x.mixed.iloc[7],
    "iloc[rows]": lambda x: x.mixed.iloc[x.order],
    "iloc[slices]": lambda x: x.mixed.iloc[5:-5, 1:],
    "at": lambda x: x.mixed.at[7, "f1"],
    "iat": lambda x: x.mixed.iat[7, 1],
    "[label]=": lambda x: changed(x.mixed, "", "new", 1.5),
    "loc[mask, label]=": lambda x: changed(x.mixed, "loc", (x.mask, "f1"), 0.0),
    "loc[mask]=": lambda x: changed(x.numbers, "loc", x.mask, 0),
    "iloc[row]=": lambda x: changed(x.numbers, "iloc", 7, range(x.columns)),
    "iat=": lambda x: changed(x.mixed, "iat", (7, 1), 0.0),
    "assign": lambda x: x.mixed.assign(new=x.f),
    "assign(aligned)": lambda x: x.mixed.assign(new=x.half),
    "insert": lambda x: x.mixed.copy(deep=False).insert(1, "new", x.f),
    "pop": lambda x: x.mixed.copy(deep=False).pop("f1"),
    "drop(columns)": lambda x: x.mixed.drop(columns=["f1", "i0"]),
    "drop(index)": lambda x: x.keyed.drop([7, 70]),
    "rename": lambda x: x.mixed.rename(columns={"f1": "new"}),
    "set_index": lambda x: x.mixed.set_index("f1"),
    "reset_index": lambda x: x.keyed.reset_index(),
    "reindex": lambda x: x.keyed.reindex(x.order[::-1] + 5),
    "align": lambda x: x.keyed.align(x.half, axis=0),
    "sort_index": lambda x: x.keyed.sort_index(),
    "select_dtypes": lambda x: x.mixed.select_dtypes("number"),
    "filter": lambda x: x.mixed.filter(like="f"),
    "sort_values": lambda x: x.mixed.sort_values("f1"),
    "nlargest": lambda x: x.mixed.nlargest(10, "f1"),
    "nsmallest": lambda x: x.mixed.nsmallest(10, "f1"),
    "rank": lambda x: x.numbers.rank(),
    "astype": lambda x: x.numbers.astype("float32"),
    "astype(category)": lambda x: x.texts.astype("category"),
    "isna": lambda x: x.mixed.isna(),
    "isin": lambda x: x.numbers.isin([1, 2, 3]),
    "fillna": lambda x: x.numbers.fillna(0),
    "fillna(text)": lambda x: x.texts.fillna("none"),
    "ffill": lambda x: x.numbers.ffill(),
    "bfill": lambda x: x.numbers.bfill(),
    "dropna": lambda x: x.mixed.dropna(),
    "dropna(axis=1)": lambda x: x.mixed.dropna(axis=1),
    "replace": lambda x: x.numbers.replace({1: 2, 3: 4}),
    "where": lambda x: x.numbers.where(x.numbers > 0.5, 0),
    "mask": lambda x: x.numbers.mask(x.numbers > 0.5, x.others),
    "clip": lambda x: x.numbers.clip(0, 50),
    "round": lambda x: x.numbers.round(2),
    "drop_duplicates": lambda x: x.numbers.drop_duplicates("i0"),
    "duplicated": lambda x: x.numbers.duplicated(),
    "frame + frame": lambda x: x.numbers + x.others,
    "frame * scalar": lambda x: x.numbers * 2,
    "frame == frame": lambda x: x.numbers == x.others,
    "frame / frame": lambda x: x.numbers / x.others,
    "frame > scalar": lambda x: x.numbers > 0.5,
    "frame & frame": lambda x: x.flags & x.flags,
    "frame + aligned": lambda x: x.numbers + x.keyed,
    "text + text": lambda x: x.texts + x.texts,
    "text == scalar": lambda x: x.texts == "word 7",
    "abs": lambda x: x.numbers.abs(),
    "eval": lambda x: x.numbers.eval("i0 * f1 + 1"),
    "query": lambda x: x.numbers.query("i0 > 50 and f1 < 0.5"),
    "frame - series": lambda x: x.numbers - x.numbers.mean(),
    "categoricals[mask]": lambda x: x.categoricals[x.mask],
    "categoricals == scalar": lambda x: x.categoricals == "word 7",
    "categoricals.isna": lambda x: x.categoricals.isna(),
    "categoricals.concat": lambda x: x.lib.concat([x.categoricals] * 2),
    "concat": lambda x: x.lib.concat([x.mixed, x.mixed]),
    "concat(axis=1)": lambda x: x.lib.concat([x.mixed, x.half], axis=1),
    "merge": lambda x: x.numbers.merge(x.lib.DataFrame({"i0": range(100), "v": 1})),
    "melt": lambda x: x.numbers.melt("i0"),
    "pivot_table": lambda x: x.numbers.pivot_table(index="i0"),
    "sum": lambda x: x.numbers.sum(),
    "sum(axis=1)": lambda x: x.numbers.sum(axis=1),
    "mean": lambda x: x.numbers.mean(),
    "std": lambda x: x.numbers.std(),
    "max": lambda x: x.numbers.max(),
    "median": lambda x: x.numbers.median(),
    "count": lambda x: x.mixed.count(),
    "idxmax": lambda x: x.numbers.idxmax(),
    "nunique": lambda x: x.numbers.nunique(),
    "corr": lambda x: x.numbers.iloc[:, :200].corr(),
    "cumsum": lambda x: x.numbers.cumsum(),
    "cummax": lambda x: x.numbers.cummax(),
    "pct_change": lambda x: x.numbers.pct_change(),
    "diff": lambda x: x.numbers.diff(),
    "shift": lambda x: x.numbers.shift(),
    "rolling.count": lambda x: x.numbers.rolling(20).count(),
    "rolling.sum": lambda x: x.numbers.rolling(20).sum(),
    "rolling.min": lambda x: x.numbers.rolling(20).min(),
    "rolling.mean": lambda x: x.numbers.rolling(20).mean(),
    "rolling.max": lambda x: x.numbers.rolling(20).max(),
    "rolling.std": lambda x: x.numbers.rolling(20).std(),
    "groupby.sum": lambda x: x.numbers.groupby("i0").sum(),
    "groupby.agg": lambda x: x.numbers.groupby("i0").agg(["min", "mean"]),
    "groupby.agg(named)": lambda x: x.mixed.groupby("s2").agg(n=("i0", "size"), m=("f1", "max")),
    "groupby.agg(dict)": lambda x: x.mixed.groupby(["s2", "i0"]).agg({"f1": "sum", "t3": "max"}),
    "groupby.size": lambda x: x.mixed.groupby("s2").size(),
    "groupby.median": lambda x: x.numbers.groupby("i0").median(),
    "groupby.std": lambda x: x.numbers.groupby("i0").std(),
    "groupby.first": lambda x: x.mixed.groupby("i0").first(),
    "groupby.nunique": lambda x: x.numbers.groupby("i0").nunique(),
    "groupby.transform": lambda x: x.numbers.groupby("i0").transform("mean"),
    "groupby.cumsum": lambda x: x.numbers.groupby("i0").cumsum(),
    "groupby.shift": lambda x: x.numbers.groupby("i0").shift(),
    "groupby.ffill": lambda x: x.numbers.groupby("i0").ffill(),
    "groupby.rank": lambda x: x.numbers.groupby("i0").rank(),
    "groupby.head": lambda x: x.mixed.groupby("i0").head(2),
    "min": lambda x: x.numbers.min(),
    "any": lambda x: x.numbers.any(),
    "quantile": lambda x: x.numbers.quantile([0.1, 0.9]),
    "agg": lambda x: x.numbers.agg(["min", "mean"]),
    "mode": lambda x: x.texts.mode(),
    "interpolate": lambda x: x.numbers.interpolate(),
    "resample": lambda x: x.mixed.resample("YS", on="t3")["f1"].mean(),
    "describe(text)": lambda x: x.texts.describe(),
    "value_counts": lambda x: x.mixed.value_counts(["s2", "i0"]),
    "join": lambda x: x.numbers.join(x.half),
    "stack": lambda x: x.numbers.stack(),
    "pivot_table(columns)": lambda x: x.mixed.pivot_table("f1", "i0", "s2"),
    "get_dummies(frame)": lambda x: x.lib.get_dummies(x.numbers.isna(), columns=["f1"]),
    "read_csv": lambda x: x.lib.read_csv(x.saved("csv")),
    "read_parquet": lambda x: x.lib.read_parquet(x.saved("parquet")),
    "read_feather": lambda x: x.lib.read_feather(x.saved("feather")),
    "read_json": lambda x: x.lib.read_json(x.saved("json"), lines=True),
    "to_csv": lambda x: x.mixed.to_csv(x.path("out"), **WRITING["csv"]),
    "to_parquet": lambda x: x.mixed.to_parquet(x.path("out")),
    "to_feather": lambda x: x.mixed.to_feather(x.path("out")),
    "to_json": lambda x: x.mixed.to_json(x.path("out"), **WRITING["json"]),
}

SERIES: Cases = {
    "Series": lambda x: x.lib.Series(x.order),
    "Series.tolist": lambda x: x.f.tolist(),
    "Series.iloc": lambda x: x.f.iloc[7],
    "Series[mask]": lambda x: x.f[x.mask],
    "Series[mask]=": lambda x: changed(x.f, "", x.mask, 0.0),
    "Series + Series": lambda x: x.f + x.i,
    "Series + aligned": lambda x: x.f + x.half,
    "Series > scalar": lambda x: x.f > 0.5,
    "Series.sum": lambda x: x.f.sum(),
    "Series.dropna": lambda x: x.f.dropna(),
    "Series.fillna": lambda x: x.f.fillna(0),
    "Series.between": lambda x: x.f.between(0.2, 0.7),
    "Series.map(dict)": lambda x: x.s.map({"word 17": 1.5, "word 18": 2.5}),
    "Series.map(series)": lambda x: x.i.map(x.f.head(100)),
    "Series.unique": lambda x: x.s.unique(),
    "Series.unique(integers)": lambda x: x.i.unique(),
    "Series.nunique": lambda x: x.s.nunique(),
    "Series.isin": lambda x: x.s.isin(["word 17", "word 18"]),
    "Series.mode": lambda x: x.i.mode(),
    "Series.rank": lambda x: x.f.rank(),
    "Series.describe": lambda x: x.f.describe(),
    "Series.corr": lambda x: x.f.corr(x.i),
    "Series.nlargest": lambda x: x.f.nlargest(10),
    "Series.drop_duplicates": lambda x: x.i.drop_duplicates(),
    "Series.groupby.mean": lambda x: x.f.groupby(x.c).mean(),
    "cat.value_counts": lambda x: x.c.value_counts(),
    "Series.value_counts": lambda x: x.s.value_counts(),
    "Series.sort_values": lambda x: x.f.sort_values(),
    "Series.dt.year": lambda x: x.t.dt.year,
    "cat.codes": lambda x: x.c.cat.codes,
    "cat.add_categories": lambda x: x.c.cat.add_categories("new"),
    "cat.rename_categories": lambda x: x.c.cat.rename_categories({"word 7": "new"}),
    "cat.remove_categories": lambda x: x.c.cat.remove_categories("word 7"),
    "cat.remove_unused_categories": lambda x: x.c.cat.remove_unused_categories(),
    "Index.isin": lambda x: x.keyed.index.isin([7, 70]),
    "Index.difference": lambda x: x.keyed.index.difference(x.half.index),
    "to_datetime": lambda x: x.lib.to_datetime(x.dates),
    "to_numeric": lambda x: x.lib.to_numeric(x.digits),
    "cut": lambda x: x.lib.cut(x.f, 10),
    "qcut": lambda x: x.lib.qcut(x.f, 10),
    "crosstab": lambda x: x.lib.crosstab(x.i, x.s),
    "get_dummies": lambda x: x.lib.get_dummies(x.i // 10),
}
