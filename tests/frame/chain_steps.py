"""The steps of random chains, as Python source, so that a failure prints what to run.

`d` is the frame and `m` its library. A field is filled in from the frame: `num`, `flt`, `int`,
`txt`, `cat`, `time` and `any` name a column of that kind, `label` is a row label, `row` a position,
`n` a small number and `flag` a boolean. Fields that differ by a final digit are drawn apart.
"""

LOOKING = """
d.shape
d.dtypes.astype(str).tolist()
d.columns
d.index
d.head({n})
d.tail({n})
d.sample({n}, replace={flag}, random_state={n2})
d.copy()
d.describe(include=["int64", "float64"])
d[{txt}].describe().astype(str)
d[{flt}].to_numpy()
m.Series(d[{txt}].tolist(), dtype="str")
m.DataFrame(d[[{flt}, {int}]].to_dict("list"))
m.DataFrame(d.select_dtypes("number", "timedelta").to_numpy())
m.DataFrame(dict(a=d[{flt}], b=d[{txt}][::2]))
pickle.loads(pickle.dumps(d))
d.equals(d[::-1][::-1])
repr(d[[{txt}, {flt}]])
"""

SELECTING = """
d[[{any}, {num}, {any2}]].pipe(lambda e: e.loc[:, ~e.columns.duplicated()])
d[d[{num}] > {n} - 3]
d[d[{txt}].isin(["ant", "ñu"]) | d[{flt}].isna()]
d[~(d[{cat}] == d[{cat}].iloc[{row}])]
d[{n} :: {n2} + 1]
d[::-1]
d.iloc[[{row}, {row2}, {row3}]]
d.iloc[{n}:, 1:]
d.iloc[{row}, 0]
d.loc[[{label}, {label2}]]
d.sort_index(kind="stable").loc[{label}:{label2}]
d.loc[d[{num}] < {n}, [{txt}, {flt}]]
d[{flt}].loc[{label}] if d.index.nlevels == 1 or d.index.is_unique else 0
d.drop(columns={any})
d.drop([{label}])
d.rename(columns={{{any}: "r{n}{n2}{row}"}})
d.set_index({any}, drop={flag})
d.set_index([{txt}, {int}], drop=False)
d.reset_index(drop=True)
d.rename_axis(None).reset_index(names="n{n}{row}")
d.reset_index(drop=True).reindex([{row}, 99, {n}, {row2}])
d.sort_index(ascending={flag}, kind="stable")
d.select_dtypes(exclude="category")
d.nlargest({n} + 3, {num})
d[{flt}].nsmallest({n})
d.sort_values([{any}, {num}], ascending=[{flag}, {flag2}], kind="stable")
d[{num}].rank(method="min", ascending={flag})
d.query({num} + " > 0")
"""

SETTING = """
d["x{n}"] = d[{flt}][d[{num}] > 0]
d["x{n}"] = "same"
d.loc[d[{num}] > 0, {flt}] = {n}
d.loc[d[{num}] > 0, {flt}] = d[{flt}][::-1].to_numpy()[0]
d.loc[d[{num}] < 1, {txt}] = d[{txt2}]
d.loc[[{label}], {any}] = None
d.iloc[{row}] = d.iloc[{row2}]
d.insert(0, "y{n}{row}", d[{any}])
del d[{any}]
d.dropna(subset=[{any}], inplace=True)
d.assign(z=lambda e: e[{flt}] * 2)
"""

CLEANING = """
d.astype({{{num}: "float64"}})
d[{int}].astype("str")
d[{txt}].astype("category")
d[{cat}].astype("str")
d[{cat}].cat.remove_unused_categories()
d.isna()
d[{any}].notna()
d.fillna({{{flt}: {n}, {txt}: "none"}})
d[{flt}].fillna(d[{flt2}].mean())
d[{flt}].fillna(d[{flt2}])
d.ffill()
d.bfill(limit=1)
d.dropna(thresh=len(d.columns) - 1)
d.dropna(axis=1, how="all")
d[{any}].dropna()
d.replace({{{txt}: {{"ant": "wasp"}}}})
d[{num}].replace([0, 1], [{n}, 0])
d[{flt}].where(d[{num}] > 0)
d[{txt}].where(d[{num}] > 0, "other")
d[{flt}].mask(d[{any}].isna(), d[{flt2}])
d.select_dtypes("number", "timedelta").clip(0, {n})
d[{num}].between(0, {n})
d[{flt}].round(1).abs()
d[{txt}].map({{"ant": "A", "bee": "B"}})
d[{int}].map(m.Series([0.5, 1.5, 2.5]))
d.drop_duplicates([{any}, {any2}], keep="last")
d.duplicated({any})
m.to_datetime(d[{time}].dt.strftime("%Y-%m-%d"))
d[{time}].dt.dayofweek
m.to_numeric(d[{int}].astype("str"))
m.cut(d[{flt}], [-2, 0, 0.5, 3])
m.cut(d[{num}], {n} + 1, labels=False)
m.get_dummies(d[{txt}], prefix="is")
m.get_dummies(d, columns=[{cat}])
"""

COMBINING = """
m.concat([d, d.head({n})], ignore_index={flag})
m.concat([d.tail({n}), d.drop(columns={any})])
m.concat([d[{n}:], d[{flt}][::2].rename("by{row}")], axis=1) if d.index.is_unique else d
d.melt({txt}, [{flt}])
d.pivot_table({flt}, {txt}, {int}, "sum")
d.pivot_table({flt}, {cat})
d.merge(d[[{txt}, {int}]].head(4), "left", {txt}, suffixes=("", "_{row}"))
d[{flt}] + d[{num}][{n}:]
d[{flt}][::-1] * d[{flt2}][d[{num}] > 0]
d[{num}] / d[{num2}]
d[{flt}].sub(d[{flt2}][::2], fill_value=1)
d.select_dtypes("float") - d.select_dtypes("float").head({n})
d.select_dtypes("float") - d.select_dtypes("float").min()
d[{num}] >= d[{num2}]
d == d.ffill()
d[{time}] - d[{time}].min()
"""

SUMMARISING = """
d.select_dtypes("number", "timedelta").sum()
d.select_dtypes("float").mean(axis=1)
d.max(numeric_only=True).astype(float) if not len(d.select_dtypes(bool).columns) else 0
d.count()
d[{num}].std()
d[{num}].median()
d[{flt}].quantile(0.3)
d[{txt}].min()
d[{num}].idxmax()
m.Series(d[{any}].unique()).rename(None)
d.nunique()
d[{any}].value_counts(dropna={flag}).sort_index(na_position="first")
d[{txt}].value_counts(normalize=True)
d.select_dtypes("number", "timedelta").corr()
d[{flt}].cumsum()
d[{flt}].diff({n} - 2)
d.shift({n} - 2)
d[{num}].rolling({n} + 1).count()
d[{num}].rolling({n} + 1, min_periods=1).sum()
d.select_dtypes("number", "timedelta").rolling(3).mean()
d[{num}].rolling(3, center={flag}).min()
d[{num}].rolling(4, min_periods=2).max()
d[{flt}].rolling(3).std()
d.groupby({any}, sort={flag}, dropna={flag2}).size()
d.groupby([{txt}, {cat}], as_index={flag})[{flt}].mean()
d.groupby({txt})[[{flt}]].agg(["min", "count"]).droplevel(0, axis=1)
d.groupby({cat}).agg({{{flt}: "sum", {txt}: "first"}})
d.groupby({int}).agg(rows=({any}, "size"), top=({flt}, "max"))
d.groupby({txt})[{flt}].transform("mean")
"""

STEPS = [
    step
    for topic in (LOOKING, SELECTING, SETTING, CLEANING, COMBINING, SUMMARISING)
    for step in topic.strip().splitlines()
]
