"""Text displays. pandas lays out the text, and only the rows that it shows are fetched."""

from __future__ import annotations

from typing import Any

from colonnade._base import Base
from colonnade._host import upload
from colonnade._lazy import pd


def text_of(source: Base) -> str:
    rows = len(source)
    is_index = not hasattr(type(source), "iloc")
    limit = pd.get_option("display.max_seq_items" if is_index else "display.max_rows")
    if not limit or rows <= limit + 1 or (is_index and source._axis.range is not None):
        return repr(source.to_pandas())
    # One row past the limit, taken from both ends, is cut just as the whole would be.
    ends = [*range(limit // 2 + 1), *range(rows - (limit + 1) // 2, rows)]
    shown: Any = source._gather_rows(upload(source._table.context, ends))
    text = repr(shown.to_pandas())
    for footer in ("[{} rows x ", "Length: {}", "length={}"):
        before, found, after = text.rpartition(footer.format(len(ends)))
        if found and after.count("\n") <= 1:
            return before + footer.format(rows) + after
    return text
