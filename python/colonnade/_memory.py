"""`memory_usage` and `info`."""

from __future__ import annotations

import sys
from collections import Counter
from typing import Any

from colonnade import _core as core
from colonnade._base import Base
from colonnade._lazy import pd

_INDEX_TITLES = {
    "timestamp": "DatetimeIndex",
    "duration": "TimedeltaIndex",
    "dictionary": "CategoricalIndex",
}


def index_bytes(source: Base) -> int:
    if source._axis.range is not None:
        return int(source._pandas_index().memory_usage())
    return sum(core.column_bytes(source._index_table()))


def _index_line(source: Base) -> str:
    width, rows = source._axis.width, len(source)
    title = "RangeIndex" if not width else "MultiIndex"
    if width == 1:
        title = _INDEX_TITLES.get(source._table.column(0).kind, "Index")
    if not rows:
        return f"{title}: 0 entries"
    ends = source._only_index()._slice_rows(slice(None, None, max(rows - 1, 1)))._pandas_index()
    if title in ("DatetimeIndex", "TimedeltaIndex"):
        ends = ends.astype("str")
    return f"{title}: {rows} entries, {ends[0]} to {ends[-1]}"


def _size_text(size: float) -> str:
    for unit in ("bytes", "KB", "MB", "GB", "TB"):
        if size < 1024 or unit == "TB":
            break
        size /= 1024
    return f"{size:3.1f} {unit}"


def _laid_out(columns: dict[str, list[str]]) -> list[str]:
    cells = [[title, "-" * len(title), *values] for title, values in columns.items()]
    widths = [max(map(len, column)) for column in cells]
    return ["  ".join(map(str.ljust, row, widths)) for row in zip(*cells, strict=True)]


def _column_lines(source: Any, dtypes: list[str], show_counts: bool) -> list[str]:
    labels = source._labels.values
    table = {" # ": [f" {i}" for i in range(len(labels))], "Column": list(map(str, labels))}
    if source.ndim == 1:
        table = {}
    if show_counts:
        data = source._data_table()
        asked = [(i, "count") for i in range(len(labels))]
        counts = core.reduce(data.context, data, asked, nan_is_null=True)
        table["Non-Null Count"] = [f"{count.value} non-null" for count in counts]
    table["Dtype"] = dtypes
    title = f"Data columns (total {len(labels)} columns):"
    return [title if source.ndim == 2 else f"Series name: {labels[0]}", *_laid_out(table)]


def write_info(
    source: Any, verbose: Any, buf: Any, max_cols: Any, memory_usage: Any, show_counts: Any
) -> None:
    labels = source._labels.values
    lines = [f"<class 'colonnade.{type(source).__name__}'>", _index_line(source)]
    if labels:
        few = len(labels) <= (
            pd.get_option("display.max_info_columns") if max_cols is None else max_cols
        )
        if show_counts is None:
            show_counts = source.ndim == 1 or (
                few and len(source) <= pd.get_option("display.max_info_rows")
            )
        dtypes = list(source.dtypes) if source.ndim == 2 else [source.dtype]
        names = {id(dtype): dtype.name for dtype in {id(each): each for each in dtypes}.values()}
        titles = [names[id(dtype)] for dtype in dtypes]
        if few if verbose is None else verbose:
            lines += _column_lines(source, titles, show_counts)
        elif source.ndim == 2:
            lines.append(f"Columns: {len(labels)} entries, {labels[0]} to {labels[-1]}")
        counted = sorted(Counter(titles).items())
        lines.append("dtypes: " + ", ".join(f"{name}({count})" for name, count in counted))
        if pd.get_option("display.memory_usage") if memory_usage is None else memory_usage:
            size = index_bytes(source) + sum(core.column_bytes(source._data_table()))
            lines.append(f"memory usage: {_size_text(size)}\n")
    else:
        lines.append("Empty DataFrame\n")
    (sys.stdout if buf is None else buf).write("\n".join(lines))
