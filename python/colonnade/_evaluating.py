"""The methods that compute or replace values. Each is one call for all the columns."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Self

import colonnade as cl
from colonnade._arithmetic import rounded
from colonnade._base import Base
from colonnade._cast import cast_rule, narrowest, numeric, where_possible
from colonnade._categories import encoded
from colonnade._compare import comparison
from colonnade._construct import adopted
from colonnade._dtypes import NUMBERS, TIMES
from colonnade._frame import Frame
from colonnade._host import is_missing, is_scalar
from colonnade._inplace import with_inplace
from colonnade._lazy import np
from colonnade._operators import FrameOperators, Rule, SeriesOperators
from colonnade._query import Variables, evaluate_text
from colonnade._replacing import clipped, filled, replaced, with_values_replaced
from colonnade._terms import Term
from colonnade._unsupported import is_column_axis, only_defaults, refuse_others, unsupported

__all__ = ["to_numeric"]

_NO_VALUE: Any = object()


class Evaluating(Frame):
    __slots__ = ()

    def _by_label(self, given: Any, rule_for: Callable[[Any], Rule]) -> Self:
        """`given` maps labels to what `rule_for` takes. Unknown labels are passed over."""
        rules = {
            i: rule_for(each) for label, each in given.items() for i in self._labels.find(label)
        }
        return self._apply_rules(rules)

    def _against(self, rule: Rule, others: list[Any], axis: Any, method: str) -> Self:
        """The rule takes each column, then each of `others`, as a scalar or aligned."""
        sides = {}
        for i, other in enumerate(others):
            if is_scalar(other):
                continue
            on_labels = self.ndim == 2 and axis is not None and is_column_axis(axis)
            by_position = not hasattr(other, "loc")
            other = self._as_labelled(
                other, on_labels or (by_position and self.ndim == 2 and axis is None)
            )
            if other.ndim > self.ndim:
                raise unsupported(f"Series.{method} with a DataFrame")
            if other.ndim < self.ndim and axis is None:
                if not by_position:
                    raise ValueError("Must specify axis=0 or 1")
                on_labels = True
            on_labels = on_labels and other.ndim == 1
            if on_labels:
                other = self._labels_as_index()._conformed(other)
            elif not self._is_aligned_with(other, False):
                other = other.reindex_like(self) if other.ndim == 2 else self._conformed(other)
            sides[i] = self._side_of(other, on_labels)

        def on_column(x: Term, *terms: Term) -> Term:
            found = dict(zip(sides, terms, strict=True))
            return rule(x, *[found.get(i, other) for i, other in enumerate(others)])

        return self._apply_rule(on_column, *sides.values())

    def isna(self) -> Self:
        return self._apply_rule(Term.is_missing)

    def notna(self) -> Self:
        return self._apply_rule(Term.is_present)

    isnull = isna
    notnull = notna

    def abs(self) -> Self:
        return self.__abs__()

    def round(self, decimals: Any = 0, out: None = None) -> Self:
        only_defaults("round", out=(out, None))
        if self.ndim == 2 and hasattr(decimals, "items"):
            return self._by_label(
                decimals, lambda each: partial(rounded, digits=operator.index(each))
            )
        if self.ndim == 1 and self._data_at(0).kind not in NUMBERS | TIMES | {"null"}:
            raise TypeError(f"cannot round {self._data_at(0).kind} values")
        return self._apply_rule(partial(rounded, digits=operator.index(decimals)))

    def __round__(self, decimals: int = 0) -> Self:
        return self.round(decimals)

    def astype(self, dtype: Any, *, errors: str = "raise", **others: Any) -> Self:
        refuse_others("astype", others)
        if errors not in ("raise", "ignore"):
            raise ValueError(f"errors must be 'raise' or 'ignore', not {errors!r}")
        if isinstance(dtype, str) and dtype == "category":
            return self._beside_index(self, encoded(self._data_table()), self._labels)
        chosen = dict(dtype.items()) if hasattr(dtype, "items") else None
        self._labels.find_all(chosen or ())

        try:
            return self._cast(dtype, chosen, cast_rule)
        except (ValueError, TypeError, OverflowError):
            if errors == "raise":
                raise
        return self._cast(dtype, chosen, lambda to: partial(where_possible, cast_rule(to)))

    def _cast(self, dtype: Any, by_label: Any, rule_for: Callable[[Any], Rule]) -> Self:
        if by_label is None:
            return self._apply_rule(rule_for(dtype))
        return self._by_label(by_label, rule_for)

    @with_inplace
    def fillna(self, value: Any, *, axis: Any = None, limit: Any = None) -> Self:
        only_defaults("fillna", limit=(limit, None))
        along_rows = axis is not None and is_column_axis(axis)
        if along_rows and (self.ndim == 1 or not is_scalar(value)):
            raise unsupported(f"fillna(axis={axis!r}) other than of a frame with a scalar")
        if is_scalar(value):
            return self._apply_rule(partial(filled, fill=value))
        value = adopted(value)
        if not isinstance(value, Mapping | Frame) or getattr(value, "ndim", 1) > self.ndim:
            raise TypeError(f"fillna takes a scalar, dict or Series, not a {type(value).__name__}")
        if getattr(value, "ndim", 1) == self.ndim:
            value = cl.Series(value) if isinstance(value, Mapping) else value
            return self._against(filled, [value], None, "fillna")

        def rule_for(fill: Any) -> Rule:
            if is_scalar(fill):
                return partial(filled, fill=fill)
            if not isinstance(adopted(fill), Mapping | cl.Series):
                raise TypeError(f"fillna cannot fill a column from a {type(fill).__name__}")
            return lambda x: filled(x, x.beside(self._aligned(cl.Series(fill))))

        return self._by_label(value, rule_for)

    def _where(self, keeps: bool, cond: Any, other: Any, axis: Any, level: Any) -> Self:
        method = "where" if keeps else "mask"
        only_defaults(method, level=(level, None))
        cond = cond(self) if callable(cond) else cond
        other = other(self) if callable(other) else other
        if not hasattr(cond, "loc"):
            cond = np.asarray(cond)
            if cond.shape != self.shape:
                raise ValueError("Array conditional must be same shape as self")
        elif cond.ndim < self.ndim:  # It lies along the rows, whatever `axis` says of `other`.
            rows = self._aligned(adopted(cond))
            cond = self._with_data([rows] * len(self._labels.values))
        if hasattr(cond, "loc") and not set(adopted(cond)._data_kinds()) <= {"bool", "null"}:
            raise TypeError("Boolean array expected for the condition")

        def rule(x: Term, test: Term, y: Any) -> Term:
            if test.kind != "bool":
                if not test.may_be_null:
                    raise TypeError(f"Boolean array expected for the condition, not {test.kind}")
                test = x.beside(not keeps)  # The condition lacks this column.
            changes = test.apply("not") if keeps else test
            return replaced(
                x, [(changes.apply("coalesce", True) if test.may_be_null else changes, y)], method
            )

        return self._against(rule, [cond, other], axis, method)

    @with_inplace
    def where(self, cond: Any, other: Any = None, *, axis: Any = None, level: Any = None) -> Self:
        return self._where(True, cond, other, axis, level)

    @with_inplace
    def mask(self, cond: Any, other: Any = None, *, axis: Any = None, level: Any = None) -> Self:
        return self._where(False, cond, other, axis, level)

    @with_inplace
    def clip(
        self, lower: Any = None, upper: Any = None, *, axis: Any = None, out: None = None
    ) -> Self:
        only_defaults("clip", out=(out, None))
        bounds = [None if is_scalar(each) and is_missing(each) else each for each in (lower, upper)]
        if all(each is not None and is_scalar(each) for each in bounds):
            bounds.sort()
        return self._against(clipped, bounds, axis, "clip")

    @with_inplace
    def replace(
        self, to_replace: Any = None, value: Any = _NO_VALUE, *, regex: Any = False
    ) -> Self:
        only_defaults("replace", regex=(regex, False))

        def rule_for(old: Any, new: Any) -> Rule:
            return partial(with_values_replaced, pairs=_pairs(old, new))

        old_by_label, new_by_label = hasattr(to_replace, "items"), hasattr(value, "items")
        if value is _NO_VALUE:
            if not old_by_label:
                raise ValueError("replace needs a value, unless to_replace is a dict")
            nested = [hasattr(each, "items") for _, each in to_replace.items()]
            if not any(nested):
                return self._apply_rule(rule_for(to_replace, value))
            if not all(nested) or self.ndim == 1:
                raise TypeError("If a nested mapping is passed, all its values must be mappings")
            return self._by_label(to_replace, lambda mapping: rule_for(mapping, value))
        if not old_by_label and not new_by_label:
            return self._apply_rule(rule_for(to_replace, value))
        if self.ndim == 1:
            raise ValueError("Series.replace cannot take a dict together with a value")
        if not old_by_label:
            return self._by_label(value, lambda new: rule_for(to_replace, new))
        if not new_by_label:
            return self._by_label(to_replace, lambda old: rule_for(old, value))
        both = {label: (old, value[label]) for label, old in to_replace.items() if label in value}
        return self._by_label(both, lambda pair: rule_for(*pair))


def _pairs(old: Any, new: Any) -> list[tuple[Any, Any]]:
    if new is _NO_VALUE:
        pairs = list(old.items())
    elif is_scalar(new):
        pairs = [(key, new) for key in ([old] if is_scalar(old) else old)]
    elif is_scalar(old):
        raise TypeError("Invalid value for replace: a list needs a list to replace")
    elif len(old) != len(new):
        raise ValueError(f"Replacement lists must match in length: {len(old)} and {len(new)}")
    else:
        pairs = list(zip(old, new, strict=True))
    if not all(is_scalar(key) and is_scalar(value) for key, value in pairs):
        raise unsupported("replace of, or with, values that are not scalars")
    return pairs


class FrameEvaluating(Evaluating, FrameOperators):
    __slots__ = ()

    def _evaluated(self, text: str, options: dict[str, Any]) -> tuple[Any, bool]:
        # The engine is a choice of speed, not of meaning.
        if options.pop("engine", None) not in (None, "python", "numexpr"):
            raise KeyError("Invalid engine")
        only_defaults("eval", parser=(options.pop("parser", "pandas"), "pandas"))
        caller = sys._getframe(2 + options.pop("level", 0))
        local, outer = options.pop("local_dict", None), options.pop("global_dict", None)
        variables = Variables(
            caller.f_locals if local is None else local,
            caller.f_globals if outer is None else outer,
        )
        refuse_others("eval", options)
        return evaluate_text(self, text, variables)

    def eval(self, expr: str, *, inplace: bool = False, **options: Any) -> Any:
        """The text is parsed into one fused expression for each line, and is never run as code."""
        result, assigns = self._evaluated(expr, options)
        if not inplace:
            return result
        if not assigns:
            raise ValueError("Cannot operate inplace if there is no assignment")
        self._become(result)
        return None

    def query(self, expr: str, *, inplace: bool = False, **options: Any) -> Any:
        mask, assigns = self._evaluated(expr, options)
        if assigns:
            raise ValueError("cannot assign without a target object")
        if not isinstance(mask, Base) or mask._data_kinds() != ["bool"]:
            raise unsupported("a query that does not give a boolean for each row")
        result = self._filter_rows(mask._data_at(0))
        if not inplace:
            return result
        self._become(result)
        return None


class SeriesEvaluating(Evaluating, SeriesOperators):
    __slots__ = ()

    def between(self, left: Any, right: Any, inclusive: str = "both") -> Self:
        if inclusive not in ("both", "left", "right", "neither"):
            raise ValueError(
                "Inclusive has to be either string of 'both', 'left', 'right', or 'neither'."
            )
        bounds = [adopted(left), adopted(right)]
        if any(isinstance(each, Frame) and not self._same_index(each) for each in bounds):
            raise ValueError("Can only compare identically-labeled objects")
        above = "greater_equal" if inclusive in ("both", "left") else "greater"
        below = "less_equal" if inclusive in ("both", "right") else "less"

        def rule(x: Term, low: Any, high: Any) -> Term:
            return comparison(above, x, low).apply("and", comparison(below, x, high))

        result = self._against(rule, bounds, None, "between")
        renamed = any(isinstance(each, Frame) and each.name != self.name for each in bounds)
        return result.rename(None) if renamed else result


def to_numeric(arg: Any, errors: str = "raise", downcast: str | None = None, **others: Any) -> Any:
    refuse_others("to_numeric", others)
    if errors not in ("raise", "coerce"):
        raise ValueError("invalid error value specified")
    if downcast not in (None, "integer", "signed", "unsigned", "float"):
        raise ValueError("invalid downcasting method provided")
    arg = adopted(arg)
    if getattr(arg, "ndim", 1) > 1:
        raise TypeError("arg must be a list, tuple, 1-d array, or Series")
    series = arg if isinstance(arg, cl.Series) else cl.Series([arg] if is_scalar(arg) else arg)
    result = series._apply_rule(partial(numeric, coerces=errors == "coerce"))
    if downcast:
        result = result._apply_rule(partial(narrowest, to=downcast))
    if isinstance(arg, cl.Series):
        return result
    if isinstance(arg, cl.Index):
        return cl.Index(result, name=arg.name)
    return result.iloc[0] if is_scalar(arg) else result.to_numpy()
