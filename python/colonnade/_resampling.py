"""`resample` and `Grouper`: groups of consecutive stretches of time."""

from __future__ import annotations

from collections.abc import Hashable
from datetime import timedelta
from typing import TYPE_CHECKING, Any, TypeVar

from colonnade import _core as core
from colonnade._binning import bins_of
from colonnade._columns import alone
from colonnade._core import Column
from colonnade._host import to_python
from colonnade._lazy import pd
from colonnade._unsupported import Partial, unsupported

if TYPE_CHECKING:
    from colonnade._frame import Frame

Source = TypeVar("Source", bound="Frame")

_AGGREGATES = {"agg", "aggregate", "count", "first", "last", "max", "mean", "median", "min"}
_AGGREGATES |= {"nunique", "prod", "quantile", "sem", "size", "std", "sum", "var"}
# These take in the whole of their last day.
_PERIOD_ENDS = {"W", "ME", "QE", "YE", "BME", "BQE", "BYE"}


class Resampler(Partial):
    __slots__ = ("_groups",)
    _pandas_path = "api.typing.Resampler"

    def __init__(self, groups: Any) -> None:
        self._groups = groups

    def __getitem__(self, key: Any) -> Resampler:
        return Resampler(self._groups[key])

    def __getattr__(self, name: str) -> Any:
        if name in _AGGREGATES:
            return getattr(self._groups, name)
        is_column = not name.startswith("_") and name in self._groups._source._labels.positions
        return self[name] if is_column else super().__getattr__(name)


def is_grouper(key: Any) -> bool:
    return type(key).__name__ in ("Grouper", "TimeGrouper")


def grouped_column(source: Frame, grouper: Any) -> tuple[Hashable, Column]:
    """The name and the values of the column or level that a `Grouper` names."""
    if grouper.key is not None:
        return grouper.key, source._key_column(grouper.key)
    if grouper.level is None and len(source._axis.names) > 1:
        raise TypeError("Only valid with an index of times")
    level = 0 if grouper.level is None else source._level_number(grouper.level)
    return source._axis.names[level], source._index_columns()[level]


def in_time_order(source: Source, by: Any) -> Source:
    """pandas sorts the rows for a `Grouper` of times, unless that is in a list."""
    if not is_grouper(by) or by.freq is None:
        return source._copy()
    times, order = alone(grouped_column(source, by)[1]), [(False, True)]
    if core.is_sorted(times.context, times, order):
        return source._copy()
    return source._gather_rows(core.sorted_order(times.context, times, order))


def stretches_of(times: Column, grouper: Any) -> Column:
    """Each time's stretch, as a categorical of labels that has the empty stretches too."""
    if times.kind == "duration":
        raise unsupported("resample of durations")
    if times.kind != "timestamp":
        raise TypeError("Only valid with an index of times")
    # The stretches depend on the two extremes alone, and are pandas' own labels.
    requests = [(0, "min"), (0, "max")]
    ends = [to_python(each) for each in core.reduce(times.context, alone(times), requests)]
    if ends[0] is pd.NaT:
        raise unsupported("resample without any time")
    model = pd.Series(0, pd.DatetimeIndex(ends))
    anchor = {name: getattr(grouper, name) for name in ("closed", "origin", "offset")}
    labels = model.resample(grouper.freq, label=grouper.label, **anchor).size().index
    rights = labels
    if grouper.label == "left":  # Any edge above the last time will do.
        rights = labels[1:].insert(len(labels) - 1, ends[1] + timedelta(days=1))
    right = grouper.closed == "right"
    if right and grouper.freq.rule_code.split("-")[0] in _PERIOD_ENDS:
        rights, right = rights + pd.DateOffset(days=1), False
    return bins_of(times, rights, right, [*range(len(labels)), -1], labels)
