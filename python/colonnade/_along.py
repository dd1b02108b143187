"""Methods that work along the rows, of a whole frame or of each group. Each is one window call."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

from colonnade import _core as core
from colonnade._aggregates import check_kind, rule_for
from colonnade._categories import all_from_codes, codes_of
from colonnade._columns import table_of
from colonnade._core import Column, Expression, Scalar, Table, Window
from colonnade._dtypes import INTEGERS
from colonnade._host import is_missing, is_scalar
from colonnade._terms import Term, each_column
from colonnade._unsupported import unsupported

if TYPE_CHECKING:
    from colonnade._frame import Frame
    from colonnade._grouping import Grouping


class Along:
    __slots__ = ("_grouping", "_table", "source")

    def __init__(self, source: Frame, grouping: Grouping | None = None) -> None:
        self.source, self._grouping, self._table = source, grouping, source._data_table()

    def _window(self, table: Table, requests: list[tuple[int, Window]]) -> Table:
        grouping = self._grouping
        return core.window(
            table.context,
            None if grouping is None else grouping.codes,
            table,
            requests,
            drop_null_keys=grouping is not None and grouping.dropna,
            nan_is_null=True,
        )

    def of_each(self, function: Window, table: Table | None = None) -> Table:
        table = self._table if table is None else table
        return self._window(table, [(i, function) for i in range(table.column_count)])

    def result(self, table: Table) -> Any:
        return self.source._beside_index(self.source, table, self.source._labels)

    def rows_around(self, after: bool = False) -> Column:
        """How many of its group's rows come before each row, or after it."""
        function = Window("rows_after" if after else "rows_before")
        return self._window(self._table, [(0, function)]).column(0)

    def cumulative(self, name: str, skipna: bool) -> Any:
        table, kinds = self._table, self._table.kinds
        function = Window("cumulative", rule_for(name, skipna))
        for kind in set(kinds) - {"dictionary"}:
            check_kind(name, kind)
        picks = name in ("min", "max")
        if picks and "dictionary" in kinds:
            columns, context = table.columns, table.context
            codes = self.of_each(function, core.table_create(context, map(codes_of, columns)))
            return self.result(core.table_create(context, all_from_codes(codes.columns, columns)))
        table = self.of_each(function)
        if not picks and "float32" in kinds:
            narrow = [i for i, kind in enumerate(kinds) if kind == "float32"]
            casts = [Expression("cast", table.column(i), type="float32") for i in narrow]
            columns = table.columns
            narrowed = core.evaluate(table.context, table, casts).columns
            for i, column in zip(narrow, narrowed, strict=True):
                columns[i] = column
            table = table_of(table.context, columns, table.rows)
        return self.result(table)

    def _shifted(self, periods: Any) -> Table:
        if not is_scalar(periods):
            raise unsupported("shift(periods=list)")
        return self.of_each(Window("shift", rows=self._within_rows(periods)))

    def _within_rows(self, count: int) -> int:
        rows = self._table.rows
        return max(-rows, min(operator.index(count), rows))

    def shift(self, periods: int, fill_value: Any) -> Any:
        shifted = self.result(self._shifted(periods))
        if is_scalar(fill_value) and is_missing(fill_value):
            return shifted
        nearer, steps = self.rows_around(periods < 0), abs(self._within_rows(periods))
        is_edge = Expression("coalesce", Expression("less", nearer, steps), True)
        edge = core.evaluate_column(nearer.context, self._table, is_edge)
        edges = table_of(edge.context, [edge] * self._table.column_count, len(edge))
        return shifted.mask(self.result(edges), fill_value)

    def diff(self, periods: int) -> Any:
        if not (hasattr(periods, "__index__") or (isinstance(periods, float) and periods % 1 == 0)):
            raise ValueError("periods must be an integer")
        return self.result(each_column(_difference, (self._table, self._shifted(int(periods)))))

    def pct_change(self, periods: int) -> Any:
        return self.result(each_column(_change, (self._table, self._shifted(periods))))

    def fill(self, direction: str, limit: int | None) -> Any:
        rows = -1 if limit is None else self._within_rows(limit)
        return self.result(self.of_each(Window(f"fill_{direction}", rows=rows)))


def _difference(now: Term, before: Term) -> Term:
    """Integers are subtracted as int64, since the result may be negative or larger."""
    if now.kind in INTEGERS - {"int64"}:
        return now.cast("int64").apply("subtract", before)
    return now.apply("xor" if now.kind == "bool" else "subtract", before)


def _change(now: Term, before: Term) -> Term:
    return now.apply("divide", before).apply("subtract", Scalar(1, "int8"))
