"""Whether two tables hold the same values in the same types."""

from typing import Any

from colonnade import _core as core
from colonnade._categories import on_shared_categories
from colonnade._columns import all_true, same_values
from colonnade._core import Expression, Table
from colonnade._dtypes import FLOATS, NESTED

_SIDES = [Expression("column", column=i) for i in (0, 1)]
_EQUAL = Expression("equal", *_SIDES, missing_is_false=True)
_MISSING = [Expression("not_equal", side, side, missing_is_false=True) for side in _SIDES]
_SAME = Expression("or", _EQUAL, Expression("and", *_MISSING))


def same_tables(left: Table, right: Table) -> bool:
    """Takes tables of one shape. Missing values equal each other."""
    positions = core.differing_columns(left, right)
    if not positions:
        return positions is not None
    context = left.context
    if len(positions) < left.column_count:
        left, right = (core.table_select(context, side, positions) for side in (left, right))
    tests: list[tuple[list[int], Any]] = []
    for group in core.alike_columns(left, right, by_nulls=True):
        model = left.column(group[0])
        pairs = ([left.column(i), right.column(i)] for i in group)
        if model.kind == "dictionary":
            if len(on_shared_categories(list(pairs))) < len(group):
                return False
        elif model.type != right.column(group[0]).type:
            return False
        if model.kind in NESTED or model.kind == "null":
            if not all(same_values(*pair) for pair in pairs):
                return False
            tests.append((group, True))
        else:
            tests.append((group, _SAME if model.null_count or model.kind in FLOATS else _EQUAL))
    return all_true(core.stack_columns(context, core.evaluate_each(context, (left, right), tests)))
