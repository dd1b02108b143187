"""Columns as NumPy and pandas arrays, which are writable and so share no memory with them."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

from colonnade import _core as core
from colonnade._columns import alone, worth_stacking
from colonnade._core import Column, Expression, Scalar, Table, Type
from colonnade._dtypes import FLOATS, INTEGERS, NUMPY_KINDS, TIMES, common_number, pandas_dtype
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


def _copy_to(address: int, column: Column) -> None:
    """Fills an array of the column's NumPy dtype."""
    context, kind = column.context, column.kind
    if kind == "bool":
        column = core.cast(context, column, "uint8")
    elif column.null_count:
        missing = Scalar(np.nan if kind in FLOATS else _NOT_A_TIME, column.type)
        column = core.fill_null(context, column, core.column_from_scalar(context, missing, 1))
    core.column_to_host(context, column, address)


def block(table: Table, dtype: Any) -> Any:
    """Columns of one type, as the rows of a NumPy array."""
    out = np.empty((table.column_count, table.rows), dtype)
    copies_are_slow = table.context.device != "cpu" or any(table.null_counts) or dtype.kind == "b"
    if copies_are_slow and worth_stacking(table.column_count, table.rows):
        _copy_to(out.ctypes.data, core.stack_columns(table.context, table))
    else:
        first, step = out.ctypes.data, table.rows * out.itemsize
        for i, column in enumerate(table.columns):
            _copy_to(first + i * step, column)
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
    context, null_counts = table.context, table.null_counts
    others: list[int] = []
    for positions in core.alike_columns(table):
        of = table.column(positions[0]).type
        dtype = numpy_dtype(of, True)
        if dtype is None and of.kind in NUMPY_KINDS:
            dtype = np.dtype(of.kind)
            others += [i for i in positions if null_counts[i]]
            positions = [i for i in positions if not null_counts[i]]
        if dtype is None:
            others += positions
        elif positions:
            whole = len(positions) == len(null_counts)
            yield (
                block(table if whole else core.table_select(context, table, positions), dtype),
                positions,
            )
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
    _copy_to(out.ctypes.data, column)
    return out


def as_array(values: Any, dtype: Any, na_value: Any) -> Any:
    """`to_numpy` of one array or block. Integers with missing values become floats."""
    if isinstance(values, np.ndarray) and na_value is UNSET:
        return np.asarray(values, dtype)
    options = {} if na_value is UNSET else {"na_value": na_value}
    return pd.Series(values.ravel(), copy=False).to_numpy(dtype, **options).reshape(values.shape)


def _as_one_number_type(table: Table) -> Table | None:
    """None unless every column holds numbers. Integers with missing values become floats."""
    kinds, null_counts = table.kinds, table.null_counts
    distinct = set(kinds)
    if not distinct or not distinct <= INTEGERS | FLOATS:
        return None
    if any(compress(null_counts, map(INTEGERS.__contains__, kinds))):
        distinct.add("float64")
    common = common_number(frozenset(distinct))
    if distinct == {common}:
        return table
    to, missing = Type(common), Scalar(np.nan, common) if common in FLOATS else None
    columns: list[Any] = table.columns
    for i, kind in enumerate(kinds):
        if kind != common:
            columns[i] = Expression("cast", columns[i], type=to)
        if null_counts[i]:
            columns[i] = Expression("coalesce", columns[i], missing)
    return core.evaluate(table.context, table, columns)


def as_matrix(table: Table, dtype: Any, na_value: Any) -> Any:
    numbers = _as_one_number_type(table) if dtype is None else None
    parts = list(blocks(numbers or table))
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
