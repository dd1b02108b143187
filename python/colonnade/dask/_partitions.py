"""What Dask does to one partition: describe, measure, send, join end to end, hash and split."""

from __future__ import annotations

import copyreg
import itertools
from collections.abc import Callable
from datetime import date, time
from decimal import Decimal
from typing import Any

import pandas as pd
import pyarrow as pa
from dask.dataframe import backends, dispatch
from dask.hashing import hash_buffer_hex
from dask.sizeof import sizeof
from dask.tokenize import normalize_token

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._columns import table_of
from colonnade._core import Column, Type
from colonnade._labels import Labels, RowAxis, numbered
from colonnade._unsupported import unsupported

KINDS = (cl.DataFrame, cl.Series, cl.Index)
_LARGE_BYTES = 1 << 20  # Such a frame sends its buffers as they are, and not copied into one.


def _detached(data: Base) -> Base:
    """A copy. A view keeps all of its source alive, so Dask would free nothing by spilling it."""
    table = data._table
    if table.column_count:
        table = core.concatenate(
            table.context, [table, *core.slice(table.context, table, [(0, 0)])]
        )
    return data._make(table, data._axis, data._labels)


def from_pandas(data: Any) -> Any:
    return cl.from_pandas(data) if isinstance(data, pd.DataFrame | pd.Series | pd.Index) else data


# Metadata: objects with the right types and no rows, or two made-up ones.


@dispatch.make_meta_dispatch.register(KINDS)
def _without_rows(data: Base, index: Any = None) -> Base:
    return _detached(data._slice_rows(slice(0)))


@dispatch.make_meta_obj.register(KINDS)
def _described(description: Any, index: Any = None) -> Any:
    index = index[:0].to_pandas() if isinstance(index, cl.Index) else index
    return from_pandas(backends.make_meta_object(description, index))


def _made_up(of: Any, number: int) -> Any:
    types = pa.types
    if types.is_dictionary(of):
        return _made_up(of.value_type, number)
    if types.is_struct(of):
        return {field.name: _made_up(field.type, number) for field in of}
    if types.is_map(of):
        return [(_made_up(of.key_type, number), _made_up(of.item_type, number))]
    if types.is_nested(of):
        return [_made_up(of.value_type, number)] * getattr(of, "list_size", 1)
    kind = Type(of).kind.rstrip("0123456789")
    if kind == "decimal":
        return Decimal(number).scaleb(-of.scale)
    text, day = str(number), date(1970, 1, number)
    others = {"null": None, "bool": True, "date": day, "time": time(number), "string": text}
    return (others | {"binary": text.encode()}).get(kind, number)


def _two_rows(column: Column) -> Column:
    context = column.context
    if column.kind == "dictionary":
        of, keys = column.type.to_arrow(), column.child(0)
        codes = core.column_import(context, pa.array([0 if len(keys) else None] * 2, of.index_type))
        return core.dictionary_create(context, codes, keys, ordered=of.ordered)
    of = column.type.to_arrow()
    return core.column_import(context, pa.array([_made_up(of, 1), _made_up(of, 2)], of))


@dispatch.meta_nonempty.register(KINDS)
def _with_two_rows(data: Base) -> Base:
    table, axis = data._table, data._axis
    columns = [_two_rows(column) for column in table.columns]
    axis = RowAxis(axis.names, None if axis.width else range(2))
    return data._make(table_of(table.context, columns, 2), axis, data._labels)


# Measuring and sending


@sizeof.register(KINDS)
def _size(data: Base) -> int:
    return sum(core.column_bytes(data._table))


@normalize_token.register(KINDS)
def _token(data: Base) -> Any:
    contents = core.pack(data._table.context, data._table).to_arrow().to_numpy()
    axis, labels = data._axis, data._labels
    described = repr((axis.names, axis.range, labels.names, labels.values))
    return type(data).__name__, described, hash_buffer_hex(contents)


def _imported(cls: type[Base], table: Any, axis: RowAxis, labels: Labels) -> Base:
    return cls._make(core.table_import_stream(cl.get_context(), table), axis, labels)


def _received(restore: Callable[..., Base], *parts: Any) -> Base:
    """On the CPU, a restored frame would be a view of a whole message or spill file."""
    data = restore(*parts)
    return _detached(data) if data._table.context.device == "cpu" else data


def _sent(data: Base) -> tuple[Any, ...]:
    """Names a function of this module, so that whoever receives a frame registers the back end."""
    size = _size(data)
    if size > _LARGE_BYTES:
        exported = data._table.to_arrow()
        if exported.get_total_buffer_size() < size * 1.1:  # A view would take its source along.
            return _received, (_imported, type(data), exported, data._axis, data._labels)
    restore, parts = data.__reduce__()
    return _received, (restore, *parts)


for kind in KINDS:
    copyreg.pickle(kind, _sent)


@dispatch.to_pandas_dispatch.register(KINDS)
def _to_pandas(data: Any) -> Any:
    return data.to_pandas()


@dispatch.tolist_dispatch.register(KINDS)
def _to_list(data: Any) -> Any:
    return data.tolist()


@dispatch.to_pyarrow_table_dispatch.register(cl.DataFrame)
def _to_arrow(frame: cl.DataFrame, preserve_index: bool | None = None) -> Any:
    return frame.to_arrow(preserve_index=preserve_index)


@dispatch.pyarrow_schema_dispatch.register(cl.DataFrame)
def _schema(frame: cl.DataFrame, preserve_index: bool | None = None) -> Any:
    return _to_arrow(frame.head(0), preserve_index).schema


@dispatch.from_pyarrow_table_dispatch.register(cl.DataFrame)
def _from_arrow(meta: cl.DataFrame, table: Any, self_destruct: bool = False) -> Any:
    return cl.from_arrow(table)


@dispatch.partd_encode_dispatch.register(cl.DataFrame)
def _refuse_disk(frame: cl.DataFrame) -> None:
    raise unsupported("shuffle_method='disk' (use 'tasks' or 'p2p')")


@backends.percentile_lookup.register(cl.Series)
def _percentiles(series: cl.Series, percents: Any, method: str = "linear") -> tuple[Any, int]:
    if not len(series):
        return None, 0
    return series.quantile([p / 100 for p in percents], method).to_numpy(), len(series)


# Categories


dispatch.is_categorical_dtype_dispatch.register(KINDS, backends.is_categorical_dtype_pandas)
dispatch.categorical_dtype_dispatch.register(KINDS, backends.categorical_dtype_pandas)


@dispatch.union_categoricals_dispatch.register(KINDS)
def _united(parts: list[Any], sort_categories: bool = False, ignore_order: bool = False) -> Any:
    if sort_categories or ignore_order:
        raise unsupported(f"union_categoricals({sort_categories=}, {ignore_order=})")
    return concatenated([cl.Series(part) for part in parts], ignore_index=True)


# Joining end to end, and splitting


@dispatch.concat_dispatch.register(KINDS)
def concatenated(
    parts: list[Any],
    axis: int = 0,
    join: str = "outer",
    uniform: bool = False,
    filter_warning: bool = True,
    ignore_index: bool = False,
    ignore_order: bool = False,
    **others: Any,
) -> Any:
    """Unlike pandas' concat, Dask's unites the categories of its parts."""
    parts = [from_pandas(part) for part in parts]
    first = parts[0]
    if isinstance(first, cl.Index):
        return first.append(parts[1:])

    def outline(part: Base) -> Any:
        types = part._table.types[part._axis.width if ignore_index else 0 :]
        return type(part), part._labels.values, ignore_index or part._axis.names, types

    if axis != 0 or others or any(outline(part) != outline(first) for part in parts[1:]):
        return cl.concat(parts, axis=axis, join=join, ignore_index=ignore_index, **others)
    tables = [
        part._without_index()._table if ignore_index else part._indexed_table() for part in parts
    ]
    table = core.concatenate(first._table.context, tables)
    if ignore_index:
        return first._make(table, numbered(table.rows), first._labels)
    return first._reindexed(table)


@dispatch.hash_object_dispatch.register(KINDS)
def _hashed(data: Base, index: bool = True) -> cl.Series:
    whole = index or isinstance(data, cl.Index)
    keys = data._indexed_table() if whole else data._without_index()._table
    return cl.Series._on_index_of(data, [core.hash_rows(keys.context, keys)], Labels((None,)))


def in_order_of(data: Base, numbers: Any, count: int, ignore_index: bool) -> tuple[Base, list[int]]:
    """The rows by their numbers, which are below `count`, and where each number starts."""
    source = data._without_index()._table if ignore_index else data._indexed_table()
    table, starts = core.partition(source.context, source, cl.Series(numbers)._column, int(count))
    if ignore_index:
        return data._make(table, numbered(table.rows), data._labels), starts
    return data._reindexed(table), starts


@dispatch.group_split_dispatch.register(KINDS)
def _split(data: Base, numbers: Any, count: int, ignore_index: bool = False) -> Any:
    whole, starts = in_order_of(data, numbers, count, ignore_index)
    parts = (whole._slice_rows(slice(*ends)) for ends in itertools.pairwise(starts))
    return backends.ShuffleGroupResult(enumerate(map(_detached, parts)))
