"""`resample`: a groupby on the numbers of consecutive stretches of time."""

from __future__ import annotations

from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._binning import bins_of
from colonnade._columns import alone
from colonnade._core import Column
from colonnade._host import to_python
from colonnade._labels import Labels
from colonnade._lazy import pd
from colonnade._unsupported import Partial, unsupported
from colonnade.index import Index, as_index

_AGGREGATES = "agg aggregate count first last max mean median min nunique prod size std sum var"
# These take in the whole of their last day.
_PERIOD_ENDS = {"W", "ME", "QE", "YE", "BME", "BQE", "BYE"}


class Resampler(Partial):
    __slots__ = ("_groups", "_index")
    _pandas_path = "api.typing.Resampler"

    def __init__(self, groups: Any, index: Index) -> None:
        self._groups, self._index = groups, index

    def __getitem__(self, key: Any) -> Resampler:
        return Resampler(self._groups[key], self._index)

    def __getattr__(self, name: str) -> Any:
        if name not in _AGGREGATES.split():
            is_column = not name.startswith("_") and name in self._groups._source._labels.positions
            return self[name] if is_column else super().__getattr__(name)

        def aggregate(*args: Any, **kwargs: Any) -> Any:
            return getattr(self._groups, name)(*args, **kwargs)._rows_onto(None, self._index)

        return aggregate


def resample(source: Any, rule: Any, on: Any, closed: Any, label: Any, anchor: Any) -> Resampler:
    """`anchor` has pandas' `origin` and `offset`."""
    if on is not None:
        source = source.set_index(on)
    times = source._index_columns()[0]
    if len(source._axis.names) > 1 or times.kind != "timestamp":
        if times.kind == "duration":
            raise unsupported("resample of durations")
        raise TypeError("Only valid with an index of times")
    # The stretches depend on the two extremes alone, and are pandas' own labels.
    requests = [(0, "min"), (0, "max")]
    ends = [to_python(each) for each in core.reduce(times.context, alone(times), requests)]
    if ends[0] is pd.NaT:
        raise unsupported("resample without any time")
    model = pd.Series(0, pd.DatetimeIndex(ends, name=source._axis.names[0]))
    stretches = model.resample(rule, closed=closed, label=label, **anchor)
    labels = stretches.size().index
    rights = model.resample(rule, closed=stretches.closed, label="right", **anchor).size().index
    right = stretches.closed == "right"
    if right and labels.freq.rule_code.split("-")[0] in _PERIOD_ENDS:
        rights, right = rights + pd.DateOffset(days=1), False
    key = cl.Series._on_index_of(source, [_numbered(times, rights, right)], Labels((None,)))
    return Resampler(source.groupby(key, observed=False), as_index(times.context, labels))


def _numbered(times: Column, rights: Any, right: bool) -> Column:
    """A categorical, so that empty stretches have a row too."""
    numbers = pd.RangeIndex(len(rights))
    return bins_of(times, rights, right, [*numbers, -1], numbers)
