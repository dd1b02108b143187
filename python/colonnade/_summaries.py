"""`describe` and `agg`. The engine reduces the rows, and the host arranges the few results."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._aggregates import OPS, Plan
from colonnade._base import Base
from colonnade._categories import codes_of
from colonnade._columns import alone, converted, take
from colonnade._core import Aggregate, Column, Type
from colonnade._download import download, download_column
from colonnade._dtypes import INTEGERS, NUMBERS, TIMES
from colonnade._host import is_scalar, to_python, upload
from colonnade._labels import Labels
from colonnade._lazy import np, pd
from colonnade._stacking import cut_evenly, keyed_by_column
from colonnade._unsupported import unsupported
from colonnade.index import index_of_labels

Summary = dict[Hashable, Any]  # One column's results, by title.

_ALWAYS_FLOATS = {"mean", "median", "var", "std"}
_GIVING_FLOATS = _ALWAYS_FLOATS | {"count", "sum", "prod", "min", "max"}
_MEASURED = (NUMBERS - {"bool"}) | TIMES


def on_host(result: Any) -> Any:
    """A small result that mixes types stays pandas' object, as Arrow cannot hold it.

    It gains `to_pandas`, so that a caller need not know which kind it got.
    """
    vars(result)["to_pandas"] = result.copy
    return result


def _array(values: list[Any]) -> Any:
    """In the dtype that pandas would find."""
    if all(isinstance(each, np.number | int | float) and type(each) is not bool for each in values):
        return np.array(values)
    found = pd.Series(values)
    return found.to_numpy() if isinstance(found.dtype, np.dtype) else found.array


def _assembled(source: Base, arrays: list[Any], titles: Labels, labels: Labels) -> Any:
    """An object of the source's class, with a column for each array."""
    if any(array.dtype == object for array in arrays):
        index = titles.to_pandas()
        series = [pd.Series(array, index, dtype=array.dtype) for array in arrays]
        if source.ndim == 1:
            return on_host(series[0].rename(labels.values[0]))
        return on_host(pd.DataFrame(dict(enumerate(series))).set_axis(labels.to_pandas(), axis=1))
    context = source._table.context
    columns: dict[int, Column] = {}
    alike: dict[Any, list[int]] = {}
    for i, array in enumerate(arrays):
        if isinstance(array, np.ndarray):
            alike.setdefault(array.dtype, []).append(i)
        else:
            columns[i] = upload(context, array)
    for positions in alike.values():
        long = upload(context, np.concatenate([arrays[i] for i in positions]))
        columns.update(zip(positions, cut_evenly(long, len(positions)), strict=True))
    index = index_of_labels(context, titles)
    return source._on_index_of(index, [columns[i] for i in range(len(arrays))], labels)


def _table_of(
    source: Base, summaries: list[Summary], titles: list[Hashable], labels: Labels
) -> Any:
    arrays = [_array([summary.get(title, np.nan) for title in titles]) for summary in summaries]
    return _assembled(source, arrays, Labels(titles), labels)


def describe(source: Any, percentiles: Any, include: Any, exclude: Any) -> Any:
    fractions = [0.25, 0.5, 0.75] if percentiles is None else sorted(map(float, percentiles))
    if not all(0 <= each <= 1 for each in fractions):
        raise ValueError("percentiles should all be in the interval [0, 1]")
    if len(set(fractions)) < len(fractions):
        raise ValueError("percentiles cannot contain duplicates")
    if source.ndim == 2:
        source = _described_columns(source, include, exclude)
    columns = source._data()
    measured = [i for i, column in enumerate(columns) if column.kind in _MEASURED]
    counted = [i for i, column in enumerate(columns) if column.kind not in _MEASURED]
    found = dict(zip(measured, _measures([columns[i] for i in measured], fractions), strict=True))
    found |= zip(counted, _tallies([columns[i] for i in counted]), strict=True)
    summaries = [found[i] for i in range(len(columns))]
    titles = list(dict.fromkeys(title for each in sorted(summaries, key=len) for title in each))
    arrays = [
        np.array(
            [summary.get(title, np.nan) for title in titles],
            float if column.kind in _MEASURED and column.kind not in TIMES else object,
        )
        for column, summary in zip(columns, summaries, strict=True)
    ]
    return _assembled(source, arrays, Labels(titles), source._labels)


def _described_columns(frame: Any, include: Any, exclude: Any) -> Any:
    if not frame._labels.values:
        raise ValueError("Cannot describe a DataFrame without columns")
    if isinstance(include, str) and include == "all":
        if exclude is not None:
            raise ValueError("exclude must be None when include is 'all'")
        return frame
    if include is None and exclude is None:
        measured = [
            i
            for i, column in enumerate(frame._data())
            if column.kind in _MEASURED and not (column.kind == "timestamp" and column.type.zone)
        ]
        return frame._take_columns(measured) if measured else frame
    frame = frame.select_dtypes(include=include, exclude=exclude)
    if not frame._labels.values:
        raise ValueError("No columns match the specified include or exclude data types")
    return frame


def _percent_titles(fractions: list[float]) -> list[str]:
    if all(abs(each * 100 - round(each * 100)) < 1e-9 for each in fractions):
        return [f"{round(each * 100)}%" for each in fractions]
    return list(pd.io.formats.format.format_percentiles(fractions))


def _measures(columns: list[Column], fractions: list[float]) -> list[Summary]:
    if not columns:
        return []
    quantiles = [Aggregate("quantile", quantile=each) for each in fractions]
    rules: dict[str, Any] = {name: Aggregate(name) for name in ("count", "mean", "std", "min")}
    rules |= zip(_percent_titles(fractions), quantiles, strict=True)
    rules["max"] = Aggregate("max")
    inputs, asked = list(columns), []
    for i, column in enumerate(columns):
        for title, rule in rules.items():
            if title != "std" or column.kind not in TIMES:
                asked.append((i, title, (i, rule)))
            elif column.kind == "duration":
                asked.append((i, title, (len(inputs), rule)))
                inputs.append(converted(column, Type("int64")))
    context = columns[0].context
    requests = [request for _, _, request in asked]
    results = core.reduce(context, core.table_create(context, inputs), requests, nan_is_null=True)
    summaries: list[Summary] = [{} for _ in columns]
    for (i, title, _), result in zip(asked, results, strict=True):
        if title == "std" and columns[i].kind == "duration":
            result = core.Scalar(
                None if result.value is None else int(result.value), columns[i].type
            )
        summaries[i][title] = result.value if title == "count" else to_python(result)
    return summaries


def _tallies(columns: list[Column]) -> list[Summary]:
    """Of values that are equally common, the top is the first, or the first category."""
    summaries: list[Summary] = [
        {"count": 0, "unique": 0, "top": np.nan, "freq": np.nan} for _ in columns
    ]
    for order, are_categories in (("first_seen", False), ("key", True)):
        chosen = [
            i for i, each in enumerate(columns) if (each.kind == "dictionary") == are_categories
        ]
        for positions, keys in keyed_by_column([codes_of(columns[i]) for i in chosen]):
            for number, count, unique, top, freq in zip(*_tally(keys, order), strict=True):
                position = chosen[positions[number]]
                if are_categories:
                    top = download_column(columns[position].child(0))[top]
                summaries[position] = {"count": count, "unique": unique, "top": top, "freq": freq}
    return summaries


def _tally(keys: core.Table, order: str) -> list[Any]:
    """Arrays of each column's number, count, distinct values, commonest value and its count."""
    context = keys.context
    distinct, sizes = core.groupby(
        context, keys, None, [(0, "size")], order=order, drop_null_keys=True, nan_is_null=True
    )
    *owners, values = distinct.columns
    owner = owners[0] if owners else core.column_from_scalar(context, 0, distinct.rows)
    rules = [(0, "sum"), (0, "size"), (0, "argmax"), (0, "max")]
    numbers, results = core.groupby(context, alone(owner), sizes, rules)
    count, unique, top, freq = results.columns
    return download(
        core.table_create(context, [numbers.column(0), count, unique, take(values, top), freq])
    )


def _title(func: Any) -> Hashable:
    title: Hashable = getattr(func, "__name__", func)
    return title


def _results(source: Any, asked: Sequence[tuple[int, Any]]) -> list[Any]:
    """One value for each column and function. Those that the engine names share a call."""
    named = [request for request in asked if isinstance(request[1], str) and request[1] in OPS]
    found: dict[Any, Any] = {}
    if named:
        plan = Plan(source, named, {})
        found = {
            each: plan.finish_scalar(each, r) for each, r in zip(named, plan.reduce(), strict=True)
        }
    return [
        found[i, func]
        if (i, func) in found
        else _called(source if source.ndim == 1 else source._series_at(i), func)
        for i, func in asked
    ]


def _of_like_columns(frame: Base, funcs: list[Any]) -> Any:
    """Spares a wide frame the work for each column. None unless every result is a float."""
    names = {each for each in funcs if isinstance(each, str)} & _GIVING_FLOATS
    allowed = {"float64"} if names.isdisjoint(_ALWAYS_FLOATS) else INTEGERS | {"float64"}
    kinds = set(frame._data_kinds())
    if not kinds or not kinds <= allowed or len(names) < len(funcs) or names <= {"count"}:
        return None
    context, count = frame._table.context, len(frame._labels.values)
    results = Plan(frame, [(i, name) for i in range(count) for name in funcs], {}).reduce()
    long = upload(context, np.array([result.value for result in results], float))
    table = core.unstack_column(context, long, count)
    return frame._beside_index(index_of_labels(context, Labels(funcs)), table, frame._labels)


def _called(series: Any, func: Any) -> Any:
    result = aggregate(series, func, (), {})
    if isinstance(result, Base):
        raise unsupported(f"agg with {_title(func)!r}, which gives many values, among others,")
    return result


def apply(frame: Any, func: Callable[[Any], Any]) -> Any:
    """A series of the columns' results, or a frame if each gives many values."""
    results, labels = [func(column) for _, column in frame.items()], frame._labels
    if all(map(is_scalar, results)):
        model = cl.Series._make(frame._table, frame._axis, labels)
        return _assembled(model, [_array(results)], labels, Labels((None,)))
    if not all(isinstance(each, cl.Series) for each in results):
        raise unsupported("apply with a function that gives neither a scalar nor a series")
    is_aligned = all(map(results[0]._same_index, results))
    return cl.concat(results, axis=1, keys=labels.to_pandas(), sort=not is_aligned)


def aggregate(source: Any, func: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if isinstance(func, str):
        found = getattr(source, func)
        return found(*args, **kwargs) if callable(found) else found
    if callable(func) and source.ndim == 1:
        return func(source, *args, **kwargs)
    if callable(func):
        return apply(source, lambda column: func(column, *args, **kwargs))
    if func is None and not kwargs:
        raise TypeError("Must provide 'func' or named aggregation **kwargs.")
    if args or (func is not None and kwargs):
        raise unsupported("agg of several functions with further arguments")
    labels = source._labels
    if source.ndim == 1:
        titled = kwargs if func is None else func
        pairs = (
            list(titled.items())
            if isinstance(titled, Mapping)
            else [(_title(f), f) for f in titled]
        )
        values = _results(source, [(0, each) for _, each in pairs])
        return _assembled(source, [_array(values)], Labels(title for title, _ in pairs), labels)
    wanted: list[tuple[int, Hashable, Any]]
    if func is None:
        wanted = [(labels.find_one(label), title, each) for title, (label, each) in kwargs.items()]
    elif isinstance(func, Mapping):
        wanted = [
            (labels.find_one(label), _title(each), each)
            for label, funcs in func.items()
            for each in (funcs if isinstance(funcs, list | tuple) else [funcs])
        ]
    else:
        funcs = list(func)
        if (whole := _of_like_columns(source, funcs)) is not None:
            return whole
        wanted = [(i, _title(each), each) for i in range(len(labels.values)) for each in funcs]
    values = _results(source, [(i, each) for i, _, each in wanted])
    summaries: dict[int, Summary] = {}
    for (i, title, _), value in zip(wanted, values, strict=True):
        if title in summaries.setdefault(i, {}):
            raise unsupported(f"agg with two functions named {title!r}")
        summaries[i][title] = value
    labels = labels.take(summaries)
    if isinstance(func, Mapping) and not any(isinstance(f, list | tuple) for f in func.values()):
        model = cl.Series._make(source._table, source._axis, labels)
        return _assembled(model, [_array(values)], labels, Labels((None,)))
    titles = list(dict.fromkeys(title for summary in summaries.values() for title in summary))
    return _table_of(source, list(summaries.values()), titles, labels)
