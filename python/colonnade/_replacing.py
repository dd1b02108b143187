"""The rules that put other values in some rows: where, mask, fillna, clip and replace."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from colonnade import _core as core
from colonnade._categories import same_categories
from colonnade._columns import alone, take
from colonnade._compare import as_category, comparison
from colonnade._core import Scalar, Type
from colonnade._dtypes import DECIMALS, FLOATS, INTEGERS, TIMES, common_type, family
from colonnade._host import is_missing, upload
from colonnade._lazy import np
from colonnade._literals import INTEGER_RANGES, scalar_beside, unboxed
from colonnade._lookup import positions_of
from colonnade._terms import Fallback, Term, raising
from colonnade._unsupported import unsupported

Case = tuple[Term, Any]  # A condition, and the term or scalar for its rows.

_MOST_TESTED_VALUES = 24  # More are looked up.


def _alike(one: Type, other: Type) -> bool:
    """Whether values of the two can share a column."""
    return family(one) == family(other) and (one.kind == "bool") == (other.kind == "bool")


def _scalar_for(x: Term, value: Any) -> Scalar:
    """In the type of `x` if that plainly holds it, and otherwise in the narrowest that does."""
    of = x.type
    scalar = scalar_beside(value, of)
    number, kind = scalar.value, scalar.type.kind
    if number is None:
        return scalar
    if kind in INTEGERS | FLOATS and of.kind == "float64":
        return Scalar(number, of)
    if kind in INTEGERS | FLOATS and of.kind in INTEGERS and float(number).is_integer():
        if int(number) in INTEGER_RANGES[of.kind]:
            return Scalar(int(number), of)
        if kind == "int64":
            signed = of.kind[0] == "i" and number > 0
            return Scalar(number, np.min_scalar_type(~number if signed else number).name)
    return scalar


def _chosen(x: Term, cases: Sequence[Case]) -> Term:
    for condition, other in reversed(cases):
        x = condition.apply("if_else", other, x)
    return x


def _any_of(tests: Sequence[Term]) -> Term:
    return reduce(lambda one, other: one.apply("or", other), tests)


def widened(x: Term, cases: Sequence[Case], method: str) -> Term:
    """`replaced`, in a type that holds all the values, whether or not they are used."""
    others = [y if isinstance(y, Term) else x.beside(_scalar_for(x, y)) for _, y in cases]
    types = [x.type, *(other.value_type for other in others)]
    if x.kind in DECIMALS and all(_alike(x.type, of) or of.kind == "null" for of in types):
        return _chosen(x, [(case[0], y) for case, y in zip(cases, others, strict=True)])
    to = common_type(types, method)
    converted = [y.without_nan().cast(to) for y in others]
    return _chosen(x.cast(to), [(case[0], y) for case, y in zip(cases, converted, strict=True)])


def replaced(x: Term, cases: Sequence[Case], method: str) -> Term:
    """The first case that holds gives a row its value. The type stays if it can."""
    if x.kind == "dictionary":
        return _among_categories(x, cases, method)
    kept, doubtful, lossy = [], [], []
    for condition, other in cases:
        y = other if isinstance(other, Term) else x.beside(_scalar_for(x, other))
        of = y.value_type
        if of == x.type or of.kind == "null" or (x.kind == "float64" and _alike(of, x.type)):
            kept.append((condition, y.cast(x.type)))
            continue
        doubtful.append(condition)
        if x.kind != "null" and _alike(of, x.type) and not of.children:
            narrowed = y.cast(x.type).apply("try")
            kept.append((condition, narrowed))
            differs = narrowed.apply("not_equal", y, missing_is_false=True)
            lossy.append(differs.apply("and", y.is_present()))
        else:
            lossy.append(y.is_present())
    result = _chosen(x, kept)
    if not doubtful:
        return result
    tests = _any_of(doubtful), _any_of(lossy)
    return result.unless(Fallback(tests, lambda: widened(x, cases, method)))


def _among_categories(x: Term, cases: Sequence[Case], method: str) -> Term:
    column, kept, strangers = x.computed(), [], []
    for condition, other in cases:
        if isinstance(other, Term):
            if other.kind != "dictionary":
                raise unsupported(f"{method} of a categorical with values that are not")
            if not same_categories(column, other.computed()):
                raise TypeError(
                    "Cannot set a Categorical with another, without identical categories"
                )
            recoded = core.dictionary_unify(column.context, [column, other.computed()])[1]
            kept.append((condition, x.beside(recoded)))
        elif is_missing(other):
            kept.append((condition, x.beside(None)))
        elif (category := as_category(x, other)) is not None:
            kept.append((condition, x.beside(category)))
        else:
            strangers.append(condition)
    result = _chosen(x, kept)
    if kept:  # The first branch's categories lead, so their order must be the column's.
        result = x.beside(False).apply("if_else", x, result)
    if not strangers:
        return result
    error = TypeError("Cannot setitem on a Categorical with a new category")
    return result.unless(Fallback((_any_of(strangers),), raising(error)))


def filled(x: Term, fill: Any) -> Term:
    if not x.may_be_missing or (not isinstance(fill, Term) and is_missing(fill)):
        return x
    return replaced(x, [(x.is_missing(), fill)], "fillna")


def clipped(x: Term, lower: Any, upper: Any) -> Term:
    bounds = ("greater", upper), ("less", lower)
    cases = [(comparison(op, x, bound), bound) for op, bound in bounds if bound is not None]
    return replaced(x, cases, "clip")


def with_values_replaced(x: Term, pairs: Sequence[tuple[Any, Any]]) -> Term:
    """Of pairs with equal keys the last wins, as in pandas."""
    of = x.value_type
    if of.children:
        return x
    cases: list[Case] = []
    possible = {}
    for key, value in pairs:
        scalar = scalar_beside(key, of)
        if scalar.value is None:
            if x.may_be_missing:
                cases.insert(0, (x.is_missing(), value))
        elif _alike(scalar.type, of):
            possible[unboxed(key)] = value
    if len(possible) <= _MOST_TESTED_VALUES or x.kind in TIMES | {"dictionary"}:
        cases += [(comparison("equal", x, key), value) for key, value in possible.items()]
    else:
        context = x.table.context
        keys = upload(context, list(possible))
        if x.kind == "float32":
            keys = core.cast(context, keys, of)
        rows = positions_of(alone(keys), alone(x.computed()))
        found = x.beside(take(upload(context, list(possible.values())), rows))
        cases.append((x.beside(rows).is_present(), found))
    return replaced(x, cases, "replace")
