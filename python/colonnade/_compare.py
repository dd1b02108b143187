"""Comparisons, logic and `isin`, with pandas' rules for mixed types and missing values."""

from collections.abc import Iterable
from typing import Any

from colonnade import _core as core
from colonnade._categories import codes_of, positions_in, same_categories
from colonnade._columns import converted, count_valid, decoded
from colonnade._core import Column, Context, Scalar, Type
from colonnade._dtypes import (
    FLOATS,
    NESTED,
    NUMBERS,
    TIMES,
    family,
    require_same_fields,
    value_type,
)
from colonnade._host import is_missing, repeated, upload
from colonnade._lazy import np, pd
from colonnade._unsupported import unsupported

_EQUALITIES = ("equal", "not_equal")


def literal(value: Any, beside: Column) -> Column:
    """A one-row column for a scalar, read as pandas reads it beside this column."""
    of = value_type(beside)
    kind = of.kind
    if type(value) in (int, float):
        if kind == "float32" and abs(value) < 3.4e38:
            value = Scalar(value, kind)
        elif not -(2**63) <= value < 2**64:
            value = float(value)
    elif isinstance(value, str) and kind in TIMES:
        value = _parse_time(value, of)
    return repeated(beside.context, None if is_missing(value) else value, 1)


def _parse_time(text: str, of: Type) -> Any:
    try:
        if of.kind == "duration":
            return pd.Timedelta(text)
        moment = pd.Timestamp(text)
    except ValueError:
        return text
    return moment.tz_localize(of.zone) if of.zone and moment.tz is None else moment


def _as_number(column: Column, beside: Column) -> Column:
    """True is 1 beside any other number."""
    if value_type(column).kind == "bool" and value_type(beside).kind != "bool":
        return converted(decoded(column), Type("int8"))
    return column


def compare(left: Column, comparison: str, right: Column) -> Column:
    """`right` has the rows of `left`, or one row."""
    context = left.context
    if left.kind in NUMBERS and left.kind == right.kind:
        return core.compare(context, left, comparison, right, missing_is_false=True)
    if "dictionary" in (left.kind, right.kind):
        left, right = _comparable_categoricals(left, comparison, right)
    families = {family(value_type(left)), family(value_type(right))}
    if families & NESTED:
        raise unsupported("comparing lists, structs or maps")
    if len(families) == 1 and "null" not in families:
        left, right = _as_number(left, right), _as_number(right, left)
        return core.compare(context, left, comparison, right, missing_is_false=True)
    if comparison not in _EQUALITIES and "null" not in families:
        raise TypeError(f"Invalid comparison between {' and '.join(sorted(families))}")
    return core.column_from_scalar(context, comparison == "not_equal", len(left))


def _comparable_categoricals(left: Column, comparison: str, right: Column) -> tuple[Column, Column]:
    if left.kind == right.kind and not same_categories(left, right):
        raise TypeError("Categoricals can only be compared if 'categories' are the same")
    if comparison in _EQUALITIES:
        return left, right
    if left.kind != right.kind:
        raise TypeError("Cannot order a categorical against values that are not categorical")
    _require_ordered(left)
    return codes_of(left), codes_of(right)


def _require_ordered(column: Column) -> None:
    if not column.type.ordered:
        raise TypeError("Unordered Categoricals can only compare equality or not")


def compare_scalar(column: Column, comparison: str, value: Any) -> Column:
    ordering = comparison not in _EQUALITIES
    if ordering and column.kind in TIMES and is_missing(value) and value is not pd.NaT:
        raise TypeError(f"Invalid comparison between {column.kind} and {value!r}")
    if column.kind != "dictionary" or not ordering:
        return compare(column, comparison, literal(value, column))
    _require_ordered(column)
    return compare(codes_of(column), comparison, category_code(column, value))


def category_code(column: Column, value: Any) -> Column:
    """The code of `value`, as a one-row column."""
    categories = column.child(0)
    wanted = literal(value, column)
    if not core.column_reduce(column.context, compare(categories, "equal", wanted), "any").value:
        raise TypeError(f"{value!r} is not one of the categories")
    return positions_in(categories, converted(wanted, categories.type))


def logic(left: Column, op: str, right: Column | None = None) -> Column:
    if left.kind != "bool" or (right is not None and right.kind != "bool"):
        raise unsupported(f"the operator '{op}' on values other than booleans")
    return core.logic(left.context, left, op, right)


def haystacks(context: Context, values: Iterable[Any]) -> list[Column]:
    """Host values as one column for each of their types, so that none is rounded."""
    if getattr(values, "dtype", np.dtype(object)) != np.dtype(object) or hasattr(
        values, "null_count"
    ):
        return [upload(context, values)]
    by_type: dict[Any, list[Any]] = {}
    for value in values:
        if type(value) is int and not -(2**63) <= value < 2**64:
            value = float(value)
        if type(value) is not float and value is not pd.NaT and is_missing(value):
            value = None
        wide = type(value) is int and value >= 2**63
        by_type.setdefault((type(value), wide, getattr(value, "tzinfo", None)), []).append(value)
    return [upload(context, group) for group in by_type.values()]


def isin(column: Column, candidates: list[Column]) -> Column:
    context = column.context
    found = None
    for haystack in candidates:
        hits = _matches(column, haystack)
        if hits is not None:
            found = hits if found is None else core.logic(context, found, "or", hits)
    return core.column_from_scalar(context, False, len(column)) if found is None else found


def _matches(column: Column, haystack: Column) -> Column | None:
    context = column.context
    if family(value_type(column)) == family(value_type(haystack)) != "null":
        if column.kind in NESTED:
            require_same_fields(column.type.to_arrow(), haystack.type.to_arrow(), "isin")
        needles, haystack = _as_number(column, haystack), _as_number(haystack, column)
        return core.column_contains(context, haystack, needles, nulls_match=True, nan_is_null=True)
    # pandas matches a missing float only with NaN, and a missing time only with NaT.
    if column.kind in FLOATS or (column.kind in TIMES and haystack.kind not in TIMES):
        return None
    has_missing = count_valid(haystack) < len(haystack)
    return core.is_null(context, column, nan_is_null=True) if has_missing else None
