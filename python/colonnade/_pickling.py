"""A pickle holds the columns as an Arrow stream or, if they are long, as an Arrow table."""

from __future__ import annotations

from typing import Any

from colonnade._columns import table_of
from colonnade._context import get_context
from colonnade._core import Table
from colonnade._host import import_stream
from colonnade._lazy import pa

_LONG_ROWS = 1 << 16  # From here, a pickle for each buffer costs less than copying them into one.


def _write(sink: Any, table: Any) -> None:
    with pa.ipc.new_stream(sink, table.schema) as writer:
        for batch in table.to_batches() or [_empty_batch(table)]:
            writer.write_batch(batch)


def _empty_batch(table: Any) -> Any:
    """Without a batch, a stream would lose its dictionaries."""
    arrays = [each.chunk(0) if each.num_chunks else each.combine_chunks() for each in table]
    return pa.record_batch(arrays, schema=table.schema)


def _starts_its_buffers(column: Any) -> bool:
    """Otherwise its pickle might hold the rows that a slice leaves out."""
    return not column.type.num_fields and not any(chunk.offset for chunk in column.chunks)


def to_stream(table: Table) -> Any:
    """A pyarrow buffer or table, which pickle protocol 5 can send without a copy."""
    exported, measured = table.to_arrow(), pa.MockOutputStream()
    if table.rows >= _LONG_ROWS and all(map(_starts_its_buffers, exported.columns)):
        return exported
    _write(measured, exported)
    buffer = pa.allocate_buffer(measured.size())
    _write(pa.FixedSizeBufferWriter(buffer), exported)
    return buffer


def restored(cls: Any, stream: Any, rows: int, axis: Any, labels: Any) -> Any:
    context = get_context()
    arrow = stream if isinstance(stream, pa.Table) else pa.ipc.open_stream(stream).read_all()
    table = import_stream(context, arrow)
    return cls._make(table if table.column_count else table_of(context, [], rows), axis, labels)
