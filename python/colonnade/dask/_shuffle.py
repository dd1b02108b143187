"""Gives our collections the shuffle that hashes and splits on the device.

Dask's default shuffles split rows with pandas or pyarrow, on the host. Its setting would change
every back end's, and it has no hook for one alone, so the two steps that read it are wrapped.
"""

from __future__ import annotations

from typing import Any

from dask.dataframe.dask_expr._merge import BlockwiseMerge, Merge
from dask.dataframe.dask_expr._shuffle import RearrangeByColumn, Shuffle
from dask.dataframe.dask_expr._util import get_specified_shuffle

from colonnade._base import Base
from colonnade._labels import as_list

_lower_shuffle, _lower_merge = Shuffle._lower, Merge._lower


def chosen(method: str | None) -> str:
    return get_specified_shuffle(method) or "tasks"


def _shuffle(step: Any) -> Any:
    if isinstance(step.frame._meta, Base):
        step = step.substitute_parameters({"method": chosen(step.method)})
    return _lower_shuffle(step)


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
