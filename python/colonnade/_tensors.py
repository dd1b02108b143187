"""Numbers shared with array libraries, through DLPack and the CUDA array interface."""

from __future__ import annotations

from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._columns import all_converted, chain, table_of, take
from colonnade._context import get_context
from colonnade._core import Column, Context, Expression, Tensor
from colonnade._dtypes import FLOATS, NUMPY_KINDS
from colonnade._labels import Labels, numbered
from colonnade._lazy import np
from colonnade._stacking import copy_of, cut_evenly

_HOST = (1, 0)
_CUDA, _CUDA_MANAGED = 2, 13


def device_of(context: Context) -> tuple[int, int]:
    return _HOST if context.device == "cpu" else (_CUDA, int(context.device.partition(":")[2]))


def _dense_kind(columns: list[Column]) -> str:
    for column in columns:
        if column.kind not in NUMPY_KINDS:
            raise BufferError(f"an array can hold numbers and booleans, but not {column.kind}")
        if column.null_count and column.kind not in FLOATS:
            raise BufferError(
                f"an array of {column.kind} cannot hold missing values; use fillna or astype(float)"
            )
    return np.result_type(*{column.kind for column in columns} or {"float64"}).name


def _dense(columns: list[Column], kind: str) -> Column:
    """The values end to end, with a byte for a boolean and NaN for a null."""
    stored = core.Type("uint8" if kind == "bool" else kind)
    column = chain(all_converted(columns, [stored] * len(columns)))
    if not column.null_count:
        return column
    filled = Expression("coalesce", column, core.Scalar(float("nan"), stored))
    return core.evaluate_column(column.context, table_of(column.context, [column], 0), filled)


def _address(column: Column) -> int:
    buffers = column.buffers
    return buffers.values + buffers.offset * np.dtype(column.kind).itemsize


def to_dlpack(
    source: Base, max_version: tuple[int, int] | None, device: Any, copy: bool | None
) -> object:
    """A series has one dimension. A frame has two, in column-major order."""
    context, columns, rows = source._table.context, source._data(), len(source)
    kind, own_device = _dense_kind(columns), device_of(context)
    device = own_device if device is None else tuple(map(int, device))
    if device not in (own_device, _HOST):
        raise BufferError(f"data on {context.device} cannot be exported to the device {device}")
    column = _dense(columns or [core.column_from_scalar(context, 0.0, 0)], kind)
    shared = bool(columns) and column is columns[0] and device == own_device
    if copy is False and not shared:
        raise BufferError("only one column of numbers, without nulls, is exported with no copy")
    if device != own_device:
        owner: Any = np.empty(len(column), column.kind)
        core.column_to_host(context, column, owner.ctypes.data)
        address = owner.ctypes.data
    else:
        if copy and shared:
            column, shared = copy_of(column), False
        owner, address = core.Loan(column), _address(column)
    shape = (rows, len(columns))[: source.ndim]
    tensor = Tensor(address, kind, shape, (1, rows)[: source.ndim], device, owner)
    versioned = max_version is not None and max_version[0] >= 1
    return core.tensor_to_dlpack(tensor, versioned=versioned, copied=not shared)


def cuda_array_interface(column: Column, loans: dict[int, core.Loan]) -> dict[str, Any]:
    """`loans` keeps the memory alive. AttributeError tells a library to try another way."""
    if column.context.device == "cpu":
        raise AttributeError("a series on the CPU has no __cuda_array_interface__")
    try:
        kind = _dense_kind([column])
    except BufferError as error:
        raise AttributeError(f"there is no __cuda_array_interface__: {error}") from None
    key = hash((column.buffers, len(column), kind))
    if key not in loans:
        loans[key] = core.Loan(_dense([column], kind))
        loans[~key] = core.Loan(column)  # So that no other column comes to have these buffers.
    return {
        "version": 3,
        "shape": (len(column),),
        "typestr": np.dtype(kind).str,
        # PyTorch refuses memory that is marked read-only.
        "data": (_address(loans[key].column) if len(column) else 0, False),
        "strides": None,
        "stream": None,
    }


def from_dlpack(source: Any, *, copy: bool | None = None) -> Any:
    """A series from an array of one dimension, or a frame from one of two.

    Columns that lie in one piece on the context's device share the array's memory, unless `copy`
    is set. Nothing may write to that memory afterwards.
    """
    context = get_context()
    if not hasattr(source, "__dlpack__"):
        raise TypeError(f"expected an array with __dlpack__, not {type(source).__name__}")
    on_gpu = source.__dlpack_device__()[0] in (_CUDA, _CUDA_MANAGED)
    reader = _reader(context, source.__dlpack_device__()[1]) if on_gpu else None
    stream = {"stream": reader.stream or 1} if reader else {}
    try:
        capsule = source.__dlpack__(max_version=(1, 0), **stream)
    except TypeError:  # How the specification says to find a producer from before 1.0.
        capsule = source.__dlpack__(**stream)
    if reader:
        reader.synchronize()
    return _from_tensor(context, core.tensor_from_dlpack(capsule), copy)


def from_cuda_array(source: Any, *, copy: bool | None = None) -> Any:
    """As `from_dlpack`, for an array with `__cuda_array_interface__`."""
    context = get_context()
    return _from_tensor(context, _described(context, source), copy)


def copied_column(context: Context, source: Any) -> Column:
    """A column from an array with `__cuda_array_interface__`, whose owner may still write to it."""
    tensor = _described(context, source)
    if len(tensor.shape) != 1:
        raise ValueError(f"Data must be 1-dimensional, got shape {tensor.shape}")
    return _columns(context, tensor, copy=True)[0]


def _reader(context: Context, ordinal: int) -> Context:
    """A context whose stream can wait for work on that GPU."""
    return context if device_of(context) == (_CUDA, ordinal) else Context(f"cuda:{ordinal}")


def _described(context: Context, source: Any) -> Tensor:
    interface = source.__cuda_array_interface__
    dtype, strides = np.dtype(interface["typestr"]), interface.get("strides")
    if interface.get("mask") is not None:
        raise BufferError("an array with a mask is not supported")
    if not dtype.isnative or any(step % dtype.itemsize for step in strides or ()):
        raise BufferError("an array must have the host's byte order, and strides of whole values")
    ordinal = core.device_of_memory(interface["data"][0])
    if ordinal < 0 and 0 not in interface["shape"]:
        raise BufferError("the array is not in the memory of a GPU that Colonnade can use")
    reader = context if ordinal < 0 else _reader(context, ordinal)
    # From version 3, a producer names its stream or has finished. Older ones may use any stream.
    if interface["version"] < 3:
        core.context_follow_device(reader)
    elif interface.get("stream") is not None:
        core.context_follow_stream(reader, interface["stream"])
    reader.synchronize()
    steps = None if strides is None else tuple(step // dtype.itemsize for step in strides)
    shape = tuple(interface["shape"])
    return Tensor(interface["data"][0], dtype.name, shape, steps, device_of(reader), source)


def _from_tensor(context: Context, tensor: Tensor, copy: bool | None) -> Any:
    columns, rows = _columns(context, tensor, copy), tensor.shape[0]
    table = table_of(context, columns, rows)
    if len(tensor.shape) == 1:
        return cl.Series._make(table, numbered(rows), Labels((None,)))
    return cl.DataFrame._make(table, numbered(rows), Labels(range(len(columns))))


def _columns(context: Context, tensor: Tensor, copy: bool | None) -> list[Column]:
    """Imports all the memory that the array spans as one column, then picks each column from it."""
    if len(tensor.shape) not in (1, 2):
        raise ValueError(f"an array must have one or two dimensions, not the shape {tensor.shape}")
    if tensor.kind not in NUMPY_KINDS:
        raise BufferError(f"an array of {tensor.kind} is not supported")
    rows, count = (*tensor.shape, 1)[:2]
    row_step, column_step = (*(tensor.strides or (count, 1)), 0)[:2]
    reaches = [(rows - 1) * row_step, (count - 1) * column_step] if rows and count else []
    lowest = sum(min(reach, 0) for reach in reaches)
    in_one_piece = row_step == 1 or rows <= 1
    as_it_is = in_one_piece and tensor.kind != "bool"
    if copy is False and not (as_it_is and tensor.device == device_of(context)):
        raise BufferError("this array's columns need a copy, for their layout, type or device")
    stored = "uint8" if tensor.kind == "bool" else tensor.kind
    span = core.column_from_memory(
        context,
        stored,
        tensor.address + lowest * np.dtype(stored).itemsize,
        sum(map(abs, reaches)) + bool(reaches),
        tensor.device,
        tensor.owner,
        copy=bool(copy) and as_it_is,
    )
    if tensor.kind == "bool":
        span = core.cast(context, span, "bool")
    if not in_one_piece:
        order = core.grid_sequence(context, count, rows, column_step, row_step, -lowest)
        return cut_evenly(take(span, order), count)
    starts = [i * column_step - lowest if rows else 0 for i in range(count)]
    parts = core.slice(context, table_of(context, [span], 0), [(at, at + rows) for at in starts])
    return [part.column(0) for part in parts]
