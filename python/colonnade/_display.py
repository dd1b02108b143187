"""Displays. pandas lays out the text, and only the cells that it shows are fetched."""

from __future__ import annotations

import shutil
from typing import Any

from colonnade._base import Base
from colonnade._host import upload
from colonnade._lazy import np, pd


def _ends(count: int, limit: int | None) -> Any:
    """One past the limit, taken from both ends, is cut just as the whole would be."""
    if not limit or count <= limit + 1:
        return None
    return np.r_[: limit // 2 + 1, count - (limit + 1) // 2 : count]


def _shown(source: Any, row_limit: int | None, column_limit: int | None) -> Any:
    columns = _ends(len(source._labels.values), column_limit)
    if columns is not None:
        source = source._take_columns(columns.tolist())
    rows = _ends(len(source), row_limit)
    if rows is None:
        return source.to_pandas()
    shown = source._gather_rows(upload(source._table.context, rows)).to_pandas()
    hides_nulls = source.ndim == 1 and source._labels.values and source._column.null_count
    return shown.astype(source.dtype) if hides_nulls and shown.dtype.kind in "iub" else shown


def _with_sizes(text: str, footers: tuple[str, ...], shown: Any, source: Any) -> str:
    for footer in footers:
        before, found, after = text.rpartition(footer.format(*shown.shape, 0))
        if found and after.count("\n") <= 1:
            return before + footer.format(*source.shape, 0) + after
    return text


def _cells_shown(source: Base) -> Any:
    """A limit of 0 stands for the terminal's size."""
    rows, columns = pd.get_option("display.max_rows"), pd.get_option("display.max_columns")
    screen = shutil.get_terminal_size()
    return _shown(
        source, screen.lines if rows == 0 else rows, screen.columns if columns == 0 else columns
    )


def text_of(source: Base) -> str:
    if not hasattr(type(source), "iloc"):
        limit = pd.get_option("display.max_seq_items") if source._axis.range is None else None
        shown = _shown(source, limit, None)
    else:
        shown = _cells_shown(source)
    return _with_sizes(
        repr(shown), ("[{} rows x {} columns]", "Length: {}", "length={}"), shown, source
    )


def html_of(source: Base) -> str | None:
    """pandas escapes the cells and labels."""
    shown = _cells_shown(source)
    html = shown._repr_html_()
    return html and _with_sizes(html, ("<p>{} rows × {} columns</p>",), shown, source)
