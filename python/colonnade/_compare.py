"""Comparisons and `isin`, with pandas' rules for mixed types and missing values."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from colonnade import _core as core
from colonnade._categories import all_from_codes, codes_of, same_categories
from colonnade._columns import chain, converted, count_valid, decoded, same_values
from colonnade._core import Column, Context
from colonnade._dtypes import (
    DECIMALS,
    FLOATS,
    NESTED,
    NUMPY_KINDS,
    TIMES,
    family,
    require_same_fields,
    value_type,
)
from colonnade._host import is_missing, upload
from colonnade._lazy import np, pd
from colonnade._literals import scalar_beside
from colonnade._terms import Peers, Term, term_of
from colonnade._unsupported import unsupported

_LONG_ROWS = 1 << 16  # From here, finding a category's code is worth its launches.
_EQUALITIES = ("equal", "not_equal")
_MIRRORED = {
    "less": "greater",
    "less_equal": "greater_equal",
    "greater": "less",
    "greater_equal": "less_equal",
}


def literal(value: Any, beside: Column) -> Column:
    """A one-row column for a scalar, read as pandas reads it beside this column."""
    return core.column_from_scalar(beside.context, scalar_beside(value, value_type(beside)), 1)


def comparison(op: str, left: Any, right: Any) -> Term:
    """One side may be a scalar."""
    if not isinstance(left, Term):
        return comparison(_MIRRORED.get(op, op), right, left)
    if not isinstance(right, Term):
        left, right = _with_scalar(op, left, right)
    elif "dictionary" in (left.kind, right.kind):
        left, right = _comparable_categoricals(op, left, right)
    if left.kind not in NUMPY_KINDS or right.kind not in NUMPY_KINDS:
        return _on_other_kinds(op, left, right)
    return Term.apply(left, op, right, missing_is_false=True)


def _on_other_kinds(op: str, x: Term, y: Term) -> Term:
    kinds = {x.kind, y.kind}
    families = {family(x.value_type), family(y.value_type)}
    if families & NESTED and "null" not in families:
        if len(families) > 1 or op not in _EQUALITIES:
            raise unsupported(f"comparing {x.kind} and {y.kind} for '{op}'")
        require_same_fields(x.type.to_arrow(), y.type.to_arrow(), "a comparison")
    if kinds & DECIMALS and kinds & FLOATS:
        x, y = x.cast("float64"), y.cast("float64")
    dates_with_times = families == {"date", "timestamp"} and family(x.value_type) == "date"
    if len(families) == 1 or "null" in families or dates_with_times:
        return x.apply(op, y, missing_is_false=True)
    if op not in _EQUALITIES:
        raise TypeError(f"Invalid comparison between {' and '.join(sorted(families))}")
    return x.beside(op == "not_equal")


def _with_scalar(op: str, x: Term, value: Any) -> tuple[Term, Term]:
    ordering = op not in _EQUALITIES
    if ordering and x.kind in TIMES and is_missing(value) and value is not pd.NaT:
        raise TypeError(f"Invalid comparison between {x.kind} and {value!r}")
    if x.kind == "dictionary" and not ordering and x.table.rows > _LONG_ROWS:
        category = as_category(x, value)
        if category is not None:
            return x.beside(codes_of(x.computed())), x.beside(codes_of(category))
    if x.kind != "dictionary" or not ordering:
        return x, x.beside(scalar_beside(value, x.value_type))
    column, category = _ordered(x), as_category(x, value)
    if category is None:
        raise TypeError(f"{value!r} is not one of the categories")
    return x.beside(codes_of(column)), x.beside(codes_of(category))


def _comparable_categoricals(op: str, x: Term, y: Term) -> tuple[Term, Term]:
    if x.kind == y.kind and not same_categories(x.computed(), y.computed()):
        raise TypeError("Categoricals can only be compared if 'categories' are the same")
    if op in _EQUALITIES:
        if x.kind != y.kind or not same_values(x.computed().child(0), y.computed().child(0)):
            return x, y
        return x.beside(codes_of(x.computed())), x.beside(codes_of(y.computed()))
    if x.kind != y.kind:
        raise TypeError("Cannot order a categorical against values that are not categorical")
    return x.beside(codes_of(_ordered(x))), x.beside(codes_of(_ordered(y)))


def _ordered(categorical: Term) -> Column:
    if not categorical.type.ordered:
        raise TypeError("Unordered Categoricals can only compare equality or not")
    return categorical.computed()


def compare_scalar(column: Column, op: str, value: Any) -> Column:
    return comparison(op, term_of(column), value).computed()


def as_category(x: Term, value: Any) -> Column | None:
    """`value` as a one-row categorical like `x`, if it is one of the categories."""
    column = x.computed()
    peers, number = getattr(x, "among", None) or (Peers([column], {}), 0)
    key = type(value), repr(value)
    if key not in peers.found:
        peers.found[key] = _as_categories(peers.columns, value)
    found: Column | None = peers.found[key][number]
    return found


def _as_categories(columns: list[Column], value: Any) -> list[Column | None]:
    """Takes categoricals of one type."""
    context, keys = columns[0].context, [column.child(0) for column in columns]
    starts = list(accumulate(map(len, keys), initial=0))
    rows = core.true_rows(context, compare_scalar(chain(keys), "equal", value)).to_arrow().tolist()
    owners = [bisect_right(starts, row) - 1 for row in rows]
    found: dict[int, Column] = {}
    if rows:
        codes = [row - starts[owner] for row, owner in zip(rows, owners, strict=True)]
        numbers = upload(context, np.array(codes, codes_of(columns[0]).kind))
        cells = core.unstack_column(context, numbers, len(rows)).columns
        found = dict(zip(owners, all_from_codes(cells, [columns[i] for i in owners]), strict=True))
    return [found.get(i) for i in range(len(columns))]


def _as_number(column: Column, beside: Column) -> Column:
    """True is 1 beside any other number."""
    if value_type(column).kind == "bool" and value_type(beside).kind != "bool":
        return converted(decoded(column), core.Type("int8"))
    return column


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
