"""To and from pandas, Arrow and Parquet. Arrow holds indexes and labels as pandas' metadata."""

from __future__ import annotations

import json
import os
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._categories import normalized, normalized_table
from colonnade._context import get_context
from colonnade._dtypes import NUMPY_KINDS, is_category
from colonnade._host import dtype_of, import_stream, to_arrow_array, upload
from colonnade._labels import Labels, RowAxis, numbered
from colonnade._lazy import pa, pd, pq
from colonnade._unsupported import refuse_others, unsupported
from colonnade.index import as_index


def from_pandas(source: Any) -> Any:
    """A copy of a pandas frame, series or index."""
    context = get_context()
    if isinstance(source, pd.Index):
        return as_index(context, source)
    if not isinstance(source, pd.Series | pd.DataFrame):
        raise TypeError(f"expected a pandas object, not {type(source).__name__}")
    index = as_index(context, source.index)
    if source.ndim == 1:
        return cl.Series._on_index_of(index, [upload(context, source)], Labels((source.name,)))
    arrays = [to_arrow_array(series) for _, series in source.items()]
    # One column in chunks would cut every column into batches, to be joined again on the device.
    table = pa.table(arrays, [""] * len(arrays)).combine_chunks()
    imported = import_stream(context, table, copy=True)
    columns = [
        column if is_category(dtype) else normalized(column)  # pandas' categories are clean.
        for column, dtype in zip(imported.columns, source.dtypes, strict=True)
    ]
    return cl.DataFrame._on_index_of(index, columns, Labels.infer(source.columns))


def from_arrow(source: Any) -> Any:
    """A series from an array, or a frame from a table, a record batch or any Arrow stream."""
    if isinstance(source, pa.Array | pa.ChunkedArray):
        return cl.Series(source)
    if not hasattr(source, "__arrow_c_stream__"):
        if hasattr(source, "__arrow_c_array__"):
            return cl.Series(pa.array(source))
        raise TypeError(f"expected Arrow data, not {type(source).__name__}")
    imported = import_stream(get_context(), source)
    names, table = imported.names, normalized_table(imported)
    schema = pa.schema(imported)
    if schema.pandas_metadata is None:
        return cl.DataFrame._make(table, numbered(table.rows), Labels(names))
    return _with_pandas_labels(table, names, schema)


def _with_pandas_labels(table: core.Table, names: list[str], schema: Any) -> cl.DataFrame:
    stored = schema.pandas_metadata["index_columns"]
    levels = [names.index(name) for name in stored if name in names]
    data = [i for i in range(len(names)) if i not in levels]
    # pyarrow restores the labels. Plain types keep it from converting anything else.
    blank = pa.schema([(name, pa.null()) for name in names], schema.metadata)
    model = blank.empty_table().to_pandas(types_mapper=pd.ArrowDtype)
    axis = RowAxis(tuple(model.index.names)) if levels else numbered(table.rows)
    if len(stored) == 1 and isinstance(stored[0], dict):
        numbers = range(stored[0]["start"], stored[0]["stop"], stored[0]["step"])
        if len(numbers) == table.rows:
            axis = RowAxis((stored[0]["name"],), numbers)
    table = core.table_select(table.context, table, levels + data)
    return cl.DataFrame._make(table, axis, Labels.infer(model.columns))


def to_arrow(frame: cl.DataFrame, preserve_index: bool | None) -> Any:
    if preserve_index is False:
        frame = frame._without_index()
    elif preserve_index:
        frame = frame._reindexed(frame._indexed_table())
    axis, labels, table = frame._axis, frame._labels, frame._table
    if axis.width:
        order = [*range(axis.width, table.column_count), *range(axis.width)]
        table = core.table_select(table.context, table, order)
    result = table.to_arrow()
    metadata = {
        key: value for key, value in (result.schema.metadata or {}).items() if key != b"pandas"
    }
    plain_labels = labels.names == (None,) and all(type(label) is str for label in labels.values)
    if plain_labels and axis.names == (None,) and axis.range == range(len(frame)):
        names = list(labels.values)
    else:
        model = pa.Schema.from_pandas(
            frame.head(0).to_pandas(), preserve_index=axis.width > 0 or None
        )
        names, described = model.names, model.pandas_metadata
        if axis.range is not None:
            described["index_columns"][0].update(
                start=axis.range.start, stop=axis.range.stop, step=axis.range.step
            )
        # Without its rows, the model cannot tell which columns need a nullable dtype.
        for entry, column in zip(described["columns"], table.columns, strict=True):
            if column.null_count and column.kind in NUMPY_KINDS:
                entry["numpy_type"] = dtype_of(column).name
        metadata[b"pandas"] = json.dumps(described).encode()
    if names != result.column_names:
        result = result.rename_columns(names)
    return result.replace_schema_metadata(metadata or None) if names else result


def local_path(path: Any, method: str) -> Any:
    """A path with `~` expanded. A file object is returned as it is."""
    if hasattr(path, "read"):
        return path
    name = os.path.expanduser(os.fsdecode(path))
    if "://" in name:
        raise unsupported(f"{method} from a URL")
    return name


def read_parquet(
    path: Any,
    engine: str = "auto",
    columns: list[str] | None = None,
    *,
    filters: Any = None,
    **others: Any,
) -> cl.DataFrame:
    """Reads a Parquet file, or a folder of them."""
    refuse_others("read_parquet", others)
    if engine not in ("auto", "pyarrow"):
        raise unsupported(f"read_parquet(engine={engine!r})")
    table = pq.read_table(
        local_path(path, "read_parquet"), columns=columns, filters=filters, use_pandas_metadata=True
    )
    frame: cl.DataFrame = from_arrow(table)
    return frame
