"""merge and join."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._construct import adopted
from colonnade._core import Column, Table
from colonnade._dtypes import NESTED, require_same_fields
from colonnade._frame import Frame
from colonnade._unsupported import refuse_others, unsupported

__all__ = ["merge"]


def merge(
    left: Any,
    right: Any,
    how: str = "inner",
    on: Any = None,
    left_on: Any = None,
    right_on: Any = None,
    *,
    sort: bool = False,
    suffixes: Any = ("_x", "_y"),
    **others: Any,
) -> cl.DataFrame:
    """The rows of `left` with a match ("leftsemi") or without one ("leftanti"), in order.

    Missing keys match each other, as in pandas. No column comes from `right`, so none takes a
    suffix.
    """
    refuse_others("merge", others)
    if how not in ("leftsemi", "leftanti"):
        if how in ("inner", "left", "right", "outer", "cross", "left_anti", "right_anti"):
            raise unsupported(f"merge(how={how!r})")
        raise ValueError(f"{how!r} is not a valid Merge type")
    left, right = _as_frame(left), _as_frame(right)
    left_labels, right_labels = _merge_labels(left, right, on, left_on, right_on)
    left_keys, right_keys = _merge_keys(left, left_labels), _merge_keys(right, right_labels)
    if any(label in left._axis.names for label in left_labels):
        raise unsupported("merge(on=a level of the left index)")
    if len(left) and len(right):
        rows = _matching_rows(left_keys, right_keys, how, f"{left_labels} and {right_labels}")
        result: cl.DataFrame = left._gather_rows(rows, ignore_index=True)
    else:  # As in pandas, the types of an empty side do not matter.
        result = (left if how == "leftanti" else left.head(0))._without_index()
    return result.sort_values(left_labels, ignore_index=True) if sort else result


def _matching_rows(left: Table, right: Table, how: str, labels: str) -> Column:
    for mine, theirs in zip(left.types, right.types, strict=True):
        if mine.kind in NESTED:
            require_same_fields(mine.to_arrow(), theirs.to_arrow(), "merge")
    kind = how.removeprefix("left")
    try:
        return core.membership_join(
            left.context, left, right, kind, nulls_match=True, nan_is_null=True
        )
    except TypeError as error:
        raise ValueError(f"cannot merge on {labels}: {error}") from None


def _as_frame(side: Any) -> cl.DataFrame:
    side = adopted(side)
    if isinstance(side, cl.Series):
        if side.name is None:
            raise ValueError("Cannot merge a Series without a name")
        return side.to_frame()
    if not isinstance(side, cl.DataFrame):
        raise TypeError(f"Can only merge Series or DataFrame objects, a {type(side)} was passed")
    return side


def _merge_labels(
    left: cl.DataFrame, right: cl.DataFrame, on: Any, left_on: Any, right_on: Any
) -> tuple[list[Any], list[Any]]:
    if left_on is None and right_on is None:
        left_on = right_on = [label for label in left if label in right] if on is None else on
    elif on is not None or left_on is None or right_on is None:
        raise ValueError('Pass either "on", or both "left_on" and "right_on"')
    left_labels, right_labels = (
        list(keys) if isinstance(keys, list | tuple) else [keys] for keys in (left_on, right_on)
    )
    if len(left_labels) != len(right_labels):
        raise ValueError("len(right_on) must equal len(left_on)")
    if not left_labels:
        raise ValueError("No common columns to perform merge on")
    return left_labels, right_labels


def _merge_keys(side: cl.DataFrame, labels: list[Any]) -> Table:
    if not all(isinstance(label, Hashable) for label in labels):
        raise unsupported("merge(on=an array)")
    return core.table_create(side._table.context, map(side._key_column, labels))


class FrameJoining(Frame):
    __slots__ = ()

    def merge(
        self,
        right: Any,
        how: str = "inner",
        on: Any = None,
        left_on: Any = None,
        right_on: Any = None,
        **others: Any,
    ) -> cl.DataFrame:
        return merge(self, right, how, on, left_on, right_on, **others)


class SeriesJoining(Frame):
    __slots__ = ()
