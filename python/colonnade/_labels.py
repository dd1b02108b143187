"""Column labels, and what a frame knows of its index without touching the device."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

from colonnade._lazy import pd
from colonnade._unsupported import unsupported


class RowAxis:
    """An index: a range, or else the table's first `width` columns.

    Frames that share one of these objects have equal indexes, so aligning them costs nothing.
    """

    __slots__ = ("facts", "names", "range", "width")

    def __init__(self, names: tuple[Hashable, ...], numbers: range | None = None) -> None:
        self.names = names
        self.range = numbers
        self.width = len(names) if numbers is None else 0
        self.facts: dict[str, Any] = {}  # What has been found out about the labels.

    def __reduce__(self) -> tuple[Any, ...]:
        return RowAxis, (self.names, self.range)

    def named(self, names: tuple[Hashable, ...]) -> RowAxis:
        axis = RowAxis(names, self.range)
        axis.facts = self.facts
        return axis


def numbered(rows: int) -> RowAxis:
    return RowAxis((None,), range(rows))


class Labels:
    """Column labels. With several levels, each label is a tuple."""

    __slots__ = ("_lent", "_names", "_pandas", "_positions", "on_device", "values")

    def __init__(self, values: Iterable[Any], names: tuple[Hashable, ...] = (None,)) -> None:
        self.values = tuple(values)
        self._names = names
        self._positions: dict[Hashable, int] | None = None
        self._pandas: Any = None
        self._lent: Any = None
        self.on_device: Any = None  # These labels as an `Index`, once that has been made.

    def __reduce__(self) -> tuple[Any, ...]:
        return Labels, (self.values, self.names)

    @staticmethod
    def infer(source: Iterable[Any]) -> Labels:
        """Takes a pandas index or plain labels. Tuples of one length make levels."""
        if isinstance(source, range):
            source = pd.RangeIndex.from_range(source)
        elif hasattr(source, "names") and not isinstance(source, pd.Index):
            source = source.to_pandas()  # type: ignore[attr-defined]
        if isinstance(source, pd.Index):
            labels = Labels(source.tolist(), tuple(source.names))
            labels._pandas = source.view()
            return labels
        values = tuple(source)
        lengths = {len(label) if isinstance(label, tuple) else 0 for label in values}
        return Labels(values, (None,) * max(lengths.pop() if len(lengths) == 1 else 1, 1))

    @property
    def names(self) -> tuple[Hashable, ...]:
        return self._names if self._lent is None else tuple(self._lent.names)

    @property
    def positions(self) -> dict[Hashable, int]:
        if self._positions is None:
            self._positions = dict(zip(self.values, range(len(self.values)), strict=True))
        return self._positions

    @property
    def is_unique(self) -> bool:
        return len(self.positions) == len(self.values)

    @property
    def has_own_dtype(self) -> bool:
        """Whether the values alone would not give pandas' index back, as with categories."""
        index = self._pandas
        levels = () if index is None else getattr(index, "levels", (index,))
        return any(level.dtype.name not in ("str", "int64", "object") for level in levels)

    def to_pandas(self) -> Any:
        if self._lent is not None:
            return self._lent.view()
        if self._pandas is None:
            self._pandas = self._as_index()
        return self._pandas.view()

    def _as_index(self) -> Any:
        if len(self._names) > 1:
            return pd.MultiIndex.from_tuples(self.values, names=self._names)
        dtype = None if self.values else "str"
        return pd.Index(self.values, dtype=dtype, name=self._names[0], tupleize_cols=False)

    def lend(self) -> tuple[Labels, Any]:
        """A copy and a pandas index that it follows, so that `df.columns.name = ...` works."""
        copy = Labels(self.values, self.names)
        copy._positions, copy.on_device = self._positions, self.on_device
        copy._lent = self.to_pandas()
        copy._pandas = self._pandas
        return copy, copy._lent

    def padded(self, label: Any) -> Any:
        """The label with "" for the levels that it lacks."""
        if len(self._names) == 1:
            return label
        parts = label if isinstance(label, tuple) else (label,)
        return parts + ("",) * (len(self._names) - len(parts))

    def find(self, label: Any) -> list[int]:
        """Every column with this label or, if there are levels, under it."""
        position = self.positions.get(label)
        if position is not None and self.is_unique:
            return [position]
        if len(self._names) == 1:
            return [] if position is None else [i for i, x in enumerate(self.values) if x == label]
        parts = label if isinstance(label, tuple) else (label,)
        return [i for i, x in enumerate(self.values) if x[: len(parts)] == parts]

    def find_all(self, labels: Iterable[Any]) -> list[int]:
        wanted = list(labels)
        positions = self.positions
        if self.is_unique and all(map(positions.__contains__, wanted)):
            return [positions[label] for label in wanted]
        found = [self.find(label) for label in wanted]
        missing = [label for label, places in zip(wanted, found, strict=True) if not places]
        if missing:
            raise KeyError(f"{missing} not in index")
        return [position for places in found for position in places]

    def find_one(self, label: Any) -> int:
        found = self.find(self.padded(label))
        if not found:
            raise KeyError(label)
        if len(found) > 1:
            raise ValueError(f"The column label {label!r} is not unique")
        return found[0]

    def take(self, positions: Iterable[int]) -> Labels:
        values = self.values
        if self.has_own_dtype:
            return Labels.infer(self.to_pandas().take(list(positions)))
        if isinstance(positions, range) and positions.step == 1:
            return Labels(values[positions.start : positions.stop], self.names)
        return Labels([values[i] for i in positions], self.names)

    def extended(self, label: Any) -> Labels:
        return Labels((*self.values, self.padded(label)), self.names)

    def require_unique(self, method: str) -> None:
        if not self.is_unique:
            raise unsupported(f"{method} with repeated column labels")


NO_LABELS = Labels(())


def as_list(one_or_many: Any) -> list[Any]:
    """A tuple is one label, and so is a string."""
    is_one = isinstance(one_or_many, str | bytes | tuple) or not isinstance(one_or_many, Iterable)
    return [one_or_many] if is_one else list(one_or_many)
