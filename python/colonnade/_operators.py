"""The operators of series and frames."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import colonnade as cl
from colonnade._base import Base
from colonnade._columns import map_columns
from colonnade._compare import compare, compare_scalar, logic
from colonnade._core import Column
from colonnade._host import is_scalar, repeated, upload
from colonnade._labels import Labels
from colonnade._lazy import pd
from colonnade._unsupported import refusing, unsupported

# Each ufunc's operator, and its reflection.
_UFUNCS = {
    "equal": ("__eq__", "__eq__"),
    "not_equal": ("__ne__", "__ne__"),
    "less": ("__lt__", "__gt__"),
    "less_equal": ("__le__", "__ge__"),
    "greater": ("__gt__", "__lt__"),
    "greater_equal": ("__ge__", "__le__"),
    "bitwise_and": ("__and__", "__rand__"),
    "bitwise_or": ("__or__", "__ror__"),
    "bitwise_xor": ("__xor__", "__rxor__"),
}


class Operators(Base):
    __slots__ = ()
    __pandas_priority__ = 5000  # A pandas operand then defers to the reflected operator.

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        """NumPy comes here for an operator whose left operand is its own."""
        names = _UFUNCS.get(ufunc.__name__)
        if names is None or method != "__call__" or options:
            raise unsupported(f"numpy.{ufunc.__name__} on a {type(self).__name__}")
        left, right = inputs
        return getattr(self, names[0])(right) if left is self else getattr(self, names[1])(left)

    def _pairwise(
        self, function: Callable[[Column, str, Column], Column], op: str, other: Any
    ) -> Self:
        """Applies an operator to this and an operand of the same shape."""
        if not isinstance(other, Base) and isinstance(other, pd.Series | pd.DataFrame):
            other = cl.from_pandas(other)
        if not isinstance(other, Operators):
            if self.ndim == 2:
                raise unsupported("an operator between a DataFrame and a sequence")
            column = (
                other._index_columns()[0]
                if isinstance(other, Base) and other.nlevels == 1
                else upload(self._table.context, other)
            )
            if len(column) != len(self):
                raise ValueError("Lengths must match")
            return self._on_index_of(self, [function(self._data_at(0), op, column)], self._labels)
        if self.ndim != other.ndim:
            raise unsupported("an operator between a DataFrame and a Series")
        same_labels = self._labels.values == other._labels.values
        if not self._same_index(other) or not (same_labels or self.ndim == 1):
            if function is compare:
                raise ValueError(
                    f"Can only compare identically-labeled {type(self).__name__} objects"
                )
            raise unsupported("aligning objects whose labels differ")
        columns = [
            function(left, op, right)
            for left, right in zip(self._data(), other._data(), strict=True)
        ]
        return self._on_index_of(self, columns, self._labels if same_labels else Labels((None,)))

    def _map(self, function: Callable[[Column], Column]) -> Self:
        return self._with_data(map_columns(self._data(), function))

    def _compare(self, comparison: str, other: Any) -> Self:
        if is_scalar(other):
            return self._map(partial(compare_scalar, comparison=comparison, value=other))
        return self._pairwise(compare, comparison, other)

    def _logic(self, op: str, other: Any) -> Self:
        if is_scalar(other):
            return self._map(partial(logic, op=op, right=repeated(self._table.context, other, 1)))
        if isinstance(other, list | tuple) and self.ndim == 1:
            raise TypeError("Logical operators take a Series or an array, not a list or tuple")
        return self._pairwise(logic, op, other)

    def __eq__(self, other: object) -> Self:  # type: ignore[override]
        return self._compare("equal", other)

    def __ne__(self, other: object) -> Self:  # type: ignore[override]
        return self._compare("not_equal", other)

    def __lt__(self, other: Any) -> Self:
        return self._compare("less", other)

    def __le__(self, other: Any) -> Self:
        return self._compare("less_equal", other)

    def __gt__(self, other: Any) -> Self:
        return self._compare("greater", other)

    def __ge__(self, other: Any) -> Self:
        return self._compare("greater_equal", other)

    def __and__(self, other: Any) -> Self:
        return self._logic("and", other)

    def __or__(self, other: Any) -> Self:
        return self._logic("or", other)

    def __xor__(self, other: Any) -> Self:
        return self._logic("xor", other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __invert__(self) -> Self:
        return self._map(partial(logic, op="not"))


_BINARY = ("add", "sub", "mul", "truediv", "floordiv", "mod", "divmod", "pow", "matmul")
for _name in (*_BINARY, *(f"r{name}" for name in _BINARY), "neg", "pos", "abs", "round"):
    setattr(Operators, f"__{_name}__", refusing(f"__{_name}__"))
