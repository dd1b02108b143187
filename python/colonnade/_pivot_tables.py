"""`pivot_table` and `crosstab`: a groupby, laid out as `unstack` does it."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import colonnade as cl
from colonnade import _core as core
from colonnade._align import align_all
from colonnade._base import Base
from colonnade._columns import alone, chain, decoded, side_by_side
from colonnade._construct import adopted
from colonnade._core import Scalar
from colonnade._host import is_scalar, upload
from colonnade._labels import Labels, RowAxis, as_list, numbered
from colonnade._lazy import np, pd
from colonnade._lookup import positions_of
from colonnade._resampling import is_grouper
from colonnade._summaries import on_host
from colonnade._unsupported import refuse_others, unsupported
from colonnade._wide import (
    Numbering,
    cell_numbers,
    cell_sources,
    cut_into_columns,
    labels_under,
    number_every_mix,
    number_keys,
)


def _keys_in(by: Any) -> list[Any]:
    if by is None:
        return []
    return list(by) if isinstance(by, list | tuple) else [by]


def _named(func: Any) -> Any:
    """The aggregate that gives what a common function does."""
    if isinstance(func, Mapping):
        return {label: _named(each) for label, each in func.items()}
    if isinstance(func, list):
        return [_named(each) for each in func]
    return {len: "size", np.mean: "mean", np.sum: "sum", np.min: "min", np.max: "max"}.get(
        func, func
    )


def pivot_table(
    data: Any,
    values: Any = None,
    index: Any = None,
    columns: Any = None,
    aggfunc: Any = "mean",
    fill_value: Any = None,
    margins: bool = False,
    dropna: bool = True,
    margins_name: Hashable = "All",
    observed: bool = True,
    sort: bool = True,
    **others: Any,
) -> Any:
    refuse_others("pivot_table", others)
    frame = adopted(data)
    if isinstance(aggfunc, list):
        options = (fill_value, margins, dropna, margins_name, observed, sort)
        tables = [pivot_table(frame, values, index, columns, each, *options) for each in aggfunc]
        titles = [getattr(each, "__name__", each) for each in aggfunc]
        if any(isinstance(table, pd.DataFrame) for table in tables):
            return on_host(pd.concat(tables, keys=titles, axis=1))
        return cl.concat(tables, keys=titles, axis=1)
    down, across = _keys_in(index), _keys_in(columns)
    if not down and not across:
        raise ValueError("No group keys passed!")
    if margins and not down:
        raise unsupported("pivot_table(margins=True) without index")
    if (margins or not sort) and any(map(is_grouper, down + across)):
        raise unsupported("pivot_table with a Grouper, and with margins or sort=False,")
    named = [key.key if is_grouper(key) else key for key in down + across]
    key_labels = [key for key in named if is_scalar(key) and key in frame]
    chosen = (
        [label for label in frame if label not in key_labels] if values is None else as_list(values)
    )
    frame = frame[list(dict.fromkeys(key_labels + chosen))]
    plan = _Pivot(chosen, _named(aggfunc), values is None, dropna, observed, sort)
    table, rows = plan.table(frame, down, across, margins_name if margins else None)
    if fill_value is not None:
        table = table.fillna(fill_value)
    if values is not None and is_scalar(values) and len(table._labels.names) > 1:
        table.columns = table.columns.droplevel(0)
    if not down:
        table = table.T
    if dropna and fill_value is None:
        table = _without_empty_columns(table)
    return with_margin_label(table, rows, margins_name) if margins and len(rows) else table


def _has_mixed_labels(table: cl.DataFrame) -> bool:
    labels = table.columns
    return any(labels.get_level_values(i).dtype == object for i in range(labels.nlevels))


def with_margin_label(table: cl.DataFrame, keys: Base, name: Any) -> Any:
    """Labels the rows by `keys`, and the last as the margin. Only text can share its level."""
    if not isinstance(name, str):
        raise ValueError("margins_name argument must be a string")
    context, names = keys._table.context, keys._axis.names
    levels = [decoded(level) for level in keys._index_columns()]
    last = [name, *[""] * (len(levels) - 1)]
    if name in keys._pandas_index().get_level_values(0):
        raise ValueError(f'Conflicting name "{name}" in margins')
    if not _has_mixed_labels(table) and all(level.kind == "string" for level in levels):
        ends = [upload(context, [text]) for text in last]
        index = core.table_create(context, map(chain, zip(levels, ends, strict=True)))
        return table._make(side_by_side(index, table._data_table()), RowAxis(names), table._labels)
    labels = [*keys._pandas_index(), tuple(last) if len(last) > 1 else name]
    return on_host(table.to_pandas().set_axis(Labels(labels, names).to_pandas()))


def _by_appearance(numbering: Numbering, frame: cl.DataFrame, keys: list[Any]) -> Numbering:
    """pandas orders each level on its own, and counts the rows that it then drops."""
    seen = [frame.groupby([key], sort=False, dropna=False).size()._index_table() for key in keys]
    ranks = map(positions_of, seen, map(alone, numbering.keys.columns))
    return numbering.sorted_by(core.table_create(numbering.keys.context, ranks))


class _Pivot(NamedTuple):
    values: list[Hashable]
    func: Any
    implied_values: bool
    dropna: bool
    observed: bool
    sort: bool

    def aggregated(self, frame: cl.DataFrame, keys: list[Any], observed: bool) -> Any:
        groups = frame.groupby(keys, observed=observed, sort=self.sort, dropna=self.dropna)
        if self.func == "size":
            sizes = groups.size()
            if self.implied_values:
                return sizes
            return cl.concat([sizes] * len(self.values), axis=1, keys=self.values)
        result = groups[self.values].agg(self.func)
        if self.sort:
            labels = result._labels.values
            result = result._take_columns(sorted(range(len(labels)), key=labels.__getitem__))
        return result

    def table(
        self, frame: cl.DataFrame, down: list[Any], across: list[Any], margin: Hashable
    ) -> tuple[Any, Base]:
        """The table and its rows' keys. With a margin, it has one more row and no index yet."""
        context = frame._table.context
        body = self.aggregated(frame, down + across, self.observed)
        if self.dropna and body.ndim == 2 and body._labels.values:
            body = body.dropna(how="all")
        levels = body._index_table()
        if (
            not (self.dropna or self.observed)
            and "dictionary" in levels.kinds
            and any(levels.null_counts)
        ):
            raise unsupported("dropna=False with both unobserved categories and missing keys")
        margin = margin if len(body) else None
        if not down or (not across and margin is None and self.dropna):
            return body if body.ndim == 2 else body.to_frame(), body
        number, order = (
            number_keys if self.dropna else number_every_mix,
            "key" if self.sort else "first_seen",
        )
        rows = number(body, range(len(down)), order)
        columns = number(body, range(len(down), len(down + across)), order) if across else None
        if columns and not self.sort:
            rows = _by_appearance(rows, frame, down)
            columns = _by_appearance(columns, frame, across) if len(across) == 1 else columns
        height = rows.keys.rows + (margin is not None)
        width = columns.keys.rows + (margin is not None) if columns else 1
        pieces = [(body, rows.codes, columns.codes if columns else 0)]
        if margin is not None:
            pieces += self._margins(frame, down, across, rows, columns)
        cells = chain([cell_numbers(piece, row, column, height) for piece, row, column in pieces])
        data = cl.concat([piece for piece, _, _ in pieces], ignore_index=True)._table
        long = core.gather(
            context, data, cell_sources(context, cells, height, width, data.column_count)
        )
        labels = body._labels
        if columns:
            keys = columns.as_index()._pandas_index()
            if margin is not None:
                last = (margin, *[""] * (len(across) - 1)) if len(across) > 1 else margin
                keys = Labels([*keys, last], columns.names).to_pandas()
            labels = labels_under(labels if body.ndim == 2 else None, keys)
        wide = cut_into_columns(long, height, width)
        if margin is not None:
            return cl.DataFrame._make(wide, numbered(height), labels), rows.as_index()
        return cl.DataFrame._beside_index(rows.as_index(), wide, labels), rows.as_index()

    def _margins(
        self,
        frame: cl.DataFrame,
        down: list[Any],
        across: list[Any],
        rows: Numbering,
        columns: Numbering | None,
    ) -> list[tuple[Any, Any, Any]]:
        """The aggregates of whole rows, of whole columns and of everything, with their places."""
        frame = frame.dropna() if self.dropna else frame
        context, last_row = frame._table.context, rows.keys.rows
        zeros = cl.Series._on_index_of(
            frame,
            [core.column_from_scalar(context, Scalar(0, "int32"), len(frame))],
            Labels((None,)),
        )
        corner = self.aggregated(frame, [zeros], True)
        if columns is None:
            return [(corner, last_row, 0)]
        side, bottom = self.aggregated(frame, down, True), self.aggregated(frame, across, True)
        return [
            (side, positions_of(rows.keys, side._index_table()), columns.keys.rows),
            (bottom, last_row, positions_of(columns.keys, bottom._index_table())),
            (corner, last_row, columns.keys.rows),
        ]


def crosstab(
    index: Any,
    columns: Any,
    values: Any = None,
    rownames: Any = None,
    colnames: Any = None,
    aggfunc: Any = None,
    margins: bool = False,
    margins_name: Hashable = "All",
    dropna: bool = True,
    normalize: Any = False,
) -> Any:
    if (values is None) != (aggfunc is None):
        raise ValueError("values and aggfunc must be given together.")
    if isinstance(aggfunc, list | Mapping) or (margins and normalize and values is not None):
        raise unsupported(
            "crosstab with several aggregates, or with values, margins and normalize,"
        )
    down, across = _arrays_in(index), _arrays_in(columns)
    row_names, column_names = _titles(down, rownames, "row"), _titles(across, colnames, "col")
    arrays = down + across
    series = [each for each in arrays if isinstance(each, cl.Series)]
    aligned = iter(align_all(series, "inner") if series else ())
    frame = cl.DataFrame(
        {i: next(aligned) if isinstance(each, cl.Series) else each for i, each in enumerate(arrays)}
    )
    keys = list(range(len(arrays)))
    if values is not None:
        frame[len(keys)] = values
    plan = _Pivot([len(keys)], _named(aggfunc) or "size", values is None, dropna, dropna, True)
    table, rows = plan.table(
        frame, keys[: len(down)], keys[len(down) :], margins_name if margins else None
    )
    if values is None:
        table = table.fillna(0)
    else:
        table.columns = table.columns.droplevel(0)
        table = _without_empty_columns(table) if dropna else table
    table.columns = table.columns.set_names(column_names)
    rows = rows._with_level_names(row_names)
    if normalize is not False and len(rows):
        table = _normalized(table, normalize, margins)
    if len(table) > len(rows):
        return with_margin_label(table, rows, margins_name)
    table = table._rows_onto(None, rows)
    return on_host(table.to_pandas()) if _has_mixed_labels(table) else table


def _arrays_in(given: Any) -> list[Any]:
    is_nested = isinstance(given, list | tuple) and len(given) and not any(map(is_scalar, given))
    return [adopted(each) for each in (given if is_nested else [given])]


def _titles(arrays: list[Any], names: Any, prefix: str) -> tuple[Hashable, ...]:
    if names is None:
        own = [each.name if isinstance(each, cl.Series) else None for each in arrays]
        return tuple(f"{prefix}_{i}" if name is None else name for i, name in enumerate(own))
    if len(names) != len(arrays):
        raise ValueError("arrays and names must have the same length")
    return tuple(names)


def _normalized(table: Any, normalize: Any, margins: bool) -> Any:
    """A margin that would hold only ones is left out, as in pandas."""
    over = "all" if normalize is True else {0: "index", 1: "columns"}.get(normalize, normalize)
    if over not in ("all", "index", "columns"):
        raise ValueError("Not a valid normalize argument")
    if margins and over != "all":
        kept = table.columns[:-1] if over == "index" else table.columns
        table = table.iloc[:, :-1] if over == "index" else table.iloc[:-1]
        table.columns = kept
    cells = table._make(table._table, table._axis, Labels(range(table.shape[1])))
    if over == "index":
        cells = cells.div(cells.sum(axis=1), axis=0)
    elif over == "columns":
        cells /= cells.sum()
    else:
        cells /= cells.iloc[-1, -1] if margins else cells.sum().sum()
    return table._with_data(cells.fillna(0)._data())


def _without_empty_columns(table: Any) -> Any:
    requests = [(i, "count") for i in range(table.shape[1])]
    counts = core.reduce(table._table.context, table._data_table(), requests, nan_is_null=True)
    filled = [i for i, count in enumerate(counts) if count.value]
    if len(filled) == len(counts):
        return table
    return table._make(table._selected(filled), table._axis, Labels.infer(table.columns[filled]))
