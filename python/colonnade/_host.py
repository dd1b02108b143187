"""Moving values between host objects and columns."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache
from typing import Any

from colonnade import _core as core
from colonnade._categories import codes_of, normalized
from colonnade._columns import take
from colonnade._core import Column, Context, Expression, Scalar, Table
from colonnade._download import download as download
from colonnade._download import download_column, missing_in
from colonnade._dtypes import FLOATS, NESTED, NUMPY_KINDS, TIMES, pandas_dtype
from colonnade._intervals import intervals_to_arrow, without_interval_extension
from colonnade._lazy import np, pa, pd
from colonnade._unsupported import unsupported

_SHORT_ROWS = 1 << 16  # Up to here, joining chunks on the host costs less than a launch for each.
_UNITS = [(unit, 1) for unit in ("s", "ms", "us", "ns")]
_PLAIN = (bool, int, float, str, bytes, type(None))


def is_scalar(value: Any) -> bool:
    return (
        isinstance(value, _PLAIN)
        or not isinstance(value, Iterable)
        or getattr(value, "ndim", 1) == 0
    )


def is_missing(value: Any) -> bool:
    if isinstance(value, _PLAIN):
        return value is None or value != value
    return not value.is_valid if isinstance(value, pa.Scalar) else pd.isna(value) is True


def to_arrow_array(values: Any, of: Any = None) -> Any:
    """A pyarrow array, which may share memory with `values`."""
    if isinstance(values, set | frozenset):
        raise TypeError("Set type is unordered")
    if isinstance(values, Mapping):
        raise unsupported("a dict as a column's values")
    if getattr(values, "ndim", 1) != 1:
        raise ValueError(f"Data must be 1-dimensional, got shape {values.shape}")
    if not hasattr(values, "dtype"):
        values = list(values)
    try:
        if of is None and (isinstance(values, list) or values.dtype == object):
            values = _of_one_kind(values)
        if isinstance(values, pd.arrays.IntervalArray):
            return intervals_to_arrow(values)
        if isinstance(values, list):
            array = _list_to_arrow(values, of)
        else:
            if values.dtype.kind == "U":
                values = values.astype(object)  # pyarrow would cut the text at a NUL.
            elif values.dtype.kind in "mM":
                values = pd.Series(values, copy=False)  # pandas has no unit above seconds.
            array = pa.array(values, type=of, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
        if of is not None:
            raise
        raise unsupported(f"a column of Python objects without one Arrow type ({error})") from None
    array = without_interval_extension(array)
    stored = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
    if isinstance(stored, pa.BaseExtensionType):
        raise unsupported(f"the type {stored}")
    return array


def _of_one_kind(values: Any) -> Any:
    """Refuses the Python objects that pyarrow would change to give them one type."""
    types = set(map(type, values))

    def has(*kinds: type) -> bool:
        return any(issubclass(each, kinds) for each in types)

    if has(pd.Interval):
        return pd.arrays.IntervalArray(values)
    if has(date, timedelta, np.datetime64, np.timedelta64):
        times = pd.Series(list(values))  # pyarrow alone would drop nanoseconds.
        if times.dtype.kind in "mM":
            return times
        types.discard(type(pd.NaT))
        if has(datetime, timedelta):
            raise pa.ArrowInvalid("times are mixed with other values, or their zones differ")
    if has(time) and any(getattr(value, "tzinfo", None) for value in values):
        raise pa.ArrowInvalid("a time of day has a zone")
    if has(str) and has(bytes):
        raise pa.ArrowInvalid("text is mixed with bytes")
    if has(bool) and has(float) and any(type(v) is not bool and not is_missing(v) for v in values):
        raise pa.ArrowInvalid("booleans are mixed with numbers")
    return values


def _list_to_arrow(values: list[Any], of: Any) -> Any:
    try:
        return pa.array(values, type=of)
    except OverflowError:
        return pa.array(values, type=of or pa.uint64())
    except (ValueError, TypeError):  # NaN, NaT or NA, perhaps, among other values.
        return pa.array(values, type=of, from_pandas=True)


def import_stream(context: Context, source: Any, copy: bool = False) -> Table:
    if isinstance(source, pa.Table) and source.num_columns and not source.num_rows:
        # pyarrow streams no batch for this, which would lose its dictionaries.
        arrays = [each.chunk(0) if each.num_chunks else each.combine_chunks() for each in source]
        return core.table_import(context, pa.record_batch(arrays, schema=source.schema))
    return core.table_import_stream(context, source, copy=copy)


def is_flat_dtype(dtype: Any) -> bool:
    """Whether this is a NumPy dtype whose bytes can be copied as they are."""
    if not isinstance(dtype, np.dtype) or not dtype.isnative:
        return False
    return dtype.char in "?bhilqBHILQfd" or (
        dtype.kind in "mM" and np.datetime_data(dtype) in _UNITS
    )


def is_flat_array(values: Any) -> bool:
    return type(values) is np.ndarray and is_flat_dtype(values.dtype)


def upload_flat(context: Context, values: Any) -> Column:
    """Takes a flat array, of one dimension. NaN and NaT become null."""
    if values.dtype.kind != "b":
        return upload_matrix(context, values[:, None]).column(0)
    bits = np.packbits(values, bitorder="little")
    return core.column_from_host(context, "bool", len(values), core.address_of(bits))


def upload_matrix(context: Context, values: Any) -> Table:
    """The same for two dimensions."""
    flags, (rows, count) = values.flags, values.shape
    if not flags.aligned or not (flags.c_contiguous or flags.f_contiguous):
        return upload_matrix(context, values.copy("K"))
    address = core.address_of(values if flags.c_contiguous else values.T)
    table = core.table_from_host(
        context, missing_in(values.dtype), rows, count, address, by_row=not flags.f_contiguous
    )
    return cast_all(table, "bool") if values.dtype.kind == "b" else table


def cast_all(table: Table, kind: str) -> Table:
    every = [*range(table.column_count)]
    return core.evaluate_each(table.context, (table,), ((every, _cast_to(kind)),))


@cache
def _cast_to(kind: str) -> Expression:
    return Expression("cast", Expression("column"), type=kind)


def upload(context: Context, values: Any, of: Any = None) -> Column:
    """A column from a list, a range, or a NumPy, pandas or Arrow array."""
    if isinstance(values, range):
        return core.sequence(context, values.start, values.step, len(values))
    if hasattr(values, "__cuda_array_interface__"):
        from colonnade._tensors import copied_column

        return copied_column(context, values)
    if of is None and type(values) is list and set(map(type, values)) == {int}:
        with suppress(OverflowError):
            return upload_flat(context, np.array(values, "int64"))
    dtype = getattr(values, "dtype", None)
    if of is None and isinstance(dtype, np.dtype):
        plain = values.values if isinstance(values, pd.Series | pd.Index) else values
        if is_flat_array(plain) and plain.ndim == 1:
            return upload_flat(context, plain)
    # Arrow data is immutable, but the owner of anything else can still write to it.
    copy = not isinstance(values, pa.Array | pa.ChunkedArray)
    array = to_arrow_array(values, of) if copy else values
    if copy and isinstance(array, pa.ChunkedArray) and 0 < len(array) <= _SHORT_ROWS:
        array = array.combine_chunks()
    if isinstance(array, pa.ChunkedArray):
        column = import_stream(context, pa.table([array], [""]), copy).column(0)
    else:
        column = core.column_import(context, array, copy=copy)
    return column if isinstance(dtype, pd.CategoricalDtype) else normalized(column)


def repeated(context: Context, value: Any, rows: int) -> Column:
    if type(value) is int and value >= 2**63:
        value = Scalar(value, "uint64")
    elif not isinstance(value, (*_PLAIN, Scalar)) and not isinstance(value, pa.Scalar):
        of = pa.timestamp("ns") if value is pd.NaT else None
        value = to_arrow_array([value[()] if isinstance(value, np.ndarray) else value], of)[0]
        if isinstance(value, pa.StructScalar):  # An interval, which no C scalar can hold.
            first = core.column_from_scalar(context, 0, rows)
            return take(upload(context, pa.repeat(value, 1)), first)
    return core.column_from_scalar(context, value, rows)


def dtype_of(column: Column) -> Any:
    if column.kind == "dictionary":
        categories = pd.Index(download_column(column.child(0)), copy=False)
        return pd.CategoricalDtype(categories, column.type.ordered)
    if column.kind in NUMPY_KINDS and not column.null_count:
        return np.dtype(column.kind)
    return _plain_dtype(column.type, column.null_count > 0)


@lru_cache(maxsize=256)
def _plain_dtype(of: core.Type, has_nulls: bool) -> Any:
    return pandas_dtype(of.to_arrow(), has_nulls)


def dtypes_of(table: Table) -> Any:
    """A NumPy array with each column's dtype, which is kept and must not be changed."""
    if table.dtypes is None:
        dtypes = np.empty(table.column_count, object)
        for group in like_dtypes(table):
            dtypes[group] = dtype_of(table.column(group[0]))
        table.dtypes = dtypes
    return table.dtypes


def like_dtypes(table: Table) -> list[list[int]]:
    """The positions of columns, in groups that are sure to share a dtype."""
    groups: list[list[int]] = []
    for group in core.alike_columns(table, by_nulls=True):
        apart = table.column(group[0]).kind in ("dictionary", "null")
        groups += [[i] for i in group] if apart else [group]
    return groups


def to_python(scalar: Scalar) -> Any:
    """The object that pandas gives for a reduction's result."""
    of = scalar.type
    kind = of.kind
    if scalar.value is None:
        return pd.NaT if kind in TIMES else np.nan
    if kind in NUMPY_KINDS:
        return getattr(np, kind)(scalar.value)
    if kind == "string":
        return scalar.value.decode()
    if kind == "duration":
        return pd.Timedelta(np.array(scalar.value, f"m8[{of.unit}]")[()])
    if kind == "timestamp":
        moment = pd.Timestamp(np.array(scalar.value, f"M8[{of.unit}]")[()])
        return moment.tz_localize("UTC").tz_convert(of.zone) if of.zone else moment
    return scalar.as_py()


def cell(column: Column, row: int) -> Any:
    kind = column.kind
    if kind in NUMPY_KINDS:
        value = core.column_get(column.context, column, row).value
        if value is not None:
            return getattr(np, kind)(value)
    if kind == "dictionary":
        code = core.column_get(column.context, codes_of(column), row).value
        return np.nan if code is None else cell(column.child(0), code)
    if kind in NESTED or kind == "null":
        one = core.column_slice(column.context, column, row, row + 1)
        return download_column(one)[0]
    scalar = core.column_get(column.context, column, row)
    if scalar.value is None and column.kind not in FLOATS | TIMES | {"string"}:
        return pd.NA
    return to_python(scalar)
