"""How frames and series are reduced and grouped."""

from __future__ import annotations

from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._aggregates import Plan, check_kind, equal_parts, quantiles_in, rule_for
from colonnade._categories import made_alike
from colonnade._columns import alone, chain, converted, nulls, side_by_side, take
from colonnade._core import Column, Type
from colonnade._dtypes import NUMBERS, NUMPY_KINDS
from colonnade._frame import Frame
from colonnade._grouping import Grouping
from colonnade._host import is_scalar, upload
from colonnade._labels import Labels, RowAxis, numbered
from colonnade._lazy import np, pd
from colonnade._resampling import in_time_order
from colonnade._summaries import on_host
from colonnade._unsupported import is_column_axis, require_row_axis, unsupported
from colonnade.groupby import DataFrameGroupBy, SeriesGroupBy
from colonnade.index import index_of_labels

_UNNAMED = Labels((None,))
_KEEPING_TYPES = ("min", "max", "sum", "mean", "median")
_KIND_OF_NOTHING = {"count": "int64", "nunique": "int64", "any": "bool", "all": "bool"}
_VALUE_OF_NOTHING = {"count": 0, "nunique": 0, "sum": 0.0, "prod": 1.0, "any": False, "all": True}


class Aggregates(Frame):
    __slots__ = ()

    def _quantile_rows(self, quantiles: list[float], interpolation: str) -> Any:
        """A row for each quantile."""
        context = self._table.context
        plan = Plan.of_quantiles(self, range(len(self._labels.values)), quantiles, interpolation)
        ends = upload(context, np.array([0, len(self)]))
        found = core.segmented_reduce(context, plan.table, ends, plan.requests, nan_is_null=True)
        rows = core.concatenate(context, equal_parts(plan.finish_table(found), len(quantiles)))
        table = side_by_side(alone(upload(context, np.array(quantiles))), rows)
        return self._make(table, RowAxis((None,)), self._labels)


class FrameAggregates(Aggregates):
    __slots__ = ()

    def _restricted(self, only: str | None) -> FrameAggregates:
        if not only:
            return self
        allowed = {"bool"} if only == "bool_only" else NUMBERS
        return self._take_columns(
            [i for i, kind in enumerate(self._data_kinds()) if kind in allowed]
        )

    def _mixes_types(self, keeps_booleans: bool) -> bool:
        """Whether one column could not hold a value from each."""
        kinds = set(self._data_kinds()) - {"null"}
        numbers = NUMBERS - {"bool"} if keeps_booleans else NUMBERS
        return len(kinds - numbers) + bool(kinds & numbers) > 1 and (
            keeps_booleans or not kinds <= NUMBERS | {"dictionary"}
        )

    def _reduce_columns(self, name: str, only: str | None, options: dict[str, Any]) -> Any:
        source = self._restricted(only)
        asked = [(i, name) for i in range(len(source._labels.values))]
        if name in _KEEPING_TYPES and source._mixes_types(name in ("min", "max")):
            plan = Plan(source, asked, options)
            cells = list(map(plan.finish_scalar, asked, plan.reduce()))
            return on_host(pd.Series(cells, source._labels.to_pandas(), dtype=object))
        if asked:
            column = Plan(source, asked, options).reduce_to_column()
        else:
            column = nulls(self._table.context, Type(_KIND_OF_NOTHING.get(name, "float64")), 0)
        index = index_of_labels(column.context, source._labels)
        return cl.Series._on_index_of(index, [column], _UNNAMED)

    def _reduce_on_axis(
        self, name: str, axis: Any, only: str | None, options: dict[str, Any]
    ) -> Any:
        source = self._restricted(only)
        if axis is None:
            return source._reduce_cells(name, options)
        if not is_column_axis(axis):
            return source._reduce_columns(name, None, options)
        return cl.Series._on_index_of(self, [source._reduce_rows(name, options)], _UNNAMED)

    def _reduce_cells(self, name: str, options: dict[str, Any]) -> Any:
        if name in ("count", "nunique", "idxmin", "idxmax") or not self._labels.values:
            raise unsupported(f"{name}(axis=None)")
        if name in ("any", "all"):
            return self._reduce_columns(name, None, options)._reduce_columns(name, None, options)
        cells = alone(chain(made_alike(self._data(), f"{name}(axis=None)")))
        series = cl.Series._make(cells, numbered(cells.rows), _UNNAMED)
        return series._reduce_columns(name, None, options)

    def _reduce_rows(self, name: str, options: dict[str, Any]) -> Column:
        table, rule = self._data_table(), rule_for(name, **options)
        context, kinds = table.context, set(table.kinds)
        if not kinds:
            value = None if options.get("min_count", 0) > 0 else _VALUE_OF_NOTHING.get(name)
            scalar = core.Scalar(value, _KIND_OF_NOTHING.get(name, "float64"))
            return core.column_from_scalar(context, scalar, len(self))
        for kind in kinds:
            check_kind(name, kind)
        if name != "count" and not kinds <= NUMPY_KINDS:
            if "dictionary" in kinds and name != "nunique":
                raise unsupported(f"{name}(axis=1) of categoricals")
            table = core.table_create(context, made_alike(table.columns, f"{name}(axis=1)"))
        column = core.reduce_rows(context, table, rule, nan_is_null=True)
        if name in ("idxmin", "idxmax"):
            return self._labels_at(column, name)
        if kinds <= NUMPY_KINDS and (name in ("min", "max") or column.kind == "float64"):
            common = np.result_type(*kinds).name
            if name in ("min", "max") or common == "float32":
                return converted(column, Type(common))
        return column

    def _labels_at(self, positions: Column, name: str) -> Column:
        if positions.null_count:
            raise ValueError(f"{name} encountered NA values, or a row without values")
        if len(self._labels.names) > 1:
            raise unsupported(f"{name}(axis=1) with a column MultiIndex")
        return take(index_of_labels(positions.context, self._labels)._index_columns()[0], positions)

    def nunique(self, axis: Any = 0, dropna: bool = True) -> Any:
        return self._reduce("nunique", axis, False, {}, skipna=bool(dropna))

    def quantile(
        self,
        q: Any = 0.5,
        axis: Any = 0,
        numeric_only: bool = False,
        interpolation: str = "linear",
        method: str = "single",
    ) -> Any:
        if method != "single":
            raise unsupported(f"quantile(method={method!r})")
        quantiles = quantiles_in(q)
        if is_scalar(q):
            options = {"q": quantiles[0], "interpolation": interpolation}
            result = self._reduce("quantile", axis, numeric_only, {}, **options)
            return result._make(result._table, result._axis, Labels((q,)))
        require_row_axis("quantile", axis)
        source = self._restricted("numeric_only" if numeric_only else None)
        if not source._labels.values:
            raise unsupported("quantile(q=list) without columns")
        return source._quantile_rows(quantiles, interpolation)

    def groupby(
        self,
        by: Any = None,
        level: Any = None,
        *,
        as_index: bool = True,
        sort: bool = True,
        group_keys: bool = True,
        observed: bool = True,
        dropna: bool = True,
    ) -> DataFrameGroupBy:
        """`group_keys` concerns only `apply`, as in pandas."""
        source = in_time_order(self, by)
        grouping = Grouping(source, by, level, as_index, sort, observed, dropna)
        values = list(range(len(self._labels.values)))
        for position in sorted(grouping.positions, reverse=True):
            del values[position]
        return DataFrameGroupBy(source, grouping, values)


class SeriesAggregates(Aggregates):
    __slots__ = ()

    def _reduce_columns(self, name: str, only: str | None, options: dict[str, Any]) -> Any:
        """As in pandas, `only` has no bearing on one column."""
        request = (0, name)
        plan = Plan(self, [request], options)
        return plan.finish_scalar(request, plan.reduce()[0])

    def argmin(self, axis: Any = None, skipna: bool = True, **others: Any) -> Any:
        return self._reduce("argmin", axis, False, others, skipna=skipna)

    def argmax(self, axis: Any = None, skipna: bool = True, **others: Any) -> Any:
        return self._reduce("argmax", axis, False, others, skipna=skipna)

    def nunique(self, dropna: bool = True) -> int:
        return int(self._reduce_columns("nunique", None, {"skipna": bool(dropna)}))

    def quantile(self, q: Any = 0.5, interpolation: str = "linear") -> Any:
        quantiles = quantiles_in(q)
        if not is_scalar(q):
            return self._quantile_rows(quantiles, interpolation)
        options = {"q": quantiles[0], "interpolation": interpolation}
        return self._reduce_columns("quantile", None, options)

    def groupby(
        self,
        by: Any = None,
        level: Any = None,
        *,
        as_index: bool = True,
        sort: bool = True,
        group_keys: bool = True,
        observed: bool = True,
        dropna: bool = True,
    ) -> SeriesGroupBy:
        """`group_keys` concerns only `apply`, as in pandas."""
        if not as_index:
            raise TypeError("as_index=False only valid with DataFrame")
        source = in_time_order(self, by)
        grouping = Grouping(source, by, level, as_index, sort, observed, dropna)
        return SeriesGroupBy(source, grouping, [0])
