"""Columns as NumPy and pandas arrays, which are writable and so share no memory with them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from colonnade import _core as core
from colonnade._columns import alone
from colonnade._core import Column, Scalar, Table, Type
from colonnade._dtypes import (
    FLOATS,
    INTEGERS,
    NUMPY_KINDS,
    REALS,
    TIMES,
    common_number,
    pandas_dtype,
)
from colonnade._intervals import intervals_to_pandas, is_interval
from colonnade._lazy import np, pa, pd
from colonnade._unsupported import UNSET

_NOT_A_TIME = -(2**63)


def numpy_dtype(of: Type, has_nulls: bool) -> Any:
    """None unless NumPy can hold such a column."""
    kind = of.kind
    if kind in FLOATS or (kind in NUMPY_KINDS and not has_nulls):
        return np.dtype(kind)
    if kind in TIMES and not of.zone:
        return np.dtype(f"{'M' if kind == 'timestamp' else 'm'}8[{of.unit}]")
    return None


@lru_cache(maxsize=64)
def missing_in(dtype: Any) -> Scalar:
    """What stands for a missing value, in the type that the array's bytes have."""
    if dtype.kind in "mM":
        return Scalar(_NOT_A_TIME, Type(pa.from_numpy_dtype(dtype)))
    kind = "uint8" if dtype.kind == "b" else dtype.name
    return Scalar(np.nan if kind in FLOATS else None, kind)


def block(table: Table, dtype: Any) -> Any:
    """The columns, cast to a dtype, as the rows of a NumPy array."""
    out = np.empty((table.column_count, table.rows), dtype)
    core.table_to_host(table.context, table, missing_in(out.dtype), core.address_of(out))
    return out


def _from_arrow(array: Any) -> Any:
    """Takes a chunked array."""
    of = array.type
    if pa.types.is_dictionary(of):
        whole = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
        categories = pd.Index(_from_arrow(pa.chunked_array([whole.dictionary])), copy=False)
        codes = whole.indices
        if not pa.types.is_signed_integer(codes.type):
            codes = codes.cast(pa.int64())
        codes = np.array(codes.fill_null(-1) if codes.null_count else codes)
        return pd.Categorical.from_codes(
            codes, dtype=pd.CategoricalDtype(categories, of.ordered), validate=False
        )
    if is_interval(of):
        return intervals_to_pandas(array)
    dtype = pandas_dtype(of, array.null_count > 0)
    if isinstance(dtype, np.dtype):
        return np.require(array.to_numpy(), dtype, "W")
    result = dtype.__from_arrow__(array)
    return result if isinstance(result, pd.arrays.ArrowExtensionArray) else result.copy()


def blocks(table: Table) -> Iterator[tuple[Any, list[int]]]:
    """Each NumPy block or pandas array, with the positions of its columns."""
    context = table.context
    others: list[int] = []
    alike: dict[Any, list[int]] = {}
    for positions in core.alike_columns(table, by_nulls=True):
        model = table.column(positions[0])
        dtype = numpy_dtype(model.type, model.null_count > 0)
        (others if dtype is None else alike.setdefault(dtype, [])).extend(positions)
    for dtype, positions in alike.items():
        positions.sort()
        whole = len(positions) == table.column_count
        part = table if whole else core.table_select(context, table, positions)
        yield block(part, dtype), positions
    if others:
        arrays = core.table_select(context, table, others).to_arrow().columns
        for position, array in zip(others, arrays, strict=True):
            values = _from_arrow(array)
            yield values[None] if isinstance(values, np.ndarray) else values, [position]


def download(table: Table) -> list[Any]:
    """A NumPy or pandas array for each column."""
    arrays: list[Any] = [None] * table.column_count
    for values, positions in blocks(table):
        for position, array in zip(
            positions, values if values.ndim == 2 else [values], strict=True
        ):
            arrays[position] = array
    return arrays


def download_column(column: Column) -> Any:
    dtype = numpy_dtype(column.type, column.null_count > 0)
    if dtype is None:
        return _from_arrow(alone(column).to_arrow().column(0))
    out = np.empty(len(column), dtype)
    core.table_to_host(column.context, alone(column), missing_in(dtype), core.address_of(out))
    return out


def as_array(values: Any, dtype: Any, na_value: Any) -> Any:
    """`to_numpy` of one array or block. Integers with missing values become floats."""
    if isinstance(values, np.ndarray) and na_value is UNSET:
        return np.asarray(values, dtype)
    options = {} if na_value is UNSET else {"na_value": na_value}
    return pd.Series(values.ravel(), copy=False).to_numpy(dtype, **options).reshape(values.shape)


def _common_number(table: Table) -> str | None:
    """None unless every column holds numbers. Integers with missing values become floats."""
    kinds = set()
    for group in core.alike_columns(table, by_nulls=True):
        model = table.column(group[0])
        if model.kind not in REALS:
            return None
        kinds.add("float64" if model.null_count and model.kind in INTEGERS else model.kind)
    return common_number(frozenset(kinds)) if kinds else None


def as_matrix(table: Table, dtype: Any, na_value: Any) -> Any:
    number = _common_number(table) if dtype is None else None
    if number:
        rows = block(table, number)
        return (rows if na_value is UNSET else as_array(rows, None, na_value)).T
    parts = list(blocks(table))
    if len(parts) == 1:
        return np.atleast_2d(as_array(parts[0][0], dtype, na_value)).T
    if dtype is None and parts:
        each = [values.dtype for values, _ in parts]
        times = {of.kind if isinstance(of, np.dtype) else "O" for of in each} in ({"M"}, {"m"})
        dtype = np.result_type(*each) if times else object
    is_text = np.dtype(dtype).kind in "SU"  # Its width depends on all the cells.
    out = np.empty((table.column_count, table.rows), object if is_text else dtype)
    for values, positions in parts:
        if out.dtype == object and values.dtype.kind in "mM":  # NumPy would not give Timestamps.
            values = pd.array(values.ravel()).astype(object).reshape(values.shape)
        plain = isinstance(values, np.ndarray) or values.dtype.kind in "iu"
        out[positions] = as_array(values, None if plain else out.dtype, na_value)
    return np.asarray(out, dtype).T
