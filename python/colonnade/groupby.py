"""Aggregates over groups. Each method makes one call, whatever the number of columns."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from copy import copy
from typing import TYPE_CHECKING, Any, NamedTuple

import colonnade as cl
from colonnade import _core as core
from colonnade._aggregates import OPS, Plan, Request, equal_parts, quantiles_in, rule_for
from colonnade._columns import alone, side_by_side
from colonnade._core import Table
from colonnade._dtypes import NUMBERS, TIMES
from colonnade._group_pairs import GroupPairs
from colonnade._group_parts import GroupParts
from colonnade._group_rows import GroupExtremes, GroupRows
from colonnade._grouping import Grouping
from colonnade._host import is_scalar, upload
from colonnade._labels import Labels, numbered
from colonnade._lazy import np, pd
from colonnade._unsupported import refuse_others, unsupported

if TYPE_CHECKING:
    from colonnade._frame import Frame

_METHODS = OPS.keys() - {"argmin", "argmax", "list"}  # Groups have no methods of those names.
_ALONE = ("describe", "sem", "unique")  # These cannot share a call with others.
_FOR_EACH_ROW = {"cumcount", "cummax", "cummin", "cumprod", "cumsum", "ngroup", "rank"}
_FOR_EACH_ROW |= {"bfill", "diff", "ffill", "pct_change", "shift"}
# Functions that are known to give an aggregate's result, by their module and name.
_FUNCTIONS = {("builtins", "list"): "list", ("builtins", "len"): "size"}
_FUNCTIONS |= {("numpy", name): name for name in ("sum", "prod", "mean", "min", "max")}


class NamedAgg(NamedTuple):
    column: Hashable
    aggfunc: str


def _name_of(func: Any, method: str = "agg") -> str:
    if isinstance(func, str) and func in _METHODS:
        return func
    called = getattr(func, "__name__", func)
    if callable(func) and (name := _FUNCTIONS.get((getattr(func, "__module__", ""), called))):
        return name
    if callable(func) and called in _METHODS and func is getattr(cl.Series, called, None):
        return str(called)
    raise unsupported(f"{method}(func={called!r})")


class GroupBy(GroupRows, GroupParts):
    __slots__ = ()

    def _run(self, asked: list[Request], labels: Labels, options: dict[str, Any]) -> cl.DataFrame:
        plan = Plan(self._source, asked, options)
        if self._spreads:
            return cl.DataFrame._beside_index(self._source, self._spread(plan), labels)
        return self._frame_of(side_by_side(*self._grouping.run(plan)), labels)

    def _run_one(
        self, request: Request, name: Hashable, title: Hashable, options: dict[str, Any]
    ) -> Any:
        plan = Plan(self._source, [request], options)
        if self._spreads:
            return self._row_series(self._spread(plan), name)
        return self._series_of(side_by_side(*self._grouping.run(plan)), name, title)

    def _spread(self, plan: Plan) -> Table:
        return plan.finish_table(self._grouping.spread(plan.table, plan.requests))

    @abstractmethod
    def _apply(self, name: str, numeric_only: bool, others: dict[str, Any], **options: Any) -> Any:
        """One aggregate of every selected column."""

    def size(self) -> Any:
        name = self._source._labels.values[self._positions[0]] if self.ndim == 1 else None
        counted = cl.Series._make(
            alone(self._grouping.keys[0]), numbered(len(self._source)), Labels((name,))
        )
        return SeriesGroupBy(counted, self._grouping, [0])._run_one((0, "size"), name, "size", {})

    @property
    def ngroups(self) -> int:
        return len(self.size())

    def __len__(self) -> int:
        return self.ngroups

    def nunique(self, dropna: bool = True) -> Any:
        return self._apply("nunique", False, {}, skipna=bool(dropna))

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

    def median(self, numeric_only: bool = False, skipna: bool = True) -> Any:
        return self._apply("median", numeric_only, {}, skipna=skipna)

    def quantile(
        self, q: Any = 0.5, interpolation: str = "linear", numeric_only: bool = False
    ) -> Any:
        quantiles = quantiles_in(q)
        if is_scalar(q):
            return self._apply(
                "quantile", numeric_only, {}, q=quantiles[0], interpolation=interpolation
            )
        positions, count = self._chosen(numeric_only), len(quantiles)
        plan = Plan.of_quantiles(self._source, positions, quantiles, interpolation)
        keys, values = self._grouping.run(plan)
        context, groups = keys.context, keys.rows
        parts = [
            side_by_side(keys, alone(core.column_from_scalar(context, each, groups)), part)
            for each, part in zip(quantiles, equal_parts(values, count), strict=True)
        ]
        by_group = upload(context, np.arange(count * groups).reshape(count, groups).T.ravel())
        table = core.gather(context, core.concatenate(context, parts), by_group)
        return self._of_columns(table, positions, (None,))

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

    def describe(self, percentiles: Any = None, include: None = None, exclude: None = None) -> Any:
        """Of the columns that hold numbers."""
        refuse_others("describe", {"include": include, "exclude": exclude})
        kinds, labels = self._source._data_kinds(), self._source._labels
        positions = [i for i in self._positions if kinds[i] in NUMBERS - {"bool"}]
        if not positions or not TIMES.isdisjoint(kinds[i] for i in self._positions):
            raise unsupported("describing groups of times, or groups without numbers,")
        if not self._grouping.sort and len(self._grouping.keys) > 1:
            raise unsupported("describe with sort=False and several keys")
        quantiles = [0.25, 0.5, 0.75] if percentiles is None else sorted(quantiles_in(percentiles))
        if len(set(quantiles)) < len(quantiles):
            raise ValueError("percentiles cannot contain duplicates")
        percents = pd.io.formats.format.format_percentiles(quantiles)
        titles = ["count", "mean", "std", "min", *percents, "max"]
        rules = [*map(rule_for, titles[:4]), *[rule_for("quantile", q=q) for q in quantiles]]
        rules.append(rule_for("max"))
        plan = Plan(self._source, [(i, "count") for i in positions], {})
        plan.requests = [(column, rule) for column, _ in plan.requests for rule in rules]
        keys, values = self._grouping.run(plan)
        casts = [core.Expression("cast", column, type="float64") for column in values.columns]
        table = side_by_side(keys, core.evaluate(keys.context, values, casts))
        if self.ndim == 1:
            return self._frame_of(table, Labels(titles))
        if len(labels.names) > 1:
            raise unsupported("describing groups with a column MultiIndex")
        pairs = [(labels.values[i], title) for i in positions for title in titles]
        return self._frame_of(table, Labels(pairs, (*labels.names, None)))

    def sem(self, ddof: int = 1, numeric_only: bool = False, skipna: bool = True) -> Any:
        positions, grouping = self._chosen(numeric_only), self._grouping
        asked = [(i, name) for name in ("std", "count") for i in positions]
        keys, values = grouping.run(Plan(self._source, asked, {"ddof": ddof, "skipna": skipna}))
        spreads, counts = (part.columns for part in equal_parts(values, 2))
        errors = [
            core.Expression(
                "cast",
                core.Expression("divide", spread, core.Expression("sqrt", count)),
                type=spread.type,
            )
            for spread, count in zip(spreads, counts, strict=True)
        ]
        return self._of_columns(
            side_by_side(keys, core.evaluate(keys.context, values, errors)), positions
        )

    def _of_columns(
        self, table: Table, positions: list[int], more_levels: tuple[Hashable, ...] = ()
    ) -> Any:
        """A result with one column for each of the source's in `positions`."""
        labels = self._source._labels.take(positions)
        if self.ndim == 1:
            return self._series_of(table, labels.values[0], labels.values[0], more_levels)
        return self._frame_of(table, labels, more_levels)

    def agg(self, func: Any = None, *args: Any, **kwargs: Any) -> Any:
        """Takes an aggregate's name, a list or dict of names, or named aggregations."""
        if isinstance(func, str):
            return getattr(self, func if func in _ALONE else _name_of(func))(*args, **kwargs)
        if callable(func) and not (args or kwargs):
            return self._apply(_name_of(func), False, {})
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

    def transform(self, func: Any, *args: Any, **kwargs: Any) -> Any:
        """Takes the name of an aggregate, or of a method that gives a value for each row."""
        if isinstance(func, str) and func in _FOR_EACH_ROW:
            return getattr(self, func)(*args, **kwargs)
        name = _name_of(func, "transform")
        if func == "size":
            sizes = self._grouping.spread(None, [(0, "size")])
            return self._row_series(sizes, self._values().name if self.ndim == 1 else None)
        if name in ("size", "list", "idxmin", "idxmax"):
            raise unsupported(f"transform(func={getattr(func, '__name__', func)!r})")
        if name == "quantile" and not is_scalar(args[0] if args else kwargs.get("q")):
            raise unsupported("transform('quantile', q=list)")
        spreading = copy(self)
        spreading._spreads = True
        return getattr(spreading, name)(*args, **kwargs)

    @abstractmethod
    def _named(self, spec: Any) -> Request:
        """The request for one named aggregation."""

    @abstractmethod
    def _several(self, func: Any) -> tuple[list[Request], Labels]:
        """The requests for a list or dict of aggregates, and their labels."""


def _titled(funcs: Any) -> list[tuple[Hashable, str]]:
    """Each item is an aggregate, or a pair of a title and one."""
    return [
        (func[0], _name_of(func[1]))
        if isinstance(func, tuple)
        else (getattr(func, "__name__", func), _name_of(func))
        for func in funcs
    ]


class SeriesGroupBy(GroupBy, GroupExtremes, GroupPairs):
    __slots__ = ()
    ndim = 1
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

    def value_counts(
        self,
        normalize: bool = False,
        sort: bool = True,
        ascending: bool = False,
        bins: None = None,
        dropna: bool = True,
    ) -> Any:
        refuse_others("value_counts", {"bins": bins})
        return self._value_counts(None, normalize, sort, ascending, dropna)

    def unique(self) -> Any:
        """A list of each group's distinct values, missing ones included, as they first appear."""
        grouping, values = self._grouping, self._values()
        context = grouping.codes.context
        both = side_by_side(core.table_create(context, grouping.keys), values._data_table())
        kept = core.distinct(context, both, both, "first", nan_is_null=True)
        firsts = cl.Series._make(
            alone(kept.column(len(grouping.keys))), numbered(kept.rows), values._labels
        )
        return SeriesGroupBy(firsts, grouping.with_keys(kept.columns[:-1]), [0]).agg(list)

    def apply(self, func: Any) -> Any:
        """Takes only functions that `agg` knows, such as `list`."""
        if isinstance(func, str):
            return self.agg(func)
        return self._apply(_name_of(func, "apply"), False, {})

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
    ndim = 2
    _pandas_path = "api.typing.DataFrameGroupBy"

    def __init__(
        self, source: Frame, grouping: Grouping, positions: list[int], is_selection: bool = False
    ) -> None:
        super().__init__(source, grouping, positions)
        self._selection = frozenset(positions) if is_selection else None

    def _whole(self) -> Frame:
        return self._source if self._selection is None else self._values()

    def value_counts(
        self,
        subset: Any = None,
        normalize: bool = False,
        sort: bool = True,
        ascending: bool = False,
        dropna: bool = True,
    ) -> Any:
        return self._value_counts(subset, normalize, sort, ascending, dropna)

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
        positions = self._chosen(numeric_only)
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
