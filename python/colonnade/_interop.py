"""To and from pandas and Arrow. Arrow holds indexes and labels as pandas' metadata."""

from __future__ import annotations

import json
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._categories import normalized, normalized_table
from colonnade._columns import alone, positions_by, worth_stacking
from colonnade._context import get_context
from colonnade._core import Column, Context, Table
from colonnade._dtypes import FLOATS, NUMPY_KINDS, is_category
from colonnade._host import (
    dtype_of,
    import_stream,
    is_flat_dtype,
    to_arrow_array,
    upload,
    upload_flat,
    upload_matrix,
)
from colonnade._labels import Labels, RowAxis, numbered
from colonnade._lazy import np, pa, pd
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
    return cl.DataFrame._on_index_of(
        index, _uploaded(context, source), Labels.infer(source.columns)
    )


def _uploaded(context: Context, frame: Any) -> list[Column]:
    """NumPy's columns go up by dtype, and the others through Arrow."""
    columns: dict[int, Column] = {}
    dtypes, others = frame.dtypes.tolist(), []
    for group in positions_by(dtype if isinstance(dtype, np.dtype) else None for dtype in dtypes):
        if not is_flat_dtype(dtypes[group[0]]):
            others += group
        elif worth_stacking(len(group), len(frame)):
            block = upload_matrix(context, frame.take(group, axis=1).to_numpy())
            columns.update(zip(group, block.columns, strict=True))
        else:
            columns.update((i, upload_flat(context, frame.iloc[:, i].to_numpy())) for i in group)
    if others:
        arrays = [to_arrow_array(series) for _, series in frame.iloc[:, others].items()]
        # One column in chunks would cut every column into batches, to be joined on the device.
        table = pa.table(arrays, [""] * len(arrays)).combine_chunks()
        for i, column in zip(others, import_stream(context, table, copy=True).columns, strict=True):
            columns[i] = (
                column if is_category(dtypes[i]) else normalized(column)
            )  # pandas' are clean.
    return [columns[i] for i in range(len(dtypes))]


def from_arrow(source: Any) -> Any:
    """A frame from a table or record batch, or a series from an array, of any Arrow library.

    Memory that is on the context's device already is shared.
    """
    context = get_context()
    if isinstance(source, pa.Array | pa.ChunkedArray):
        imported: Any = upload(context, source)
    elif isinstance(source, pa.Table):
        imported = import_stream(context, source)
    else:
        imported = core.import_any(context, source)
    if isinstance(imported, core.Column):
        table = alone(normalized(imported))
        name = getattr(source, "name", None) or None
        return cl.Series._make(table, numbered(table.rows), Labels((name,)))
    names, table = imported.names, normalized_table(imported)
    schema = pa.schema(imported)
    described = schema.pandas_metadata
    if described is None:
        return cl.DataFrame._make(table, numbered(table.rows), Labels(names))
    return _with_pandas_labels(table, names, schema, described)


def _with_pandas_labels(
    table: Table, names: list[str], schema: Any, described: Any
) -> cl.DataFrame:
    stored = described["index_columns"]
    levels = [names.index(name) for name in stored if name in names]
    data = [i for i in range(len(names)) if i not in levels]
    label_kinds = [(each["name"], each["pandas_type"]) for each in described["column_indexes"]]
    if label_kinds == [(None, "unicode")] and not levels:
        axis, labels = numbered(table.rows), Labels(names)
    else:
        # pyarrow restores the labels. Plain types keep it from converting anything else.
        blank = pa.schema([(name, pa.null()) for name in names], schema.metadata)
        model = blank.empty_table().to_pandas(types_mapper=pd.ArrowDtype)
        axis = RowAxis(tuple(model.index.names)) if levels else numbered(table.rows)
        labels = Labels.infer(model.columns)
    if len(stored) == 1 and isinstance(stored[0], dict):
        numbers = range(stored[0]["start"], stored[0]["stop"], stored[0]["step"])
        if len(numbers) == table.rows:
            axis = RowAxis((stored[0]["name"],), numbers)
    return cl.DataFrame._make(core.table_select(table.context, table, levels + data), axis, labels)


def arrow_layout(
    frame: cl.DataFrame, preserve_index: bool | None, with_dtypes: bool = False
) -> tuple[Table, Any]:
    """The columns in Arrow's order, with the index last, and their pyarrow schema.

    The schema has pandas' metadata only where that adds something: an index, labels other than
    text or, `with_dtypes`, a nullable dtype.
    """
    if preserve_index is False:
        frame = frame._without_index()
    elif preserve_index:
        frame = frame._reindexed(frame._indexed_table())
    axis, labels, table = frame._axis, frame._labels, frame._table
    if axis.width:
        order = [*range(axis.width, table.column_count), *range(axis.width)]
        table = core.table_select(table.context, table, order)
    schema = pa.schema(table)
    metadata = {key: value for key, value in (schema.metadata or {}).items() if key != b"pandas"}
    nullable = with_dtypes and any(map(_has_nullable_dtype, table.columns))
    plain_labels = labels.names == (None,) and all(type(label) is str for label in labels.values)
    if plain_labels and axis.names == (None,) and axis.range == range(len(frame)) and not nullable:
        names = list(labels.values)
    else:
        names, described = _pandas_metadata(frame, table)
        metadata[b"pandas"] = json.dumps(described).encode()
    fields = [field.with_name(name) for field, name in zip(schema, names, strict=True)]
    return table, pa.schema(fields, metadata or None)


def _has_nullable_dtype(column: core.Column) -> bool:
    return column.null_count > 0 and column.kind in NUMPY_KINDS and column.kind not in FLOATS


def _pandas_metadata(frame: cl.DataFrame, table: Table) -> tuple[list[str], Any]:
    axis = frame._axis
    model = pa.Schema.from_pandas(frame.head(0).to_pandas(), preserve_index=axis.width > 0 or None)
    described = model.pandas_metadata
    if axis.range is not None:
        described["index_columns"][0].update(
            start=axis.range.start, stop=axis.range.stop, step=axis.range.step
        )
    for entry, column in zip(described["columns"], table.columns, strict=True):
        if _has_nullable_dtype(column):  # Without its rows, the model cannot tell.
            entry["numpy_type"] = dtype_of(column).name
        elif entry["numpy_type"].endswith("[pyarrow]"):  # pandas cannot parse most of these names.
            entry["numpy_type"] = "object"
    return model.names, described


def to_arrow(frame: cl.DataFrame, preserve_index: bool | None) -> Any:
    table, schema = arrow_layout(frame, preserve_index)
    host = table.to_arrow()
    return pa.Table.from_arrays(host.columns, schema=schema) if schema.names else host
