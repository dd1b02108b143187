"""pandas' aggregates in terms of the C ones, for groupby and reductions alike."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from colonnade import _core as core
from colonnade._base import Base
from colonnade._categories import all_from_codes, codes_of, made_alike
from colonnade._columns import chain, converted, map_columns, positions_by, table_of, take
from colonnade._core import Aggregate, Column, Context, Scalar, Table, Type
from colonnade._dtypes import FLOATS, INTEGERS, NUMBERS, TIMES, value_type
from colonnade._host import cell, to_python, upload
from colonnade._labels import as_list
from colonnade._lazy import np, pa
from colonnade._unsupported import unsupported

Request = tuple[int, str]  # A position among the labels, and pandas' name for an aggregate.

# The C operation for each of pandas' names.
OPS = {"prod": "product", "idxmin": "argmin", "idxmax": "argmax"}
OPS |= {name: name for name in ("sum", "sum_of_squares", "mean", "var", "std", "count", "size")}
OPS |= {name: name for name in ("min", "max", "argmin", "argmax", "any", "all", "first", "last")}
OPS |= {"median": "median", "quantile": "quantile", "nunique": "count_distinct", "list": "collect"}
_LABELLING = frozenset({"idxmin", "idxmax"})
_LOCATING = _LABELLING | {"argmin", "argmax"}
_PICKING = frozenset({"min", "max", "first", "last"})
_ARITHMETIC = frozenset({"sum", "prod", "sum_of_squares", "mean", "var", "std", "median"})


@lru_cache(maxsize=256, typed=True)
def rule_for(
    name: str,
    skipna: bool = True,
    min_count: int = 0,
    ddof: int = 1,
    q: float = 0.5,
    interpolation: str = "linear",
) -> Aggregate:
    if name not in OPS:
        raise unsupported(f"the aggregate {name!r}")
    if not isinstance(skipna, bool) and not isinstance(skipna, np.bool):
        raise ValueError(f"skipna must be a bool, not {skipna!r}")
    if ddof not in (0, 1):
        raise unsupported(f"{name}(ddof={ddof!r})")
    if not skipna and name in ("any", "all"):
        raise unsupported(f"{name}(skipna=False)")
    return Aggregate(
        OPS[name],
        population=ddof == 0,
        or_identity=min_count <= 0,
        keep_nulls=not skipna,
        min_count=max(math.ceil(min_count), 0),
        quantile=q,
        interpolation=interpolation,
    )


def check_kind(name: str, kind: str) -> None:
    """Refuses what pandas has and C lacks. C itself raises TypeError for what has no meaning."""
    truth = name in ("any", "all") and kind not in NUMBERS and kind != "null"
    if (
        truth
        or (name == "sum" and kind in ("string", "binary", "list"))
        or (name == "std" and kind in TIMES)
    ):
        raise unsupported(f"{name} of {kind} values")


class Plan:
    """The C requests for some of pandas' aggregates, and the way back to pandas' results."""

    __slots__ = ("_asked", "_plain", "_source", "requests", "table")

    def __init__(self, source: Base, asked: list[Request], options: dict[str, Any]) -> None:
        self._source, self._asked = source, asked
        self.table = source._table
        width = source._axis.width
        rules = {name: rule_for(name, **options) for name in {name for _, name in asked}}
        self.requests = [(width + position, rules[name]) for position, name in asked]
        kinds = source._data_kinds()
        are_numbers = NUMBERS.issuperset(kinds)
        self._plain = are_numbers and "float32" not in kinds and _LOCATING.isdisjoint(rules)
        if not are_numbers:
            self._prepare(kinds)

    @classmethod
    def of_quantiles(
        cls, source: Base, positions: Sequence[int], quantiles: list[float], interpolation: str
    ) -> Plan:
        """Every column's first quantile, then every column's second, and so on."""
        plan = cls(source, [(i, "quantile") for i in positions] * len(quantiles), {})
        rules = [rule_for("quantile", q=q, interpolation=interpolation) for q in quantiles]
        columns = [column for column, _ in plan.requests[: len(positions)]]
        plan.requests = [(column, rule) for rule in rules for column in columns]
        return plan

    def _prepare(self, kinds: list[str]) -> None:
        """Checks types, and has categoricals ranked by their codes."""
        codes: list[Column] = []
        for i, (position, name) in enumerate(self._asked):
            kind = kinds[position]
            if kind == "dictionary":
                column = self._source._data_at(position)
                kind = value_type(column).kind
                if name in _PICKING or name in _LOCATING or name == "nunique":
                    self.requests[i] = (self.table.column_count + len(codes), self.requests[i][1])
                    codes.append(codes_of(column))
            check_kind(name, kind)
        if codes:
            self.table = core.table_create(self.table.context, self.table.columns + codes)

    def finish_table(self, results: Table) -> Table:
        if self._plain:
            return results
        columns = results.columns
        kinds, likes = self._source._data_kinds(), list(columns)
        steps: dict[Callable[[Column], Column], list[int]] = {self._labels_of: [], _to_float32: []}
        for i, (position, name) in enumerate(self._asked):
            if name in _LOCATING:
                steps[self._labels_of].append(i)
            elif name in _PICKING and kinds[position] == "dictionary":
                likes[i] = self._source._data_at(position)
            elif name in _ARITHMETIC and kinds[position] == "float32":
                steps[_to_float32].append(i)
        if "dictionary" in kinds:
            columns = all_from_codes(columns, likes)
        for step, places in steps.items():
            finished = map_columns([columns[i] for i in places], step)
            for i, column in zip(places, finished, strict=True):
                columns[i] = column
        return table_of(results.context, columns, results.rows)

    def _labels_of(self, rows: Column) -> Column:
        if rows.null_count:
            raise ValueError("idxmin or idxmax encountered NA values, or a group without values")
        if self._source._axis.width > 1:
            raise unsupported("idxmin or idxmax of several groups or columns with a MultiIndex")
        return take(self._source._index_columns()[0], rows)

    def reduce(self) -> list[Scalar]:
        return core.reduce(self.table.context, self.table, self.requests, nan_is_null=True)

    def finish_scalar(self, request: Request, result: Scalar) -> Any:
        if self._plain:
            return to_python(result)
        position, name = request
        column = self._source._data_at(position)
        if name in _LOCATING:
            if result.value is None:
                raise ValueError(f"{name} encountered NA values, or no values")
            return (
                self._source._row_label(result.value) if name in _LABELLING else to_python(result)
            )
        if name in _PICKING and column.kind == "dictionary" and result.value is not None:
            return cell(column.child(0), result.value)
        if name in _ARITHMETIC and column.kind == "float32" and result.value is not None:
            return np.float32(result.value)
        return to_python(result)

    def reduce_to_column(self) -> Column:
        """One aggregate of every column, as one column of the type that pandas would find."""
        context, results = self.table.context, self.reduce()
        name, sources = self._asked[0][1], self._source._data_kinds()
        kinds = {
            "float32" if name in _ARITHMETIC and source == "float32" else result.type.kind
            for source, result in zip(sources, results, strict=True)
        }
        are_codes = name in _PICKING and "dictionary" in sources
        if are_codes or not (kinds <= INTEGERS | FLOATS or kinds == {"bool"}):
            finished = self.finish_table(_as_row(context, results))
            return chain(made_alike(finished.columns, name))
        to = np.result_type(*kinds)
        values = [result.value for result in results]
        if to.kind == "f":
            return upload(context, np.array(values, to))
        column = upload(context, values, pa.from_numpy_dtype(to))
        return self._labels_of(column) if name in _LOCATING else column


def _as_row(context: Context, scalars: list[Scalar]) -> Table:
    """Those of one type go up together."""
    cells: dict[int, Column] = {}
    for group in positions_by(scalar.type for scalar in scalars):
        of = scalars[group[0]].type.to_arrow()
        values = upload(context, pa.array([scalars[i].to_arrow() for i in group], of))
        cells.update(
            zip(group, core.unstack_column(context, values, len(group)).columns, strict=True)
        )
    return core.table_create(context, [cells[i] for i in range(len(scalars))])


def quantiles_in(q: Any) -> list[float]:
    quantiles = [float(each) for each in as_list(q.tolist() if hasattr(q, "tolist") else q)]
    if not all(0 <= each <= 1 for each in quantiles):
        raise ValueError("percentiles should all be in the interval [0, 1]")
    if not quantiles:
        raise unsupported("quantile(q=[])")
    return quantiles


def equal_parts(table: Table, count: int) -> list[Table]:
    """The first columns, then as many again, and so on."""
    width = table.column_count // count
    return [
        core.table_select(table.context, table, range(i * width, (i + 1) * width))
        for i in range(count)
    ]


def _to_float32(column: Column) -> Column:
    return converted(column, Type("float32"))
