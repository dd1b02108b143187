"""Finding one label, or a slice of labels, in an index."""

from __future__ import annotations

from datetime import date
from typing import Any

from colonnade import _core as core
from colonnade._base import Base
from colonnade._categories import codes_of
from colonnade._columns import all_true, alone
from colonnade._core import Column, Table
from colonnade._dtypes import TIMES, value_type
from colonnade._host import cell, is_missing, repeated
from colonnade._lazy import pd
from colonnade._lookup import comparable, is_monotonic, of_one_type, positions_of
from colonnade._unsupported import unsupported

_LONG_INDEX = 1 << 16
_YEAR_AND_MONTH = ("Y", "Q", "M")


def as_label(value: Any, level: Column) -> Any:
    """Text or a date beside times is read as a time. Text that is no time is a KeyError."""
    if not isinstance(value, str) and type(value) is not date:
        return value
    of = value_type(level)
    if of.kind not in (TIMES if isinstance(value, str) else ("timestamp",)):
        return value
    try:
        moment = pd.Timedelta(value) if of.kind == "duration" else pd.Timestamp(value)
    except ValueError:
        raise KeyError(value) from None
    return moment.tz_localize(of.zone) if of.zone and moment.tz is None else moment


def _is_plain_label(level: Column, value: Any) -> bool:
    """Whether it is an integer or text of the level's own type, and so needs no reading."""
    if type(value) is int:
        return level.kind == "int64" and -(2**63) <= value < 2**63
    return type(value) is str and level.kind == "string"


def _needle(level: Column, value: Any) -> Column | None:
    """One row, or None if no label of this level can equal it."""
    if _is_plain_label(level, value):
        return core.column_from_scalar(level.context, value, 1)
    if type(value) is int and not -(2**63) <= value < 2**64:
        value = float(value)
    elif type(value) is float and level.kind == "float32":
        value = core.Scalar(value, "float32")
    needle = repeated(level.context, as_label(value, level), 1)
    if needle.type == level.type or comparable(alone(level), alone(needle)):
        return needle
    return None


def _test(level: Column, comparison: str, value: Any) -> Column:
    needle = _needle(level, value)
    if needle is None or level.kind == "null":
        return core.column_from_scalar(level.context, False, len(level))
    return core.compare(level.context, level, comparison, needle, missing_is_false=True)


def both(left: Column | None, right: Column) -> Column:
    return right if left is None else core.logic(left.context, left, "and", right)


def _period(level: Column, value: Any) -> Any:
    """The span that text such as "2020-03" stands for in a level of timestamps."""
    if level.kind != "timestamp" or not isinstance(value, str):
        return None
    as_label(value, level)
    return None if pd.Timestamp(value).tz else pd.Period(value)


def _start(period: Any, level: Column) -> Any:
    return period.start_time.tz_localize(level.type.zone)


def _is_finer(level: Column, period: Any) -> bool:
    """Then pandas reads the text as a span, and otherwise as one moment."""
    if period.freqstr.split("-")[0] in _YEAR_AND_MONTH:
        return True
    context = level.context
    clock = core.time_localize(context, level, None) if level.type.zone else level
    length = ((period + 1).start_time - period.start_time).value
    floored = core.time_round(context, clock, "floor", nanoseconds=length)
    return not all_true(core.compare(context, clock, "equal", floored))


def matches(level: Column, value: Any) -> tuple[Column, bool]:
    """A mask of the rows with this label, and whether the label named a span of time."""
    if _is_plain_label(level, value):
        return _test(level, "equal", value), False
    if is_missing(value):
        return core.is_null(level.context, level, nan_is_null=True), False
    if (
        level.kind in ("struct", "dictionary")
        and value_type(level).kind == "struct"
        and not isinstance(value, pd.Interval)
    ):
        raise unsupported("finding a value within an index of intervals")
    period = _period(level, value)
    if period is None or not _is_finer(level, period):
        return _test(level, "equal", value), False
    after = _test(level, "greater_equal", _start(period, level))
    return both(after, _test(level, "less", _start(period + 1, level))), True


def rows_from_table(source: Base, value: Any) -> Column | None:
    """A label's rows in a long flat index, which gets a hash table when it is searched again.

    None if the index must be scanned.
    """
    axis = source._axis
    if axis.width != 1 or len(source) < _LONG_INDEX or is_missing(value):
        return None
    level = source._table.column(0)
    needle = None if _period(level, value) else _needle(level, value)
    if needle is None or not axis.facts.get("searched"):
        axis.facts["searched"] = True
        return None
    if "table" not in axis.facts:
        axis.facts["table"] = core.JoinIndex(level.context, alone(level))
    try:
        rows: Column = axis.facts["table"].join(alone(needle), "inner", ordered=True)[1]
    except TypeError:
        return None
    return rows


def lies_outside(source: Base, text: str) -> bool:
    """Whether a span of time is wholly before or after an index that is in order."""
    return (in_order(source) or in_order(source, descending=True)) and len(source) in (
        _bound(source, text, False),
        len(source) - _bound(source, text, True),
    )


def in_order(source: Base, descending: bool = False) -> bool:
    """Whether the index is monotonic. The answer is kept."""
    axis, fact = source._axis, "falling" if descending else "rising"
    if axis.range is not None:
        return len(axis.range) < 2 or (axis.range.step < 0) == descending
    if fact not in axis.facts:
        axis.facts[fact] = is_monotonic(source._index_table(), descending)
    return bool(axis.facts[fact])


def _sought(level: Column, value: Any) -> tuple[Column, Column]:
    """The level and a label, as columns that sort together."""
    needle = _needle(level, value)
    if needle is None:
        raise TypeError(f"cannot slice an index of {value_type(level).kind} with {value!r}")
    if level.kind != "dictionary":
        return of_one_type(level, needle)
    code = positions_of(alone(level.child(0)), alone(needle))
    if code.null_count:
        raise KeyError(value)
    return of_one_type(codes_of(level), code)


def _search(keys: Table, label: tuple[Any, ...], after: bool, descending: bool) -> int:
    context = keys.context
    if len(label) == 1:
        level, needle = _sought(keys.column(0), label[0])
        keys, needles = alone(level), alone(needle)
    else:
        sides = zip(*map(_sought, keys.columns, label), strict=True)
        keys, needles = (core.table_create(context, side) for side in sides)
    order = [(descending, False)] * len(label)
    place = core.search_sorted(context, keys, needles, order, after_equal=after)
    return int(core.column_get(context, place, 0).value)


def _bound(source: Base, label: Any, is_end: bool) -> int:
    """The first row of a slice that starts at this label, or the row after one that ends there."""
    keys = source._index_table()
    context, first = keys.context, keys.column(0)
    if keys.column_count > 1:
        label = label if isinstance(label, tuple) else (label,)
        keys = core.table_select(context, keys, range(len(label)))
        if not in_order(source) and not is_monotonic(keys):
            raise pd.errors.UnsortedIndexError("slicing an index of several levels needs it sorted")
    else:
        label = (label,)
    period = _period(keys.column(len(label) - 1), label[-1])
    rising = source._axis.width > 1 or in_order(source)
    if rising or in_order(source, descending=True):
        if period is None:
            return _search(keys, label, is_end, not rising)
        edge = _start(period + 1 if is_end == rising else period, keys.column(len(label) - 1))
        return _search(keys, (*label[:-1], edge), not rising, not rising)
    _sought(first, label[0])
    rows = core.true_rows(context, matches(first, label[0])[0])
    if not len(rows):
        raise KeyError(label[0])
    begin, end = int(cell(rows, 0)), int(cell(rows, len(rows) - 1)) + 1
    if end - begin != len(rows):
        raise KeyError(f"Cannot get a slice bound for the non-unique label {label[0]!r}")
    return end if is_end else begin


def between(level: Column, start: Any, stop: Any) -> Column:
    """A mask of the labels from `start` to `stop`, either of which may be None."""
    mask = None
    if start is not None:
        mask = _test(level, "greater_equal", start)
    if stop is not None:
        period = _period(level, stop)
        test = ("less_equal", stop) if period is None else ("less", _start(period + 1, level))
        mask = both(mask, _test(level, *test))
    return core.column_from_scalar(level.context, True, len(level)) if mask is None else mask


def label_slice(source: Base, key: slice) -> slice | Column:
    """The rows from one label to another, both included."""
    start, stop, step = key.start, key.stop, key.step
    if (start is None and stop is None) or not len(source):
        return slice(None, None, step)
    if source._axis.range is not None:
        positions: slice = source._pandas_index().slice_indexer(start, stop, step)
        return positions
    level = source._table.column(0)
    by_text = all(end is None or isinstance(end, str) for end in (start, stop))
    if by_text and source._axis.width == 1 and level.kind == "timestamp" and not in_order(source):
        return _unordered_times(level, key)
    backwards = step is not None and step < 0
    if backwards:
        start, stop = stop, start
    begin = 0 if start is None else _bound(source, start, False)
    end = len(source) if stop is None else _bound(source, stop, True)
    if not backwards:
        return slice(begin, end, step)
    return slice(end - 1, begin - 1 if begin else None, step) if begin < end else slice(0)


def _unordered_times(level: Column, key: slice) -> Column:
    """pandas filters these, but only between times that the index has."""
    if key.step not in (None, 1):
        raise unsupported("a slice with a step in an unsorted index of times")
    for text, is_end in ((key.start, False), (key.stop, True)):
        if text is not None:
            period = _period(level, text)
            edge = (
                text
                if period is None or not is_end
                else period.end_time.tz_localize(level.type.zone)
            )
            if not len(core.true_rows(level.context, _test(level, "equal", edge))):
                raise KeyError(f"an unsorted index of times cannot be sliced at {text!r}")
    return between(level, key.start, key.stop)
