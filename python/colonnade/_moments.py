"""`sem`, `skew` and `kurt`, from sums of powers about the mean."""

from __future__ import annotations

from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._core import Expression, Table
from colonnade._dtypes import NUMBERS
from colonnade._frame import Frame
from colonnade._host import upload
from colonnade._labels import Labels
from colonnade._lazy import np
from colonnade._unsupported import refuse_others, require_row_axis
from colonnade.index import index_of_labels


def _reduced(table: Table, *ops: Any) -> Any:
    """A NumPy row for each aggregate, with NaN for null."""
    requests = [(i, op) for op in ops for i in range(table.column_count)]
    results = core.reduce(table.context, table, requests, nan_is_null=True)
    return np.array([each.value for each in results], float).reshape(len(ops), -1)


def _standard_error(table: Table, ddof: int) -> tuple[Any, Any]:
    count, variance = _reduced(table, "count", core.Aggregate("var", population=True))
    return count, np.where(count > ddof, np.sqrt(variance / (count - ddof)), np.nan)


def _shape(table: Table, power: int) -> tuple[Any, Any]:
    """The skew for 3 and the excess kurtosis for 4, both without bias."""
    n, means, variance = _reduced(table, "count", "mean", core.Aggregate("var", population=True))
    terms = []
    for i, mean in enumerate(means.tolist()):
        distance = Expression("subtract", Expression("column", column=i), mean)
        square = Expression("multiply", distance, distance)
        terms.append(Expression("multiply", square, distance if power == 3 else square))
    ratio = _reduced(core.evaluate(table.context, table, terms), "mean")[0] / variance ** (
        power / 2
    )
    if power == 3:
        result = ratio * np.sqrt(n * (n - 1)) / (n - 2)
    else:
        result = ((n + 1) * ratio - 3 * (n - 1)) * (n - 1) / ((n - 2) * (n - 3))
    return n, np.where((n < power) | (variance == 0), np.nan, result)


class Moments(Frame):
    __slots__ = ()

    def sem(
        self,
        *,
        axis: Any = 0,
        skipna: bool = True,
        ddof: int = 1,
        numeric_only: bool = False,
        **others: Any,
    ) -> Any:
        refuse_others("sem", others)
        return self._moment("sem", axis, skipna, numeric_only, ddof)

    def skew(
        self, *, axis: Any = 0, skipna: bool = True, numeric_only: bool = False, **others: Any
    ) -> Any:
        refuse_others("skew", others)
        return self._moment("skew", axis, skipna, numeric_only, 3)

    def kurt(
        self, *, axis: Any = 0, skipna: bool = True, numeric_only: bool = False, **others: Any
    ) -> Any:
        refuse_others("kurt", others)
        return self._moment("kurt", axis, skipna, numeric_only, 4)

    kurtosis = kurt

    def _moment(self, name: str, axis: Any, skipna: bool, numeric_only: bool, setting: int) -> Any:
        require_row_axis(name, axis)
        kinds = self._data_kinds()
        chosen = [i for i, kind in enumerate(kinds) if kind in NUMBERS]
        if len(chosen) < len(kinds) and not (numeric_only and self.ndim == 2):
            raise TypeError(f"{name} needs numbers, not {sorted(set(kinds) - NUMBERS)}")
        source = self._take_columns(chosen)
        table = source._data_table()
        with np.errstate(all="ignore"):
            count, values = (_standard_error if name == "sem" else _shape)(table, setting)
        values = np.where(skipna or count == len(self), values, np.nan)
        values = values.astype("float32" if set(table.kinds) == {"float32"} else "float64")
        if self.ndim == 1:
            return values[0]
        index = index_of_labels(table.context, source._labels)
        return cl.Series._on_index_of(index, [upload(table.context, values)], Labels((None,)))
