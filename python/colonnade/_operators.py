"""The operators of series and frames, their named forms, and NumPy's functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Set
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import colonnade as cl
from colonnade import _core as core
from colonnade._arithmetic import UFUNCS, arithmetic, inverted, logic, signed
from colonnade._base import Base
from colonnade._columns import map_columns, table_of
from colonnade._compare import comparison
from colonnade._core import Column, Scalar, Table
from colonnade._dtypes import NUMBERS
from colonnade._host import is_scalar, upload
from colonnade._labels import Labels
from colonnade._lazy import np, pd
from colonnade._replacing import widened
from colonnade._terms import Term, Values, computed, each_column
from colonnade._unsupported import is_column_axis, refusing, unsupported

Rule = Callable[..., Term]

ARITHMETIC = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "modulo",
    "pow": "power",
}
COMPARISONS = {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
}
_UNNAMED = Labels((None,))


class Operators(Base):
    __slots__ = ()
    __pandas_priority__ = 5000  # A pandas operand then defers to the reflected operator.
    __hash__ = None  # type: ignore[assignment]

    def _map(self, function: Callable[[Column], Column]) -> Self:
        return self._with_data(map_columns(self._data(), function))

    def _apply_rule(
        self, rule: Rule, *sides: Table, labels: Labels | None = None, by_row: bool = False
    ) -> Self:
        """The rule takes each column, and the column at the same position of each side."""
        data = each_column(rule, (self._data_table(), *sides), by_row)
        return self._beside_index(self, data, labels or self._labels)

    def _apply_rules(self, rules: Mapping[int, Rule]) -> Self:
        """A rule for the columns at some positions."""
        table = self._table
        terms: list[Any] = self._data()
        for position, rule in rules.items():
            terms[position] = rule(Values(terms[position], table))
        return self._beside_index(self, computed(table, terms), self._labels)

    def _as_labelled(self, other: Any, on_labels: bool) -> Any:
        """A sequence or array as a series or frame, with the labels that it lies along."""
        if isinstance(other, Operators):
            return other
        if not isinstance(other, Base) and isinstance(other, pd.Series | pd.DataFrame):
            return cl.from_pandas(other)
        if isinstance(other, Mapping) and self.ndim == 2:
            other = cl.Series(other)
            if len(other) != (len(self._labels.values) if on_labels else len(self)):
                raise ValueError("Unable to coerce to Series: the lengths differ")
            return other
        if isinstance(other, Mapping | Set):
            raise TypeError(f"unsupported operand type: {type(other).__name__}")
        if self.ndim == 2 and getattr(other, "ndim", 1) == 2:
            block = np.broadcast_to(other, (len(self), len(self._labels.values)))
            return self._beside_index(self, cl.DataFrame(block)._table, self._labels)
        is_index = isinstance(other, Base) and other.nlevels == 1
        column = other._index_columns()[0] if is_index else upload(self._table.context, other)
        along = self._labels_as_index() if on_labels else self
        if len(column) != len(along):
            raise ValueError(f"Lengths must match: {len(along)} and {len(column)}")
        labels = Labels((other.name,)) if isinstance(other, Base | pd.Index) else self._labels
        return cl.Series._on_index_of(along, [column], labels if self.ndim == 1 else _UNNAMED)

    def _labels_as_index(self) -> Base:
        return cl.index.index_of_labels(self._table.context, self._labels)

    def _side_of(self, other: Base, on_labels: bool) -> Table:
        """For each column, what an object that is aligned with this one sets against it."""
        if other.ndim == self.ndim:
            return other._data_table()
        context, count, column = self._table.context, len(self._labels.values), other._data_at(0)
        if on_labels and count:
            return core.unstack_column(context, column, count)
        return table_of(context, [column] * count, len(self))

    def _is_aligned_with(self, other: Base, on_labels: bool) -> bool:
        if on_labels:
            return self._labels_as_index()._same_index(other)
        same_labels = other.ndim == 1 or self._labels.values == other._labels.values
        return same_labels and self._same_index(other)

    def _binary(
        self,
        rule: Rule,
        other: Any,
        reflected: bool = False,
        axis: Any = 1,
        unaligned: Callable[[Rule], Rule] | None = None,
    ) -> Any:
        """`unaligned` adapts the rule to operands that had to be aligned."""
        if is_scalar(other):
            return self._apply_rule(
                lambda x: rule(other, x) if reflected else rule(x, other), by_row=True
            )
        along_labels = self.ndim == 2 and is_column_axis(axis)
        other = self._as_labelled(other, along_labels)
        if other.ndim > self.ndim:
            return other._binary(rule, self, not reflected, axis, unaligned)
        on_labels = along_labels and other.ndim == 1
        left = self
        if not self._is_aligned_with(other, on_labels):
            rule = unaligned(rule) if unaligned else rule
            left, other = self._align(other, "outer", None if other.ndim == 2 else int(on_labels))
        renamed = self.ndim == 1 and left._labels.values != other._labels.values
        return left._apply_rule(
            (lambda x, y: rule(y, x)) if reflected else rule,
            left._side_of(other, on_labels),
            labels=_UNNAMED if renamed else None,
            by_row=True,
        )

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        name = ufunc.__name__
        if method != "__call__" or options or not (name in UFUNCS or name in _UFUNC_OPERATORS):
            form = "" if method == "__call__" else f".{method}"
            raise unsupported(
                f"numpy.{name}{form}({', '.join(options)}) on a {type(self).__name__}"
            )
        if len(inputs) == 1:
            return self._apply_rule(UFUNCS[name])
        reflected = inputs[0] is not self
        other = inputs[not reflected]
        if name in UFUNCS:
            return self._binary(UFUNCS[name], other, reflected)
        return _UFUNC_OPERATORS[name][reflected](self, other)

    def __neg__(self) -> Self:
        return self._apply_rule(partial(signed, "negate"))

    def __pos__(self) -> Self:
        return self._apply_rule(partial(signed, "positive"))

    def __abs__(self) -> Self:
        return self._apply_rule(partial(signed, "abs"))

    def __invert__(self) -> Self:
        return self._apply_rule(inverted)

    def __divmod__(self, other: Any) -> tuple[Self, Self]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Self, Self]:
        return self.__rfloordiv__(other), self.__rmod__(other)

    if TYPE_CHECKING:  # The operators are added below.

        def _operator(self, other: Any) -> Self: ...

        __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _operator
        __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = _operator
        __rpow__ = __and__ = __or__ = __xor__ = __rand__ = __ror__ = __rxor__ = _operator
        __lt__ = __le__ = __gt__ = __ge__ = _operator
        __eq__ = __ne__ = _operator  # type: ignore[assignment]


# What becomes of a rule when its operands are not aligned


def _with_absent_columns(rule: Rule) -> Rule:
    def adapted(x: Term, y: Term) -> Term:
        if "null" not in (x.kind, y.kind):
            return rule(x, y)
        if {x.kind, y.kind} <= NUMBERS | {"null"}:
            return rule(*(side.cast("float64") if side.kind == "null" else side for side in (x, y)))
        return x.beside(Scalar(None, "float64"))

    return adapted


def _with_absent_rows_false(rule: Rule) -> Rule:
    def adapted(x: Term, y: Term) -> Term:
        if x.kind != "bool" or y.kind != "bool":
            return x.beside(Scalar(None, "float64")) if "null" in (x.kind, y.kind) else rule(x, y)
        return x.is_missing().apply("if_else", False, rule(x, y.apply("coalesce", False)))

    return adapted


def _refused(rule: Rule) -> Rule:
    raise ValueError("Can only compare identically-labeled objects")


def _with_fill(rule: Rule, fill: Any) -> Rule:
    """Fills a side that is missing where the other is not."""

    def side(mine: Any, other: Any) -> Any:
        if not isinstance(mine, Term):
            return fill if pd.isna(mine) else mine
        if not mine.may_be_missing:
            return mine
        mine = mine.cast("float64") if mine.kind == "null" else mine
        lone = mine.is_missing()
        if isinstance(other, Term):
            lone = lone.apply("and", other.is_present())
        elif pd.isna(other):
            return mine
        return widened(mine, [(lone, fill)], "fill_value")

    return lambda x, y: rule(side(x, y), side(y, x))


# The methods


def _operator(rule: Rule, reflected: bool, unaligned: Callable[[Rule], Rule]) -> Any:
    def method(self: Operators, other: Any) -> Any:
        if unaligned is _with_absent_rows_false and isinstance(other, list | tuple):
            raise TypeError("Logical operators take a Series or an array, not a list or tuple")
        return self._binary(rule, other, reflected, 1, unaligned)

    return method


def _in_place(operator: Any) -> Any:
    def method(self: Operators, other: Any) -> Any:
        result = operator(self, other)
        if result.ndim != self.ndim:
            return result
        if not self._is_aligned_with(result, False):
            result = result.reindex_like(self)
        self._become(self._make(result._table, result._axis, self._labels))
        return self

    return method


def _named(
    rule: Rule, reflected: bool, unaligned: Callable[[Rule], Rule] | None
) -> tuple[Any, Any]:
    """The method of a series, and that of a frame."""

    def of_frame(
        self: Operators,
        other: Any,
        axis: Any = "columns",
        level: Any = None,
        fill_value: Any = None,
    ) -> Any:
        if level is not None:
            raise unsupported("an operator's level argument")
        axis = 1 if axis is None else axis
        if fill_value is None:
            return self._binary(rule, other, reflected, axis, unaligned)
        if self.ndim == 2 and getattr(other, "ndim", 1) == 1 and not is_scalar(other):
            raise unsupported(f"fill_value={fill_value!r} between a DataFrame and a Series")
        return self._binary(_with_fill(rule, fill_value), other, reflected, axis)

    def of_series(
        self: Operators, other: Any, level: Any = None, fill_value: Any = None, axis: Any = 0
    ) -> Any:
        if axis is not None and is_column_axis(axis):
            raise ValueError(f"No axis named {axis} for object type Series")
        return of_frame(self, other, None, level, fill_value)

    return of_series, of_frame


class SeriesOperators(Operators):
    __slots__ = ()

    def divmod(self, other: Any, *args: Any, **options: Any) -> tuple[Self, Self]:
        return self.floordiv(other, *args, **options), self.mod(other, *args, **options)

    def rdivmod(self, other: Any, *args: Any, **options: Any) -> tuple[Self, Self]:
        return self.rfloordiv(other, *args, **options), self.rmod(other, *args, **options)


class FrameOperators(Operators):
    __slots__ = ()


_UFUNC_OPERATORS: dict[str, tuple[Any, Any]] = {
    "divmod": (Operators.__divmod__, Operators.__rdivmod__)
}


def _add_named(names: list[str], methods: tuple[Any, Any]) -> None:
    for name in names:
        setattr(SeriesOperators, name, methods[0])
        setattr(FrameOperators, name, methods[1])


def _add_operator(name: str, ufunc: str, rule: Rule, unaligned: Callable[[Rule], Rule]) -> None:
    direct, reflected = _UFUNC_OPERATORS[ufunc] = (
        _operator(rule, False, unaligned),
        _operator(rule, True, unaligned),
    )
    setattr(Operators, f"__{name}__", direct)
    if name not in COMPARISONS:
        setattr(Operators, f"__r{name}__", reflected)
        setattr(Operators, f"__i{name}__", _in_place(direct))


def _add_methods() -> None:
    aliases = {"truediv": ["div", "divide"], "sub": ["subtract"], "mul": ["multiply"]}
    for name, op in ARITHMETIC.items():
        rule = partial(arithmetic, op)
        _add_operator(name, "remainder" if name == "mod" else op, rule, _with_absent_columns)
        _add_named([name, *aliases.get(name, ())], _named(rule, False, _with_absent_columns))
        reflections = [f"r{name}", *(["rdiv"] if name == "truediv" else [])]
        _add_named(reflections, _named(rule, True, _with_absent_columns))
    for name, op in COMPARISONS.items():
        _add_operator(name, op, partial(comparison, op), _refused)
        _add_named([name], _named(partial(comparison, op), False, None))
    for name in ("and", "or", "xor"):
        _add_operator(name, f"bitwise_{name}", partial(logic, name), _with_absent_rows_false)
    for name in ("__matmul__", "__rmatmul__"):
        setattr(Operators, name, refusing(name))


_add_methods()
