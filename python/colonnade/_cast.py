"""`astype` and `fillna` for one column."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from colonnade import _core as core
from colonnade._categories import codes_of, from_codes, with_categories
from colonnade._columns import all_true, converted, count_valid, decoded, take
from colonnade._compare import category_code, compare, literal
from colonnade._core import Column, Type
from colonnade._dtypes import (
    FLOATS,
    INTEGERS,
    NUMBERS,
    TIMES,
    arrow_type,
    common_type,
    family,
    is_category,
    value_type,
)
from colonnade._host import is_missing, upload
from colonnade._lazy import np, pa, pd
from colonnade._unsupported import unsupported


def caster(dtype: Any) -> Callable[[Column], Column]:
    if is_category(dtype):
        return partial(_to_category, dtype=None if isinstance(dtype, str) else dtype)
    return _plain_caster(dtype)


@lru_cache(maxsize=64, typed=True)
def _plain_caster(dtype: Any) -> Callable[[Column], Column]:
    to = Type(arrow_type(dtype))
    if to.kind == "dictionary":
        raise unsupported(f"astype(dtype={dtype}), in place of 'category',")
    nullable = isinstance(dtype, pa.DataType) or not isinstance(
        pd.api.types.pandas_dtype(dtype), np.dtype
    )
    return partial(_cast, to=to, nullable=nullable)


def _to_category(column: Column, dtype: Any) -> Column:
    context = column.context
    if dtype is not None and dtype.categories is not None:
        categories = upload(context, dtype.categories)
        if value_type(column) != categories.type:
            column = _exactly(decoded(column), categories.type)
        return with_categories(column, categories, bool(dtype.ordered))
    if column.kind != "dictionary":
        column = core.dictionary_encode(context, column, nan_is_null=True)
    if dtype is None:
        return column
    return core.dictionary_create(
        context, codes_of(column), column.child(0), ordered=bool(dtype.ordered)
    )


def _exactly(column: Column, to: Type) -> Column:
    result = _lossless(column, to)
    if result is None:
        raise unsupported(f"astype from {column.kind} to categories of {to.kind}")
    return result


def _lossless(column: Column, to: Type) -> Column | None:
    """The column as another type, if that changes no value."""
    if column.type == to or column.kind == "null":
        return converted(column, to)
    if family(column.type) != family(to) or "bool" in (column.kind, to.kind):
        return None
    try:
        result = converted(column, to)
    except (OverflowError, ValueError):
        return None
    return result if all_true(core.compare(column.context, result, "equal", column)) else None


def _cast(column: Column, to: Type, nullable: bool) -> Column:
    column = decoded(column)
    context, kind = column.context, column.kind
    if column.type == to or kind == "null":
        return converted(column, to)
    if to.kind == "bool" and not nullable and (kind in NUMBERS or kind == "string"):
        return compare(column, "not_equal", literal("" if kind == "string" else 0, column))
    if kind == "bool" and to.kind == "string":
        return take(upload(context, ["False", "True"]), converted(column, Type("int8")))
    if to.kind in INTEGERS and (kind in FLOATS or kind == "string"):
        return _to_integer(column, to, nullable)
    if (kind in TIMES and to.kind == "int64") or (kind in INTEGERS and to.kind in TIMES):
        return converted(column, to)
    if kind == to.kind == "timestamp" and family(column.type) != family(to):
        raise TypeError("Cannot use .astype to convert between naive and zoned timestamps")
    numbers_or_text = {kind, to.kind} <= NUMBERS | {"string"}
    from_date = kind.startswith("date") and family(to) == "timestamp"
    if to.kind == "bool" or not (numbers_or_text or from_date or family(column.type) == family(to)):
        raise unsupported(f"astype from {kind} to {to.kind}")
    try:
        return converted(column, to)
    except TypeError:
        raise unsupported(f"astype from {column.type.to_arrow()} to {to.to_arrow()}") from None


def _to_integer(column: Column, to: Type, nullable: bool) -> Column:
    if not nullable and count_valid(column) < len(column):
        raise ValueError("Cannot convert missing values to integer; use a dtype such as 'Int64'")
    if not nullable or column.kind == "string":
        return converted(column, to)
    result = _lossless(column, to)
    if result is None:
        raise TypeError(f"cannot safely cast non-equivalent {column.kind} to {to.kind}")
    return result


def fill_scalar(column: Column, value: Any) -> Column:
    if is_missing(value) or not (column.null_count or column.kind in FLOATS):
        return column
    if column.kind != "dictionary":
        return fill_column(column, literal(value, column))
    codes = codes_of(column)
    return from_codes(fill_column(codes, category_code(column, value)), column)


def fill_column(column: Column, fill: Column) -> Column:
    """`fill` has the rows of `column`, or one row."""
    if "dictionary" in (column.kind, fill.kind):
        raise unsupported("fillna(value=Series) with categoricals")
    fitted = _lossless(fill, column.type)
    if fitted is None:
        if count_valid(column) == len(column):
            return column
        to = common_type([column.type, fill.type], "fillna")
        column, fitted = converted(column, to), converted(fill, to)
    return core.fill_null(column.context, column, fitted, nan_is_null=True)
