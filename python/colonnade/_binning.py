"""`cut`, `qcut` and `get_dummies`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._categories import code_kind, codes_of
from colonnade._columns import alone, converted, decoded, side_by_side, table_of, take
from colonnade._construct import adopted
from colonnade._core import Column, Expression, Type
from colonnade._download import download, download_column
from colonnade._dtypes import DECIMALS, INTEGERS, NUMBERS, TIMES, arrow_type, common_type
from colonnade._host import is_scalar, to_python, upload
from colonnade._labels import Labels
from colonnade._lazy import np, pa, pd
from colonnade._stacking import cut_evenly, keyed_by_column
from colonnade._unsupported import only_defaults, unsupported


def cut(
    x: Any,
    bins: Any,
    right: bool = True,
    labels: Any = None,
    retbins: bool = False,
    precision: int = 3,
    include_lowest: bool = False,
    duplicates: str = "raise",
    ordered: bool = True,
) -> Any:
    series, column = _binnable(x)
    bins = bins.to_pandas() if isinstance(bins, cl.Series | cl.Index) else bins
    ends = download_column(core.column_slice(column.context, column, 0, 0))
    if is_scalar(bins):
        if not len(column):
            raise ValueError("Cannot cut empty array")
        extremes = core.reduce(
            column.context, alone(column), [(0, "min"), (0, "max")], nan_is_null=True
        )
        ends = pd.Index([to_python(each) for each in extremes])
    # The edges and their labels depend on the two extremes alone, and are pandas' own objects.
    model, edges = pd.cut(
        ends, bins, right, labels, True, precision, include_lowest, duplicates, ordered
    )
    if isinstance(edges, pd.IntervalIndex):
        if edges.closed not in ("left", "right") or not edges.is_monotonic_increasing:
            raise unsupported("cut(bins=intervals that are unsorted, or not closed on one side)")
        ends = np.arange(2 * len(edges))
        breaks = edges.left.append(edges.right)[ends // 2 + ends % 2 * len(edges)]
        codes, right = np.where(ends % 2, -1, ends // 2)[:-1], edges.closed == "right"
    else:
        breaks = _just_below_first(edges, column) if right and include_lowest else edges
        is_named = labels is not None and labels is not False
        codes = model.categories.get_indexer(labels) if is_named else np.arange(len(edges) - 1)
    below = codes[0] if include_lowest and breaks[0] == -np.inf else -1  # Only that edge is there.
    categories = getattr(model, "categories", None)
    ordered = getattr(model, "ordered", True)
    result = series._with_column(
        bins_of(column, breaks, right, [below, *codes, -1], categories, ordered)
    )
    if not isinstance(x, cl.Series | pd.Series):
        result = result.to_pandas().values
    return (result, edges) if retbins else result


def qcut(
    x: Any,
    q: Any,
    labels: Any = None,
    retbins: bool = False,
    precision: int = 3,
    duplicates: str = "raise",
) -> Any:
    series, column = _binnable(x)
    if is_scalar(q):
        if not hasattr(q, "__index__") or q < 1:
            raise ValueError("`q` should be a positive integer or list-like of quantiles.")
        steps = np.linspace(0, 1, q + 1)
        q = np.where(q * steps == np.arange(q + 1), steps, np.nextafter(steps, 1))  # As in pandas.
    requests = [(0, core.Aggregate("quantile", quantile=float(each))) for each in q]
    edges = core.reduce(column.context, alone(column), requests, nan_is_null=True)
    source = series if isinstance(x, pd.Series) else x
    return cut(
        source, pd.Index(map(to_python, edges)), True, labels, retbins, precision, True, duplicates
    )


def _binnable(x: Any) -> tuple[cl.Series, Column]:
    series = adopted(x)
    series = series if isinstance(series, cl.Series) else cl.Series(x)
    column = decoded(series._column)
    if column.kind not in NUMBERS | TIMES:
        raise TypeError(f"only numbers and times can be cut, not {column.kind}")
    if column.kind == "bool" or column.kind in DECIMALS:
        column = converted(column, Type("int64" if column.kind == "bool" else "float64"))
    return series, column


def _just_below_first(edges: Any, column: Column) -> Any:
    """Lowers the first edge by the least step, so that its bin takes in that value."""
    edges = pd.Index(edges)
    if column.kind in TIMES:
        unit = common_type([column.type, Type(arrow_type(edges.dtype))], "cut").unit
        edges = edges.as_unit(unit)
        return edges[1:].insert(0, edges[0] - pd.Timedelta(1, unit).as_unit(unit))
    if column.kind in INTEGERS and edges.dtype.kind == "i":
        return np.array([int(edges[0]) - 1, *edges[1:]])
    return np.array([np.nextafter(float(edges[0]), -np.inf), *edges[1:]])


def bins_of(
    column: Column,
    breaks: Any,
    right: bool,
    codes: list[int],
    categories: Any,
    ordered: bool = True,
) -> Column:
    """Each value's code, as a categorical unless `categories` is None.

    `codes` has an entry for each side of each break, and -1 is missing. So are the values that
    lie above all the breaks, where missing ones sort.
    """
    context, edges = column.context, upload(column.context, breaks)
    if column.kind == "timestamp" and column.type.zone and edges.type.zone:
        edges = converted(edges, Type(pa.timestamp(edges.type.unit, column.type.zone)))
    to = common_type([column.type, edges.type], "cut")
    sides = [alone(converted(side, to)) for side in (edges, column)]
    places = core.search_sorted(
        context, sides[0], sides[1], after_equal=not right, nan_is_null=True
    )
    table = np.array(codes, "int64" if categories is None else code_kind(len(categories)))
    numbers = take(upload(context, pa.array(table, mask=table < 0)), places)
    if categories is None:
        return numbers
    keys = upload(context, categories.array)
    return core.dictionary_create(context, numbers, keys, ordered=ordered)


def get_dummies(
    data: Any,
    prefix: Any = None,
    prefix_sep: Any = "_",
    dummy_na: bool = False,
    columns: Any = None,
    sparse: bool = False,
    drop_first: bool = False,
    dtype: Any = None,
) -> cl.DataFrame:
    only_defaults("get_dummies", sparse=(sparse, False))
    source = adopted(data)
    source = source if isinstance(source, cl.DataFrame | cl.Series) else cl.Series(source)
    if source.ndim == 1:
        positions, prefixes = [0], [prefix]
    else:
        if columns is not None and is_scalar(columns):
            raise TypeError("Input must be a list-like for parameter `columns`")
        encodable = [
            i for i, kind in enumerate(source._data_kinds()) if kind in ("string", "dictionary")
        ]
        positions = encodable if columns is None else source._labels.find_all(columns)
        prefixes = _one_each("prefix", prefix, source._labels.take(positions).values)
    separators = _one_each("prefix_sep", prefix_sep, source._labels.take(positions).values)
    context, rest = source._table.context, source._without_columns(set(positions))
    codes, ranges, titles = [], [], []
    encoded = _encoded([source._data_at(i) for i in positions])
    if dummy_na and encoded:
        missing = [
            Expression("cast", Expression("is_null", each[0]), type="int8") for each in encoded
        ]
        flags = iter(core.evaluate(context, source._table, missing).columns)
    for (column, first, levels), head, separator in zip(encoded, prefixes, separators, strict=True):
        skipped = int(drop_first and len(levels) > 0)
        codes.append(column)
        ranges.append((first + skipped, first + len(levels)))
        if dummy_na:
            codes.append(next(flags))
            ranges.append((1, 1 + (len(levels) > 0 or not drop_first)))
            levels = levels.insert(len(levels), np.nan)
        levels = levels[int(drop_first) :]
        titles += list(levels) if head is None else [f"{head}{separator}{each}" for each in levels]
    to = "bool" if dtype is None else arrow_type(dtype)
    dummies = core.one_hot(context, table_of(context, codes, len(source)), ranges, to)
    is_bare = source.ndim == 1 and prefix is None
    labels = Labels.infer(levels) if is_bare else Labels([*rest._labels.values, *titles])
    return cl.DataFrame._make(side_by_side(rest._table, dummies), source._axis, labels)


def _one_each(name: str, given: Any, labels: tuple[Any, ...]) -> list[Any]:
    if given is None or isinstance(given, str):
        return list(labels) if given is None else [given] * len(labels)
    if len(given) != len(labels):
        raise ValueError(
            f"Length of '{name}' ({len(given)}) did not match the length of the columns being "
            f"encoded ({len(labels)})."
        )
    return [given[label] for label in labels] if isinstance(given, Mapping) else list(given)


def _encoded(columns: list[Column]) -> list[tuple[Column, int, Any]]:
    """For each column: its codes, the code of its first level, and its levels as a pandas index."""
    found = {
        i: (codes_of(column), 0, _category_index(column))
        for i, column in enumerate(columns)
        if column.kind == "dictionary"
    }
    plain = [i for i in range(len(columns)) if i not in found]
    for positions, keys in keyed_by_column([columns[i] for i in plain]):
        codes, distinct = core.factorize(
            keys.context, keys, order="key", drop_null_keys=True, nan_is_null=True
        )
        *owners, values = download(distinct)
        starts = (
            np.searchsorted(owners[0], range(len(positions) + 1)) if owners else (0, len(values))
        )
        levels = pd.Index(values)
        for number, part in enumerate(cut_evenly(codes, len(positions))):
            begin, end = int(starts[number]), int(starts[number + 1])
            found[plain[positions[number]]] = part, begin, levels[begin:end]
    return [found[i] for i in range(len(columns))]


def _category_index(column: Column) -> Any:
    categories = pd.Index(download_column(column.child(0)))
    return pd.CategoricalIndex(categories, categories, ordered=column.type.ordered)
