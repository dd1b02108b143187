"""Moving a frame's columns into its index, and back."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, Self

from colonnade import _core as core
from colonnade._base import Base
from colonnade._columns import table_of
from colonnade._host import is_scalar
from colonnade._labels import Labels, RowAxis, as_list, numbered
from colonnade._unsupported import refuse_others
from colonnade.index import as_index


class Levels(Base):
    __slots__ = ()

    def set_index(
        self, keys: Any, *, drop: bool = True, append: bool = False, **others: Any
    ) -> Self:
        refuse_others("DataFrame.set_index", others)
        context = self._table.context
        levels = self._index_columns() if append else []
        names = list(self._axis.names) if append else []
        used = set()
        for key in keys if isinstance(keys, list) else [keys]:
            if is_scalar(key) or isinstance(key, tuple):
                position = self._labels.find_one(key)
                used.add(position)
                levels.append(self._data_at(position))
                names.append(key)
            else:
                index = as_index(context, key)
                levels += index._index_columns()
                names += index.names
        if not levels:
            raise ValueError("Must pass non-zero number of levels")
        rest = self._without_columns(used) if drop else self
        return self._make(
            core.table_create(context, levels + rest._data()), RowAxis(tuple(names)), rest._labels
        )

    def reset_index(
        self, level: Any = None, *, drop: bool = False, names: Any = None, **others: Any
    ) -> Self:
        refuse_others("reset_index", others)
        if drop and level is None:
            return self._without_index()
        old = self._axis.names
        moved = (
            range(len(old))
            if level is None
            else sorted(
                {
                    self._level_number(each)
                    for each in (level if isinstance(level, list | tuple) else [level])
                }
            )
        )
        kept = [i for i in range(len(old)) if i not in moved]
        levels, labels = self._index_columns(), self._labels
        columns = [levels[i] for i in kept]
        if not drop:
            titles = self._level_titles() if names is None else as_list(names)
            added = [labels.padded(titles[i]) for i in moved]
            for i, label in enumerate(added):
                if label in labels.positions or label in added[:i]:
                    raise ValueError(f"cannot insert {label}, already exists")
            labels = Labels((*added, *labels.values), labels.names)
            columns += [levels[i] for i in moved]
        axis = RowAxis(tuple(old[i] for i in kept)) if kept else numbered(len(self))
        return self._make(
            table_of(self._table.context, columns + self._data(), len(self)), axis, labels
        )

    def _level_titles(self) -> list[Hashable]:
        names = self._axis.names
        if names == (None,):
            return ["level_0" if self._labels.find("index") else "index"]
        return [f"level_{i}" if name is None else name for i, name in enumerate(names)]
