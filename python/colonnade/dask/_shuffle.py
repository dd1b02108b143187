"""A shuffle made of tasks, which splits rows on the device.

Dask's default shuffles split with pandas or pyarrow, on the host. Its setting would change them for
every back end, and it has no hook for one alone, so the steps that choose are wrapped below.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from typing import Any

from dask._task_spec import List, Task, TaskRef
from dask.dataframe.core import _concat
from dask.dataframe.dask_expr._expr import Blockwise, Expr
from dask.dataframe.dask_expr._merge import BlockwiseMerge, Merge
from dask.dataframe.dask_expr._repartition import Repartition
from dask.dataframe.dask_expr._shuffle import RearrangeByColumn, Shuffle, SimpleShuffle
from dask.dataframe.dask_expr._util import get_specified_shuffle

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._core import Column
from colonnade._labels import Labels, RowAxis, as_list
from colonnade.dask._partitions import in_order_of

_NUMBERS = "_partitions"  # Dask's name for the column that says where each row goes.
_MOST_BRANCHES = 32
_PIECE_RANK, _FIRST_STAGE_RANK = 3, 2


class _Piece:
    """Rows in one buffer of their own, which is sent, spilled and read back with no other copy."""

    def __init__(self, packed: Any, axis: RowAxis, labels: Labels) -> None:
        self.packed, self.axis, self.labels = packed, axis, labels

    def __sizeof__(self) -> int:
        return len(self.packed)

    def __reduce__(self) -> tuple[Any, ...]:
        on_host = self.packed.to_arrow() if isinstance(self.packed, Column) else self.packed
        return _Piece, (on_host, self.axis, self.labels)

    def frame(self) -> cl.DataFrame:
        context, packed = cl.get_context(), self.packed
        packed = packed if isinstance(packed, Column) else core.column_import(context, packed)
        return cl.DataFrame._make(core.unpack(packed.context, packed), self.axis, self.labels)


def _joined(pieces: list[_Piece], ignore_index: bool) -> Any:
    return _concat([piece.frame() for piece in pieces], ignore_index)


def _ordered(rows: Any, span: int, branches: int, ignore_index: bool) -> tuple[Base, list[int]]:
    """The rows by their branch, each of which leads to `span` outputs, and where each starts."""
    frame = _joined(rows, ignore_index) if isinstance(rows[0], _Piece) else rows[0]
    numbers = frame[_NUMBERS] // span % branches
    rest = frame.drop(columns=_NUMBERS) if span == 1 else frame
    return in_order_of(rest, numbers, branches, ignore_index)


def _piece(ordered: tuple[Base, list[int]], branch: int) -> _Piece:
    frame, starts = ordered
    rows = frame._slice_rows(slice(starts[branch], starts[branch + 1]))
    return _Piece(core.pack(rows._table.context, rows._table), rows._axis, rows._labels)


class _Stages(SimpleShuffle):
    """Each stage joins neighbouring inputs and splits a run of outputs, so rows stay in order."""

    @functools.cached_property
    def _meta(self) -> Any:
        meta = self.frame._meta.drop(columns=_NUMBERS)
        return meta.reset_index(drop=True) if self.ignore_index else meta

    def _layer(self) -> dict[Any, Task]:
        return {task.key: task for task, _ in self.ranked_tasks()}

    def ranked_tasks(self) -> Iterator[tuple[Task, float]]:
        """Each with a priority under which little waits, since what waits is spilled.

        Pieces are cut first, or their source would be read back for each of them. After the first
        stage, outputs are made in turn, and only once the earlier ones have been used.
        """
        inputs, outputs = self.frame.npartitions, self.npartitions_out
        most = max(2, (self.options or {}).get("max_branch") or _MOST_BRANCHES)
        stages = max(1, math.ceil(math.log(inputs, most)))
        joined, branches = (_root(count, stages) for count in (inputs, outputs))
        # For each run of outputs, the keys that hold its rows, in groups that are joined next.
        runs = {0: [[key] for key in self.frame.__dask_keys__()]}
        for stage in range(stages):
            span = branches ** (stages - stage - 1)
            pieces: dict[int, list[Any]] = {part // span: [] for part in self._partitions}
            for run, groups in runs.items():
                rank = -run * branches * span / outputs if stage else _FIRST_STAGE_RANK
                for number, group in enumerate(groups):
                    whole = f"order-{stage}-{self._name}", run, number
                    parts = List(*map(TaskRef, group))
                    yield Task(whole, _ordered, parts, span, branches, self.ignore_index), rank
                    for branch in range(branches):
                        if (to := run * branches + branch) in pieces:
                            # A piece must be cut beside its source. Dask steals no "split-stage",
                            # and under one name, a few pieces would pass for roots.
                            key = f"split-stage-{stage}-{branch}-{self._name}", run, number
                            yield Task(key, _piece, TaskRef(whole), branch), _PIECE_RANK
                            pieces[to].append(key)
            runs = {
                run: [keys[first : first + joined] for first in range(0, len(keys), joined)]
                for run, keys in pieces.items()
            }
        for number, part in enumerate(self._partitions):
            parts = List(*map(TaskRef, runs[part][0]))
            yield Task((self._name, number), _joined, parts, self.ignore_index), -part / outputs


def _root(count: int, degree: int) -> int:
    """Rounded up."""
    near: int = round(count ** (1 / degree))
    return near if near**degree >= count else near + 1


def _row_steps(last: Any) -> Iterator[Any]:
    """The steps that work a partition at a time and lead to `last`."""
    waiting, seen = [last], set()
    while waiting:
        step = waiting.pop()
        if isinstance(step, Blockwise) and step._name not in seen:
            seen.add(step._name)
            waiting += step.dependencies()
            yield step


def _priorities(plan: Any) -> dict[str, dict[Any, float]]:
    """All shuffles read their inputs in step, so that one side of a merge waits for no other."""
    ranks: dict[Any, float] = {}
    for step in plan.find_operations(_Stages):
        for source in _row_steps(step.frame):
            keys = source.__dask_keys__()
            ranks |= {key: 1 - number / len(keys) for number, key in enumerate(keys)}
        ranks |= {task.key: rank for task, rank in step.ranked_tasks()}
    return {"priority": ranks} if ranks else {}


_lower_shuffle, _lower_merge = Shuffle._lower, Merge._lower


def chosen(method: str | None) -> str:
    return get_specified_shuffle(method) or "tasks"


def _shuffle(step: Any) -> Any:
    if not isinstance(step.frame._meta, Base) or chosen(step.method) != "tasks":
        return _lower_shuffle(step)
    frame, count = step.frame, step.npartitions_out
    frame = Repartition(frame, new_partitions=count) if count < frame.npartitions else frame
    return _Stages(frame, *map(step.operand, _Stages._parameters[1:-1]))


def _merge(step: Any) -> Any:
    if not isinstance(step.left._meta, Base):
        return _lower_merge(step)
    plan = _lower_merge(step.substitute_parameters({"shuffle_method": chosen(step.shuffle_method)}))
    sides = {"left": step.left_on, "right": step.right_on}
    if type(plan) is not BlockwiseMerge or any(
        keys is None or not set(as_list(keys)) <= set(step.operand(side).columns)
        for side, keys in sides.items()
    ):
        return plan
    # A merge on columns drops the index, which therefore need not travel.
    return plan.substitute_parameters(
        {
            side: plan.operand(side).substitute_parameters({"ignore_index": True})
            for side in sides
            if isinstance(plan.operand(side), RearrangeByColumn)
            and plan.operand(side) is not step.operand(side)
        }
    )


Shuffle._lower, Merge._lower = _shuffle, _merge
Expr.__dask_annotations__ = _priorities
