"""The rows and columns that a key stands for."""

from __future__ import annotations

import operator
from typing import Any, NamedTuple, TypeAlias, TypeVar

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._columns import alone, take
from colonnade._core import Column, Table
from colonnade._dtypes import INTEGERS, TIMES
from colonnade._host import cell, is_scalar, upload
from colonnade._label_search import (
    as_label,
    between,
    both,
    label_slice,
    lies_outside,
    matches,
    rows_from_table,
)
from colonnade._lazy import np, pd
from colonnade._lookup import comparable, is_among, pairs, positions_of
from colonnade._unsupported import unsupported

Source = TypeVar("Source", bound=Base)
Rows: TypeAlias = int | slice | Column  # A column is a mask or positions.
ALL = slice(None)


class Chosen(NamedTuple):
    rows: Rows
    used_levels: tuple[int, ...] = ()  # Each has one label in these rows, so results drop it.


def is_one(key: Any) -> bool:
    return not isinstance(key, slice) and is_scalar(key)


def _is_boolean(key: Any) -> bool:
    if isinstance(key, list):
        return bool(key) and all(isinstance(item, bool | np.bool_) for item in key)
    return getattr(getattr(key, "dtype", None), "kind", None) == "b" and not is_scalar(key)


def as_mask(source: Base, key: Any) -> Column | None:
    """The mask that a key stands for, if it is made of booleans."""
    if not isinstance(key, cl.Series):
        if isinstance(key, cl.DataFrame) or not _is_boolean(key):
            return None
        if not isinstance(key, pd.Series):
            if len(key) != len(source):
                raise WrongLength(f"Item wrong length {len(key)} instead of {len(source)}.")
            return (
                key._index_columns()[0]
                if isinstance(key, Base)
                else upload(source._table.context, key)
            )
        key = cl.Series(key)
    mask: Column = key._column
    if mask.kind != "bool":
        return None
    rows = source._rows_for(key)
    if rows is None:
        return mask
    if rows.null_count:
        raise pd.errors.IndexingError("Unalignable boolean Series provided as indexer")
    return take(mask, rows)


class WrongLength(ValueError, IndexError):
    """pandas raises the one from a frame's `[]` and the other elsewhere."""


# By position


def host_positions(key: Any, count: int) -> Any:
    """A NumPy array of positions, with negative ones counted from the end."""
    positions = np.asarray(key)
    if positions.ndim != 1 or (positions.size and positions.dtype.kind not in "iub"):
        raise IndexError("positions must be a flat sequence of integers")
    if positions.dtype.kind == "b":
        return np.arange(count)[positions]
    if not positions.size:
        return positions.astype("int64")
    least = positions.min()
    if not -count <= least <= positions.max() < count:
        raise IndexError("positional indexers are out-of-bounds")
    positions = positions.astype("int64", copy=False)
    return np.where(positions < 0, positions + count, positions) if least < 0 else positions


def one_position(key: Any, count: int) -> int:
    if isinstance(key, bool):
        raise TypeError("a position must be an integer, not a boolean")
    position = operator.index(key)
    if not -count <= position < count:
        raise IndexError("single positional indexer is out-of-bounds")
    return position % count


def rows_at(source: Base, key: Any) -> Rows:
    """Takes a position, a slice, a mask or positions."""
    if isinstance(key, slice):
        return key
    if is_scalar(key):
        return one_position(key, len(source))
    mask = as_mask(source, key)
    if mask is not None:
        return mask
    context = source._table.context
    if isinstance(key, cl.Series):
        rows = key._column
        usable = rows.kind in INTEGERS and not rows.null_count
        if usable and (core.column_reduce(context, rows, "min").value or 0) >= 0:
            return rows
    return upload(context, host_positions(key, len(source)))


def columns_at(source: Base, key: Any) -> Any:
    """A position, or a sequence of them."""
    count = len(source._labels.values)
    if isinstance(key, slice):
        return range(count)[key]
    return one_position(key, count) if is_scalar(key) else host_positions(key, count).tolist()


# By label


def labels_table(source: Base, labels: Any, level: int | None = None) -> Table:
    """A sequence of labels, to look up in one level of an index or else in its first levels."""
    if not isinstance(labels, Base | range) and not hasattr(labels, "dtype"):
        labels = list(labels)
        if source._axis.width and not any(isinstance(label, tuple) for label in labels):
            column = source._table.column(level or 0)
            if column.kind in TIMES:
                labels = [as_label(label, column) for label in labels]
    return cl.index.as_index(source._table.context, labels)._index_table()


def require_present(wanted: Table, present: Column, where: str) -> None:
    """`present` says which wanted labels the index has."""
    context = wanted.context
    absent = core.filter(context, wanted, core.logic(context, present, "not"))
    if absent.rows:
        rows = [
            tuple(cell(level, row) for level in absent.columns)
            for row in range(min(absent.rows, 10))
        ]
        shown = pd.Index([row if len(row) > 1 else row[0] for row in rows]).tolist()
        raise KeyError(f"{shown} not {where}")


def _rows_with_labels(source: Base, labels: Any) -> Column:
    wanted = labels_table(source, labels)
    context, numbers = wanted.context, source._axis.range
    if not wanted.rows:
        return core.sequence(context, 0, 1, 0)
    if numbers == range(len(source)) and wanted.kinds == ["int64"] and not wanted.null_counts[0]:
        least, most = core.reduce(context, wanted, [(0, "min"), (0, "max")])
        if 0 <= least.value <= most.value < len(source):
            return wanted.column(0)
    keys = source._index_table()
    if wanted.column_count < keys.column_count:
        keys = core.table_select(context, keys, range(wanted.column_count))
    sides = comparable(wanted, keys)
    rows = None if sides is None else pairs(*sides, "left")[1]
    if rows is None or rows.null_count:
        require_present(wanted, is_among(wanted, keys), "in index")
    assert rows is not None
    return rows


def _rows_with_label(source: Base, label: tuple[Any, ...]) -> Chosen:
    """Takes a value for each of the first levels."""
    levels = source._index_columns()
    rows, exact = rows_from_table(source, label[0]), [0]
    if rows is None:
        mask, exact = None, []
        for i, part in enumerate(label):
            hits, is_span = matches(levels[i], part)
            mask = both(mask, hits)
            if not is_span:
                exact.append(i)
        assert mask is not None
        rows = core.true_rows(mask.context, mask)
    if not len(rows) and (exact or len(levels) > 1 or lies_outside(source, label[0])):
        raise KeyError(label if len(label) > 1 else label[0])
    if len(exact) < len(levels):
        return Chosen(rows, tuple(exact))
    return Chosen(core.column_get(rows.context, rows, 0).value if len(rows) == 1 else rows)


def _rows_by_level(source: Base, key: tuple[Any, ...]) -> Chosen:
    """Takes a label, a list, a slice or a mask for each of the first levels."""
    context = source._table.context
    mask = core.column_from_scalar(context, True, len(source))
    used, places = [], []
    for i, (level, part) in enumerate(zip(source._index_columns(), key, strict=False)):
        if isinstance(part, slice):
            if part.step is not None or (level.kind == "dictionary" and part != ALL):
                raise unsupported("a slice of one level with a step, or of categories,")
            hits = between(level, part.start, part.stop)
        elif is_scalar(part):
            hits = matches(level, part)[0]
            used.append(i)
        elif (given := as_mask(source, part)) is not None:
            hits = given
        else:
            wanted = labels_table(source, part, i)
            require_present(wanted, is_among(wanted, alone(level)), "in index")
            places.append(positions_of(core.distinct(context, wanted, wanted), alone(level)))
            hits = is_among(alone(level), wanted)
        if isinstance(part, slice) and any(isinstance(later, list) for later in key[i + 1 :]):
            places.append(
                core.sequence(context, 0, 1, len(source)) if part != ALL or i == 0 else level
            )
        mask = both(mask, hits)
    rows = core.true_rows(context, mask)
    if used and not len(rows):
        raise KeyError(key)
    if places:
        order = core.gather(context, core.table_create(context, places), rows)
        rows = take(rows, core.sorted_order(context, order))
    return Chosen(rows, tuple(used) if source.ndim == 1 and not places else ())


def rows_labelled(source: Base, key: Any) -> Chosen:
    """Takes a label, a slice of labels, a mask or labels."""
    numbers = source._axis.range
    if numbers is not None and type(key) is int:
        if key not in numbers:
            raise KeyError(key)
        return Chosen(numbers.index(key))
    if isinstance(key, slice):
        return Chosen(label_slice(source, key))
    if isinstance(key, tuple):
        if not 0 < len(key) <= source._axis.width or source._axis.width < 2:
            raise KeyError(key)
        return (_rows_with_label if all(map(is_one, key)) else _rows_by_level)(source, key)
    if is_scalar(key):
        return _rows_with_label(source, (key,))
    if isinstance(key, set | dict):
        raise TypeError(f"A {type(key).__name__} cannot be an indexer. Use a list instead.")
    if getattr(key, "ndim", 1) > 1:
        raise ValueError("Cannot index with multidimensional key")
    mask = as_mask(source, key)
    return Chosen(_rows_with_labels(source, key) if mask is None else mask)


def columns_labelled(source: Base, key: Any) -> Any:
    """The positions for a slice of labels, a mask, labels, or a key for each level."""
    labels = source._labels
    if isinstance(key, slice):
        if key != ALL:
            key = labels.to_pandas().slice_indexer(key.start, key.stop, key.step)
        return range(len(labels.values))[key]
    if isinstance(key, tuple):
        return labels.to_pandas().get_locs(key).tolist()
    if isinstance(key, cl.Series):
        key = key.to_pandas()
    if not _is_boolean(key):
        return labels.find_all(key)
    if isinstance(key, pd.Series) and not key.index.equals(labels.to_pandas()):
        key = key.loc[labels.to_pandas()]
    return columns_at(source, key)


# Taking


def take_rows(source: Source, rows: slice | Column) -> Source:
    if isinstance(rows, slice):
        return source._copy() if rows == ALL else source._slice_rows(rows)
    return source._filter_rows(rows) if rows.kind == "bool" else source._gather_rows(rows)


def as_positions(source: Base, rows: Rows) -> Column:
    context = source._table.context
    if isinstance(rows, Column):
        return core.true_rows(context, rows) if rows.kind == "bool" else rows
    chosen = range(rows, rows + 1) if isinstance(rows, int) else range(len(source))[rows]
    return upload(context, chosen)
