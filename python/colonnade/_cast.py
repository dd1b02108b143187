"""The rules of `astype` and `to_numeric`."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._categories import codes_of, with_categories
from colonnade._columns import alone, converted, count_valid, take
from colonnade._compare import comparison
from colonnade._core import Column, Scalar, Type
from colonnade._download import download_column
from colonnade._dtypes import FLOATS, INTEGERS, NUMBERS, TIMES, arrow_type, family, is_category
from colonnade._host import upload
from colonnade._intervals import is_interval
from colonnade._lazy import np, pa, pd
from colonnade._literals import INTEGER_RANGES
from colonnade._terms import Fallback, Term, raising
from colonnade._unsupported import unsupported

_MISSING_INTEGER = (
    "Cannot convert missing or infinite values to integer; use a dtype such as 'Int64'"
)


def cast_rule(dtype: Any) -> Callable[[Term], Term]:
    if is_category(dtype):
        return partial(_to_category, dtype=None if isinstance(dtype, str) else dtype)
    return _plain_rule(dtype)


@lru_cache(maxsize=64, typed=True)
def _plain_rule(dtype: Any) -> Callable[[Term], Term]:
    to = Type(arrow_type(dtype))
    if to.kind == "dictionary":
        raise unsupported(f"astype(dtype={dtype}), in place of 'category',")
    nullable = isinstance(dtype, pa.DataType) or not isinstance(
        pd.api.types.pandas_dtype(dtype), np.dtype
    )
    return partial(_cast, to=to, nullable=nullable)


def where_possible(rule: Callable[[Term], Term], x: Term) -> Term:
    try:
        return x.beside(rule(x).computed())
    except (ValueError, TypeError, OverflowError):
        return x


def _to_category(x: Term, dtype: Any) -> Term:
    context = x.table.context
    if dtype is not None and dtype.categories is not None:
        categories = upload(context, dtype.categories)
        to = categories.type
        if x.value_type != to:
            error = unsupported(f"astype from {x.kind} to categories of {to.kind}")
            if x.kind != "null" and (
                family(x.value_type) != family(to) or "bool" in (x.kind, to.kind)
            ):
                raise error
            x = _exactly(x, to, error)
        return x.beside(with_categories(x.computed(), categories, bool(dtype.ordered)))
    column = x.computed()
    if column.kind != "dictionary":
        column = core.dictionary_encode(context, column, nan_is_null=True)
    if dtype is not None:
        column = core.dictionary_create(
            context, codes_of(column), column.child(0), ordered=bool(dtype.ordered)
        )
    return x.beside(column)


def _changed(x: Term, result: Term) -> Term:
    return x.is_present().apply("and", result.apply("not_equal", x, missing_is_false=True))


def _exactly(x: Term, to: Type, error: Exception) -> Term:
    result = x.without_nan().cast(to).apply("try")
    return result.unless(Fallback((_changed(x, result),), raising(error)))


def _cast(x: Term, to: Type, nullable: bool) -> Term:
    of = x.value_type
    kind = of.kind
    if of == to or kind == "null":
        return x.cast(to)
    if x.kind == "dictionary":
        return _from_categories(x, to, nullable)
    if to.kind == "bool" and not nullable and (kind in NUMBERS or kind == "string"):
        return comparison("not_equal", x, "" if kind == "string" else 0)
    if kind == "bool" and to.kind == "string":
        words = x.apply("if_else", Scalar("True", to), Scalar("False", to))
        return x.is_missing().apply("if_else", None, words) if x.may_be_null else words
    if to.kind in INTEGERS and (kind in FLOATS or kind == "string"):
        return _to_integer(x, to, nullable)
    if (kind in TIMES and to.kind == "int64") or (kind in INTEGERS and to.kind in TIMES):
        return x.cast(to)
    if kind == to.kind == "timestamp" and family(of) != family(to):
        raise TypeError("Cannot use .astype to convert between naive and zoned timestamps")
    if kind == "string" and to.kind in TIMES and not to.zone:
        text = x.series()
        times = (
            cl.to_timedelta(text)
            if to.kind == "duration"
            else cl.to_datetime(text, format="ISO8601")
        )
        return _cast(x.beside(times._data_at(0)), to, nullable)
    if to.kind == "string" and family(of) in ("date", "timestamp"):
        return x.beside(_printed_times(x))
    numbers_or_text = {kind, to.kind} <= NUMBERS | {"string"}
    dates_and_times = {family(of), family(to)} == {"date", "timestamp"}
    alike = family(of) == family(to) and not of.children
    if to.kind == "bool" or not (numbers_or_text or dates_and_times or alike):
        raise unsupported(f"astype from {of.to_arrow()} to {to.to_arrow()}")
    return (x if to.kind in FLOATS else x.without_nan()).cast(to)


def _from_categories(x: Term, to: Type, nullable: bool) -> Term:
    column, of = x.computed(), x.value_type
    if to.kind == "string" and is_interval(of.to_arrow()):
        words = pd.Index(download_column(column.child(0))).astype("str")
        return x.beside(take(upload(column.context, words), codes_of(column)))
    kinds = {of.kind, to.kind}
    if "string" in kinds and kinds & (NUMBERS - {"bool"} if to.kind == "string" else FLOATS):
        return x.beside(converted(column, to))  # Only the keys are printed or parsed.
    values = x.cast(of)
    values.may_be_null = x.may_be_null
    return _cast(values, to, nullable)


def _printed_times(x: Term) -> Column:
    """pandas shows no more of the time of day than some row needs."""
    context, layout = x.table.context, "%F"
    if x.kind == "timestamp":
        steps = {"%F %T": "date32", "%F %T.%L": "s", "%F %T.%f": "ms", "%F %T.%N": "us"}
        types = [step if step == "date32" else pa.timestamp(step) for step in steps.values()]
        coarser = types[: ("s", "ms", "us", "ns").index(x.type.unit or "s") + 1]
        tests = core.evaluate(
            context, x.table, [x.cast(to).apply("not_equal", x).expression for to in coarser]
        )
        finer = core.reduce(context, tests, [(i, "any") for i in range(len(coarser))])
        layout = [layout, *steps][sum(bool(each.value) for each in finer)]
    return core.time_format(context, x.computed(), layout)


def _to_integer(x: Term, to: Type, nullable: bool) -> Term:
    if nullable and x.kind in FLOATS:
        return _exactly(
            x, to, TypeError(f"cannot safely cast non-equivalent {x.kind} to {to.kind}")
        )
    if not nullable and x.may_be_null:
        raise ValueError(_MISSING_INTEGER)
    if x.kind == "string":
        return x.cast(to)
    not_finite = comparison("less", x.apply("abs"), math.inf).apply("not")
    return x.cast(to).unless(
        Fallback((not_finite,), raising(ValueError(_MISSING_INTEGER)), on_failure=True)
    )


def numeric(x: Term, coerces: bool) -> Term:
    """Text becomes int64 if every row is an integer, and otherwise float64."""
    kind = x.value_type.kind
    if kind in TIMES:
        return x.cast("int64")
    if kind in NUMBERS:
        return x.cast(x.value_type)
    if kind not in ("string", "null"):
        raise TypeError(f"to_numeric cannot read {kind} values")
    for integer in ("int64", "uint64"):
        if not x.may_be_null:
            try:
                return x.beside(x.cast(integer).computed())
            except OverflowError:
                continue
            except ValueError:
                break
    floats = x.cast("float64")
    if coerces:
        return floats.apply("try")
    blank = comparison("equal", x, "")
    try:
        return x.beside(blank.apply("if_else", None, floats).computed())
    except OverflowError:  # Cast alone, the rows that are not blank name the text at fault.
        return x.beside(blank.apply("if_else", None, x).computed()).cast("float64")


def narrowest(x: Term, to: str) -> Term:
    """The narrowest type of a family that holds the values."""
    if x.kind not in INTEGERS | FLOATS or not x.table.rows:
        return x
    column = x.computed()
    x = x.beside(column)
    if to == "float":
        single = x.cast("float32").apply("try")
        moved = comparison("greater", x.apply("subtract", single).apply("abs"), 5e-4)
        lost = single.apply("is_null").apply("and", x.is_present())
        return single.unless(Fallback((moved.apply("or", lost),), lambda: x))
    if column.kind in FLOATS and count_valid(column) < len(column):
        return x
    low, high = (
        each.value for each in core.reduce(column.context, alone(column), [(0, "min"), (0, "max")])
    )
    for bits in (8, 16, 32, 64):
        kind = f"{'u' if to == 'unsigned' else ''}int{bits}"
        if (
            low is not None
            and INTEGER_RANGES[kind].start <= low <= high < INTEGER_RANGES[kind].stop
        ):
            result = x.cast(kind)
            return result.unless(Fallback((_changed(x, result),), lambda: x))
    return x
