"""Aggregates over groups. Each method makes one call, whatever the number of columns."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import colonnade as cl
from colonnade import _core as core
from colonnade._aggregates import OPS, Plan, Request
from colonnade._columns import alone
from colonnade._dtypes import NUMBERS
from colonnade._grouping import Grouping
from colonnade._host import is_scalar
from colonnade._labels import Labels, RowAxis, numbered
from colonnade._unsupported import Partial, refuse_others, refusing, unsupported

if TYPE_CHECKING:
    from colonnade._frame import Frame

_METHODS = OPS.keys() - {"argmin", "argmax"}  # pandas has those only on a series.


class NamedAgg(NamedTuple):
    column: Hashable
    aggfunc: str


def _name_of(func: Any) -> str:
    if not isinstance(func, str) or func not in _METHODS:
        raise unsupported(f"agg(func={getattr(func, '__name__', func)!r})")
    return func


class GroupBy(Partial):
    __slots__ = ("_grouping", "_positions", "_source")

    def __init__(self, source: Frame, grouping: Grouping, positions: list[int]) -> None:
        self._source, self._grouping, self._positions = source, grouping, positions

    def _run(self, asked: list[Request], labels: Labels, options: dict[str, Any]) -> cl.DataFrame:
        grouping = self._grouping
        columns = grouping.run(Plan(self._source, asked, options))
        table = core.table_create(columns[0].context, columns)
        result = cl.DataFrame._make(table, RowAxis(tuple(grouping.names)), labels)
        if grouping.as_index:
            return result
        # A key whose label the results have already is left out.
        fresh = [i for i, name in enumerate(grouping.names) if name is None or name not in result]
        if len(fresh) == len(grouping.names):
            return result.reset_index()
        titles = [labels.padded(result._level_titles()[i]) for i in fresh]
        table = core.table_select(
            table.context, table, [*fresh, *range(len(grouping.names), table.column_count)]
        )
        return cl.DataFrame._make(
            table, numbered(table.rows), Labels((*titles, *labels.values), labels.names)
        )

    def _run_one(
        self, request: Request, name: Hashable, title: Hashable, options: dict[str, Any]
    ) -> Any:
        """A series called `name` or, without `as_index`, a frame with the column `title`."""
        frame = self._run([request], Labels((title,)), options)
        return (
            cl.Series._make(frame._table, frame._axis, Labels((name,)))
            if self._grouping.as_index
            else frame
        )

    @abstractmethod
    def _apply(self, name: str, numeric_only: bool, others: dict[str, Any], **options: Any) -> Any:
        """One aggregate of every selected column."""

    def size(self) -> Any:
        name = (
            self._source._labels.values[self._positions[0]]
            if isinstance(self, SeriesGroupBy)
            else None
        )
        counted = cl.Series._make(
            alone(self._grouping.keys[0]), numbered(len(self._source)), Labels((name,))
        )
        return SeriesGroupBy(counted, self._grouping, [0])._run_one((0, "size"), name, "size", {})

    @property
    def ngroups(self) -> int:
        return len(self.size())

    def __len__(self) -> int:
        return self.ngroups

    __iter__ = refusing("__iter__")

    def count(self) -> Any:
        return self._apply("count", False, {})

    def sum(
        self, numeric_only: bool = False, min_count: int = 0, skipna: bool = True, **others: Any
    ) -> Any:
        return self._apply("sum", numeric_only, others, min_count=min_count, skipna=skipna)

    def prod(self, numeric_only: bool = False, min_count: int = 0, skipna: bool = True) -> Any:
        return self._apply("prod", numeric_only, {}, min_count=min_count, skipna=skipna)

    def sum_of_squares(
        self, numeric_only: bool = False, min_count: int = 0, skipna: bool = True
    ) -> Any:
        return self._apply("sum_of_squares", numeric_only, {}, min_count=min_count, skipna=skipna)

    def mean(self, numeric_only: bool = False, skipna: bool = True, **others: Any) -> Any:
        return self._apply("mean", numeric_only, others, skipna=skipna)

    def var(
        self, ddof: int = 1, *, numeric_only: bool = False, skipna: bool = True, **others: Any
    ) -> Any:
        return self._apply("var", numeric_only, others, ddof=ddof, skipna=skipna)

    def std(
        self, ddof: int = 1, *, numeric_only: bool = False, skipna: bool = True, **others: Any
    ) -> Any:
        return self._apply("std", numeric_only, others, ddof=ddof, skipna=skipna)

    def min(
        self, numeric_only: bool = False, min_count: int = -1, skipna: bool = True, **others: Any
    ) -> Any:
        return self._apply("min", numeric_only, others, min_count=min_count, skipna=skipna)

    def max(
        self, numeric_only: bool = False, min_count: int = -1, skipna: bool = True, **others: Any
    ) -> Any:
        return self._apply("max", numeric_only, others, min_count=min_count, skipna=skipna)

    def first(self, numeric_only: bool = False, min_count: int = -1, skipna: bool = True) -> Any:
        return self._apply("first", numeric_only, {}, min_count=min_count, skipna=skipna)

    def last(self, numeric_only: bool = False, min_count: int = -1, skipna: bool = True) -> Any:
        return self._apply("last", numeric_only, {}, min_count=min_count, skipna=skipna)

    def any(self, skipna: bool = True) -> Any:
        return self._apply("any", False, {}, skipna=skipna)

    def all(self, skipna: bool = True) -> Any:
        return self._apply("all", False, {}, skipna=skipna)

    def idxmin(self, skipna: bool = True, numeric_only: bool = False) -> Any:
        return self._apply("idxmin", numeric_only, {}, skipna=skipna)

    def idxmax(self, skipna: bool = True, numeric_only: bool = False) -> Any:
        return self._apply("idxmax", numeric_only, {}, skipna=skipna)

    def agg(self, func: Any = None, *args: Any, **kwargs: Any) -> Any:
        """Takes an aggregate's name, a list or dict of names, or named aggregations."""
        if isinstance(func, str):
            return getattr(self, _name_of(func))(*args, **kwargs)
        if func is None and not kwargs:
            raise TypeError("Must provide 'func' or named aggregation **kwargs.")
        if args or (func is not None and kwargs):
            raise unsupported(f"agg(func={type(func).__name__}) with further arguments")
        if func is None:
            return self._run([self._named(spec) for spec in kwargs.values()], Labels(kwargs), {})
        if not isinstance(func, Mapping | list | tuple):
            _name_of(func)
        return self._run(*self._several(func), {})

    aggregate = agg

    @abstractmethod
    def _named(self, spec: Any) -> Request:
        """The request for one named aggregation."""

    @abstractmethod
    def _several(self, func: Any) -> tuple[list[Request], Labels]:
        """The requests for a list or dict of aggregates, and their labels."""


def _titled(funcs: Any) -> list[tuple[Hashable, str]]:
    """Each item is an aggregate's name, or a pair of a title and a name."""
    return [
        (func[0], _name_of(func[1])) if isinstance(func, tuple) else (func, _name_of(func))
        for func in funcs
    ]


class SeriesGroupBy(GroupBy):
    __slots__ = ()
    _pandas_path = "api.typing.SeriesGroupBy"

    def _apply(self, name: str, numeric_only: bool, others: dict[str, Any], **options: Any) -> Any:
        refuse_others(name, others)
        position = self._positions[0]
        if numeric_only and self._source._data_at(position).kind not in NUMBERS:
            raise TypeError(
                f"Cannot use numeric_only=True with SeriesGroupBy.{name} and non-numeric dtypes."
            )
        label = self._source._labels.values[position]
        return self._run_one((position, name), label, label, options)

    def _named(self, spec: Any) -> Request:
        return self._positions[0], _name_of(spec)

    def _several(self, func: Any) -> tuple[list[Request], Labels]:
        if isinstance(func, Mapping):
            raise unsupported("SeriesGroupBy.agg(func=dict)")
        titled = _titled(func)
        return [(self._positions[0], name) for _, name in titled], Labels(
            title for title, _ in titled
        )


class DataFrameGroupBy(GroupBy):
    __slots__ = ("_selection",)
    _pandas_path = "api.typing.DataFrameGroupBy"

    def __init__(
        self, source: Frame, grouping: Grouping, positions: list[int], is_selection: bool = False
    ) -> None:
        super().__init__(source, grouping, positions)
        self._selection = frozenset(positions) if is_selection else None

    def _find(self, labels: Iterable[Hashable]) -> list[int]:
        """A key can be aggregated by name too, but not a column that a selection left out."""
        every = self._source._labels
        found = [every.find_one(label) for label in labels]
        if self._selection is not None and (absent := set(found) - self._selection):
            raise KeyError(f"Label(s) {[every.values[i] for i in sorted(absent)]} do not exist")
        return found

    def __getitem__(self, key: Any) -> Any:
        labels = self._source._labels
        if self._selection is not None:
            raise IndexError("Column(s) already selected")
        if not (is_scalar(key) or isinstance(key, tuple)):
            return DataFrameGroupBy(self._source, self._grouping, labels.find_all(key), True)
        if len(labels.names) > 1 and key not in labels.positions and labels.find(key):
            raise unsupported("choosing part of a column MultiIndex in a groupby")
        return SeriesGroupBy(self._source, self._grouping, [labels.find_one(key)])

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)
        except AttributeError as error:
            if (
                isinstance(error, NotImplementedError)
                or name.startswith("_")
                or name not in self._source._labels.positions
            ):
                raise
        return self[name]

    def _apply(self, name: str, numeric_only: bool, others: dict[str, Any], **options: Any) -> Any:
        refuse_others(name, others)
        positions = self._positions
        if numeric_only:
            kinds = self._source._data_kinds()
            positions = [i for i in positions if kinds[i] in NUMBERS]
        return self._run(
            [(i, name) for i in positions], self._source._labels.take(positions), options
        )

    def _named(self, spec: Any) -> Request:
        if hasattr(spec, "aggfunc"):
            if getattr(spec, "args", None) or getattr(spec, "kwargs", None):
                raise unsupported("NamedAgg with further arguments")
            spec = (spec.column, spec.aggfunc)
        if not isinstance(spec, tuple) or len(spec) != 2:
            raise TypeError("Must provide 'func' or tuples of '(column, aggfunc).")
        return self._find([spec[0]])[0], _name_of(spec[1])

    def _several(self, func: Any) -> tuple[list[Request], Labels]:
        labels = self._source._labels
        if not func:
            raise ValueError("No objects to concatenate")
        if isinstance(func, Mapping):
            positions = self._find(func)
            if not any(isinstance(each, list | tuple) for each in func.values()):
                return list(zip(positions, map(_name_of, func.values()), strict=True)), labels.take(
                    positions
                )
            lists = [
                _titled(each if isinstance(each, list | tuple) else [each])
                for each in func.values()
            ]
        else:
            positions = self._positions
            lists = [_titled(func)] * len(positions)
        pairs = list(zip(positions, lists, strict=True))
        asked = [(i, name) for i, titled in pairs for _, name in titled]
        if any(
            len(dict(titled)) < len(titled)
            for titled in lists[: None if isinstance(func, Mapping) else 1]
        ):
            raise ValueError(
                "Function names must be unique if there is no new column names assigned"
            )
        old = labels.values
        if len(labels.names) > 1:
            new = [(*old[i], title) for i, titled in pairs for title, _ in titled]
        else:
            new = [(old[i], title) for i, titled in pairs for title, _ in titled]
        names = (None,) * len(labels.names) if isinstance(func, Mapping) else labels.names
        return asked, Labels(new, (*names, None))
