"""merge and join."""

from __future__ import annotations

from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._columns import take
from colonnade._construct import adopted
from colonnade._frame import Frame
from colonnade._lookup import key_order
from colonnade._merge_keys import Keys, Rows, index_keys, merge_error, named_keys, shared_levels
from colonnade._merge_result import Merged
from colonnade._unsupported import refuse_others, unsupported

__all__ = ["merge"]

_KINDS = {
    "inner": "inner",
    "left": "left",
    "right": "right",
    "outer": "full",
    "cross": "cross",
    "left_anti": "left",
    "right_anti": "right",
    "leftsemi": "semi",
    "leftanti": "anti",
}


def merge(
    left: Any,
    right: Any,
    how: str = "inner",
    on: Any = None,
    left_on: Any = None,
    right_on: Any = None,
    left_index: bool = False,
    right_index: bool = False,
    sort: bool = False,
    suffixes: Any = ("_x", "_y"),
    *,
    indicator: Any = False,
    validate: str | None = None,
    **others: Any,
) -> cl.DataFrame:
    """As in pandas. "leftsemi" and "leftanti" give the left rows with a match, or without one."""
    refuse_others("merge", others)
    if how not in _KINDS:
        raise ValueError(f"{how!r} is not a valid Merge type: {', '.join(_KINDS)}")
    kind, left, right = _KINDS[how], _as_frame(left), _as_frame(right)
    if len(left._labels.names) != len(right._labels.names):
        raise merge_error("Not allowed to merge between different levels")
    keys = _keys(left, right, kind, on, (left_on, right_on), (left_index, right_index))
    if validate is not None:
        keys.validate(validate, left, right)
    if kind in ("semi", "anti"):
        if indicator:
            raise unsupported(f"merge(how={how!r}, indicator={indicator!r})")
        return _left_rows(left, keys.match(left, right, kind), keys, sort, right_index)

    on_indexes = left_index and right_index
    on_level = on_indexes and _is_on_one_level(left, right)
    rows = _rows_by_level(left, right, keys, kind) if on_level else keys.match(left, right, kind)
    if on_indexes and len(left._axis.names) > 1 and left._axis.names != right._axis.names:
        sort = False  # pandas does not sort indexes whose levels differ.
    if keys.pairs and (sort or kind == "full") and not on_level:
        rows = keys.sorted(rows, on_indexes)
    merged = Merged(left, right, keys, rows, suffixes)
    if on_level:
        merged.take_index_of(len(left._axis.names) == 1)
    elif on_indexes:
        merged.join_indexes(shared_levels(left, right), kind == "right")
    elif right_index or left_index:
        source = int(left_index)
        merged.take_index_of(
            source if len(merged.sides[source]) or how == ("left", "right")[source] else 1 - source
        )
    if indicator:
        merged.add_indicator(indicator)
    if not on_indexes:
        merged.add_keys()
    return _unmatched(merged, kind) if how.endswith("_anti") else merged.frame()


def _as_frame(side: Any) -> cl.DataFrame:
    side = adopted(side)
    if isinstance(side, cl.Series):
        if side.name is None:
            raise ValueError("Cannot merge a Series without a name")
        return side.to_frame()
    if not isinstance(side, cl.DataFrame):
        raise TypeError(f"Can only merge Series or DataFrame objects, a {type(side)} was passed")
    return side


def _keys(
    left: cl.DataFrame,
    right: cl.DataFrame,
    kind: str,
    on: Any,
    labels: tuple[Any, Any],
    indexes: tuple[bool, bool],
) -> Keys:
    if not all(isinstance(index, bool) for index in indexes):
        raise ValueError("left_index and right_index must be of type bool")
    given = [(keys is not None) + index for keys, index in zip(labels, indexes, strict=True)]
    if kind == "cross":
        if on is not None or any(given):
            raise merge_error("A cross merge takes no on, left_on, right_on or index argument")
        return Keys([], [])
    if given != [0, 0] and (on is not None or given != [1, 1]):
        raise merge_error(
            'Pass either "on", or one of "left_on" and "left_index" '
            'with one of "right_on" and "right_index"'
        )
    if all(indexes):
        mine, theirs = (
            [index_keys(side)[level] for level in levels]
            for side, levels in zip((left, right), shared_levels(left, right), strict=True)
        )
        return Keys(mine, theirs)
    if not any(given):
        on = [label for label in left if label in right] if on is None else on
        labels = on, on
    mine, theirs = (
        index_keys(side) if index else named_keys(side, keys)
        for side, keys, index in zip((left, right), labels, indexes, strict=True)
    )
    if not mine:
        raise merge_error("No common columns to perform merge on")
    return Keys(mine, theirs)


def _is_on_one_level(left: Frame, right: Frame) -> bool:
    return (len(left._axis.names) == 1) != (len(right._axis.names) == 1)


def _rows_by_level(left: Frame, right: Frame, keys: Keys, kind: str) -> Rows:
    """A flat index is looked up for each row of a deeper one, whose rows and order are kept."""
    if len(right._axis.names) == 1:
        return keys.match(left, right, "inner" if kind in ("inner", "right") else "left")
    flipped = Keys([pair[1] for pair in keys.pairs], [pair[0] for pair in keys.pairs])
    found = flipped.match(right, left, "inner" if kind in ("inner", "left") else "left")
    return Rows(found.right, found.left)


def _left_rows(
    left: cl.DataFrame, rows: Rows, keys: Keys, sort: bool, keep_index: bool
) -> cl.DataFrame:
    chosen = rows.left
    assert chosen is not None
    if sort:
        chosen = take(chosen, key_order(core.table_create(chosen.context, keys.merged(rows))))
    return left._gather_rows(chosen, ignore_index=not keep_index)


def _unmatched(merged: Merged, kind: str) -> cl.DataFrame:
    other = merged.rows.right if kind == "left" else merged.rows.left
    frame = merged.frame()
    return (
        frame.head(0) if other is None else frame._filter_rows(core.is_null(other.context, other))
    )


class FrameJoining(Frame):
    __slots__ = ()

    def merge(self, right: Any, *arguments: Any, **options: Any) -> cl.DataFrame:
        """Takes the arguments of `colonnade.merge`."""
        return merge(self, right, *arguments, **options)

    def join(
        self,
        other: Any,
        on: Any = None,
        how: str = "left",
        lsuffix: str = "",
        rsuffix: str = "",
        sort: bool = False,
        validate: str | None = None,
        *,
        suffixes: Any = None,
    ) -> cl.DataFrame:
        if suffixes is not None and (lsuffix or rsuffix):
            raise ValueError("Cannot specify both 'suffixes' and 'lsuffix'/'rsuffix'.")
        suffixes = (lsuffix, rsuffix) if suffixes is None else suffixes
        options: dict[str, Any] = {"sort": sort, "suffixes": suffixes, "validate": validate}
        if how == "cross":
            return merge(self, other, how, on, **options)
        if not isinstance(other, list | tuple):
            return merge(self, other, how, None, on, None, on is None, True, **options)
        if on is not None:
            raise ValueError("Joining multiple DataFrames only supported for joining on index")
        if any(suffixes):
            raise ValueError("Suffixes not supported when joining multiple DataFrames")
        if how not in ("left", "inner", "outer"):
            raise unsupported(f"join(other=a list, how={how!r})")
        joined = _as_frame(self)
        for each in other:
            joined = merge(joined, each, how, left_index=True, right_index=True, **options)
        return joined
